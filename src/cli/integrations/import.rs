//! `import`: loads earlier answers into a run, and learnings into the team.

use std::path::PathBuf;

use anyhow::anyhow;

use crate::{
    cli::{BadInput, Exit, Session, input::read_input},
    client::Client,
    domain::{Learning, Lesson, Mode, Role},
    formats::{
        preferences::{self, LARGEST_FILE, Preferences},
        sniper::{self, Import},
    },
    wire,
};

#[derive(clap::Args)]
pub struct Args {
    /// Preferences, RStack's contracts or pipeline, or SNIPER's decisions.yaml or learnings; a later file beats
    /// an earlier
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Needed for all but learnings
    #[arg(long, env = "YOURCALL_RUN")]
    run: Option<String>,
    /// `interactive` asks what the files do not answer; `replay` never pauses
    #[arg(long, default_value = "replay")]
    mode: Mode,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let mut lessons = Vec::new();
    let mut decisions = Vec::new();
    let mut preferences = None::<Preferences>;
    for path in &args.files {
        match read_input(path, LARGEST_FILE, sniper::read_import)? {
            Import::Learning(lesson) => lessons.push(lesson),
            Import::Answers(answers, more) => {
                decisions.extend(more);
                preferences.get_or_insert_default().extend(answers);
            }
        }
    }
    if preferences.is_some() && args.run.is_none() {
        return Err(BadInput(anyhow!(
            "--run must name the run that is to have these answers"
        ))
        .into());
    }
    let client = session.client(Role::Admin)?;
    let learnings = add_learnings(&client, lessons.iter().flatten()).await?;
    let (Some(run), Some(preferences)) = (args.run, preferences) else {
        return session.print(&wire::Learnings { learnings }, |added| {
            format!(
                "Added {} of {} learnings. Any others are known already, drafts or deprecated.",
                added.learnings.len(),
                lessons.len()
            )
        });
    };
    note_if_empty(&preferences, &args.files);
    let change = wire::RunChange {
        mode: Some(args.mode),
        preferences: Some(preferences),
        ..Default::default()
    };
    let changed = client.change_run(&run, &change).await?;
    for decision in &decisions {
        match client.import_decision(&run, decision).await {
            // Its answer is among the preferences all the same.
            Err(error) if error.is_refused_change() || error.is_about_the_token() => {
                note!(
                    "“{}” is not listed as a decision: {error}",
                    decision.request.question
                );
            }
            imported => drop(imported?),
        }
    }
    session.print(&changed, |run| {
        let count = run.preferences.len();
        format!("{}: {}, with {count} preferences", run.name, run.mode)
    })
}

/// Returns those that the team did not have.
async fn add_learnings(
    client: &Client,
    lessons: impl Iterator<Item = &Lesson>,
) -> anyhow::Result<Vec<Learning>> {
    let everything = wire::LearningQuery {
        all: true,
        ..Default::default()
    };
    let mut added = Vec::new();
    for lesson in lessons {
        let known = client.learnings(&everything).await?.learnings;
        if known
            .iter()
            .all(|learning| learning.sentence != lesson.sentence)
        {
            added.push(client.add_learning(lesson).await?);
        }
    }
    Ok(added)
}

/// The answers in all the files. A later file beats an earlier one.
pub fn read_preferences(files: &[PathBuf]) -> anyhow::Result<Preferences> {
    let mut all = Preferences::new();
    for path in files {
        all.extend(read_input(path, LARGEST_FILE, preferences::read)?);
    }
    note_if_empty(&all, files);
    Ok(all)
}

fn note_if_empty(all: &Preferences, files: &[PathBuf]) {
    if all.is_empty() {
        match files {
            [_] => note!("There are no answers in that file."),
            _ => note!("There are no answers in those files."),
        }
    }
}
