//! Runs a worker with one task for each of its keys, such as a channel, so that a slow key delays no other.

use std::{collections::HashMap, hash::Hash, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::sync::{Notify, mpsc};

use crate::{
    app::{self, App},
    domain::Timestamp,
};

const AFTER_AN_ERROR: Duration = Duration::from_secs(1);

pub enum Next {
    /// There may be more to do at once.
    Again,
    /// Nothing, until woken.
    Idle,
    /// Sleep until the time, or until woken.
    At(Timestamp),
    /// Sleep until `latest`. A wake-up counts only from `earliest`.
    Between { earliest: Timestamp, latest: Timestamp },
}

impl Next {
    /// Sleep until the time, whatever happens.
    pub fn pause_until(time: Timestamp) -> Self {
        Self::Between { earliest: time, latest: time }
    }
}

pub trait Worker: Send + Sync + 'static {
    type Key: Clone + Eq + Hash + Send + Sync;
    /// What a lane remembers between ticks.
    type State: Default + Send;

    /// The keys that have work left from before the start.
    fn busy(&self) -> impl Future<Output = app::Result<Vec<Self::Key>>> + Send;

    fn tick(&self, key: &Self::Key, state: &mut Self::State) -> impl Future<Output = app::Result<Next>> + Send;
}

pub fn start<W: Worker>(app: &App, worker: W, mut woken: mpsc::UnboundedReceiver<W::Key>) {
    let (app, worker) = (app.clone(), Arc::new(worker));
    app.tasks.clone().spawn(async move {
        let mut lanes: HashMap<W::Key, Arc<Notify>> = HashMap::new();
        let mut wake = |key: W::Key| {
            let new_lane = |key: &W::Key| {
                let wake = Arc::new(Notify::new());
                app.tasks.spawn(run(app.clone(), worker.clone(), key.clone(), wake.clone()));
                wake
            };
            lanes.entry(key).or_insert_with_key(new_lane).notify_one();
        };
        loop {
            match worker.busy().await {
                Ok(keys) => break keys.into_iter().for_each(&mut wake),
                Err(error) => tracing::error!(%error, "cannot find waiting work"),
            }
            if !app.sleep(AFTER_AN_ERROR).await {
                return;
            }
        }
        while let Some(Some(key)) = app.stopping.run_until_cancelled(woken.recv()).await {
            wake(key);
        }
        std::iter::from_fn(|| woken.try_recv().ok()).for_each(wake);
    });
}

/// When the server stops, a tick in progress is finished, and a lane that is free to work ticks once
/// more, so that a card shows an answer given just before.
async fn run<W: Worker>(app: App, worker: Arc<W>, key: W::Key, wake: Arc<Notify>) {
    let mut state = W::State::default();
    loop {
        let is_last = app.stopping.is_cancelled();
        // This tick serves any wake-up so far.
        wake.notified().now_or_never();
        let next = match AssertUnwindSafe(worker.tick(&key, &mut state)).catch_unwind().await {
            Ok(Ok(next)) => next,
            failed => {
                let error = failed.ok().and_then(Result::err).map_or("a panic".to_owned(), |error| error.to_string());
                tracing::error!(error, "background work failed, and will be tried again");
                Next::pause_until(app.clock.now() + AFTER_AN_ERROR)
            }
        };
        let woken_or = async |time: Timestamp| {
            tokio::select! { () = wake.notified() => {}, () = app.clock.sleep_until(time) => {} }
        };
        let rest = async {
            match next {
                Next::Again => {}
                Next::Idle => wake.notified().await,
                Next::At(time) => woken_or(time).await,
                Next::Between { earliest, latest } => {
                    app.clock.sleep_until(earliest).await;
                    woken_or(latest).await;
                }
            }
        };
        let interrupted = app.stopping.run_until_cancelled(rest).await.is_none();
        if is_last || interrupted && matches!(next, Next::Between { .. }) {
            return;
        }
    }
}
