//! One attempt to make a message show the stored state: the calls that its steps need.

use std::time::Duration;

use super::{
    direct,
    failure::{self, Message, Remedy},
    follow_up::{self, Shown},
    step::{Doubt, Search, Situation, Step, Wanted, next_step},
};
use crate::{
    app::{self, App, CardJob, CardOutcome, Drawn, Failed, Page, Part, Picture},
    card::{self, Card},
    chat::{Cause, Chat, Chats, Fault, File, Place, Searched, Sent},
    domain::{Attachment, Timestamp, text},
};

/// Discord takes 100, and a character may count as two.
const THREAD_NAME: usize = 50;
/// How long a platform is given to process a picture that it has just been sent.
const PICTURE_PROCESSING: Duration = Duration::from_secs(5);

/// Why an attempt came to no outcome.
pub enum Setback {
    /// The call is to be tried again. `is_in_doubt` says whether an earlier post may have arrived.
    Chat {
        fault: Fault,
        is_in_doubt: bool,
    },
    App(app::Error),
}

impl From<app::Error> for Setback {
    fn from(error: app::Error) -> Self {
        Self::App(error)
    }
}

/// For a fault that leaves any doubt about an earlier post as it was.
fn setback(fault: Fault, job: &CardJob) -> Setback {
    let is_in_doubt = job.tried_at.is_some();
    Setback::Chat { fault, is_in_doubt }
}

pub async fn draw(app: &App, chats: &Chats, job: &mut CardJob) -> Result<CardOutcome, Setback> {
    let began_at = app.clock.now();
    let picture = app.picture(job, began_at).await?;
    if let Picture::NotBefore(time) = picture {
        return Ok(CardOutcome::Failed(Failed {
            retry_at: Some(time),
            ..Failed::default()
        }));
    }
    if let Picture::Folded = picture {
        return Ok(CardOutcome::Folded);
    }
    let mut situation = situation(job, &picture);
    // A message can be dropped even where its platform is not configured.
    if next_step(situation, began_at) == Step::Drop {
        return Ok(CardOutcome::Dropped);
    }
    let platform = job.card.channel_ref.channel.platform;
    let chat = chats.get(platform).map_err(|fault| setback(fault, job))?;

    if job.card.message.is_none() && !direct::is_still_theirs(app, chat, job).await? {
        return Ok(CardOutcome::Dropped);
    }

    let mut attachment = None;
    let mut card = match picture {
        Picture::Card(card) => card,
        Picture::File(file) => {
            attachment = Some(file);
            Card::default()
        }
        Picture::Moved | Picture::Needless | Picture::Folded | Picture::NotBefore(_) => {
            card::moved(&job.about.name())
        }
    };
    let mut page_count = None;
    if matches!(job.part, Part::Question | Part::Answer) && situation.wanted != Wanted::Moved {
        let pages = chat.pages(&card);
        page_count = Some(pages.len());
        match pages.into_iter().nth(job.page as usize) {
            Some(page) => card = page,
            None => situation.wanted = Wanted::Nothing,
        }
    }
    let mut attempt = Attempt {
        app,
        chat,
        card,
        page_count,
        began_at,
        marker: format!("yc-{}-{}", job.about.tag(), job.card.id),
        thread_name: thread_name(job),
        job,
    };
    match attachment {
        Some(attachment) => Box::pin(attempt.upload(attachment)).await,
        None => attempt.run(situation).await,
    }
}

fn situation(job: &CardJob, picture: &Picture) -> Situation {
    let wanted = match picture {
        Picture::Card(_) | Picture::File(_) => Wanted::Card,
        Picture::Moved => Wanted::Moved,
        Picture::Needless | Picture::Folded | Picture::NotBefore(_) => Wanted::Nothing,
    };
    let doubt = job.tried_at.map(|began_at| Doubt {
        began_at,
        has_ended: job.card.problem.is_some(),
        search: Search::NotMade,
    });
    Situation {
        wanted,
        is_posted: job.card.message.is_some(),
        doubt,
    }
}

/// A run's thread is named after the run, and any other after its first message.
fn thread_name(job: &CardJob) -> String {
    if let Some(decision) = job.about.decision()
        && decision.request().thread
        && let Some(run) = &decision.request().run
    {
        return text::shorten(run, THREAD_NAME);
    }
    job.about.name()
}

