//! Calling a model: within the team's budget, through a vendor's busy spells, and on terms that it takes.

use std::time::Duration;

use crate::{
    app::{App, Result, random},
    domain::{
        Author, TeamId,
        plans::{Plan, PlanId, Route, Routing, Start},
    },
    llm::{CallError, Completion, Conversation, Terms, prompt},
    wire::Check,
};

/// The waits before a busy vendor is tried again, unless it names one.
const WAITS: [Duration; 2] = [Duration::from_secs(3), Duration::from_secs(12)];
const LONGEST_WAIT: Duration = Duration::from_mins(1);
const TRIAL_GOAL: &str = "A page on which a yoga studio's members book classes";

impl App {
    /// The inner error is for people. `terms` are eased if the vendor refuses them.
    pub async fn call_model(
        &self,
        team: TeamId,
        route: &Route,
        conversation: &Conversation,
        terms: &mut Terms,
    ) -> Result<std::result::Result<Completion, String>> {
        let mut waits = WAITS.into_iter();
        loop {
            if !self.spend_call(team).await? {
                return Ok(Err(format!(
                    "the team has used its {} model calls for today; retry tomorrow, or raise `planner.daily_calls`",
                    self.models.settings.daily_calls
                )));
            }
            match self.models.complete(route, conversation, *terms).await {
                Ok(completion) => return Ok(Ok(completion)),
                Err(CallError::Failed(problem)) => return Ok(Err(problem)),
                Err(CallError::TooDemanding(easier)) => *terms = easier,
                Err(CallError::Busy(problem, asked)) => {
                    let Some(usual) = waits.next() else {
                        return Ok(Err(problem));
                    };
                    self.sleep(asked.unwrap_or(usual).min(LONGEST_WAIT)).await;
                }
            }
        }
    }

    /// Has the default model take the first turn of a sample plan, of which nothing is stored.
    pub async fn try_model(&self, team: TeamId, author: &Author) -> Result<Check> {
        let team = self.team_by_id(team).await?;
        author.may_plan(&team.settings)?;
        let now = self.clock.now();
        let start = Start {
            goal: TRIAL_GOAL.to_owned(),
            ..Start::default()
        };
        let plan = Plan::start(
            team.id,
            PlanId(0),
            random::tag(),
            start,
            "doctor",
            &team.settings,
            now,
        )?;
        let trial = async {
            let route = self.routings(&team, None, &Routing::default()).route()?;
            let conversation = prompt::conversation(&plan, &[], &[], &[], now.date_naive());
            let mut terms = self.models.terms(&route).await?;
            let called = self
                .call_model(team.id, &route, &conversation, &mut terms)
                .await;
            let output = called.map_err(|error| error.to_string())??.text?;
            let checked = plan.consider(&prompt::read(&output)?, false, &team.settings);
            Ok(match checked {
                Ok(_) => format!("`{}` took a turn", route.model),
                Err(_) => format!(
                    "`{}` answered in the right form, though its turn needed mending",
                    route.model
                ),
            })
        };
        Ok(Check::new("a turn of the default model", trial.await))
    }
}
