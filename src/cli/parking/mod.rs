//! `run`: starts a command, lets it end at an open decision, and starts it again after the answer.

mod folder;
mod process;
pub mod step;
pub mod worker;

pub(super) use process::status_of;
use std::{fs::File, path::PathBuf};

use anyhow::Context;
use folder::Job;
pub use folder::{RunFolder, STEP_VARIABLE};
use process::{Process, exit_of};

use super::{
    Exit, Session,
    exit::STILL_OPEN_STATUS,
    memory::runs,
    output::join,
    signals::{self, Stop},
};
use crate::{
    client::{Client, RetryPolicy},
    clock::{Clock, SystemClock},
    domain::{DecisionId, Mode, limits, text},
};

#[derive(clap::Args)]
pub struct Args {
    /// The run's name. Naming one that failed skips the steps that it finished [default: a new one]
    #[arg(long = "run", env = "YOURCALL_RUN", value_name = "NAME")]
    name: Option<String>,
    /// The project [env: YOURCALL_PROJECT]
    #[arg(long)]
    project: Option<String>,
    /// interactive, express or replay
    #[arg(long)]
    mode: Option<Mode>,
    /// Replay the answers in this file; repeat for each
    #[arg(long, value_name = "FILE", conflicts_with = "mode")]
    replay: Vec<PathBuf>,
    /// Exit with 75 when it parks, and leave resuming it to `yourcall worker`
    #[arg(long)]
    no_wait: bool,
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    // Only a run whose name was given can be started again, so only its steps are worth keeping.
    let keep_steps = args.name.is_some();
    let name = text::one_line(&args.name.unwrap_or_else(new_run_name));
    let name = text::exact("--run", &name, limits::NAME)?;
    let change = runs::mode_change(args.mode, &args.replay)?;
    let session = session
        .clone()
        .with("YOURCALL_RUN", Some(name.clone()))
        .with("YOURCALL_PROJECT", args.project);
    let client = session.pipeline().await?;
    let folder = RunFolder::create(&session, &client.origin(), &name)?;
    let lock = folder
        .lock()?
        .with_context(|| format!("the run `{name}` is in progress in another process"))?;
    if change.mode.is_some() {
        let set_mode = || runs::change_run(&session, &client, &name, &change);
        if let Err(error) = RetryPolicy::new(None).persist(set_mode).await {
            folder.clear(keep_steps);
            return Err(error.into());
        }
    }
    let execution = match folder.job() {
        Ok(earlier) if folder.is_parked() => earlier.execution,
        _ => rand::random::<u128>().to_string(),
    };
    let job = Job {
        run: name,
        execution,
        command: args.command,
        folder: std::env::current_dir()?,
        env: session.environment(),
    };
    folder.save(&job)?;

    let mut stop = Box::pin(signals::stop());
    loop {
        if let Attempt::Ended(exit) = attempt(&folder, &job, &lock, keep_steps, &mut stop).await? {
            return Ok(exit);
        }
        if args.no_wait {
            break;
        }
        tokio::select! {
            answered = wait_for_answers(&client, &folder) => answered?,
            _ = &mut stop => break,
        };
        note!("Resuming {}.", job.run);
    }
    note!("`yourcall worker` resumes {} once it is answered.", job.run);
    Ok(Exit::StillOpen)
}

fn new_run_name() -> String {
    let time = SystemClock.now().format("%Y%m%d-%H%M%S");
    format!("run-{time}-{}", hex::encode(rand::random::<[u8; 3]>()))
}

/// Starts a parked run once more. The worker does this in a process of its own for each run, so
/// that no command inherits another's lock.
pub async fn resume(folder: RunFolder) -> anyhow::Result<Exit> {
    let Some(lock) = folder.lock()? else {
        return Ok(Exit::StillOpen);
    };
    if !folder.is_parked() {
        return Ok(Exit::StillOpen);
    }
    let job = folder.job()?;
    note!("Resuming {}.", job.run);
    let keep_steps = true;
    match attempt(&folder, &job, &lock, keep_steps, signals::stop()).await? {
        Attempt::Ended(exit) => Ok(exit),
        Attempt::Parked => Ok(Exit::StillOpen),
    }
}

/// Returns the decisions that the run waits for, once all are settled. It picks no answer up.
async fn wait_for_answers(client: &Client, folder: &RunFolder) -> anyhow::Result<Vec<DecisionId>> {
    let awaited = folder.awaited();
    for &id in &awaited {
        client.peek_when_settled(id).await?;
    }
    Ok(awaited)
}

enum Attempt {
    Parked,
    Ended(Exit),
}

/// Runs the command once. With `keep_steps`, a failure leaves the record of the steps that are
/// done.
async fn attempt(
    folder: &RunFolder,
    job: &Job,
    lock: &File,
    keep_steps: bool,
    stop: impl Future<Output = Stop>,
) -> anyhow::Result<Attempt> {
    folder.begin_attempt()?;
    let mut process =
        Process::start(job, folder, lock).inspect_err(|_| folder.clear(keep_steps))?;
    folder.set_group(Some(process.group))?;
    let (status, stopped_by) = tokio::select! {
        status = process.child.wait() => (status?, None),
        stop = stop => (process.stop(stop).await?, Some(stop)),
    };
    let left_open = status.code() == Some(STILL_OPEN_STATUS.into()) && !folder.awaited().is_empty();
    let has_parked = folder.was_stopped() || left_open;
    if has_parked || stopped_by.is_some() {
        process.end_group().await;
    }
    folder.set_group(None)?;

    // A shutdown leaves a resumed run to the worker.
    if stopped_by == Some(Stop::Terminate) && folder.is_parked() {
        return Ok(Attempt::Ended(Exit::StillOpen));
    }
    if stopped_by.is_none() && has_parked {
        folder.park()?;
        let awaited = join(folder.awaited(), ", ");
        note!("{} is parked until {awaited} is answered.", job.run);
        return Ok(Attempt::Parked);
    }
    folder.clear(keep_steps && !status.success());
    // A process that the command left running must not keep the lock.
    lock.unlock()?;
    if status.success()
        && let Ok(client) = Session::from_environment(job.env.clone()).admin_or_asker()
    {
        // A run that asked nothing is unknown to the server, and the summary is not worth a
        // failure.
        client.finish_run(&job.run).await.ok();
    }
    Ok(Attempt::Ended(exit_of(status)))
}
