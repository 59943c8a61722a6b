//! The one function through which every change to a plan is stored.

use crate::{
    app::{App, Part, Result, outbox::feed},
    domain::{
        Author, Command, Timestamp,
        plans::{Plan, Stage},
    },
    store::Tx,
    wire::EventKind,
};

impl App {
    /// Numbers the revision, launches the plan if it is time, withdraws a card that is no longer
    /// its question, and marks what its thread must show. `old` is None for a new plan.
    pub(super) async fn store_plan(
        &self,
        tx: &mut Tx,
        old: Option<&Plan>,
        mut plan: Plan,
        now: Timestamp,
    ) -> Result<Plan> {
        let team = tx.team(plan.team_id).await?;
        if old.is_some_and(|old| old.contents != plan.contents) {
            plan.revision += 1;
        }
        if plan.state == Stage::Launched && old.is_none_or(|old| old.state != Stage::Launched) {
            plan.freeze();
            hand_over(tx, &plan).await?;
            let view = self.plan_view(&team, plan.clone());
            feed::append(tx, team.id, EventKind::PlanLaunched, view, now).await?;
        }
        if let Some(asked) = old.and_then(|old| old.question.as_ref())
            && plan.question.as_ref() != Some(asked)
            && let Some(record) = tx.record(team.id, asked.decision).await?
        {
            self.carry_out(tx, record, Command::DropFromPlan, &Author::System, now)
                .await?;
        }
        update_thread(tx, old, &plan, now).await?;
        tx.save_plan(&plan).await?;
        Ok(plan)
    }
}

/// Has the plan's run hold the frozen answers.
async fn hand_over(tx: &mut Tx, plan: &Plan) -> Result<()> {
    let mut run = tx
        .run(plan.team_id, Some(&plan.run))
        .await?
        .unwrap_or_default();
    run.name.clone_from(&plan.run);
    run.planned = plan.answers();
    run.overruled.retain(|key| !run.planned.contains_key(key));
    Ok(tx.save_run(plan.team_id, &run).await?)
}

/// Adds a message to the plan's thread on each platform, unless it is there.
pub(super) async fn post_in_thread(
    tx: &mut Tx,
    plan: &Plan,
    part: Part,
    page: u32,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(plan.team_id).await?;
    let place = plan.place(&team.settings);
    for channel in team.settings.destinations(&place) {
        tx.post_in_thread(team.id, &place, channel, part, page, now)
            .await?;
    }
    Ok(())
}

/// Queues the messages that the plan's thread lacks, and redraws those that the change affects.
async fn update_thread(tx: &mut Tx, old: Option<&Plan>, plan: &Plan, now: Timestamp) -> Result<()> {
    let team = tx.team(plan.team_id).await?;
    if old.is_none() {
        let place = plan.place(&team.settings);
        for channel in team.settings.destinations(&place) {
            tx.post_bulletin(team.id, &plan.summary_tag(), channel, Part::Card, now)
                .await?;
        }
        return Ok(());
    }
    if plan.is_ready() && !plan.is_at_work() {
        post_in_thread(tx, plan, Part::Launch, plan.revision, now).await?;
    }
    let tag = plan.summary_tag();
    tx.redraw_bulletin(team.id, &tag, now).await?;
    if let Some(old) = old {
        // Version 0.1.0 posted a turn's message before the turn had ended.
        tx.redraw_page(team.id, &tag, Part::Turn, old.turns + 1, now)
            .await?;
        tx.redraw_page(team.id, &tag, Part::Launch, old.revision, now)
            .await?;
    }
    Ok(())
}
