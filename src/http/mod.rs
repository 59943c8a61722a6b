//! The HTTP API: routes, authentication and long polls.

mod admin;
mod batches;
mod connections;
mod decisions;
mod error;
mod extract;
mod plans;
mod reports;
mod rounds;
mod runs;
mod service;

use std::sync::Arc;

use axum::{
    Router,
    routing::{delete, get, post, put},
};

use crate::{
    app::App,
    chat::{Chats, discord::Discord, slack::Slack},
    wire::ErrorCode,
};
pub use connections::serve;
use error::ApiError;

/// Everything that the routes reach.
pub struct Context {
    pub app: App,
    pub chats: Chats,
    pub slack: Option<Arc<Slack>>,
    pub discord: Option<Arc<Discord>>,
}

type Shared = axum::extract::State<Arc<Context>>;
type Reply<T> = Result<axum::Json<T>, ApiError>;

pub fn router(context: Context) -> Router {
    Router::new()
        .route("/v1/decisions", post(decisions::ask).get(decisions::list))
        .route("/v1/decisions/{id}", get(decisions::read))
        .route("/v1/decisions/{id}/answer", post(decisions::answer))
        .route("/v1/decisions/{id}/cancel", post(decisions::cancel))
        .route("/v1/decisions/{id}/overrule", post(rounds::overrule))
        .route("/v1/decisions/{id}/outcome", post(rounds::report))
        .route("/v1/decisions/{id}/discuss", post(rounds::discuss))
        .route("/v1/decisions/{id}/reply", post(rounds::reply))
        .route("/v1/decisions/{id}/revise", post(rounds::revise))
        .route("/v1/runs/{name}", get(runs::show).put(runs::change))
        .route("/v1/runs/{name}/cancel", post(runs::cancel))
        .route("/v1/runs/{name}/finish", post(runs::finish))
        .route("/v1/decisions/{id}/remember", post(runs::make_rule))
        .route("/v1/digest", get(reports::digest).post(reports::post_digest))
        .route("/v1/retro", get(reports::retro))
        .route("/v1/learnings", get(reports::learnings).post(reports::add_learning))
        .route("/v1/learnings/{id}/confirm", post(reports::judge::<true>))
        .route("/v1/learnings/{id}/dismiss", post(reports::judge::<false>))
        .route("/v1/plans", post(plans::start).get(plans::list))
        .route("/v1/plans/{id}", get(plans::show))
        .route("/v1/plans/{id}/changes", post(plans::change))
        .route("/v1/plans/{id}/turns", get(plans::turns))
        .route("/v1/plans/{id}/preview", get(plans::preview))
        .route("/v1/profiles", get(plans::profiles).post(plans::add_profile))
        .route("/v1/models", get(plans::models))
        .route("/v1/projects/{name}/routing", put(plans::route_project))
        .route("/v1/memory", get(runs::memories).delete(runs::forget))
        .route("/v1/batches", post(batches::ask))
        .route("/v1/batches/{id}", get(batches::show))
        .route("/v1/batches/{id}/answer", post(batches::answer))
        .route("/v1/events", get(decisions::events))
        .route("/v1/teams", post(admin::create_team).get(admin::list_teams))
        .route("/v1/teams/{name}", get(admin::show_team).patch(admin::change_team))
        .route("/v1/teams/{name}/setup-codes", post(admin::issue_code))
        .route("/v1/tokens", post(admin::create_token).get(admin::list_tokens))
        .route("/v1/tokens/{id}", delete(admin::revoke_token))
        .route("/v1/webhooks", post(admin::add_webhook).get(admin::list_webhooks))
        .route("/v1/webhooks/{id}", delete(admin::remove_webhook))
        .route("/v1/webhooks/{id}/attempts", get(admin::attempts))
        .route("/v1/webhooks/{id}/resend", post(admin::resend))
        .route("/v1/doctor", get(admin::doctor))
        .route("/slack/events", post(service::slack))
        .route("/discord/interactions", post(service::discord))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(service::ready))
        .route("/readyz/chat", get(service::chat_ready))
        .route("/metrics", get(service::metrics))
        .fallback(async || ApiError::new(ErrorCode::NotFound, "there is no such route"))
        .method_not_allowed_fallback(async || {
            ApiError::new(ErrorCode::MethodNotAllowed, "this route does not take that method")
        })
        .with_state(Arc::new(context))
}
