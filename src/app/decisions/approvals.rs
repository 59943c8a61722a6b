//! Joining an approval, voting on it, and linking the accounts that a quorum counts as one.

use std::sync::Arc;

use super::read::load;
use crate::{
    app::{App, ChatContext, Result},
    card::Target,
    domain::{
        Author, Command, Decision, DecisionId, Principal, Request, Reviewed, Team, TeamId,
        Timestamp, Vote,
    },
    store::{Record, Tx},
};

/// An approval keeps a copy of each, and nobody reads more.
const MOST_REVIEWED: u32 = 200;

/// The answered choices of the phase that an approval closes.
pub(super) async fn phase_decisions(
    tx: &mut Tx,
    team: TeamId,
    approval: &Request,
) -> Result<Vec<Reviewed>> {
    let (Some(run), Some(phase)) = (&approval.run, &approval.phase) else {
        return Ok(Vec::new());
    };
    let mut reviewed = Vec::new();
    for id in tx
        .answered_in_phase(team, run, phase, MOST_REVIEWED)
        .await?
    {
        let record = tx.record(team, id).await?;
        reviewed.extend(Reviewed::of_phase(
            approval,
            record.iter().map(|record| &record.decision),
        ));
    }
    Ok(reviewed)
}

impl App {
    /// The identical approval, if it still stands. While it is open, the author waits for it too.
    pub(super) async fn join_approval(
        &self,
        tx: &mut Tx,
        team: &Team,
        request: &Request,
        author: &Author,
        now: Timestamp,
    ) -> Result<Option<Arc<Record>>> {
        let Some(gate_key) = request.gate_key(&team.settings) else {
            return Ok(None);
        };
        let Some(identical) = tx.latest_approval(team.id, &gate_key).await? else {
            return Ok(None);
        };
        let later = tx.later_in_lineage(&identical.decision).await?;
        let phase = phase_decisions(tx, team.id, request).await?;
        if !identical
            .decision
            .still_stands(&later, &phase, &team.settings, now)
        {
            return Ok(None);
        }
        let command = Command::Join {
            run: request.run.as_deref(),
            session: request.session.as_deref(),
        };
        let joined = self.carry_out(tx, identical, command, author, now).await?;
        self.outdate_older_approvals(tx, &joined.decision, author, now)
            .await?;
        Ok(Some(joined))
    }

    /// Takes the person's approval back.
    pub async fn revoke(&self, context: &ChatContext, target: &Target) -> Result<Decision> {
        let command = Command::Vote {
            round: Some(target.round),
            vote: Vote::Revoke,
        };
        self.take_back(context, target, command).await
    }

    /// Takes a rejection back.
    pub async fn reopen(&self, context: &ChatContext, target: &Target) -> Result<Decision> {
        self.take_back(
            context,
            target,
            Command::Reopen {
                round: Some(target.round),
            },
        )
        .await
    }

    async fn take_back(
        &self,
        context: &ChatContext,
        target: &Target,
        command: Command<'static>,
    ) -> Result<Decision> {
        let found = self.decision_of_button(context, target).await?.decision;
        let author = Author::Person(context.person().clone());
        let record = self
            .answer_or_vote(found.team(), found.id(), author, command)
            .await?;
        Ok(record.decision.clone())
    }

    /// Taking a verdict back can reopen an approval that a newer subject has outdated meanwhile.
    pub(super) async fn answer_or_vote(
        &self,
        team: TeamId,
        id: DecisionId,
        author: Author,
        command: Command<'static>,
    ) -> Result<Arc<Record>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let before = load(tx, team, id).await?;
                let was_settled = !before.decision.is_open();
                let mut record = app.carry_out(tx, before, command, &author, now).await?;
                if was_settled {
                    for later in tx.later_in_lineage(&record.decision).await? {
                        let reopened = Arc::unwrap_or_clone(record);
                        let command = Command::Outdate { newer: &later };
                        record = app
                            .carry_out(tx, reopened, command, &Author::System, now)
                            .await?;
                    }
                }
                Ok(record)
            })
        })
        .await
    }

    /// Records the person's claim to an account on another platform. Returns whether that account
    /// has claimed them too.
    pub async fn link(&self, context: &ChatContext, to: Principal) -> Result<bool> {
        let team = context.team(None)?.id;
        let person = context.person().clone();
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                let mut settings = tx.team(team).await?.settings.clone();
                settings.link(&person, to.clone())?;
                let is_mutual = settings.is_one_person(&person.id, &to);
                tx.save_settings(team, settings).await?;
                Ok(is_mutual)
            })
        })
        .await
    }
}
