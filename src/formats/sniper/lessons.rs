//! Learnings and retro figures, in SNIPER's shapes.

use anyhow::{Context, bail};
use serde_json::{Map, Value, json};

use super::time;
use crate::{
    domain::{Learning, Results, Retro, Standing},
    formats::yaml::{self, block},
};

/// SNIPER names a learning by its date and four hex digits.
pub fn learning_name(learning: &Learning) -> String {
    format!(
        "L-{}-{:04x}",
        learning.created_at.format("%Y%m%d"),
        learning.id.0 as u16
    )
}

/// The learning's file, with whatever else its `old` one holds.
pub fn learning(learning: &Learning, old: Option<&str>) -> anyhow::Result<String> {
    let old = yaml::parse(old.unwrap_or_default()).context("it was left as it is")?;
    let mut file = match old {
        Value::Object(file) => file,
        Value::Null => Map::new(),
        _ => bail!("it is not a map, so it was left as it is"),
    };
    let status = match learning.status {
        Standing::Active => "active",
        Standing::Confirmed => "validated",
        Standing::Retired | Standing::Dismissed => "deprecated",
    };
    let mut source = format!("yourcall {}", learning.id);
    if let Some(project) = &learning.scope.project {
        source += &format!(", for the project {project}");
    }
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
            scope.shift_remove(name);
        } else {
            scope.insert(name.to_owned(), json!(names));
        }
    }
    let ours = json!({
        "id": learning_name(learning),
        "status": status,
        "confidence": learning.confidence,
        "created_at": time(learning.created_at),
        "updated_at": time(learning.updated_at),
        "source": {"type": "human", "detail": source},
        "learning": learning.sentence,
        "scope": scope,
    });
    file.extend(ours.as_object().cloned().unwrap_or_default());
    Ok(block(&file, ""))
}

/// The success rate is a percentage of the overrides whose outcome was reported, and null if none
/// was.
pub fn retro(retro: &Retro) -> String {
    let Retro {
        answers, outcomes, ..
    } = retro;
    let Results { ok, failed, .. } = outcomes.overridden;
    let reported = ok + failed;
    let rounded_percentage = (100 * ok + reported / 2).checked_div(reported);
    let figures = json!({"decisions_analyzed": {
        "total": answers.total(),
        "recommendation_accepted": answers.accepted,
        "recommendation_overridden": answers.overridden,
        "escape_hatch_used": answers.custom,
        "override_success_rate": rounded_percentage,
    }});
    figures
        .as_object()
        .map(|figures| block(figures, ""))
        .unwrap_or_default()
}
