//! The types of the HTTP API and of webhooks.

mod admin;
mod decision;
mod error;
mod plans;
mod reports;
mod runs;
mod strict;

pub use admin::*;
pub use decision::*;
pub use error::{ErrorBody, ErrorCode, ErrorDetail};
pub use plans::*;
pub use reports::*;
pub use runs::*;
pub use strict::{from_json, strictly};

/// Names the team in which the operator's token acts.
pub const TEAM_HEADER: &str = "yourcall-team";
/// Says, in any format, whether a digest was posted.
pub const POSTED_HEADER: &str = "yourcall-posted";
