//! The planner's routes.

use axum::{Json, extract::State};

use super::{
    ApiError, Created, Reply, Shared, created,
    extract::{Auth, Body, Param, Query},
};
use crate::{
    domain::Author,
    domain::plans::{Change, PlanId, Preview, Profile, Routing, Start},
    wire::{self, Report},
};

pub async fn start(
    State(context): Shared,
    Auth(caller): Auth,
    Body(start): Body<Start>,
) -> Created<wire::Plan> {
    let plan = context
        .app
        .start_plan(caller.team, Author::Token(caller), start)
        .await?;
    created(context.app.view_of_plan(plan).await?)
}

pub async fn list(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Plans> {
    let plans = context.app.views_of_plans(caller.team).await?;
    Ok(Json(wire::Plans { plans }))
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

pub async fn claim(
    State(context): Shared,
    Auth(caller): Auth,
    Body(claim): Body<wire::Claim>,
) -> Reply<wire::Claimed> {
    Ok(Json(context.app.claim_work(&caller, claim).await?))
}

pub async fn report(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Body(report): Body<wire::WorkReport>,
) -> Reply<wire::Plan> {
    let plan = context.app.report_work(&caller, id, report).await?;
    Ok(Json(context.app.view_of_plan(plan).await?))
}

pub async fn try_model(
    State(context): Shared,
    Auth(caller): Auth,
    _: Body<wire::Nothing>,
) -> Reply<wire::Check> {
    Ok(Json(
        context
            .app
            .try_model(caller.team, &Author::Token(caller))
            .await?,
    ))
}

pub async fn turns(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Query(query): Query<wire::TurnQuery>,
) -> Reply<wire::Turns> {
    let turns = context.app.turns(caller.team, id, query.after).await?;
    Ok(Json(wire::Turns { turns }))
}

pub async fn preview(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<PlanId>,
    Query(query): Query<wire::PreviewQuery>,
) -> Reply<Preview> {
    let preview = context
        .app
        .preview_profile(caller.team, id, &query.profile)
        .await?;
    Ok(Json(preview))
}

pub async fn profiles(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Profiles> {
    let team = context.app.team_by_id(caller.team).await?;
    let profiles = team.settings.all_profiles().cloned().collect();
    Ok(Json(wire::Profiles { profiles }))
}

pub async fn add_profile(
    State(context): Shared,
    Auth(caller): Auth,
    Body(profile): Body<Profile>,
) -> Reply<Profile> {
    let saved = context
        .app
        .add_profile(caller.team, Author::Token(caller), profile)
        .await?;
    Ok(Json(saved))
}

pub async fn models(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::AccountQuery>,
) -> Reply<wire::Accounts> {
    let accounts = context
        .app
        .catalogue(
            caller.team,
            &Author::Token(caller),
            query.account.as_deref(),
        )
        .await?;
    Ok(Json(wire::Accounts { accounts }))
}

pub async fn route_project(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(routing): Body<Routing>,
) -> Reply<Routing> {
    let saved = context
        .app
        .route_project(caller.team, Author::Token(caller), name, routing)
        .await?;
    Ok(Json(saved))
}
