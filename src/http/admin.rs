//! The routes that admins use.

use axum::{Json, extract::State, http::StatusCode};

use super::{
    ApiError, Reply, Shared,
    extract::{Auth, Body, NoQuery, Param},
};
use crate::{
    app::{self, WebhookId},
    domain::TokenId,
    wire::{self, Check, CheckResult, ErrorCode},
};

type Created<T> = Result<(StatusCode, Json<T>), ApiError>;

fn created<T>(body: T) -> Created<T> {
    Ok((StatusCode::CREATED, Json(body)))
}

pub async fn create_team(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewTeam>,
) -> Created<wire::Team> {
    created((&context.app.create_team(&caller, new.name).await?).into())
}

pub async fn list_teams(
    State(context): Shared,
    Auth(caller): Auth,
    _: NoQuery,
) -> Reply<wire::Teams> {
    Ok(Json(wire::Teams {
        teams: context
            .app
            .list_teams(&caller)
            .await?
            .iter()
            .map(Into::into)
            .collect(),
    }))
}

pub async fn show_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    _: NoQuery,
) -> Reply<wire::Team> {
    Ok(Json(
        (&context.app.administered_team(&caller, &name).await?).into(),
    ))
}

pub async fn change_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(change): Body<wire::TeamChange>,
) -> Reply<wire::Team> {
    Ok(Json(
        context
            .app
            .change_team(&caller, &name, change)
            .await?
            .as_ref()
            .into(),
    ))
}

pub async fn erase_team(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    _: NoQuery,
) -> Reply<wire::ErasedTeam> {
    to_its_end(async move { context.app.erase_team(&caller, &name).await }).await
}

pub async fn erase_words(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewErasure>,
) -> Reply<wire::ErasedWords> {
    to_its_end(async move { context.app.erase_words(&caller, new.person).await }).await
}

/// A large erasure may outlast its client's patience.
async fn to_its_end<T: Send + 'static>(
    work: impl Future<Output = app::Result<T>> + Send + 'static,
) -> Reply<T> {
    let ended = tokio::spawn(work)
        .await
        .map_err(|_| ApiError::new(ErrorCode::Unavailable, "it was cut short; run it again"));
    Ok(Json(ended??))
}

pub async fn issue_code(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    _: NoQuery,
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

pub async fn list_tokens(
    State(context): Shared,
    Auth(caller): Auth,
    _: NoQuery,
) -> Reply<wire::Tokens> {
    Ok(Json(wire::Tokens {
        tokens: context
            .app
            .list_tokens(&caller)
            .await?
            .into_iter()
            .map(Into::into)
            .collect(),
    }))
}

pub async fn revoke_token(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
    _: NoQuery,
) -> Reply<wire::Token> {
    Ok(Json(
        context.app.revoke_token(&caller, TokenId(id)).await?.into(),
    ))
}

pub async fn add_webhook(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewWebhook>,
) -> Created<wire::Webhook> {
    created(context.app.add_webhook(&caller, new).await?)
}

pub async fn list_webhooks(
    State(context): Shared,
    Auth(caller): Auth,
    _: NoQuery,
) -> Reply<wire::Webhooks> {
    Ok(Json(wire::Webhooks {
        webhooks: context.app.list_webhooks(&caller).await?,
    }))
}

pub async fn remove_webhook(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
    _: NoQuery,
) -> Reply<wire::Webhook> {
    Ok(Json(
        context.app.remove_webhook(&caller, WebhookId(id)).await?,
    ))
}

pub async fn attempts(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
    _: NoQuery,
) -> Reply<wire::Attempts> {
    Ok(Json(wire::Attempts {
        attempts: context.app.webhook_attempts(&caller, WebhookId(id)).await?,
    }))
}

pub async fn resend(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<i64>,
    Body(resend): Body<wire::Resend>,
) -> Reply<wire::Queued> {
    Ok(Json(
        context.app.resend(&caller, WebhookId(id), resend).await?,
    ))
}

pub async fn doctor(State(context): Shared, Auth(caller): Auth, _: NoQuery) -> Reply<wire::Checks> {
    let teams: Vec<wire::Team> = context
        .app
        .list_teams(&caller)
        .await?
        .iter()
        .map(Into::into)
        .collect();
    let mut checks = context.chats.diagnose(&teams).await;
    for outage in context.chats.outages() {
        if checks
            .iter()
            .all(|check| check.verdict != CheckResult::Failed || !outage.ends_with(&check.detail))
        {
            checks.push(Check::new("chat connection", Err(outage)));
        }
    }
    checks.extend(
        context
            .app
            .check_default_model()
            .await
            .map(|result| Check::new("planner's default model", result)),
    );
    Ok(Json(wire::Checks { checks }))
}
