//! The types of the HTTP API and of webhooks.

mod admin;
mod agents;
mod decision;
mod erasure;
mod error;
mod large;
mod plans;
mod precedents;
mod reports;
mod runs;
mod strict;
mod teams;

pub use admin::*;
pub use agents::*;
pub use decision::*;
pub use erasure::erase_event;
pub use error::{ErrorBody, ErrorCode, ErrorDetail};
pub use large::to_large_json;
pub use plans::*;
pub use precedents::*;
pub use reports::*;
pub use runs::*;
pub use strict::{from_json, strictly};
pub use teams::*;

/// Names the team in which the operator's token acts.
pub const TEAM_HEADER: &str = "yourcall-team";
/// Says, in any format, whether a digest was posted.
pub const POSTED_HEADER: &str = "yourcall-posted";
