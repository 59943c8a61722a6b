//! Reads the decision log as answers to replay.

use anyhow::{Context, bail};
use serde_json::{Value, json};

use super::{OURS, index, title};
use crate::{
    domain::text,
    formats::preferences::{Preferences, by_name},
};

/// A log's answers, each under its context and, unless another has the same, under its title.
pub fn preferences(records: &[Value]) -> anyhow::Result<Preferences> {
    let mut preferences = Preferences::new();
    let mut titled = Vec::new();
    let mut ours = Vec::new();
    for (record, position) in records.iter().zip(1..) {
        let name = format!(
            "record {position} ({})",
            record["id"].as_str().unwrap_or("no id")
        );
        let context = &record["context"]
            .as_str()
            .with_context(|| format!("{name} has no `context`"))?
            .replace('\u{a0}', " ");
        let answer = answer_of(record, &name)?;
        if let Some((title, _)) = title(context) {
            titled.push((text::slug(title), answer.clone()));
        }
        if record.get(OURS).is_some() {
            ours.push((text::slug(context), answer.clone()));
        }
        preferences.insert(text::slug(context), answer);
    }
    // Another tool's later record corrects its earlier one. Ours are separate questions, so each is
    // kept.
    for (name, answer) in by_name(ours) {
        preferences.entry(name).or_insert(answer);
    }
    titled.sort_by(|one, other| one.0.cmp(&other.0));
    for with_one_title in titled.chunk_by(|one, other| one.0 == other.0) {
        if let [(title, answer)] = with_one_title {
            preferences.entry(title.clone()).or_insert(answer.clone());
        }
    }
    Ok(preferences)
}

/// Where a record's index and its label disagree, the index is right. `name` is for errors.
pub(super) fn answer_of(record: &Value, name: &str) -> anyhow::Result<Value> {
    let labels = &record["options_snapshot"];
    let label_at = |position: &Value| {
        let label = index(position).and_then(|index| labels.get(index));
        label.cloned().with_context(|| {
            format!("{name}: {position} is not a position in `options_snapshot`, counted from 0")
        })
    };
    let selected = &record["selected_option"];
    if let Some(several) = record["selected_options"].as_array() {
        several.iter().map(label_at).collect()
    } else if selected.is_null() && record["custom_response"].is_string() {
        Ok(json!({"custom": record["custom_response"]}))
    } else if !selected.is_null() && !labels.is_null() {
        label_at(selected)
    } else if record["selected_label"].is_string() {
        Ok(record["selected_label"].clone())
    } else {
        bail!("{name} has neither `selected_option` nor `custom_response`")
    }
}
