//! Draws each message's current state until chat shows it. Nothing else posts or edits a card.

use std::time::Duration;

use super::lanes::{Next, Worker};
use crate::{
    app::{self, App, CardJob, CardOutcome, Lane, Page, Part, Picture},
    card,
    chat::{Cause, Chats, Fault, Place, Sent},
    domain::{Decision, State, text},
};

/// Discord takes 100, and a character may count as two.
const THREAD_NAME: usize = 50;
const JOBS_PER_TICK: usize = 4;
const SECOND: Duration = Duration::from_secs(1);
/// For what is unlikely to mend soon: a refused token, refused content, or a long run of failures.
const SLOW_RETRY: Duration = Duration::from_secs(60);
/// How long a call may take to show after its sender has gone.
const IN_FLIGHT: Duration = Duration::from_secs(5);
const QUICK_RETRIES: u32 = 100;

pub struct Cards {
    pub app: App,
    pub chats: Chats,
}

impl Worker for Cards {
    type Key = Lane;
    /// Failures in a row.
    type State = u32;

    fn name(lane: &Lane) -> String {
        format!(
            "{} in {}",
            if lane.edits { "edits" } else { "posts" },
            lane.channel
        )
    }

    async fn busy(&self) -> app::Result<Vec<Lane>> {
        self.app.busy_lanes().await
    }

    async fn tick(&self, lane: &Lane, failures: &mut u32) -> app::Result<Next> {
        let jobs = self.app.card_jobs(lane, JOBS_PER_TICK).await?;
        let next = if jobs.len() == JOBS_PER_TICK {
            Next::Again
        } else {
            Next::Idle
        };
        for mut job in jobs {
            if job.due_at > self.app.clock.now() {
                return Ok(Next::At(job.due_at));
            }
            match self.draw(&mut job).await? {
                Ok(outcome) => {
                    *failures = 0;
                    // The jobs behind a bulletin may go into its thread, which they did not know of when they were read.
                    let may_start_a_thread = job.about.decision().is_none();
                    self.app.record_card(job, outcome).await?;
                    if may_start_a_thread {
                        return Ok(Next::Again);
                    }
                }
                Err(fault) => {
                    let (outcome, next) = self.after(&fault, &job, failures);
                    self.app.record_card(job, outcome).await?;
                    return Ok(next);
                }
            }
        }
        Ok(next)
    }
}

impl Cards {
    async fn draw(&self, job: &mut CardJob) -> app::Result<Result<CardOutcome, Fault>> {
        let at = self.app.clock.now();
        let marker = format!("yc-{}-{}", job.about.tag(), job.card.id);
        let picture = match self.app.picture(job, at).await? {
            Picture::Card(card) => Some(card),
            Picture::Moved => None,
            Picture::Needless => return Ok(Ok(CardOutcome::Dropped)),
        };
        let is_pointless = picture.is_none()
            || job
                .about
                .decision()
                .is_some_and(|it| it.state == State::Cancelled);
        if is_pointless && job.card.message.is_none() && job.tried_at.is_none() {
            return Ok(Ok(CardOutcome::Dropped));
        }
        let chat = match self.chats.get(job.card.channel_ref.channel.platform) {
            Ok(chat) => chat,
            Err(fault) => return Ok(Err(fault)),
        };
        let name = job.about.name();
        let run = job
            .about
            .decision()
            .and_then(|it| it.request.run.as_ref().filter(|_| it.request.thread));
        let thread_name = run.map_or(name.clone(), |run| text::shorten(run, THREAD_NAME));
        let place = Place {
            thread_name: &thread_name,
            seat: &job.card.channel_ref,
            thread: job.thread.as_deref(),
            marker: &marker,
        };

        let (card, next_page) = match (picture, &job.thread) {
            (Some(whole), Some(thread)) if matches!(job.part, Part::Question | Part::Answer) => {
                let mut rest = chat.pages(&whole).into_iter().skip(job.page as usize);
                (
                    rest.next(),
                    rest.next().map(|_| Page {
                        thread: thread.clone(),
                        part: job.part,
                        number: job.page + 1,
                    }),
                )
            }
            (picture, _) => (picture, None),
        };
        let is_card = job.part == Part::Card && job.about.decision().is_some();
        let lacks_url = is_card && job.card.url.is_none();
        let link = async |message: &str| {
            if lacks_url {
                chat.link(place, message).await
            } else {
                None
            }
        };
        let is_ever_edited = matches!(job.part, Part::Card | Part::Turn | Part::Launch);
        // Another replica's edit has no outcome, and must not land on top of this one.
        if let Some(at) = job.tried_at.take_if(|_| job.card.message.is_some()) {
            self.app.clock.sleep_until(at + IN_FLIGHT).await;
        }
        let was_in_doubt = job.tried_at.is_some();
        if let Some(at) = job.tried_at {
            let mut found = chat.find(place, at).await;
            // With no outcome recorded, its sender died or lost its lease, and the post may still be on its way.
            if matches!(found, Ok(None))
                && job.card.problem.is_none()
                && self.app.clock.now() < at + IN_FLIGHT
            {
                self.app.clock.sleep_until(at + IN_FLIGHT).await;
                found = chat.find(place, at).await;
            }
            match found {
                Ok(Some(message)) => {
                    let is_current = !is_ever_edited;
                    return Ok(Ok(CardOutcome::Drawn {
                        url: link(&message).await,
                        message,
                        at,
                        is_current,
                        follow_up: next_page,
                    }));
                }
                // Where history cannot be read, a duplicate is better than no card.
                Ok(None) | Err(Fault::Refused { .. } | Fault::Gone) => job.tried_at = None,
                Err(fault) => return Ok(Err(fault)),
            }
        }
        let sent = match (&card, &job.card.message) {
            (Some(card), Some(message)) => {
                if self.app.is_replica() {
                    self.app.begin_call(job).await?;
                }
                chat.edit(place, message, card).await
            }
            (Some(card), None) if self.app.begin_call(job).await? => chat.post(place, card).await,
            (_, None) => return Ok(Ok(CardOutcome::Dropped)),
            // The channel may be another team's by now, so the card gets one last edit, which tells nothing new.
            (None, Some(message)) => {
                return Ok(match chat.edit(place, message, &card::moved(&name)).await {
                    Ok(_) | Err(Fault::Gone | Fault::Refused { .. }) => Ok(CardOutcome::Dropped),
                    Err(fault) => Err(fault),
                });
            }
        };
        Ok(match sent {
            Ok(Sent { message, cut }) => {
                let part = if job.about.decision().is_some_and(Decision::is_open) {
                    Part::Question
                } else {
                    Part::Answer
                };
                let first_page = (cut && is_card).then(|| Page {
                    thread: job.thread.as_ref().unwrap_or(&message).clone(),
                    part,
                    number: 0,
                });
                // A platform that drops repeated posts returns the first one, with what that showed.
                let is_current = !was_in_doubt || !is_ever_edited;
                Ok(CardOutcome::Drawn {
                    url: link(&message).await,
                    message,
                    at,
                    is_current,
                    follow_up: next_page.or(first_page),
                })
            }
            // The figures are in the digest, so its chart is not worth holding the channel up for.
            Err(Fault::Refused { problem, .. }) if job.part == Part::Chart => {
                tracing::warn!(team_id = job.about.team().0, channel = %place.seat.channel, "a digest's chart is left out: {problem}");
                Ok(CardOutcome::Dropped)
            }
            Err(Fault::Gone) if job.part != Part::Card => Ok(CardOutcome::Dropped),
            Err(Fault::Refused {
                cause: Cause::Content,
                ..
            }) if is_card && job.thread.is_some() && job.card.message.is_none() => {
                Ok(CardOutcome::Gone)
            }
            Err(Fault::Gone) if job.card.message.is_some() || job.thread.is_some() => {
                Ok(CardOutcome::Gone)
            }
            Err(fault) => Err(fault),
        })
    }

