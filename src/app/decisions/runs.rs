//! A run's settings, "just decide", and cancelling a run.

use super::bulk::Bulk;
use crate::{
    app::{App, Result},
    domain::{
        Asker, Author, Caller, Event, Refusal, Run, RunChange, TeamId, Timestamp, Transition,
        limits, text,
    },
    store::Tx,
    threads::aside,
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
        change.check(caller)?;
        let just_decides = change.just_decide == Some(true);
        let author = Author::Token(caller.clone());
        let caller = caller.clone();
        let team = caller.team;
        let write = self.write(team, move |_, tx, now| {
            // A run may hold megabytes of preferences.
            Box::pin(aside(async move {
                let stored = tx.run(team, Some(&name)).await?;
                let mut run = stored.unwrap_or_else(|| Run::new(&name, caller.token.id, now));
                run.change(&change, &caller, now)?;
                tx.save_run(team, &run).await?;
                Ok(run)
            }))
        });
        let run = write.await?;
        if just_decides {
            self.put_to_run(team, &run, Bulk::JustDecide, &author)
                .await?;
        }
        Ok(wire::Run::new(&run, &author))
    }

    /// Withdraws what the caller may of the run's open decisions.
    pub async fn cancel_run(&self, caller: &Caller, name: String) -> Result<wire::Cancelled> {
        let run = self
            .store
            .run(caller.team, &name)
            .await?
            .ok_or_else(|| no_run(&name))?;
        caller.may_manage_run(&run)?;
        let author = Author::Token(caller.clone());
        let cancelled = self
            .put_to_run(caller.team, &run, Bulk::CancelRun(name), &author)
            .await?;
        Ok(wire::Cancelled { cancelled })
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
