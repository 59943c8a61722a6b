//! The tasks that write. Writes that wait together are committed together, so they share one sync.

use std::{collections::VecDeque, panic::AssertUnwindSafe, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::oneshot;

use super::queue;
use crate::domain::TeamId;
use crate::store::{Announce, Error, Result, Tx};

pub(in crate::store) const MOST_PER_COMMIT: usize = 128;

pub(in crate::store) type Queue = queue::Queue<Option<TeamId>, Job>;

/// Runs a write, or is told why it cannot run.
pub(in crate::store) type Job =
    Box<dyn for<'a> FnOnce(Result<&'a mut Tx>) -> BoxFuture<'a, Ran> + Send>;

pub(in crate::store) struct Ran {
    /// The error that the write ended in, if any.
    error: Option<String>,
    /// Hands the result to the caller, given how the commit went.
    reply: Box<dyn FnOnce(Result<()>) + Send>,
}

pub(in crate::store) fn job<T, E, F>(
    work: F,
    reply: oneshot::Sender<std::result::Result<T, E>>,
) -> Job
where
    F: for<'a> FnOnce(&'a mut Tx) -> BoxFuture<'a, std::result::Result<T, E>> + Send + 'static,
    T: Send + 'static,
    E: From<Error> + std::fmt::Display + Send + 'static,
{
    Box::new(move |tx| {
        Box::pin(async move {
            let result = match tx {
                Ok(tx) => work(tx).await,
                Err(error) => Err(error.into()),
            };
            Ran {
                error: result.as_ref().err().map(ToString::to_string),
                // A refusal waits for the commit too, since it may rest on an earlier write in it.
                reply: Box::new(move |committed| {
                    drop(reply.send(committed.map_err(E::from).and(result)))
                }),
            }
        })
    })
}

/// Replicas must put one team in each commit, or two that locked the same teams in turn would deadlock.
pub(in crate::store) async fn run(
    mut tx: Tx,
    queue: Arc<Queue>,
    teams_per_commit: usize,
    announce: Announce,
) {
    while let Some(first) = queue.hold().await {
        let (mut held, mut replies, mut health) =
            (VecDeque::from([first]), Vec::new(), tx.begin().await);
        // If it could not begin, all who wait are told so at once.
        let could_begin = health.is_ok();
        while replies.len() < MOST_PER_COMMIT
            && (health.is_ok() || !could_begin)
            && let Some((team, job)) = queue.pop(&mut held, teams_per_commit)
        {
            let writes_before = tx.writes;
            let locked = if health.is_ok() {
                tx.lock(team).await
            } else {
                health.clone()
            };
            match AssertUnwindSafe(job(locked.map(|()| &mut tx)))
                .catch_unwind()
                .await
            {
                Ok(Ran { error, reply }) => {
                    replies.push(reply);
                    if let Some(error) = error.filter(|_| tx.writes != writes_before) {
                        health = Err(Error(error));
                    }
                }
                Err(_) => health = Err(Error("a write panicked".to_owned())),
            }
        }

        let committed = match health {
            Ok(()) => tx.commit().await,
            Err(error) => Err(error),
        };
        let committed = committed.map(|changes| changes.into_iter().for_each(&*announce));
        if let Err(error) = &committed {
            tracing::error!(%error, team_ids = ?held.iter().flatten().map(|team| team.0).collect::<Vec<_>>(), writes = replies.len(), "rolled back");
            tx.rollback().await;
        }
        replies
            .into_iter()
            .for_each(|reply| reply(committed.clone()));
        queue.release(held);
    }
    tx.close().await;
}
