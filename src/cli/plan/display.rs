//! The planner's lists, as text for a terminal.

use crate::{
    cli::output::table,
    domain::{plans::Preview, text},
    wire,
};

/// How many characters of a goal or a reply a table shows.
const TEXT_WIDTH: usize = 60;

fn brief(text: &str) -> String {
    text::shorten(&text::one_line(text), TEXT_WIDTH)
}

pub fn plans(all: &wire::Plans) -> String {
    table(all.plans.iter().map(|wire::Plan { plan, .. }| {
        vec![
            plan.id.to_string(),
            plan.state.to_string(),
            plan.run.clone(),
            brief(&plan.goal),
        ]
    }))
}

pub fn turns(all: &wire::Turns) -> String {
    table(all.turns.iter().map(turn_row))
}

fn turn_row(turn: &wire::Turn) -> Vec<String> {
    let route = match &turn.route {
        Some(route) => format!(
            "{} {} {} {}",
            route.provider, route.account, route.model, route.effort
        ),
        None => String::new(),
    };
    vec![
        turn.number.to_string(),
        turn.ended.to_string(),
        format!("revision {}", turn.revision),
        route,
        format!("{} in, {} out", turn.input_tokens, turn.output_tokens),
        brief(&turn.reply),
    ]
}

pub fn preview(preview: &Preview) -> String {
    let mut text = String::new();
    for (heading, titles) in [
        ("Added", &preview.added),
        ("No longer required, and retained", &preview.removed),
        ("Kept", &preview.kept),
    ] {
        text += &format!("{heading}:\n");
        for title in titles {
            text += &format!("- {title}\n");
        }
    }
    format!("{text}To go ahead, add --confirm {}.", preview.revision)
}

pub fn profiles(all: &wire::Profiles) -> String {
    table(all.profiles.iter().map(|profile| {
        vec![
            profile.name.clone(),
            format!("{} items", profile.requirements().count()),
            profile.description.clone(),
        ]
    }))
}

pub fn models(all: &wire::Accounts) -> String {
    if all.accounts.is_empty() {
        return "The server's config has no [planner.accounts.NAME].".to_owned();
    }
    let mut rows = Vec::new();
    for account in &all.accounts {
        let row = |model: &str, detail: String| {
            vec![
                account.provider.to_string(),
                account.name.clone(),
                text::clean(model),
                detail,
            ]
        };
        for model in &account.models {
            rows.push(row(&model.name, model.efforts.join(" ")));
        }
        if let Some(problem) = &account.problem {
            rows.push(row("-", problem.clone()));
        }
    }
    table(rows)
}
