//! Putting one command to many open decisions. Each write takes a few, so that others get in between.

use std::collections::BTreeSet;

use crate::{
    app::{App, Result},
    domain::{
        AskerKey, Author, Caller, Command, Decision, DecisionId, Refusal, Role, Run, TeamId, apply,
        text,
    },
    store::Filter,
    wire,
};

const DECISIONS_AT_ONCE: usize = 32;

#[derive(Clone)]
pub(in crate::app) enum Bulk {
    JustDecide,
    CancelRun(String),
    FinishRun(String),
    Cancel,
    /// Leaves the approvals for which others wait too.
    CancelUnshared,
}

impl Bulk {
    fn command(&self, decision: &Decision) -> Option<Command<'_>> {
        let mut waiting = decision
            .waiters()
            .iter()
            .filter(|waiter| waiter.withdrawal.is_none());
        let is_shared = waiting.clone().count() > 1
            || waiting.any(|waiter| Some(waiter.token) != decision.asker().token());
        Some(match self {
            Self::JustDecide => Command::JustDecide,
            Self::CancelRun(name) => Command::CancelRun { name },
            Self::FinishRun(name) => Command::RunFinished { name },
            Self::CancelUnshared if is_shared => return None,
            Self::Cancel | Self::CancelUnshared => Command::Cancel { only_run: None },
        })
    }
}

impl App {
    /// Withdraws the open decisions that match, as far as the caller may.
    pub async fn cancel_many(
        &self,
        caller: &Caller,
        which: wire::Selection,
    ) -> Result<wire::Cancelled> {
        let names_an_asker = which.token_id.is_some() || which.agent.is_some();
        if !names_an_asker && which.project.is_none() {
            return Err(
                Refusal::invalid("token_id", "give a token's id, an agent or a project").into(),
            );
        }
        for (field, name) in [("agent", &which.agent), ("project", &which.project)] {
            if let Some(name) = name {
                text::name(field, name)?;
            }
        }
        let matches = |asker: &AskerKey| {
            let token = asker.token().map(|token| token.0);
            let is_the_agent = |name: &String| text::same(name, asker.agent().unwrap_or_default());
            which.token_id.is_none_or(|id| token == Some(id))
                && which.agent.as_ref().is_none_or(is_the_agent)
        };
        let mut ids = BTreeSet::new();
        let counts = self.store.open_counts(caller.team).await?;
        for asker in counts.0.into_keys().filter(matches) {
            let filter = Filter {
                asker: Some(asker),
                project: which.project.clone(),
                ..Filter::open()
            };
            ids.extend(self.store.ids(caller.team, &filter).await?);
        }
        // Any token but an admin's ends only its own wait for an approval.
        let bulk = if names_an_asker && caller.token.role == Role::Admin {
            Bulk::CancelUnshared
        } else {
            Bulk::Cancel
        };
        let author = Author::Token(caller.clone());
        let cancelled = self
            .put_to_each(caller.team, Vec::from_iter(ids), bulk, &author)
            .await?;
        Ok(wire::Cancelled { cancelled })
    }

    /// For each open decision that the run waits for. Returns those that it settled.
    pub(in crate::app) async fn put_to_run(
        &self,
        team: TeamId,
        run: &Run,
        bulk: Bulk,
        author: &Author,
    ) -> Result<Vec<DecisionId>> {
        let filter = Filter {
            run: Some(run.name.clone()),
            ..Filter::open()
        };
        let mut ids = run.joined.clone();
        ids.extend(self.store.ids(team, &filter).await?);
        self.put_to_each(team, Vec::from_iter(ids), bulk, author)
            .await
    }

    /// A decision that refuses is passed over. Returns those that were settled.
    pub(in crate::app) async fn put_to_each(
        &self,
        team: TeamId,
        ids: Vec<DecisionId>,
        bulk: Bulk,
        author: &Author,
    ) -> Result<Vec<DecisionId>> {
        let mut settled = Vec::new();
        for some in ids.chunks(DECISIONS_AT_ONCE) {
            let (some, bulk, author) = (some.to_vec(), bulk.clone(), author.clone());
            let write = self.write(team, move |app, tx, now| {
                Box::pin(async move {
                    let settings = &tx.team(team).await?.settings;
                    let mut settled = Vec::new();
                    for id in some {
                        // Each is read at its turn, since what was done to an earlier one may have changed it.
                        if let Some(record) = tx.record(team, id).await?
                            && record.decision.is_open()
                            && let Some(command) = bulk.command(&record.decision)
                            && let Ok(events) =
                                apply(&record.decision, command, &author, settings, now)
                            && let Some(record) =
                                app.commit(tx, &record.cards, events, &author, now).await?
                            && !record.decision.is_open()
                        {
                            settled.push(id);
                        }
                    }
                    Ok(settled)
                })
            });
            settled.extend(write.await?);
        }
        Ok(settled)
    }
}
