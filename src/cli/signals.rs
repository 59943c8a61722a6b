//! Being asked to stop.

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Interrupt,
    Terminate,
}

/// Listens from the call on, not from the first poll.
pub fn stop() -> impl Future<Output = Stop> {
    use tokio::signal::unix::{SignalKind, signal};
    let [mut interrupt, mut terminate] = [SignalKind::interrupt(), SignalKind::terminate()]
        .map(|kind| signal(kind).expect("any process may handle these"));
    async move {
        tokio::select! { _ = interrupt.recv() => Stop::Interrupt, _ = terminate.recv() => Stop::Terminate }
    }
}
