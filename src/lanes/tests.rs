use tokio::sync::oneshot;

use super::*;
use crate::clock::SystemClock;

/// A worker whose every tick is handed to the test, which says how it ends.
struct Scripted(mpsc::UnboundedSender<Tick>);

struct Tick {
    /// Counted in the lane's state, from 1.
    number: u32,
    end: oneshot::Sender<Next>,
}

impl Worker for Scripted {
    type Key = ();
    type State = u32;

    fn name((): &()) -> String {
        "scripted".to_owned()
    }

    async fn busy(&self) -> app::Result<Vec<()>> {
        Ok(Vec::new())
    }

    async fn tick(&self, (): &(), ticks: &mut u32) -> app::Result<Next> {
        *ticks += 1;
        let (end, next) = oneshot::channel();
        self.0
            .send(Tick {
                number: *ticks,
                end,
            })
            .ok();
        Ok(next.await.unwrap_or(Next::Idle))
    }
}

struct Rig {
    lanes: Arc<Lanes<Scripted>>,
    ticks: mpsc::UnboundedReceiver<Tick>,
}

impl Rig {
    fn new() -> Self {
        let host = Host {
            clock: Arc::new(SystemClock),
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            replica: None,
        };
        // A closed tracker still takes tasks, and can be waited for.
        host.tasks.close();
        let (sender, ticks) = mpsc::unbounded_channel();
        let lanes = Lanes::new(host, Scripted(sender));
        Self { lanes, ticks }
    }

    /// The next tick, or none if the lane ends first.
    async fn tick(&mut self) -> Option<Tick> {
        tokio::select! {
            biased;
            tick = self.ticks.recv() => tick,
            () = self.lanes.host.tasks.wait() => None,
        }
    }

    /// Lets the next tick end with `next`, and returns its number.
    async fn finish_tick(&mut self, next: Next) -> Option<u32> {
        let tick = self.tick().await?;
        tick.end.send(next).unwrap();
        Some(tick.number)
    }
}

#[tokio::test]
async fn an_idle_lane_ends_and_a_wake_up_starts_it_again() {
    let mut rig = Rig::new();
    for _ in 0..2 {
        rig.lanes.call((), Call::NewWork);
        assert_eq!(rig.finish_tick(Next::Again).await, Some(1));
        assert_eq!(rig.finish_tick(Next::Idle).await, Some(2));
        assert_eq!(rig.finish_tick(Next::Idle).await, None);
        assert!(rig.lanes.running.lock().unwrap().is_empty());
    }
}

#[tokio::test]
async fn a_call_during_the_tick_that_finds_no_work_is_served() {
    for call in [Call::NewWork, Call::Sweep] {
        let mut rig = Rig::new();
        rig.lanes.call((), Call::NewWork);
        let tick = rig.tick().await.unwrap();
        rig.lanes.call((), call);
        tick.end.send(Next::Idle).unwrap();
        assert_eq!(rig.finish_tick(Next::Idle).await, Some(2));
        assert_eq!(rig.finish_tick(Next::Idle).await, None);
    }
}

#[tokio::test]
async fn a_lane_that_rests_keeps_its_state() {
    let now = SystemClock.now();
    let tomorrow = now + Duration::from_secs(24 * 3_600);
    let backoff = Next::Between {
        earliest: now,
        latest: tomorrow,
    };
    for rest in [Next::At(tomorrow), backoff] {
        let mut rig = Rig::new();
        rig.lanes.call((), Call::NewWork);
        assert_eq!(rig.finish_tick(rest).await, Some(1));
        // The runtime has one thread, so this lets the lane go to sleep.
        tokio::task::yield_now().await;
        rig.lanes.call((), Call::NewWork);
        assert_eq!(rig.finish_tick(Next::Idle).await, Some(2));
    }
}
