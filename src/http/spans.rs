//! A tracing span for each request, at the `debug` level. It names the route, never the path or the
//! query, because those may hold a person's words.

use std::sync::Arc;

use axum::{
    extract::Request,
    middleware::{self, Next},
    response::Response,
    routing::MethodRouter,
};
use tracing::{Instrument, Level, Span, field};

use super::Context;
use crate::domain::Caller;

type Endpoint = MethodRouter<Arc<Context>>;

/// Gives each request to the route a span. At any other level the endpoint is left as it is, since
/// a layer costs every request an allocation, and every parked long poll some memory.
pub fn traced(route: &'static str, endpoint: Endpoint) -> Endpoint {
    if !tracing::span_enabled!(Level::DEBUG) {
        return endpoint;
    }
    let layer = middleware::from_fn(move |request, next| in_span(route, request, next));
    endpoint.route_layer(layer)
}

async fn in_span(route: &'static str, request: Request, next: Next) -> Response {
    let method = request.method().as_str();
    let span = tracing::debug_span!("request", method, route, team = field::Empty);
    let response = next.run(request).instrument(span.clone()).await;
    span.in_scope(|| tracing::debug!(status = response.status().as_u16(), "replied"));
    response
}

/// Adds the caller's team to the request's span.
pub fn record_team(caller: &Caller) {
    Span::current().record("team", caller.team_name.as_str());
}
