//! The parts of a request, each read strictly and refused in the API's own error format.

use std::{fmt::Display, str::FromStr, sync::Arc, time::Duration};

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Request},
    http::{HeaderMap, Uri, header, request::Parts},
};
use futures_util::StreamExt;
use serde::de::DeserializeOwned;

use super::{ApiError, Context, spans};
use crate::{
    domain::{Caller, Refusal, SealKey, limits},
    threads::aside_if_large,
    wire::{self, ErrorCode},
};

/// A body is refused unread only if it says that it is this many times the limit. One that is a
/// little too long is read up to the limit, so that its sender gets to see the reply.
const FAR_OVER_LIMIT: usize = 4;
/// An attachment may take this many times as long to arrive as another body.
const SLOWER_FOR_A_FILE: u32 = 4;

pub fn header_text<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers
        .get(name)
        .map(|value| value.to_str().unwrap_or_default().trim())
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let credentials = header_text(headers, header::AUTHORIZATION.as_str())?;
    let (scheme, secret) = credentials.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim())
}

/// The caller whose token the request bears.
pub struct Auth(pub Caller);

impl FromRequestParts<Arc<Context>> for Auth {
    type Rejection = ApiError;

    async fn from_request_parts(
        parts: &mut Parts,
        context: &Arc<Context>,
    ) -> Result<Self, ApiError> {
        let secret = bearer_token(&parts.headers).ok_or(Refusal::Unauthorized)?;
        let team_name = header_text(&parts.headers, wire::TEAM_HEADER);
        let caller = context.app.authenticate(secret, team_name).await?;
        spans::record_team(&caller);
        Ok(Self(caller))
    }
}

impl<S: Send + Sync> FromRequestParts<S> for SealKey {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let token = bearer_token(&parts.headers).ok_or(Refusal::Unauthorized)?;
        Ok(Self(token.to_owned()))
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

/// Passes the request on unless its query string has a field. As on the routes that read their
/// query strings, a bad token is reported first.
pub async fn refuse_query(request: Request, context: &Arc<Context>) -> Result<Request, ApiError> {
    let Err(refusal) = read_query::<wire::Nothing>(request.uri()) else {
        return Ok(request);
    };
    let (mut parts, _) = request.into_parts();
    Auth::from_request_parts(&mut parts, context).await?;
    Err(refusal.into())
}

fn read_query<T: DeserializeOwned>(uri: &Uri) -> Result<T, Refusal> {
    let pairs = uri.query().unwrap_or_default().split('&');
    let with_values: Vec<&str> = pairs.filter(|pair| !pair.ends_with('=')).collect();
    let query = with_values.join("&");
    let fields = url::form_urlencoded::parse(query.as_bytes());
    wire::strictly(serde_urlencoded::Deserializer::new(fields))
}

/// A JSON body. An empty one counts as `{}`.
pub struct Body<T, const LIMIT: usize = { limits::BODY_BYTES }>(pub T);

impl<T: DeserializeOwned, const LIMIT: usize> FromRequest<Arc<Context>> for Body<T, LIMIT> {
    type Rejection = ApiError;

    async fn from_request(request: Request, context: &Arc<Context>) -> Result<Self, ApiError> {
        let bytes = read_body(request, LIMIT, context.client_timeout).await?;
        let json: &[u8] = if bytes.is_empty() { b"{}" } else { &bytes };
        match aside_if_large(json.len(), || wire::from_json(json)) {
            Ok(body) => Ok(Self(body?)),
            Err(error) => Err(malformed(&format!("the body is not JSON: {error}"))),
        }
    }
}

/// A body that is an attachment.
pub struct File(pub Vec<u8>);

impl FromRequest<Arc<Context>> for File {
    type Rejection = ApiError;

    async fn from_request(request: Request, context: &Arc<Context>) -> Result<Self, ApiError> {
        let limit = limits::ATTACHED_BYTES;
        if declared_length(&request) > limit {
            return Err(too_large(limit));
        }
        let timeout = context.client_timeout * SLOWER_FOR_A_FILE;
        Ok(Self(read_body(request, limit, timeout).await?.into()))
    }
}

fn declared_length(request: &Request) -> usize {
    let length = header_text(request.headers(), header::CONTENT_LENGTH.as_str());
    length
        .and_then(|length| length.parse().ok())
        .unwrap_or_default()
}

pub async fn read_body(
    request: Request,
    limit: usize,
    timeout: Duration,
) -> Result<Bytes, ApiError> {
    let declared_length = declared_length(&request);
    if declared_length > FAR_OVER_LIMIT * limit {
        return Err(too_large(limit));
    }
    // One buffer is filled, since joining the pieces afterwards would hold a large body twice.
    let reading = async {
        let mut body = Vec::with_capacity(declared_length.min(limit));
        let mut pieces = request.into_body().into_data_stream();
        while let Some(piece) = pieces.next().await {
            let piece = piece.map_err(|_| malformed("the body ended early"))?;
            if body.len() + piece.len() > limit {
                return Err(too_large(limit));
            }
            body.extend_from_slice(&piece);
        }
        Ok(body.into())
    };
    let read = tokio::time::timeout(timeout, reading).await;
    read.unwrap_or_else(|_| Err(malformed("the body did not arrive in time")))
}

fn malformed(message: &str) -> ApiError {
    ApiError::new(ErrorCode::Malformed, message)
}

fn too_large(limit: usize) -> ApiError {
    let message = format!("the body is over the limit of {}", limits::in_words(limit));
    ApiError::new(ErrorCode::TooLarge, &message)
}
