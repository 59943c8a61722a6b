//! A run's settings, "just decide", and cancelling a run.

use crate::{
    app::{App, Result},
    domain::{
        Asker, Author, Caller, Command, DecisionId, Event, Refusal, Run, RunChange, TeamId,
        Timestamp, Transition, limits, text,
    },
    store::{Filter, Tx},
    wire,
};

pub(in crate::app) fn no_run(name: &str) -> Refusal {
    Refusal::NotFound(format!("This team has no run `{name}`."))
}

pub(in crate::app) async fn load_run(tx: &mut Tx, team: TeamId, name: &str) -> Result<Run> {
    Ok(tx
        .run(team, Some(name))
        .await?
        .ok_or_else(|| no_run(name))?)
}

impl App {
    pub async fn run(&self, caller: &Caller, name: &str) -> Result<wire::Run> {
        let run = self
            .store
            .run(caller.team, name)
            .await?
            .ok_or_else(|| no_run(name))?;
        Ok(wire::Run::new(&run, &Author::Token(caller.clone())))
    }

    /// Creates the run if this is its first mention.
    pub async fn change_run(
        &self,
        caller: &Caller,
        name: &str,
        change: wire::RunChange,
    ) -> Result<wire::Run> {
        let name = text::exact("name", &text::one_line(name), limits::NAME)?;
        let change = RunChange::from(change);
        let caller = caller.clone();
        let team = caller.team;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let stored = tx.run(team, Some(&name)).await?;
                let mut run = stored.unwrap_or_else(|| Run::new(&name, caller.token.id, now));
                run.change(&change, &caller, now)?;
                tx.save_run(team, &run).await?;
                let author = Author::Token(caller);
                if change.just_decide == Some(true) {
                    app.put_to_run(tx, team, &run, || Command::JustDecide, &author, now)
                        .await?;
                }
                Ok(wire::Run::new(&run, &author))
            })
        })
        .await
    }

    /// Withdraws what the caller may of the run's open decisions.
    pub async fn cancel_run(&self, caller: &Caller, name: String) -> Result<wire::Cancelled> {
        let caller = caller.clone();
        let team = caller.team;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let run = load_run(tx, team, &name).await?;
                caller.may_manage_run(&run)?;
                let command = || Command::CancelRun { name: &name };
                let cancelled = app
                    .put_to_run(tx, team, &run, command, &Author::Token(caller), now)
                    .await?;
                Ok(wire::Cancelled { cancelled })
            })
        })
        .await
    }

    /// Puts a command to each open decision that the run waits for. Returns those that it settled.
    pub(in crate::app) async fn put_to_run<'a>(
        &self,
        tx: &mut Tx,
        team: TeamId,
        run: &Run,
        command: impl Fn() -> Command<'a>,
        author: &Author,
        now: Timestamp,
    ) -> Result<Vec<DecisionId>> {
        let filter = Filter {
            run: Some(run.name.clone()),
            ..Filter::open()
        };
        let mut ids = run.joined.clone();
        ids.extend(
            tx.records(team, &filter)
                .await?
                .iter()
                .map(|record| record.decision.id()),
        );
        let mut settled = Vec::new();
        for id in ids {
            // Each is read at its turn, since what was done to an earlier one may have changed it.
            if let Some(record) = tx.record(team, id).await?
                && record.decision.is_open()
            {
                let record = self.carry_out(tx, record, command(), author, now).await?;
                if !record.decision.is_open() {
                    settled.push(id);
                }
            }
        }
        Ok(settled)
    }
}

/// Creates the run at its first mention, and has it keep what it must of the event.
pub(super) async fn update_run(tx: &mut Tx, event: &Event, now: Timestamp) -> Result<()> {
    let decision = event.decision();
    let team = decision.team();
    let name = decision.request().run.as_deref();
    if event.transition() == Transition::Asked
        && let (Some(name), Asker::Token(token)) = (name, decision.asker())
        && tx.run(team, Some(name)).await?.is_none()
    {
        tx.save_run(team, &Run::new(name, *token, now)).await?;
    }
    if event.transition() == Transition::WaiterJoined
        && let Some(waiter) = decision.waiters().last()
        && let Some(name) = &waiter.run
    {
        let stored = tx.run(team, Some(name)).await?;
        let mut run = stored.unwrap_or_else(|| Run::new(name, waiter.token, now));
        run.joined.insert(decision.id());
        tx.save_run(team, &run).await?;
    }
    if Run::takes_note_of(event)
        && let Some(mut run) = tx.run(team, name).await?
    {
        run.note(event);
        tx.save_run(team, &run).await?;
    }
    Ok(())
}
