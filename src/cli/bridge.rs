//! `bridge rstack`: posts the pending items of RStack's decision queues, and writes their answers back.
//!
//! It keeps nothing of its own. An item's `request_id` finds its decision again after a restart.

use std::{
    collections::{HashMap, HashSet},
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow, ensure};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::{BadInput, Exit, Session, decisions, output::note};
use crate::{
    client::Client,
    clock::{Clock, SystemClock},
    domain::State,
    formats::{
        files,
        rstack::{PREFIX, Queue},
    },
    wire,
};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// RStack's own figures.
const LOCK_STALE: Duration = Duration::from_secs(10);
const LOCK_RETRY: Duration = Duration::from_millis(25);
const LOCK_PATIENCE: Duration = Duration::from_secs(15);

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

fn queues(folder: &Path, state: Option<String>) -> Vec<PathBuf> {
    let states = [
        folder.to_owned(),
        folder.join(state.as_deref().unwrap_or(".rstack")),
    ];
    let runs = states
        .iter()
        .flat_map(|state| fs::read_dir(state.join("runs")))
        .flatten()
        .flatten()
        .map(|run| run.path());
    let mut found: Vec<PathBuf> = runs
        .chain([folder.to_owned()])
        .map(|run| run.join("decisions.json"))
        .filter(|it| it.is_file())
        .collect();
    found.sort();
    found.dedup();
    found
}

pub async fn run(session: &Session, Args { folder, once, .. }: Args) -> anyhow::Result<Exit> {
    let folder = folder
        .canonicalize()
        .with_context(|| folder.display().to_string())
        .map_err(BadInput)?;
    let (client, project) = (session.pipeline().await?, session.var("YOURCALL_PROJECT"));
    let mut bridge = Bridge {
        client,
        project,
        given_up: HashSet::new(),
        idle: HashMap::new(),
    };
    let mut said = Vec::new();
    loop {
        let (found, mut problems) = (queues(&folder, session.var("RSTACK_STATE_DIR")), Vec::new());
        for path in &found {
            problems.extend(
                bridge
                    .sync(path)
                    .await
                    .err()
                    .map(|error| format!("{}: {error:#}", path.display())),
            );
        }
        problems.extend(
            found
                .is_empty()
                .then(|| format!("There is no decisions.json under {} yet.", folder.display())),
        );
        problems
            .iter()
            .filter(|it| !said.contains(*it))
            .for_each(|it| note(format_args!("{it}")));
        if once {
            return Ok(if problems.is_empty() || found.is_empty() {
                Exit::Done
            } else {
                Exit::Error
            });
        }
        said = problems;
        sleep(LOOK_EVERY).await;
    }
}

fn read(path: &Path, project: Option<String>) -> anyhow::Result<(Queue, String)> {
    let (text, folder) = (
        files::read_if_there(path)?.context("it is gone")?,
        path.parent().and_then(Path::file_name).unwrap_or_default(),
    );
    Ok((
        Queue::read(&text, &folder.to_string_lossy(), project)?,
        text,
    ))
}

impl Bridge {
    async fn sync(&mut self, path: &Path) -> anyhow::Result<()> {
        let (queue, text) = read(path, self.project.clone())?;
        if self.idle.get(path) == Some(&text) {
            return Ok(());
        }
        let query = wire::ListQuery {
            state: Some(State::Open),
            run: Some(queue.run.clone()),
            ..Default::default()
        };
        let open = decisions::all(&self.client, query)
            .await?
            .into_iter()
            .filter(|it| it.request.project == self.project);
        let mut open: HashMap<String, wire::Decision> = open
            .filter_map(|it| Some((it.request.request_id.clone()?, it)))
            .collect();
        let pending = queue.pending();
        let mut refusal = None;
        for (index, request) in &pending {
            let id = request.request_id.clone().unwrap_or_default();
            if open.remove(&id).is_some() || self.given_up.contains(&id) {
                continue;
            }

            match self.client.ask(request).await {
                Ok(decision) if decision.state == State::Open => {
                    note(format_args!("{} asks: {}", decision.id, request.question))
                }
                Ok(decision) if decision.resolution.is_some() => {
                    write_back(path, &decision).await?
                }
                Ok(decision) => {
                    note(format_args!(
                        "{} is {}, so its item stays pending in RStack.",
                        decision.id, decision.state
                    ));
                    self.given_up.insert(id);
                }
                Err(error) if error.is_transient() => return Err(error.into()),
                Err(error) => {
                    refusal = Some(anyhow!("item {} cannot be asked: {error}", index + 1));
                    self.given_up.insert(id);
                }
            }
        }
        for (_, decision) in open.into_iter().filter(|(id, _)| id.starts_with(PREFIX)) {
            self.client.cancel(decision.id).await?;
            note(format_args!(
                "{} is withdrawn, as its item is no longer pending.",
                decision.id
            ));
        }
        if pending.is_empty() {
            self.idle.insert(path.to_owned(), text);
        }
        refusal.map_or(Ok(()), Err)
    }
}

/// The file is read again under the lock, so that nothing of RStack's is lost, and no item is resolved twice.
async fn write_back(path: &Path, decision: &wire::Decision) -> anyhow::Result<()> {
    let lock = Lock::take(path).await?;
    if let Some(resolved) = read(path, decision.request.project.clone())?
        .0
        .resolved(decision, SystemClock.now())
    {
        ensure!(lock.is_ours(), "RStack took the lock over");
        files::replace(path, &resolved)?;
        note(format_args!("{} is written back.", decision.id));
    }
    Ok(())
}

/// RStack's lock: a file beside the queue, made exclusively, which counts as stale after a while.
struct Lock {
    path: PathBuf,
    contents: String,
}

impl Lock {
    async fn take(file: &Path) -> anyhow::Result<Self> {
        let (path, began) = (file.with_added_extension("lock"), Instant::now());
        loop {
            match fs::File::create_new(&path) {
                Ok(mut lock) => {
                    let token = format!("{:032x}", rand::random::<u128>());
                    let contents =
                        json!({"pid": std::process::id(), "ts": SystemClock.now().timestamp_millis(), "token": token})
                            .to_string();
                    lock.write_all(contents.as_bytes())?;
                    return Ok(Self { path, contents });
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).context("cannot make its lock"),
            }
            if fs::metadata(&path)
                .and_then(|it| it.modified())
                .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > LOCK_STALE))
            {
                fs::remove_file(&path).ok();
            }
            ensure!(began.elapsed() < LOCK_PATIENCE, "RStack holds its lock");
            sleep(LOCK_RETRY).await;
        }
    }

    fn is_ours(&self) -> bool {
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
