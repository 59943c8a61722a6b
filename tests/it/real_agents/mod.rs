//! The real agent programs, each with a home of its own and a scripted model. `.ci/run` installs them
//! in the folder that `AGENT_PROGRAMS` names, and runs these tests through `.ci/loopback`.

mod claude;
mod codex;
mod crowd;
mod keyboard;
mod others;
mod script;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use script::{Script, Turn};

use crate::support::{
    terminal::{BINARY, Running},
    *,
};

/// Ten of these programs can take long to start on two cores. Only a failing test waits this long.
const SLOW: Duration = Duration::from_secs(120);
const KEY: &str = "made-up-key-0123456789-for-tests";
const TASK: &str = "Add the checkout page";

fn port() -> Value {
    json!({"question": "Which port?", "options": ["Kiel", "Hull"]})
}

/// The input of Claude Code's `AskUserQuestion`.
fn own_question() -> Value {
    let options = json!([{"label": "Kiel", "description": "Near"}, {"label": "Hull", "description": "Cheap"}]);
    json!({"questions": [{"question": "Which port?", "header": "Shipping", "multiSelect": false, "options": options}]})
}

/// One agent's home, model and repository.
struct Desk {
    env: HashMap<String, String>,
    home: tempfile::TempDir,
    folder: PathBuf,
    script: Script,
}

impl Desk {
    /// The repository is made if it is not there.
    async fn new(w: &World, repository: &str) -> Self {
        let routes = std::fs::read_to_string("/proc/net/route").unwrap();
        assert!(
            routes.lines().count() <= 1,
            "there is a route out of here: use .ci/loopback"
        );

        let (home, script) = (tempfile::tempdir().unwrap(), Script::start().await);
        let programs = std::env::var("AGENT_PROGRAMS")
            .expect("AGENT_PROGRAMS names the folder of the installed programs");
        let own = Path::new(BINARY).parent().unwrap().display();
        let env = [
            (
                "PATH",
                format!("{own}:{programs}:/usr/local/bin:/usr/bin:/bin"),
            ),
            ("HOME", home.path().display().to_string()),
            ("LANG", "C.UTF-8".to_owned()),
            ("YOURCALL_URL", w.url.clone()),
            ("YOURCALL_TOKEN", w.token_file("ask")),
            ("ANTHROPIC_BASE_URL", script.url.clone()),
            ("ANTHROPIC_API_KEY", KEY.to_owned()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".to_owned()),
            ("DISABLE_AUTOUPDATER", "1".to_owned()),
        ];
        let desk = Self {
            env: env
                .into_iter()
                .map(|(name, value)| (name.to_owned(), value))
                .collect(),
            folder: w
                .file(&format!("{repository}/src/any"))
                .ancestors()
                .nth(2)
                .unwrap()
                .to_owned(),
            home,
            script,
        };
        desk.run("test -d .git || git init -q -b trunk").await;
        desk
    }

    fn start(&self, script: &str) -> Running {
        let script = format!("cd '{}'\n{script}", self.folder.display());
        Running::start("/bin/sh", &["-ec", &script], &self.env)
    }

    async fn run(&self, script: &str) -> String {
        self.start(script).end().await.exits(0).to_owned()
    }

    fn write_at_home(&self, name: &str, text: &str) {
        let path = self.home.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    fn has_file(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    fn claude(&self, flags: &str) -> Running {
        self.start(&format!(
            "exec claude -p '{TASK}' --permission-mode manual {flags} </dev/null"
        ))
    }

    async fn turn(&self) -> Turn {
        let Some(turn) = self.script.next().await else {
            panic!(
                "the model was not called; the decisions are:\n{}",
                self.run("yourcall list --json").await
            );
        };
        // Shown if the test fails.
        let news = turn.news();
        println!(
            "The model was told: {}",
            &news[news.floor_char_boundary(news.len().saturating_sub(600))..]
        );
        turn
    }

    /// The model's next turn, in which it has been told this.
    async fn hears(&self, part: &str) -> Turn {
        let turn = self.turn().await;
        has(&turn.news(), part);
        turn
    }
}

/// As `eventually`, for what waits for one of the programs.
async fn slowly<T>(what: &str, probe: impl AsyncFn() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = probe().await {
            return found;
        }
        assert!(began.elapsed() < SLOW, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

async fn agents(w: &World) -> Vec<Value> {
    json::items(&w.admin().get("/v1/agents").await.is(200)["agents"])
        .cloned()
        .collect()
}

async fn only_agent_is(w: &World, state: &str) -> Value {
    slowly(state, async || {
        let agents = agents(w).await;
        assert!(agents.len() <= 1, "{agents:#?}");
        agents.into_iter().find(|agent| agent["state"] == state)
    })
    .await
}

async fn decision_count(w: &World) -> usize {
    json::count(&w.admin().get("/v1/decisions").await.is(200)["decisions"])
}
