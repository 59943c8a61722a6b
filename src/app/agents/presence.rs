//! An agent checks in, and is noticed when it stops.

use std::time::Duration;

use crate::{
    app::{App, Result, decisions::read::view},
    domain::{
        Agent, AgentId, Author, Caller, CheckIn, Command, Decision, DecisionId, NoticeId, Refusal,
        TeamId, Timestamp, text,
    },
    store::Tx,
    wire,
};

/// How long an agent that has left is still listed, and keeps its unheard messages.
const KEPT_FOR: Duration = Duration::from_hours(7 * 24);
const MOST_LISTED: u32 = 200;
const MOST_AT_ONCE: usize = 2_000;

/// Has the agents that read the decision's old answer told of the new one.
pub(in crate::app) async fn tell_readers(tx: &mut Tx, overruled: &Decision) -> Result<()> {
    for mut agent in tx.agents(overruled.team(), MOST_LISTED).await? {
        if agent.note_overrule(overruled.id()) {
            tx.save_agent(overruled.team(), &agent).await?;
        }
    }
    Ok(())
}

/// Has the decision's agent told if its command was edited.
pub(in crate::app) async fn tell_of_amendment(tx: &mut Tx, decision: &Decision) -> Result<()> {
    if let Some(given) = decision.resolution()
        && given.amended.is_some()
        && decision.request().tool.is_some()
        && let Some(id) = decision.agent_id()
        && let Some(mut agent) = tx.agent(decision.team(), &id).await?
    {
        agent.note_amendment(given);
        tx.save_agent(decision.team(), &agent).await?;
    }
    Ok(())
}

/// Has the decision's agent told of a person's question once more.
pub(in crate::app) async fn repeat_question(tx: &mut Tx, chased: &Decision) -> Result<()> {
    if let Some(id) = chased.agent_id()
        && let Some(mut agent) = tx.agent(chased.team(), &id).await?
        && agent.remarks_heard.remove(&chased.id()).is_some()
    {
        tx.save_agent(chased.team(), &agent).await?;
    }
    Ok(())
}

impl App {
    /// The agents that may have read an answer.
    pub(in crate::app) async fn latest_agents(&self, team: TeamId) -> Result<Vec<Agent>> {
        Ok(self.store.agents(team, MOST_LISTED).await?)
    }

    /// Returns what the agent has yet to hear. Most check-ins change nothing, and are only a read.
    pub async fn check_in(
        &self,
        caller: &Caller,
        session: &str,
        check_in: CheckIn,
    ) -> Result<wire::Notices> {
        for (field, count) in [
            ("heard", check_in.heard.len()),
            ("read", check_in.read.len()),
        ] {
            if count > MOST_AT_ONCE {
                return Err(Refusal::over_limit(field, MOST_AT_ONCE).into());
            }
        }
        let session = text::name("session", session)?;
        let id = AgentId::of(caller.token.id, &session);
        let agent = match self.store.agent(caller.team, &id).await? {
            Some(known)
                if check_in.heard.is_empty()
                    && known.after(&check_in, self.clock.now())? == known =>
            {
                known
            }
            _ => {
                self.store_check_in(caller.clone(), session, check_in)
                    .await?
            }
        };
        let read = agent.outdated_reading();
        let read = self.store.records_numbered(caller.team, &read).await?;
        let read: Vec<Decision> = read.into_iter().map(|record| record.decision).collect();
        let notices = agent.notices(&self.awaited_by(caller.team, &id).await?, &read);
        Ok(wire::Notices { notices })
    }

    async fn store_check_in(
        &self,
        caller: Caller,
        session: String,
        check_in: CheckIn,
    ) -> Result<Agent> {
        let team = caller.team;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let new = Agent::new(caller.token.id, &session, now);
                let before = tx.agent(team, &new.id).await?.unwrap_or(new);
                let agent = before.after(&check_in, now)?;
                app.save_agent(tx, team, &before, &agent, now).await?;
                for record in tx.awaited(team, &agent.id).await? {
                    let overrule = NoticeId::Overrule {
                        id: record.decision.id(),
                        round: record.decision.round(),
                    };
                    if check_in.heard.contains(&overrule) {
                        let author = Author::Token(caller.clone());
                        app.carry_out(tx, record, Command::HearOverrule, &author, now)
                            .await?;
                    }
                }
                // Their cards say who has been told.
                for id in before
                    .outdated_reading()
                    .difference(&agent.outdated_reading())
                {
                    if let Some(record) = tx.record(team, *id).await? {
                        tx.redraw(&record, now).await?;
                    }
                }
                Ok(agent)
            })
        })
        .await
    }

    /// Stores the agent and, if it has left or come back, tells its decisions.
    async fn save_agent(
        &self,
        tx: &mut Tx,
        team: TeamId,
        before: &Agent,
        agent: &Agent,
        now: Timestamp,
    ) -> Result<()> {
        tx.save_agent(team, agent).await?;
        if agent.has_left() == before.has_left() {
            return Ok(());
        }
        for record in tx.awaited(team, &agent.id).await? {
            let command = if agent.has_left() {
                Command::AgentLeft(agent)
            } else {
                Command::AgentReturned
            };
            self.carry_out(tx, record, command, &Author::System, now)
                .await?;
        }
        Ok(tx.delete_agents(team, now - KEPT_FOR).await?)
    }

    /// Notes that some of the agents who have been silent for too long have left. Returns how many.
    pub async fn notice_silent_agents(&self) -> Result<usize> {
        let overdue = self.store.overdue_agents(self.clock.now()).await?;
        let count = overdue.len();
        for (team, id) in overdue {
            self.write(team, move |app, tx, now| {
                Box::pin(async move {
                    if let Some(before) = tx.agent(team, &id).await?
                        && before.due_at().is_some_and(|due| due <= now)
                    {
                        let mut agent = before.clone();
                        agent.leave();
                        app.save_agent(tx, team, &before, &agent, now).await?;
                    }
                    Ok(())
                })
            })
            .await?;
        }
        Ok(count)
    }

    pub(super) async fn awaited_by(&self, team: TeamId, id: &AgentId) -> Result<Vec<Decision>> {
        let records = self.store.awaited(team, id).await?;
        Ok(records.into_iter().map(|record| record.decision).collect())
    }

    /// The session's decisions that are open or uncollected. This read collects none of them.
    pub async fn awaited(&self, caller: &Caller, session: &str) -> Result<wire::DecisionPage> {
        let id = AgentId::of(caller.token.id, &text::name("session", session)?);
        let records = self.store.awaited(caller.team, &id).await?;
        let decisions = records.iter().map(|record| view(&caller.team_name, record));
        Ok(wire::DecisionPage {
            decisions: decisions.collect(),
            next: None,
        })
    }

    /// Those that wait first, then those that work. Within each, the one heard from last is first.
    pub async fn agents(&self, team: TeamId) -> Result<Vec<wire::Agent>> {
        let mut listed = Vec::new();
        for agent in self.latest_agents(team).await? {
            listed.push(wire::Agent::new(
                &agent,
                &self.awaited_by(team, &agent.id).await?,
            ));
        }
        listed.sort_by_key(|agent| agent.state);
        Ok(listed)
    }

    pub async fn note_keyboard(
        &self,
        caller: &Caller,
        id: DecisionId,
        answer: String,
    ) -> Result<wire::Decision> {
        let author = Author::Token(caller.clone());
        let record = self
            .command(caller.team, id, author, Command::NoteKeyboard { answer })
            .await?;
        Ok(view(&caller.team_name, &record))
    }
}
