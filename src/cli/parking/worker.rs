//! `worker`: resumes this machine's parked runs as their answers come, and may take plans' jobs too.

use std::{collections::HashSet, fs, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{process::Command, time::sleep};

use super::{RunFolder, folder, wait_for_answers};
use crate::{
    cli::{Exit, Session, output::join, plan},
    domain::{DecisionId, State},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const PAUSE_AFTER_SUCCESS: Duration = Duration::from_millis(100);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// Resume the runs that are answered now, and exit when they have ended or parked again
    #[arg(long)]
    once: bool,
    /// List the parked runs, and resume none
    #[arg(long, conflicts_with = "once")]
    list: bool,
    /// Also take launched plans and accepted research, and run this shell command for each, with
    /// YOURCALL_BRIEF (a file), YOURCALL_RUN and YOURCALL_JOB set
    #[arg(long, value_name = "COMMAND", conflicts_with = "list")]
    exec: Option<String>,
    /// The project whose plans --exec takes [default: those with no project]
    #[arg(long, env = "YOURCALL_PROJECT")]
    project: Option<String>,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    if args.list {
        return list(session);
    }
    let Some(command) = args.exec else {
        return if args.once {
            resume_answered(session).await
        } else {
            keep_resuming(session).await
        };
    };
    let working = plan::work::run(session, command, args.project, args.once);
    if args.once {
        working.await?;
        return resume_answered(session).await;
    }
    tokio::select! {
        exit = working => exit,
        exit = keep_resuming(session) => exit,
    }
}

fn parked_runs(session: &Session) -> anyhow::Result<Vec<RunFolder>> {
    let Ok(entries) = fs::read_dir(folder::root(session)?) else {
        return Ok(Vec::new());
    };
    let folders = entries.flatten().map(|entry| RunFolder(entry.path()));
    Ok(folders.filter(RunFolder::is_parked).collect())
}

#[derive(serde::Serialize)]
struct Parked {
    run: String,
    waits_for: Vec<DecisionId>,
    command: Vec<String>,
}

impl Parked {
    fn line(&self) -> String {
        let awaited = join(&self.waits_for, ",");
        format!("{}  {awaited}  {}", self.run, self.command.join(" "))
    }
}

fn list(session: &Session) -> anyhow::Result<Exit> {
    let mut all = Vec::new();
    for folder in parked_runs(session)? {
        let job = folder.job()?;
        all.push(Parked {
            run: job.run,
            waits_for: folder.awaited(),
            command: job.command,
        });
    }
    session.print(&all, |all| join(all.iter().map(Parked::line), "\n"))
}

async fn resume_answered(session: &Session) -> anyhow::Result<Exit> {
    let mut tasks = FuturesUnordered::new();
    for folder in parked_runs(session)? {
        tasks.push(async move { (resume(&folder, IfOpen::Skip).await, folder) });
    }
    let mut exit = Exit::Done;
    while let Some((result, folder)) = tasks.next().await {
        if let Err(error) = result {
            report(&folder, &error);
            exit = Exit::Error;
        }
    }
    Ok(exit)
}

/// Keeps one task for each parked run, until the process is stopped.
async fn keep_resuming(session: &Session) -> anyhow::Result<Exit> {
    let mut watched = HashSet::new();
    let mut tasks = FuturesUnordered::new();
    loop {
        for folder in parked_runs(session)? {
            if watched.insert(folder.clone()) {
                tasks.push(resume_then_pause(folder));
            }
        }
        let mut next_look = std::pin::pin!(sleep(LOOK_EVERY));
        loop {
            tokio::select! {
                Some(folder) = tasks.next() => watched.remove(&folder),
                () = &mut next_look => break,
            };
        }
    }
}

async fn resume_then_pause(folder: RunFolder) -> RunFolder {
    match resume(&folder, IfOpen::Wait).await {
        Ok(()) => sleep(PAUSE_AFTER_SUCCESS).await,
        Err(error) => {
            report(&folder, &error);
            sleep(PAUSE_AFTER_FAILURE).await;
        }
    }
    folder
}

fn report(folder: &RunFolder, error: &anyhow::Error) {
    note!("Cannot resume the run in {}: {error:#}", folder.0.display());
}

/// What to do with a run that still waits for an answer.
#[derive(Clone, Copy, PartialEq)]
enum IfOpen {
    Wait,
    Skip,
}

/// Starts the run once more when it has its answers, unless another process has it.
async fn resume(folder: &RunFolder, if_open: IfOpen) -> anyhow::Result<()> {
    if folder.lock()?.is_none() {
        return Ok(());
    }
    let job = folder.job()?;
    let client = Session::from_environment(job.env).pipeline().await?;
    if if_open == IfOpen::Skip {
        for id in folder.awaited() {
            if client.peek(id).await?.state == State::Open {
                return Ok(());
            }
        }
    }
    // Another process may have resumed it meanwhile, and it may have parked on something else.
    if wait_for_answers(&client, folder).await? == folder.awaited() {
        let status = Command::new(std::env::current_exe()?)
            .arg("resume")
            .arg(&folder.0)
            .status()
            .await?;
        if !folder.is_parked() {
            note!("{} ended with {status}.", job.run);
        }
    }
    Ok(())
}
