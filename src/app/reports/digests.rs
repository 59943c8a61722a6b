//! Making a digest: on schedule, on demand, and for one person.

use std::{sync::Arc, time::Duration};

use super::queue::MOST_READ;
use crate::app::{App, ChatContext, Part, Result, random};
use crate::{
    card::Card,
    domain::{
        Bulletin, Caller, ChannelRef, Content, Decision, Digest, Material, Period, Person,
        Principal, Refusal, Request, Role, Settings, Team, TeamId, Timestamp, Window,
    },
    store::{DigestClock, Tx},
    threads::aside,
    wire::{self, Report},
};

/// How long the buttons of a digest that was shown in private keep working.
const PRIVATE_LIFETIME: Duration = Duration::from_secs(24 * 3_600);
/// From this length on, a digest has a chart.
const WEEK: Period = Period::seconds(7 * 24 * 3_600);

/// Someone who gets their own digest, with their groups as they are now.
pub type Recipient = (Person, ChannelRef);

/// Why a digest is posted.
#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    /// It goes to the recipients too, and the next one begins where it ends.
    Regular,
    Weekly,
    Requested(Period),
}

/// A digest that is to be posted.
struct Posting {
    /// None for the team's own.
    reader: Option<Principal>,
    channels: Vec<ChannelRef>,
    digest: Digest,
}

pub(in crate::app) fn bulletin(
    team: TeamId,
    reader: Option<Principal>,
    content: Content,
    now: Timestamp,
) -> Bulletin {
    Bulletin {
        team,
        tag: random::tag(),
        reader,
        follows: None,
        content,
        created_at: now,
    }
}

impl App {
    /// The teams that have a digest to post, or an absence to end.
    pub async fn teams_with_schedules(&self) -> Result<Vec<TeamId>> {
        let teams = self.all_teams().await?;
        let has_one = |team: &&Arc<Team>| {
            let settings = &team.settings;
            settings.digest.is_some()
                || settings.weekly_digest.is_some()
                || !settings.absences.is_empty()
        };
        Ok(teams.iter().filter(has_one).map(|team| team.id).collect())
    }

    /// When the next of its digests is due.
    pub async fn digest_due(&self, team: TeamId) -> Result<Option<Timestamp>> {
        let clock = self.mended_digest_clock(team).await?;
        Ok(clock.due_at.into_iter().chain(clock.weekly_due_at).min())
    }

    /// Posts a digest of the team's that is due. However many were missed, it is one, of all the
    /// time since the last.
    pub async fn post_due_digest(&self, team: &Arc<Team>, recipients: &[Recipient]) -> Result<()> {
        let clock = self.store.digest_clock(team.id).await?;
        let is_due = |time: Option<Timestamp>| time.is_some_and(|time| time <= self.clock.now());
        if is_due(clock.due_at) {
            aside(self.post_digest(team, Occasion::Regular, clock, recipients)).await?;
        } else if is_due(clock.weekly_due_at) {
            aside(self.post_digest(team, Occasion::Weekly, clock, recipients)).await?;
        }
        Ok(())
    }

    /// The team's digest. With `recipients` it is posted too, unless it is empty. Also returns
    /// whether it was posted.
    pub async fn digest(
        &self,
        caller: &Caller,
        query: wire::DigestQuery,
        recipients: Option<&[Recipient]>,
    ) -> Result<(Report<wire::Digest>, bool)> {
        let period = query
            .period
            .as_deref()
            .map(Period::looking_back)
            .transpose()?;
        let team = self.team_by_id(caller.team).await?;
        let clock = self.store.digest_clock(team.id).await?;
        let digest = match recipients {
            None => aside(self.whole_digest(&team, period, clock)).await?,
            Some(recipients) => {
                caller.require(Role::Answer)?;
                if team.settings.channels.is_empty() {
                    let why = format!("the team `{}` has no channel to post in", team.name);
                    return Err(Refusal::Conflict(why).into());
                }
                let occasion = period.map_or(Occasion::Regular, Occasion::Requested);
                aside(self.post_digest(&team, occasion, clock, recipients)).await?
            }
        };
        let posted = recipients.is_some() && !digest.is_empty();
        let report = aside(self.digest_report(&team, &digest, query.format, posted)).await?;
        Ok((report, posted))
    }

    async fn whole_digest(
        &self,
        team: &Arc<Team>,
        period: Option<Period>,
        clock: DigestClock,
    ) -> Result<Digest> {
        let material = self.material(team, period, clock, u32::MAX).await?;
        Ok(material.whole_digest())
    }

