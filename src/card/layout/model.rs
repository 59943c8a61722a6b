//! A card, its blocks, and the spans and buttons in them.

use crate::{
    card::buttons::{Action, ButtonId},
    domain::{Channel, Principal, Timestamp, text},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Card {
    /// One line for notifications.
    pub summary: String,
    /// The only people and groups that posting it may notify.
    pub ping: Vec<Principal>,
    /// Whether it should not even sound for those who follow the whole channel.
    pub is_silent: bool,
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
    pub pictures: Vec<Thumbnail>,
    /// They follow the text, and are never cut.
    pub buttons: Vec<Button>,
}

/// A picture that the platform has already, as it was uploaded to the card's thread.
#[derive(Clone, Debug, PartialEq)]
pub struct Thumbnail {
    pub name: String,
    /// The platform's id or address for it.
    pub source: String,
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

#[derive(Clone, Debug, PartialEq)]
pub struct Button {
    pub id: ButtonId,
    pub label: String,
    pub primary: bool,
}

impl Card {
    /// A card that notifies nobody.
    pub(in crate::card) fn new(summary: impl Into<String>, blocks: Vec<Block>) -> Self {
        Self {
            summary: summary.into(),
            blocks,
            ..Self::default()
        }
    }

    /// A card of a single line.
    pub(in crate::card) fn line(
        summary: impl Into<String>,
        spans: impl IntoIterator<Item = Span>,
    ) -> Self {
        Self::new(summary, vec![Block::title(spans)])
    }

    /// A card with a heading, which is also its summary.
    pub(in crate::card) fn titled(title: impl Into<String>, mut blocks: Vec<Block>) -> Self {
        let title = title.into();
        blocks.insert(0, Block::title([bold(&title)]));
        Self::new(title, blocks)
    }

    /// The card with no mention of these people, since on some platforms any mention notifies.
    pub fn sparing(mut self, is_spared: impl Fn(&Principal) -> bool) -> Self {
        self.ping.retain(|principal| !is_spared(principal));
        for span in self.blocks.iter_mut().flat_map(|block| &mut block.spans) {
            if let Span::Mention(principal, name) = span
                && is_spared(principal)
            {
                *span = plain(name.as_deref().unwrap_or("a colleague"));
            }
        }
        self
    }

    /// The same card with no pictures. None if it has none.
    pub fn without_pictures(&self) -> Option<Self> {
        let mut bare = self.clone();
        for block in &mut bare.blocks {
            block.pictures.clear();
        }
        (bare != *self).then_some(bare)
    }

    /// The card below a banner, if there is one.
    pub fn under(mut self, banner: Option<Card>) -> Self {
        if let Some(banner) = banner {
            self.blocks.splice(..0, banner.blocks);
        }
        self
    }
}

impl Block {
    fn new(role: Role, spans: impl IntoIterator<Item = Span>) -> Self {
        Self {
            role,
            spans: spans.into_iter().collect(),
            pictures: Vec::new(),
            buttons: Vec::new(),
        }
    }

    pub fn title(spans: impl IntoIterator<Item = Span>) -> Self {
        Self::new(Role::Title, spans)
    }

    pub fn body(spans: impl IntoIterator<Item = Span>) -> Self {
        Self::new(Role::Body, spans)
    }

    pub fn small_print(spans: impl IntoIterator<Item = Span>) -> Self {
        Self::new(Role::SmallPrint, spans)
    }

    /// Buttons with no text above them.
    pub fn controls(buttons: Vec<Button>) -> Self {
        Self::small_print([]).with_buttons(buttons)
    }

    pub fn with_buttons(self, buttons: Vec<Button>) -> Self {
        Self { buttons, ..self }
    }
}

impl Span {
    /// How many characters of its own text it has.
    pub(in crate::card) fn length(&self) -> usize {
        match self {
            Self::Text(text)
            | Self::Bold(text)
            | Self::Italic(text)
            | Self::Code(text)
            | Self::Listing(text)
            | Self::Link(text)
            | Self::Jump { label: text, .. } => text.chars().count(),
            Self::Mention(..) | Self::Channel(_) | Self::Time(_) => 0,
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        match self {
            Self::Text(text)
            | Self::Bold(text)
            | Self::Italic(text)
            | Self::Code(text)
            | Self::Listing(text) => text.is_empty(),
            _ => false,
        }
    }

    /// How to write a mention or a channel on a platform that it is not from.
    pub fn as_foreign(&self) -> String {
        match self {
            Self::Mention(who, Some(name)) => format!("{name} (on {})", who.platform.title()),
            Self::Mention(who, None) if who.is_group => {
                format!("a group on {}", who.platform.title())
            }
            Self::Mention(who, None) => format!("someone on {}", who.platform.title()),
            Self::Channel(channel) => format!("a channel on {}", channel.platform.title()),
            _ => String::new(),
        }
    }

    /// The same for a document, whose reader can look an id up.
    pub(super) fn with_id(&self) -> String {
        match self {
            Self::Mention(_, Some(_)) => self.as_foreign(),
            Self::Mention(who, None) if who.is_group => {
                format!("{} group or role {}", who.platform.title(), who.id)
            }
            Self::Mention(who, None) => format!("{} user {}", who.platform.title(), who.id),
            Self::Channel(channel) => {
                format!("{} channel {}", channel.platform.title(), channel.id)
            }
            _ => String::new(),
        }
    }
}

impl Button {
    pub(in crate::card) fn new(label: impl Into<String>, id: ButtonId) -> Self {
        Self {
            id,
            label: label.into(),
            primary: false,
        }
    }

    /// The same button, highlighted as the one to press.
    pub(in crate::card) fn highlighted(self) -> Self {
        Self {
            primary: true,
            ..self
        }
    }

    /// A person approves, or confirms a list, only if they can see it whole.
    pub(in crate::card) fn needs_the_whole_text(&self) -> bool {
        matches!(
            self.id,
            ButtonId::Act {
                action: Action::Approve | Action::AllowForRun | Action::Amend,
                ..
            } | ButtonId::AcceptStars(_)
                | ButtonId::JustDecide { .. }
                | ButtonId::Written {
                    is_answer: true,
                    ..
                }
        )
    }
}

pub fn plain(text: impl Into<String>) -> Span {
    Span::Text(text.into())
}

pub fn bold(text: impl Into<String>) -> Span {
    Span::Bold(text.into())
}

pub fn italic(text: impl Into<String>) -> Span {
    Span::Italic(text.into())
}

pub fn code(text: impl Into<String>) -> Span {
    Span::Code(text.into())
}

pub fn mention(principal: &Principal) -> Span {
    Span::Mention(principal.clone(), None)
}

pub fn comma_separated(items: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let mut spans = Vec::new();
    for item in items {
        if !spans.is_empty() {
            spans.push(plain(", "));
        }
        spans.push(item);
    }
    spans
}

/// A sentence of ours, in which backticks mark commands.
pub fn say(sentence: &str) -> Card {
    // Some sentences quote what a person typed.
    let sentence = text::safe(sentence);
    let mut spans = Vec::new();
    for (index, part) in sentence.split('`').enumerate() {
        let is_command = index % 2 == 1;
        spans.push(if is_command { code(part) } else { plain(part) });
    }
    Card::line(sentence, spans)
}
