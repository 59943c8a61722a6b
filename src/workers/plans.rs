//! Takes each plan's turns, one at a time, and starts it when it is scheduled to.

use crate::{
    app::{self, App, ModelReply, TurnResult},
    domain::{
        TeamId,
        plans::{Plan, PlanId, Route, Stage, Turn, TurnEnd},
        text,
    },
    lanes::{Next, Worker},
    llm::prompt,
};

/// How often in a turn the model is asked to mend a reply that was refused.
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
            _ => {
                let turn = self.take_turn(plan);
                if let Some(result) = self.app.stopping.run_until_cancelled(turn).await {
                    result?;
                }
            }
        }
        Ok(Next::Again)
    }
}

impl Plans {
    async fn take_turn(&self, plan: Plan) -> app::Result<()> {
        let app = &self.app;
        let team = app.team_by_id(plan.team_id).await?;
        let mut route = app
            .routings(&team, plan.project.as_deref(), &plan.routing)
            .route();
        if let Ok(chosen) = &route
            && let Err(why) = app.models.account_for(chosen)
        {
            route = Err(why);
        }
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
        let why = match route {
            Ok(route) => match self.converse(&plan, &route, &mut turn).await? {
                Ending::Stored => return Ok(()),
                Ending::Failed(why) => why,
            },
            Err(why) => why,
        };
        tracing::warn!(
            team_id = plan.team_id.0,
            plan = %plan.id,
            turn = turn.number,
            "a planner turn failed: {why}"
        );
        app.end_turn(plan, turn, ModelReply::Failed(why)).await?;
        Ok(())
    }

    /// Calls the model until a proposal is stored, or the tries run out. `turn` counts the calls and their tokens.
    async fn converse(&self, plan: &Plan, route: &Route, turn: &mut Turn) -> app::Result<Ending> {
        let app = &self.app;
        let mut conversation = app.conversation(plan).await?;
        while turn.calls <= REPAIRS {
            if !app.spend_call(plan.team_id).await? {
                return Ok(Ending::Failed(format!(
                    "the team has used its {} model calls for today; retry tomorrow, or raise `planner.daily_calls`",
                    app.models.settings.daily_calls
                )));
            }
            turn.calls += 1;
            let output = match app.models.complete(route, &conversation).await {
                Ok(output) => output,
                Err(why) => return Ok(Ending::Failed(why)),
            };
            turn.input_tokens += output.input_tokens;
            turn.output_tokens += output.output_tokens;
            let reasons = match prompt::read(&output.text) {
                Err(reason) => vec![reason],
                Ok(proposal) => {
                    let reply = ModelReply::Proposed(proposal);
                    match app.end_turn(plan.clone(), turn.clone(), reply).await? {
                        TurnResult::Stored => return Ok(Ending::Stored),
                        TurnResult::Refused(reasons) => reasons,
                    }
                }
            };
            conversation.ask_for_repair(&output.text, &reasons);
            turn.refusals
                .push(reasons.iter().map(|reason| text::safe(reason)).collect());
        }
        let why = format!("the model gave nothing usable in {} tries", turn.calls);
        Ok(Ending::Failed(why))
    }
}

/// How the calls of one turn ended.
enum Ending {
    Stored,
    /// With the reason, as people are told it.
    Failed(String),
}
