//! The routes for precedents and pairings.

use axum::{Json, extract::State};

use super::{
    Reply, Shared,
    extract::{Auth, Body, Param, Query},
};
use crate::{
    domain::{Author, DecisionId, Request},
    wire,
};

pub async fn find(
    State(context): Shared,
    Auth(caller): Auth,
    Body(request): Body<Request>,
) -> Reply<wire::Precedents> {
    Ok(Json(context.app.precedents(&caller, request).await?))
}

pub async fn offer(
    State(context): Shared,
    Auth(caller): Auth,
    Body(request): Body<Request>,
) -> Reply<wire::Precedents> {
    Ok(Json(context.app.offer_precedents(&caller, request).await?))
}

pub async fn standing(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::ProjectQuery>,
) -> Reply<wire::Precedents> {
    Ok(Json(context.app.standing_decisions(&caller, query).await?))
}

pub async fn split_off(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.split_off_by_token(&caller, id).await?))
}

pub async fn pairings(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Pairings> {
    let pairings = context.app.pairings(caller.team).await?;
    Ok(Json(wire::Pairings { pairings }))
}

pub async fn forget_pairings(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::PairingQuery>,
) -> Reply<wire::ForgottenPairings> {
    let team = caller.team;
    let author = Author::Token(caller);
    Ok(Json(
        context.app.forget_pairings(team, author, query).await?,
    ))
}
