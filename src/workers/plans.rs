//! Takes each plan's turns, one at a time, and starts it when it is scheduled to.

use super::lanes::{Next, Worker};
use crate::{
    app::{self, App, ModelReply, TurnResult},
    domain::{
        TeamId,
        plans::{Plan, PlanId, Stage, Turn, TurnEnd},
    },
    llm::prompt,
};

const REPAIRS: u32 = 2;

pub struct Plans {
    pub app: App,
}

impl Worker for Plans {
    type Key = (TeamId, PlanId);
    type State = ();

    const HAS_ONE_SUBJECT: bool = true;

    fn name((team, id): &Self::Key) -> String {
        format!("{id} of team {}", team.0)
    }

    async fn busy(&self) -> app::Result<Vec<Self::Key>> {
        self.app.busy_plans().await
    }

    async fn tick(&self, &(team, id): &Self::Key, (): &mut ()) -> app::Result<Next> {
        let plan = self.app.plan(team, id).await?;
        match (plan.state, plan.due_at()) {
            (_, None) => return Ok(Next::Idle),
            (Stage::Scheduled, Some(due)) if due > self.app.clock.now() => {
                return Ok(Next::At(due));
            }
            (Stage::Scheduled, _) => self.app.launch_if_due(team, id).await?,
            // A turn that a stop cuts short has stored nothing, and is taken again at the next start.
            _ => self
                .app
                .stopping
                .run_until_cancelled(self.take_turn(plan))
                .await
                .unwrap_or(Ok(()))?,
        }
        Ok(Next::Again)
    }
}

impl Plans {
    async fn take_turn(&self, plan: Plan) -> app::Result<()> {
        let app = &self.app;
        let route = app
            .routings(
                &*app.team_by_id(plan.team_id).await?,
                plan.project.as_deref(),
                &plan.routing,
            )
            .route();
        let route =
            route.and_then(|route| app.models.account_for(&route).map(drop).map(|()| route));
        let mut turn = Turn {
            number: plan.turns + 1,
            ended: TurnEnd::Failed,
            at: app.clock.now(),
            revision: plan.revision,
            route: route.clone().ok(),
            inputs: plan.inputs.clone(),
            reply: String::new(),
            inferred: Vec::new(),
            refusals: Vec::new(),
            calls: 0,
            input_tokens: 0,
            output_tokens: 0,
        };
        let mut conversation = app.conversation(&plan).await?;
        let why = loop {
            let route = match &route {
                Err(why) => break why.clone(),
                Ok(_) if turn.calls > REPAIRS => {
                    break format!("the model gave nothing usable in {} tries", turn.calls);
                }
                Ok(_) if !app.spend_call(plan.team_id).await? => {
                    break format!(
                        "the team has used its {} model calls for today; retry tomorrow, or raise `planner.daily_calls`",
                        app.models.settings.daily_calls
                    );
                }
                Ok(route) => route,
            };
            turn.calls += 1;
            let output = match app.models.complete(route, &conversation).await {
                Ok(output) => output,
                Err(why) => break why,
            };
            (turn.input_tokens, turn.output_tokens) = (
                turn.input_tokens + output.input_tokens,
                turn.output_tokens + output.output_tokens,
            );
            let reasons = match prompt::read(&output.text) {
                Err(reason) => vec![reason],
                Ok(proposal) => match app
                    .end_turn(plan.clone(), turn.clone(), ModelReply::Proposed(proposal))
                    .await?
                {
                    TurnResult::Stored => return Ok(()),
                    TurnResult::Refused(reasons) => reasons,
                },
            };
            conversation.ask_for_repair(&output.text, &reasons);
            turn.refusals.push(
                reasons
                    .iter()
                    .map(|it| crate::domain::text::safe(it))
                    .collect(),
            );
        };
        tracing::warn!(team_id = plan.team_id.0, plan = %plan.id, turn = turn.number, "a planner turn failed: {why}");
        app.end_turn(plan, turn, ModelReply::Failed(why))
            .await
            .map(drop)
    }
}
