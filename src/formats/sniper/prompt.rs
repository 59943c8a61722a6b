//! Reads a prompt in the shape of SNIPER's `decision-prompt` schema.

use anyhow::{Context, bail};
use serde_json::Value;

use super::{index, title};
use crate::domain::{ChoiceOption, Recommendation, Request, limits, text};

pub fn prompt(file: &Value) -> anyhow::Result<Request> {
    if let Some(resolution) = file["resolution"].as_object()
        && !resolution.is_empty()
    {
        bail!("this prompt has a `resolution` already");
    }
    let whole = file["context"].as_str().context("`context` must be text")?;
    let options =
        options(&file["options"]).context("`options` must be a list, each with a `label`")?;
    let recommendation = match &file["recommendation"] {
        Value::Null => None,
        advice => Some(recommendation(advice, &options)?),
    };
    let (question, rest) = title(whole).unwrap_or((whole, ""));
    let is_cut = question.chars().count() > limits::QUESTION;
    let context = if is_cut { whole } else { rest };
    Ok(Request {
        question: text::shorten(question, limits::QUESTION),
        context: Some(context.to_owned()),
        options,
        recommendation,
        phase: text_of(&file["phase"]),
        agent: text_of(&file["agent"]),
        ..Request::default()
    })
}

fn options(listed: &Value) -> Option<Vec<ChoiceOption>> {
    let mut options = Vec::new();
    for option in listed.as_array()? {
        let label = option["label"].as_str().or(option.as_str())?;
        options.push(ChoiceOption {
            description: text_of(&option["description"]),
            ..ChoiceOption::labelled(label)
        });
    }
    Some(options)
}

fn recommendation(advice: &Value, options: &[ChoiceOption]) -> anyhow::Result<Recommendation> {
    let starred = index(&advice["option_index"])
        .and_then(|index| options.get(index))
        .context("`recommendation.option_index` must be an option's position, counted from 0")?;
    Ok(Recommendation {
        option: starred.label.clone(),
        rationale: text_of(&advice["rationale"]),
        ..Recommendation::default()
    })
}

fn text_of(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
