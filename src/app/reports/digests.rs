//! Making a digest: on schedule, on demand, and for one person.

use std::{sync::Arc, time::Duration};

use crate::app::{App, ChatContext, Part, Result, random};
use crate::{
    card::{Card, digest::Medium},
    domain::{
        Bulletin, Caller, ChannelRef, Content, Decision, Digest, Material, Period, Person,
        Principal, Refusal, Request, Role, Settings, Team, TeamId, Timestamp, Window,
    },
    store::{DigestClock, Tx},
    wire::{self, Report},
};

/// How long the buttons of a digest that was shown in private keep working.
const PRIVATE_LIFETIME: Duration = Duration::from_secs(24 * 3_600);
/// From this length on, a digest that is posted on demand has a chart.
const CHARTED_FROM: Period = Period::seconds(7 * 24 * 3_600);

/// Someone who gets their own digest, with their groups as they are now.
pub type Recipient = (Person, ChannelRef);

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
    pub async fn teams_with_digests(&self) -> Result<Vec<TeamId>> {
        Ok(self
            .all_teams()
            .await?
            .iter()
            .filter(|team| team.settings.digest.is_some())
            .map(|team| team.id)
            .collect())
    }

    pub async fn digest_due(&self, team: TeamId) -> Result<Option<Timestamp>> {
        Ok(self.store.digest_clock(team).await?.due_at)
    }

    /// Posts the team's digest if it is due. However many were missed, it is one, of all the time
    /// since the last.
    pub async fn post_due_digest(&self, team: &Arc<Team>, recipients: &[Recipient]) -> Result<()> {
        let clock = self.store.digest_clock(team.id).await?;
        if clock.due_at.is_some_and(|due| due <= self.clock.now()) {
            self.post_digest(team, None, clock, recipients).await?;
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
            None => self.material(&team, period, clock).await?.whole_digest(),
            Some(recipients) => {
                caller.require(Role::Answer)?;
                if team.settings.channels.is_empty() {
                    let why = format!("the team `{}` has no channel to post in", team.name);
                    return Err(Refusal::Conflict(why).into());
                }
                self.post_digest(&team, period, clock, recipients).await?
            }
        };
        let posted = recipients.is_some() && !digest.is_empty();
        let report = self
            .digest_report(&team, &digest, query.format, posted)
            .await?;
        Ok((report, posted))
    }

    /// With no period, this is the team's regular digest. That goes to the recipients too, and the
    /// next one begins where it ends.
    async fn post_digest(
        &self,
        team: &Arc<Team>,
        period: Option<Period>,
        clock: DigestClock,
        recipients: &[Recipient],
    ) -> Result<Digest> {
        let settings = &team.settings;
        let is_regular = period.is_none();
        let material = self.material(team, period, clock).await?;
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
            Some(period) => period >= CHARTED_FROM,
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
        let team = context.team(None)?;
        let person = context.person();
        let clock = self.store.digest_clock(team.id).await?;
        let material = self.material(team, period, clock).await?;
        let may_answer = |decision: &Decision| team.settings.may_answer(decision, person).is_ok();
        let digest = material.digest(may_answer, |_| true);
        let content = Content::Digest(Box::new(digest.clone()));
        let bulletin = bulletin(team.id, None, content, self.clock.now());
        let card = self
            .digest_card(
                team,
                &bulletin,
                &digest,
                Medium::Private,
                person.id.platform,
            )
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

/// Has the next period begin after `covered`. Refuses if the clock is no longer as it was `seen`,
/// so that no period is posted twice.
async fn advance_clock(
    tx: &mut Tx,
    team: TeamId,
    seen: DigestClock,
    covered: Window,
    now: Timestamp,
) -> Result<()> {
    if tx.digest_clock(team).await? != seen {
        let why = "a digest was posted or rescheduled just now; try again";
        return Err(Refusal::Conflict(why.to_owned()).into());
    }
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
