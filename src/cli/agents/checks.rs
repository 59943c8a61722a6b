//! What `doctor` checks about the agents of the project that it is run in.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::surroundings;
use crate::{
    agents::{
        Program, Repository,
        setup::{self, Action, Relays},
    },
    cli::Session,
    wire::Check,
};

pub const NOT_ON_PATH: &str = "Agents cannot start `yourcall`, as it is in no folder on the PATH";

pub fn is_on_path(session: &Session) -> bool {
    let path = session.var("PATH").unwrap_or_default();
    std::env::split_paths(&path).any(|folder| folder.join("yourcall").is_file())
}

/// A check for each program that is set up here. There are none where no agent is.
pub fn of_this_project(session: &Session) -> Vec<Check> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut folders: Vec<PathBuf> = vec![here.clone()];
    folders.extend(Repository::around(&here).map(|repository| repository.top));
    let mut checks = Vec::new();
    for program in Program::KNOWN {
        checks.extend(
            folders
                .iter()
                .find_map(|folder| check(session, program, folder)),
        );
    }
    checks
}

fn check(session: &Session, program: Program, folder: &Path) -> Option<Check> {
    let plan = |action: Action| setup::plan(program, folder, &surroundings(session, None), &action);
    let title = program.title();
    match plan(Action::Undo) {
        Ok(ours) if ours.is_empty() => return None,
        Ok(_) => {}
        Err(error) => return Some(Check::note(title, format!("{error:#}"))),
    }
    if !is_on_path(session) {
        return Some(Check::new(title, Err(NOT_ON_PATH.to_owned())));
    }
    if plan(Action::Add(Relays::default())).is_ok_and(|missing| missing.is_empty()) {
        return Some(Check::new(title, Ok("set up".to_owned())));
    }
    let name = program.to_possible_value()?;
    let advice = format!(
        "partly set up; `yourcall init {}` adds the rest",
        name.get_name()
    );
    Some(Check::note(title, &advice))
}
