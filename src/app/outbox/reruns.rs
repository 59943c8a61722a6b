//! The workflows that wait to be run again, and what follows each call to GitHub.

use std::time::Duration;

use super::webhooks::wait_before_retry;
use crate::{
    app::{
        App, Result,
        decisions::read::{load, view},
    },
    config::Repository,
    domain::{Caller, Decision, DecisionId, Refusal, Rerun, RerunResult, TeamId, Timestamp},
    store::Tx,
    wire,
};

/// A run that has not ended is looked at ever more seldom, within these bounds.
const SOONEST_LOOK: Duration = Duration::from_secs(5);
const LATEST_LOOK: Duration = Duration::from_mins(1);
const AGE_PER_WAIT: i32 = 4;

pub struct RerunJob {
    pub decision: Decision,
    pub rerun: Rerun,
    pub due_at: Timestamp,
    /// None if the settings no longer list it for the team.
    pub repository: Option<Repository>,
}

/// How a turn at a re-run ended.
pub enum RerunOutcome {
    /// The answer was taken back.
    Needless,
    StillRunning,
    Concluded(RerunResult),
    Failed {
        problem: String,
        retry_after: Option<Duration>,
    },
}

impl App {
    /// Has the run that asked the decision run again once it is answered. Returns the decision, and
    /// whether that is needed. It is not if the decision is settled already.
    pub async fn ask_for_rerun(
        &self,
        caller: &Caller,
        id: DecisionId,
        new: wire::NewRerun,
    ) -> Result<(wire::Decision, bool)> {
        let caller = caller.clone();
        self.write(caller.team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, caller.team, id).await?;
                let decision = &record.decision;
                if !decision.was_asked_by(&caller) {
                    let why = "only the token that asked can have its run re-run";
                    return Err(Refusal::Forbidden(why.to_owned()).into());
                }
                if app.repository_of(&caller.team_name, decision).is_none() {
                    let why = "its `project` and `run` name no workflow run of a repository that the \
                               server lists for this team under [github.repositories]";
                    return Err(Refusal::Conflict(why.to_owned()).into());
                }
                if decision.is_open() {
                    tx.save_rerun(decision, &Rerun::new(new.attempt, now), None).await?;
                    tx.redraw(&record, now).await?;
                }
                Ok((view(&caller.team_name, &record), decision.is_open()))
            })
        })
        .await
    }

    fn repository_of(&self, team: &str, decision: &Decision) -> Option<&Repository> {
        self.github
            .repository(team, decision.request().workflow_run()?.repository)
    }

    pub async fn teams_with_reruns_due(&self) -> Result<Vec<TeamId>> {
        Ok(self.store.teams_with_reruns_due().await?)
    }

    pub async fn rerun_job(&self, team: TeamId) -> Result<Option<RerunJob>> {
        let Some((id, due_at, rerun)) = self.store.next_rerun(team).await? else {
            return Ok(None);
        };
        let record = self.store.record(team, id).await?;
        let decision = record
            .ok_or_else(|| Refusal::no_decision(id))?
            .decision
            .clone();
        let team = self.team_by_id(team).await?;
        let repository = self.repository_of(&team.name, &decision).cloned();
        Ok(Some(RerunJob {
            decision,
            rerun,
            due_at,
            repository,
        }))
    }

    pub async fn record_rerun(&self, job: RerunJob, outcome: RerunOutcome) -> Result<()> {
        let team = job.decision.team();
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let record = load(tx, team, job.decision.id()).await?;
                let decision = &record.decision;
                // The job has run and asked again meanwhile.
                if tx.rerun(decision).await?.as_ref() != Some(&job.rerun) {
                    return Ok(());
                }
                let (rerun, wait) = after(outcome, job.rerun.clone(), decision, now);
                tx.save_rerun(decision, &rerun, wait.map(|wait| now + wait))
                    .await?;
                if rerun.result != job.rerun.result || rerun.problem != job.rerun.problem {
                    tx.redraw(&record, now).await?;
                }
                Ok(())
            })
        })
        .await
    }
}

/// The re-run after the outcome, and the wait until its next turn if it has one.
fn after(
    outcome: RerunOutcome,
    old: Rerun,
    decision: &Decision,
    now: Timestamp,
) -> (Rerun, Option<Duration>) {
    let mut rerun = Rerun::new(old.attempt, old.asked_at);
    let wait = match outcome {
        // It may have been answered again since it was read.
        RerunOutcome::Needless => decision.is_worth_a_rerun().then_some(Duration::ZERO),
        RerunOutcome::StillRunning => {
            let age = now - decision.settled_at().unwrap_or(now);
            let wait = (age / AGE_PER_WAIT).to_std().unwrap_or_default();
            Some(wait.clamp(SOONEST_LOOK, LATEST_LOOK))
        }
        RerunOutcome::Concluded(result) => {
            rerun.result = Some(result);
            None
        }
        RerunOutcome::Failed {
            problem,
            retry_after,
        } => {
            rerun.failures = old.failures + 1;
            rerun.problem = Some(problem);
            let wait = wait_before_retry(old.failures, retry_after);
            if wait.is_none() {
                rerun.result = Some(RerunResult::GivenUp);
            }
            wait
        }
    };
    (rerun, wait)
}

/// For a decision that has just been answered.
pub(in crate::app) async fn schedule_rerun(
    tx: &mut Tx,
    decision: &Decision,
    now: Timestamp,
) -> Result<()> {
    if decision.request().workflow_run().is_some()
        && decision.is_worth_a_rerun()
        && let Some(rerun) = tx.rerun(decision).await?
        && rerun.result.is_none()
    {
        tx.save_rerun(decision, &rerun, Some(now)).await?;
    }
    Ok(())
}
