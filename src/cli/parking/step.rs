//! `step`: work that a resumed run skips.

use std::{
    fs::File,
    io::{self, Read, Write},
    process::{Command, Stdio},
};

use anyhow::anyhow;

use super::{Place, STEP_VARIABLE, exit};
use crate::cli::{BadInput, Exit, Session, output::note};

#[derive(clap::Args)]
pub struct Args {
    /// Once a step of this name has succeeded in the run, it only prints what it printed then
    name: String,
    #[arg(required = true, trailing_var_arg = true, value_name = "COMMAND")]
    command: Vec<String>,
}

pub fn run(session: &Session, Args { name, command }: Args) -> anyhow::Result<Exit> {
    let mut process = Command::new(&command[0]);
    let cannot_start = |error: io::Error| BadInput(anyhow!("cannot start {}: {error}", command[0]));
    process.args(&command[1..]);
    let Some(place) = Place::enclosing(session) else {
        return Ok(exit(process.status().map_err(cannot_start)?));
    };
    let name = session
        .var(STEP_VARIABLE)
        .map_or(name.clone(), |outer| format!("{outer}/{name}"));
    place.claim_step(&name, &command).map_err(BadInput)?;
    let record = place.step(&name);
    if let Ok(mut output) = File::open(&record) {
        note(format_args!("Skipping the step {name}, which is done."));
        io::copy(&mut output, &mut io::stdout())?;
        return Ok(Exit::Done);
    }
    if place.was_stopped() {
        return Ok(Exit::StillOpen);
    }
    let mut output = tempfile::NamedTempFile::new_in(&place.0)?;
    let mut child = process
        .env(STEP_VARIABLE, &name)
        .stdout(Stdio::piped())
        .spawn()
        .map_err(cannot_start)?;
    let (mut pipe, mut chunk) = (child.stdout.take().expect("piped"), [0; 8_192]);
    while let length @ 1.. = pipe.read(&mut chunk)? {
        output.write_all(&chunk[..length])?;
        // Whether anyone still reads has no bearing on whether the work is done.
        io::stdout().write_all(&chunk[..length]).ok();
    }
    let status = child.wait()?;
    if status.success() && !place.was_stopped() {
        output.as_file().sync_all()?;
        output.persist(&record)?;
        File::open(place.0.join("steps"))?.sync_all()?;
    }
    Ok(exit(status))
}
