//! What a plan holds: its items, notes and documents.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, limits};
use crate::domain::{Refusal, text, words};

words! {
    #[derive(Default)]
    Style { #[default] Simple = "simple", Expert = "expert" }
}

words! {
    NoteKind { Finding = "finding", Risk = "risk", Question = "question" }
}

/// All that a revision stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Contents {
    pub mode: Style,
    pub profile: String,
    pub gates: Vec<String>,
    pub items: Vec<Item>,
    /// The keys that people moved to the front, the foremost first.
    pub order: Vec<String>,
    pub notes: Vec<Note>,
    /// The one that changed last comes last.
    pub artifacts: Vec<Document>,
    pub sources: Vec<Document>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Note {
    /// Counted from 1.
    pub number: usize,
    pub kind: NoteKind,
    pub text: String,
    pub open: bool,
}

/// A source, or a draft artifact.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Document {
    pub name: String,
    pub text: String,
}

impl Contents {
    pub fn item(&self, key: &str) -> Option<&Item> {
        self.items.iter().find(|item| item.key() == key)
    }

    pub(super) fn item_mut(&mut self, key: &str) -> Option<&mut Item> {
        self.items.iter_mut().find(|item| item.key() == key)
    }

    /// Whether a person moved this item to the front.
    pub(super) fn is_pinned(&self, key: &str) -> bool {
        self.order.iter().any(|pinned| pinned == key)
    }

    pub(super) fn unpin(&mut self, key: &str) {
        self.order.retain(|pinned| pinned != key);
    }

    pub fn open_notes(&self, kind: NoteKind) -> impl Iterator<Item = &Note> {
        self.notes
            .iter()
            .filter(move |note| note.open && note.kind == kind)
    }

    /// Adds a note, unless an open one says the same.
    pub(super) fn add_note(&mut self, kind: NoteKind, text: String) {
        if self.open_notes(kind).all(|note| note.text != text) {
            self.notes.push(Note {
                number: self.notes.len() + 1,
                kind,
                text,
                open: true,
            });
        }
    }

    /// Adds a source, in the place of any that has its name.
    pub(super) fn add_source(&mut self, source: Document) -> Result<(), Refusal> {
        let name = text::exact("name", &text::one_line(&source.name), limits::TITLE)?;
        self.sources.retain(|other| other.name != name);
        let length = |document: &Document| document.text.chars().count();
        let room = limits::SOURCE_TEXT.saturating_sub(self.sources.iter().map(length).sum());
        if self.sources.len() >= limits::SOURCES || length(&source) > room {
            let problem = format!(
                "a plan takes {} sources, of {} characters together",
                limits::SOURCES,
                limits::SOURCE_TEXT
            );
            return Err(Refusal::invalid("text", problem));
        }
        let text = text::exact("text", &text::safe(&source.text), usize::MAX)?;
        self.sources.push(Document { name, text });
        Ok(())
    }
}
