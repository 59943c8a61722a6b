//! Starting a run's command in a process group of its own, and ending that group.

use std::{
    fs::File,
    os::unix::process::ExitStatusExt,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, anyhow};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::{
    process::{Child, Command},
    time::{sleep, timeout},
};

use super::folder::{FOLDER_VARIABLE, Job, RunFolder, STEP_VARIABLE};
use crate::cli::{BadInput, Exit, signals::Stop};

/// How long a command has to end after it is passed a signal that yourcall received.
const STOP_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a parked command has between SIGTERM and SIGKILL.
pub const TERMINATE_TIMEOUT: Duration = Duration::from_secs(2);
const CHECK_EVERY: Duration = Duration::from_millis(20);
/// A shell reports a command that a signal ended as this plus the signal's number.
const SIGNAL_STATUS_BASE: i32 = 128;

pub struct Process {
    pub child: Child,
    pub group: Pid,
}

impl Process {
    pub fn start(job: &Job, folder: &RunFolder, lock: &File) -> anyhow::Result<Self> {
        // The command inherits the lock, so that it is not started twice even if this process is
        // killed.
        rustix::io::fcntl_setfd(lock, rustix::io::FdFlags::empty())?;
        let program = &job.command[0];
        let child = Command::new(program)
            .args(&job.command[1..])
            .current_dir(&job.folder)
            .env_clear()
            .envs(&job.env)
            .env(FOLDER_VARIABLE, &folder.0)
            .env_remove(STEP_VARIABLE)
            .stdin(Stdio::null())
            .process_group(0)
            .spawn()
            .map_err(|error| BadInput(anyhow!("cannot start {program}: {error}")))?;
        let group = child
            .id()
            .and_then(|id| Pid::from_raw(id as i32))
            .context("the command has no process id")?;
        Ok(Self { child, group })
    }

    /// Passes the signal on, and kills the command if it outlasts that.
    pub async fn stop(&mut self, stop: Stop) -> std::io::Result<ExitStatus> {
        let signal = match stop {
            Stop::Interrupt => Signal::INT,
            Stop::Terminate => Signal::TERM,
        };
        kill_process_group(self.group, signal).ok();
        timeout(STOP_TIMEOUT, self.child.wait()).await.ok();
        self.child.start_kill().ok();
        self.child.wait().await
    }

    /// Ends whatever the command left running, since a parked run should have no process.
    pub async fn end_group(&self) {
        kill_process_group(self.group, Signal::TERM).ok();
        let is_running = || test_kill_process_group(self.group).is_ok();
        if !ends_within(TERMINATE_TIMEOUT, is_running).await {
            kill_process_group(self.group, Signal::KILL).ok();
        }
    }
}

pub async fn ends_within(limit: Duration, is_running: impl Fn() -> bool) -> bool {
    let ended = async {
        while is_running() {
            sleep(CHECK_EVERY).await;
        }
    };
    timeout(limit, ended).await.is_ok()
}

/// The command's status, as a shell would report it.
pub fn status_of(status: ExitStatus) -> u8 {
    let of_signal = status.signal().map(|signal| SIGNAL_STATUS_BASE + signal);
    status.code().or(of_signal).unwrap_or(1) as u8
}

pub fn exit_of(status: ExitStatus) -> Exit {
    Exit::Other(status_of(status))
}
