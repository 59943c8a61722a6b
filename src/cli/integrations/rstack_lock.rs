//! RStack's lock on a queue: a file beside it, made exclusively, which counts as stale after a
//! while.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, ensure};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::clock::{Clock, SystemClock};

// These are RStack's own figures.
const STALE_AFTER: Duration = Duration::from_secs(10);
const RETRY_EVERY: Duration = Duration::from_millis(25);
const TIMEOUT: Duration = Duration::from_secs(15);

pub struct Lock {
    path: PathBuf,
    contents: String,
}

impl Lock {
    pub async fn take(queue: &Path) -> anyhow::Result<Self> {
        let path = queue.with_added_extension("lock");
        let began = Instant::now();
        loop {
            match File::create_new(&path) {
                Ok(mut file) => {
                    let contents = new_contents();
                    file.write_all(contents.as_bytes())?;
                    return Ok(Self { path, contents });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).context("cannot make its lock"),
            }
            if age(&path).is_some_and(|age| age > STALE_AFTER) {
                fs::remove_file(&path).ok();
            }
            ensure!(began.elapsed() < TIMEOUT, "RStack holds its lock");
            sleep(RETRY_EVERY).await;
        }
    }

    /// False if RStack has taken the lock for stale, and replaced it.
    pub fn is_ours(&self) -> bool {
        fs::read_to_string(&self.path).is_ok_and(|held| held == self.contents)
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        if self.is_ours() {
            fs::remove_file(&self.path).ok();
        }
    }
}

fn new_contents() -> String {
    let contents = json!({
        "pid": std::process::id(),
        "ts": SystemClock.now().timestamp_millis(),
        "token": format!("{:032x}", rand::random::<u128>()),
    });
    contents.to_string()
}

fn age(path: &Path) -> Option<Duration> {
    fs::metadata(path).ok()?.modified().ok()?.elapsed().ok()
}
