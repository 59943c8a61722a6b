//! The SQL of each table, as methods of `Store`, which only read, and of `Tx`, which run inside
//! a write.

pub(super) mod adoptions;
mod agents;
mod attachments;
pub mod bulletins;
pub mod card_jobs;
pub mod cards;
mod dates;
mod decision_rows;
pub mod decisions;
pub mod documents;
pub(super) mod event_parts;
pub mod events;
pub mod learnings;
pub mod lists;
pub mod memory;
mod memory_rows;
pub(super) mod open;
pub mod periods;
pub mod plans;
mod precedents;
pub mod removal;
mod reruns;
pub mod runs;
pub(super) mod study;
pub mod teams;
pub mod threads;
pub mod tokens;
pub(super) mod turns;
pub mod webhooks;
mod workers;
