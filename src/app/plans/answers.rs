//! What the answer to one of a plan's decisions does to the plan.

use crate::{
    app::{App, Result},
    domain::{
        Decision, Refusal, Timestamp,
        plans::{Plan, Settled, Stage},
    },
    store::Tx,
};

impl App {
    /// Brings the plan in line with one of its decisions, which has just ended or been overruled.
    pub(in crate::app) async fn tell_plan(
        &self,
        tx: &mut Tx,
        decision: &Decision,
        now: Timestamp,
    ) -> Result<()> {
        let Some(id) = decision.plan() else {
            return Ok(());
        };
        let Some(old) = tx.plan(decision.team(), id).await? else {
            return Ok(());
        };
        if old.state == Stage::Launched {
            return amend_run(tx, &old, decision).await;
        }
        let mut new = old.clone();
        new.take(decision);
        if new != old {
            self.store_plan(tx, Some(&old), new, now).await?;
        }
        Ok(())
    }
}

/// Gives a launched plan's run the new answer, and drops the answers that rested on the old one.
async fn amend_run(tx: &mut Tx, plan: &Plan, decision: &Decision) -> Result<()> {
    let Some(mut run) = tx.run(plan.team_id, Some(&plan.run)).await? else {
        return Ok(());
    };
    let Some(settled) = Settled::of(decision) else {
        return Ok(());
    };
    let key = decision.request().topic();
    // A card that confirmed several answers is no item's, so its overrule withdraws them all.
    if plan.contents.item(&key).is_none() {
        for key in plan.keys_resting_on(decision.id()) {
            for stale in plan.resting_on(&key).iter().chain([&key]) {
                run.planned.remove(stale);
            }
        }
        return Ok(tx.save_run(plan.team_id, &run).await?);
    }
    for stale in plan.resting_on(&key) {
        run.planned.remove(&stale);
    }
    run.overruled.remove(&key);
    run.planned.insert(key, settled);
    Ok(tx.save_run(plan.team_id, &run).await?)
}

/// Refuses to overrule an answer that its plan has dropped, as that would change nothing.
pub(in crate::app) async fn check_still_planned(tx: &mut Tx, decision: &Decision) -> Result<()> {
    let Some(id) = decision.plan() else {
        return Ok(());
    };
    if decision.is_open() {
        return Ok(());
    }
    if let Some(plan) = tx.plan(decision.team(), id).await?
        && !plan.rests_on(decision.id())
    {
        let why = format!(
            "{id} no longer rests on {}. Answer or overrule the item's latest question.",
            decision.id()
        );
        return Err(Refusal::Conflict(why).into());
    }
    Ok(())
}
