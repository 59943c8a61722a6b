//! The signals that ask a process to stop.

use tokio::signal::unix::{SignalKind, signal};

#[derive(Clone, Copy, PartialEq)]
pub enum Stop {
    Interrupt,
    Terminate,
}

/// Catches the signals from the moment of the call, even if the future is polled only later.
pub fn stop() -> impl Future<Output = Stop> {
    let listen = |kind| signal(kind).expect("any process may handle these");
    let mut interrupt = listen(SignalKind::interrupt());
    let mut terminate = listen(SignalKind::terminate());
    async move {
        tokio::select! {
            _ = interrupt.recv() => Stop::Interrupt,
            _ = terminate.recv() => Stop::Terminate,
        }
    }
}
