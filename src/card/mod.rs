//! The platform-neutral picture of what chat shows, and all of its wording. Adapters draw it.

mod button;
mod decision;
mod fit;
mod form;
mod labels;
mod markdown;
pub mod notice;

pub use button::{Action, Button, ButtonId, Target};
pub use decision::{decision, moved, outcome, question};
pub use fit::{Budget, fit, paginate};
pub use form::{Form, custom_form};

use crate::domain::{Principal, Timestamp};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// One line for notifications.
    pub summary: String,
    /// The only people and groups that posting it may notify.
    pub ping: Vec<Principal>,
    pub blocks: Vec<Block>,
    pub buttons: Vec<Button>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub role: Role,
    pub spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Title,
    /// The only kind that is cut to make room for others.
    Body,
    SmallPrint,
}

/// Every string is literal text, which an adapter must escape. Only `Mention` can name anyone.
#[derive(Clone, Debug, PartialEq)]
pub enum Span {
    Text(String),
    Bold(String),
    Italic(String),
    Code(String),
    Listing(String),
    /// Shown as the address itself, so it cannot be disguised.
    Link(String),
    Mention(Principal),
    Time(Timestamp),
}

impl Block {
    fn new(role: Role, spans: impl Into<Vec<Span>>) -> Self {
        Self { role, spans: spans.into() }
    }
}

fn plain(text: impl Into<String>) -> Span {
    Span::Text(text.into())
}
