//! A run's mode, "just decide", and cancelling a run.

use crate::app::{App, ChatContext, Result};
use crate::{
    domain::{
        Caller, DecisionId, Mode, Refusal, Role, Run, Source, State, TeamId, Timestamp, limits,
        text,
    },
    store::{Filter, Record, Tx},
    wire::{self, RunChange},
};

impl App {
    pub async fn run(&self, caller: &Caller, name: &str) -> Result<wire::Run> {
        Ok(self
            .store
            .run(caller.team, name)
            .await?
            .ok_or_else(|| no_run(name))?
            .into())
    }

    /// Creates the run if this is its first mention.
    pub async fn change_run(
        &self,
        caller: &Caller,
        name: &str,
        change: RunChange,
    ) -> Result<wire::Run> {
        let (name, caller) = (
            text::exact("name", &text::one_line(name), limits::NAME)?,
            caller.clone(),
        );
        if change.just_decide.is_some() {
            caller.require(Role::Answer)?;
        }
        for (key, value) in change.preferences.iter().flatten() {
            text::exact(
                &format!("preferences.{key}"),
                &format!("{key} {value}"),
                2 * limits::ANSWER,
            )?;
        }
        self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let new = || Run::new(&name, caller.token.id, now);
                let mut run = tx.run(caller.team, Some(&name)).await?.unwrap_or_else(new);
                caller.may_manage_run(&run)?;
                run.set_at = run.set_at.and(Some(now));
                (run.mode, run.deadline) = (
                    change.mode.unwrap_or(run.mode),
                    change.deadline.or(run.deadline),
                );
                run.just_decide = change.just_decide.unwrap_or(run.just_decide);
                if change.mode.is_some() {
                    run.preferences_always =
                        change.preferences.is_some() && run.mode != Mode::Replay;
                }
                if let Some(preferences) = change.preferences {
                    run.preferences = preferences
                        .into_iter()
                        .map(|(key, value)| (text::slug(&key), value))
                        .collect();
                    run.replays.clear();
                    run.preferences_trusted = caller.token.role >= Role::Answer;
                }
                tx.save_run(caller.team, &run).await?;
                if change.just_decide == Some(true) {
                    app.start_just_deciding(
                        tx,
                        caller.team,
                        run.clone(),
                        Some(&caller.author()),
                        now,
                    )
                    .await?;
                }
                Ok(run.into())
            })
        })
        .await
    }

    /// Switches "just decide" for an owner in chat. Returns the decisions that this settled.
    pub async fn just_decide(
        &self,
        context: &ChatContext,
        team: TeamId,
        name: String,
        on: bool,
    ) -> Result<Vec<DecisionId>> {
        let actor = context.person().clone();
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                if !settings.is_owner(&actor) {
                    return Err(Refusal::NotOwner(settings.owners.clone()).into());
                }
                let run = tx
                    .run(team, Some(&name))
                    .await?
                    .ok_or_else(|| no_run(&name))?;
                if on {
                    return app
                        .start_just_deciding(tx, team, run, Some(&actor.id.to_string()), now)
                        .await;
                }
                tx.save_run(
                    team,
                    &Run {
                        just_decide: false,
                        ..run
                    },
                )
                .await?;
                Ok(Vec::new())
            })
        })
        .await
    }

    /// Has the run take each ★ from now on, and takes those of its open choices. With no `by` it is silence
    /// that does so, which spares what nobody saw, what is being discussed, and what set its own deadline.
    pub(in crate::app) async fn start_just_deciding(
        &self,
        tx: &mut Tx,
        team: TeamId,
        run: Run,
        by: Option<&str>,
        now: Timestamp,
    ) -> Result<Vec<DecisionId>> {
        let run = Run {
            just_decide: true,
            ..run
        };
        tx.save_run(team, &run).await?;
        let mut settled = Vec::new();
        for mut record in open_in(tx, team, &run).await? {
            if (by.is_some() || record.decision.lapses_with_its_run())
                && record.decision.take_default(Source::Defaults, by, now)
            {
                settled.push(
                    self.commit_settled(tx, record, None, now)
                        .await?
                        .decision
                        .id,
                );
            }
        }
        Ok(settled)
    }

    /// Withdraws the run's open decisions.
    pub async fn cancel_run(&self, caller: &Caller, name: String) -> Result<wire::Cancelled> {
        let caller = caller.clone();
        self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let run = tx
                    .run(caller.team, Some(&name))
                    .await?
                    .ok_or_else(|| no_run(&name))?;
                caller.may_manage_run(&run)?;
                let mut cancelled = Vec::new();
                for mut record in open_in(tx, caller.team, &run).await? {
                    record.decision.cancel(&caller.author(), now)?;
                    cancelled.push(app.commit_settled(tx, record, None, now).await?.decision.id);
                }
                Ok(wire::Cancelled { cancelled })
            })
        })
        .await
    }
}

async fn open_in(tx: &mut Tx, team: TeamId, run: &Run) -> Result<Vec<Record>> {
    let filter = Filter {
        state: Some(State::Open),
        run: Some(run.name.clone()),
        limit: u32::MAX,
        ..Filter::default()
    };
    Ok(tx.records(team, &filter).await?)
}

pub(in crate::app) fn no_run(name: &str) -> Refusal {
    Refusal::NotFound(format!("This team has no run `{name}`."))
}
