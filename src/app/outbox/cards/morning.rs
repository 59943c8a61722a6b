//! The message that calls the owners, when working hours begin, to what came without a sound.

use std::{collections::BTreeSet, time::Duration};

use super::{Picture, drawing::on_platform, quiet::Quiet};
use crate::{
    app::{App, CardJob, Part, Result, reports::queue::MOST_READ},
    card::{Called, morning},
    domain::{Bulletin, Content, Decision, Owner, Request, Team, Timestamp, fingerprint},
    store::{OpenSample, Tx},
};

/// So long after working hours begin, the greeting stands for any reminder.
const GREETING_LASTS: Duration = Duration::from_mins(30);

fn tag(at: Timestamp) -> String {
    fingerprint(&("morning", at))
}

/// Has the message posted at that time, unless it is waiting already.
pub(in crate::app) async fn schedule(
    tx: &mut Tx,
    team: &Team,
    at: Timestamp,
    now: Timestamp,
) -> Result<()> {
    let tag = tag(at);
    if tx.has_bulletin(team.id, &tag).await? {
        return Ok(());
    }
    let bulletin = Bulletin {
        team: team.id,
        tag,
        reader: None,
        follows: None,
        content: Content::Morning,
        created_at: now,
    };
    tx.insert_bulletin(&bulletin, None).await?;
    let homes = team.settings.destinations(&Request::default());
    let direct = team
        .settings
        .direct
        .iter()
        .map(|reader| &reader.channel_ref);
    for channel_ref in homes.into_iter().chain(direct) {
        tx.post_bulletin(team.id, &bulletin.tag, channel_ref, Part::Card, at)
            .await?;
    }
    Ok(())
}

impl App {
    /// Whether working hours have just begun, with a greeting.
    pub(super) async fn is_greeting(&self, team: &Team, now: Timestamp) -> Result<bool> {
        match team.settings.quiet_until(now - GREETING_LASTS) {
            Some(began) if began <= now => {
                Ok(self.store.bulletin(team.id, &tag(began)).await?.is_some())
            }
            _ => Ok(false),
        }
    }

    pub(super) async fn morning_picture(
        &self,
        job: &mut CardJob,
        now: Timestamp,
    ) -> Result<Picture> {
        let team = self.team_by_id(job.about.team()).await?;
        let settings = &team.settings;
        let channel_ref = &job.card.channel_ref;
        if let Some(until) = settings.quiet_until(now) {
            return Ok(Picture::NotBefore(until));
        }
        let mut cards = BTreeSet::new();
        let OpenSample {
            decisions: mut waiting,
            unread,
        } = self.store.open_decisions(team.id, MOST_READ).await?;
        waiting.sort_by_key(|decision| (decision.is_joiner(), decision.id()));
        waiting.retain(|decision| decision.needs_an_answer() && cards.insert(decision.asked_as()));

        let mut called = Called::default();
        if let Some(reader) = settings.direct_reader(channel_ref) {
            let is_theirs = |decision: &Decision| {
                settings
                    .audience(decision)
                    .iter()
                    .any(|owner| owner.may_include(reader))
            };
            waiting.retain(|decision| is_theirs(decision) && settings.absence_of(reader).is_none());
            job.notifying.reader = Some(reader.clone());
        } else if settings.has(channel_ref) {
            let mut owners: Vec<Owner> = Vec::new();
            for owner in waiting
                .iter()
                .flat_map(|decision| settings.audience(decision))
            {
                if !owners.contains(&owner) {
                    owners.push(owner);
                }
            }
            called = Quiet::for_channel(settings)
                .call(on_platform(owners, channel_ref.channel.platform));
        } else {
            waiting.clear();
        }
        if waiting.is_empty() {
            return Ok(Picture::Needless);
        }
        let card = morning::card(&waiting, unread, &called);
        job.notifying.people = card.ping.clone();
        Ok(Picture::Card(card))
    }
}
