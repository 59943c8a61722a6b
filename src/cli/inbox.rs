//! `inbox`: answering the open decisions in a terminal.

use std::io::{self, BufRead, IsTerminal, Write};

use tokio::sync::mpsc;

use super::{Exit, decisions, output};
use crate::{
    client::Client,
    domain::{State, read_typed, text},
    wire::{self, Decision, ErrorCode},
};

const HOW: &str = "Type a number, `2: a note`, or your own answer. Enter skips, and q quits.";

/// Lines of standard input. They are read on a thread of their own, so that waiting for one can be given up.
pub struct Keyboard {
    lines: mpsc::Receiver<Vec<u8>>,
    is_terminal: bool,
}

impl Keyboard {
    pub fn new() -> Self {
        let (sender, lines) = mpsc::channel(1);
        std::thread::spawn(move || {
            io::stdin()
                .lock()
                .split(b'\n')
                .map_while(Result::ok)
                .try_for_each(|line| sender.blocking_send(line))
        });
        Self {
            lines,
            is_terminal: io::stdin().is_terminal(),
        }
    }

    /// None at the end of input.
    pub async fn prompt(&mut self, prompt: &str) -> anyhow::Result<Option<String>> {
        write!(io::stdout(), "{prompt} ").and_then(|()| io::stdout().flush())?;
        let line = self
            .lines
            .recv()
            .await
            .map(|bytes| crate::formats::decode(&bytes))
            .transpose()?
            .map(|line| text::clean(&line));
        // A terminal has echoed the line already.
        if !self.is_terminal || line.is_none() {
            out!("{}", text::mask(line.as_deref().unwrap_or_default()));
        }
        Ok(line)
    }
}

/// Sends what was typed. Returns the settled decision, or none after saying why to try again.
pub async fn submit(
    client: &Client,
    decision: &Decision,
    typed: &str,
) -> anyhow::Result<Option<Decision>> {
    let problem = match read_typed(&decision.request, typed) {
        Err(refusal) => refusal.to_string(),
        Ok(answer) => match client.answer(decision, answer.clone()).await {
            Ok(settled) => return Ok(Some(settled)),
            Err(error) if error.has_code(ErrorCode::AlreadySettled) => {
                out!("Someone was quicker, so yours was not recorded.");
                return Ok(Some(client.peek(decision.id).await?));
            }
            Err(error)
                if error.has_code(ErrorCode::Invalid) || error.has_code(ErrorCode::Forbidden) =>
            {
                error.to_string()
            }
            Err(error) => return Err(error.into()),
        },
    };
    out!(
        "Not recorded: {}.",
        problem
            .split_once(": ")
            .map_or(problem.as_str(), |(_field, rest)| rest)
    );
    Ok(None)
}

pub async fn run(client: &Client) -> anyhow::Result<Exit> {
    let open = decisions::all(
        client,
        wire::ListQuery {
            state: Some(State::Open),
            ..Default::default()
        },
    )
    .await?;
    if open.is_empty() {
        out!("Nothing is waiting.");
        return Ok(Exit::Done);
    }
    out!("{} waiting. {HOW}", open.len());
    let mut keyboard = Keyboard::new();
    for listed in &open {
        let decision = client.peek(listed.id).await?;
        if decision.state != State::Open {
            continue;
        }
        out!("\n{}\n", output::question(&decision));
        loop {
            let typed = keyboard.prompt(&format!("{}>", decision.id)).await?;
            let Some(typed) = typed else {
                return Ok(Exit::Done);
            };
            let is_label = decision
                .request
                .options
                .iter()
                .any(|choice| choice.label.eq_ignore_ascii_case(&typed));
            match typed.to_lowercase().as_str() {
                "q" | "quit" | "exit" if !is_label => return Ok(Exit::Done),
                "" | "s" | "skip" if !is_label => out!("Skipped."),
                "?" | "help" if !is_label => {
                    out!("{HOW}");
                    continue;
                }
                _ => match submit(client, &decision, &typed).await? {
                    Some(settled) => out!("{}", decisions::summary(&settled)),
                    None => continue,
                },
            }
            break;
        }
    }
    Ok(Exit::Done)
}
