//! The routes for digests, retros and learnings.

use axum::{
    Json,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use serde::Serialize;

use super::{
    ApiError, Reply, Shared,
    extract::{Auth, Body, NoQuery, Param, Query},
};
use crate::{
    app::Teacher,
    chat::digest::recipients,
    domain::{Learning, LearningId, Lesson, Retro, Role},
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
    Ok(context.app.digest(&caller, query, None).await?.0)
}

pub async fn post_digest(
    State(context): Shared,
    Auth(caller): Auth,
    Body(query): Body<wire::DigestQuery>,
) -> Result<([(&'static str, String); 1], Report<wire::Digest>), ApiError> {
    caller.require(Role::Answer)?;
    let recipients = recipients(&context.chats, &context.app.team_by_id(caller.team).await?).await;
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
    Ok(Json(wire::Learnings {
        learnings: context.app.learnings(caller.team, &query).await?,
    }))
}

pub async fn add_learning(
    State(context): Shared,
    Auth(caller): Auth,
    Body(lesson): Body<Lesson>,
) -> Result<(StatusCode, Json<Learning>), ApiError> {
    Ok((
        StatusCode::CREATED,
        Json(
            context
                .app
                .add_learning(Teacher::with_token(&caller)?, lesson)
                .await?,
        ),
    ))
}

pub async fn judge<const IS_RIGHT: bool>(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<LearningId>,
    _: NoQuery,
) -> Reply<Learning> {
    Ok(Json(
        context
            .app
            .judge_learning(Teacher::with_token(&caller)?, id, IS_RIGHT)
            .await?,
    ))
}
