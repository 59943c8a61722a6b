//! Which messages are due, and what each should show.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    app::{About, App, CardJob, Lane, Part, Result},
    card::{self, Askers, Audience, Card, Resemblance, Tally, thread},
    domain::{Decision, Hint, Owner, Platform, Settings, Timestamp},
    store::Record,
};

/// The owners are reminded first. A later reminder calls the backups.
const FIRST_REMINDER: usize = 1;

pub enum Picture {
    Card(Card),
    /// A message for the thread that is no longer worth posting.
    Needless,
    /// The team has left the channel.
    Moved,
}

impl App {
    pub async fn busy_lanes(&self) -> Result<Vec<Lane>> {
        Ok(self.store.busy_lanes().await?)
    }

    pub async fn card_jobs(&self, lane: &Lane, limit: usize) -> Result<Vec<CardJob>> {
        Ok(self.store.card_jobs(lane, limit).await?)
    }

    /// What the job's message shows as of `now`. On a shared card, the job's decision is replaced by the
    /// one that stands for the rest.
    pub async fn picture(&self, job: &mut CardJob, now: Timestamp) -> Result<Picture> {
        let channel_ref = &job.card.channel_ref;
        let record = match &mut job.about {
            About::Decision(record) => record,
            About::Bulletin(bulletin) => {
                return Box::pin(self.bulletin_picture(bulletin, channel_ref, job.part, job.page))
                    .await;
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
        if !team.settings.has(channel_ref) {
            return Ok(Picture::Moved);
        }
        let drawing = Drawing {
            settings: &team.settings,
            platform: channel_ref.channel.platform,
            now,
        };
        if is_in_a_batch && is_the_card {
            return Ok(Picture::Card(drawing.batch(&sharers)));
        }
        let askers = self.askers(&record.decision, &sharers).await?;
        let similar = self
            .resemblances(&record.decision, drawing.platform)
            .await?;
        job.last_listed = askers.last_listed();
        let card = drawing.message(job, &record.decision, Tally::of(&sharers), askers, similar);
        Ok(card.map_or(Picture::Needless, Picture::Card))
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
                let mut cards = record.cards.iter();
                let card = cards.find(|card| card.channel_ref.channel.platform == platform);
                let url = card.and_then(|card| card.url.clone());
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

/// For which team, on which platform and when a message is drawn.
struct Drawing<'a> {
    settings: &'a Settings,
    platform: Platform,
    now: Timestamp,
}

impl Drawing<'_> {
    /// The owners on this platform, since the others have a card of their own. If there are none, all of them.
    fn here(&self, mut owners: Vec<Owner>) -> Vec<Owner> {
        let is_here = |owner: &Owner| {
            owner
                .principal()
                .is_none_or(|principal| principal.platform == self.platform)
        };
        if owners.iter().any(is_here) {
            owners.retain(is_here);
        }
        owners
    }

    fn batch(&self, members: &[Decision]) -> Card {
        let members: Vec<Decision> = members
            .iter()
            .map(|member| member.as_shown_at(self.settings, self.now))
            .collect();
        let mut asked: Vec<Owner> = Vec::new();
        for member in members.iter().filter(|member| member.is_open()) {
            let mut owners = self.settings.asked(member.request());
            owners.extend(self.settings.backups_for(member));
            for owner in self.here(owners) {
                if !asked.contains(&owner) {
                    asked.push(owner);
                }
            }
        }
        card::batch::card(&members, &asked)
    }

    /// A decision's card, or a message in its thread. None if that is no longer worth posting.
    fn message(
        &self,
        job: &CardJob,
        stored: &Decision,
        tally: Tally,
        askers: Askers,
        similar: Vec<Resemblance>,
    ) -> Option<Card> {
        // An open card names its deadline, which starts only once the card is posted.
        let decision = if stored.is_open() {
            &stored.as_shown_at(self.settings, self.now)
        } else {
            stored
        };
        let owners = self.here(self.settings.asked(decision.request()));
        let backups = self.here(self.settings.backups_for(decision));
        let audience = Audience {
            asked: [owners.as_slice(), backups.as_slice()].concat(),
            tally,
            askers,
            similar,
            headcount: self.settings.headcount(decision.approvers()),
        };
        let number = job.page as usize;
        let is_of_a_past_round = job.round != decision.round();
        match job.part {
            Part::Card => Some(card::decision(decision, &audience)),
            Part::Question | Part::Answer if is_of_a_past_round => None,
            Part::Question => Some(card::question(decision, &audience)),
            Part::Answer => Some(card::outcome(decision, &audience)),
            Part::Assignment => thread::handed(decision, number),
            Part::Verdict => Some(thread::verdict(decision)),
            Part::Remark => thread::remark(decision, number),
            Part::Round | Part::Reminder if is_of_a_past_round || !decision.is_open() => None,
            Part::Round => Some(thread::new_round(decision, &owners)),
            Part::Reminder if number == FIRST_REMINDER => thread::reminder(decision, &owners),
            Part::Reminder => thread::escalation(decision, &backups),
            // Only bulletins have these parts.
            Part::Chart | Part::Turn | Part::Launch => None,
        }
    }
}
