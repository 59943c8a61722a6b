//! Making a digest: on schedule, on demand, and for one person.

use std::{sync::Arc, time::Duration};

use crate::app::{App, ChatContext, Part, Result, random};
use crate::{
    card::{Card, digest::Medium},
    domain::{
        Bulletin, Caller, ChannelRef, Content, Digest, Period, Person, Principal, Refusal, Request,
        Role, Team, TeamId, Timestamp,
    },
    store::DigestClock,
    wire::{self, Report},
};

/// How long the buttons of a digest that was shown in private keep working.
const PRIVATE_LIFETIME: Duration = Duration::from_secs(24 * 3_600);
/// From this length on, a digest that is posted on demand has a chart.
const CHARTED_FROM: Period = Period::seconds(7 * 24 * 3_600);

/// Someone who gets their own digest, with their groups as they are now.
pub type Recipient = (Person, ChannelRef);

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

    /// Posts the team's digest if it is due. However many were missed, it is one, of all the time since the last.
    pub async fn post_due_digest(&self, team: &Arc<Team>, recipients: &[Recipient]) -> Result<()> {
        let clock = self.store.digest_clock(team.id).await?;
        if clock.due_at.is_some_and(|due| due <= self.clock.now()) {
            self.post_digest(team, None, clock, recipients).await?;
        }
        Ok(())
    }

    /// With `recipients`, it is posted too, unless it is empty. Returns whether it was.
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
        let (team, clock) = (
            self.team_by_id(caller.team).await?,
            self.store.digest_clock(caller.team).await?,
        );
        let (digest, posted) = match recipients {
            None => (
                self.material(&team, period, clock)
                    .await?
                    .digest(|_| true, |_| true),
                false,
            ),
            Some(recipients) => {
                caller.require(Role::Answer)?;
                if team.settings.channels.is_empty() {
                    return Err(Refusal::Conflict(format!(
                        "the team `{}` has no channel to post in",
                        team.name
                    ))
                    .into());
                }
                let digest = self.post_digest(&team, period, clock, recipients).await?;
                let posted = !digest.is_empty();
                (digest, posted)
            }
        };
        Ok((
            self.digest_report(&team, &digest, query.format, posted)
                .await?,
            posted,
        ))
    }

    /// With no period, this is the team's next digest: it goes to the recipients too, and the one after begins where it ends.
    async fn post_digest(
        &self,
        team: &Arc<Team>,
        period: Option<Period>,
        clock: DigestClock,
        recipients: &[Recipient],
    ) -> Result<Digest> {
        let (settings, material) = (&team.settings, self.material(team, period, clock).await?);
        let whole = material.digest(|_| true, |_| true);
        let mut copies = vec![(
            None,
            settings
                .destinations(&Request::default())
                .into_iter()
                .cloned()
                .collect(),
            whole.clone(),
        )];
        for (actor, seat) in recipients
            .iter()
            .filter(|(actor, _)| period.is_none() && settings.is_named_owner(actor))
        {
            let theirs = material.digest(
                |it| settings.may_answer(it, actor).is_ok(),
                |it| settings.permit(it, actor).is_ok(),
            );
            copies.push((
                Some(actor.id.clone()),
                vec![seat.clone()],
                Digest {
                    learnings: Vec::new(),
                    ..theirs
                },
            ));
        }
        copies.retain(|(_, seats, digest): &(_, Vec<ChannelRef>, Digest)| {
            !seats.is_empty() && !digest.is_empty()
        });
        let is_weekly = period.map_or(
            settings.digest.as_ref().is_some_and(|it| it.is_weekly()),
            |it| it >= CHARTED_FROM,
        );
        let (id, window) = (team.id, material.window);
        self.write(id, move |_, tx, now| {
            Box::pin(async move {
                if period.is_none() {
                    if tx.digest_clock(id).await? != clock {
                        return Err(Refusal::Conflict(
                            "a digest was posted or rescheduled just now; try again".to_owned(),
                        )
                        .into());
                    }
                    let schedule = tx.team(id).await?.settings.digest.clone();
                    let due_at = clock
                        .due_at
                        .filter(|&due| due > now)
                        .or(schedule.map(|it| it.next_after(now)));
                    tx.set_digest_clock(
                        id,
                        DigestClock {
                            due_at,
                            last: Some(window),
                        },
                    )
                    .await?;
                }
                for (reader, seats, digest) in copies {
                    if period.is_none() {
                        tx.retire_digest(id, reader.as_ref(), now).await?;
                    }
                    let (follows, has_chart) = (
                        tx.next_decision_id(id).await?.before(),
                        is_weekly && digest.figures.decided > 0,
                    );
                    let bulletin = Bulletin {
                        follows: Some(follows),
                        ..bulletin(id, reader, Content::Digest(Box::new(digest)), now)
                    };
                    tx.insert_bulletin(&bulletin, None).await?;
                    for seat in &seats {
                        tx.post_bulletin(id, &bulletin.tag, seat, Part::Card, now)
                            .await?;
                        if has_chart {
                            tx.post_bulletin(id, &bulletin.tag, seat, Part::Chart, now)
                                .await?;
                        }
                    }
                }
                Ok(whole)
            })
        })
        .await
    }

    /// The team's digest for one person's eyes, in which what waits is what waits for them.
    pub async fn private_digest(
        &self,
        context: &ChatContext,
        period: Option<Period>,
    ) -> Result<Card> {
        let team = context.team(None)?;
        let material = self
            .material(team, period, self.store.digest_clock(team.id).await?)
            .await?;
        let digest = material.digest(
            |it| team.settings.may_answer(it, context.person()).is_ok(),
            |_| true,
        );
        let bulletin = bulletin(
            team.id,
            None,
            Content::Digest(Box::new(digest.clone())),
            self.clock.now(),
        );
        let card = self
            .digest_card(
                team,
                &bulletin,
                &digest,
                Medium::Private,
                context.person().id.platform,
            )
            .await?;
        self.write(team.id, move |_, tx, now| {
            Box::pin(async move {
                Ok(tx
                    .insert_bulletin(&bulletin, Some(now + PRIVATE_LIFETIME))
                    .await?)
            })
        })
        .await?;
        Ok(card)
    }
}
