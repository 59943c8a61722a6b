//! What leaves the server after a commit: cards, webhooks and the event feed.

pub(super) mod addresses;
pub(super) mod cards;
mod event_parts;
pub(super) mod feed;
pub(super) mod reruns;
pub(super) mod webhooks;
