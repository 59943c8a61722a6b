//! Whom a message must not notify: anyone outside working hours, whoever is away, and whoever has
//! just been called to another card.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use crate::{
    app::{App, CardJob, Part, Result},
    card::Called,
    domain::{ChannelRef, Decision, DecisionId, Owner, Principal, Settings, Timestamp},
};

/// Cards that follow a notification within this time are a burst.
const BURST: Duration = Duration::from_mins(5);
/// Someone who did something so recently is at work, whatever the hours say.
const STILL_AT_WORK: Duration = Duration::from_hours(1);

/// The notifications of the last few minutes. One replica posts to a channel at a time, so they are
/// kept in memory. A restart costs one notification more.
#[derive(Default)]
pub struct RecentCalls(Mutex<HashMap<ChannelRef, Vec<Call>>>);

#[derive(Clone)]
struct Call {
    people: Vec<Principal>,
    /// None for the morning's message.
    to: Option<DecisionId>,
    at: Timestamp,
}

impl RecentCalls {
    pub(super) fn note(&self, job: &CardJob, at: Timestamp) {
        let people = job.notifying.people.clone();
        if people.is_empty() {
            return;
        }
        let to = job.about.decision().map(Decision::id);
        let mut channels = self.0.lock().expect("not poisoned");
        let calls = channels.entry(job.card.channel_ref.clone()).or_default();
        calls.retain(|call| at < call.at + BURST && call.people != people);
        calls.push(Call { people, to, at });
    }

    fn in_channel(&self, channel_ref: &ChannelRef, now: Timestamp) -> Vec<Call> {
        let channels = self.0.lock().expect("not poisoned");
        let calls = channels.get(channel_ref).into_iter().flatten();
        calls
            .filter(|call| now < call.at + BURST)
            .cloned()
            .collect()
    }
}

/// Those whom one message spares.
#[derive(Default)]
pub(super) struct Quiet {
    /// Set if it spares everyone: when working hours next begin.
    pub until: Option<Timestamp>,
    people: Vec<Principal>,
}

impl Quiet {
    /// For a message in a channel that calls people to cards.
    pub fn for_channel(settings: &Settings) -> Self {
        let direct = settings.direct.iter().map(|reader| &reader.person);
        let away = settings.absences.iter().map(|absence| &absence.person);
        Self {
            until: None,
            people: direct.chain(away).cloned().collect(),
        }
    }

    pub fn spares(&self, principal: &Principal) -> bool {
        self.until.is_some() || self.people.contains(principal)
    }

    pub fn call(&self, mut owners: Vec<Owner>) -> Called {
        let count = owners.len();
        owners.retain(|owner| {
            owner
                .principal()
                .is_none_or(|principal| !self.spares(principal))
        });
        Called {
            has_unnamed: owners.len() < count,
            named: owners,
        }
    }
}

impl App {
    /// `on_card` are the decisions that the job's message stands for.
    pub(super) async fn quiet(
        &self,
        job: &CardJob,
        on_card: &[Decision],
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Quiet> {
        let is_post = job.card.message.is_none();
        let is_open = on_card.iter().any(Decision::needs_an_answer);
        // An edit notifies nobody, so a settled card may say who answered.
        if !is_post && !is_open {
            return Ok(Quiet::default());
        }
        let mut quiet = Quiet::for_channel(settings);
        if job.part != Part::Card || !is_post {
            quiet
                .people
                .retain(|person| settings.absence_of(person).is_some());
        }
        if let Some(urgent) = on_card.iter().find(|decision| decision.request().urgent) {
            let is_away = |owner: &Owner| {
                owner
                    .principal()
                    .is_some_and(|person| settings.absence_of(person).is_some())
            };
            if settings.audience(urgent).iter().all(is_away) {
                quiet.people.clear();
            }
            return Ok(quiet);
        }
        if !is_awaited(job.part, on_card, now) {
            quiet.until = settings.quiet_until(now);
        }
        // What is over before any reminder would otherwise pass with no call of its own.
        let is_fleeting = on_card.iter().any(|decision| {
            let deadline = decision.as_shown_at(settings, now).deadline_at();
            deadline.is_some_and(|deadline| deadline < now + 2 * BURST)
        });
        if is_post && !is_fleeting && matches!(job.part, Part::Card | Part::Reminder) {
            for call in self.calls.in_channel(&job.card.channel_ref, now) {
                if self.is_unanswered(job, &call).await? {
                    quiet.people.extend(call.people);
                }
            }
        }
        Ok(quiet)
    }

    /// Whoever has answered the card that called them may have left again, and is called anew.
    async fn is_unanswered(&self, job: &CardJob, call: &Call) -> Result<bool> {
        let Some(id) = call.to else {
            return Ok(job.part == Part::Reminder);
        };
        if job
            .about
            .decision()
            .is_some_and(|decision| decision.id() == id)
        {
            return Ok(false);
        }
        let record = self.store.record(job.about.team(), id).await?;
        Ok(record.is_some_and(|record| record.decision.needs_an_answer()))
    }
}

/// Whether it is the reply to something that a person did a moment ago.
fn is_awaited(part: Part, on_card: &[Decision], now: Timestamp) -> bool {
    let acted_at = on_card.first().and_then(|decision| match part {
        Part::Verdict => Some(decision.created_at()),
        Part::Remark => Some(
            decision
                .discussion()
                .iter()
                .rfind(|remark| !remark.from_asker)?
                .at,
        ),
        _ => None,
    });
    acted_at.is_some_and(|at| now < at + STILL_AT_WORK)
}
