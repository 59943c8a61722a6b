//! `worker`: resumes this machine's parked runs as their answers come.

use std::{collections::HashSet, fs, time::Duration};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::{process::Command, time::sleep};

use super::{
    Place, answers,
    job::{self, Job},
};
use crate::{
    cli::{Exit, Session, output::note},
    domain::{DecisionId, State},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);
const AFTER_A_FAILURE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct Args {
    /// Resume the runs that are answered now, and exit when they have ended or parked again
    #[arg(long)]
    once: bool,
    /// List the parked runs, and resume none
    #[arg(long, conflicts_with = "once")]
    list: bool,
}

fn parked(session: &Session) -> anyhow::Result<Vec<Place>> {
    let places = fs::read_dir(job::root(session)?)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| Place(entry.path()));
    Ok(places.filter(Place::is_parked).collect())
}

#[derive(serde::Serialize)]
struct Parked {
    run: String,
    waits_for: Vec<DecisionId>,
    command: Vec<String>,
}

impl Parked {
    fn line(&self) -> String {
        let awaited: Vec<String> = self.waits_for.iter().map(ToString::to_string).collect();
        format!(
            "{}  {}  {}",
            self.run,
            awaited.join(","),
            self.command.join(" ")
        )
    }
}

pub async fn run(session: &Session, Args { once, list }: Args) -> anyhow::Result<Exit> {
    if list {
        let entry = |place: Place| {
            let Job { run, command, .. } = place.job()?;
            anyhow::Ok(Parked {
                run,
                waits_for: place.awaited(),
                command,
            })
        };
        let all = parked(session)?
            .into_iter()
            .map(entry)
            .collect::<anyhow::Result<Vec<_>>>()?;
        return session.print(&all, |all| {
            all.iter().map(Parked::line).collect::<Vec<_>>().join("\n")
        });
    }
    let (mut tended, mut tasks, mut exit) = (HashSet::new(), FuturesUnordered::new(), Exit::Done);
    let task = async |place: Place| {
        let result = tend(&place, once).await;
        if let Err(error) = &result {
            note(format_args!(
                "Cannot resume the run in {}: {error:#}",
                place.0.display()
            ));
        }
        if !once {
            sleep(if result.is_ok() {
                LOOK_EVERY / 10
            } else {
                AFTER_A_FAILURE
            })
            .await;
        }
        (place, result.is_ok())
    };
    loop {
        tasks.extend(
            parked(session)?
                .into_iter()
                .filter(|place| tended.insert(place.clone()))
                .map(task),
        );
        let next_look = sleep(LOOK_EVERY);
        tokio::pin!(next_look);
        loop {
            tokio::select! {
                Some((place, is_ok)) = tasks.next() => {
                    tended.remove(&place);
                    exit = if is_ok { exit } else { Exit::Error };
                }
                () = &mut next_look, if !once => break,
                else => return Ok(exit),
            }
        }
    }
}

/// Waits for the run's answers, unless `at_once`, and starts it once more.
async fn tend(place: &Place, at_once: bool) -> anyhow::Result<()> {
    if place.lock()?.is_none() {
        return Ok(());
    }
    let job = place.job()?;
    let client = Session::of(job.env).pipeline().await?;
    for id in place.awaited().into_iter().filter(|_| at_once) {
        if client.peek(id).await?.state == State::Open {
            return Ok(());
        }
    }
    // Another process may have resumed it meanwhile, and it may have parked on something else.
    if answers(&client, place).await? == place.awaited() {
        let status = Command::new(std::env::current_exe()?)
            .arg("resume")
            .arg(&place.0)
            .status()
            .await?;
        if !place.is_parked() {
            note(format_args!("{} ended with {status}.", job.run));
        }
    }
    Ok(())
}
