//! The commands of whoever operates the server.

pub mod doctor;
pub mod erase;
pub mod teams;
pub mod tokens;
pub mod webhooks;
