//! A self-hosted chat bot through which pipelines ask their team instead of assuming.
//!
//! Programs use yourcall through its HTTP API and its command line. This library only lets one embed
//! the [`Server`], for instance under a [`Clock`] that a test moves by hand.

#![forbid(unsafe_code)]

mod agents;
mod app;
mod card;
mod chat;
mod cli;
mod client;
mod clock;
mod config;
mod delivery;
mod domain;
mod formats;
mod http;
mod lanes;
mod llm;
mod server;
mod store;
mod wire;
mod workers;

pub use cli::main;
pub use clock::Clock;
pub use config::Config;
pub use server::Server;
