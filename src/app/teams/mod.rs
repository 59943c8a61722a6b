//! Teams, their tokens, who is calling, and removing what they stored.

mod absences;
mod adoption;
pub(super) mod chat_context;
mod dates;
pub(super) mod directory;
pub(super) mod limiter;
pub(super) mod removal;
pub(super) mod retention;
pub(super) mod settings;
pub(super) mod tokens;
pub(super) mod turns;
