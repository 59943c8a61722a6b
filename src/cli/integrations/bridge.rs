//! `bridge rstack`: posts the pending items of RStack's decision queues, and writes their answers
//! back.
//!
//! It keeps nothing of its own. An item's `request_id` finds its decision again after a restart.

use std::{
    collections::{HashMap, HashSet},
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use tokio::time::sleep;

use super::rstack_lock::Lock;
use crate::{
    cli::{BadInput, Exit, Session},
    client::Client,
    clock::{Clock, SystemClock},
    domain::State,
    formats::{
        files,
        rstack::{PREFIX, Queue},
    },
    wire::{self, Decision},
};

const LOOK_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, clap::ValueEnum)]
enum Tool {
    Rstack,
}

#[derive(clap::Args)]
pub struct Args {
    tool: Tool,
    /// The project's folder, its .rstack folder, or one run's
    folder: PathBuf,
    /// Make one pass, and exit
    #[arg(long)]
    once: bool,
}

struct Bridge {
    client: Client,
    project: Option<String>,
    /// The requests that were refused or withdrawn, which stay pending in RStack.
    given_up: HashSet<String>,
    /// What each queue held when it was last found with nothing to do.
    idle: HashMap<PathBuf, String>,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let folder = args
        .folder
        .canonicalize()
        .with_context(|| args.folder.display().to_string())
        .map_err(BadInput)?;
    let state_folder = session.var("RSTACK_STATE_DIR");
    let mut bridge = Bridge {
        client: session.pipeline().await?,
        project: session.var("YOURCALL_PROJECT"),
        given_up: HashSet::new(),
        idle: HashMap::new(),
    };
    let mut said = Vec::new();
    loop {
        let queues = find_queues(&folder, state_folder.as_deref().unwrap_or(".rstack"));
        let mut problems = Vec::new();
        for path in &queues {
            if let Err(error) = bridge.sync(path).await {
                problems.push(format!("{}: {error:#}", path.display()));
            }
        }
        let has_failed = !problems.is_empty();
        if queues.is_empty() {
            problems.push(format!(
                "There is no decisions.json under {} yet.",
                folder.display()
            ));
        }
        for problem in &problems {
            if !said.contains(problem) {
                note!("{problem}");
            }
        }
        if args.once {
            return Ok(if has_failed { Exit::Error } else { Exit::Done });
        }
        said = problems;
        sleep(LOOK_EVERY).await;
    }
}

/// `folder` may be a project's, RStack's own folder within that, or one run's.
fn find_queues(folder: &Path, state_folder: &str) -> Vec<PathBuf> {
    let mut runs = vec![folder.to_owned()];
    for state in [folder.to_owned(), folder.join(state_folder)] {
        if let Ok(entries) = fs::read_dir(state.join("runs")) {
            runs.extend(entries.flatten().map(|entry| entry.path()));
        }
    }
    let mut queues: Vec<PathBuf> = runs
        .iter()
        .map(|run| run.join("decisions.json"))
        .filter(|queue| queue.is_file())
        .collect();
    queues.sort();
    queues.dedup();
    queues
}

fn read_text(path: &Path) -> anyhow::Result<String> {
    files::read_if_there(path)?.context("it is gone")
}

fn parse_queue(path: &Path, text: &str, project: Option<String>) -> anyhow::Result<Queue> {
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default();
    Queue::read(text, &folder.to_string_lossy(), project)
}

impl Bridge {
    /// Asks the queue's pending items, writes their answers back, and withdraws what is no longer
    /// pending.
    async fn sync(&mut self, path: &Path) -> anyhow::Result<()> {
        let text = read_text(path)?;
        if self.idle.get(path) == Some(&text) {
            return Ok(());
        }
        let queue = parse_queue(path, &text, self.project.clone())?;
        let mut open = self.open_decisions(&queue.run).await?;
        let pending = queue.pending();
        let mut result = Ok(());
        for (index, request) in &pending {
            let id = request.request_id.clone().unwrap_or_default();
            if open.remove(&id).is_some() || self.given_up.contains(&id) {
                continue;
            }
            match self.client.ask(request).await {
                Ok(decision) if decision.state == State::Open => {
                    note!("{} asks: {}", decision.id, request.question);
                }
                Ok(decision) if decision.resolution.is_some() => {
                    write_back(path, &decision).await?;
                }
                Ok(Decision {
                    id: decision,
                    state,
                    ..
                }) => {
                    note!("{decision} is {state}, so its item stays pending in RStack.");
                    self.given_up.insert(id);
                }
                Err(error) if error.is_transient() => return Err(error.into()),
                Err(error) => {
                    result = Err(anyhow!("item {} cannot be asked: {error}", index + 1));
                    self.given_up.insert(id);
                }
            }
        }
        for Decision { id, .. } in open.into_values() {
            self.client.cancel(id).await?;
            note!("{id} is withdrawn, as its item is no longer pending.");
        }
        if pending.is_empty() {
            self.idle.insert(path.to_owned(), text);
        }
        result
    }

    /// The open decisions that a bridge asked for this run, by their `request_id`.
    async fn open_decisions(&self, run: &str) -> anyhow::Result<HashMap<String, Decision>> {
        let query = wire::ListQuery {
            state: Some(State::Open),
            run: Some(run.to_owned()),
            ..Default::default()
        };
        let mut open = HashMap::new();
        for decision in self.client.decisions(query).await? {
            if let Some(id) = &decision.request.request_id
                && id.starts_with(PREFIX)
                && decision.request.project == self.project
            {
                open.insert(id.clone(), decision);
            }
        }
        Ok(open)
    }
}

/// The file is read again under the lock, so that nothing of RStack's is lost, and no item is
/// resolved twice.
async fn write_back(path: &Path, decision: &Decision) -> anyhow::Result<()> {
    let lock = Lock::take(path).await?;
    let queue = parse_queue(path, &read_text(path)?, decision.request.project.clone())?;
    if let Some(resolved) = queue.resolved(decision, SystemClock.now()) {
        ensure!(lock.is_ours(), "RStack took the lock over");
        files::replace(path, &resolved)?;
        note!("{} is written back.", decision.id);
    }
    Ok(())
}
