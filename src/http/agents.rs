//! The routes for agents and standing approvals.

use axum::{Json, extract::State};

use super::{
    Reply, Shared,
    extract::{Auth, Body, Param, Query},
    service,
};
use crate::{
    domain::{Author, CheckIn, DecisionId, Request},
    wire::{self, Check},
};

pub async fn check_in(
    State(context): Shared,
    Auth(caller): Auth,
    Param(session): Param<String>,
    Body(check_in): Body<CheckIn>,
) -> Reply<wire::Notices> {
    Ok(Json(
        context.app.check_in(&caller, &session, check_in).await?,
    ))
}

pub async fn awaited(
    State(context): Shared,
    Auth(caller): Auth,
    Query(query): Query<wire::SessionQuery>,
) -> Reply<wire::DecisionPage> {
    Ok(Json(context.app.awaited(&caller, &query.session).await?))
}

pub async fn list(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Agents> {
    let agents = context.app.agents(caller.team).await?;
    Ok(Json(wire::Agents { agents }))
}

pub async fn send_message(
    State(context): Shared,
    Auth(caller): Auth,
    Param(name): Param<String>,
    Body(body): Body<wire::Text>,
) -> Reply<wire::Agent> {
    let team = caller.team;
    let author = Author::Token(caller);
    Ok(Json(
        context
            .app
            .send_message(team, &name, author, body.text)
            .await?,
    ))
}

pub async fn note_keyboard(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
    Body(body): Body<wire::Text>,
) -> Reply<wire::Decision> {
    Ok(Json(
        context.app.note_keyboard(&caller, id, body.text).await?,
    ))
}

pub async fn standing_approvals(
    State(context): Shared,
    Auth(caller): Auth,
) -> Reply<wire::StandingApprovals> {
    Ok(Json(context.app.standing_approvals(caller.team).await?))
}

pub async fn revoke_standing(
    State(context): Shared,
    Auth(caller): Auth,
    Param(id): Param<DecisionId>,
) -> Reply<wire::Decision> {
    Ok(Json(
        context.app.revoke_standing_by_token(&caller, id).await?,
    ))
}

/// Whether a question from this token would reach a person. It shows nothing that only an admin may see.
pub async fn doctor(State(context): Shared, Auth(caller): Auth) -> Reply<wire::Checks> {
    let token = format!("may {} in the team {}", caller.token.role, caller.team_name);
    let mut checks = vec![
        Check::new("token", Ok(token)),
        service::database_check(&context).await,
    ];
    let team = context.app.team_by_id(caller.team).await?;
    let plain = Request::default();
    let channels = team.settings.destinations(&plain);
    if channels.is_empty() {
        let detail = "the team has no channel, so only `yourcall inbox` shows its questions";
        checks.push(Check::note("chat", detail));
        return Ok(Json(wire::Checks { checks }));
    }
    let chat = if context.chats.outages().is_empty() {
        Ok("connected".to_owned())
    } else {
        Err(
            "not connected, so cards wait; `yourcall doctor` with an admin token says why"
                .to_owned(),
        )
    };
    checks.push(Check::new("chat", chat));
    let owners = match team.settings.asked(&plain).len() {
        0 => Err("none; an admin adds one with `yourcall team set NAME --owner ID`".to_owned()),
        count => Ok(format!("{count} listed")),
    };
    checks.push(Check::new("owners", owners));
    Ok(Json(wire::Checks { checks }))
}
