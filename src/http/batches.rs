//! The routes for batches.

use axum::{Json, extract::State, http::StatusCode};

use super::{
    ApiError, Reply, Shared,
    extract::{Auth, Body, NoQuery, Param},
};
use crate::{domain::BatchId, wire};

pub async fn ask(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewBatch>,
) -> Result<(StatusCode, Json<wire::Batch>), ApiError> {
    let (batch, created) = context.app.ask_batch(&caller, new.decisions).await?;
    Ok((
        if created {
            StatusCode::CREATED
        } else {
            StatusCode::OK
        },
        Json(batch),
    ))
}

pub async fn show(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<BatchId>,
    _: NoQuery,
) -> Reply<wire::Batch> {
    Ok(Json(context.app.batch(&caller, id).await?))
}

pub async fn answer(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<BatchId>,
    Body(body): Body<wire::BatchAnswers>,
) -> Reply<wire::Batch> {
    Ok(Json(
        context.app.answer_batch(&caller, id, body.answers).await?,
    ))
}
