//! The routes for runs and memory.

use axum::{Json, extract::State};

use super::{
    Reply, Shared,
    extract::{Auth, Body, Param, Query},
};
use crate::{
    domain::{Author, DecisionId, limits},
    threads::aside,
    wire,
};

pub async fn show(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Reply<wire::Run> {
    Ok(Json(context.app.run(&caller, &name).await?))
}

pub async fn change(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(change): Body<wire::RunChange, { limits::RUN_BYTES }>,
) -> Reply<wire::Run> {
    Ok(Json(
        aside(context.app.change_run(&caller, &name, change)).await?,
    ))
}

pub async fn cancel(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Reply<wire::Cancelled> {
    Ok(Json(context.app.cancel_run(&caller, name).await?))
}

pub async fn import(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(decision): Body<wire::ImportedDecision>,
) -> Reply<wire::Decision> {
    Ok(Json(
        context.app.import_decision(&caller, name, decision).await?,
    ))
}

pub async fn memories(
    State(context): Shared,
    Auth(caller): Auth,
    Query(filter): Query<wire::MemoryFilter>,
) -> Reply<wire::Memories> {
    let memories = context.app.memories(caller.team, &filter).await?;
    Ok(Json(memories.into()))
}

pub async fn forget(
    State(context): Shared,
    Auth(caller): Auth,
    Query(filter): Query<wire::MemoryFilter>,
) -> Reply<wire::Memories> {
    let memories = context.app.forget(&caller, filter).await?;
    Ok(Json(memories.into()))
}

pub async fn finish(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
) -> Reply<wire::Run> {
    let run = context
        .app
        .finish_run(caller.team, name, Author::Token(caller))
        .await?;
    Ok(Json(run))
}

pub async fn make_rule(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(rule): Body<wire::NewRule>,
) -> Reply<wire::Memory> {
    let memory = context
        .app
        .make_rule(caller.team, id, None, Author::Token(caller), rule.scope)
        .await?;
    Ok(Json(memory.into()))
}
