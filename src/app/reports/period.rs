//! Reads a period of the event log into what digests are made from.

use std::time::Duration;

use serde::Deserialize;

use crate::app::{App, Result};
use crate::{
    domain::{
        Agreement, BatchId, Decision, DecisionId, Happening, Learning, LearningId, Mark, Material,
        News, PastRound, Period, Repeat, Request, Resolution, Scope, Slot, Source, Team, TeamId,
        Timestamp, Window,
    },
    store::{self, DigestClock, StoredEvent},
    wire::EventKind,
};

const EVENTS_AT_ONCE: u32 = 1_000;
const DAY: Duration = Duration::from_secs(24 * 3_600);
/// How far back a repeated question is counted.
const MONTH: Duration = Duration::from_secs(30 * 24 * 3_600);
/// After so long with no digest, the next one starts afresh.
const STALE: Duration = Duration::from_secs(92 * 24 * 3_600);
const THEMES_CHECKED: u32 = 20;

#[derive(Deserialize)]
struct Logged<T> {
    timestamp: Timestamp,
    data: T,
}

/// What a digest needs of a decision in an event, besides its request.
#[derive(Deserialize)]
struct Ended {
    id: DecisionId,
    resolution: Option<Resolution>,
    created_at: Timestamp,
    shares: Option<DecisionId>,
    batch: Option<BatchId>,
    #[serde(default)]
    rounds: Vec<PastRound>,
}

fn news(event: &StoredEvent) -> serde_json::Result<News> {
    let Logged::<Ended> {
        timestamp: at,
        data: ended,
    } = serde_json::from_str(&event.body)?;
    let request = serde_json::from_str::<Logged<Request>>(&event.body)?.data;
    let opened_at = ended.rounds.last().map_or(ended.created_at, |past| past.at);
    let happening = match (event.kind.parse(), &ended.resolution) {
        (Ok(EventKind::Resolved), Some(resolution)) => match resolution.source {
            Source::Person => Happening::Answered {
                reception: Agreement::of(&request, resolution),
                advised: request.star().is_some(),
                waited: (at - opened_at).num_seconds().max(0) as u64,
            },
            Source::Defaults if resolution.by.is_some() => Happening::Waved,
            source => Happening::Automatic(source),
        },
        (Ok(EventKind::Overruled), _) => Happening::Overruled,
        (Ok(EventKind::Failed), _) => Happening::Failed,
        (Ok(EventKind::Expired), _) => Happening::Expired,
        _ => Happening::Withdrawn,
    };
    let audience = Request {
        authority: request.authority,
        owners: request.owners,
        ..Request::default()
    };
    Ok(News {
        id: ended.id,
        asked_as: ended
            .shares
            .filter(|_| ended.batch.is_none())
            .unwrap_or(ended.id),
        at,
        happening,
        audience,
    })
}

impl App {
    /// The last `length` of the team's log.
    pub(in crate::app) async fn window(&self, team: TeamId, length: Duration) -> Result<Window> {
        let to = Mark {
            at: self.clock.now(),
            seq: self.store.last_event(team).await?,
        };
        Ok(Window {
            from: self.store.mark_at(team, to.at - length, to.seq).await?,
            to,
        })
    }

    /// The period or, with none, the time since the last digest. `clock` is the team's.
    pub(in crate::app) async fn material(
        &self,
        team: &Team,
        period: Option<Period>,
        clock: DigestClock,
    ) -> Result<Material> {
        let _turn = self.limiter.costly_turn(team.id).await;
        let now = self.clock.now();
        let last = clock
            .last
            .filter(|last| period.is_none() && last.to.at + STALE > clock.due_at.unwrap_or(now));
        let scheduled = team
            .settings
            .digest
            .as_ref()
            .zip(clock.due_at)
            .map(|(schedule, due)| now - schedule.last_before(due));
        let length = period
            .map(Period::duration)
            .or(scheduled.and_then(|it| it.to_std().ok()))
            .unwrap_or(DAY);
        let mut window = self.window(team.id, length).await?;
        let before = match last {
            Some(last) => {
                window.from = last.to;
                last
            }
            None => Window {
                from: self
                    .store
                    .mark_at(team.id, window.from.at - length, window.from.seq)
                    .await?,
                to: window.from,
            },
        };
        let (news, learned) = self.read_log(team.id, window).await?;
        let learnings = if learned.is_empty() {
            Vec::new()
        } else {
            self.store.learnings(team.id).await?
        };
        let learnings = learnings
            .into_iter()
            .filter(|it| it.is_live() && learned.contains(&it.id));
        Ok(Material {
            window,
            zone: team.settings.zone(),
            news,
            previous: self.read_log(team.id, before).await?.0,
            open: self.store.open_decisions(team.id).await?,
            undelivered: self.store.undelivered(team.id).await?.into_iter().collect(),
            uncollected: self
                .store
                .uncollected(team.id, window)
                .await?
                .into_iter()
                .collect(),
            repeats: self.repeats(team, window).await?,
            learnings: learnings.map(|it| (it.id, it.sentence)).collect(),
        })
    }

    async fn read_log(
        &self,
        team: TeamId,
        mut window: Window,
    ) -> Result<(Vec<News>, Vec<LearningId>)> {
        let (mut all, mut learned) = (Vec::new(), Vec::new());
        loop {
            let events = self.store.news(team, window, EVENTS_AT_ONCE).await?;
            let Some(last) = events.last() else {
                return Ok((all, learned));
            };
            window.from.seq = last.seq;
            for event in &events {
                match event.decision {
                    Some(_) => all.push(news(event).map_err(store::Error::from)?),
                    None => learned.push(
                        serde_json::from_str::<Logged<Learning>>(&event.body)
                            .map_err(store::Error::from)?
                            .data
                            .id,
                    ),
                }
            }
        }
    }

    /// The most repeated first, without those that a rule now answers.
    async fn repeats(&self, team: &Team, window: Window) -> Result<Vec<Repeat>> {
        let (since, mut repeats) = (window.to.at - MONTH, Vec::new());
        for theme in self
            .store
            .busiest_similarity_keys(team.id, window, since, THEMES_CHECKED)
            .await?
        {
            let mut answered = self.store.answers_on(team.id, &theme, since).await?;
            answered
                .iter_mut()
                .for_each(|it| team.settings.raise(&mut it.request));
            for (repeat, latest) in Repeat::among(&answered) {
                if !self.has_rule(latest).await? {
                    repeats.push(repeat);
                }
            }
        }
        repeats.sort_by_key(|repeat| std::cmp::Reverse(repeat.times));
        Ok(repeats)
    }

    /// Whether memory holds an answer as widely as a rule would, other than the one that the decision itself left there.
    async fn has_rule(&self, decision: &Decision) -> Result<bool> {
        let own = decision.request().slot_for(Source::Person);
        let is_a_rule = |slot: &&Slot| {
            slot.scope == Scope::Team || slot.scope == Scope::Project && Some(*slot) != own.as_ref()
        };
        for slot in decision.request().slots().iter().filter(is_a_rule) {
            let held = self
                .store
                .memories(
                    decision.team(),
                    (Some(&slot.key), Some(slot.scope), Some(&slot.within)),
                    1,
                )
                .await?;
            if !held.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
