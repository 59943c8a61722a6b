//! Errors as the API sends them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Refusal, words};

words! {
    /// Stable, so that programs can match on them.
    ErrorCode {
        Malformed = "malformed",
        Invalid = "invalid",
        TooLarge = "too_large",
        Unauthorized = "unauthorized",
        BadSignature = "bad_signature",
        Forbidden = "forbidden",
        NotFound = "not_found",
        MethodNotAllowed = "method_not_allowed",
        Conflict = "conflict",
        AlreadySettled = "already_settled",
        StaleRound = "stale_round",
        RateLimited = "rate_limited",
        TooManyOpen = "too_many_open",
        Unavailable = "unavailable",
    }
}

impl ErrorCode {
    pub fn status(self) -> u16 {
        match self {
            Self::Malformed => 400,
            Self::Unauthorized | Self::BadSignature => 401,
            Self::Forbidden => 403,
            Self::NotFound => 404,
            Self::MethodNotAllowed => 405,
            Self::Conflict | Self::AlreadySettled | Self::StaleRound => 409,
            Self::TooLarge => 413,
            Self::Invalid => 422,
            Self::RateLimited | Self::TooManyOpen => 429,
            Self::Unavailable => 503,
        }
    }

    pub fn retry_after_seconds(self) -> Option<u32> {
        match self {
            Self::RateLimited | Self::Unavailable => Some(1),
            Self::TooManyOpen => Some(5),
            _ => None,
        }
    }
}

impl From<&Refusal> for ErrorCode {
    fn from(refusal: &Refusal) -> Self {
        match refusal {
            Refusal::Invalid { .. } => Self::Invalid,
            Refusal::Unauthorized => Self::Unauthorized,
            Refusal::Forbidden(_) | Refusal::NotOwner(_) => Self::Forbidden,
            Refusal::NotFound(_) => Self::NotFound,
            Refusal::Conflict(_) | Refusal::Tapped(_) | Refusal::ClearsApprovals(_) => {
                Self::Conflict
            }
            Refusal::Settled(_) => Self::AlreadySettled,
            Refusal::StaleRound { .. } => Self::StaleRound,
            Refusal::TooFast(_) => Self::RateLimited,
            Refusal::TooManyOpen(_) | Refusal::Paused => Self::TooManyOpen,
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorBody {
    pub error: ErrorDetail,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct ErrorDetail {
    /// Text, so that a client can read the codes of a newer server.
    pub code: String,
    pub message: String,
}
