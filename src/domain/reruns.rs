//! Re-running a GitHub workflow whose job ended at a gate, once the gate is answered.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::domain::{Decision, Request, Timestamp, requests::approval::EDIT_DIRECTLY};

/// How far GitHub's clock may be from ours.
const CLOCK_SKEW: Duration = Duration::from_mins(5);

/// The run of a workflow that a request names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorkflowRun<'a> {
    /// Such as `acme/shop`.
    pub repository: &'a str,
    pub id: u64,
}

/// A job's wish to be run again. It is stored in this form.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rerun {
    /// The attempt of the run in which the job ended.
    pub attempt: u32,
    pub asked_at: Timestamp,
    /// The calls to GitHub that have failed in a row.
    pub failures: u32,
    /// Why the last call failed, and the remedy.
    pub problem: Option<String>,
    pub result: Option<RerunResult>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RerunResult {
    Started,
    /// The job has read the answer in a later attempt already.
    StartedBefore,
    RunCancelled,
    NothingFailed,
    /// The run was not under way when the job asked, so it cannot be the job's own.
    NotTheAsker,
    GivenUp,
}

/// What GitHub says of a run.
#[derive(Debug, Deserialize)]
pub struct RunStatus {
    pub status: Option<String>,
    pub conclusion: Option<String>,
    pub run_attempt: Option<u32>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, PartialEq)]
pub enum RerunStep {
    /// GitHub re-runs only a run that has ended.
    AwaitEnd,
    Start,
    Conclude(RerunResult),
}

impl Request {
    pub fn workflow_run(&self) -> Option<WorkflowRun<'_>> {
        Some(WorkflowRun {
            repository: self.project.as_deref()?,
            id: self.run.as_deref()?.strip_prefix("github-")?.parse().ok()?,
        })
    }
}

impl Decision {
    /// Whether its job would get further if it ran now. After an edit, it asks afresh.
    pub fn is_worth_a_rerun(&self) -> bool {
        self.resolution().is_some_and(|given| {
            self.approved() != Some(false) || given.option.as_deref() == Some(EDIT_DIRECTLY)
        })
    }
}

impl Rerun {
    pub fn new(attempt: u32, now: Timestamp) -> Self {
        Self {
            attempt,
            asked_at: now,
            failures: 0,
            problem: None,
            result: None,
        }
    }

    /// A later attempt may be of other jobs alone. So it counts only if the answer `was_read`.
    pub fn next_step(&self, run: &RunStatus, was_read: bool) -> RerunStep {
        let attempt = run.run_attempt.unwrap_or(1);
        let has_ended = run.status.as_deref() == Some("completed");
        let began_later = run.created_at > self.asked_at + CLOCK_SKEW;
        let ended_before = has_ended && run.updated_at + CLOCK_SKEW < self.asked_at;
        if began_later || ended_before || attempt < self.attempt {
            return RerunStep::Conclude(RerunResult::NotTheAsker);
        }
        if attempt > self.attempt && was_read {
            return RerunStep::Conclude(RerunResult::StartedBefore);
        }
        if !has_ended {
            return RerunStep::AwaitEnd;
        }
        match run.conclusion.as_deref() {
            Some("cancelled") => RerunStep::Conclude(RerunResult::RunCancelled),
            Some("success") => RerunStep::Conclude(RerunResult::NothingFailed),
            _ => RerunStep::Start,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{RerunResult::*, RerunStep::*, *};

    #[test]
    fn only_the_attempt_that_asked_and_then_failed_is_run_again() {
        let minute = |count: i64| Timestamp::from_timestamp(count * 60, 0).unwrap();
        let cases = [
            (2, Some("failure"), 50, 61, Start),
            (2, None, 50, 51, AwaitEnd),
            (3, None, 50, 70, Conclude(StartedBefore)),
            (4, Some("failure"), 50, 70, Start),
            (1, Some("failure"), 50, 61, Conclude(NotTheAsker)),
            (2, Some("failure"), 10, 20, Conclude(NotTheAsker)),
            (2, Some("failure"), 70, 80, Conclude(NotTheAsker)),
            (2, Some("cancelled"), 50, 61, Conclude(RunCancelled)),
            (2, Some("success"), 50, 61, Conclude(NothingFailed)),
        ];
        for (attempt, conclusion, created, updated, expected) in cases {
            let status = if conclusion.is_some() {
                "completed"
            } else {
                "in_progress"
            };
            let run = RunStatus {
                status: Some(status.to_owned()),
                conclusion: conclusion.map(str::to_owned),
                run_attempt: Some(attempt),
                created_at: minute(created),
                updated_at: minute(updated),
            };
            assert_eq!(
                Rerun::new(2, minute(60)).next_step(&run, attempt == 3),
                expected,
                "{run:?}"
            );
        }
    }
}
