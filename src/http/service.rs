//! The routes that take no token: probes, metrics, and the signed endpoint for Slack.

use axum::{
    Json,
    extract::{Request, State},
    http::header,
    response::{IntoResponse, Response},
};

use super::{
    ApiError, Shared,
    extract::{header_text, read_body},
};
use crate::{chat::slack::HttpRefusal, wire::ErrorCode};

/// A click carries the whole message that it came from.
const CHAT_BODY_BYTES: usize = 1024 * 1024;

pub async fn ready(State(context): Shared) -> Result<&'static str, ApiError> {
    context.app.ping().await?;
    Ok("ok\n")
}

pub async fn chat_ready(State(context): Shared) -> Result<&'static str, ApiError> {
    match context.chats.outages().as_slice() {
        [] => ready(State(context)).await,
        outages => Err(ApiError::new(ErrorCode::Unavailable, &outages.join("; "))),
    }
}

pub async fn metrics(State(context): Shared) -> impl IntoResponse {
    (
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        context.app.metrics.render(),
    )
}

pub async fn slack(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let bad_signature =
        || ApiError::new(ErrorCode::BadSignature, "the signature is missing, wrong or more than five minutes old");
    let [timestamp, signature] = ["x-slack-request-timestamp", "x-slack-signature"]
        .map(|name| header_text(request.headers(), name).map(str::to_owned));
    let (timestamp, signature) = timestamp.zip(signature).ok_or_else(bad_signature)?;
    let slack = context.slack.as_ref().ok_or_else(bad_signature)?;
    let body = read_body(request, CHAT_BODY_BYTES).await?;
    let body = std::str::from_utf8(&body).map_err(|_| bad_signature())?;
    match slack.receive_http(&context.app, &timestamp, &signature, body).await {
        Ok(Some(ack)) => Ok(Json(ack).into_response()),
        Ok(None) => Ok(().into_response()),
        Err(HttpRefusal::BadSignature) => Err(bad_signature()),
        Err(HttpRefusal::Unreadable) => Err(ApiError::new(ErrorCode::Malformed, "the payload could not be read")),
    }
}
