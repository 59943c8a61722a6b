//! `demo`: a sample pipeline that meets two forks, run against the real server.

use std::sync::Arc;

use super::{
    Exit, Session, admin, decisions,
    inbox::{Keyboard, submit},
    output,
    serve::log_to_stderr,
    session::{local_token, local_url},
};
use crate::{
    client::Client,
    clock::SystemClock,
    config::Database,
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

pub async fn run(session: &Session) -> anyhow::Result<Exit> {
    let config = session.config()?;
    log_to_stderr(tracing::Level::ERROR, false);
    // Only chat over HTTP needs the configured port.
    let mut own = config.clone();
    if !config.has_chat() {
        own.listen = ([127, 0, 0, 1], 0).into();
    }
    let server = match Server::start(&own, Arc::new(SystemClock)).await {
        Err(error) if error.is::<InUse>() => None,
        started => Some(started?),
    };
    let url = match (&server, session.var("YOURCALL_URL")) {
        (Some(server), _) => local_url(server.address()),
        (None, Some(url)) => url.parse()?,
        (None, None) => local_url(config.listen),
    };
    let how = if server.is_some() {
        "Started a server"
    } else {
        "Using the running server"
    };
    match config.database()? {
        Database::Sqlite(file) => out!("{how} on {}.", file.display()),
        Database::Postgres(_) => out!("{how} on PostgreSQL."),
    }
    if let Some(code) = server
        .as_ref()
        .and_then(|server| server.setup_code.as_ref())
    {
        out!("{}", admin::setup_advice(code));
    }

    let client = |role: Role| Client::new(url.clone(), local_token(&config, role)?, None);
    let run = format!("demo-{:06x}", rand::random::<u32>() >> 8);
    let result = Demo {
        pipeline: client(Role::Ask)?,
        person: client(Role::Admin)?,
        keyboard: Keyboard::new(),
        run,
    }
    .play()
    .await;
    if let Some(server) = server {
        server.stop().await;
    }
    result
}

impl Demo {
    async fn play(mut self) -> anyhow::Result<Exit> {
        out!(
            "A sample pipeline will set up an orders service.\nIt only prints its steps, and asks you at each fork.\n"
        );
        step("Read the brief: 40 orders a minute, and an audit trail")?;
        let Some(database) = self.fork(DATABASE).await? else {
            return Ok(Exit::Unanswered);
        };
        match database.option.as_deref() {
            Some("postgresql") => [
                "Add a PostgreSQL container to compose.yaml",
                "Schedule a nightly pg_dump",
            ]
            .into_iter()
            .try_for_each(step)?,
            Some("sqlite") => [
                "Create orders.db beside the service",
                "Skip the database container",
            ]
            .into_iter()
            .try_for_each(step)?,
            _ => step(&format!(
                "Hand your instruction to the coding agent: “{}”",
                database.text()
            ))?,
        }

        let Some(rollout) = self.fork(ROLLOUT).await? else {
            return Ok(Exit::Unanswered);
        };
        match rollout.option.as_deref() {
            Some("canary") => [
                "Send 5% of orders to the new service",
                "Watch errors for an hour, then send the rest",
            ]
            .into_iter()
            .try_for_each(step)?,
            Some("all") => step("Switch every order to the new service now")?,
            Some("staging") => step("Deploy to staging, and leave production alone")?,
            _ => step(&format!(
                "Put your plan in the release notes: “{}”",
                rollout.text()
            ))?,
        }

        self.unattended().await?;
        let log = decisions::all(
            &self.person,
            wire::ListQuery {
                run: Some(self.run),
                ..Default::default()
            },
        )
        .await?;
        out!("\nDecision log\n{}", output::log(&log));
        out!("\nNext: run `yourcall serve`, and ask from a script of your own:\n");
        out!("    yourcall ask \"Ship today?\" -o Yes -o No --recommend 1\n");
        out!("Answer with `yourcall inbox`, or in chat: see docs/slack.md and docs/discord.md.");
        Ok(Exit::Done)
    }

    async fn ask(&self, yaml: &str) -> anyhow::Result<Decision> {
        Ok(self
            .pipeline
            .ask(&Request {
                run: Some(self.run.clone()),
                ..formats::read_request(yaml.as_bytes())?
            })
            .await?)
    }

    /// Two more forks, at which nobody needs to be asked.
    async fn unattended(&self) -> anyhow::Result<()> {
        out!("\nThe rest runs in express mode. A second agent needs to know the database.");
        let express = wire::RunChange {
            mode: Some(Mode::Express),
            ..Default::default()
        };
        self.pipeline
            .put::<wire::Run>(&["runs", &self.run], &express)
            .await?;
        out!("{}", decisions::summary(&self.ask(DATABASE).await?));

        out!("\nThe release notes need a home.");
        let taken = self.ask(NOTICE).await?;
        out!("{}", decisions::summary(&taken));
        step("Publish to the wiki, which this sample pretends is down")?;
        let failed = Outcome {
            round: taken.round,
            result: OutcomeResult::Failed,
            detail: Some("The wiki is down".to_owned()),
        };
        let fallback = self.pipeline.act(taken.id, "outcome", &failed).await?;
        out!("{}", decisions::summary(&fallback));
        step("Write RELEASE_NOTES.md")
    }

    /// Asks, and returns the answer from whichever comes first: the terminal or chat. None if it was withdrawn.
    async fn fork(&mut self, yaml: &str) -> anyhow::Result<Option<Resolution>> {
        let asked = self.ask(yaml).await?;
        out!("\n{}\n", output::question(&asked));
        for delivery in &asked.delivery {
            out!("You can also answer in {}.", delivery.channel);
        }
        let mut resumed = std::pin::pin!(self.pipeline.settled(asked.id, false));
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
        out!("{}\n", decisions::summary(&settled));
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

fn step(what: &str) -> anyhow::Result<()> {
    out!("  ▸ {what}");
    Ok(())
}

async fn at_the_terminal(
    person: &Client,
    keyboard: &mut Keyboard,
    asked: &Decision,
) -> anyhow::Result<()> {
    loop {
        match keyboard
            .prompt("Your call (a number, your own words, or Enter for the ★):")
            .await?
            .as_deref()
        {
            None => out!("End of input, so the ★ is taken."),
            Some("") => out!("The ★ is taken."),
            Some(typed) if submit(person, asked, typed).await?.is_some() => return Ok(()),
            Some(_) => continue,
        }
        return match person.answer(asked, Answer::Defaults).await {
            Err(error) if !error.has_code(ErrorCode::AlreadySettled) => Err(error.into()),
            _ => Ok(()),
        };
    }
}
