//! How the server's work is spread over threads.

use std::{future::poll_fn, num::NonZeroUsize, pin::pin};

use tokio::runtime::{Builder, Handle, RuntimeFlavor};

/// Leaves one core to the blocking threads and the database. With a thread for every core, they
/// spend more time on waking and displacing each other than they gain.
pub fn server_runtime() -> Builder {
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let mut builder = Builder::new_multi_thread();
    builder.worker_threads((cores - 1).max(1));
    builder
}

/// For work that computes for long between its awaits, such as a digest of thousands of answers.
/// While it computes, another thread takes over the other requests.
pub async fn aside<T>(work: impl Future<Output = T>) -> T {
    // A program that embeds the server may have given it only one thread.
    if Handle::current().runtime_flavor() == RuntimeFlavor::CurrentThread {
        return work.await;
    }
    let mut work = pin!(work);
    poll_fn(|context| tokio::task::block_in_place(|| work.as_mut().poll(context))).await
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
}
