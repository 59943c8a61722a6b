//! A run's folder on the pipeline's machine. The server knows nothing of it.
//!
//! | Entry | Holds |
//! |---|---|
//! | `job.json` | The command, its folder and its environment |
//! | `lock` | Held by whatever runs the command, and by the command itself |
//! | `parked` | Nothing. It marks a run that has parked and not yet ended, and so is for a worker to resume |
//! | `steps/` | The output of each step that is done |
//! | `attempt/` | Of the latest start: its process group, what it asked, what it waits for, and whether an ask stopped it |

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{Seek, Write},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
};

use anyhow::Context;
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process};
use serde::{Deserialize, Serialize};

use super::process::{self, TERMINATE_TIMEOUT};
use crate::{
    cli::{Session, signals},
    domain::{DecisionId, fingerprint},
    formats::files,
};

/// Tells `ask` and `step`, within a run's command, where the run's folder is.
pub const FOLDER_VARIABLE: &str = "YOURCALL_PARKING";
/// Tells them which step they are in.
pub const STEP_VARIABLE: &str = "YOURCALL_STEP";

/// The saved environment may hold tokens, so only the owner may read the folder.
const OWNER_ONLY: u32 = 0o700;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub run: String,
    /// Random, so that a later run of the same name asks afresh.
    pub execution: String,
    pub command: Vec<String>,
    pub folder: PathBuf,
    pub env: BTreeMap<String, String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RunFolder(pub PathBuf);

/// The folder that holds the folders of all runs.
pub fn root(session: &Session) -> anyhow::Result<PathBuf> {
    Ok(std::path::absolute(
        session.config()?.data_dir.join("runs"),
    )?)
}

/// Creates an empty file that survives a power cut.
fn touch(path: &Path) -> anyhow::Result<()> {
    File::create(path)?.sync_all()?;
    Ok(File::open(path.parent().context("it has no folder")?)?.sync_all()?)
}

impl RunFolder {
    pub fn create(session: &Session, server: &str, run: &str) -> anyhow::Result<Self> {
        let path = root(session)?.join(fingerprint(&(server, session.var("YOURCALL_TEAM"), run)));
        fs::DirBuilder::new()
            .recursive(true)
            .mode(OWNER_ONLY)
            .create(path.join("steps"))
            .with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }

    /// The folder of the run that this process is part of, if there is one.
    pub fn enclosing(session: &Session) -> Option<Self> {
        session
            .var(FOLDER_VARIABLE)
            .map(|path| Self(path.into()))
            .filter(|folder| folder.attempt().is_dir())
    }

    fn attempt(&self) -> PathBuf {
        self.0.join("attempt")
    }

    /// Takes the lock, or returns `None` if another process has it.
    pub fn lock(&self) -> anyhow::Result<Option<File>> {
        let file = File::options()
            .create(true)
            .append(true)
            .open(self.0.join("lock"))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }

    pub fn save(&self, job: &Job) -> anyhow::Result<()> {
        files::replace(&self.0.join("job.json"), &files::pretty(job))
    }

    pub fn job(&self) -> anyhow::Result<Job> {
        Ok(serde_json::from_slice(&fs::read(self.0.join("job.json"))?)?)
    }

    pub fn is_parked(&self) -> bool {
        self.0.join("parked").exists()
    }

    pub fn park(&self) -> anyhow::Result<()> {
        touch(&self.0.join("parked"))
    }

    pub fn begin_attempt(&self) -> anyhow::Result<()> {
        fs::remove_dir_all(self.attempt()).ok();
        Ok(fs::create_dir_all(self.attempt())?)
    }

    pub fn set_group(&self, group: Option<Pid>) -> anyhow::Result<()> {
        let id = match group {
            Some(group) => group.as_raw_nonzero().to_string(),
            None => String::new(),
        };
        Ok(fs::write(self.attempt().join("group"), id)?)
    }

    /// An id that is the same at each start of a script that asks the same. A question that is
    /// repeated within one start gets a new id each time; the length of a file counts the repeats.
    pub fn request_id(
        &self,
        asked: &impl Serialize,
        step: Option<String>,
    ) -> anyhow::Result<String> {
        let name = fingerprint(&(self.job()?.execution, asked, step));
        let mut tally = File::options()
            .create(true)
            .append(true)
            .open(self.attempt().join(format!("asked-{name}")))?;
        tally.write_all(b".")?;
        Ok(format!("run/{name}/{}", tally.stream_position()?))
    }

    pub fn wait_for(&self, id: DecisionId) -> anyhow::Result<()> {
        touch(&self.attempt().join(id.to_string()))
    }

    pub fn awaited(&self) -> Vec<DecisionId> {
        let names = fs::read_dir(self.attempt()).into_iter().flatten().flatten();
        let mut ids: Vec<DecisionId> = names
            .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
            .collect();
        ids.sort();
        ids
    }

    /// Ends the whole command, so that a script which ignores exit statuses cannot go on with no
    /// answer.
    pub async fn stop_command(&self) -> anyhow::Result<()> {
        self.park()?;
        touch(&self.attempt().join("stopped"))?;
        let group = fs::read_to_string(self.attempt().join("group"))
            .ok()
            .and_then(|text| Pid::from_raw(text.parse().ok()?));
        let Some(group) = group else { return Ok(()) };
        // This process outlasts the signal, since a script that traps it would go on as soon as
        // this one ended.
        let _caught = signals::stop();
        kill_process_group(group, Signal::TERM)?;
        if !process::ends_within(TERMINATE_TIMEOUT, || test_kill_process(group).is_ok()).await {
            kill_process_group(group, Signal::KILL)?;
        }
        Ok(())
    }

    pub fn was_stopped(&self) -> bool {
        self.attempt().join("stopped").exists()
    }

    /// Refuses a step whose name another command has had in this start. It would otherwise be
    /// skipped as done.
    pub fn claim_step(&self, name: &str, command: &[String]) -> anyhow::Result<()> {
        let path = self.attempt().join(format!("step-{}", fingerprint(&name)));
        let claim = fingerprint(&command);
        if let Ok(earlier) = fs::read_to_string(&path)
            && earlier != claim
        {
            anyhow::bail!("another step is named {name} too; give each its own name");
        }
        Ok(fs::write(path, claim)?)
    }

    /// The file that holds the output of a step, once that is done.
    pub fn step(&self, name: &str) -> PathBuf {
        self.0.join("steps").join(fingerprint(&name))
    }

    /// Forgets the run or, with `keep_steps`, all but which steps are done.
    pub fn clear(&self, keep_steps: bool) {
        fs::remove_file(self.0.join("parked")).ok();
        fs::remove_file(self.0.join("job.json")).ok();
        if keep_steps {
            fs::remove_dir_all(self.attempt()).ok();
        } else {
            fs::remove_dir_all(&self.0).ok();
        }
    }
}
