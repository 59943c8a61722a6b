//! The table of routes, in the order in which the OpenAPI document lists them.

use axum::http::Method;

use super::{
    admin, agents, attachments, batches, decisions, openapi::Routes, plans, precedents, reports,
    rounds, runs, service,
};

pub fn all(routes: Routes) -> Routes {
    let routes = for_decisions(routes);
    let routes = for_rounds(routes);
    let routes = for_batches_and_events(routes);
    let routes = for_runs_and_memory(routes);
    let routes = for_precedents(routes);
    let routes = for_agents(routes);
    let routes = for_reports(routes);
    let routes = for_plans(routes);
    let routes = for_teams(routes);
    let routes = for_tokens_and_webhooks(routes);
    for_operators(routes)
}

fn for_decisions(routes: Routes) -> Routes {
    routes
        .add(Method::POST, "/v1/decisions", decisions::ask, "Ask")
        .add(
            Method::GET,
            "/v1/decisions",
            decisions::list,
            "List decisions",
        )
        .add(
            Method::GET,
            "/v1/decisions/{id}",
            decisions::read,
            "Read a decision, or wait for it",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/answer",
            decisions::answer,
            "Answer",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/cancel",
            decisions::cancel,
            "Withdraw an open decision",
        )
        .add(
            Method::POST,
            "/v1/decisions/cancel",
            decisions::cancel_many,
            "Withdraw all that a token, an agent or a project has open",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/rerun",
            decisions::rerun,
            "Have its GitHub run re-run once it is answered",
        )
        .add(
            Method::POST,
            "/v1/attachments",
            attachments::upload,
            "Upload a file for a request",
        )
        .add(
            Method::GET,
            "/v1/attachments/{id}",
            attachments::download,
            "Download an attachment",
        )
}

fn for_rounds(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/decisions/{id}/overrule",
            rounds::overrule,
            "Change a settled choice",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/outcome",
            rounds::report,
            "Report how the answer worked out",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/discuss",
            rounds::discuss,
            "Put a question to the asker",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/reply",
            rounds::reply,
            "Reply as the asker",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/revise",
            rounds::revise,
            "Change the options",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/remember",
            runs::make_rule,
            "Make its answer a rule",
        )
}

fn for_batches_and_events(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/batches",
            batches::ask,
            "Ask several on one card",
        )
        .add(
            Method::GET,
            "/v1/batches/{id}",
            batches::show,
            "Read a batch",
        )
        .add(
            Method::POST,
            "/v1/batches/{id}/answer",
            batches::answer,
            "Answer a batch",
        )
        .add(
            Method::GET,
            "/v1/events",
            decisions::events,
            "Follow the events",
        )
}

fn for_runs_and_memory(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/runs/{name}/imports",
            runs::import,
            "Record a choice that was decided in another tool",
        )
        .add(Method::GET, "/v1/runs/{name}", runs::show, "Read a run")
        .add(
            Method::PUT,
            "/v1/runs/{name}",
            runs::change,
            "Create or change a run",
        )
        .add(
            Method::POST,
            "/v1/runs/{name}/cancel",
            runs::cancel,
            "Withdraw its open decisions",
        )
        .add(
            Method::POST,
            "/v1/runs/{name}/finish",
            runs::finish,
            "Finish a run",
        )
        .add(
            Method::GET,
            "/v1/memory",
            runs::memories,
            "List remembered answers",
        )
        .add(Method::DELETE, "/v1/memory", runs::forget, "Forget answers")
}

fn for_precedents(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/precedents",
            precedents::find,
            "Find the decisions that look most like a request",
        )
        .add(
            Method::GET,
            "/v1/precedents",
            precedents::standing,
            "List a project's standing decisions",
        )
        .add(
            Method::POST,
            "/v1/precedents/offer",
            precedents::offer,
            "Find those that an agent could name, once for a question",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/split",
            precedents::split_off,
            "Take it off its precedent's card",
        )
        .add(
            Method::GET,
            "/v1/pairings",
            precedents::pairings,
            "List pairings",
        )
        .add(
            Method::DELETE,
            "/v1/pairings",
            precedents::forget_pairings,
            "Forget pairings",
        )
}

fn for_agents(routes: Routes) -> Routes {
    routes
        .add(
            Method::PUT,
            "/v1/sessions/{id}",
            agents::check_in,
            "Check in as an agent, and get its notices",
        )
        .add(
            Method::GET,
            "/v1/awaited",
            agents::awaited,
            "List a session's open and uncollected decisions",
        )
        .add(Method::GET, "/v1/agents", agents::list, "List agents")
        .add(
            Method::POST,
            "/v1/agents/{name}/messages",
            agents::send_message,
            "Send an agent a message",
        )
        .add(
            Method::POST,
            "/v1/decisions/{id}/keyboard",
            agents::note_keyboard,
            "Report an answer at the agent's keyboard",
        )
        .add(
            Method::GET,
            "/v1/standing-approvals",
            agents::standing_approvals,
            "List standing approvals",
        )
        .add(
            Method::DELETE,
            "/v1/decisions/{id}/standing-approvals",
            agents::revoke_standing,
            "Revoke those that were given on its card",
        )
        .add(
            Method::GET,
            "/v1/doctor/asking",
            agents::doctor,
            "Check that a question would reach someone",
        )
}

