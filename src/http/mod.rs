//! The HTTP API: routes, authentication and long polls.

mod admin;
mod agents;
mod attachments;
mod batches;
mod connections;
mod decisions;
mod error;
mod extract;
mod mcp;
mod openapi;
mod plans;
mod precedents;
mod reports;
mod rounds;
mod routes;
mod runs;
mod service;
mod signature;
mod spans;

use std::{sync::Arc, time::Duration};

use axum::{Json, Router, extract::State, http::StatusCode, routing::post};

use crate::{
    app::App,
    chat::{Chats, discord::Discord, slack::Slack},
    client::Client,
    wire::ErrorCode,
};
pub use connections::serve;
use error::ApiError;
pub use mcp::own_client;

/// Everything that the routes reach.
pub struct Context {
    pub app: App,
    pub chats: Chats,
    /// How long a client may take to send a body.
    pub client_timeout: Duration,
    /// For the MCP tools, which are clients of the API.
    pub own_client: Client,
    pub slack: Option<Arc<Slack>>,
    pub discord: Option<Arc<Discord>>,
}

type Shared = State<Arc<Context>>;
type Reply<T> = Result<Json<T>, ApiError>;
/// The reply of a route that makes something new.
type Created<T> = Result<(StatusCode, Json<T>), ApiError>;

fn created<T>(body: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(body)))
}

/// For a route that answers a repeated request with what the first one made.
fn created_or_found<T>(body: T, is_new: bool) -> Created<T> {
    if is_new {
        created(body)
    } else {
        Ok((StatusCode::OK, Json(body)))
    }
}

pub fn router(context: Context) -> Router {
    let mut router = openapi::router(routes::all);
    // The platforms and MCP define these routes, so the OpenAPI document leaves them out.
    for (path, endpoint) in [
        ("/slack/events", post(service::slack)),
        ("/discord/interactions", post(service::discord)),
        ("/mcp", post(mcp::serve)),
    ] {
        router = router.route(path, spans::traced(path, endpoint));
    }
    router
        .fallback(async || ApiError::new(ErrorCode::NotFound, "there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(
                ErrorCode::MethodNotAllowed,
                "this route does not take that method",
            )
        })
        .with_state(Arc::new(context))
}
