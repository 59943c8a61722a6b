//! Which messages are due, and what each should show.

use std::{cmp::Reverse, sync::Arc, time::Duration};

use super::{drawing::Drawing, fold::is_folded};
use crate::{
    app::{About, App, CardJob, Lane, Line, Part, Result, reports::period::OVERTAKEN_AFTER},
    card::{Askers, Audience, Card, Resemblance, Tally},
    domain::{
        Attachment, Bulletin, Content, Decision, DecisionId, Hint, Platform, Principal, TeamId,
        Timestamp,
    },
    store::Record,
    threads::aside,
};

/// The owners are reminded first. A later reminder calls the backups.
pub(super) const FIRST_REMINDER: usize = 1;

/// A card that has waited this long since its answer is no news any more.
const STALE_AFTER: Duration = Duration::from_mins(5);

pub enum Picture {
    Card(Card),
    /// One of the decision's attachments.
    File(Attachment),
    /// A message that is no longer worth posting.
    Needless,
    /// A new card for which another message stands.
    Folded,
    /// The team has left the channel.
    Moved,
    /// It is not to be posted before this time.
    NotBefore(Timestamp),
}

impl App {
    pub async fn busy_lanes(&self) -> Result<Vec<Lane>> {
        Ok(self.store.busy_lanes().await?)
    }

    pub async fn card_jobs(&self, lane: &Lane, limit: usize) -> Result<Vec<CardJob>> {
        Ok(self.store.card_jobs(lane, limit).await?)
    }

    /// The lines in which posts wait for the lane's channel.
    pub async fn lines(&self, lane: &Lane) -> Result<Vec<Line>> {
        Ok(self.store.lines(&lane.channel, self.clock.now()).await?)
    }

    pub async fn card_jobs_in_line(
        &self,
        lane: &Lane,
        line: &Line,
        limit: usize,
    ) -> Result<Vec<CardJob>> {
        Ok(self
            .store
            .card_jobs_in_line(&lane.channel, line, self.clock.now(), limit)
            .await?)
    }

    /// What the job's message shows as of `now`. On a shared card, the job's decision is replaced by the
    /// one that stands for the rest.
    pub async fn picture(&self, job: &mut CardJob, now: Timestamp) -> Result<Picture> {
        let channel_ref = &job.card.channel_ref.clone();
        let is_unposted = job.card.message.is_none() && job.tried_at.is_none();
        let record = match &mut job.about {
            About::Decision(record) => record,
            About::Bulletin(bulletin) if bulletin.content == Content::Morning => {
                return Box::pin(self.morning_picture(job, now)).await;
            }
            About::Bulletin(bulletin) if is_unposted && is_overtaken(bulletin, now) => {
                return Ok(Picture::Needless);
            }
            About::Bulletin(bulletin) => {
                let drawing = self.bulletin_picture(bulletin, channel_ref, job.part, job.page);
                return Box::pin(aside(drawing)).await;
            }
        };
        let is_the_card = matches!(job.part, Part::Card | Part::Question | Part::Answer);
        let is_in_a_batch = record.decision.batch().is_some();
        // A batch has one card and one reminder. The other notices under it are each about one member.
        let is_for_the_batch = is_in_a_batch && (is_the_card || job.part == Part::Reminder);
        let mut sharers: Vec<Decision> = Vec::new();
        if record.decision.may_share_card() || is_for_the_batch {
            let records = self.store.sharers(&record.decision).await?;
            if let Some(representative) = representative(&records) {
                *record = Arc::new(representative.clone());
            }
            sharers.extend(records.into_iter().map(|sharer| sharer.decision));
        }

        let record = record.clone();
        let team = self.team_by_id(record.decision.team()).await?;
        let settings = &team.settings;
        let reader = settings.direct_reader(channel_ref);
        if !settings.has(channel_ref) && reader.is_none() {
            return Ok(Picture::Moved);
        }
        let decision = &record.decision;
        let on_card = if sharers.is_empty() {
            std::slice::from_ref(decision)
        } else {
            &sharers
        };
        if is_unposted && is_outdated(job, decision, on_card, now) {
            return Ok(Picture::Needless);
        }
        if is_folded(job, &team, now) {
            return Ok(Picture::Folded);
        }
        if job.part == Part::File {
            return Ok(
                match decision.request().attachments.get(job.page as usize) {
                    Some(attachment) if decision.is_open() => Picture::File(attachment.clone()),
                    _ => Picture::Needless,
                },
            );
        }
        if job.part == Part::Reminder
            && job.page as usize == FIRST_REMINDER
            && self.is_greeting(&team, now).await?
        {
            return Ok(Picture::Needless);
        }
        let quiet = self.quiet(job, on_card, settings, now).await?;
        // A direct message notifies whatever it says, so the morning's stands for the night's.
        if let Some(reader) = reader
            && job.card.message.is_none()
            && job.tried_at.is_none()
        {
            let is_off = quiet.until.is_some() || settings.absence_of(reader).is_some();
            if job.part == Part::Card && (is_off || !on_card.iter().any(Decision::needs_an_answer))
            {
                return Ok(Picture::Needless);
            }
        }
        let drawing = Drawing {
            settings,
            platform: channel_ref.channel.platform,
            planner: self.planner_of(decision).await?,
            quiet,
            now,
        };
        let card = if is_in_a_batch && is_the_card {
            Some(drawing.batch(&sharers))
        } else {
            let mut audience = self.audience(decision, &sharers, drawing.platform).await?;
            audience.files = self.files_for(decision, job).await?;
            job.missing_file = audience.files.first_missing(decision);
            if decision.tap().is_none() {
                job.last_listed = audience.askers.last_listed();
            }
            drawing.message(job, decision, audience)
        };
        let Some(card) = card else {
            return Ok(Picture::Needless);
        };

        let mut card = card.sparing(|principal| drawing.quiet.spares(principal));
        card.is_silent = drawing.quiet.until.is_some();
        job.notifying.people = card.ping.clone();
        job.notifying.reader = reader.cloned();
        if on_card.iter().any(Decision::needs_an_answer) {
            job.notifying.morning = drawing.quiet.until;
        }
        Ok(Picture::Card(card))
    }

