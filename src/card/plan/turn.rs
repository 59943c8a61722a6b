//! One turn of the planner, in the plan's thread.

use super::parts::{button, failure_buttons, labelled, long, short};
use crate::{
    card::{
        buttons::Move,
        layout::{Block, Card, markdown, plain},
    },
    domain::{
        Principal,
        plans::{Input, Plan, Turn, TurnEnd},
    },
};

/// There is no turn yet only for a message that version 0.1.0 posted ahead of it.
pub fn turn(plan: &Plan, turn: Option<&Turn>) -> Card {
    let Some(turn) = turn else {
        return under_way(plan);
    };
    let mut blocks = vec![quotes(&turn.inputs)];
    let mut buttons = Vec::new();
    match turn.ended {
        TurnEnd::Applied => {
            blocks.push(Block::body(markdown::spans(&turn.reply)));
            buttons.push(button(plan, "Reply…", Move::Reply));
        }
        TurnEnd::Stale => blocks.push(Block::body([plain(&turn.reply)])),
        TurnEnd::Failed => {
            let why = format!("⚠️ This turn failed, and changed nothing: {}.", turn.reply);
            blocks.push(Block::body([plain(why)]));
            buttons.extend(failure_buttons(plan));
        }
    }
    if !turn.reopened.is_empty() {
        let lines = turn
            .reopened
            .iter()
            .map(|line| plain(format!("\n• {}", long(line))));
        blocks.push(labelled("Open again", lines));
    }
    if !turn.inferred.is_empty() {
        let mut lines = Vec::new();
        for (title, answer) in &turn.inferred {
            lines.push(plain(format!("\n• {} → {}", short(title), short(answer))));
        }
        blocks.push(labelled("Settled without asking", lines));
    }
    buttons.push(button(plan, "Details", Move::Details(turn.number)));
    blocks.push(Block::controls(buttons));
    Card::new(format!("{}: {}", plan.id, short(&turn.reply)), blocks)
}

fn under_way(plan: &Plan) -> Card {
    let summary = if plan.is_at_work() {
        "⏳ The planner is working…".to_owned()
    } else {
        format!("The plan is {}.", plan.state)
    };
    let blocks = vec![quotes(&plan.inputs), Block::title([plain(&summary)])];
    Card::new(summary, blocks)
}

/// What people said to the planner.
fn quotes(inputs: &[Input]) -> Block {
    Block::body(inputs.iter().map(|input| {
        // A mention would notify the writer of their own words.
        let by = match input.by.parse::<Principal>() {
            Ok(_) => "An owner",
            Err(_) => input.by.trim_start_matches("token:"),
        };
        plain(format!("💬 {by}: {}\n", long(&input.text)))
    }))
}

pub(super) fn small_print(turn: &Turn) -> Block {
    let mut text = format!("Turn {} · revision {}", turn.number, turn.revision);
    if let Some(route) = &turn.route {
        text += &format!(
            " · {} {}, effort {}",
            route.account,
            short(&route.model),
            route.effort
        );
    }
    text += &format!(" · {} tokens", turn.input_tokens + turn.output_tokens);
    Block::small_print([plain(text)])
}
