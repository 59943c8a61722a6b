//! The use cases, each of which loads, applies a rule of the domain, and commits.
//! Nothing else changes state.

mod agents;
mod decisions;
mod memory;
mod metrics;
mod outbox;
mod plans;
mod precedents;
mod random;
mod reports;
mod signals;
mod teams;
mod topics;

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

pub use decisions::taps::Answered;
pub use outbox::cards::{CardOutcome, Drawn, Failed, Picture};
pub use outbox::reruns::{RerunJob, RerunOutcome};
pub use outbox::{addresses::AddressPolicy, webhooks::Reply as WebhookReply};
pub use plans::{ModelReply, TurnResult};
pub use random::tag as new_mark;
pub use reports::digests::Recipient;
pub use reports::homes::HomeKey;
pub use signals::Wakers;
pub use teams::chat_context::{ChatContext, Origin, Surface};
pub use teams::settings::DEFAULT_TEAM;

#[cfg(test)]
pub use crate::store::Priority;
pub use crate::store::{About, CardJob, Lane, Lease, Line, Page, Part, WebhookId, WebhookJob};
use crate::{
    clock::Clock,
    config::{Config, GitHub, Limits},
    domain::{Refusal, TeamId, Timestamp},
    llm::Models,
    store::{self, Store, Tx},
};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Store(#[from] store::Error),
}

/// How a write's turn ended.
enum Attempt<T, F> {
    Done(T),
    /// The work is given back, since the team's open decisions do not all follow its settings yet.
    HeldBack(TeamId, F),
}

#[derive(Clone)]
pub struct App(Arc<Shared>);

pub struct Shared {
    store: Store,
    signals: Arc<signals::Signals>,
    limits: Limits,
    github: GitHub,
    limiter: teams::limiter::Limiter,
    adoptions: teams::turns::Turns,
    calls: outbox::cards::RecentCalls,
    embedder: precedents::meaning::Embedder,
    pub clock: Arc<dyn Clock>,
    pub addresses: AddressPolicy,
    pub metrics: metrics::Metrics,
    pub models: Models,
    /// Cancelled when the server begins to stop.
    pub stopping: CancellationToken,
    /// Work that a stopping server waits for.
    pub tasks: TaskTracker,
}

impl std::ops::Deref for App {
    type Target = Shared;

    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl App {
    pub async fn open(config: &Config, clock: Arc<dyn Clock>) -> anyhow::Result<(Self, Wakers)> {
        let (signals, wakers) = signals::Signals::new();
        let listener = signals.clone();
        let shared = Shared {
            store: Store::open(&config.database()?, move |change| listener.announce(change))
                .await?,
            signals,
            limits: config.limits,
            github: config.github.clone(),
            limiter: teams::limiter::Limiter::new(config.limits.requests_per_second),
            adoptions: teams::turns::Turns::default(),
            calls: outbox::cards::RecentCalls::default(),
            clock,
            addresses: AddressPolicy::new(config.webhooks.allow_private.clone()),
            metrics: metrics::Metrics::new(),
            models: Models {
                settings: config.planner.clone(),
            },
            embedder: precedents::meaning::Embedder::new(config.precedents.clone()),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
        };
        Ok((Self(Arc::new(shared)), wakers))
    }

    pub async fn ping(&self) -> Result<()> {
        Ok(self.store.ping().await?)
    }

    /// Whether other replicas may be serving the same teams.
    pub fn is_replica(&self) -> bool {
        self.store.is_shared()
    }

    /// Wakes whoever waits here for what other replicas commit, until the server stops.
    pub async fn follow_replicas(self) {
        self.stopping.run_until_cancelled(self.store.follow()).await;
    }

    /// The right to do the work of this name, unless another replica has it.
    pub async fn claim(&self, name: String) -> Result<Option<Lease>> {
        Ok(self.store.claim(name).await?)
    }

    pub async fn close(&self) {
        self.store.close().await;
    }

    /// One transaction, which has locked the team, with the time at which it runs. `work` must refuse before it writes.
    ///
    /// If new settings have reached only some of the team's open decisions, they are first taken to the rest.
    async fn write<T, F>(&self, team: impl Into<Option<TeamId>>, mut work: F) -> Result<T>
    where
        F: for<'a> FnOnce(App, &'a mut Tx, Timestamp) -> BoxFuture<'a, Result<T>> + Send + 'static,
        T: Send + 'static,
    {
        let team = team.into();
        loop {
            let app = self.clone();
            let attempt = self.store.write(team, move |tx| {
                Box::pin(async move {
                    if let Some(team) = team
                        && tx.is_adopting(team).await?
                    {
                        return Ok(Attempt::HeldBack(team, work));
                    }
                    let now = app.clock.now();
                    work(app, tx, now).await.map(Attempt::Done)
                })
            });
            match attempt.await? {
                Attempt::Done(result) => return Ok(result),
                Attempt::HeldBack(team, unused) => {
                    work = unused;
                    Box::pin(self.adopt_the_rest(team)).await?;
                }
            }
        }
    }

    /// As `write`, for work that may fail after it has written. Only that work is then undone, and
    /// the other writes in its commit stand. It must keep to the one team.
    async fn write_or_undo<T, F>(&self, team: TeamId, work: F) -> Result<T>
    where
        F: for<'a> FnOnce(App, &'a mut Tx, Timestamp) -> BoxFuture<'a, Result<T>> + Send + 'static,
        T: Send + 'static,
    {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let savepoint = tx.savepoint(team).await?;
                let result = work(app, tx, now).await;
                if result.is_ok() {
                    tx.keep(savepoint).await?;
                } else {
                    tx.undo(savepoint).await?;
                }
                result
            })
        })
        .await
    }

    /// Waits for `wake` until `until`, or until the server stops.
    async fn wait<T>(&self, until: Timestamp, wake: impl Future<Output = T>) -> Option<T> {
        tokio::select! {
            biased;
            value = wake => Some(value),
            () = self.clock.sleep_until_steady(until) => None,
            () = self.stopping.cancelled() => None,
        }
    }

    /// Returns false if the server began to stop first.
    pub async fn sleep(&self, length: Duration) -> bool {
        self.stopping
            .run_until_cancelled(self.clock.sleep_until_steady(self.after(length)))
            .await
            .is_some()
    }

    /// On the steady clock.
    fn after(&self, length: Duration) -> Timestamp {
        self.clock.steady() + length
    }
}
