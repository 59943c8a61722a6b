//! `export`: writes decisions for an audit, or for another tool.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, anyhow};

use crate::{
    cli::{BadInput, Exit, Session},
    client::{Client, RetryPolicy},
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
pub struct Args {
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

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let client = session.admin_or_asker()?;
    // A misspelled run should be an error, and not an empty export. One that is followed may begin
    // later.
    if let Some(run) = &args.run
        && !args.follow
    {
        client.run(run).await?;
    }
    let can_merge = matches!(
        args.format,
        Format::Sniper | Format::SniperLearnings | Format::Rstack
    );
    if args.into.is_some() && !can_merge {
        let problem = anyhow!(
            "--into goes with sniper, sniper-learnings or rstack; redirect the others to a file"
        );
        return Err(BadInput(problem).into());
    }
    let export = Export { client, args };
    export.write().await?;
    if export.args.follow {
        export.follow().await;
    }
    Ok(Exit::Done)
}

struct Export {
    client: Client,
    args: Args,
}

impl Export {
    async fn write(&self) -> anyhow::Result<()> {
        match self.args.format {
            Format::Sniper => self.sniper_log().await,
            Format::SniperLearnings => self.sniper_learnings().await,
            Format::SniperRetro => self.sniper_retro().await,
            Format::Rstack => self.rstack_preferences().await,
            Format::Jsonl => self.audit(audit::Format::Jsonl).await,
            Format::Csv => self.audit(audit::Format::Csv).await,
            Format::Markdown => self.audit(audit::Format::Markdown).await,
        }
    }

    /// Writes again and again. It goes on after an error, since the other tool may be halfway
    /// through saving the file, or the server may be restarting.
    async fn follow(&self) -> ! {
        let mut last_problem = String::new();
        loop {
            tokio::time::sleep(FOLLOW_EVERY).await;
            match self.write().await {
                Ok(()) => last_problem.clear(),
                Err(error) => {
                    let problem = format!("{error:#}");
                    if problem != last_problem {
                        note!("Trying again: {problem}");
                    }
                    last_problem = problem;
                }
            }
        }
    }

    fn query(&self) -> wire::ListQuery {
        wire::ListQuery {
            run: self.args.run.clone(),
            project: self.args.project.clone(),
            ..Default::default()
        }
    }

    async fn audit(&self, format: audit::Format) -> anyhow::Result<()> {
        let mut out = BufWriter::new(std::io::stdout());
        audit::write_header(format, &mut out)?;
        let write = |decision| audit::write(format, &decision, &mut out);
        self.client.for_each_decision(self.query(), write).await?;
        Ok(out.flush()?)
    }

    async fn sniper_log(&self) -> anyhow::Result<()> {
        let decisions = self.client.decisions(self.query()).await?;
        match &self.args.into {
            Some(path) => update(path, |old| {
                sniper::update_log(old.unwrap_or_default(), &decisions)
            })?,
            None => out!("{}", sniper::update_log("", &decisions)?.trim_end()),
        }
        Ok(())
    }

    async fn sniper_learnings(&self) -> anyhow::Result<()> {
        let query = wire::LearningQuery {
            project: self.args.project.clone(),
            all: true,
            ..Default::default()
        };
        let found = RetryPolicy::new(None)
            .persist(|| self.client.learnings(&query))
            .await?;
        for learning in &found.learnings {
            if let Some(folder) = &self.args.into {
                let path = folder.join(sniper::learning_name(learning) + ".yaml");
                update(&path, |old| sniper::learning(learning, old))?;
            } else {
                out!("---\n{}", sniper::learning(learning, None)?.trim_end());
            }
        }
        Ok(())
    }

    async fn sniper_retro(&self) -> anyhow::Result<()> {
        let Args { run, project, .. } = &self.args;
        let retro = self.client.retro(run.clone(), project.clone()).await?;
        out!("{}", sniper::retro(&retro).trim_end());
        Ok(())
    }

    async fn rstack_preferences(&self) -> anyhow::Result<()> {
        let answers = preferences::of(&self.client.decisions(self.query()).await?);
        let Some(path) = &self.args.into else {
            out!("{}", files::pretty(&answers).trim_end());
            return Ok(());
        };
        let is_plain_map = path
            .file_stem()
            .is_some_and(|name| name.eq_ignore_ascii_case("user_preferences"));
        if is_plain_map {
            return update(path, |old| preferences::merge_flat(old, answers));
        }
        update(path, |old| {
            let (merged, refused) = preferences::merge(old, answers)?;
            let is_repeat = self.args.follow && old == Some(&merged);
            if !refused.is_empty() && !is_repeat {
                let names = refused.join(", ");
                note!("Left out, as RStack takes their names for secrets: {names}");
            }
            Ok(merged)
        })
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
