//! Takes the messages that are due in a channel, and records how each attempt ended.

use std::time::Duration;

use tracing::{Instrument, field};

use super::{
    attempt::{self, Setback},
    failure::{self, History},
    turns::Turns,
};
use crate::{
    app::{self, App, CardJob, CardOutcome, Lane},
    chat::{Chats, Fault},
    lanes::{Next, Worker},
};

const JOBS_PER_TICK: usize = 4;
/// After this, another asker's card may have come, which should go first.
const LONGEST_TICK: Duration = Duration::from_millis(500);

pub struct Delivery {
    pub app: App,
    pub chats: Chats,
}

#[derive(Default)]
pub struct Progress {
    /// In a row.
    failures: u32,
    turns: Turns,
    /// Whether the last message was sent to the back. Its line would get the next turn again, so
    /// the next tick takes the oldest messages instead.
    has_given_way: bool,
}

impl Worker for Delivery {
    type Key = Lane;
    type State = Progress;

    fn name(lane: &Lane) -> String {
        let calls = if lane.edits { "edits" } else { "posts" };
        format!("{calls} in {}", lane.channel)
    }

    async fn busy(&self) -> app::Result<Vec<Lane>> {
        self.app.busy_lanes().await
    }

    async fn tick(&self, lane: &Lane, progress: &mut Progress) -> app::Result<Next> {
        let mut jobs = self.app.card_jobs(lane, JOBS_PER_TICK).await?;
        let may_be_more = jobs.len() == JOBS_PER_TICK;
        let has_given_way = std::mem::take(&mut progress.has_given_way);
        if may_be_more && !lane.edits && !has_given_way {
            let lines = self.app.lines(lane).await?;
            if lines.len() > 1
                && let Some(line) = progress.turns.next(&lines)
            {
                jobs = self.app.card_jobs_in_line(lane, line, 1).await?;
            }
        }
        let began = self.app.clock.steady();
        for job in jobs {
            if self.app.clock.steady() > began + LONGEST_TICK {
                return Ok(Next::Again);
            }
            if job.due_at > self.app.clock.now() {
                return Ok(Next::At(job.due_at));
            }
            let span = tracing::info_span!(
                "delivery",
                team_id = job.about.team().0,
                decision = job.about.decision().map(|decision| field::display(decision.id())),
                channel = %lane.channel,
                part = %job.part,
            );
            if let Some(next) = self.deliver(job, progress).instrument(span).await? {
                return Ok(next);
            }
        }
        Ok(if may_be_more { Next::Again } else { Next::Idle })
    }
}

impl Delivery {
    /// Returns what the lane does next, if it cannot go on with the jobs that it has read.
    async fn deliver(
        &self,
        mut job: CardJob,
        progress: &mut Progress,
    ) -> app::Result<Option<Next>> {
        let Progress {
            failures,
            turns,
            has_given_way,
        } = progress;
        let is_post = job.card.message.is_none();
        match attempt::draw(&self.app, &self.chats, &mut job).await {
            Ok(outcome) => {
                *failures = 0;
                let is_bulletin = job.about.decision().is_none();
                let is_put_off = matches!(outcome, CardOutcome::Failed(_) | CardOutcome::Folded);
                if is_post && matches!(outcome, CardOutcome::Drawn(_)) {
                    turns.note(&job.asker);
                }
                self.app.record_card(job, outcome).await?;
                // The next jobs may go into a bulletin's thread, which did not exist when they were read.
                // And a lane must not end while a job that it has put off is left.
                Ok((is_bulletin || is_put_off).then_some(Next::Again))
            }
            Err(Setback::Chat { fault, is_in_doubt }) => {
                self.count(&fault, &job, failures);
                if is_post && fault.asked_wait().is_some() {
                    self.app.fold_backlogs(&job).await?;
                }
                let history = History {
                    failures: *failures,
                    is_in_doubt,
                    created_at: job.about.created_at(),
                };
                let (failed, next) = failure::retry(&fault, history, self.app.clock.now());
                *has_given_way = failure::gives_way(&fault, history);
                self.app
                    .record_card(job, CardOutcome::Failed(failed))
                    .await?;
                Ok(Some(next))
            }
            Err(Setback::App(error)) => Err(error),
        }
    }

    /// Counts a fault, and logs it unless it has been logged already.
    fn count(&self, fault: &Fault, job: &CardJob, failures: &mut u32) {
        if fault.asked_wait().is_some() {
            self.app.metrics.throttled_calls.inc();
            return;
        }
        self.app.metrics.failed_calls.inc();
        // A post's row keeps its problem and an edit's does not, so of a run of failed edits only the first is logged.
        let is_known = job.card.problem.as_deref() == Some(fault.problem());
        let is_repeated_edit = job.card.message.is_some() && *failures > 0;
        if !is_known && !is_repeated_edit {
            tracing::warn!(
                team_id = job.about.team().0,
                decision = job.about.decision().map(|decision| field::display(decision.id())),
                channel = %job.card.channel_ref.channel,
                part = %job.part,
                "cannot draw a message: {}",
                fault.problem()
            );
        }
        *failures = failures.saturating_add(1);
    }
}
