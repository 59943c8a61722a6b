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
mod queue;
mod reports;
pub mod samples;
pub mod settings;

pub use buttons::{
    Action, ButtonId, FoldAction, Location, Move, QueueFilter, SettingsPart, Spot, Stars, Step,
    Target, Tick, Ticks, View,
};
pub use decisions::{
    Askers, Audience, Called, FileState, Files, Listed, Resemblance, Tally, batch, decision,
    details, files, forms, joiners, lists, look_alikes, moved, outcome, question, standing, thread,
    written,
};
pub use layout::{
    Budget, Button, Card, Field, Form, Input, Menu, Piece, Role, Span, Thumbnail, Tone, Values,
    document, fit, paginate, trimmed,
};
pub use memory::{learnings, pairings, remembered};
pub use queue::{fold, morning, pending, stars};
pub use reports::{digest, retro};