    /// What to record of a fault, and how long the lane then rests.
    fn after(&self, fault: &Fault, job: &CardJob, failures: &mut u32) -> (CardOutcome, Next) {
        let now = self.app.clock.now();
        let in_doubt = job.tried_at.is_some() || matches!(fault, Fault::Uncertain(_));
        if let Some(wait) = fault.asked_wait() {
            self.app.metrics.throttled_calls.inc();
            let outcome = CardOutcome::Failed {
                in_doubt,
                problem: None,
                shared: false,
                retry_at: None,
            };
            return (outcome, Next::pause_until(now + wait));
        }

        self.app.metrics.failed_calls.inc();
        if job.card.problem.as_deref() != Some(fault.problem())
            && (*failures == 0 || job.card.message.is_none())
        {
            let decision = job
                .about
                .decision()
                .map(|it| tracing::field::display(it.id));
            tracing::warn!(team_id = job.about.team().0, decision, channel = %job.card.channel_ref.channel, part = %job.part, "cannot draw a message: {}", fault.problem());
        }
        *failures = failures.saturating_add(1);
        let problem = Some(fault.problem().to_owned());
        let backoff = if *failures > QUICK_RETRIES {
            SLOW_RETRY
        } else {
            SECOND * (1 << (*failures - 1).min(3))
        };
        let (retry_at, latest) = match fault {
            Fault::Refused {
                cause: Cause::Content,
                ..
            } => {
                // Ever more seldom, since these pile up, and a platform bans those who are refused too often.
                let wait = ((now - job.about.created_at()) / 4)
                    .to_std()
                    .unwrap_or_default()
                    .max(SLOW_RETRY);
                return (
                    CardOutcome::Failed {
                        in_doubt,
                        problem,
                        shared: false,
                        retry_at: Some(now + wait),
                    },
                    Next::Again,
                );
            }
            Fault::Refused {
                cause: Cause::Token | Cause::Setup,
                ..
            } => (None, now + SLOW_RETRY),
            // If it is this message that the platform chokes on, the others go first.
            Fault::Uncertain(_) if *failures > 2 => (Some(now), now + backoff),
            _ => (None, now + backoff),
        };
        // A new card ends the rest early, so that its asker soon hears of the problem too.
        (
            CardOutcome::Failed {
                in_doubt,
                problem,
                shared: true,
                retry_at,
            },
            Next::Between {
                earliest: now + SECOND,
                latest,
            },
        )
    }
}
