//! `step`: work that a resumed run skips.

use std::{
    fs::File,
    io::{self, Read, Write},
    process::{Command, Stdio},
};

use anyhow::anyhow;

use super::{RunFolder, STEP_VARIABLE, exit_of};
use crate::cli::{BadInput, Exit, Session};

const CHUNK_BYTES: usize = 8 * 1024;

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
    let Some(folder) = RunFolder::enclosing(session) else {
        return Ok(exit_of(process.status().map_err(cannot_start)?));
    };
    let name = match session.var(STEP_VARIABLE) {
        Some(outer) => format!("{outer}/{name}"),
        None => name,
    };
    folder.claim_step(&name, &command).map_err(BadInput)?;
    let record = folder.step(&name);
    if let Ok(mut output) = File::open(&record) {
        note!("Skipping the step {name}, which is done.");
        io::copy(&mut output, &mut io::stdout())?;
        return Ok(Exit::Done);
    }
    if folder.was_stopped() {
        return Ok(Exit::StillOpen);
    }
    let mut output = tempfile::NamedTempFile::new_in(&folder.0)?;
    let mut child = process
        .env(STEP_VARIABLE, &name)
        .stdout(Stdio::piped())
        .spawn()
        .map_err(cannot_start)?;
    copy_output(child.stdout.take().expect("piped"), &mut output)?;
    let status = child.wait()?;
    if status.success() && !folder.was_stopped() {
        output.as_file().sync_all()?;
        output.persist(&record)?;
        File::open(folder.0.join("steps"))?.sync_all()?;
    }
    Ok(exit_of(status))
}

/// Copies the step's output to its record and to standard output, as it comes.
fn copy_output(mut pipe: impl Read, record: &mut impl Write) -> io::Result<()> {
    let mut chunk = [0; CHUNK_BYTES];
    loop {
        let length = pipe.read(&mut chunk)?;
        if length == 0 {
            return Ok(());
        }
        record.write_all(&chunk[..length])?;
        // The step's work counts as done even if nobody reads its output any more.
        io::stdout().write_all(&chunk[..length]).ok();
    }
}
