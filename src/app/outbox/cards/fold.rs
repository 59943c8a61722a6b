//! One message in place of the cards of an asker that asks faster than a channel can show.

use std::time::Duration;

use super::{drawing::on_platform, quiet::Quiet};
use crate::{
    app::{App, CardJob, ChatContext, Part, Result, decisions::bulk::Bulk},
    card::{Card, FoldAction, fold},
    domain::{
        AskerKey, Author, Bulletin, ChannelRef, Content, Curb, Decision, Measure, Platform,
        Refusal, Request, Team, TeamId, Timestamp, fingerprint,
    },
    store::{Filter, Line, Priority, Tx},
};

const MOST_WAITING: u32 = 20;
/// After this, the asker's cards are posted again, until they pile up anew.
const FOLD_LASTS: Duration = Duration::from_mins(15);

fn fold_in(channel_ref: &ChannelRef, priority: Priority) -> Measure {
    Measure::Fold {
        channel: channel_ref.channel.clone(),
        is_pressing: priority.is_pressing(),
    }
}

fn tag(asker: &AskerKey, fold: &Measure, until: Timestamp) -> String {
    fingerprint(&(asker, fold, until))
}

/// Whether the job is a new card for which a fold stands.
pub(super) fn is_folded(job: &CardJob, team: &Team, now: Timestamp) -> bool {
    let is_new_card =
        job.part == Part::Card && job.card.message.is_none() && job.tried_at.is_none();
    let fold = fold_in(&job.card.channel_ref, job.priority);
    is_new_card && team.settings.curbed_until(&job.asker, &fold, now).is_some()
}

impl App {
    /// For a post that the platform has throttled. Each token or agent with too many cards waiting
    /// in its channel gets a fold, whose message goes before them.
    pub async fn fold_backlogs(&self, throttled: &CardJob) -> Result<()> {
        let channel_ref = &throttled.card.channel_ref;
        let team = throttled.about.team();
        let lines = self
            .store
            .lines_longer_than(&channel_ref.channel, MOST_WAITING)
            .await?;
        for line in lines
            .into_iter()
            .filter(|line| line.asker.token().is_some())
        {
            let channel_ref = channel_ref.clone();
            self.write(team, move |_, tx, now| {
                Box::pin(begin_fold(tx, team, line, channel_ref, now))
            })
            .await?;
        }
        Ok(())
    }

    /// Drops the job's card and more of its line. Nobody has seen them, so no clock starts.
    pub(super) async fn record_folded(
        &self,
        tx: &mut Tx,
        job: &CardJob,
        now: Timestamp,
    ) -> Result<()> {
        let team = tx.team(job.about.team()).await?;
        let channel_ref = &job.card.channel_ref;
        let fold = fold_in(channel_ref, job.priority);
        if let Some(until) = team.settings.curbed_until(&job.asker, &fold, now) {
            tx.delete_waiting_cards(team.id, &channel_ref.channel, &job.asker, job.priority)
                .await?;
            tx.redraw_bulletin(team.id, &tag(&job.asker, &fold, until), now)
                .await?;
        }
        Ok(())
    }

    /// Files, and the whole text of an approval, are in a card's thread. So such a decision that was
    /// folded gets a card when someone opens it.
    pub(in crate::app) async fn unfold(&self, decision: &Decision) -> Result<()> {
        let (team, id) = (decision.team(), decision.id());
        let needs_a_thread = decision.is_approval() || !decision.request().attachments.is_empty();
        if !needs_a_thread || !decision.is_open() {
            return Ok(());
        }
        let cards = self
            .store
            .record(team, id)
            .await?
            .map(|record| record.cards.clone())
            .unwrap_or_default();
        let stored = self.team_by_id(team).await?;
        for channel_ref in stored.settings.destinations(decision.request()) {
            if cards
                .iter()
                .any(|card| card.channel_ref.channel.platform == channel_ref.channel.platform)
            {
                continue;
            }
            let channel_ref = channel_ref.clone();
            self.write(team, move |_, tx, now| {
                Box::pin(async move {
                    if let Some(record) = tx.record(team, id).await?
                        && record
                            .cards
                            .iter()
                            .all(|card| card.channel_ref != channel_ref)
                    {
                        let card = tx
                            .insert_card(&record.decision, &channel_ref, None, now)
                            .await?;
                        let priority = Priority::of(&record.decision, Part::Card);
                        tx.put_in_line(card.id, &AskerKey::default(), priority)
                            .await?;
                    }
                    Ok(())
                })
            })
            .await?;
        }
        Ok(())
    }