    async fn post_digest(
        &self,
        team: &Arc<Team>,
        occasion: Occasion,
        clock: DigestClock,
        recipients: &[Recipient],
    ) -> Result<Digest> {
        let settings = &team.settings;
        let period = match occasion {
            Occasion::Regular => None,
            Occasion::Weekly => Some(WEEK),
            Occasion::Requested(period) => Some(period),
        };
        let is_regular = occasion == Occasion::Regular;
        let material = self.material(team, period, clock, MOST_READ).await?;
        let whole = material.whole_digest();
        let home_channels = settings.destinations(&Request::default());
        let mut postings = vec![Posting {
            reader: None,
            channels: home_channels.into_iter().cloned().collect(),
            digest: whole.clone(),
        }];
        if is_regular {
            postings.extend(personal_postings(&material, settings, recipients));
        }
        postings.retain(|posting| !posting.channels.is_empty() && !posting.digest.is_empty());
        let is_charted = match period {
            Some(period) => period >= WEEK,
            None => settings
                .digest
                .as_ref()
                .is_some_and(|schedule| schedule.is_weekly()),
        };

        let team = team.id;
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                if is_regular {
                    advance_clock(tx, team, clock, whole.window, now).await?;
                }
                if occasion == Occasion::Weekly {
                    advance_weekly_clock(tx, team, clock, now).await?;
                }
                for posting in postings {
                    if is_regular {
                        tx.retire_digest(team, posting.reader.as_ref(), now).await?;
                    }
                    queue_posting(tx, team, posting, is_charted, now).await?;
                }
                Ok(whole)
            })
        })
        .await
    }

    /// The team's digest for one person's eyes. It lists as waiting only what they may answer.
    pub async fn private_digest(
        &self,
        context: &ChatContext,
        period: Option<Period>,
    ) -> Result<Card> {
        aside(self.make_private_digest(context, period)).await
    }

    async fn make_private_digest(
        &self,
        context: &ChatContext,
        period: Option<Period>,
    ) -> Result<Card> {
        let team = context.team(None)?;
        let person = context.person();
        let clock = self.store.digest_clock(team.id).await?;
        let material = self.material(team, period, clock, MOST_READ).await?;
        let may_answer = |decision: &Decision| team.settings.may_answer(decision, person).is_ok();
        let digest = material.digest(may_answer, |_| true);
        let content = Content::Digest(Box::new(digest.clone()));
        let bulletin = bulletin(team.id, None, content, self.clock.now());
        let card = self
            .digest_card(team, &bulletin, &digest, false, person.id.platform)
            .await?;
        self.write(team.id, move |_, tx, now| {
            Box::pin(async move {
                let expires_at = now + PRIVATE_LIFETIME;
                Ok(tx.insert_bulletin(&bulletin, Some(expires_at)).await?)
            })
        })
        .await?;
        Ok(card)
    }
}

/// A digest for each recipient who is still an owner, of what they may answer or overrule.
fn personal_postings(
    material: &Material,
    settings: &Settings,
    recipients: &[Recipient],
) -> Vec<Posting> {
    let mut postings = Vec::new();
    for (person, channel) in recipients {
        if !settings.is_named_owner(person) {
            continue;
        }
        let mut digest = material.digest(
            |decision| settings.may_answer(decision, person).is_ok(),
            |request| settings.permit(request, person).is_ok(),
        );
        digest.learnings.clear();
        postings.push(Posting {
            reader: Some(person.id.clone()),
            channels: vec![channel.clone()],
            digest,
        });
    }
    postings
}

/// Refuses if the clock is no longer as it was `seen`, so that no period is posted twice.
async fn require_unchanged(tx: &mut Tx, team: TeamId, seen: DigestClock) -> Result<()> {
    if tx.digest_clock(team).await? != seen {
        let why = "a digest was posted or rescheduled just now; try again";
        return Err(Refusal::Conflict(why.to_owned()).into());
    }
    Ok(())
}

async fn advance_weekly_clock(
    tx: &mut Tx,
    team: TeamId,
    seen: DigestClock,
    now: Timestamp,
) -> Result<()> {
    require_unchanged(tx, team, seen).await?;
    let schedule = &tx.team(team).await?.settings.weekly_digest;
    let weekly_due_at = schedule.as_ref().map(|schedule| schedule.next_after(now));
    Ok(tx
        .set_digest_clock(
            team,
            DigestClock {
                weekly_due_at,
                ..seen
            },
        )
        .await?)
}

/// Has the next period begin after `covered`.
async fn advance_clock(
    tx: &mut Tx,
    team: TeamId,
    seen: DigestClock,
    covered: Window,
    now: Timestamp,
) -> Result<()> {
    require_unchanged(tx, team, seen).await?;
    let settings = &tx.team(team).await?.settings;
    let due_at = match seen.due_at {
        Some(due) if due > now => Some(due),
        _ => settings
            .digest
            .as_ref()
            .map(|schedule| schedule.next_after(now)),
    };
    let clock = DigestClock {
        due_at,
        last: Some(covered),
        ..seen
    };
    Ok(tx.set_digest_clock(team, clock).await?)
}

async fn queue_posting(
    tx: &mut Tx,
    team: TeamId,
    posting: Posting,
    is_charted: bool,
    now: Timestamp,
) -> Result<()> {
    let has_chart = is_charted && posting.digest.figures.decided > 0;
    let content = Content::Digest(Box::new(posting.digest));
    let bulletin = Bulletin {
        follows: Some(tx.next_decision_id(team).await?.before()),
        ..bulletin(team, posting.reader, content, now)
    };
    tx.insert_bulletin(&bulletin, None).await?;
    for channel in &posting.channels {
        tx.post_bulletin(team, &bulletin.tag, channel, Part::Card, now)
            .await?;
        if has_chart {
            tx.post_bulletin(team, &bulletin.tag, channel, Part::Chart, now)
                .await?;
        }
    }
    Ok(())
}
