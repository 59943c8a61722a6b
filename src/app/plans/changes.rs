//! Starting, changing and launching a plan.

use super::no_plan;
use crate::{
    app::{App, Result, random, reports::digests::bulletin},
    domain::{
        Author, Bulletin, Content, Run, TeamId,
        plans::{Change, Plan, PlanId, Stage, Start},
    },
};

impl App {
    pub async fn start_plan(&self, team: TeamId, author: Author, start: Start) -> Result<Plan> {
        self.check_routing(team, &author, start.project.as_deref(), &start.routing)
            .await?;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let id = tx.next_plan_id(team).await?;
                let by = author.name();
                let plan = Plan::start(team, id, random::tag(), start, &by, settings, now)?;
                // The run is made now, so that no asking token can come to own it.
                let run = Run {
                    name: plan.run.clone(),
                    ..Run::default()
                };
                tx.save_run(team, &run).await?;
                let summary = Bulletin {
                    tag: plan.summary_tag(),
                    ..bulletin(team, None, Content::Plan(id), now)
                };
                tx.insert_bulletin(&summary, None).await?;
                app.store_plan(tx, None, plan, now).await
            })
        })
        .await
    }

    /// `message` is the id of the chat message that the change came in, if it came in one.
    pub async fn change_plan(
        &self,
        team: TeamId,
        id: PlanId,
        author: Author,
        change: Change,
        message: Option<String>,
    ) -> Result<Plan> {
        if let Change::Routing(chosen) = &change {
            let plan = self.plan(team, id).await?;
            self.check_routing(team, &author, plan.project.as_deref(), chosen)
                .await?;
        }
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let old = tx.plan(team, id).await?.ok_or_else(|| no_plan(id))?;
                author.may_plan(settings)?;
                if message
                    .as_ref()
                    .is_some_and(|id| old.heard.contains_key(id))
                {
                    return Ok(old);
                }
                let is_input = matches!(change, Change::Say(_));
                let mut new = old.changed(change, &author.name(), settings, now)?;
                if is_input && let Some(name) = author.display_name() {
                    new.sign_last_input(name);
                }
                new.note_heard(message, now);
                app.store_plan(tx, Some(&old), new, now).await
            })
        })
        .await
    }

    /// Starts a scheduled plan, if its time has come.
    pub async fn launch_if_due(&self, team: TeamId, id: PlanId) -> Result<()> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                if let Some(old) = tx.plan(team, id).await?
                    && old.state == Stage::Scheduled
                    && old.due_at() <= Some(now)
                {
                    let launched = Plan {
                        state: Stage::Launched,
                        ..old.clone()
                    };
                    app.store_plan(tx, Some(&old), launched, now).await?;
                }
                Ok(())
            })
        })
        .await
    }
}
