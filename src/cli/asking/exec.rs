//! Runs a command with the answer in its environment, for `ask --exec`.

use std::{
    io::{BufRead, BufReader, Write},
    process::{ChildStderr, Command, Stdio},
    sync::mpsc,
    time::{Duration, Instant},
};

use anyhow::Context;

use crate::{
    cli::Session,
    domain::{Outcome, OutcomeResult, Request, text},
    wire::Decision,
};

/// How much of the end of standard error is reported.
const DETAIL_BYTES: usize = 1_500;
/// How long standard error is still read after the command has ended.
const LAST_LINES: Duration = Duration::from_millis(500);

/// Tries the answer. If its option needs credentials, they must be set, and the option's own command
/// must pass as the test of the connection. That command is taken from the request as it was `sent`.
pub fn attempt(
    command: &str,
    decision: &Decision,
    sent: &Request,
    session: &Session,
) -> anyhow::Result<Outcome> {
    let chosen = decision.resolution.iter().flat_map(|given| &given.options);
    let options = chosen
        .filter_map(|id| sent.by_id(id))
        .map(|(_, option)| option);
    for option in options.filter(|option| !option.needs.is_empty()) {
        let mut missing = option.needs.clone();
        missing.retain(|name| session.var(name).is_none());
        if !missing.is_empty() {
            return Ok(Outcome {
                round: decision.round,
                result: OutcomeResult::Failed,
                detail: Some(format!(
                    "Not set where the pipeline runs: {}",
                    missing.join(", ")
                )),
            });
        }
        if let Some(test) = &option.command {
            let outcome = run(test, decision)?;
            if outcome.result == OutcomeResult::Failed {
                return Ok(outcome);
            }
        }
    }
    run(command, decision)
}

/// The answer reaches the command only through variables, so it is never read as shell code. The
/// command's output goes to standard error, as standard output is for the answer.
fn run(command: &str, decision: &Decision) -> anyhow::Result<Outcome> {
    let resolution = decision
        .resolution
        .as_ref()
        .context("there is no answer to try")?;

    let mut child = Command::new("/bin/sh")
        .args(["-c", command])
        .env("DECISION_ID", decision.id.to_string())
        .env("DECISION_ROUND", decision.round.to_string())
        .env("DECISION_ANSWER", resolution.text())
        .env("DECISION_OPTION", resolution.options.join(","))
        .env(
            "DECISION_NOTE",
            resolution.note.as_deref().unwrap_or_default(),
        )
        .stdout(std::io::stderr())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot start the command")?;
    let lines = relay_errors(child.stderr.take().expect("piped"));
    let status = child.wait()?;
    let errors = last_errors(&lines);
    let mut outcome = Outcome {
        round: decision.round,
        result: OutcomeResult::Ok,
        detail: None,
    };
    if !status.success() {
        outcome.result = OutcomeResult::Failed;
        outcome.detail = Some(format!("{errors}\n({status})"));
    }
    Ok(outcome)
}

/// Copies each line to our own standard error, and to the channel that it returns. That is done on
/// a thread, since a process that the command leaves running may hold the pipe open for good.
fn relay_errors(pipe: ChildStderr) -> mpsc::Receiver<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || {
        for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line).into_owned() + "\n";
            std::io::stderr().write_all(line.as_bytes()).ok();
            sender.send(line).ok();
        }
    });
    lines
}

fn last_errors(lines: &mpsc::Receiver<String>) -> String {
    let until = Instant::now() + LAST_LINES;
    let mut errors = String::new();
    while let Some(left) = until.checked_duration_since(Instant::now())
        && let Ok(line) = lines.recv_timeout(left)
    {
        errors += &line;
    }
    let errors = text::safe(&errors);
    let start = errors.ceil_char_boundary(errors.len().saturating_sub(DETAIL_BYTES));
    errors[start..].to_owned()
}
