//! Errors as HTTP responses.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

use crate::{
    app,
    domain::{Refusal, text},
    wire::{ErrorBody, ErrorCode, ErrorDetail},
};

const MESSAGE_LIMIT: usize = 1_000;

#[derive(Debug)]
pub struct ApiError {
    code: ErrorCode,
    message: String,
}

impl ApiError {
    /// A message may quote the request, so secrets in it are masked.
    pub fn new(code: ErrorCode, message: &str) -> Self {
        Self {
            code,
            message: text::shorten(&text::safe(message), MESSAGE_LIMIT),
        }
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        Self::new(ErrorCode::from(&refusal), &refusal.to_string())
    }
}

impl From<app::Error> for ApiError {
    fn from(error: app::Error) -> Self {
        match error {
            app::Error::Refused(refusal) => refusal.into(),
            app::Error::Store(error) => {
                tracing::error!(%error, "a request failed");
                let message = match error.damaged_decision() {
                    Some(id) => format!(
                        "{id} is damaged in the database, so this was not acknowledged; tell the server's operator"
                    ),
                    None => {
                        "the database failed, so this was not acknowledged; try again".to_owned()
                    }
                };
                Self::new(ErrorCode::Unavailable, &message)
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.code.status()).expect("a valid status");
        let retry_after = self
            .code
            .retry_after_seconds()
            .map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let challenge = (self.code == ErrorCode::Unauthorized)
            .then_some([(header::WWW_AUTHENTICATE, "Bearer")]);
        let body = ErrorBody {
            error: ErrorDetail {
                code: self.code.to_string(),
                message: self.message,
            },
        };
        (status, retry_after, challenge, Json(body)).into_response()
    }
}
