//! The routes that take no token: probes, metrics, and the signed endpoints for chat.

use axum::{
    Json,
    extract::{Request, State},
    http::header,
    response::{IntoResponse, Response},
};

use super::{
    ApiError, Context, Shared,
    extract::{header_text, read_body},
};
use crate::{chat::HttpRefusal, wire::ErrorCode};

/// A click carries the whole message that it came from.
const CHAT_BODY_BYTES: usize = 1024 * 1024;

pub async fn alive() -> String {
    "ok\n".to_owned()
}

pub async fn ready(State(context): Shared) -> Result<String, ApiError> {
    context.app.ping().await?;
    Ok(alive().await)
}

pub async fn chat_ready(State(context): Shared) -> Result<String, ApiError> {
    match context.chats.outages().as_slice() {
        [] => ready(State(context)).await,
        outages => Err(ApiError::new(ErrorCode::Unavailable, &outages.join("; "))),
    }
}

pub async fn metrics(State(context): Shared) -> ([(header::HeaderName, &'static str); 1], String) {
    (
        [(
            header::CONTENT_TYPE,
            "application/openmetrics-text; version=1.0.0; charset=utf-8",
        )],
        context.app.render_metrics(context.chats.connected()).await,
    )
}

pub async fn slack(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let slack = context.slack.as_ref().ok_or(HttpRefusal::BadSignature)?;
    let [timestamp, signature, body] = signed(
        &context,
        request,
        ["x-slack-request-timestamp", "x-slack-signature"],
    )
    .await?;
    Ok(slack
        .receive_http(&context.app, &timestamp, &signature, &body)
        .await?
        .map_or(().into_response(), |ack| Json(ack).into_response()))
}

pub async fn discord(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let discord = context.discord.as_ref().ok_or(HttpRefusal::BadSignature)?;
    let [timestamp, signature, body] = signed(
        &context,
        request,
        ["x-signature-timestamp", "x-signature-ed25519"],
    )
    .await?;
    Ok(Json(
        discord
            .receive_http(&context.app, &timestamp, &signature, &body)
            .await?,
    )
    .into_response())
}

/// The two headers, and the body.
async fn signed(
    context: &Context,
    request: Request,
    headers: [&str; 2],
) -> Result<[String; 3], ApiError> {
    let [timestamp, signature] =
        headers.map(|name| header_text(request.headers(), name).map(str::to_owned));
    let (timestamp, signature) = timestamp.zip(signature).ok_or(HttpRefusal::BadSignature)?;
    let body = String::from_utf8(
        read_body(request, CHAT_BODY_BYTES, context.patience)
            .await?
            .into(),
    )
    .map_err(|_| HttpRefusal::BadSignature)?;
    Ok([timestamp, signature, body])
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
