//! `demo`: a sample pipeline that meets two forks, run against the real server.

use std::{net::Ipv4Addr, sync::Arc};

use super::logging::log_to_stderr;
use crate::{
    cli::{
        Exit, Session,
        admin::teams::setup_advice,
        decisions::{display, inbox::submit},
        keyboard::Keyboard,
        session::local_token,
    },
    client::Client,
    client::local_url,
    clock::SystemClock,
    config::{Config, Database},
    domain::{Answer, Mode, Outcome, OutcomeResult, Request, Resolution, Role},
    formats,
    server::{InUse, Server},
    wire::{self, Decision, ErrorCode},
};

const DATABASE: &str = include_str!("demo/database.yaml");
const ROLLOUT: &str = include_str!("demo/rollout.yaml");
const NOTICE: &str = include_str!("demo/notice.yaml");

/// The demo plays two parts: the pipeline, and the person at the terminal.
struct Demo {
    pipeline: Client,
    person: Client,
    keyboard: Keyboard,
    run: String,
}

pub async fn demo(session: &Session) -> anyhow::Result<Exit> {
    let config = session.config()?;
    log_to_stderr(tracing::Level::ERROR, false);
    let server = start_unless_running(&config).await?;
    let url = match (&server, session.var("YOURCALL_URL")) {
        (Some(server), _) => local_url(server.address()),
        (None, Some(url)) => url.parse()?,
        (None, None) => local_url(config.listen),
    };
    announce(server.as_ref(), &config)?;

    let client = |role: Role| Client::new(url.clone(), local_token(&config, role)?, None);
    let demo = Demo {
        pipeline: client(Role::Ask)?,
        person: client(Role::Admin)?,
        keyboard: Keyboard::new(),
        run: format!("demo-{}", hex::encode(rand::random::<[u8; 3]>())),
    };
    let result = demo.play().await;
    if let Some(server) = server {
        server.stop().await;
    }
    result
}

/// Returns `None` if a server already runs on this database.
async fn start_unless_running(config: &Config) -> anyhow::Result<Option<Server>> {
    let mut config = config.clone();
    // Only chat over HTTP needs the configured port. Otherwise any free one will do.
    if !config.has_chat() {
        config.listen = (Ipv4Addr::LOCALHOST, 0).into();
    }
    match Server::start(&config, Arc::new(SystemClock)).await {
        Ok(server) => Ok(Some(server)),
        Err(error) if error.is::<InUse>() => Ok(None),
        Err(error) => Err(error),
    }
}

fn announce(server: Option<&Server>, config: &Config) -> anyhow::Result<()> {
    let how = if server.is_some() {
        "Started a server"
    } else {
        "Using the running server"
    };
    match config.database()? {
        Database::Sqlite(file) => out!("{how} on {}.", file.display()),
        Database::Postgres(_) => out!("{how} on PostgreSQL."),
    }
    if let Some(server) = server
        && let Some(code) = &server.setup_code
    {
        out!("{}", setup_advice(code));
    }
    Ok(())
}

impl Demo {
    async fn play(mut self) -> anyhow::Result<Exit> {
        out!("A sample pipeline will set up an orders service.");
        out!("It only prints its steps, and asks you at each fork.\n");
        step("Read the brief: 40 orders a minute, and an audit trail")?;
        let Some(database) = self.fork(DATABASE).await? else {
            return Ok(Exit::Unanswered);
        };
        set_up_database(&database)?;
        let Some(rollout) = self.fork(ROLLOUT).await? else {
            return Ok(Exit::Unanswered);
        };
        roll_out(&rollout)?;
        self.unattended().await?;

        let query = wire::ListQuery {
            run: Some(self.run),
            ..Default::default()
        };
        let log = self.person.decisions(query).await?;
        out!("\nDecision log\n{}", display::log(&log));
        out!("\nNext: run `yourcall serve`, and ask from a script of your own:\n");
        out!("    yourcall ask \"Ship today?\" -o Yes -o No --recommend 1\n");
        out!("Answer with `yourcall inbox`, or in chat: see docs/slack.md and docs/discord.md.");
        Ok(Exit::Done)
    }

    async fn ask(&self, yaml: &str) -> anyhow::Result<Decision> {
        let request = Request {
            run: Some(self.run.clone()),
            ..formats::read_request(yaml.as_bytes())?
        };
        Ok(self.pipeline.ask(&request).await?)
    }

