//! Reads a period of the event log into what digests are made from.

use std::{collections::BTreeSet, time::Duration};

use serde::Deserialize;

use crate::app::{App, Result};
use crate::{
    domain::{
        BatchId, Content, Decision, DecisionId, Happening, Learning, LearningId, Mark, Material,
        News, PastRound, Period, Repeat, Request, Resolution, Scope, Slot, Source, Team, TeamId,
        Timestamp, Window,
    },
    store::{self, DigestClock, StoredEvent},
    wire::EventKind,
};

const EVENTS_AT_ONCE: u32 = 250;
const DAY: Duration = Duration::from_secs(24 * 3_600);
/// How far back a repeated question is counted.
const MONTH: Duration = Duration::from_secs(30 * 24 * 3_600);
/// After so long with no digest, the next one starts afresh.
const STALE: Duration = Duration::from_secs(92 * 24 * 3_600);
/// A digest that has waited this long for its channel is not posted once there is a newer one.
pub(in crate::app) const OVERTAKEN_AFTER: Duration = Duration::from_mins(30);
/// Repeats are looked for among this many of the period's busiest similarity keys.
const KEYS_CHECKED: u32 = 20;

/// What a digest needs of an event's body.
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

/// What a stretch of the log holds.
#[derive(Default)]
struct Log {
    news: Vec<News>,
    learned: Vec<LearningId>,
}

impl Log {
    fn add(&mut self, event: &StoredEvent) -> serde_json::Result<()> {
        if event.decision.is_some() {
            self.news.push(news(event)?);
        } else {
            let logged: Logged<Learning> = serde_json::from_str(&event.body)?;
            self.learned.push(logged.data.id);
        }
        Ok(())
    }
}

fn news(event: &StoredEvent) -> serde_json::Result<News> {
    let logged: Logged<Ended> = serde_json::from_str(&event.body)?;
    let request = serde_json::from_str::<Logged<Request>>(&event.body)?.data;
    let ended = &logged.data;
    let happening = match (event.kind.parse(), &ended.resolution) {
        (Ok(EventKind::Resolved), Some(resolution)) => {
            let opened_at = ended.rounds.last().map_or(ended.created_at, |past| past.at);
            let waited = (logged.timestamp - opened_at).num_seconds().max(0) as u64;
            Happening::resolved(&request, resolution, waited)
        }
        (Ok(EventKind::Overruled), _) => Happening::Overruled,
        (Ok(EventKind::Failed), _) => Happening::Failed,
        (Ok(EventKind::Expired), _) => Happening::Expired,
        _ => Happening::Withdrawn,
    };
    // The members of a batch share a card, but each is a question of its own.
    let asked_as = match ended.shares {
        Some(holder) if ended.batch.is_none() => holder,
        _ => ended.id,
    };
    Ok(News {
        id: ended.id,
        asked_as,
        at: logged.timestamp,
        happening,
        consequence: match &ended.resolution {
            Some(given) if happening.is_automatic() => request.consequence(given),
            _ => 0,
        },
        audience: Request {
            authority: request.authority,
            owners: request.owners,
            ..Request::default()
        },
    })
}

