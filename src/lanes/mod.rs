//! Runs a worker with one task for each of its keys, such as a channel, so that a slow key delays no other.
//!
//! Such a task is a lane. It ends when it has no work, and the next wake-up for its key starts a new one.
//!
//! Among replicas, a lane works only while it has the key's lease, and each replica looks now and then for work that
//! another has left.

use std::{
    collections::HashMap,
    hash::Hash,
    panic::AssertUnwindSafe,
    sync::{Arc, Mutex},
    time::Duration,
};

use futures_util::FutureExt;
use tokio::{
    sync::{Notify, mpsc},
    time::MissedTickBehavior,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    app::{self, App, Error, Lease},
    clock::Clock,
    domain::{Refusal, Timestamp},
};

const AFTER_AN_ERROR: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(3);
const FIRST_CLAIM_RETRY: Duration = Duration::from_millis(20);

/// What a lane does after a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Next {
    /// There may be more to do at once.
    Again,
    /// There is no work, so the lane ends and its state is dropped.
    Idle,
    /// Sleep until the time, or until woken.
    At(Timestamp),
    /// Sleep until `latest`. A wake-up counts only from `earliest`. Setting the date moves neither.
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
    /// What a lane remembers between ticks, until it is idle.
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

pub fn start<W: Worker>(app: &App, worker: W, woken: mpsc::UnboundedReceiver<W::Key>) {
    let host = Host {
        clock: app.clock.clone(),
        stopping: app.stopping.clone(),
        tasks: app.tasks.clone(),
        replica: app.is_replica().then(|| app.clone()),
    };
    app.tasks.spawn(Lanes::new(host, worker).dispatch(woken));
}

/// What lanes need of the server.
struct Host {
    clock: Arc<dyn Clock>,
    stopping: CancellationToken,
    tasks: TaskTracker,
    /// Set if other replicas may do the same work. It grants the leases.
    replica: Option<App>,
}

/// Why a lane is called.
#[derive(Clone, Copy)]
enum Call {
    /// There is new work for the key.
    NewWork,
    /// A sweep found work for the key. It may be the work that the lane is pausing over, so this never ends a pause.
    Sweep,
}

/// The calls that a running lane has not served yet.
#[derive(Default)]
struct Calls {
    new_work: Notify,
    sweep: Notify,
}

impl Calls {
    /// Clears them, and returns whether there were any.
    fn take(&self) -> bool {
        let has_new_work = self.new_work.notified().now_or_never().is_some();
        let was_swept = self.sweep.notified().now_or_never().is_some();
        has_new_work || was_swept
    }

    async fn any(&self) {
        tokio::select! {
            () = self.new_work.notified() => {}
            () = self.sweep.notified() => {}
        }
    }
}

/// One worker's lanes.
struct Lanes<W: Worker> {
    host: Host,
    worker: W,
    /// A lane is called, and ends, only under this lock. So each call is either seen by the lane, or starts a new one.
    running: Mutex<HashMap<W::Key, Arc<Calls>>>,
}

impl<W: Worker> Lanes<W> {
    fn new(host: Host, worker: W) -> Arc<Self> {
        Arc::new(Self {
            host,
            worker,
            running: Mutex::default(),
        })
    }

    /// Passes wake-ups on until the server stops. It sweeps for waiting work at the start and, on a replica, regularly.
    async fn dispatch(self: Arc<Self>, mut woken: mpsc::UnboundedReceiver<W::Key>) {
        let mut sweeps = tokio::time::interval(SWEEP_EVERY);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut needs_sweep = true;
        loop {
            tokio::select! {
                biased;
                () = self.host.stopping.cancelled() => break,
                _ = sweeps.tick(), if needs_sweep => match self.sweep().await {
                    Ok(()) => needs_sweep = self.host.replica.is_some(),
                    Err(error) => tracing::error!(%error, "cannot find waiting work"),
                },
                Some(key) = woken.recv() => self.call(key, Call::NewWork),
            }
        }
        while let Ok(key) = woken.try_recv() {
            self.call(key, Call::NewWork);
        }
    }

