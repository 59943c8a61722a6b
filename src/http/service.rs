//! The routes that take no token: probes, metrics, and the signed endpoints for chat.

use axum::{
    Json,
    extract::{Request, State},
    http::{HeaderMap, header},
    response::{IntoResponse, Response},
};

use super::{
    ApiError, Context, Shared,
    extract::{header_text, read_body},
};
use crate::{chat::HttpRefusal, wire::ErrorCode};

/// A click carries the whole message that it came from.
const CHAT_BODY_BYTES: usize = 1024 * 1024;
const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub async fn alive() -> String {
    "ok\n".to_owned()
}

pub async fn ready(State(context): Shared) -> Result<String, ApiError> {
    context.app.ping().await?;
    Ok(alive().await)
}

pub async fn database_check(context: &super::Context) -> crate::wire::Check {
    let result = match context.app.ping().await {
        Ok(()) => Ok("takes writes".to_owned()),
        Err(_) => Err(
            "a write failed; check its disk space, permissions and locks, and the server's log"
                .to_owned(),
        ),
    };
    crate::wire::Check::new("database", result)
}

pub async fn chat_ready(State(context): Shared) -> Result<String, ApiError> {
    match context.chats.outages().as_slice() {
        [] => ready(State(context)).await,
        outages => Err(ApiError::new(ErrorCode::Unavailable, &outages.join("; "))),
    }
}

pub async fn metrics(State(context): Shared) -> ([(header::HeaderName, &'static str); 1], String) {
    let text = context.app.render_metrics(context.chats.connected()).await;
    ([(header::CONTENT_TYPE, OPEN_METRICS)], text)
}

pub async fn slack(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let slack = context.slack.as_ref().ok_or(HttpRefusal::BadSignature)?;
    let signed = Signed::read(
        &context,
        request,
        "x-slack-request-timestamp",
        "x-slack-signature",
    )
    .await?;
    let ack = slack
        .receive_http(
            &context.app,
            &signed.timestamp,
            &signed.signature,
            &signed.body,
        )
        .await?;
    match ack {
        Some(ack) => Ok(Json(ack).into_response()),
        None => Ok(().into_response()),
    }
}

pub async fn discord(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let discord = context.discord.as_ref().ok_or(HttpRefusal::BadSignature)?;
    let signed = Signed::read(
        &context,
        request,
        "x-signature-timestamp",
        "x-signature-ed25519",
    )
    .await?;
    let reply = discord
        .receive_http(
            &context.app,
            &signed.timestamp,
            &signed.signature,
            &signed.body,
        )
        .await?;
    Ok(Json(reply).into_response())
}

/// A request from a chat platform, whose signature has not been checked yet.
struct Signed {
    timestamp: String,
    signature: String,
    body: String,
}

impl Signed {
    async fn read(
        context: &Context,
        request: Request,
        timestamp_header: &str,
        signature_header: &str,
    ) -> Result<Self, ApiError> {
        let timestamp = required_header(request.headers(), timestamp_header)?;
        let signature = required_header(request.headers(), signature_header)?;
        let bytes = read_body(request, CHAT_BODY_BYTES, context.client_timeout).await?;
        let body = String::from_utf8(bytes.into()).map_err(|_| HttpRefusal::BadSignature)?;
        Ok(Self {
            timestamp,
            signature,
            body,
        })
    }
}

fn required_header(headers: &HeaderMap, name: &str) -> Result<String, HttpRefusal> {
    let text = header_text(headers, name).ok_or(HttpRefusal::BadSignature)?;
    Ok(text.to_owned())
}

impl From<HttpRefusal> for ApiError {
    fn from(refusal: HttpRefusal) -> Self {
        match refusal {
            HttpRefusal::BadSignature => Self::new(
                ErrorCode::BadSignature,
                "the signature is missing, wrong or more than five minutes old",
            ),
            HttpRefusal::Unreadable => {
                Self::new(ErrorCode::Malformed, "the payload could not be read")
            }
            HttpRefusal::Replayed => {
                Self::new(ErrorCode::Conflict, "this interaction was handled already")
            }
        }
    }
}
