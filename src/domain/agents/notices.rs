//! What an agent has yet to hear. A notice is repeated until the agent says that it has heard it.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Agent, Decision, DecisionId, RoundEnd, as_text};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notice {
    pub id: NoticeId,
    /// Words for the model.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoticeId {
    /// An answer that the agent has not come for.
    Answer {
        id: DecisionId,
        round: u32,
    },
    Overrule {
        id: DecisionId,
        round: u32,
    },
    /// A person's question to the asker, which is the last of so many remarks.
    Question {
        id: DecisionId,
        remarks: usize,
    },
    Message(u32),
}

impl fmt::Display for NoticeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Answer { id, round } => write!(f, "answer:{id}:{round}"),
            Self::Overrule { id, round } => write!(f, "overrule:{id}:{round}"),
            Self::Question { id, remarks } => write!(f, "question:{id}:{remarks}"),
            Self::Message(number) => write!(f, "message:{number}"),
        }
    }
}

impl FromStr for NoticeId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let read = || match text.split(':').collect::<Vec<_>>()[..] {
            ["answer", id, round] => Some(Self::Answer {
                id: id.parse().ok()?,
                round: round.parse().ok()?,
            }),
            ["overrule", id, round] => Some(Self::Overrule {
                id: id.parse().ok()?,
                round: round.parse().ok()?,
            }),
            ["question", id, remarks] => Some(Self::Question {
                id: id.parse().ok()?,
                remarks: remarks.parse().ok()?,
            }),
            ["message", number] => Some(Self::Message(number.parse().ok()?)),
            _ => None,
        };
        read().ok_or_else(|| "must be the `id` of a notice".to_owned())
    }
}

as_text!(NoticeId, "examples": ["message:1"]);

impl Decision {
    /// Whether its present answer took the place of an earlier one.
    pub fn is_overruled(&self) -> bool {
        let last = self.past_rounds().last();
        self.resolution().is_some() && last.is_some_and(|past| past.ended == RoundEnd::Overruled)
    }
}

impl Agent {
    /// `awaited` are its decisions that are open, or whose answers it has not picked up. `read` are
    /// the decisions of [`Agent::outdated_reading`].
    pub fn notices(&self, awaited: &[Decision], read: &[Decision]) -> Vec<Notice> {
        let mut notices = Vec::new();
        for decision in read {
            if awaited.iter().all(|own| own.id() != decision.id()) {
                notices.extend(overrule(decision));
            }
        }
        for decision in awaited {
            notices.extend(overrule(decision));
            if self.answers_heard.get(&decision.id()) != Some(&decision.round()) {
                notices.extend(answer(decision));
            }
            let heard = self.remarks_heard.get(&decision.id()).unwrap_or(&0);
            if decision.is_held() && decision.discussion().len() > *heard {
                notices.extend(question(decision));
            }
        }
        for message in &self.messages {
            let by = message.by_name.as_ref().unwrap_or(&message.by);
            notices.push(Notice {
                id: NoticeId::Message(message.number),
                text: format!("A message from {by}, an owner: {}", message.text),
            });
        }
        notices
    }
}

/// An approval is left out, since it counts only once the agent has come for it.
fn answer(decision: &Decision) -> Option<Notice> {
    if decision.is_approval() || decision.is_overruled() || decision.keyboard_answer().is_some() {
        return None;
    }
    let id = decision.id();
    let given = decision.resolution()?;
    let question = &decision.request().question;
    let mut text = match given.by_name.as_ref().or(given.by.as_ref()) {
        Some(by) => format!(
            "Meanwhile, {by} answered {id}, “{question}”: {}",
            given.text()
        ),
        None => format!(
            "Nobody answered {id}, “{question}”, so it was settled as: {}",
            given.text()
        ),
    };
    if let Some(note) = &given.note {
        text += &format!(" Their note: {note}");
    }
    let round = decision.round();
    Some(Notice {
        id: NoticeId::Answer { id, round },
        text,
    })
}

fn overrule(decision: &Decision) -> Option<Notice> {
    if !decision.is_overruled() {
        return None;
    }
    let id = decision.id();
    let new = decision.resolution()?;
    let old = decision.past_rounds().last()?.resolution.as_ref()?;
    let by = new.by_name.as_ref().or(new.by.as_ref())?;
    let mut text = format!(
        "OVERRULED. {by} changed the answer to {id}, “{}”, from “{}” to “{}”. \
         Follow the new answer, and revisit what you did under the old one.",
        decision.request().question,
        old.text(),
        new.text()
    );
    if let Some(note) = &new.note {
        text += &format!(" Their note: {note}");
    }
    let round = decision.round();
    Some(Notice {
        id: NoticeId::Overrule { id, round },
        text,
    })
}

fn question(decision: &Decision) -> Option<Notice> {
    let id = decision.id();
    let remarks = decision.discussion().len();
    let text = format!(
        "About {id}, “{}”, a person asks you: {}\nRespond with yourcall's `reply` tool.",
        decision.request().question,
        decision.discussion().last()?.text
    );
    Some(Notice {
        id: NoticeId::Question { id, remarks },
        text,
    })
}