    async fn sweep(self: &Arc<Self>) -> app::Result<()> {
        for key in self.worker.busy().await? {
            self.call(key, Call::Sweep);
        }
        Ok(())
    }

    /// Has the key's lane tick, and starts it if it is not running.
    fn call(self: &Arc<Self>, key: W::Key, call: Call) {
        let mut running = self.running.lock().expect("not poisoned");
        match (running.get(&key), call) {
            (Some(calls), Call::NewWork) => calls.new_work.notify_one(),
            (Some(calls), Call::Sweep) => calls.sweep.notify_one(),
            (None, _) => {
                let calls = Arc::new(Calls::default());
                running.insert(key.clone(), calls.clone());
                // The future is boxed, since it is large and would be copied several times on its way.
                self.host
                    .tasks
                    .spawn(Box::pin(self.clone().run(key, calls)));
            }
        }
    }

    /// Ends a lane that found no work, unless it was called meanwhile. Returns whether it has ended.
    fn try_end(&self, key: &W::Key, calls: &Calls) -> bool {
        let mut running = self.running.lock().expect("not poisoned");
        if calls.take() {
            return false;
        }
        running.remove(key);
        true
    }

    /// When the server stops, a tick in progress is finished, and a lane that is free to work ticks once
    /// more, so that a card shows an answer given just before.
    async fn run(self: Arc<Self>, key: W::Key, calls: Arc<Calls>) {
        let stopping = &self.host.stopping;
        let mut state = W::State::default();
        let mut lease: Option<Lease> = None;
        loop {
            let is_last = stopping.is_cancelled();
            if W::IS_SHARED
                && let Some(app) = &self.host.replica
                && lease.as_ref().is_none_or(|lease| lease.lost.is_cancelled())
            {
                let Some(claimed) = claim(app, &W::name(&key)).await else {
                    return;
                };
                lease = Some(claimed);
            }
            // This tick serves every call so far.
            calls.take();
            let next = self.tick(&key, &mut state).await;
            // The lease is kept through a pause, so that the other replicas pause too.
            let is_pause = matches!(next, Next::Between { .. });
            if !is_pause && next != Next::Again {
                lease = None;
            }
            if next == Next::Idle && self.try_end(&key, &calls) {
                return;
            }
            let is_interrupted = stopping
                .run_until_cancelled(self.rest(next, &calls))
                .await
                .is_none();
            if is_last || (is_interrupted && is_pause) {
                return;
            }
        }
    }

    /// A tick that fails or panics is tried again after a pause.
    async fn tick(&self, key: &W::Key, state: &mut W::State) -> Next {
        let error = match AssertUnwindSafe(self.worker.tick(key, state))
            .catch_unwind()
            .await
        {
            Ok(Ok(next)) => return next,
            Ok(Err(Error::Refused(Refusal::NotFound(_)))) if W::HAS_ONE_SUBJECT => {
                return Next::Idle;
            }
            Ok(Err(error)) => error.to_string(),
            Err(_) => "a panic".to_owned(),
        };
        tracing::error!(
            work = W::name(key),
            error,
            "background work failed, and will be tried again"
        );
        Next::pause_until(self.host.clock.now() + AFTER_AN_ERROR)
    }

    async fn rest(&self, next: Next, calls: &Calls) {
        let clock = &self.host.clock;
        match next {
            // An idle lane is still running only if it has been called again.
            Next::Again | Next::Idle => {}
            Next::At(time) => tokio::select! {
                () = calls.any() => {}
                () = clock.sleep_until(time) => {}
            },
            Next::Between { earliest, latest } => {
                let drift = clock.steady() - clock.now();
                clock.sleep_until_steady(earliest + drift).await;
                tokio::select! {
                    () = calls.new_work.notified() => {}
                    () = clock.sleep_until_steady(latest + drift) => {}
                }
            }
        }
    }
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

#[cfg(test)]
mod tests;
