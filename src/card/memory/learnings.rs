//! Learnings in chat: their list, and the form that adds one.

use crate::{
    card::{
        buttons::{ButtonId, View},
        layout::{Block, Button, Card, Field, Form, Input, Page, Values, bold, plain, say},
    },
    domain::{Learning, Lesson, Reach, Standing, limits, text},
};

/// Discord has five rows of buttons: one for each learning, and one for paging.
const PAGE: usize = 4;
const EVIDENCE_SHOWN: usize = 6;
const REACH: usize = 150;

/// The latest decisions that agreed with the learning, or did not.
fn evidence(learning: &Learning) -> String {
    if learning.evidence.is_empty() {
        return "none yet".to_owned();
    }
    let mut latest = Vec::new();
    for evidence in learning.evidence.iter().rev().take(EVIDENCE_SHOWN) {
        let mark = if evidence.agreed { "✓" } else { "✗" };
        latest.push(format!("{} {mark}", evidence.decision));
    }
    latest.join(", ")
}

fn item(team: &str, learning: &Learning) -> Block {
    let id = learning.id;
    let details = format!(
        "\n{} · confidence {:.2} · {}\nEvidence: {}",
        learning.status,
        learning.confidence,
        text::shorten(&learning.scope.describe(), REACH),
        evidence(learning)
    );
    let judge = |verb: &str, is_right: bool| {
        let team = team.to_owned();
        Button::new(
            format!("{verb} {id}"),
            ButtonId::Judge { team, id, is_right },
        )
    };
    let mut buttons = Vec::new();
    if learning.status != Standing::Confirmed {
        buttons.push(judge("Confirm", true));
    }
    buttons.push(judge("Dismiss", false));
    Block::body([bold(format!("{id} {}", learning.sentence)), plain(details)]).with_buttons(buttons)
}

pub fn list(team: &str, learnings: &[Learning], page: u32) -> Card {
    if learnings.is_empty() {
        return say(
            "Nothing has been learned yet. Patterns in overrides appear here, and `/yourcall learn` adds your own.",
        );
    }
    let page = Page::of(learnings, PAGE, page, |page| {
        ButtonId::Go(View::Learnings { page })
    });
    let mut blocks = Vec::new();
    for learning in page.items {
        blocks.push(item(team, learning));
    }
    blocks.push(Block::controls(page.buttons));
    Card::titled(format!("Learnings: {}", learnings.len()), blocks)
}

pub fn saved(learning: &Learning) -> Card {
    say(&format!("✅ {} is {}.", learning.id, learning.status))
}

pub fn form(team: &str, sentence: &str) -> Form {
    let optional = |id, label| Field::optional(id, label, Input::line(limits::NAME));
    let list_hint = "With commas between them. Leave it empty for all.";
    let sentence = Input::prefilled_line(limits::QUESTION, sentence);
    let fields = vec![
        Field::required("sentence", "What agents should know", sentence),
        optional("project", "Project").with_hint("Leave it empty for all."),
        optional("agents", "Agents").with_hint(list_hint),
        optional("phases", "Phases").with_hint(list_hint),
    ];
    Form {
        id: ButtonId::Learn { team: team.into() },
        title: "Add a learning".to_owned(),
        intro: None,
        fields,
    }
}

pub fn read(values: &Values) -> Lesson {
    let names = |field: &str| {
        let list = values.get(field).map_or("", String::as_str);
        let names = list
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty());
        names.map(str::to_owned).collect()
    };
    let scope = Reach {
        agents: names("agents"),
        phases: names("phases"),
        project: values.get("project").cloned(),
    };
    Lesson {
        sentence: values.get("sentence").cloned().unwrap_or_default(),
        scope,
        ..Lesson::default()
    }
}
