//! How the server's work is spread over threads.

use std::{future::poll_fn, num::NonZeroUsize, pin::pin};

use tokio::runtime::{Builder, Handle, RuntimeFlavor};

const LARGE_BYTES: usize = 256 * 1024;

/// The runtime has one thread fewer than there are cores, and at least one. The spare core is for
/// the blocking threads and the database, which would otherwise keep displacing a runtime's thread.
pub fn server_runtime() -> Builder {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads((cores - 1).max(1));
    builder
}

/// For work that computes for long between its awaits, such as a digest of thousands of answers.
/// While it computes, another thread takes over the other requests.
pub async fn aside<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    poll_fn(|context| compute_aside(|| work.as_mut().poll(context))).await
}

/// As `aside`, for parsing a text of this many bytes. A short one is not worth the handover.
pub fn aside_if_large<T>(bytes: usize, parse: impl FnOnce() -> T) -> T {
    if bytes < LARGE_BYTES {
        return parse();
    }
    compute_aside(parse)
}

fn compute_aside<T>(compute: impl FnOnce() -> T) -> T {
    // A program that embeds the server may have given it only one thread.
    if Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread {
        return compute();
    }
    tokio::task::block_in_place(compute)
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn another_task_runs_while_work_aside_holds_its_thread() {
        let (sender, receiver) = mpsc::channel();
        let holding = tokio::spawn(aside(async move {
            tokio::task::yield_now().await;
            tokio::spawn(async move { sender.send("served") });
            receiver.recv_timeout(Duration::from_secs(30))
        }));
        assert_eq!(holding.await.unwrap(), Ok("served"));
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn another_task_runs_while_a_large_text_is_parsed() {
        let (sender, receiver) = mpsc::channel();
        let holding = tokio::spawn(async move {
            tokio::spawn(async move { sender.send("served") });
            aside_if_large(LARGE_BYTES, || {
                receiver.recv_timeout(Duration::from_secs(30))
            })
        });
        assert_eq!(holding.await.unwrap(), Ok("served"));
    }
}
