//! What people do in chat, and what they get back, on any platform.

use futures_util::future::BoxFuture;

use super::grammar::Invocation;
use crate::{
    app::{App, ChatContext, Surface},
    card::{ButtonId, Card, Form, Values, notice},
    domain::{Person, Platform},
};

/// What a person did. The id of a button or form is parsed when this is made, and nowhere else.
#[derive(Clone, Debug)]
pub enum Incoming {
    Press(ButtonId),
    Submit(ButtonId, Submission),
    Command(Invocation),
    /// A message is to become a decision. This is its text.
    FromMessage(String),
    /// A command is being typed. `focused` names the argument that the cursor is in.
    Suggest {
        command: Invocation,
        focused: String,
    },
    /// A button or form whose id this version cannot read.
    Unreadable,
}

/// A form that was filled in.
#[derive(Clone, Debug)]
pub struct Submission {
    /// The same if the platform delivers the form twice.
    pub id: String,
    pub values: Values,
    /// What the platform told us of the people who were picked.
    pub mentioned: Vec<Person>,
}

pub enum Reply {
    /// The answer is stored, and the card will show it. `follow_up` gives what the person is told in
    /// private besides, if anything. Where they must be told something, it is the receipt.
    Stored {
        follow_up: BoxFuture<'static, Option<Card>>,
        receipt: Card,
    },
    Private(Card),
    /// Takes the place of the private message that was acted on.
    Replace(Card),
    /// The Home tab will show the result.
    AtHome,
    Form(Form),
    /// A form was not accepted. `field` is the one at fault, if any is.
    Rejected {
        field: String,
        why: Card,
    },
    Suggestions(Vec<Suggestion>),
}

/// A value that is offered while a command is typed.
pub struct Suggestion {
    pub label: String,
    pub value: String,
}

/// Why a request to a platform's HTTP endpoint was turned away.
#[derive(Debug, PartialEq)]
pub enum HttpRefusal {
    BadSignature,
    Unreadable,
    Replayed,
}

impl Incoming {
    pub fn press(button: &str) -> Self {
        button.parse().map_or(Self::Unreadable, Self::Press)
    }

    pub fn submit(form: &str, submission: Submission) -> Self {
        match form.parse() {
            Ok(form) => Self::Submit(form, submission),
            Err(()) => Self::Unreadable,
        }
    }

    /// The button that was pressed, or the form that was submitted.
    pub fn button(&self) -> Option<&ButtonId> {
        match self {
            Self::Press(id) | Self::Submit(id, _) => Some(id),
            _ => None,
        }
    }
}

impl Submission {
    /// Fields that were left blank are dropped.
    pub fn new(id: String, mut values: Values) -> Self {
        values.retain(|_, value| !value.trim().is_empty());
        Self {
            id,
            values,
            mentioned: Vec::new(),
        }
    }

    /// What was entered in the field, which may be nothing.
    pub fn text(&self, field: &str) -> String {
        self.values.get(field).cloned().unwrap_or_default()
    }
}

impl Reply {
    /// Replaces the private message that was acted on, or else comes as a new one.
    pub fn in_place(context: &ChatContext, card: Card) -> Self {
        if context.origin.surface == Surface::Private {
            Self::Replace(card)
        } else {
            Self::Private(card)
        }
    }

    /// The reply as a private message, which is all that can follow once it has come too late.
    pub fn into_message(self, incoming: &Incoming) -> Card {
        match self {
            Self::Rejected { why, .. } => match incoming {
                // The form has closed, so what the person typed is handed back.
                Incoming::Submit(_, submission) => notice::with_draft(why, &submission.values),
                _ => why,
            },
            Self::Stored { receipt: card, .. } | Self::Private(card) | Self::Replace(card) => card,
            Self::Form(_) | Self::AtHome | Self::Suggestions(_) => notice::form_not_opened(),
        }
    }
}

/// Logs and counts a payload that could not be read, so that it does not vanish.
pub fn unreadable(app: &App, platform: Platform, what: &str) {
    app.metrics.unreadable_payloads.inc();
    tracing::warn!("{}: {what}", platform.title());
}
