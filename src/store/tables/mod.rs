//! The SQL of each table, as methods of `Store`, which only read, and of `Tx`, which run inside
//! a write.

mod agents;
mod attachments;
pub mod bulletins;
pub mod card_jobs;
pub mod cards;
mod decision_rows;
pub mod decisions;
pub mod documents;
pub mod events;
pub mod learnings;
pub mod lists;
pub mod memory;
mod memory_rows;
pub mod periods;
pub mod plans;
mod precedents;
pub mod removal;
mod reruns;
pub mod runs;
pub mod teams;
pub mod threads;
pub mod tokens;
pub mod webhooks;
