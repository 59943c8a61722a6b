//! Learnings and retro figures, in SNIPER's shapes.

use anyhow::Context;
use serde_json::{Value, json};

use crate::{
    domain::{Learning, Results, Retro, Standing, Timestamp},
    formats::yaml::{self, block},
};

fn time(time: Timestamp) -> String {
    time.format("%Y-%m-%dT%H:%M:%SZ").to_string()
}

pub fn learning_name(learning: &Learning) -> String {
    format!(
        "L-{}-{:04x}",
        learning.created_at.format("%Y%m%d"),
        learning.id.0 % 0x1_0000
    )
}

/// The learning's file, with whatever else its `old` one holds.
pub fn learning(learning: &Learning, old: Option<&str>) -> anyhow::Result<String> {
    let old = yaml::parse(old.unwrap_or_default()).context("it was left as it is")?;
    let mut file = old
        .as_object()
        .cloned()
        .or(old.is_null().then(Default::default))
        .context("it is not a map, so it was left as it is")?;
    let status = match learning.status {
        Standing::Active => "active",
        Standing::Confirmed => "validated",
        Standing::Retired | Standing::Dismissed => "deprecated",
    };
    let project = learning
        .scope
        .project
        .as_ref()
        .map(|name| format!(", for the project {name}"))
        .unwrap_or_default();
    // A list that is left out means all.
    let mut scope = file
        .get("scope")
        .and_then(Value::as_object)
        .cloned()
        .unwrap_or_default();
    for (name, names) in [
        ("agents", &learning.scope.agents),
        ("phases", &learning.scope.phases),
    ] {
        if names.is_empty() {
            scope.shift_remove(name)
        } else {
            scope.insert(name.to_owned(), json!(names))
        };
    }
    let ours = json!({
        "id": learning_name(learning), "status": status, "confidence": learning.confidence,
        "created_at": time(learning.created_at), "updated_at": time(learning.updated_at),
        "source": {"type": "human", "detail": format!("yourcall {}{project}", learning.id)},
        "learning": learning.sentence, "scope": scope,
    });
    file.extend(ours.as_object().cloned().unwrap_or_default());
    Ok(block(&file, ""))
}

/// The success rate is a percentage of the overrides whose outcome was reported, and null if none was.
pub fn retro(
    Retro {
        answers, outcomes, ..
    }: &Retro,
) -> String {
    let Results { ok, failed, .. } = outcomes.overridden;
    let figures = json!({"decisions_analyzed": {
        "total": answers.total(),
        "recommendation_accepted": answers.accepted,
        "recommendation_overridden": answers.overridden,
        "escape_hatch_used": answers.custom,
        "override_success_rate": (100 * ok + (ok + failed) / 2).checked_div(ok + failed),
    }});
    figures
        .as_object()
        .map(|figures| block(figures, ""))
        .unwrap_or_default()
}
