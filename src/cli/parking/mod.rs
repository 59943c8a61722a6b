//! `run`: starts a command, lets it end at an open decision, and starts it again after the answer.

mod job;
pub mod step;
pub mod worker;

use std::{
    fs::File,
    os::unix::process::ExitStatusExt,
    path::PathBuf,
    process::{ExitStatus, Stdio},
    time::Duration,
};

use anyhow::{Context, anyhow};
pub use job::{Place, STEP_VARIABLE};
use rustix::process::{Pid, Signal, kill_process_group, test_kill_process_group};
use tokio::{process::Command, time::sleep};

use super::{
    BadInput, Exit, Session, export,
    output::note,
    signals::{self, Stop},
};
use crate::{
    client::{Client, RetryPolicy},
    clock::{Clock, SystemClock},
    domain::{DecisionId, Mode, limits, text},
    wire,
};
use job::{FOLDER_VARIABLE, Job};

/// How long what is left of a stopped command has to end by itself.
const GRACE: Duration = Duration::from_secs(10);
const TO_PARK: Duration = Duration::from_secs(2);
const GLANCE: Duration = Duration::from_millis(20);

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

fn exit(status: ExitStatus) -> Exit {
    Exit::Other(
        status
            .code()
            .or(status.signal().map(|signal| 128 + signal))
            .unwrap_or(1) as u8,
    )
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let is_named = args.name.is_some();
    let new_name = || {
        format!(
            "run-{}-{:06x}",
            SystemClock.now().format("%Y%m%d-%H%M%S"),
            rand::random::<u32>() >> 8
        )
    };
    let name = text::exact(
        "--run",
        &text::one_line(&args.name.unwrap_or_else(new_name)),
        limits::NAME,
    )?;
    let preferences = (!args.replay.is_empty())
        .then(|| export::read_preferences(&args.replay))
        .transpose()?;
    let session = session
        .clone()
        .with("YOURCALL_RUN", Some(name.clone()))
        .with("YOURCALL_PROJECT", args.project);
    let client = session.pipeline().await?;
    let place = Place::create(&session, &client.origin(), &name)?;
    let lock = place
        .lock()?
        .with_context(|| format!("the run `{name}` is in progress in another process"))?;
    let change = wire::RunChange {
        mode: args.mode.or(preferences.as_ref().map(|_| Mode::Replay)),
        preferences,
        ..Default::default()
    };
    if change.mode.is_some() {
        let set = RetryPolicy::new(None)
            .persist(async || super::runs::put(&session, &client, &name, &change).await)
            .await;
        set.inspect_err(|_| place.clear(is_named))?;
    }
    let execution = place.job().ok().filter(|_| place.is_parked()).map_or_else(
        || rand::random::<u128>().to_string(),
        |parked| parked.execution,
    );
    let job = Job {
        run: name,
        execution,
        command: args.command,
        folder: std::env::current_dir()?,
        env: session.environment(),
    };
    place.save(&job)?;
    let mut stop = Box::pin(signals::stop());
    loop {
        if let Some(exit) = attempt(&place, &job, &lock, is_named, &mut stop).await? {
            return Ok(exit);
        }
        if !args.no_wait {
            tokio::select! {
                answered = answers(&client, &place) => answered.map(drop)?,
                _ = &mut stop => break,
            }
            note(format_args!("Resuming {}.", job.run));
            continue;
        }
        break;
    }
    note(format_args!(
        "`yourcall worker` resumes {} once it is answered.",
        job.run
    ));
    Ok(Exit::StillOpen)
}

/// For the worker, which gives each start a process of its own so that no command inherits another's lock.
pub async fn resume(place: Place) -> anyhow::Result<Exit> {
    let Some(lock) = place.lock()?.filter(|_| place.is_parked()) else {
        return Ok(Exit::StillOpen);
    };
    let job = place.job()?;
    note(format_args!("Resuming {}.", job.run));
    Ok(
        attempt(&place, &job, &lock, true, &mut Box::pin(signals::stop()))
            .await?
            .unwrap_or(Exit::StillOpen),
    )
}

/// Returns once all that the run waits for is settled. It looks without picking anything up.
async fn answers(client: &Client, place: &Place) -> anyhow::Result<Vec<DecisionId>> {
    let awaited = place.awaited();
    for &id in &awaited {
        client.settled(id, true).await?;
    }
    Ok(awaited)
}

/// Runs the command once. None if it parked.
async fn attempt(
    place: &Place,
    job: &Job,
    lock: &File,
    keep_steps: bool,
    stop: &mut (impl Future<Output = Stop> + Unpin),
) -> anyhow::Result<Option<Exit>> {
    place.begin_attempt()?;
    // The command inherits the lock, so that it is not started twice even if this process is killed.
    rustix::io::fcntl_setfd(lock, rustix::io::FdFlags::empty())?;
    let mut command = Command::new(&job.command[0]);
    command
        .args(&job.command[1..])
        .current_dir(&job.folder)
        .env_clear()
        .envs(&job.env)
        .env(FOLDER_VARIABLE, &place.0);
    let started = command
        .env_remove(STEP_VARIABLE)
        .stdin(Stdio::null())
        .process_group(0)
        .spawn();
    let mut child = started
        .inspect_err(|_| place.clear(keep_steps))
        .map_err(|error| BadInput(anyhow!("cannot start {}: {error}", job.command[0])))?;
    let group = child
        .id()
        .and_then(|id| Pid::from_raw(id as i32))
        .context("the command has no process id")?;
    place.set_group(Some(group))?;
    let (status, stopped_by) = tokio::select! {
        status = child.wait() => (status?, None),
        stop = stop => {
            kill_process_group(group, if stop == Stop::Interrupt { Signal::INT } else { Signal::TERM }).ok();
            tokio::time::timeout(GRACE, child.wait()).await.ok();
            child.start_kill().ok();
            (child.wait().await?, Some(stop))
        }
    };
    let has_parked =
        place.was_stopped() || status.code() == Some(75) && !place.awaited().is_empty();
    if has_parked || stopped_by.is_some() {
        end_group(group).await;
    }
    place.set_group(None)?;
    match stopped_by {
        // A shutdown leaves a resumed run to the worker.
        Some(Stop::Terminate) if place.is_parked() => return Ok(Some(Exit::StillOpen)),
        None if has_parked => {
            place.park()?;
            let awaited: Vec<String> = place.awaited().iter().map(ToString::to_string).collect();
            note(format_args!(
                "{} is parked until {} is answered.",
                job.run,
                awaited.join(", ")
            ));
            return Ok(None);
        }
        _ => {}
    }
    place.clear(keep_steps && !status.success());
    // A process that the command left running must not keep the lock.
    lock.unlock()?;
    if status.success()
        && let Ok(client) = Session::of(job.env.clone()).reader()
    {
        // A run that asked nothing is unknown to the server, and the summary is not worth a failure.
        client
            .post::<wire::Run>(&["runs", &job.run, "finish"], &wire::Nothing {})
            .await
            .ok();
    }
    Ok(Some(exit(status)))
}

/// A parked run holds nothing.
async fn end_group(group: Pid) {
    kill_process_group(group, Signal::TERM).ok();
    let ended = async {
        while test_kill_process_group(group).is_ok() {
            sleep(GLANCE).await;
        }
    };
    if tokio::time::timeout(TO_PARK, ended).await.is_err() {
        kill_process_group(group, Signal::KILL).ok();
    }
}
