//! Chat platforms. An adapter only draws, sends and receives; every feature is written once, in `actions`.

mod actions;
pub mod discord;
mod fault;
mod grammar;
pub mod groups;
mod incoming;
mod network;
mod outbound;
mod platforms;
pub mod slack;

pub use actions::digest;
pub use fault::{Cause, Fault};
pub use incoming::HttpRefusal;
pub use network::Network;
pub use outbound::{Chat, File, Place, Searched, Sent};
pub use platforms::Chats;
