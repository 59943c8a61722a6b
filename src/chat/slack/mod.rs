//! Slack: Block Kit out through the Web API, and interactions in through Socket Mode or signed HTTP.

mod adapter;
mod api;
mod blocks;
mod doctor;
mod faults;
mod groups;
mod link;
mod markup;
mod payload;
mod receive;
mod render;
mod reply;
mod send;
mod socket;
mod start;
mod transport;

pub use adapter::Slack;
