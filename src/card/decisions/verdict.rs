//! How a decision ended, in a few words.

use crate::domain::{Decision, Resolution, State, limits, text};

pub struct Verdict {
    pub emoji: &'static str,
    pub words: String,
}

impl Verdict {
    /// For a decision that is settled.
    pub fn of(decision: &Decision) -> Self {
        if let Some(answer) = decision.keyboard_answer() {
            let answer = text::excerpt(&text::one_line(answer), limits::LABEL);
            return Self::new("⌨️", &format!("Answered at the keyboard: {answer}"));
        }
        match (decision.resolution(), decision.state()) {
            (Some(resolution), _) if decision.is_approval() => Self::of_approval(resolution),
            (Some(resolution), _) => Self::new("✅", &resolution.brief()),
            (None, State::Expired) => Self::new("⌛", "Expired with no answer"),
            (None, State::Superseded) => match decision.successor() {
                Some(successor) => Self::new("↪️", &format!("Superseded by {successor}")),
                None => Self::new("↪️", "Superseded by a newer question"),
            },
            (None, _) if decision.is_agent_gone() => {
                Self::new("💤", "Withdrawn, as its agent has gone")
            }
            (None, _) => Self::new("🚫", "Cancelled"),
        }
    }

    fn of_approval(resolution: &Resolution) -> Self {
        match resolution.option.as_deref() {
            Some("approve") if resolution.amended.is_some() => {
                Self::new("✅", "Approved as edited")
            }
            Some("approve") => Self::new("✅", "Approved"),
            Some("request_changes") => Self::new("✏️", "Not approved: changes requested"),
            Some("edit_directly") => Self::new("✏️", "Not approved: edited, to be checked again"),
            _ => Self::new("⛔", "Rejected"),
        }
    }

    fn new(emoji: &'static str, words: &str) -> Self {
        Self {
            emoji,
            words: words.to_owned(),
        }
    }
}
