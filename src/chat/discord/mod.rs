//! Discord: components out through the REST API, and interactions in through the gateway or signed HTTP.
//!
//! serenity builds the commands and verifies signatures. Its HTTP client and its gateway are not used:
//! the first hides rate limits or ignores the configured host, and the second falls back to the real
//! host, ignores the address for resuming, and drops an interaction that has an unexpected field.

mod adapter;
mod commands;
mod doctor;
mod events;
mod faults;
mod frames;
mod gateway;
mod handled;
mod markup;
mod modal;
mod pacing;
mod payload;
mod receive;
mod render;
mod rest;
mod send;
mod start;

pub use adapter::Discord;
