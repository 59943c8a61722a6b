//! The planner's routes.

use axum::{Json, extract::State, http::StatusCode};

use super::{
    ApiError, Reply, Shared,
    extract::{Auth, Body, NoQuery, Param, Query},
};
use crate::{
    app::Author,
    domain::plans::{Change, PlanId, Preview, Profile, Routing, Start},
    wire::{self, Report},
};

pub async fn start(
    State(context): Shared,
    Auth(caller): Auth,
    Body(start): Body<Start>,
) -> Result<(StatusCode, Json<wire::Plan>), ApiError> {
    let plan = context
        .app
        .start_plan(caller.team, Author::Token(caller), start)
        .await?;
    Ok((
        StatusCode::CREATED,
        Json(context.app.view_of_plan(plan).await?),
    ))
}

pub async fn list(State(context): Shared, Auth(caller): Auth, _: NoQuery) -> Reply<wire::Plans> {
    Ok(Json(wire::Plans {
        plans: context.app.plans(caller.team).await?,
    }))
}

pub async fn show(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Query(query): Query<wire::PlanQuery>,
) -> Result<Report<wire::Plan>, ApiError> {
    Ok(context.app.plan_report(&caller, id, query).await?)
}

pub async fn change(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Body(change): Body<Change>,
) -> Reply<wire::Plan> {
    let plan = context
        .app
        .change_plan(caller.team, id, Author::Token(caller), change, None)
        .await?;
    Ok(Json(context.app.view_of_plan(plan).await?))
}

pub async fn turns(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Query(query): Query<wire::TurnQuery>,
) -> Reply<wire::Turns> {
    Ok(Json(wire::Turns {
        turns: context.app.turns(caller.team, id, query.after).await?,
    }))
}

pub async fn preview(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Query(query): Query<wire::PreviewQuery>,
) -> Reply<Preview> {
    Ok(Json(
        context
            .app
            .preview_profile(caller.team, id, &query.profile)
            .await?,
    ))
}

pub async fn profiles(
    State(context): Shared,
    Auth(caller): Auth,
    _: NoQuery,
) -> Reply<wire::Profiles> {
    Ok(Json(wire::Profiles {
        profiles: context
            .app
            .team_by_id(caller.team)
            .await?
            .settings
            .all_profiles()
            .cloned()
            .collect(),
    }))
}

pub async fn add_profile(
    State(context): Shared,
    Auth(caller): Auth,
    Body(profile): Body<Profile>,
) -> Reply<Profile> {
    Ok(Json(
        context
            .app
            .add_profile(caller.team, Author::Token(caller), profile)
            .await?,
    ))
}

pub async fn models(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::AccountQuery>,
) -> Reply<wire::Accounts> {
    Ok(Json(wire::Accounts {
        accounts: context
            .app
            .catalogue(
                caller.team,
                &Author::Token(caller),
                query.account.as_deref(),
            )
            .await?,
    }))
}

pub async fn route_project(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(routing): Body<Routing>,
) -> Reply<Routing> {
    Ok(Json(
        context
            .app
            .route_project(caller.team, Author::Token(caller), name, routing)
            .await?,
    ))
}
