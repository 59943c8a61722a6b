//! The routes that pipelines use.

use axum::{
    Json,
    extract::State,
    http::{Method, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};

use super::{
    ApiError, Created, Reply, Shared, created_or_found,
    extract::{Auth, Body, Param, Query},
};
use crate::{
    domain::{DecisionId, Request, SealKey},
    threads::aside,
    wire,
};

pub async fn ask(
    State(context): Shared,
    Auth(caller): Auth,
    key: SealKey,
    Body(request): Body<Request>,
) -> Created<wire::Decision> {
    let (decision, is_new) = context.app.ask(&caller, request, &key).await?;
    created_or_found(decision, is_new)
}

pub async fn list(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::ListQuery>,
) -> Reply<wire::DecisionPage> {
    Ok(Json(aside(context.app.list(&caller, query)).await?))
}

pub async fn read(
    State(context): Shared,
    method: Method,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Query(mut query): Query<wire::ReadQuery>,
) -> Reply<wire::Decision> {
    // A reply to HEAD has no body, so it must not count as picking an answer up.
    if method == Method::HEAD {
        query.peek = true;
    }
    Ok(Json(context.app.read(&caller, id, query).await?))
}

pub async fn answer(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(body): Body<wire::AnswerBody>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.answer(&caller, id, body).await?))
}

pub async fn cancel(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Query(query): Query<wire::CancelQuery>,
    _: Body<wire::Nothing>,
) -> Reply<wire::Decision> {
    Ok(Json(context.app.cancel(&caller, id, query).await?))
}

pub async fn cancel_many(
    State(context): Shared,
    Auth(caller): Auth,
    Body(which): Body<wire::Selection>,
) -> Reply<wire::Cancelled> {
    Ok(Json(context.app.cancel_many(&caller, which).await?))
}

pub async fn rerun(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(new): Body<wire::NewRerun>,
) -> Created<wire::Decision> {
    let (decision, is_needed) = context.app.ask_for_rerun(&caller, id, new).await?;
    created_or_found(decision, is_needed)
}

pub async fn events(
    State(context): Shared,
    method: Method,
    Auth(caller): Auth,
    Query(mut query): Query<wire::EventQuery>,
) -> Result<wire::EventPage, ApiError> {
    // A reply to HEAD has no body, so it must not count as picking an answer up.
    if method == Method::HEAD {
        query.peek = true;
    }
    Ok(context.app.events(&caller, query).await?)
}

impl IntoResponse for wire::EventPage {
    fn into_response(self) -> Response {
        let json = wire::to_large_json(&self).expect("the events are JSON already");
        ([(CONTENT_TYPE, "application/json")], json).into_response()
    }
}
