//! SNIPER's files: its decision log, its structured prompt, its learnings and its retro figures.

mod lessons;
mod log;

use anyhow::{Context, bail, ensure};
pub use lessons::{learning, learning_name, retro};
pub use log::update_log;
use serde_json::{Value, json};

use super::preferences::{Preferences, in_turn};
use crate::domain::{ChoiceOption, Recommendation, Request, limits, text};

fn index(value: &Value) -> Option<usize> {
    value.as_str()?.parse().ok()
}

/// SNIPER has no title, and writes `Title — explanation` instead.
fn title(context: &str) -> Option<(&str, &str)> {
    context
        .split_once(" — ")
        .or_else(|| context.trim().split_once('\n'))
}

/// A prompt in the shape of SNIPER's `decision-prompt` schema.
pub fn prompt(file: &Value) -> anyhow::Result<Request> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    ensure!(
        file["resolution"]
            .as_object()
            .is_none_or(|it| it.is_empty()),
        "this prompt has a `resolution` already"
    );
    let context = file["context"].as_str().context("`context` must be text")?;
    let choice = |option: &Value| {
        Some(ChoiceOption {
            description: text(&option["description"]),
            ..ChoiceOption::labelled(option["label"].as_str().or(option.as_str())?)
        })
    };
    let options = file["options"]
        .as_array()
        .and_then(|all| all.iter().map(choice).collect::<Option<Vec<_>>>());
    let options = options.context("`options` must be a list, each with a `label`")?;
    let recommendation = match &file["recommendation"] {
        Value::Null => None,
        advice => {
            let starred = index(&advice["option_index"]).and_then(|index| options.get(index));
            let option = starred
                .context(
                    "`recommendation.option_index` must be an option's position, counted from 0",
                )?
                .label
                .clone();
            Some(Recommendation {
                option,
                rationale: text(&advice["rationale"]),
                ..Recommendation::default()
            })
        }
    };
    let (question, rest) = title(context).unwrap_or((context, ""));
    let rest = if question.chars().count() > limits::QUESTION {
        context
    } else {
        rest
    };
    let (question, context) = (
        text::shorten(question, limits::QUESTION),
        Some(rest.to_owned()),
    );
    Ok(Request {
        question,
        context,
        options,
        recommendation,
        phase: text(&file["phase"]),
        agent: text(&file["agent"]),
        ..Request::default()
    })
}

/// A log's answers, each under its context and, unless another has the same, under its title.
pub(super) fn preferences(records: &[Value]) -> anyhow::Result<Preferences> {
    let (mut whole, mut titled, mut ours) = (Preferences::new(), Vec::new(), Vec::new());
    for (record, position) in records.iter().zip(1..) {
        let name = format!(
            "record {position} ({})",
            record["id"].as_str().unwrap_or("no id")
        );
        let context = &record["context"]
            .as_str()
            .with_context(|| format!("{name} has no `context`"))?
            .replace('\u{a0}', " ");
        // Where the index and the label disagree, the index is right.
        let label = |at: &Value| {
            let label = index(at)
                .and_then(|index| record["options_snapshot"].get(index))
                .cloned();
            label.with_context(|| {
                format!("{name}: {at} is not a position in `options_snapshot`, counted from 0")
            })
        };
        let answer = match (
            &record["selected_options"],
            &record["selected_option"],
            &record["custom_response"],
        ) {
            (Value::Array(several), ..) => {
                several.iter().map(label).collect::<anyhow::Result<_>>()?
            }
            (_, Value::Null, Value::String(text)) => json!({"custom": text}),
            (_, at, _) if !at.is_null() && !record["options_snapshot"].is_null() => label(at)?,
            _ if record["selected_label"].is_string() => record["selected_label"].clone(),
            _ => bail!("{name} has neither `selected_option` nor `custom_response`"),
        };
        titled.extend(title(context).map(|(title, _)| (text::slug(title), answer.clone())));
        ours.extend(
            record
                .get(log::OURS)
                .map(|_| (text::slug(context), answer.clone())),
        );
        whole.insert(text::slug(context), answer);
    }
    // Another tool's later record corrects its earlier one. Ours are separate questions.
    whole.extend(
        in_turn(ours)
            .into_iter()
            .filter(|(name, _)| !whole.contains_key(name))
            .collect::<Vec<_>>(),
    );
    for (title, answer) in titled
        .iter()
        .filter(|(title, _)| titled.iter().filter(|it| it.0 == *title).count() == 1)
    {
        whole.entry(title.clone()).or_insert(answer.clone());
    }
    Ok(whole)
}
