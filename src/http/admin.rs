//! The routes that admins use.

use axum::{Json, extract::State};
use tracing::Instrument;

use super::{
    ApiError, Created, Reply, Shared, created,
    extract::{Auth, Body, Param},
    service,
};
use crate::{
    app::{self, WebhookId},
    domain::TokenId,
    wire::{self, Check, CheckResult, ErrorCode},
};

pub async fn create_team(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewTeam>,
) -> Created<wire::Team> {
    let team = context.app.create_team(&caller, new.name).await?;
    created(wire::Team::from(&team))
}

pub async fn list_teams(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Teams> {
    let teams = context.app.list_teams(&caller).await?;
    let teams = teams.iter().map(wire::Team::from).collect();
    Ok(Json(wire::Teams { teams }))
}

pub async fn show_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Reply<wire::Team> {
    let team = context.app.administered_team(&caller, &name).await?;
    Ok(Json(wire::Team::from(&team)))
}

pub async fn change_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(change): Body<wire::TeamChange>,
) -> Reply<wire::Team> {
    let team = context.app.change_team(&caller, &name, change).await?;
    Ok(Json(wire::Team::from(team.as_ref())))
}

pub async fn erase_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Reply<wire::ErasedTeam> {
    run_to_end(async move { context.app.erase_team(&caller, &name).await }).await
}

pub async fn erase_words(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewErasure>,
) -> Reply<wire::ErasedWords> {
    run_to_end(async move { context.app.erase_words(&caller, new.person).await }).await
}

/// Runs the work in a task of its own, since a client may hang up before a large erasure ends.
async fn run_to_end<T: Send + 'static>(
    work: impl Future<Output = app::Result<T>> + Send + 'static,
) -> Reply<T> {
    match tokio::spawn(work.in_current_span()).await {
        Ok(result) => Ok(Json(result?)),
        Err(_) => Err(ApiError::new(
            ErrorCode::Unavailable,
            "it was cut short; run it again",
        )),
    }
}

pub async fn issue_code(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Created<wire::SetupCode> {
    let team = context.app.administered_team(&caller, &name).await?;
    created(context.app.issue_setup_code(&team).await?)
}

pub async fn create_token(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewToken>,
) -> Created<wire::Token> {
    created(context.app.create_token(&caller, new).await?)
}

pub async fn list_tokens(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Tokens> {
    let tokens = context.app.list_tokens(&caller).await?;
    let tokens = tokens.into_iter().map(wire::Token::from).collect();
    Ok(Json(wire::Tokens { tokens }))
}

pub async fn revoke_token(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
) -> Reply<wire::Token> {
    let token = context.app.revoke_token(&caller, TokenId(id)).await?;
    Ok(Json(token.into()))
}

pub async fn add_webhook(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewWebhook>,
) -> Created<wire::Webhook> {
    created(context.app.add_webhook(&caller, new).await?)
}

pub async fn list_webhooks(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Webhooks> {
    let webhooks = context.app.list_webhooks(&caller).await?;
    Ok(Json(wire::Webhooks { webhooks }))
}

pub async fn remove_webhook(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
) -> Reply<wire::Webhook> {
    let webhook = context.app.remove_webhook(&caller, WebhookId(id)).await?;
    Ok(Json(webhook))
}

pub async fn attempts(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
) -> Reply<wire::Attempts> {
    let attempts = context.app.webhook_attempts(&caller, WebhookId(id)).await?;
    Ok(Json(wire::Attempts { attempts }))
}

pub async fn resend(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
    Body(resend): Body<wire::Resend>,
) -> Reply<wire::Queued> {
    let queued = context.app.resend(&caller, WebhookId(id), resend).await?;
    Ok(Json(queued))
}

pub async fn doctor(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Checks> {
    let teams = context.app.list_teams(&caller).await?;
    let mut checks = vec![service::database_check(&context).await];
    checks.extend(context.chats.diagnose(&teams).await);
    for outage in context.chats.outages() {
        let is_reported = checks
            .iter()
            .any(|check| check.verdict == CheckResult::Failed && outage.ends_with(&check.detail));
        if !is_reported {
            checks.push(Check::new("chat connection", Err(outage)));
        }
    }
    if let Some(result) = context.app.check_default_model().await {
        checks.push(Check::new("planner's default model", result));
    }
    Ok(Json(wire::Checks { checks }))
}
