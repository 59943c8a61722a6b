//! What a plan has a worker do: its launch, and the research that people accepted.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Document, Item, Nature, NoteKind, Plan, Stage, limits, questions::SKIP, refuse};
use crate::domain::{Refusal, Timestamp, TokenId, fingerprint, text};

/// The artifact in which the planner names the variables that the work needs.
const CREDENTIALS: &str = "Credentials";

/// What an owner is told before a restart. A command outlives a worker that was killed.
pub const RESTART_RISK: &str =
    "Go ahead only if that worker and its command have stopped, or the work is done twice.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    /// The key of its item. None for the launch.
    pub research: Option<String>,
    pub taken: Option<Taken>,
    pub end: Option<JobEnd>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Taken {
    pub worker: String,
    /// A hash of the worker's token and claim.
    pub mark: String,
    pub at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct JobEnd {
    /// The command's exit status.
    pub status: u8,
    pub output: String,
    pub at: Timestamp,
}

/// A worker that listens for a project's jobs.
#[derive(Clone, Debug, PartialEq)]
pub struct WorkerOffer {
    pub name: String,
    pub variables: BTreeSet<String>,
}

impl Taken {
    pub fn mark_of(token: TokenId, claim: &str) -> String {
        fingerprint(&(token, claim))
    }
}

impl Job {
    /// The launch's job that counts, with its index: one that succeeded, or else the latest.
    fn deciding_launch(jobs: &[Self]) -> Option<(usize, &Self)> {
        let mut launches = jobs.iter().enumerate().filter(|(_, job)| job.is_launch());
        let succeeded = launches.clone().find(|(_, job)| job.has_succeeded());
        succeeded.or(launches.next_back())
    }

    /// The launch's job and its index, while a worker has it and has not reported its end.
    pub fn running_launch(jobs: &[Self]) -> Option<(u32, &Taken)> {
        let (index, job) = Self::deciding_launch(jobs)?;
        if job.end.is_some() {
            return None;
        }
        Some((index as u32, job.taken.as_ref()?))
    }

    fn is_waiting(&self) -> bool {
        self.taken.is_none() && self.end.is_none()
    }

    fn has_failed(&self) -> bool {
        self.end.as_ref().is_some_and(|end| end.status != 0)
    }

    fn has_succeeded(&self) -> bool {
        self.taken.is_some() && self.end.as_ref().is_some_and(|end| end.status == 0)
    }

    fn is_launch(&self) -> bool {
        self.research.is_none()
    }

    /// What its command printed, if it succeeded and printed anything.
    fn result(&self) -> Option<&str> {
        let end = self.end.as_ref()?;
        (end.status == 0 && !end.output.is_empty()).then_some(&end.output)
    }

    fn has_mark(&self, mark: &str) -> bool {
        self.taken.as_ref().is_some_and(|taken| taken.mark == mark)
    }
}

impl Plan {
    /// The name under which workers ask for a project's jobs.
    pub fn queue_of(project: Option<&str>) -> String {
        project.map(text::slug).unwrap_or_default()
    }

    /// Its project's queue, while it has a job that has not ended.
    pub fn queue(&self) -> Option<String> {
        let has_work = self.jobs.iter().any(|job| job.end.is_none());
        has_work.then(|| Self::queue_of(self.project.as_deref()))
    }

    /// Has a worker carry the research out or, if it is no longer `wanted`, has none begin it.
    pub(super) fn order_research(&mut self, key: &str, is_wanted: bool) {
        let is_for_it = |job: &Job| job.research.as_deref() == Some(key);
        if !is_wanted {
            self.call_off_jobs(is_for_it);
        } else if !self
            .jobs
            .iter()
            .any(|job| is_for_it(job) && job.is_waiting())
        {
            self.jobs.push(Job {
                research: Some(key.to_owned()),
                ..Job::default()
            });
        }
    }

    /// Ends those of the picked jobs that no worker has taken.
    pub(super) fn call_off_jobs(&mut self, is_picked: impl Fn(&Job) -> bool) {
        // Each job's place in the list names its messages, so they stay in it.
        for job in &mut self.jobs {
            if job.is_waiting() && is_picked(job) {
                job.end = Some(JobEnd {
                    status: 0,
                    output: String::new(),
                    at: self.created_at,
                });
            }
        }
    }

    /// The job that says how the launched work stands.
    pub fn launch_job(&self) -> Option<&Job> {
        Job::deciding_launch(&self.jobs).map(|(_, job)| job)
    }

    /// Whether the job with this index carries out a launch that an earlier job tried.
    pub fn is_another_try(&self, index: usize) -> bool {
        self.jobs.iter().take(index).any(Job::is_launch)
    }

    /// Whether the launched work has been restarted or run again.
    pub fn has_another_try(&self) -> bool {
        self.jobs.iter().filter(|job| job.is_launch()).count() > 1
    }

    pub fn may_run_again(&self) -> bool {
        self.launch_job().is_some_and(Job::has_failed)
    }

    pub(super) fn run_again(&mut self) -> Result<(), Refusal> {
        if !self.may_run_again() {
            return refuse(format!("{} has no failed work to run again.", self.id));
        }
        self.jobs.push(Job::default());
        Ok(())
    }

    pub fn running_launch(&self) -> Option<(u32, &Taken)> {
        Job::running_launch(&self.jobs)
    }

    /// For work whose worker has died. The old job stays open, in case its worker reports after all.
    pub(super) fn restart(&mut self, seen: u32) -> Result<(), Refusal> {
        if self.running_launch().is_none_or(|(index, _)| index != seen) {
            return refuse(format!(
                "That is not the running launch of {}. It may have ended, or been restarted already.",
                self.id
            ));
        }
        self.jobs.push(Job::default());
        Ok(())
    }

    /// The research that people accepted, each with what a worker found, if one has.
    pub fn accepted_research(&self) -> Vec<(&Item, Option<&str>)> {
        let mut accepted = Vec::new();
        for item in self.contents.items.iter().filter(|item| item.is_research()) {
            if let Some(answer) = item.standing_answer()
                && answer.resolution.option.as_deref() != Some(SKIP)
            {
                let mut jobs = self.jobs.iter();
                let latest = jobs.rfind(|job| job.research.as_deref() == Some(item.key()));
                accepted.push((item, latest.and_then(Job::result)));
            }
        }
        accepted
    }

    /// The job that was taken under this mark.
    pub fn job_marked(&self, mark: &str) -> Option<&Job> {
        self.jobs.iter().find(|job| job.has_mark(mark))
    }

    /// Gives the worker the first job that nobody has. Returns whether there was one.
    pub fn hand_out(&mut self, taken: Taken) -> bool {
        let Some(job) = self.jobs.iter_mut().find(|job| job.is_waiting()) else {
            return false;
        };
        job.taken = Some(taken);
        true
    }

    /// A second report of one job changes nothing.
    pub fn end_job(&mut self, mark: &str, mut end: JobEnd) -> Result<(), Refusal> {
        let Some(job) = self.jobs.iter_mut().find(|job| job.has_mark(mark)) else {
            return refuse(format!(
                "this token has taken no job of {} with that claim",
                self.id
            ));
        };
        if job.end.is_some() {
            return Ok(());
        }
        end.output = text::excerpt(text::safe(&end.output).trim(), limits::ARTIFACT);
        job.end = Some(end);
        // What was confirmed for launch must stay as it is.
        let may_change = matches!(self.state, Stage::Planning | Stage::Parked);
        if let Some(key) = job.research.clone()
            && may_change
            && let Some(found) = job.result().map(str::to_owned)
        {
            self.add_finding(&key, found);
        }
        // A worker that was taken for dead has finished after all.
        if self.launch_job().is_some_and(Job::has_succeeded) {
            self.call_off_jobs(Job::is_launch);
        }
        Ok(())
    }

    fn add_finding(&mut self, key: &str, found: String) {
        let title = self
            .contents
            .item(key)
            .map_or(key, |item| &item.requirement.title);
        let name = text::shorten(&format!("Research: {title}"), limits::TITLE);
        let note = text::shorten(&format!("{name}. {}", text::one_line(&found)), limits::NOTE);
        self.contents.add_note(NoteKind::Finding, note);
        if found.chars().count() > limits::NOTE / 2
            && self.contents.artifacts.len() < limits::ARTIFACTS
        {
            self.contents.artifacts.push(Document { name, text: found });
        }
        self.wake();
    }

    /// The environment variables that its set-up items and its list of credentials name.
    pub fn credentials(&self) -> BTreeSet<&str> {
        let set_up = self
            .contents
            .items
            .iter()
            .filter(|item| item.requirement.nature == Nature::Setup);
        let answers = set_up.filter_map(|item| Some(item.standing_answer()?.resolution.text()));
        let lists = self
            .contents
            .artifacts
            .iter()
            .filter(|draft| text::same(&draft.name, CREDENTIALS));
        answers
            .chain(lists.map(|draft| draft.text.as_str()))
            .flat_map(text::variable_names)
            .collect()
    }
}