    /// What a card shows besides its decision, but for its files and for who is asked.
    async fn audience(
        &self,
        decision: &Decision,
        sharers: &[Decision],
        platform: Platform,
    ) -> Result<Audience> {
        let mut audience = Audience {
            tally: Tally::of(sharers),
            askers: self.askers(decision, sharers).await?,
            similar: self.resemblances(decision, platform).await?,
            ..Audience::default()
        };
        if decision.request().workflow_run().is_some() {
            audience.rerun = self.store.rerun(decision).await?;
        }
        if let Some(successor) = decision.successor() {
            audience.successor_url = self.card_url(decision.team(), successor, platform).await?;
        }
        Ok(audience)
    }

    async fn card_url(
        &self,
        team: TeamId,
        id: DecisionId,
        platform: Platform,
    ) -> Result<Option<String>> {
        let record = self.store.record(team, id).await?;
        Ok(record.and_then(|record| record.url_on(platform)))
    }

    /// Whoever started the plan that asks the decision, if that was in chat.
    async fn planner_of(&self, decision: &Decision) -> Result<Option<Principal>> {
        let Some(id) = decision.plan() else {
            return Ok(None);
        };
        let plan = self.store.plan(decision.team(), id).await?;
        Ok(plan.and_then(|plan| plan.started_by.parse().ok()))
    }

    /// The settled decisions that an open card mentions, as they stand now.
    pub(in crate::app) async fn resemblances(
        &self,
        decision: &Decision,
        platform: Platform,
    ) -> Result<Vec<Resemblance>> {
        let mut resemblances = Vec::new();
        if !decision.is_open() {
            return Ok(resemblances);
        }
        for earlier in decision.similar() {
            if let Some(record) = self.store.record(decision.team(), earlier.id).await?
                && let Some(hint) = Hint::of(&record.decision)
            {
                let url = record.url_on(platform);
                resemblances.push(Resemblance { hint, url });
            }
        }
        Ok(resemblances)
    }

    /// The agents and the joiners that the decision's card speaks of.
    pub(in crate::app) async fn askers_of(&self, decision: &Decision) -> Result<Askers> {
        let mut sharers = Vec::new();
        if decision.may_share_card() {
            let records = self.store.sharers(decision).await?;
            sharers.extend(records.into_iter().map(|record| record.decision));
        }
        self.askers(decision, &sharers).await
    }

    /// `sharers` is empty for a card of its own.
    async fn askers(&self, decision: &Decision, sharers: &[Decision]) -> Result<Askers> {
        let mut on_card = sharers;
        if sharers.is_empty() {
            on_card = std::slice::from_ref(decision);
        }
        let mut recalled = Vec::new();
        let mut agents = Vec::new();
        if decision.is_overruled() {
            agents = self.latest_agents(decision.team()).await?;
            for sharer in on_card {
                let records = self.store.recalled_from(sharer).await?;
                recalled.extend(records.into_iter().map(|record| record.decision));
            }
        }
        Ok(Askers::new(on_card, &recalled, &agents))
    }
}

/// Whether it is a digest that has waited for long, and that a newer one has followed.
fn is_overtaken(bulletin: &Bulletin, now: Timestamp) -> bool {
    matches!(bulletin.content, Content::Digest(_))
        && bulletin.follows.is_none()
        && bulletin.created_at + OVERTAKEN_AFTER < now
}

/// Whether nobody needs to hear of it any more, as may be after an outage.
fn is_outdated(job: &CardJob, decision: &Decision, on_card: &[Decision], now: Timestamp) -> bool {
    let is_dead = |decision: &Decision| match decision.settled_at() {
        Some(at) => decision.resolution().is_none() || at + STALE_AFTER < now,
        None => false,
    };
    match job.part {
        Part::Card => on_card.iter().all(is_dead),
        Part::Reminder => {
            job.page < decision.timer().reminders_sent && job.due_at + STALE_AFTER < now
        }
        _ => false,
    }
}

/// The decision that a shared card draws: the first that is open, or else the one answered last.
/// A joiner stands for no other, so it comes last.
fn representative(sharers: &[Record]) -> Option<&Record> {
    sharers.iter().min_by_key(|Record { decision, .. }| {
        let is_settled = !decision.is_open();
        let has_no_answer = decision.resolution().is_none();
        let went_unused = decision.keyboard_answer().is_some();
        (
            is_settled,
            has_no_answer,
            decision.is_joiner(),
            went_unused,
            Reverse(decision.settled_at()),
        )
    })
}
