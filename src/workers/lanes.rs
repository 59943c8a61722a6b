//! Runs a worker with one task for each of its keys, such as a channel, so that a slow key delays no other.
//!
//! Among replicas, a lane works only while it has the key's lease, and each replica looks now and then for work that
//! another has left.

use std::{collections::HashMap, hash::Hash, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{
    sync::{Notify, mpsc},
    time::MissedTickBehavior,
};

use crate::{
    app::{self, App, Error, Lease},
    domain::{Refusal, Timestamp},
};

const AFTER_AN_ERROR: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(3);
const FIRST_CLAIM_RETRY: Duration = Duration::from_millis(20);

pub enum Next {
    /// There may be more to do at once.
    Again,
    /// Nothing, until woken.
    Idle,
    /// Sleep until the time, or until woken.
    At(Timestamp),
    /// Sleep until `latest`. A wake-up counts only from `earliest`.
    Between {
        earliest: Timestamp,
        latest: Timestamp,
    },
}

impl Next {
    /// Sleep until the time, whatever happens.
    pub fn pause_until(time: Timestamp) -> Self {
        Self::Between {
            earliest: time,
            latest: time,
        }
    }
}

pub trait Worker: Send + Sync + 'static {
    type Key: Clone + Eq + Hash + Send + Sync;
    /// What a lane remembers between ticks.
    type State: Default + Send;

    /// Names the key's lease and its lines in the log. Replicas of different versions must agree on it.
    fn name(key: &Self::Key) -> String;

    /// Whether the work is the same on every replica, and so needs a lease.
    const IS_SHARED: bool = true;

    /// Whether a lane's work is all of one thing, so that there is none left if that is erased.
    const HAS_ONE_SUBJECT: bool = false;

    /// The keys that have work waiting.
    fn busy(&self) -> impl Future<Output = app::Result<Vec<Self::Key>>> + Send;

    fn tick(
        &self,
        key: &Self::Key,
        state: &mut Self::State,
    ) -> impl Future<Output = app::Result<Next>> + Send;
}

#[derive(Default)]
struct Bells {
    /// There is new work.
    wake: Notify,
    /// There is work, which may be nobody's.
    sweep: Notify,
}

pub fn start<W: Worker>(app: &App, worker: W, mut woken: mpsc::UnboundedReceiver<W::Key>) {
    let (app, worker) = (app.clone(), Arc::new(worker));
    app.tasks.clone().spawn(async move {
        let mut lanes: HashMap<W::Key, Arc<Bells>> = HashMap::new();
        let mut lane = |key: W::Key| {
            let new_lane = |key: &W::Key| {
                let bells = Arc::new(Bells::default());
                app.tasks
                    .spawn(run(app.clone(), worker.clone(), key.clone(), bells.clone()));
                bells
            };
            lanes.entry(key).or_insert_with_key(new_lane).clone()
        };
        let (mut sweeps, mut has_swept) = (tokio::time::interval(SWEEP_EVERY), false);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                () = app.stopping.cancelled() => break,
                _ = sweeps.tick(), if !has_swept || app.is_replica() => match worker.busy().await {
                    Ok(keys) => {
                        has_swept = true;
                        keys.into_iter().for_each(|key| lane(key).sweep.notify_one());
                    }
                    Err(error) => tracing::error!(%error, "cannot find waiting work"),
                },
                Some(key) = woken.recv() => lane(key).wake.notify_one(),
            }
        }
        std::iter::from_fn(|| woken.try_recv().ok()).for_each(|key| lane(key).wake.notify_one());
    });
}

/// Waits for the lease. None if the server begins to stop while another replica has it.
async fn claim(app: &App, name: &str) -> Option<Lease> {
    let mut wait = FIRST_CLAIM_RETRY;
    loop {
        match app.claim(name.to_owned()).await {
            Ok(Some(lease)) => return Some(lease),
            Ok(None) => {}
            Err(error) => tracing::debug!(work = name, %error, "cannot claim a lease"),
        }
        app.stopping
            .run_until_cancelled(tokio::time::sleep(wait))
            .await?;
        wait = AFTER_AN_ERROR.min(wait * 2);
    }
}

/// When the server stops, a tick in progress is finished, and a lane that is free to work ticks once
/// more, so that a card shows an answer given just before.
async fn run<W: Worker>(app: App, worker: Arc<W>, key: W::Key, bells: Arc<Bells>) {
    let (name, mut state, mut lease) = (W::name(&key), W::State::default(), None::<Lease>);
    loop {
        let is_last = app.stopping.is_cancelled();
        if W::IS_SHARED
            && app.is_replica()
            && lease.as_ref().is_none_or(|lease| lease.lost.is_cancelled())
        {
            let Some(claimed) = claim(&app, &name).await else {
                return;
            };
            lease = Some(claimed);
        }
        // This tick serves any wake-up so far.
        bells.wake.notified().now_or_never();
        bells.sweep.notified().now_or_never();
        let next = match AssertUnwindSafe(worker.tick(&key, &mut state))
            .catch_unwind()
            .await
        {
            Ok(Ok(next)) => next,
            Ok(Err(Error::Refused(Refusal::NotFound(_)))) if W::HAS_ONE_SUBJECT => Next::Idle,
            failed => {
                let error = failed
                    .ok()
                    .and_then(Result::err)
                    .map_or("a panic".to_owned(), |error| error.to_string());
                tracing::error!(
                    work = name,
                    error,
                    "background work failed, and will be tried again"
                );
                Next::pause_until(app.clock.now() + AFTER_AN_ERROR)
            }
        };
        // Through a pause it is kept, so that the other replicas pause too.
        lease = lease.filter(|_| matches!(next, Next::Again | Next::Between { .. }));
        let any_bell = async {
            tokio::select! { () = bells.wake.notified() => {}, () = bells.sweep.notified() => {} }
        };
        let rest = async {
            match next {
                Next::Again => {}
                Next::Idle => any_bell.await,
                Next::At(time) => {
                    tokio::select! { () = any_bell => {}, () = app.clock.sleep_until(time) => {} }
                }
                Next::Between { earliest, latest } => {
                    app.clock.sleep_until(earliest).await;
                    tokio::select! { () = bells.wake.notified() => {}, () = app.clock.sleep_until(latest) => {} }
                }
            }
        };
        let interrupted = app.stopping.run_until_cancelled(rest).await.is_none();
        if is_last || interrupted && matches!(next, Next::Between { .. }) {
            return;
        }
    }
}
