//! The platform-neutral picture of what chat shows, and all of its wording. Adapters draw it.

pub mod batch;
mod button;
mod decision;
mod details;
pub mod digest;
pub mod document;
mod fit;
pub mod form;
mod gate;
mod labels;
pub mod learnings;
pub mod lists;
mod markdown;
pub mod notice;
pub mod plan;
pub mod retro;
mod settings;
pub mod thread;

pub use button::{Action, Button, ButtonId, ON_A_DIGEST, Step, Target, View};
pub use decision::{Audience, Tally, decision, moved, outcome, question};
pub use details::details;
pub use fit::{Budget, Piece, fit, paginate};
pub use form::Form;
pub use lists::Listed;
pub use settings::settings;

use crate::domain::{Channel, Principal, Timestamp};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// One line for notifications.
    pub summary: String,
    /// The only people and groups that posting it may notify.
    pub ping: Vec<Principal>,
    pub blocks: Vec<Block>,
    /// Whether its whole text follows in its thread, if it has to be cut.
    pub has_thread: bool,
    pub tone: Tone,
    pub image: Option<Image>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Image {
    pub png: Vec<u8>,
    pub alt: String,
}

/// For platforms that colour a message.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tone {
    #[default]
    Plain,
    Waiting,
    Done,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub role: Role,
    pub spans: Vec<Span>,
    /// They follow the text, and are never cut.
    pub buttons: Vec<Button>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Title,
    /// The first kind that is cut to make room for others.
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
    /// A link of ours, to one of our messages.
    Jump {
        label: String,
        address: String,
    },
    /// With their name if it is known, for the platforms that they are not on.
    Mention(Principal, Option<String>),
    Channel(Channel),
    Time(Timestamp),
}

impl Card {
    /// The card below a notice.
    pub fn under(mut self, banner: Option<Card>) -> Self {
        self.blocks
            .splice(..0, banner.into_iter().flat_map(|banner| banner.blocks));
        self
    }
}

impl Block {
    fn new(role: Role, spans: impl Into<Vec<Span>>) -> Self {
        Self {
            role,
            spans: spans.into(),
            buttons: Vec::new(),
        }
    }

    fn controls(buttons: Vec<Button>) -> Self {
        Self {
            buttons,
            ..Self::new(Role::SmallPrint, [])
        }
    }
}

impl Span {
    /// How to write a mention or a channel on a platform that it is not from.
    pub fn as_foreign(&self) -> String {
        match self {
            Self::Mention(who, Some(name)) => format!("{name} (on {})", who.platform.title()),
            Self::Mention(who, None) => {
                format!(
                    "{} {} {}",
                    who.platform.title(),
                    if who.is_group {
                        "group or role"
                    } else {
                        "user"
                    },
                    who.id
                )
            }
            Self::Channel(channel) => {
                format!("{} channel {}", channel.platform.title(), channel.id)
            }
            _ => String::new(),
        }
    }
}

fn plain(text: impl Into<String>) -> Span {
    Span::Text(text.into())
}

fn mention(principal: &Principal) -> Span {
    Span::Mention(principal.clone(), None)
}
