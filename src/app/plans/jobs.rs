//! Handing a plan's jobs to workers, each to exactly one. The server runs nothing.

use std::time::Duration;

use super::{no_plan, storing::post_in_thread};
use crate::{
    app::{App, Part, Result},
    card::{document, plan as card},
    domain::{
        Caller, Refusal, TeamId, Timestamp,
        plans::{JobEnd, Plan, PlanId, Taken, WorkerOffer},
        text,
    },
    store::Tx,
    wire,
};

/// A worker asks again at least twice in this time.
const LISTENING_FOR: Duration = Duration::from_secs(75);
const MOST_VARIABLES: usize = 1_000;

impl App {
    /// The workers that would take the plan's jobs.
    pub async fn listening_workers(&self, plan: &Plan) -> Result<Vec<WorkerOffer>> {
        let queue = Plan::queue_of(plan.project.as_deref());
        Ok(self
            .store
            .workers(plan.team_id, &queue, self.clock.now() - LISTENING_FOR)
            .await?)
    }

    /// A job for the worker, as soon as there is one or the wait ends.
    pub async fn claim_work(&self, caller: &Caller, claim: wire::Claim) -> Result<wire::Claimed> {
        let until = self.end_of_wait(claim.wait)?;
        if claim.variables.len() > MOST_VARIABLES {
            return Err(Refusal::over_limit("variables", MOST_VARIABLES).into());
        }
        let team = caller.team;
        let mark = Taken::mark_of(caller.token.id, &text::name("claim", &claim.claim)?);
        let queue = Plan::queue_of(
            claim
                .project
                .map(|name| text::name("project", &name))
                .transpose()?
                .as_deref(),
        );
        let worker = WorkerOffer {
            name: text::name("worker", &claim.worker)?,
            variables: claim.variables.into_iter().collect(),
        };
        let mut changed = self.signals.plans.subscribe(team);
        self.note_worker(team, queue.clone(), worker.clone())
            .await?;
        loop {
            let (queue, name, own_mark) = (queue.clone(), worker.name.clone(), mark.clone());
            let taking = self.write(team, move |app, tx, at| {
                Box::pin(async move {
                    app.take_job(
                        tx,
                        team,
                        &queue,
                        Taken {
                            worker: name,
                            mark: own_mark,
                            at,
                        },
                    )
                    .await
                })
            });
            if let Some(plan) = taking.await? {
                return Ok(wire::Claimed {
                    work: Some(self.work(plan, &mark).await?),
                });
            }
            if self.wait(until, changed.next()).await.is_none() {
                return Ok(wire::Claimed { work: None });
            }
        }
    }

    /// Has each preflight say so, if the worker is new or has other variables.
    async fn note_worker(&self, team: TeamId, queue: String, worker: WorkerOffer) -> Result<()> {
        let since = self.clock.now() - LISTENING_FOR;
        let is_news = !self
            .store
            .workers(team, &queue, since)
            .await?
            .contains(&worker);
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                tx.save_worker(team, &queue, &worker, since, now).await?;
                if is_news {
                    for plan in tx.unlaunched_plans(team).await? {
                        tx.redraw_page(team, &plan.summary_tag(), Part::Launch, plan.revision, now)
                            .await?;
                    }
                }
                Ok(())
            })
        })
        .await
    }

    async fn take_job(
        &self,
        tx: &mut Tx,
        team: TeamId,
        queue: &str,
        taken: Taken,
    ) -> Result<Option<Plan>> {
        let plans = tx.plans_in_queue(team, queue).await?;
        // The reply to an earlier try may have been lost.
        if let Some(plan) = plans
            .iter()
            .find(|plan| plan.job_marked(&taken.mark).is_some())
        {
            return Ok(Some(plan.clone()));
        }
        for old in plans {
            let mut plan = old.clone();
            if plan.hand_out(taken.clone()) {
                return Ok(Some(self.store_job(tx, &old, plan, taken.at).await?));
            }
        }
        Ok(None)
    }

    async fn work(&self, plan: Plan, mark: &str) -> Result<wire::Work> {
        let team = self.team_by_id(plan.team_id).await?;
        let research = plan
            .job_marked(mark)
            .and_then(|job| job.research.as_deref());
        Ok(wire::Work {
            plan: plan.id,
            is_research: research.is_some(),
            // Nothing is escaped, since an agent copies keys and names from it letter for letter.
            brief: document::text(&card::brief(&plan, research), team.settings.zone()),
            run: plan.run.clone(),
        })
    }

    pub async fn report_work(
        &self,
        caller: &Caller,
        id: PlanId,
        report: wire::WorkReport,
    ) -> Result<Plan> {
        let team = caller.team;
        let mark = Taken::mark_of(caller.token.id, &report.claim);
        self.write(team, move |app, tx, at| {
            Box::pin(async move {
                let old = tx.plan(team, id).await?.ok_or_else(|| no_plan(id))?;
                let mut plan = old.clone();
                plan.end_job(
                    &mark,
                    JobEnd {
                        status: report.status,
                        output: report.output,
                        at,
                    },
                )?;
                app.store_job(tx, &old, plan, at).await
            })
        })
        .await
    }

    /// Stores the plan, and has its thread say what became of the job that changed.
    async fn store_job(&self, tx: &mut Tx, old: &Plan, plan: Plan, now: Timestamp) -> Result<Plan> {
        for ((before, job), index) in old.jobs.iter().zip(&plan.jobs).zip(0..) {
            if before != job && job.taken.is_some() {
                let part = if job.end.is_some() {
                    Part::JobEnded
                } else {
                    Part::JobTaken
                };
                post_in_thread(tx, &plan, part, index, now).await?;
            }
        }
        self.store_plan(tx, Some(old), plan, now).await
    }
}
