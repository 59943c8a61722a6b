//! Runs a command with the answer in its environment, for `ask --exec`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Command, Stdio},
};

use anyhow::Context;

use crate::{
    domain::{Outcome, Verdict, text},
    wire::Decision,
};

/// How much of the end of standard error is reported.
const DETAIL_BYTES: usize = 1_500;

/// The answer reaches the command only through variables, so it is never read as shell code. The command's
/// output goes to standard error, as standard output is for the answer.
pub fn attempt(command: &str, decision: &Decision) -> anyhow::Result<Outcome> {
    let resolution = decision.resolution.as_ref().context("there is no answer to try")?;
    let (shell, flag) = if cfg!(windows) { ("cmd", "/C") } else { ("/bin/sh", "-c") };
    let mut child = Command::new(shell)
        .args([flag, command])
        .env("DECISION_ID", decision.id.to_string())
        .env("DECISION_ROUND", decision.round.to_string())
        .env("DECISION_ANSWER", resolution.text())
        .env("DECISION_OPTION", resolution.option.as_deref().unwrap_or_default())
        .env("DECISION_NOTE", resolution.note.as_deref().unwrap_or_default())
        .stdout(std::io::stderr())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start the command")?;
    let mut errors = Vec::new();
    for line in BufReader::new(child.stderr.take().expect("piped")).split(b'\n') {
        let line = [line?.as_slice(), b"\n"].concat();
        std::io::stderr().write_all(&line).ok();
        errors.extend(line);
        // Far more than is reported, so that a long credential is masked whole before the text is cut.
        errors.drain(..errors.len().saturating_sub(40 * DETAIL_BYTES));
    }
    let status = child.wait()?;
    let errors = text::mask(&text::clean(&String::from_utf8_lossy(&errors)));
    let tail = &errors[errors.ceil_char_boundary(errors.len().saturating_sub(DETAIL_BYTES))..];
    let (result, detail) =
        if status.success() { (Verdict::Ok, None) } else { (Verdict::Failed, Some(format!("{tail}\n({status})"))) };
    Ok(Outcome { round: decision.round, result, detail })
}
