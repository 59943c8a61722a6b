//! The form behind the Custom button.

use super::{Action, Block, ButtonId, Role, Span};
use crate::domain::{Decision, limits};

#[derive(Clone, Debug, PartialEq)]
pub struct Form {
    /// Comes back with the submission.
    pub id: ButtonId,
    pub title: String,
    pub intro: Block,
    pub text_label: &'static str,
    pub text_hint: &'static str,
    pub text_limit: usize,
    pub picker_label: &'static str,
    /// Numbers and labels, where 0 stands for the person's own answer. Empty if there is nothing to pick.
    pub picks: Vec<(usize, String)>,
}

pub fn custom_form(decision: &Decision) -> Form {
    let offered = decision.request.numbered().filter(|(_, choice)| choice.can_be_chosen());
    let mut picks: Vec<(usize, String)> =
        offered.map(|(number, choice)| (number, format!("{number}. {}", choice.label))).collect();
    if !decision.request.options.is_empty() {
        picks.insert(0, (0, "My own answer".to_owned()));
    }
    Form {
        id: ButtonId::new(decision, Action::Custom),
        title: format!("Answer {}", decision.id),
        intro: Block::new(Role::Title, [Span::Bold(decision.request.question.clone())]),
        text_label: if picks.is_empty() { "Your answer" } else { "Your own answer, or a note" },
        text_hint: "The channel and the pipeline will see this. Never paste a password or a token.",
        text_limit: limits::ANSWER,
        picker_label: "To send it as a note, pick an option",
        picks,
    }
}
