//! The ways in which a request fails.

use std::time::Duration;

use reqwest::StatusCode;

use crate::{domain::DecisionId, wire};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was not sent.
    #[error("cannot reach the server at {0}; start it with `yourcall serve`, or set YOURCALL_URL")]
    Unreachable(String),
    /// The request may have been carried out.
    #[error("the server's reply was lost; it may be restarting")]
    Lost,
    #[error("the reply is not yourcall's; check YOURCALL_URL ({0})")]
    Unreadable(String),
    #[error("{0} is now another decision; the server's database was replaced")]
    Replaced(DecisionId),
    #[error("{message}")]
    Api {
        status: StatusCode,
        /// Empty if the reply was not the API's, such as a proxy's error page.
        code: String,
        message: String,
        retry_after: Option<Duration>,
    },
}

impl Error {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(_) | Self::Lost => true,
            Self::Unreadable(_) | Self::Replaced(_) => false,
            Self::Api { status, .. } => {
                *status == StatusCode::REQUEST_TIMEOUT
                    || *status == StatusCode::TOO_MANY_REQUESTS
                    || *status >= StatusCode::INTERNAL_SERVER_ERROR
            }
        }
    }

    /// Whether the token is unknown, or may not do what was asked.
    pub fn is_about_the_token(&self) -> bool {
        self.has_status(&[StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN])
    }

    /// Whether the API, and not a proxy before it, refused what the request said.
    pub fn is_bad_input(&self) -> bool {
        let is_from_the_api = matches!(self, Self::Api { code, .. } if !code.is_empty());
        is_from_the_api
            && self.has_status(&[
                StatusCode::BAD_REQUEST,
                StatusCode::NOT_FOUND,
                StatusCode::PAYLOAD_TOO_LARGE,
                StatusCode::UNPROCESSABLE_ENTITY,
            ])
    }

    /// Whether a change was refused as invalid, or as at odds with the present state.
    pub fn is_refused_change(&self) -> bool {
        self.has_status(&[StatusCode::CONFLICT, StatusCode::UNPROCESSABLE_ENTITY])
    }

    pub fn has_code(&self, wanted: wire::ErrorCode) -> bool {
        matches!(self, Self::Api { code, .. } if code == wanted.as_str())
    }

    /// How long the server asked to be left alone.
    pub(super) fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Api { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    fn has_status(&self, wanted: &[StatusCode]) -> bool {
        matches!(self, Self::Api { status, .. } if wanted.contains(status))
    }
}
