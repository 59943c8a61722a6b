//! Slack: Block Kit out through the Web API, and interactions in through Socket Mode or signed HTTP.

mod adapter;
mod api;
mod blocks;
mod doctor;
mod faults;
mod groups;
mod link;
mod manifest;
mod markup;
mod modal;
mod payload;
mod receive;
mod render;
mod reply;
mod rich_text;
mod send;
mod socket;
mod start;
mod transport;

pub use adapter::Slack;
pub use manifest::creation_link;
