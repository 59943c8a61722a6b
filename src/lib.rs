//! A self-hosted chat bot through which pipelines ask their team instead of assuming.
//!
//! Programs use yourcall through its HTTP API and its command line. This library only lets one
//! embed the `Server`, for instance under a [`Clock`] that a test moves by hand.
//!
//! Without the default feature `server`, the crate is only the client.

#![forbid(unsafe_code)]
// The client uses only a part of the shared modules, such as `domain`. The full build finds what
// is really unused.
#![cfg_attr(not(feature = "server"), allow(dead_code, unused_imports))]

mod agents;
mod cli;
mod client;
mod clock;
mod config;
mod domain;
mod formats;
mod wire;

#[cfg(feature = "server")]
mod app;
#[cfg(feature = "server")]
mod card;
#[cfg(feature = "server")]
mod chat;
#[cfg(feature = "server")]
mod delivery;
#[cfg(feature = "server")]
mod http;
#[cfg(feature = "server")]
mod lanes;
#[cfg(feature = "server")]
mod llm;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod store;
#[cfg(feature = "server")]
mod threads;
#[cfg(feature = "server")]
mod workers;

pub use cli::main;
pub use clock::Clock;
pub use config::Config;
#[cfg(feature = "server")]
pub use server::Server;
