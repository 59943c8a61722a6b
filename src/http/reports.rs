//! The routes for digests, retros and learnings.

use axum::{
    Json,
    extract::State,
    http::header::CONTENT_TYPE,
    response::{IntoResponse, Response},
};
use serde::Serialize;

use super::{
    ApiError, Created, Reply, Shared, created,
    extract::{Auth, Body, Param, Query},
};
use crate::{
    chat::digest::recipients,
    domain::{Author, Learning, LearningId, Lesson, Retro, Role},
    wire::{self, Report},
};

impl<T: Serialize> IntoResponse for Report<T> {
    fn into_response(self) -> Response {
        match self {
            Self::Json(report) => Json(report).into_response(),
            Self::Markdown(text) => {
                ([(CONTENT_TYPE, "text/markdown; charset=utf-8")], text).into_response()
            }
            Self::Text(text) => text.into_response(),
            Self::Png(bytes) => ([(CONTENT_TYPE, "image/png")], bytes).into_response(),
        }
    }
}

pub async fn digest(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::DigestQuery>,
) -> Result<Report<wire::Digest>, ApiError> {
    let (report, _) = context.app.digest(&caller, query, None).await?;
    Ok(report)
}

pub async fn post_digest(
    State(context): Shared,
    Auth(caller): Auth,
    Body(query): Body<wire::DigestQuery>,
) -> Result<([(&'static str, String); 1], Report<wire::Digest>), ApiError> {
    caller.require(Role::Answer)?;
    let team = context.app.team_by_id(caller.team).await?;
    let recipients = recipients(&context.chats, &team).await;
    let (report, posted) = context
        .app
        .digest(&caller, query, Some(&recipients))
        .await?;
    Ok(([(wire::POSTED_HEADER, posted.to_string())], report))
}

pub async fn retro(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::RetroQuery>,
) -> Result<Report<Retro>, ApiError> {
    Ok(context.app.retro_report(&caller, query).await?)
}

pub async fn learnings(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::LearningQuery>,
) -> Reply<wire::Learnings> {
    let learnings = context.app.learnings(caller.team, &query).await?;
    Ok(Json(wire::Learnings { learnings }))
}

pub async fn add_learning(
    State(context): Shared,
    Auth(caller): Auth,
    Body(lesson): Body<Lesson>,
) -> Created<Learning> {
    created(
        context
            .app
            .add_learning(caller.team, Author::Token(caller), lesson)
            .await?,
    )
}

pub async fn confirm_learning(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<LearningId>,
) -> Reply<Learning> {
    let is_right = true;
    let learning = context
        .app
        .judge_learning(caller.team, Author::Token(caller), id, is_right)
        .await?;
    Ok(Json(learning))
}

pub async fn dismiss_learning(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<LearningId>,
) -> Reply<Learning> {
    let is_right = false;
    let learning = context
        .app
        .judge_learning(caller.team, Author::Token(caller), id, is_right)
        .await?;
    Ok(Json(learning))
}
