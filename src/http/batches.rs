//! The routes for batches.

use axum::{Json, extract::State};

use super::{
    Created, Reply, Shared, created_or_found,
    extract::{Auth, Body, Param},
};
use crate::{domain::BatchId, wire};

pub async fn ask(
    State(context): Shared,
    Auth(caller): Auth,
    Body(new): Body<wire::NewBatch>,
) -> Created<wire::Batch> {
    let (batch, is_new) = context.app.ask_batch(&caller, new.decisions).await?;
    created_or_found(batch, is_new)
}

pub async fn show(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<BatchId>,
) -> Reply<wire::Batch> {
    Ok(Json(context.app.batch(&caller, id).await?))
}

pub async fn answer(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<BatchId>,
    Body(body): Body<wire::BatchAnswers>,
) -> Reply<wire::Batch> {
    let batch = context.app.answer_batch(&caller, id, body.answers).await?;
    Ok(Json(batch))
}
