//! `init`.

use std::path::PathBuf;

use super::{checks, surroundings};
use crate::{
    agents::{
        Program, Repository,
        setup::{self, Action, Relays},
    },
    cli::{BadInput, Exit, Session},
};

#[derive(clap::Args)]
pub struct Args {
    program: Program,
    /// The project's folder
    #[arg(default_value = ".")]
    folder: PathBuf,
    /// For claude-code, a tool whose use a person must approve, such as Bash or ExitPlanMode; repeat for each
    #[arg(long, value_name = "TOOL", value_delimiter = ',')]
    approve: Vec<String>,
    /// For claude-code and codex, make a card of a turn that ends in a question
    #[arg(long)]
    relay_turns: bool,
    /// Take yourcall out of the settings
    #[arg(long, conflicts_with_all = ["approve", "relay_turns"])]
    undo: bool,
}

pub fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let relays = Relays {
        approve: args
            .approve
            .iter()
            .map(|tool| tool.trim().to_owned())
            .collect(),
        turns: args.relay_turns,
    };
    let action = if args.undo {
        Action::Undo
    } else {
        Action::Add(relays)
    };
    let surroundings = surroundings(session, None);
    let edits =
        setup::plan(args.program, &args.folder, &surroundings, &action).map_err(BadInput)?;
    for edit in &edits {
        edit.write().map_err(BadInput)?;
        let verb = if edit.path.exists() {
            "Updated"
        } else {
            "Removed"
        };
        note!("{verb} {}.", edit.path.display());
    }
    match (args.undo, edits.is_empty()) {
        (true, true) => note!("There is nothing to undo."),
        (true, false) => {}
        (false, true) => note!("It is set up already."),
        (false, false) => note!("{}", setup::advice(args.program)),
    }
    if args.undo
        && let Some(path) = setup::left_over(args.program, &args.folder, &surroundings)
    {
        note!(
            "{} still names yourcall, in lines that init did not write.",
            path.display()
        );
    }
    if args.program != Program::Codex
        && let Some(repository) = Repository::around(&args.folder)
        && args
            .folder
            .canonicalize()
            .is_ok_and(|folder| folder != repository.top)
    {
        note!(
            "This is a subfolder. For agents that start at the top of the repository, run it in {}.",
            repository.top.display()
        );
    }
    if !args.undo && !checks::is_on_path(session) {
        note!("{}.", checks::NOT_ON_PATH);
    }
    Ok(Exit::Done)
}