/// How far back a digest looks if it follows no other: to the schedule's previous time, or a day.
fn length_of_first_digest(team: &Team, clock: DigestClock, now: Timestamp) -> Duration {
    let (Some(schedule), Some(due)) = (&team.settings.digest, clock.due_at) else {
        return DAY;
    };
    (now - schedule.last_before(due)).to_std().unwrap_or(DAY)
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

    /// The window that a digest covers, and the one before it, with which its figures are compared.
    async fn digest_windows(
        &self,
        team: &Team,
        period: Option<Period>,
        clock: DigestClock,
    ) -> Result<(Window, Window)> {
        let now = self.clock.now();
        let length = match period {
            Some(period) => period.duration(),
            None => length_of_first_digest(team, clock, now),
        };
        let mut window = self.window(team.id, length).await?;
        if period.is_none()
            && let Some(last) = clock.last
            && last.to.at + STALE > clock.due_at.unwrap_or(now)
        {
            window.from = last.to;
            // A digest that is still unposted gives way to this one, which then covers its time too.
            for bulletin in self.store.unposted_digests(team.id).await? {
                if let Content::Digest(digest) = bulletin.content
                    && digest.window == last
                    && bulletin.created_at + OVERTAKEN_AFTER < now
                {
                    window.from = last.from;
                }
            }
            return Ok((window, last));
        }
        let to = window.from;
        let from = self.store.mark_at(team.id, to.at - length, to.seq).await?;
        Ok((window, Window { from, to }))
    }

    /// Reads the period or, with none, the time since the last digest. `clock` is the team's. It reads
    /// up to `most_open` of the open decisions.
    pub(in crate::app) async fn material(
        &self,
        team: &Team,
        period: Option<Period>,
        clock: DigestClock,
        most_open: u32,
    ) -> Result<Material> {
        self.try_to_catch_up(team.id).await;
        let _turn = self.limiter.costly_turn(team.id).await;
        let (window, before) = self.digest_windows(team, period, clock).await?;
        let (log, previous, repeats, uncollected) = tokio::try_join!(
            self.read_log(team.id, window),
            self.read_log(team.id, before),
            self.repeats(team, window),
            async { Ok(self.store.uncollected(team.id, window).await?) }
        )?;
        let open = self.store.open_decisions(team.id, most_open).await?;
        Ok(Material {
            window,
            zone: team.settings.zone(),
            learnings: self.sentences(team.id, &log.learned).await?,
            news: log.news,
            previous: previous.news,
            open: open.decisions,
            unread: open.unread,
            undelivered: BTreeSet::from_iter(self.store.undelivered(team.id).await?),
            uncollected: BTreeSet::from_iter(uncollected),
            repeats,
        })
    }

    async fn read_log(&self, team: TeamId, mut window: Window) -> Result<Log> {
        let mut log = Log::default();
        let mut events = self.store.news(team, window, EVENTS_AT_ONCE).await?;
        while let Some(last) = events.last() {
            window.from.seq = last.seq;
            // The database works on the next page while this one is decoded.
            let (next, added) = tokio::join!(
                biased;
                self.store.news(team, window, EVENTS_AT_ONCE),
                self.add_to_log(&mut log, team, events)
            );
            added?;
            events = next?;
        }
        Ok(log)
    }

    async fn add_to_log(
        &self,
        log: &mut Log,
        team: TeamId,
        events: Vec<StoredEvent>,
    ) -> Result<()> {
        for event in events {
            let event = self.whole_event(team, event).await?;
            log.add(&event).map_err(store::Error::from)?;
        }
        Ok(())
    }

    /// The sentences of those of the learnings that are still live.
    async fn sentences(
        &self,
        team: TeamId,
        ids: &[LearningId],
    ) -> Result<Vec<(LearningId, String)>> {
        if ids.is_empty() {
            return Ok(Vec::new());
        }
        let mut sentences = Vec::new();
        for learning in self.store.learnings(team).await? {
            if learning.is_live() && ids.contains(&learning.id) {
                sentences.push((learning.id, learning.sentence));
            }
        }
        Ok(sentences)
    }

    /// The most repeated first, without those that a rule now answers.
    async fn repeats(&self, team: &Team, window: Window) -> Result<Vec<Repeat>> {
        let since = window.to.at - MONTH;
        let mut repeats = Vec::new();
        for key in self
            .store
            .busiest_similarity_keys(team.id, window, since, KEYS_CHECKED)
            .await?
        {
            let answered = self.store.answers_on(team.id, &key, since).await?;
            for (repeat, latest) in Repeat::among(&answered, &team.settings) {
                if !self.has_rule(latest).await? {
                    repeats.push(repeat);
                }
            }
        }
        repeats.sort_by_key(|repeat| std::cmp::Reverse(repeat.times));
        Ok(repeats)
    }

    /// Whether memory holds an answer as widely as a rule would, other than the one that the
    /// decision itself left there.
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
