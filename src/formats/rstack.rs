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

fn said<'a>(item: &'a Value, name: &str) -> &'a str {
    field(item, name).as_str().unwrap_or_default().trim()
}

fn choice(option: &Value) -> ChoiceOption {
    let named = ["label", "name", "title", "value", "id"]
        .iter()
        .find_map(|name| field(option, name).as_str());
    let whole = option
        .as_str()
        .or(named)
        .map_or_else(|| option.to_string(), str::to_owned);
    let label = text::shorten(&whole, limits::LABEL);
    let description = Some(
        if label == whole {
            said(option, "description")
        } else {
            &whole
        }
        .to_owned(),
    );
    ChoiceOption {
        description,
        ..ChoiceOption::labelled(&label)
    }
}

impl Queue {
    /// `folder` names the run where the file does not.
    pub fn read(text: &str, folder: &str, project: Option<String>) -> anyhow::Result<Self> {
        let file: Value = serde_json::from_str(text).context("it is not JSON")?;
        let run = Some(said(&file, "run_id"))
            .filter(|it| !it.is_empty())
            .unwrap_or(folder);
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

    /// With their positions. An item whose wording changes becomes another request.
    pub fn pending(&self) -> Vec<(usize, Request)> {
        let is_pending = |item: &Value| {
            item.is_object()
                && ["", "pending"].contains(&said(item, "status").to_lowercase().as_str())
        };
        let items = self.items().into_iter().flatten().enumerate();
        items
            .filter(|(_, item)| is_pending(item))
            .map(|(index, item)| (index, self.request(item)))
            .collect()
    }

    fn request(&self, item: &Value) -> Request {
        let id = Some(said(item, "decision_id"))
            .filter(|it| !it.is_empty())
            .unwrap_or(said(item, "id"));
        let (question, advice) = (said(item, "question"), said(item, "recommendation"));
        let options: Vec<ChoiceOption> = field(item, "options")
            .as_array()
            .into_iter()
            .flatten()
            .map(choice)
            .collect();
        let labels: Vec<&str> = options.iter().map(|choice| choice.label.as_str()).collect();
        let recommendation =
            prose::leading_label(&labels, advice).map(|(index, rest)| Recommendation {
                option: labels[index].to_owned(),
                rationale: prose::rationale(rest),
                ..Recommendation::default()
            });
        let notes = [
            (
                "",
                if question.chars().count() > limits::QUESTION {
                    question
                } else {
                    ""
                },
            ),
            (
                "RStack's advice: ",
                if recommendation.is_none() { advice } else { "" },
            ),
            ("RStack item: ", id),
            ("Impact: ", said(item, "impact")),
            ("Needed before: ", said(item, "required_before_stage")),
            ("For: ", said(item, "owner")),
        ];
        let notes: Vec<String> = notes
            .iter()
            .filter(|(_, it)| !it.is_empty())
            .map(|(name, it)| format!("{name}{it}"))
            .collect();
        // RStack never settles an item by itself, so neither does silence or a mode.
        let request = Request {
            question: text::shorten(question, limits::QUESTION),
            context: Some(notes.join("\n")),
            options,
            recommendation,
            authority: Authority::Owner,
            category: if text::same(said(item, "impact"), "architecture") {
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
        Request {
            request_id: Some(format!(
                "{PREFIX}{}",
                fingerprint(&(&request, said(item, "created_at")))
            )),
            ..request
        }
    }

    /// The file with the decision's answer in its item, or none if that is no longer pending.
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
        let note = resolution
            .note
            .as_ref()
            .map(|note| format!(" — {note}"))
            .unwrap_or_default();
        for (name, value) in [
            ("status", json!("resolved")),
            ("resolution", json!(format!("{}{note}", resolution.text()))),
            (
                "resolved_by",
                json!(
                    resolution
                        .by_name
                        .as_deref()
                        .or(resolution.by.as_deref())
                        .unwrap_or("yourcall")
                ),
            ),
            ("resolved_at", time(resolution.at)),
            ("updated_at", time(now)),
        ] {
            *field_mut(item, name) = value;
        }
        if let links @ (Value::Null | Value::Object(_)) = field_mut(item, "links") {
            links["yourcall"] = json!(decision.id);
        }
        Some(files::pretty(&self.file))
    }
}
