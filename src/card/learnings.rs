//! Learnings in chat: their list, the form that adds one, and what a card says of them.

use super::{
    Block, Button, ButtonId, Card, Form, Role, Span, View,
    form::{Field, Values, text as typed},
    lists::{paged, titled},
    notice, plain,
};
use crate::domain::{Habit, Learning, Lesson, Reach, Standing, limits, text};

/// Discord has five rows of buttons: one for each learning, and one for paging.
const PAGE: usize = 4;
const EVIDENCE_SHOWN: usize = 6;

impl Reach {
    pub fn describe(&self) -> String {
        let named = [
            ("project", self.project.iter().cloned().collect()),
            ("agents", self.agents.clone()),
            ("phases", self.phases.clone()),
        ];
        let parts = named.into_iter().filter(|(_, names)| !names.is_empty());
        let parts: Vec<String> = parts
            .map(|(what, names)| format!("{what} {}", Vec::from_iter(names).join(", ")))
            .collect();
        if parts.is_empty() {
            "everywhere".to_owned()
        } else {
            parts.join(" · ")
        }
    }
}

impl Habit {
    pub fn sentence(&self) -> String {
        let answer = text::shorten(&text::one_line(&self.answer), 80);
        match (self.chosen, self.of) {
            (_, 0 | 1) => format!(
                "This team has noted a preference for {answer} ({})",
                self.learning
            ),
            (chosen, of) => format!("This team chose {answer} {chosen} of the last {of} times"),
        }
    }
}

fn item(team: &str, learning: &Learning) -> Block {
    let Learning {
        id,
        sentence,
        status,
        confidence,
        scope,
        evidence,
        ..
    } = learning;
    let seen = evidence
        .iter()
        .rev()
        .take(EVIDENCE_SHOWN)
        .map(|it| format!(" {} {}", it.decision, if it.agreed { "✓" } else { "✗" }));
    let seen = if evidence.is_empty() {
        " none yet".to_owned()
    } else {
        seen.collect::<Vec<_>>().join(",")
    };
    let details = format!(
        "\n{status} · confidence {confidence:.2} · {}\nEvidence:{seen}",
        text::shorten(&scope.describe(), 150)
    );
    let button = |label: &str, is_right: bool| {
        Button::new(
            format!("{label} {id}"),
            ButtonId::Judge {
                team: team.to_owned(),
                id: *id,
                is_right,
            },
        )
    };
    let buttons = (*status != Standing::Confirmed)
        .then(|| button("Confirm", true))
        .into_iter()
        .chain([button("Dismiss", false)]);
    Block {
        buttons: buttons.collect(),
        ..Block::new(
            Role::Body,
            [Span::Bold(format!("{id} {sentence}")), plain(details)],
        )
    }
}

pub fn list(team: &str, learnings: &[Learning], page: u32) -> Card {
    if learnings.is_empty() {
        return notice::say(
            "Nothing has been learned yet. Patterns in overrides appear here, and `/yourcall learn` adds your own.",
        );
    }
    let (items, _, paging) = paged(learnings, PAGE, page, |page| {
        ButtonId::Go(View::Learnings { page })
    });
    titled(
        format!("Learnings: {}", learnings.len()),
        items
            .iter()
            .map(|it| item(team, it))
            .chain([Block::controls(paging)]),
    )
}

pub fn saved(learning: &Learning) -> Card {
    notice::say(&format!("✅ {} is {}.", learning.id, learning.status))
}

pub fn form(team: &str, sentence: &str) -> Form {
    let field = |id, label, hint| Field {
        id,
        label,
        hint,
        required: false,
        input: typed(false, limits::NAME),
    };
    let fields = vec![
        Field::prefilled(
            "sentence",
            "What agents should know",
            limits::QUESTION,
            sentence,
        ),
        field("project", "Project", "Leave it empty for all."),
        field(
            "agents",
            "Agents",
            "With commas between them. Leave it empty for all.",
        ),
        field(
            "phases",
            "Phases",
            "With commas between them. Leave it empty for all.",
        ),
    ];
    Form {
        id: ButtonId::Learn {
            team: team.to_owned(),
        },
        title: "Add a learning".to_owned(),
        intro: None,
        fields,
    }
}

pub fn read(mut values: Values) -> Lesson {
    let mut names = |field: &str| {
        values
            .remove(field)
            .unwrap_or_default()
            .split(',')
            .map(|it| it.trim().to_owned())
            .filter(|it| !it.is_empty())
            .collect()
    };
    let scope = Reach {
        agents: names("agents"),
        phases: names("phases"),
        project: values.remove("project"),
    };
    Lesson {
        sentence: values.remove("sentence").unwrap_or_default(),
        scope,
        ..Lesson::default()
    }
}
