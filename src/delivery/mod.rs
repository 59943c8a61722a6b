//! Makes each message in chat show the stored state. Nothing else posts or edits a card.
//!
//! `step`, `follow_up` and `failure` decide, as pure functions. `attempt` makes the calls for one
//! message, and `worker` takes each channel's messages in turn.

mod attempt;
mod direct;
mod failure;
mod follow_up;
mod step;
mod turns;
mod worker;

pub use worker::Delivery;
