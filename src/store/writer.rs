//! The one task that writes. Writes that wait together are committed together, so they share one sync.

use std::panic::AssertUnwindSafe;

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::{mpsc, oneshot};

use super::{Change, Error, Result, Tx};

const MOST_PER_COMMIT: usize = 128;

/// Runs a write, or is told why it cannot run.
type Job = Box<dyn for<'a> FnOnce(Result<&'a mut Tx>) -> BoxFuture<'a, Ran> + Send>;

pub(super) struct Ran {
    /// The error that the write ended in, if any.
    error: Option<String>,
    /// Hands the result to the caller, given how the commit went.
    reply: Box<dyn FnOnce(Result<()>) + Send>,
}

pub(super) enum Message {
    Job(Job),
    Stop,
}

impl Message {
    pub fn job<T, E, F>(work: F, reply: oneshot::Sender<std::result::Result<T, E>>) -> Self
    where
        F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
        T: Send + 'static,
        E: From<Error> + std::fmt::Display + Send + 'static,
    {
        Self::Job(Box::new(move |tx| {
            Box::pin(async move {
                let result = match tx {
                    Ok(tx) => work(tx).await,
                    Err(error) => Err(error.into()),
                };
                Ran {
                    error: result.as_ref().err().map(ToString::to_string),
                    // A refusal waits for the commit too, since it may rest on an earlier write in it.
                    reply: Box::new(move |committed| drop(reply.send(committed.map_err(E::from).and(result)))),
                }
            })
        }))
    }
}

pub(super) async fn run(mut tx: Tx, mut queue: mpsc::UnboundedReceiver<Message>, announce: impl Fn(Change)) {
    while let Some(first) = queue.recv().await {
        let mut health = tx.begin().await;
        let mut replies = Vec::new();
        let mut next = Some(first);
        while let Some(message) = next {
            match message {
                Message::Stop => queue.close(),
                Message::Job(job) => {
                    let writes_before = tx.writes;
                    let work = job(health.clone().map(|()| &mut tx));
                    match AssertUnwindSafe(work).catch_unwind().await {
                        Ok(Ran { error, reply }) => {
                            replies.push(reply);
                            if let Some(error) = error.filter(|_| tx.writes != writes_before) {
                                health = Err(Error(error));
                            }
                        }
                        Err(_) => health = Err(Error("a write panicked".to_owned())),
                    }
                }
            }
            next = (health.is_ok() && replies.len() < MOST_PER_COMMIT).then(|| queue.try_recv().ok()).flatten();
        }

        let committed = match health {
            Ok(()) => tx.commit().await,
            Err(error) => Err(error),
        };
        let committed = committed.map(|changes| changes.into_iter().for_each(&announce));
        if let Err(error) = &committed {
            tracing::error!(%error, writes = replies.len(), "rolled back");
            tx.rollback().await;
        }
        replies.into_iter().for_each(|reply| reply(committed.clone()));
    }
    tx.close().await;
}
