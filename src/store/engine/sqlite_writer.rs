//! Where SQLite's one writer runs, since its calls block.
//!
//! On a fast disk, a trip to another thread and back adds much to a transaction, so it runs in
//! place. Whatever may take long goes to a blocking thread: a transaction while those before it
//! were slow, a wait for another program's lock, and a checkpoint.

use std::time::Instant;

use tokio::{runtime::Handle, task::yield_now};

use super::{
    pace::Pace,
    sqlite,
    writer::{MOST_WRITES_PER_COMMIT, Queue, Writer},
};
use crate::domain::TeamId;

pub(super) async fn run(mut writer: Writer, mut pace: Pace) {
    while let Some(team) = writer.queue.hold().await {
        gather_writes(&writer.queue).await;
        let _share = writer.gate.clone().read_owned().await;

        let began = Instant::now();
        let writes;
        if pace.is_quick() && begin_at_once(&mut writer).await {
            writes = writer.transact(team).await;
        } else {
            let work = move |writer: &mut Writer| transact_patiently(writer, team);
            let Some(done) = on_a_blocking_thread(writer, work).await else {
                return;
            };
            (writer, writes) = done;
        }
        pace.note(began.elapsed(), writes);

        // Those who waited for the commit go first.
        yield_now().await;
        if sqlite::needs_checkpoint(writer.tx.sqlite()) {
            let work = |writer: &mut Writer| sqlite::checkpoint(writer.tx.sqlite());
            let Some(done) = on_a_blocking_thread(writer, work).await else {
                return;
            };
            (writer, ()) = done;
        }
    }
    writer.tx.close();
}

/// Lets the requests that have arrived add their writes, so that they share the sync.
async fn gather_writes(queue: &Queue) {
    let mut before = 0;
    let mut waiting = queue.len();
    while before < waiting && waiting < MOST_WRITES_PER_COMMIT {
        yield_now().await;
        before = waiting;
        waiting = queue.len();
    }
}

/// Returns false if the transaction could not begin, as when another program holds the lock.
async fn begin_at_once(writer: &mut Writer) -> bool {
    sqlite::wait_for_locks(writer.tx.sqlite(), false);
    writer.tx.begin().await;
    sqlite::wait_for_locks(writer.tx.sqlite(), true);
    !writer.tx.has_failed()
}

fn transact_patiently(writer: &mut Writer, team: Option<TeamId>) -> usize {
    Handle::current().block_on(async {
        writer.tx.begin().await;
        writer.transact(team).await
    })
}

/// Returns None if the writer is lost, as when the runtime shuts down.
async fn on_a_blocking_thread<T: Send + 'static>(
    mut writer: Writer,
    work: impl FnOnce(&mut Writer) -> T + Send + 'static,
) -> Option<(Writer, T)> {
    let working = tokio::task::spawn_blocking(move || {
        let result = work(&mut writer);
        (writer, result)
    });
    working.await.ok()
}

#[cfg(test)]
mod tests {
    use std::{path::Path, sync::Arc, thread, time::Duration};

    use tokio::sync::oneshot;

    use super::*;
    use crate::{
        domain::Timestamp,
        store::{Result, engine::writer::Writers},
    };

    async fn start(path: &Path, pace: Pace) -> Writers {
        let file = sqlite::lock_and_migrate(path).await.unwrap();
        Writers::for_sqlite(file.connect_writer().unwrap(), pace, Arc::new(|_| {}))
    }

    fn quick() -> Pace {
        let mut pace = Pace::new();
        (0..1_000).for_each(|_| pace.note(Duration::ZERO, 1));
        pace
    }

    /// Adds a team, and tells which thread did it.
    fn add_team(writers: &Writers) -> oneshot::Receiver<Result<thread::ThreadId>> {
        writers.submit(None, |tx| {
            Box::pin(async move {
                tx.insert_team("new", Timestamp::UNIX_EPOCH).await?;
                Ok(thread::current().id())
            })
        })
    }

    #[tokio::test]
    async fn a_write_runs_in_place_only_if_those_before_it_were_quick() {
        for (pace, is_in_place) in [(quick(), true), (Pace::new(), false)] {
            let folder = tempfile::tempdir().unwrap();
            let writers = start(&folder.path().join("test.db"), pace).await;
            let thread = add_team(&writers).await.unwrap().unwrap();
            assert_eq!(thread == thread::current().id(), is_in_place);
        }
    }

    #[tokio::test]
    async fn a_write_waits_for_another_programs_lock_on_another_thread() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("test.db");
        let writers = start(&path, quick()).await;
        let other_program = sqlite::connect(&path).unwrap();
        other_program.execute_batch("BEGIN IMMEDIATE").unwrap();

        let added = add_team(&writers);
        // If the writer waited in place, this thread could not end the lock in time.
        for _ in 0..100 {
            yield_now().await;
        }
        other_program.execute_batch("COMMIT").unwrap();

        assert_ne!(added.await.unwrap().unwrap(), thread::current().id());
    }
}
