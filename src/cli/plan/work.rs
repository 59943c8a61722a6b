//! `worker --exec`: takes a project's launches and research, and runs a local command for each.

use std::{
    io::{self, Write},
    process::Stdio,
    time::Duration,
};

use anyhow::Context;
use futures_util::{StreamExt, future::join, stream::FuturesUnordered};
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;

use super::tail::{self, Tail};
use crate::{
    cli::{Exit, Session, parking::status_of, signals},
    client::{Client, RetryPolicy},
    domain::text,
    wire,
};

const POLL_SECONDS: u64 = 30;
/// How long output is still read after the command has ended, and a stopped command is waited for.
const GRACE: Duration = Duration::from_secs(2);
/// How long a worker that is stopping tries to report.
const LAST_REPORT: Duration = Duration::from_secs(10);
/// What a shell reports for a command that it cannot start.
const CANNOT_START: u8 = 127;

struct Worker<'a> {
    session: &'a Session,
    client: Client,
    command: String,
    project: Option<String>,
    stopping: CancellationToken,
}

/// Takes jobs until it is stopped or, with `once`, only one that waits now.
pub async fn run(
    session: &Session,
    command: String,
    project: Option<String>,
    once: bool,
) -> anyhow::Result<Exit> {
    let client = session.pipeline().await?;
    let worker = Worker {
        session,
        client,
        command,
        project,
        stopping: CancellationToken::new(),
    };
    let (stop, stopping) = (signals::stop(), worker.stopping.clone());
    tokio::spawn(async move {
        stop.await;
        stopping.cancel();
    });
    if once {
        if let Some((claim, work)) = worker.claim(0).await? {
            worker.carry_out(claim, work).await;
        }
        return Ok(Exit::Done);
    }
    note!(
        "Listening for the plans of {}.",
        worker.project.as_deref().unwrap_or("no project")
    );
    let mut running = FuturesUnordered::new();
    let mut claiming = Box::pin(worker.claim(POLL_SECONDS));
    let result = loop {
        tokio::select! {
            claimed = &mut claiming => {
                match claimed {
                    Ok(Some((claim, work))) => running.push(worker.carry_out(claim, work)),
                    Ok(None) => {}
                    Err(error) => break Err(error),
                }
                claiming = Box::pin(worker.claim(POLL_SECONDS));
            }
            Some(()) = running.next() => {}
            () = worker.stopping.cancelled() => break Ok(Exit::Done),
        }
    };
    drop(claiming);
    while running.next().await.is_some() {}
    result
}

impl Worker<'_> {
    /// Only the names of its variables leave the machine.
    async fn claim(&self, wait: u64) -> anyhow::Result<Option<(String, wire::Work)>> {
        let mut variables: Vec<String> = self.session.environment().into_keys().collect();
        variables.retain(|name| {
            text::variable_names(name).eq([name.as_str()]) && self.session.var(name).is_some()
        });
        let claim = wire::Claim {
            project: self.project.clone(),
            worker: rustix::system::uname()
                .nodename()
                .to_string_lossy()
                .into_owned(),
            claim: format!("{:016x}", rand::random::<u64>()),
            variables,
            wait,
        };
        let claimed = RetryPolicy::new(None)
            .in_contact()
            .persist(|| self.client.claim_work(&claim))
            .await?;
        Ok(claimed.work.map(|work| (claim.claim, work)))
    }

    async fn carry_out(&self, claim: String, work: wire::Work) {
        note!("Starting {} for {}.", kind(&work), work.plan);
        let (status, output) = self
            .execute(&work)
            .await
            .unwrap_or_else(|error| (CANNOT_START, format!("{error:#}")));
        note!(
            "The {} for {} ended with status {status}.",
            kind(&work),
            work.plan
        );
        let report = wire::WorkReport {
            claim,
            status,
            output: text::mask(&output),
        };
        let mut retries = RetryPolicy::new(None).in_contact();
        let out_of_time = async {
            self.stopping.cancelled().await;
            tokio::time::sleep(LAST_REPORT).await;
        };
        tokio::select! {
            sent = retries.persist(|| self.client.report_work(work.plan, &report)) => {
                if let Err(error) = sent {
                    note!("That could not be reported: {error}.");
                }
            }
            () = out_of_time => note!("That could not be reported in time."),
        }
    }

    /// The plan reaches the command only as a file, so it is never read as shell code.
    async fn execute(&self, work: &wire::Work) -> anyhow::Result<(u8, String)> {
        let mut brief = tempfile::Builder::new()
            .prefix("brief-")
            .suffix(".md")
            .tempfile()?;
        brief.write_all(work.brief.as_bytes())?;
        let mut child = Command::new("/bin/sh")
            .args(["-c", &self.command])
            .envs(self.session.environment())
            .envs(self.project.iter().map(|name| ("YOURCALL_PROJECT", name)))
            .env("YOURCALL_BRIEF", brief.path())
            .env("YOURCALL_RUN", &work.run)
            .env("YOURCALL_JOB", kind(work))
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .context("cannot start the command")?;
        let group = child
            .id()
            .and_then(|id| Pid::from_raw(id as i32))
            .context("the command has no process id")?;
        let secrets = tail::secrets(&self.session.environment(), &work.brief);
        let (mut printed, mut complaints) = (Tail::default(), Tail::default());
        let reading = join(
            printed.relay(child.stdout.take().expect("piped"), io::stdout(), &secrets),
            complaints.relay(child.stderr.take().expect("piped"), io::stderr(), &secrets),
        );
        let ended = CancellationToken::new();
        let waiting = async {
            if self
                .stopping
                .run_until_cancelled(child.wait())
                .await
                .is_none()
            {
                kill_process_group(group, Signal::TERM).ok();
                tokio::time::timeout(GRACE, child.wait()).await.ok();
                kill_process_group(group, Signal::KILL).ok();
            }
            let status = child.wait().await;
            ended.cancel();
            status
        };
        // A process that the command leaves running may hold the pipe open for good.
        let reading = async {
            let too_late = async {
                ended.cancelled().await;
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! { _ = reading => {}, () = too_late => {} }
        };
        let (status, ()) = tokio::join!(waiting, reading);
        let status = status_of(status?);
        let mut output = printed.into_text();
        if status != 0 {
            output += &complaints.into_text();
        }
        Ok((status, output))
    }
}

fn kind(work: &wire::Work) -> &'static str {
    if work.is_research {
        "research"
    } else {
        "launch"
    }
}
