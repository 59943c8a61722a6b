//! The types of the HTTP API and of webhooks.

mod admin;
mod decision;
mod error;
mod runs;
mod strict;

pub use admin::*;
pub use decision::*;
pub use error::{ErrorBody, ErrorCode, ErrorDetail};
pub use runs::*;
pub use strict::{from_json, strictly};

/// Names the team in which the operator's token acts.
pub const TEAM_HEADER: &str = "yourcall-team";