struct Attempt<'a> {
    app: &'a App,
    chat: &'a dyn Chat,
    job: &'a mut CardJob,
    /// What the message is to show.
    card: Card,
    /// Set if the message is one page of a card's whole text.
    page_count: Option<usize>,
    began_at: Timestamp,
    marker: String,
    thread_name: String,
}

impl Attempt<'_> {
    async fn run(&mut self, mut situation: Situation) -> Result<CardOutcome, Setback> {
        loop {
            match next_step(situation, self.app.clock.now()) {
                Step::Drop => return Ok(CardOutcome::Dropped),
                Step::Post => return self.post().await,
                Step::Edit => return self.edit().await,
                Step::SayMoved => return self.say_moved().await,
                Step::Wait { until } => self.app.clock.sleep_until(until).await,
                Step::Search { since } => {
                    let search = match self.find(since).await {
                        Ok(Some(message)) => {
                            return Ok(self.drawn(Sent::whole(message), since).await);
                        }
                        Ok(None) => Search::FoundNothing {
                            at: self.app.clock.now(),
                        },
                        Err(Fault::Refused { .. } | Fault::Gone) => Search::Impossible,
                        Err(fault) => return Err(setback(fault, self.job)),
                    };
                    situation.doubt = situation.doubt.map(|doubt| Doubt { search, ..doubt });
                }
            }
        }
    }

    /// Looks in the channel's history for an earlier post.
    async fn find(&self, since: Timestamp) -> Result<Option<String>, Fault> {
        let mut cursor = None;
        loop {
            match self
                .chat
                .search_page(self.place(), since, cursor.as_deref())
                .await
            {
                Ok(Searched::Found(message)) => return Ok(Some(message)),
                Ok(Searched::Nothing) => return Ok(None),
                Ok(Searched::More(next)) => cursor = Some(next),
                Err(fault) => {
                    // A search that started over after each throttle might never reach its last page.
                    let (Some(wait), Some(_)) = (fault.asked_wait(), &cursor) else {
                        return Err(fault);
                    };
                    self.app.metrics.throttled_calls.inc();
                    if !self.app.sleep(wait).await {
                        return Err(fault);
                    }
                }
            }
        }
    }

    fn place(&self) -> Place<'_> {
        Place {
            channel_ref: &self.job.card.channel_ref,
            thread: self.job.thread.as_deref(),
            marker: &self.marker,
            thread_name: &self.thread_name,
        }
    }

    fn posted_message(&self) -> &str {
        self.job
            .card
            .message
            .as_deref()
            .expect("only a posted message is edited")
    }

    async fn post(&mut self) -> Result<CardOutcome, Setback> {
        let is_still_wanted = self.app.begin_call(self.job).await?;
        if !is_still_wanted {
            return Ok(CardOutcome::Dropped);
        }
        match self.chat.post(self.place(), &self.card).await {
            Ok(sent) => Ok(self.drawn(sent, self.began_at).await),
            Err(fault) => self.failed(fault),
        }
    }

    /// An upload in doubt is not searched for. A second copy does no harm, and a search would not tell
    /// the platform's name for a picture.
    async fn upload(&self, attachment: Attachment) -> Result<CardOutcome, Setback> {
        let decision = self
            .job
            .about
            .decision()
            .expect("only a decision has attachments");
        let file = File {
            title: card::files::title(decision, &attachment),
            content: self
                .app
                .attachment_content(decision.team(), &attachment.id)
                .await?,
            alt: attachment.is_picture().then(|| attachment.name.clone()),
            name: attachment.name,
        };
        match self.chat.upload(self.place(), file).await {
            Ok(sent) => Ok(self.drawn(sent, self.began_at).await),
            Err(fault) => self.failed(fault.of_a_file()),
        }
    }

    /// The buttons must not wait for a picture. It gets one more try, and is in the thread anyway.
    async fn edit_without_pictures(&self, refusal: Fault) -> Result<CardOutcome, Setback> {
        let Some(bare) = self.card.without_pictures() else {
            return self.failed(refusal);
        };
        match self
            .chat
            .edit(self.place(), self.posted_message(), &bare)
            .await
        {
            Ok(sent) if self.job.card.problem.is_some() => {
                Ok(self.drawn(sent, self.began_at).await)
            }
            Ok(_) => Ok(CardOutcome::Failed(Failed {
                problem: Some("its pictures are not ready".to_owned()),
                retry_at: Some(self.began_at + PICTURE_PROCESSING),
                ..Failed::default()
            })),
            Err(fault) => self.failed(fault),
        }
    }

    async fn edit(&mut self) -> Result<CardOutcome, Setback> {
        // Only another replica could edit while this edit is on its way.
        if self.app.is_replica() {
            self.app.begin_call(self.job).await?;
        }
        match self
            .chat
            .edit(self.place(), self.posted_message(), &self.card)
            .await
        {
            Ok(sent) => Ok(self.drawn(sent, self.began_at).await),
            Err(fault) if fault.cause() == Some(Cause::Content) => {
                Box::pin(self.edit_without_pictures(fault)).await
            }
            Err(fault) => self.failed(fault),
        }
    }

    async fn say_moved(&self) -> Result<CardOutcome, Setback> {
        match self
            .chat
            .edit(self.place(), self.posted_message(), &self.card)
            .await
        {
            Ok(_) | Err(Fault::Gone | Fault::Refused { .. }) => Ok(CardOutcome::Dropped),
            Err(fault) => Err(setback(fault, self.job)),
        }
    }

    /// The outcome for a message that has been in chat since `at`.
    async fn drawn(&self, sent: Sent, at: Timestamp) -> CardOutcome {
        let Sent {
            message,
            cut,
            has_left_thread,
            picture,
        } = sent;
        let job = &*self.job;
        let mut place = self.place();
        if has_left_thread {
            place.thread = None;
        }
        let shown = match (job.about.decision(), self.page_count) {
            (Some(decision), _) if job.part == Part::Card => Shown::Card {
                is_open: decision.is_open(),
                is_cut: cut,
                is_approval: decision.is_approval(),
                missing_file: job.missing_file.map(|index| index as u32),
            },
            (Some(decision), _) if job.part == Part::File => Shown::Page {
                part: job.part,
                number: job.page,
                count: decision.request().attachments.len(),
            },
            (_, Some(count)) => Shown::Page {
                part: job.part,
                number: job.page,
                count,
            },
            _ => Shown::Other,
        };
        let follow_up = follow_up::next_pages(shown)
            .into_iter()
            .map(|(part, number)| Page {
                thread: place.thread.unwrap_or(&message).to_owned(),
                part,
                number,
            })
            .collect();
        let mut url = picture;
        if matches!(shown, Shown::Card { .. }) && job.card.url.is_none() {
            url = self.chat.link(place, &message).await;
        }
        // After a doubt, this may be the earlier post: the search found it, or the platform returned it
        // in place of a repeat. What that shows is unknown, so a message that can change is edited next.
        let may_be_an_earlier_post = job.card.message.is_none() && job.tried_at.is_some();
        let can_change = matches!(job.part, Part::Card | Part::Turn | Part::Launch);
        CardOutcome::Drawn(Drawn {
            message,
            url,
            at,
            is_current: !(may_be_an_earlier_post && can_change),
            has_left_thread,
            follow_up,
        })
    }

    /// The outcome of a post or an edit that failed.
    fn failed(&self, fault: Fault) -> Result<CardOutcome, Setback> {
        let job = &*self.job;
        let message = Message {
            part: job.part,
            is_of_a_decision: job.about.decision().is_some(),
            is_posted: job.card.message.is_some(),
            is_in_a_thread: job.thread.is_some(),
            is_direct: job.notifying.reader.is_some(),
        };
        match failure::remedy(&fault, message) {
            // Any earlier post has been searched for by now.
            Remedy::Retry => Err(Setback::Chat {
                fault,
                is_in_doubt: false,
            }),
            Remedy::StartOver => Ok(CardOutcome::Gone),
            Remedy::Drop if message.is_direct && fault.cause().is_some() => {
                tracing::warn!(
                    "cards no longer go to someone by direct message: {}",
                    fault.problem()
                );
                Ok(CardOutcome::ReaderUnreachable)
            }
            Remedy::Drop => {
                if job.part == Part::Chart {
                    tracing::warn!("a digest's chart is left out: {}", fault.problem());
                }
                Ok(CardOutcome::Dropped)
            }
        }
    }
}