fn for_reports(routes: Routes) -> Routes {
    routes
        .add(Method::GET, "/v1/digest", reports::digest, "Read a digest")
        .add(
            Method::POST,
            "/v1/digest",
            reports::post_digest,
            "Post a digest",
        )
        .add(Method::GET, "/v1/retro", reports::retro, "Read a retro")
        .add(
            Method::GET,
            "/v1/learnings",
            reports::learnings,
            "List learnings",
        )
        .add(
            Method::POST,
            "/v1/learnings",
            reports::add_learning,
            "Add a learning",
        )
        .add(
            Method::POST,
            "/v1/learnings/{id}/confirm",
            reports::confirm_learning,
            "Confirm a learning",
        )
        .add(
            Method::POST,
            "/v1/learnings/{id}/dismiss",
            reports::dismiss_learning,
            "Dismiss a learning",
        )
}

fn for_plans(routes: Routes) -> Routes {
    routes
        .add(Method::POST, "/v1/plans", plans::start, "Start a plan")
        .add(Method::GET, "/v1/plans", plans::list, "List plans")
        .add(
            Method::GET,
            "/v1/plans/{id}",
            plans::show,
            "Read a plan, or wait for its turn",
        )
        .add(
            Method::POST,
            "/v1/plans/{id}/changes",
            plans::change,
            "Change or launch a plan",
        )
        .add(
            Method::GET,
            "/v1/plans/{id}/turns",
            plans::turns,
            "List its turns",
        )
        .add(
            Method::GET,
            "/v1/plans/{id}/preview",
            plans::preview,
            "Preview another profile",
        )
        .add(
            Method::GET,
            "/v1/profiles",
            plans::profiles,
            "List profiles",
        )
        .add(
            Method::POST,
            "/v1/profiles",
            plans::add_profile,
            "Add a profile",
        )
        .add(
            Method::GET,
            "/v1/models",
            plans::models,
            "List accounts and their models",
        )
        .add(
            Method::POST,
            "/v1/models/trial",
            plans::try_model,
            "Have the default model take one sample turn",
        )
        .add(
            Method::POST,
            "/v1/work",
            plans::claim,
            "As a worker, take a launch or a piece of research",
        )
        .add(
            Method::POST,
            "/v1/plans/{id}/work",
            plans::report,
            "As a worker, report how a job ended",
        )
        .add(
            Method::PUT,
            "/v1/projects/{name}/routing",
            plans::route_project,
            "Set a project's model",
        )
}

fn for_teams(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/teams",
            admin::create_team,
            "Create a team",
        )
        .add(Method::GET, "/v1/teams", admin::list_teams, "List teams")
        .add(
            Method::GET,
            "/v1/teams/{name}",
            admin::show_team,
            "Read a team",
        )
        .add(
            Method::PATCH,
            "/v1/teams/{name}",
            admin::change_team,
            "Change a team",
        )
        .add(
            Method::DELETE,
            "/v1/teams/{name}",
            admin::erase_team,
            "Erase a team",
        )
        .add(
            Method::POST,
            "/v1/teams/{name}/setup-codes",
            admin::issue_code,
            "Make a set-up code",
        )
        .add(
            Method::POST,
            "/v1/erasures",
            admin::erase_words,
            "Erase what a person wrote",
        )
}

fn for_tokens_and_webhooks(routes: Routes) -> Routes {
    routes
        .add(
            Method::POST,
            "/v1/tokens",
            admin::create_token,
            "Create a token",
        )
        .add(Method::GET, "/v1/tokens", admin::list_tokens, "List tokens")
        .add(
            Method::DELETE,
            "/v1/tokens/{id}",
            admin::revoke_token,
            "Revoke a token",
        )
        .add(
            Method::POST,
            "/v1/webhooks",
            admin::add_webhook,
            "Add an endpoint",
        )
        .add(
            Method::GET,
            "/v1/webhooks",
            admin::list_webhooks,
            "List endpoints",
        )
        .add(
            Method::DELETE,
            "/v1/webhooks/{id}",
            admin::remove_webhook,
            "Remove an endpoint",
        )
        .add(
            Method::GET,
            "/v1/webhooks/{id}/attempts",
            admin::attempts,
            "List its latest attempts",
        )
        .add(
            Method::POST,
            "/v1/webhooks/{id}/resend",
            admin::resend,
            "Send events again",
        )
}

fn for_operators(routes: Routes) -> Routes {
    routes
        .add(Method::GET, "/v1/doctor", admin::doctor, "Check the set-up")
        .add(
            Method::GET,
            "/healthz",
            service::alive,
            "Whether the process runs",
        )
        .add(
            Method::GET,
            "/readyz",
            service::ready,
            "Whether the database works",
        )
        .add(
            Method::GET,
            "/readyz/chat",
            service::chat_ready,
            "Whether chat is connected too",
        )
        .add(
            Method::GET,
            "/metrics",
            service::metrics,
            "Prometheus metrics",
        )
}
