//! Which messages are due, and what each should show.

use std::{cmp::Reverse, sync::Arc};

use super::quiet::Quiet;
use crate::{
    app::{About, App, CardJob, Lane, Part, Result},
    card::{self, Askers, Audience, Called, Card, Resemblance, Tally, thread},
    domain::{Content, Decision, Hint, Owner, Platform, Principal, Settings, Timestamp},
    store::Record,
};

/// The owners are reminded first. A later reminder calls the backups.
pub(super) const FIRST_REMINDER: usize = 1;

pub enum Picture {
    Card(Card),
    /// A message for the thread that is no longer worth posting.
    Needless,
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

    /// What the job's message shows as of `now`. On a shared card, the job's decision is replaced by the
    /// one that stands for the rest.
    pub async fn picture(&self, job: &mut CardJob, now: Timestamp) -> Result<Picture> {
        let channel_ref = &job.card.channel_ref.clone();
        let record = match &mut job.about {
            About::Decision(record) => record,
            About::Bulletin(bulletin) if bulletin.content == Content::Morning => {
                return Box::pin(self.morning_picture(job, now)).await;
            }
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
            let askers = self.askers(decision, &sharers).await?;
            let similar = self.resemblances(decision, drawing.platform).await?;
            if decision.tap().is_none() {
                job.last_listed = askers.last_listed();
            }
            drawing.message(job, decision, Tally::of(&sharers), askers, similar)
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
    planner: Option<Principal>,
    quiet: Quiet,
    now: Timestamp,
}

/// The owners on the platform, since the others have a card of their own. If there are none, all of them.
pub(super) fn on_platform(mut owners: Vec<Owner>, platform: Platform) -> Vec<Owner> {
    let is_here = |owner: &Owner| {
        owner
            .principal()
            .is_none_or(|principal| principal.platform == platform)
    };
    if owners.iter().any(is_here) {
        owners.retain(is_here);
    }
    owners
}

impl Drawing<'_> {
    fn call(&self, owners: Vec<Owner>) -> Called {
        self.quiet.call(on_platform(owners, self.platform))
    }

    /// Those who are asked, and their stand-ins.
    fn asked(&self, decision: &Decision) -> Vec<Owner> {
        let mut asked = self.settings.asked(decision.request());
        for stand_in in self.settings.stand_ins(decision.request()) {
            if !asked.contains(&stand_in) {
                asked.push(stand_in);
            }
        }
        asked
    }

    /// A plan's question calls only whoever is planning, though the other owners may answer it too.
    fn call_to_card(&self, decision: &Decision) -> Called {
        let mut asked = self.asked(decision);
        if let Some(planner) = &self.planner
            && self.settings.absence_of(planner).is_none()
            && !decision.timer().is_escalated()
            && asked.iter().any(|owner| owner.may_include(planner))
        {
            let planner = Owner::Named(planner.clone());
            let has_others = asked.iter().any(|owner| *owner != planner);
            let mut called = self.quiet.call(vec![planner]);
            called.has_unnamed |= has_others;
            return called;
        }
        asked.extend(self.settings.backups_for(decision));
        self.call(asked)
    }

    fn batch(&self, members: &[Decision]) -> Card {
        let members: Vec<Decision> = members
            .iter()
            .map(|member| member.as_shown_at(self.settings, self.now))
            .collect();
        let mut asked: Vec<Owner> = Vec::new();
        for member in members.iter().filter(|member| member.is_open()) {
            let mut owners = self.asked(member);
            owners.extend(self.settings.backups_for(member));
            for owner in owners {
                if !asked.contains(&owner) {
                    asked.push(owner);
                }
            }
        }
        card::batch::card(&members, &self.call(asked))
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
        let audience = Audience {
            asked: self.call_to_card(decision),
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
            Part::Assignment => {
                thread::handed(decision, number, |person| self.quiet.spares(person))
            }
            Part::Verdict => Some(thread::verdict(decision)),
            Part::Remark => thread::remark(decision, number),
            Part::Round | Part::Reminder | Part::Snooze | Part::Lapsed
                if is_of_a_past_round || !decision.needs_an_answer() =>
            {
                None
            }
            Part::Round => Some(thread::new_round(
                decision,
                &self.call(self.asked(decision)),
            )),
            Part::Lapsed => Some(thread::lapsed(decision, &self.call(self.asked(decision)))),
            Part::Reminder if decision.is_run_finished() => None,
            Part::Reminder if number == FIRST_REMINDER => {
                let reminded = match decision.assignee() {
                    Some(assignee) => vec![Owner::Named(assignee.clone())],
                    None => self.asked(decision),
                };
                thread::reminder(decision, &self.call(reminded))
            }
            Part::Reminder => {
                thread::escalation(decision, &self.call(self.settings.backups_for(decision)))
            }
            Part::Snooze => {
                let person = decision.snoozes().get(number)?.by.clone();
                Some(thread::snooze_ended(
                    decision,
                    &self.call(vec![Owner::Named(person)]),
                ))
            }
            Part::Chase | Part::HoldEnded => {
                let person = decision.discussion().last()?.by.parse().ok();
                let called = self.call(Vec::from_iter(person.map(Owner::Named)));
                thread::unanswered(decision, job.part == Part::HoldEnded, &called)
            }
            // Only bulletins have these parts.
            Part::Chart | Part::Turn | Part::Launch => None,
        }
    }
}