    pub(in crate::app) async fn fold_card(
        &self,
        team: &Team,
        bulletin: &Bulletin,
        asker: &AskerKey,
        platform: Platform,
    ) -> Result<Card> {
        let now = self.clock.now();
        let settings = &team.settings;
        let tokens = self.store.tokens(team.id).await?;
        let token = tokens.iter().find(|token| Some(token.id) == asker.token());
        let counts = self.store.open_counts(team.id).await?;
        let mut quiet = Quiet::for_channel(settings);
        quiet.until = settings.quiet_until(now);
        Ok(fold::card(&fold::Fold {
            tag: &bulletin.tag,
            asker,
            token_name: token.map_or("", |token| &token.name),
            open: counts.0.get(asker).copied().unwrap_or_default(),
            as_of: now,
            paused_until: settings.curbed_until(asker, &Measure::Pause, now),
            called: quiet.call(on_platform(settings.asked(&Request::default()), platform)),
        }))
    }

    /// Carries out one of a fold's buttons, and returns what the person is told.
    pub async fn act_on_fold(
        &self,
        context: &ChatContext,
        tag: &str,
        action: FoldAction,
    ) -> Result<Card> {
        let (team, asker) = self.fold_of_button(context, tag).await?;
        let author = Author::Person(context.person().clone());
        let settings = &self.team_by_id(team).await?.settings;
        author.require_owner(
            settings,
            "Only an owner may pause an asker, or withdraw what it asked.",
        )?;
        let filter = Filter {
            asker: Some(asker.clone()),
            ..Filter::open()
        };
        let ids = self.store.ids(team, &filter).await?;
        let count = ids.len();
        let (app, tag) = (self.clone(), tag.to_owned());
        match action {
            FoldAction::OfferToWithdraw => return Ok(fold::confirmation(&tag, count)),
            FoldAction::Pause => self.pause(team, asker, Curb::LONGEST, tag).await?,
            FoldAction::Resume => self.pause(team, asker, Duration::ZERO, tag).await?,
            // It may take longer than a platform waits for a reply.
            FoldAction::Withdraw => drop(self.tasks.spawn(async move {
                let withdrawal = async {
                    app.put_to_each(team, ids, Bulk::CancelUnshared, &author).await?;
                    app.write(team, move |_, tx, now| Box::pin(async move { Ok(tx.redraw_bulletin(team, &tag, now).await?) })).await
                };
                if let Err(error) = withdrawal.await {
                    tracing::error!(%error, team_id = team.0, "could not withdraw all of an asker's decisions");
                }
            })),
        }
        Ok(fold::done(action))
    }

    async fn pause(
        &self,
        team: TeamId,
        asker: AskerKey,
        length: Duration,
        tag: String,
    ) -> Result<()> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let curb = Curb {
                    asker,
                    measure: Measure::Pause,
                    until: now + length,
                };
                let settings = tx.team(team).await?.settings.with_curb(curb, now);
                tx.save_settings(team, settings).await?;
                Ok(tx.redraw_bulletin(team, &tag, now).await?)
            })
        })
        .await
    }

    async fn fold_of_button(&self, context: &ChatContext, tag: &str) -> Result<(TeamId, AskerKey)> {
        for team in context.teams() {
            if let Some(bulletin) = self.store.bulletin(team.id, tag).await?
                && let Content::Fold(asker) = bulletin.content
            {
                return Ok((team.id, asker));
            }
        }
        let why = "That message has expired, or is not of a team that you can see from here.";
        Err(Refusal::NotFound(why.to_owned()).into())
    }
}

async fn begin_fold(
    tx: &mut Tx,
    team: TeamId,
    line: Line,
    channel_ref: ChannelRef,
    now: Timestamp,
) -> Result<()> {
    let asker = line.asker;
    let settings = &tx.team(team).await?.settings;
    let measure = fold_in(&channel_ref, line.priority);
    if settings.curbed_until(&asker, &measure, now).is_some() {
        return Ok(());
    }
    let until = now + FOLD_LASTS;
    let bulletin = Bulletin {
        team,
        tag: tag(&asker, &measure, until),
        reader: None,
        follows: None,
        content: Content::Fold(asker.clone()),
        created_at: now,
    };
    tx.insert_bulletin(&bulletin, None).await?;
    let message = tx
        .post_bulletin(team, &bulletin.tag, &channel_ref, Part::Card, now)
        .await?;
    tx.put_at_front(message, &asker).await?;
    tx.save_settings(
        team,
        settings.with_curb(
            Curb {
                asker,
                measure,
                until,
            },
            now,
        ),
    )
    .await?;
    Ok(())
}
