//! Takes each plan's turns, one at a time, and starts it when it is scheduled to.

use std::time::Duration;

use crate::{
    app::{self, App, ModelReply, TurnResult},
    chat::{Chats, Place},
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
/// Discord's sign of typing lasts ten seconds.
const STATUS_EVERY: Duration = Duration::from_secs(8);
const LOOK_FOR_THREAD_EVERY: Duration = Duration::from_millis(200);

pub struct Plans {
    pub app: App,
    pub chats: Chats,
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
                let turn = async {
                    tokio::select! {
                        result = self.take_turn(plan.clone()) => result,
                        result = self.show_working(&plan) => result,
                    }
                };
                if let Some(result) = self.app.stopping.run_until_cancelled(turn).await {
                    result?;
                }
            }
        }
        Ok(Next::Again)
    }
}

impl Plans {
    /// Keeps the platforms' own status up in the plan's threads, until it is dropped.
    async fn show_working(&self, plan: &Plan) -> app::Result<()> {
        loop {
            let threads = self.app.threads_of(plan).await?;
            for (channel_ref, thread) in &threads {
                if let Ok(chat) = self.chats.get(channel_ref.channel.platform) {
                    let name = plan.id.to_string();
                    chat.show_working(Place {
                        channel_ref,
                        thread: Some(thread),
                        marker: "",
                        thread_name: &name,
                    })
                    .await;
                }
            }
            tokio::time::sleep(if threads.is_empty() {
                LOOK_FOR_THREAD_EVERY
            } else {
                STATUS_EVERY
            })
            .await;
        }
    }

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
            question: None,
            reopened: Vec::new(),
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
        let mut terms = match app.models.terms(route).await {
            Ok(terms) => terms,
            Err(why) => return Ok(Ending::Failed(why)),
        };
        while turn.calls <= REPAIRS {
            turn.calls += 1;
            let output = match app
                .call_model(plan.team_id, route, &conversation, &mut terms)
                .await?
            {
                Ok(output) => output,
                Err(why) => return Ok(Ending::Failed(why)),
            };
            turn.input_tokens += output.input_tokens;
            turn.output_tokens += output.output_tokens;
            let written = match output.text {
                Ok(written) => written,
                Err(why) => return Ok(Ending::Failed(why)),
            };
            let reasons = match prompt::read(&written) {
                Err(reason) => vec![reason],
                Ok(proposal) => {
                    let reply = ModelReply::Proposed(proposal);
                    match app.end_turn(plan.clone(), turn.clone(), reply).await? {
                        TurnResult::Stored => return Ok(Ending::Stored),
                        TurnResult::Refused(reasons) => reasons,
                    }
                }
            };
            conversation.ask_for_repair(&written, &reasons);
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
