//! `import`: loads earlier answers into a run.

use std::path::PathBuf;

use crate::{
    cli::{Exit, Session, input::read_input},
    domain::{Mode, Role},
    formats::preferences::{self, LARGEST_FILE, Preferences},
    wire,
};

#[derive(clap::Args)]
pub struct Args {
    /// Preferences, RStack's contracts or pipeline, or SNIPER's decisions.yaml; a later file beats
    /// an earlier
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long, env = "YOURCALL_RUN")]
    run: String,
    /// `interactive` asks what the files do not answer; `replay` never pauses
    #[arg(long, default_value = "replay")]
    mode: Mode,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let change = wire::RunChange {
        mode: Some(args.mode),
        preferences: Some(read_preferences(&args.files)?),
        ..Default::default()
    };
    let client = session.client(Role::Admin)?;
    session.print(&client.change_run(&args.run, &change).await?, |run| {
        let count = run.preferences.len();
        format!("{}: {}, with {count} preferences", run.name, run.mode)
    })
}

/// The answers in all the files. A later file beats an earlier one.
pub fn read_preferences(files: &[PathBuf]) -> anyhow::Result<Preferences> {
    let mut all = Preferences::new();
    for path in files {
        all.extend(read_input(path, LARGEST_FILE, preferences::read)?);
    }
    if all.is_empty() {
        match files {
            [_] => note!("There are no answers in that file."),
            _ => note!("There are no answers in those files."),
        }
    }
    Ok(all)
}
