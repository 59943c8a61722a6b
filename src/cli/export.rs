//! `export` and `import`.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow};

use super::{BadInput, Exit, Session, decisions, input::read_input, output::note};
use crate::{
    client::{Client, RetryPolicy},
    domain::{Mode, Role},
    formats::{audit, files, preferences, sniper},
    wire,
};

const FOLLOW_EVERY: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// SNIPER's decisions.yaml
    Sniper,
    /// SNIPER's learnings; --into takes their folder
    SniperLearnings,
    /// The figures for SNIPER's retro
    SniperRetro,
    /// RStack's user_preferences, which --replay reads; --into takes a contract
    Rstack,
    /// The audit record, one round on each line
    Jsonl,
    Csv,
    Markdown,
}

#[derive(clap::Args)]
pub struct ExportArgs {
    #[arg(long, ignore_case = true, default_value = "jsonl")]
    format: Format,
    /// Only this run's decisions
    #[arg(long, env = "YOURCALL_RUN")]
    run: Option<String>,
    /// Only this project's
    #[arg(long)]
    project: Option<String>,
    /// Merge into this file, keeping what else it holds, instead of printing
    #[arg(long, value_name = "FILE")]
    into: Option<PathBuf>,
    /// Keep the file up to date until stopped
    #[arg(long, requires = "into")]
    follow: bool,
}

#[derive(clap::Args)]
pub struct ImportArgs {
    /// Preferences, RStack's contracts or pipeline, or SNIPER's decisions.yaml; a later file beats an earlier
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, env = "YOURCALL_RUN")]
    run: String,
    /// `interactive` asks what the files do not answer; `replay` never pauses
    #[arg(long, default_value = "replay")]
    mode: Mode,
}

pub fn read_preferences(files: &[PathBuf]) -> anyhow::Result<preferences::Preferences> {
    let mut all = preferences::Preferences::new();
    for path in files {
        all.extend(read_input(
            path,
            preferences::LARGEST_FILE,
            preferences::read,
        )?);
    }
    if all.is_empty() {
        note(format_args!(
            "There are no answers in {}.",
            if files.len() == 1 {
                "that file"
            } else {
                "those files"
            }
        ));
    }
    Ok(all)
}

pub async fn import(
    session: &Session,
    ImportArgs { files, run, mode }: ImportArgs,
) -> anyhow::Result<Exit> {
    let change = wire::RunChange {
        mode: Some(mode),
        preferences: Some(read_preferences(&files)?),
        ..Default::default()
    };
    let client = session.client(Role::Admin)?;
    let run = client.put(&["runs", &run], &change).await?;
    session.print(&run, |run: &wire::Run| {
        format!(
            "{}: {}, with {} preferences",
            run.name,
            run.mode,
            run.preferences.len()
        )
    })
}

pub async fn export(session: &Session, args: ExportArgs) -> anyhow::Result<Exit> {
    let client = session.reader()?;
    if let Some(run) = args.run.as_ref().filter(|_| !args.follow) {
        client.get::<wire::Run>(&["runs", run]).await?;
    }
    let audit = match (args.format, &args.into) {
        (Format::Sniper | Format::Rstack | Format::SniperLearnings, _) => {
            return write_or_follow(&client, &args).await;
        }
        (_, Some(_)) => {
            return Err(BadInput(anyhow!(
                "--into goes with sniper, sniper-learnings or rstack; redirect the others to a file"
            ))
            .into());
        }
        (Format::SniperRetro, _) => {
            let query = wire::RetroQuery {
                run: args.run,
                project: args.project,
                ..Default::default()
            };
            out!(
                "{}",
                sniper::retro(&client.query(&["retro"], &query).await?).trim_end()
            );
            return Ok(Exit::Done);
        }
        (Format::Jsonl, _) => audit::Format::Jsonl,
        (Format::Csv, _) => audit::Format::Csv,
        (Format::Markdown, _) => audit::Format::Markdown,
    };
    let mut out = BufWriter::new(std::io::stdout());
    audit::write_header(audit, &mut out)?;
    decisions::each(&client, args.query(), |decision| {
        audit::write(audit, &decision, &mut out)
    })
    .await?;
    out.flush()?;
    Ok(Exit::Done)
}

impl ExportArgs {
    fn query(&self) -> wire::ListQuery {
        wire::ListQuery {
            run: self.run.clone(),
            project: self.project.clone(),
            ..Default::default()
        }
    }
}

async fn write_or_follow(client: &Client, args: &ExportArgs) -> anyhow::Result<Exit> {
    write(client, args).await?;
    if !args.follow {
        return Ok(Exit::Done);
    }
    let mut problem = None;
    loop {
        tokio::time::sleep(FOLLOW_EVERY).await;
        // The other tool may be halfway through saving the file, and the server may be restarting.
        let latest = write(client, args)
            .await
            .err()
            .map(|error| format!("{error:#}"));
        latest
            .iter()
            .filter(|_| latest != problem)
            .for_each(|it| note(format_args!("Trying again: {it}")));
        problem = latest;
    }
}

/// Replaces the file only if `change` accepts it and changes it.
fn update(
    path: &Path,
    change: impl FnOnce(Option<&str>) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let old = files::read_if_there(path).map_err(BadInput)?;
    let new = change(old.as_deref())
        .with_context(|| path.display().to_string())
        .map_err(BadInput)?;
    if old.as_ref() == Some(&new) {
        Ok(())
    } else {
        files::replace(path, &new)
    }
}

async fn write(client: &Client, args: &ExportArgs) -> anyhow::Result<()> {
    if args.format == Format::SniperLearnings {
        let query = wire::LearningQuery {
            project: args.project.clone(),
            all: true,
            ..Default::default()
        };
        let found: wire::Learnings = RetryPolicy::new(None)
            .persist(async || client.query(&["learnings"], &query).await)
            .await?;
        for learning in &found.learnings {
            match &args.into {
                Some(folder) => update(
                    &folder.join(sniper::learning_name(learning) + ".yaml"),
                    |old| sniper::learning(learning, old),
                )?,
                None => out!("---\n{}", sniper::learning(learning, None)?.trim_end()),
            }
        }
        return Ok(());
    }
    let decisions = decisions::all(client, args.query()).await?;
    match (args.format, &args.into) {
        (Format::Sniper, Some(path)) => update(path, |old| {
            sniper::update_log(old.unwrap_or_default(), &decisions)
        })?,
        (Format::Sniper, None) => out!("{}", sniper::update_log("", &decisions)?.trim_end()),
        (_, None) => out!("{}", files::pretty(&preferences::of(&decisions)).trim_end()),
        (_, Some(path))
            if path
                .file_stem()
                .is_some_and(|name| name.eq_ignore_ascii_case("user_preferences")) =>
        {
            update(path, |old| {
                preferences::merge_flat(old, preferences::of(&decisions))
            })?
        }
        (_, Some(path)) => update(path, |old| {
            let (merged, refused) = preferences::merge(old, preferences::of(&decisions))?;
            if !refused.is_empty() && (!args.follow || old != Some(&merged)) {
                note(format_args!(
                    "Left out, as RStack takes their names for secrets: {}",
                    refused.join(", ")
                ));
            }
            Ok(merged)
        })?,
    }
    Ok(())
}
