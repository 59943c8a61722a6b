//! Turns a call into requests: a choice for each of its questions, or one approval.

use std::path::Path;

use anyhow::{Context, ensure};
use serde_json::Value;

use super::{Call, PLAN_TOOL, QUESTION_TOOL};
use crate::{
    agents::Agent,
    domain::{
        Authority, ChoiceOption, Deadline, Kind, Recommendation, Request, Scope, limits, text,
    },
};

/// Claude Code marks its advice by ending an option's label with this, in any letter case.
const RECOMMENDED: &str = "(recommended)";

pub fn of(call: &Call, agent: &Agent) -> anyhow::Result<Vec<Request>> {
    let common = common_fields(call, agent);
    let requests: Vec<Request> = if call.tool == QUESTION_TOOL {
        call.questions()
            .map(|question| choice(question, common.clone()))
            .collect::<anyhow::Result<_>>()?
    } else {
        vec![approval(call, common)?]
    };
    ensure!(
        (1..=limits::BATCH).contains(&requests.len()),
        "there must be 1 to {} `questions`",
        limits::BATCH
    );
    let mut checked = Vec::new();
    for (index, mut request) in requests.into_iter().enumerate() {
        request.request_id = Some(format!("claude/{}/{index}", call.id));
        checked.push(request.checked()?);
    }
    Ok(checked)
}

/// Only a person settles these requests, and none reuses an earlier answer.
fn common_fields(call: &Call, agent: &Agent) -> Request {
    let folder = call
        .folder
        .as_deref()
        .and_then(|path| Some(Path::new(path).file_name()?.to_str()?.to_owned()));
    Request {
        authority: Authority::Owner,
        scope: Some(Scope::None),
        deadline: Some(Deadline::Never),
        thread: true,
        run: agent.run.clone(),
        project: agent.project.clone().or(folder),
        agent: Some(call.agent.clone().unwrap_or("Claude Code".to_owned())),
        ..Request::default()
    }
}

fn approval(call: &Call, common: Request) -> anyhow::Result<Request> {
    let plan = if call.tool == PLAN_TOOL {
        call.input["plan"].as_str()
    } else {
        None
    };
    let mut lines = Vec::new();
    let question = if let Some(plan) = plan {
        lines.push(plan.replace("\r\n", "\n"));
        "May Claude Code carry out this plan?".to_owned()
    } else {
        if let Some(folder) = &call.folder {
            lines.push(format!("In {folder}"));
        }
        format!("May Claude Code use {}?", call.tool)
    };
    for (name, value) in call.input.as_object().into_iter().flatten() {
        let is_shown_above = plan.is_some() && name == "plan";
        if !is_shown_above {
            lines.push(field_line(name, value));
        }
    }
    let context = lines.join("\n");
    ensure!(
        text::visible(&context) == context,
        "it holds characters that a person could not see"
    );
    // With a subject of its own, no earlier approval of the same command can stand for this one.
    let subject = Some(format!("{} {}", call.tool, call.id));
    Ok(Request {
        kind: Kind::Approval,
        question,
        context: Some(context),
        subject,
        ..common
    })
}

/// A value's further lines are marked, so that they cannot pass for other fields.
fn field_line(name: &str, value: &Value) -> String {
    match value.as_str() {
        Some(text) => {
            let text = text.replace("\r\n", "\n").replace('\n', "\n│ ");
            format!("{name}: {text}")
        }
        None => format!("{name}: {value}"),
    }
}

fn choice(question: &Value, common: Request) -> anyhow::Result<Request> {
    let text = question["question"]
        .as_str()
        .context("a question has no `question`")?;
    let offered = question["options"].as_array().into_iter().flatten();
    let mut labels = Vec::new();
    for option in offered.clone() {
        let label = option["label"]
            .as_str()
            .context("an option has no `label`")?;
        labels.push(label.trim());
    }
    let recommended: Vec<usize> = (0..labels.len())
        .filter(|&index| is_recommended(labels[index]))
        .collect();
    let mut request = Request {
        question: text::shorten(text, limits::QUESTION),
        multiple: question["multiSelect"] == true,
        ..common
    };
    if text.chars().count() > limits::QUESTION {
        request.context = Some(text.to_owned());
    }
    // A card has one ★, so where several are recommended their labels go on saying so.
    if let [index] = recommended[..] {
        let label = labels[index];
        labels[index] = &label[..label.len() - RECOMMENDED.len()];
        request.recommendation = Some(Recommendation {
            option: option_id(index),
            ..Recommendation::default()
        });
    }
    for (index, option) in offered.enumerate() {
        let description: Vec<&str> = ["description", "preview"]
            .iter()
            .filter_map(|name| option[name].as_str())
            .collect();
        request.options.push(ChoiceOption {
            id: option_id(index),
            description: Some(description.join("\n")),
            ..ChoiceOption::labelled(&text::shorten(labels[index], limits::LABEL))
        });
    }
    Ok(request)
}

fn is_recommended(label: &str) -> bool {
    label.len() > RECOMMENDED.len() && label.to_ascii_lowercase().ends_with(RECOMMENDED)
}

/// An option's id is its position from 1, by which its label is found again exactly as it came.
fn option_id(index: usize) -> String {
    (index + 1).to_string()
}

/// The label that Claude Code gave to the option with this id.
pub fn original_label<'a>(question: &'a Value, id: &str) -> Option<&'a str> {
    let index = id.parse::<usize>().ok()?.checked_sub(1)?;
    question["options"][index]["label"].as_str()
}