    /// Two more forks, at which nobody needs to be asked.
    async fn unattended(&self) -> anyhow::Result<()> {
        out!("\nThe rest runs in express mode. A second agent needs to know the database.");
        let express = wire::RunChange {
            mode: Some(Mode::Express),
            ..Default::default()
        };
        self.pipeline.change_run(&self.run, &express).await?;
        out!("{}", display::summary(&self.ask(DATABASE).await?));

        out!("\nThe release notes need a home.");
        let taken = self.ask(NOTICE).await?;
        out!("{}", display::summary(&taken));
        step("Publish to the wiki, which this sample pretends is down")?;
        let failed = Outcome {
            round: taken.round,
            result: OutcomeResult::Failed,
            detail: Some("The wiki is down".to_owned()),
        };
        let fallback = self.pipeline.report_outcome(taken.id, &failed).await?;
        out!("{}", display::summary(&fallback));
        step("Write RELEASE_NOTES.md")
    }

    /// Asks, and returns the answer from whichever comes first: the terminal or chat.
    /// Returns `None` if the question was withdrawn.
    async fn fork(&mut self, yaml: &str) -> anyhow::Result<Option<Resolution>> {
        let asked = self.ask(yaml).await?;
        out!("\n{}\n", display::question(&asked));
        for delivery in &asked.delivery {
            out!("You can also answer in {}.", delivery.channel);
        }
        let mut resumed = std::pin::pin!(self.pipeline.pick_up_when_settled(asked.id));
        let settled = tokio::select! {
            biased;
            typed = at_the_terminal(&self.person, &mut self.keyboard, &asked) => {
                typed?;
                resumed.await?
            }
            _ = tokio::signal::ctrl_c() => {
                out!("");
                // A sample question should not be left waiting for the team.
                self.pipeline.cancel(asked.id).await?
            }
            settled = &mut resumed => {
                out!("");
                settled?
            }
        };
        out!("{}\n", display::summary(&settled));
        if let Some(note) = settled
            .resolution
            .as_ref()
            .and_then(|resolution| resolution.note.as_ref())
        {
            step(&format!("Pass on your note: “{note}”"))?;
        }
        Ok(settled.resolution)
    }
}

fn set_up_database(answer: &Resolution) -> anyhow::Result<()> {
    match answer.option.as_deref() {
        Some("postgresql") => {
            step("Add a PostgreSQL container to compose.yaml")?;
            step("Schedule a nightly pg_dump")
        }
        Some("sqlite") => {
            step("Create orders.db beside the service")?;
            step("Skip the database container")
        }
        _ => step(&format!(
            "Hand your instruction to the coding agent: “{}”",
            answer.text()
        )),
    }
}

fn roll_out(answer: &Resolution) -> anyhow::Result<()> {
    match answer.option.as_deref() {
        Some("canary") => {
            step("Send 5% of orders to the new service")?;
            step("Watch errors for an hour, then send the rest")
        }
        Some("all") => step("Switch every order to the new service now"),
        Some("staging") => step("Deploy to staging, and leave production alone"),
        _ => step(&format!(
            "Put your plan in the release notes: “{}”",
            answer.text()
        )),
    }
}

fn step(what: &str) -> anyhow::Result<()> {
    out!("  ▸ {what}");
    Ok(())
}

/// Prompts until the decision is settled.
async fn at_the_terminal(
    person: &Client,
    keyboard: &mut Keyboard,
    asked: &Decision,
) -> anyhow::Result<()> {
    loop {
        let prompt = "Your call (a number, your own words, or Enter for the ★):";
        let Some(typed) = keyboard.prompt(prompt).await? else {
            out!("End of input, so the ★ is taken.");
            return take_the_star(person, asked).await;
        };
        if typed.is_empty() {
            out!("The ★ is taken.");
            return take_the_star(person, asked).await;
        }
        if submit(person, asked, &typed).await?.is_some() {
            return Ok(());
        }
    }
}

async fn take_the_star(person: &Client, asked: &Decision) -> anyhow::Result<()> {
    match person.answer(asked, Answer::Defaults).await {
        Err(error) if !error.has_code(ErrorCode::AlreadySettled) => Err(error.into()),
        _ => Ok(()),
    }
}
