//! `inbox`: answering the open decisions in a terminal.

use std::ops::ControlFlow;

use super::display;
use crate::{
    cli::{
        Exit, Session,
        keyboard::{Keyboard, is_quit},
    },
    client::Client,
    domain::{Role, State, read_typed},
    wire::{self, Decision, ErrorCode},
};

const HOW: &str = "Type a number, `2: a note`, or your own answer. Enter skips, and q quits.";

pub async fn run(session: &Session) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    let query = wire::ListQuery {
        state: Some(State::Open),
        ..Default::default()
    };
    let open = client.decisions(query).await?;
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
        if present(&client, &mut keyboard, &decision).await?.is_break() {
            break;
        }
    }
    Ok(Exit::Done)
}

/// Shows a decision, and prompts until it is answered or skipped. Breaks if the person leaves.
async fn present(
    client: &Client,
    keyboard: &mut Keyboard,
    decision: &Decision,
) -> anyhow::Result<ControlFlow<()>> {
    out!("\n{}\n", display::question(decision));
    let options = &decision.request.options;
    while let Some(typed) = keyboard.prompt(&format!("{}>", decision.id)).await? {
        // An option called "Skip" is an answer, and not a command.
        let is_label = options
            .iter()
            .any(|option| option.label.eq_ignore_ascii_case(&typed));
        if !is_label {
            match typed.to_lowercase().as_str() {
                word if is_quit(word) => break,
                "" | "s" | "skip" => {
                    out!("Skipped.");
                    return Ok(ControlFlow::Continue(()));
                }
                "?" | "help" => {
                    out!("{HOW}");
                    continue;
                }
                _ => {}
            }
        }
        if let Some(settled) = submit(client, decision, &typed).await? {
            out!("{}", display::summary(&settled));
            return Ok(ControlFlow::Continue(()));
        }
    }
    Ok(ControlFlow::Break(()))
}

/// Sends what was typed. Returns the settled decision, or `None` after saying why to try again.
pub async fn submit(
    client: &Client,
    decision: &Decision,
    typed: &str,
) -> anyhow::Result<Option<Decision>> {
    let problem = match read_typed(&decision.request, typed) {
        Err(refusal) => refusal.to_string(),
        Ok(answer) => match client.answer(decision, answer).await {
            Ok(settled) => {
                display::hint_at_just_decide(&settled);
                return Ok(Some(settled));
            }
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
    // A refusal begins with the name of a field, which means nothing at a prompt.
    let reason = match problem.split_once(": ") {
        Some((_field, reason)) => reason,
        None => &problem,
    };
    out!("Not recorded: {reason}.");
    Ok(None)
}
