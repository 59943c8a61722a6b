//! The things that can happen.

use std::fmt;

use super::team::{Team, Token};
use crate::support::*;

pub enum Step {
    Ask {
        token: Token,
        request: Value,
    },
    AskBatch {
        token: Token,
        requests: Vec<Value>,
    },
    /// People press buttons on one card, all at once.
    Press {
        card: Box<Shown>,
        presses: Vec<Press>,
    },
    OverruleInChat {
        person: u32,
        id: String,
        number: &'static str,
    },
    /// A person types a batch's answers and confirms them.
    ConfirmBatch {
        person: u32,
        batch: String,
        answers: String,
    },
    AnswerBatch {
        token: Token,
        batch: String,
        answers: String,
    },
    /// A post to `/v1/decisions/{id}/{action}`.
    Call {
        token: Token,
        id: String,
        action: &'static str,
        body: Value,
    },
    PickUp {
        token: Token,
        id: String,
    },
    SetRun {
        token: Token,
        run: &'static str,
        change: Value,
    },
    CancelRun {
        token: Token,
        run: &'static str,
    },
    ChangeTeam(Team),
    Wait {
        seconds: u64,
    },
    Restart,
}

pub struct Press {
    pub person: u32,
    /// Such as `D-3:1:TAG:approve`.
    pub button: String,
}

impl Press {
    fn part(&self, index: usize) -> &str {
        self.button.split(':').nth(index).unwrap()
    }

    pub fn id(&self) -> &str {
        self.part(0)
    }

    pub fn round(&self) -> u64 {
        self.part(1).parse().unwrap()
    }

    pub fn action(&self) -> &str {
        self.part(3)
    }
}

impl Step {
    /// The token that takes the step, if a token does.
    pub fn token(&self) -> Option<Token> {
        match self {
            Self::Ask { token, .. }
            | Self::AskBatch { token, .. }
            | Self::AnswerBatch { token, .. }
            | Self::Call { token, .. }
            | Self::PickUp { token, .. }
            | Self::SetRun { token, .. }
            | Self::CancelRun { token, .. } => Some(*token),
            _ => None,
        }
    }

    pub fn presses(&self) -> &[Press] {
        match self {
            Self::Press { presses, .. } => presses,
            _ => &[],
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(token) = self.token() {
            write!(f, "{token:?} ")?;
        }
        match self {
            Self::Ask { request, .. } => write!(f, "asks {request}"),
            Self::AskBatch { requests, .. } => write!(f, "asks the batch {}", json!(requests)),
            Self::Press { card, presses } => {
                for press in presses {
                    write!(f, "person {} presses {}, ", press.person, press.button)?;
                }
                write!(f, "on message {}", card.id)
            }
            Self::OverruleInChat { person, id, number } => {
                write!(f, "person {person} overrules {id} with option {number}")
            }
            Self::ConfirmBatch {
                person,
                batch,
                answers,
            } => {
                write!(f, "person {person} confirms {answers} for {batch}")
            }
            Self::AnswerBatch { batch, answers, .. } => write!(f, "answers {batch} with {answers}"),
            Self::Call {
                id, action, body, ..
            } => write!(f, "posts {id}/{action} {body}"),
            Self::PickUp { id, .. } => write!(f, "reads {id}"),
            Self::SetRun { run, change, .. } => write!(f, "sets run {run} to {change}"),
            Self::CancelRun { run, .. } => write!(f, "cancels run {run}"),
            Self::ChangeTeam(team) => write!(f, "the settings become {team:?}"),
            Self::Wait { seconds } => write!(f, "{seconds} seconds pass"),
            Self::Restart => write!(f, "the server restarts"),
        }
    }
}
