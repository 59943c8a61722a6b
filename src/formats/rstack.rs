//! RStack's decision queue: its pending items as requests, and answers written back.

use anyhow::Context;
use serde_json::{Value, json};

use super::{
    files, prose,
    yaml::{field, field_mut},
};
use crate::{
    domain::{
        Authority, Category, ChoiceOption, Deadline, Recommendation, Request, Scope, Timestamp,
        fingerprint, limits, text,
    },
    wire::Decision,
};

/// Begins the `request_id` of every item.
pub const PREFIX: &str = "rstack/";

pub struct Queue {
    file: Value,
    pub run: String,
    project: Option<String>,
}

/// A field's text, which is empty if there is no such field.
fn text_of<'a>(item: &'a Value, name: &str) -> &'a str {
    field(item, name).as_str().unwrap_or_default().trim()
}

/// The first text, unless it is empty.
fn first_or<'a>(first: &'a str, second: &'a str) -> &'a str {
    if first.is_empty() { second } else { first }
}

fn option_of(option: &Value) -> ChoiceOption {
    let named = ["label", "name", "title", "value", "id"]
        .iter()
        .find_map(|name| field(option, name).as_str());
    let whole = option
        .as_str()
        .or(named)
        .map_or_else(|| option.to_string(), str::to_owned);
    let label = text::shorten(&whole, limits::LABEL);
    // A label that had to be cut is shown in full as the description.
    let description = if label == whole {
        text_of(option, "description")
    } else {
        &whole
    };
    ChoiceOption {
        description: Some(description.to_owned()),
        ..ChoiceOption::labelled(&label)
    }
}

/// The ★, if the item's advice begins with the label of an option.
fn recommendation_of(item: &Value, options: &[ChoiceOption]) -> Option<Recommendation> {
    let labels: Vec<&str> = options.iter().map(|option| option.label.as_str()).collect();
    let (index, rest) = prose::leading_label(&labels, text_of(item, "recommendation"))?;
    Some(Recommendation {
        option: labels[index].to_owned(),
        rationale: prose::rationale(rest),
        ..Recommendation::default()
    })
}

/// All that the item says and that the card has no other place for.
fn context_of(item: &Value, has_a_star: bool) -> String {
    let mut lines = Vec::new();
    let mut add = |heading: &str, value: &str| {
        if !value.is_empty() {
            lines.push(format!("{heading}{value}"));
        }
    };
    let question = text_of(item, "question");
    if question.chars().count() > limits::QUESTION {
        add("", question);
    }
    if !has_a_star {
        add("RStack's advice: ", text_of(item, "recommendation"));
    }
    let id = first_or(text_of(item, "decision_id"), text_of(item, "id"));
    add("RStack item: ", id);
    add("Impact: ", text_of(item, "impact"));
    add("Needed before: ", text_of(item, "required_before_stage"));
    add("For: ", text_of(item, "owner"));
    lines.join("\n")
}

impl Queue {
    /// `folder` names the run where the file does not.
    pub fn read(text: &str, folder: &str, project: Option<String>) -> anyhow::Result<Self> {
        let file: Value = serde_json::from_str(text).context("it is not JSON")?;
        let run = first_or(text_of(&file, "run_id"), folder);
        let queue = Self {
            run: text::shorten(&text::one_line(run), limits::NAME),
            file,
            project,
        };
        queue.items().context("it has no list of `decisions`")?;
        Ok(queue)
    }

    fn items(&self) -> Option<&Vec<Value>> {
        self.file
            .as_array()
            .or(field(&self.file, "decisions").as_array())
    }

    /// The pending items as requests, each with its index. An item whose wording changes becomes
    /// another request.
    pub fn pending(&self) -> Vec<(usize, Request)> {
        let is_pending = |item: &Value| {
            item.is_object()
                && ["", "pending"].contains(&text_of(item, "status").to_lowercase().as_str())
        };
        let items = self.items().into_iter().flatten().enumerate();
        items
            .filter(|(_, item)| is_pending(item))
            .map(|(index, item)| (index, self.request(item)))
            .collect()
    }

    fn request(&self, item: &Value) -> Request {
        let mut options: Vec<ChoiceOption> = field(item, "options")
            .as_array()
            .into_iter()
            .flatten()
            .map(option_of)
            .collect();
        // RStack's own producers write no options.
        let advice = text_of(item, "recommendation");
        if options.is_empty() && !advice.is_empty() {
            options.push(option_of(&advice.into()));
        }
        let recommendation = recommendation_of(item, &options);
        // RStack never settles an item by itself, so neither does silence or a mode.
        let mut request = Request {
            question: text::shorten(text_of(item, "question"), limits::QUESTION),
            context: Some(context_of(item, recommendation.is_some())),
            options,
            recommendation,
            authority: Authority::Owner,
            category: if text::same(text_of(item, "impact"), "architecture") {
                Category::Architecture
            } else {
                Category::General
            },
            scope: Some(Scope::None),
            deadline: Some(Deadline::Never),
            run: Some(self.run.clone()),
            project: self.project.clone(),
            agent: Some("rstack".to_owned()),
            ..Request::default()
        };
        let id = fingerprint(&(&request, text_of(item, "created_at")));
        request.request_id = Some(format!("{PREFIX}{id}"));
        request
    }

    /// The file with the decision's answer in its item, or `None` if that item is no longer
    /// pending.
    pub fn resolved(mut self, decision: &Decision, now: Timestamp) -> Option<String> {
        let resolution = decision.resolution.as_ref()?;
        let (index, _) = self
            .pending()
            .into_iter()
            .find(|(_, request)| request.request_id == decision.request.request_id)?;
        let time = |time: Timestamp| json!(time.format("%Y-%m-%dT%H:%M:%S%.3fZ").to_string());
        let items = match &mut self.file {
            Value::Object(file) => {
                *field_mut(file, "updated_at") = time(now);
                field_mut(file, "decisions")
            }
            bare => bare,
        };
        let item = items.get_mut(index)?.as_object_mut()?;
        let mut answer = resolution.text().to_owned();
        if let Some(note) = &resolution.note {
            answer += &format!(" — {note}");
        }
        let who = resolution.by_name.as_deref().or(resolution.by.as_deref());
        *field_mut(item, "status") = json!("resolved");
        *field_mut(item, "resolution") = json!(answer);
        *field_mut(item, "resolved_by") = json!(who.unwrap_or("yourcall"));
        *field_mut(item, "resolved_at") = time(resolution.at);
        *field_mut(item, "updated_at") = time(now);
        if let links @ (Value::Null | Value::Object(_)) = field_mut(item, "links") {
            links["yourcall"] = json!(decision.id);
        }
        Some(files::pretty(&self.file))
    }
}
