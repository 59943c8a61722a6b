//! The routes for what follows an answer, or comes before one.

use axum::{Json, extract::State};

use super::{
    Reply, Shared,
    extract::{Auth, Body, Param},
};
use crate::{
    domain::{DecisionId, Outcome, Revision},
    wire,
};

pub async fn overrule(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(body): Body<wire::AnswerBody>,
) -> Reply<wire::Decision> {
    let decision = context.app.overrule_by_token(&caller, id, body).await?;
    Ok(Json(decision))
}

pub async fn report(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(outcome): Body<Outcome>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.report(&caller, id, outcome).await?))
}

pub async fn discuss(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(body): Body<wire::Text>,
) -> Reply<wire::Decision> {
    let decision = context.app.discuss_by_token(&caller, id, body.text).await?;
    Ok(Json(decision))
}

pub async fn reply(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(body): Body<wire::Text>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.reply(&caller, id, body.text).await?))
}

pub async fn revise(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(revision): Body<Revision>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.revise(&caller, id, revision).await?))
}
