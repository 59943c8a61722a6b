//! Agents in chat: their list, and the form that sends one a message.

use crate::{
    card::{
        buttons::{ButtonId, View},
        layout::{Block, Button, Card, Field, Form, Input, Page, Span, bold, plain, say},
    },
    domain::{AgentState, limits, text},
    wire::Agent,
};

/// Discord has five rows of five buttons, and the last row is for paging.
const PAGE: usize = 12;
const NAME: usize = 40;
const TASK: usize = 100;
const DECISIONS_NAMED: usize = 3;

pub fn list(team: &str, agents: &[Agent], page: u32) -> Card {
    if agents.is_empty() {
        return say(
            "No agent has checked in yet. `yourcall init claude-code`, run in a repository, connects one.",
        );
    }
    let page = Page::of(agents, PAGE, page, |page| {
        ButtonId::Go(View::Agents { page })
    });
    let mut blocks: Vec<Block> = page.items.iter().map(item).collect();
    let mut buttons = Vec::new();
    for agent in page.items {
        let label = format!("Message {}", text::shorten(&agent.name, NAME));
        buttons.push(Button::new(label, message_id(team, agent)));
    }
    blocks.push(Block::controls(buttons));
    blocks.push(Block::controls(page.buttons));

    let mut counts = Vec::new();
    for group in agents.chunk_by(|one, next| one.state == next.state) {
        counts.push(format!("{} {}", group.len(), group[0].state));
    }
    Card::titled(format!("Agents: {}", counts.join(", ")), blocks)
}

fn item(agent: &Agent) -> Block {
    let emoji = match agent.state {
        AgentState::Waiting => "⏳",
        AgentState::Working => "⚙️",
        AgentState::Finished => "✅",
        AgentState::Gone => "💤",
    };
    let mut spans = vec![
        plain(format!("{emoji} ")),
        bold(text::shorten(&agent.name, NAME)),
        plain(format!(" · {}", agent.state)),
    ];
    if agent.state == AgentState::Waiting {
        let named = agent.waiting_for.iter().take(DECISIONS_NAMED);
        let ids: Vec<String> = named.map(ToString::to_string).collect();
        spans.push(plain(format!(" for {}", ids.join(", "))));
    } else {
        spans.extend([plain(", last heard "), Span::Time(agent.seen_at)]);
    }
    if agent.unheard_messages > 0 {
        spans.push(plain(format!(
            " · ✉️ {} not yet heard",
            agent.unheard_messages
        )));
    }
    let mut details = Vec::new();
    for name in agent.project.iter().chain(&agent.branch) {
        details.push(text::shorten(name, NAME));
    }
    details.extend(agent.task.iter().map(|task| text::shorten(task, TASK)));
    spans.push(plain(format!("\n{}", details.join(" · "))));
    Block::body(spans)
}

fn message_id(team: &str, agent: &Agent) -> ButtonId {
    ButtonId::Message {
        team: team.to_owned(),
        agent: agent.id.clone(),
    }
}

pub fn message_form(team: &str, agent: &Agent) -> Form {
    let hint = "It hears this at its next tool call. Never paste a password or a token.";
    let field = Field::required("text", "Your message", Input::paragraph(limits::ANSWER));
    Form {
        id: message_id(team, agent),
        title: "Message an agent".to_owned(),
        intro: Some(format!("To {}", agent.name)),
        fields: vec![field.with_hint(hint)],
    }
}

pub fn message_sent(agent: &Agent) -> Card {
    let when = match agent.state {
        AgentState::Working => "at its next tool call",
        AgentState::Waiting => "at its next tool call, once it has its answer",
        AgentState::Finished | AgentState::Gone => "if it is resumed",
    };
    let sentence = format!("✅ {} hears your message {when}.", agent.name);
    Card::line(&sentence, [plain(&sentence)])
}
