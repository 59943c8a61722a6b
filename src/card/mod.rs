//! The platform-neutral picture of what chat shows, and all of its wording. Adapters draw it.
//!
//! `buttons` and `layout` are the materials. The other modules each draw one subject with them.

pub mod agents;
mod buttons;
mod decisions;
mod layout;
mod memory;
pub mod notice;
pub mod plan;
mod reports;
pub mod settings;
pub mod standing;

pub use buttons::{Action, ButtonId, Location, Move, Step, Target, Tick, Ticks, View};
pub use decisions::{
    Askers, Audience, Listed, Resemblance, Tally, batch, decision, details, forms, joiners, lists,
    look_alikes, moved, outcome, question, thread,
};
pub use layout::{
    Budget, Button, Card, Field, Form, Image, Input, Piece, Role, Span, Tone, Values, document,
    fit, paginate,
};
pub use memory::{learnings, pairings, remembered};
pub use reports::{digest, retro};
