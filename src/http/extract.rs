//! The parts of a request, each read strictly and refused in the API's own error format.

use std::{fmt::Display, str::FromStr, sync::Arc, time::Duration};

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::{HeaderMap, Uri, header, request::Parts},
};
use serde::de::DeserializeOwned;

use super::{ApiError, Context};
use crate::{
    domain::{Caller, Refusal, limits},
    wire::{self, ErrorCode},
};

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default().trim())
}

pub struct Auth(pub Caller);

impl FromRequestParts<Arc<Context>> for Auth {
    type Rejection = ApiError;

    async fn from_request_parts(
        parts: &mut Parts,
        context: &Arc<Context>,
    ) -> Result<Self, ApiError> {
        let credentials = header_text(&parts.headers, header::AUTHORIZATION.as_str())
            .and_then(|value| value.split_once(' '));
        let (_, secret) = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or(Refusal::Unauthorized)?;
        Ok(Self(
            context
                .app
                .authenticate(
                    secret.trim(),
                    header_text(&parts.headers, wire::TEAM_HEADER),
                )
                .await?,
        ))
    }
}

/// The one parameter of a route's path.
pub struct Param<T>(pub T);

impl<S: Send + Sync, T: FromStr<Err: Display>> FromRequestParts<S> for Param<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let not_found = |why: String| ApiError::new(ErrorCode::NotFound, &format!("id: {why}"));
        let Path(text) = Path::<String>::from_request_parts(parts, state)
            .await
            .map_err(|error| not_found(error.body_text()))?;
        text.parse()
            .map(Self)
            .map_err(|error| not_found(error.to_string()))
    }
}

/// A query string. A parameter with no value counts as left out.
pub struct Query<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        Ok(Self(read_query(&parts.uri)?))
    }
}

/// For a route that takes no parameters, so that it refuses any.
pub type NoQuery = Query<wire::Nothing>;

fn read_query<T: DeserializeOwned>(uri: &Uri) -> Result<T, Refusal> {
    let given: Vec<&str> = uri
        .query()
        .unwrap_or_default()
        .split('&')
        .filter(|pair| !pair.ends_with('='))
        .collect();
    wire::strictly(serde_urlencoded::Deserializer::new(
        url::form_urlencoded::parse(given.join("&").as_bytes()),
    ))
}

/// A JSON body, with no query string beside it. An empty one counts as `{}`.
pub struct Body<T>(pub T);

impl<T: DeserializeOwned> FromRequest<Arc<Context>> for Body<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, context: &Arc<Context>) -> Result<Self, ApiError> {
        read_query::<wire::Nothing>(request.uri())?;
        let bytes = read_body(request, limits::BODY_BYTES, context.patience).await?;
        let read = wire::from_json(if bytes.is_empty() { b"{}" } else { &bytes });
        Ok(Self(read.map_err(|error| {
            ApiError::new(
                ErrorCode::Malformed,
                &format!("the body is not JSON: {error}"),
            )
        })??))
    }
}

pub async fn read_body(
    request: Request,
    limit: usize,
    patience: Duration,
) -> Result<Bytes, ApiError> {
    let too_large = || {
        ApiError::new(
            ErrorCode::TooLarge,
            &format!("the body is over the limit of {} KiB", limit / 1024),
        )
    };
    let declared = header_text(request.headers(), header::CONTENT_LENGTH.as_str())
        .and_then(|length| length.parse::<usize>().ok());
    // A body that is a little too long is read up to the limit, so that its sender gets to see the reply.
    if declared.is_some_and(|length| length > 4 * limit) {
        return Err(too_large());
    }
    let read =
        tokio::time::timeout(patience, axum::body::to_bytes(request.into_body(), limit)).await;
    read.map_err(|_| ApiError::new(ErrorCode::Malformed, "the body did not arrive in time"))?
        .map_err(|_| match declared {
            Some(length) if length <= limit => {
                ApiError::new(ErrorCode::Malformed, "the body ended early")
            }
            _ => too_large(),
        })
}
