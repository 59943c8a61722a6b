//! One execution of a pipeline.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::domain::{
    Authority, Availability, ChoiceOption, Deadline, Request, Resolution, Scope, Source, Timestamp,
    TokenId, limits, plans::Settled, text, words,
};

/// Marks a preference as custom text, for files that hold nothing but text.
pub const CUSTOM_PREFIX: &str = "custom: ";

words! {
    #[derive(Default)]
    Mode { #[default] Interactive = "interactive", Express = "express", Replay = "replay" }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub name: String,
    pub created_by: Option<TokenId>,
    /// When it was created or last set, from which retention counts. None for a plan's, which is kept with the plan.
    pub set_at: Option<Timestamp>,
    pub mode: Mode,
    /// Replay's answers, by the slug of a key or of a question.
    pub preferences: BTreeMap<String, Value>,
    /// Whether a token that may answer loaded them.
    pub preferences_trusted: bool,
    /// Whether they apply in any mode, as they were loaded together with one that is not replay.
    pub preferences_always: bool,
    /// The answers of the plan that it was launched from, by key.
    pub planned: BTreeMap<String, Settled>,
    /// How often each name that has numbered entries, such as `size#2`, has been replayed.
    pub replays: BTreeMap<String, usize>,
    pub just_decide: bool,
    pub deadline: Option<Deadline>,
    pub finished_at: Option<Timestamp>,
    /// The topics whose replay entry an owner has overruled.
    pub overruled: BTreeSet<String>,
    /// For each topic, the option ids and custom answers that failed.
    pub failed: BTreeMap<String, BTreeSet<String>>,
}

impl Run {
    pub fn new(name: &str, by: TokenId, now: Timestamp) -> Self {
        Self {
            name: name.to_owned(),
            created_by: Some(by),
            set_at: Some(now),
            ..Self::default()
        }
    }

    /// What takes a ★ in this run without asking, if anything does.
    pub fn unattended(&self) -> Option<Source> {
        match self.mode {
            Mode::Express => Some(Source::Express),
            Mode::Replay => Some(Source::Defaults),
            Mode::Interactive => self.just_decide.then_some(Source::Defaults),
        }
    }

    pub fn has_failed(&self, request: &Request, answer: &str) -> bool {
        self.failed
            .get(&request.topic())
            .is_some_and(|answers| answers.contains(answer))
    }

    /// The plan's answer, if it fits the request. What the planner inferred is no answer where an owner's is needed.
    pub(in crate::domain) fn planned(&self, request: &Request) -> Option<Resolution> {
        let planned = self.planned.get(&request.topic()).filter(|_| {
            !self.overruled.contains(&request.topic()) && request.scope != Some(Scope::None)
        })?;
        let given = &planned.resolution;
        let is_named = |by: &String| request.owners.iter().any(|owner| owner.to_string() == *by);
        let may = match planned.is_a_persons() {
            true => request.owners.is_empty() || given.by.iter().any(is_named),
            false => request.authority == Authority::Delegable,
        };
        let option = self
            .preferred(request, &given.text().into())
            .or_else(|| self.preferred(request, &given.option.clone()?.into()));
        let is_text = option.is_none()
            && (given.custom.is_some() || request.options.is_empty())
            && !self.has_failed(request, given.text());
        (may && (option.is_some() || is_text)).then(|| Resolution {
            custom: is_text.then(|| given.text().to_owned()),
            note: given.note.clone(),
            by_name: given.by_name.clone().filter(|_| planned.is_a_persons()),
            recalled_from: Some(planned.decision),
            ..Resolution::of(
                option,
                Source::Memory,
                given.by.as_deref().filter(|_| planned.is_a_persons()),
                given.at,
            )
        })
    }

    fn preference_name(&self, request: &Request) -> Option<String> {
        let heading = request
            .question
            .split_once(" — ")
            .map(|(heading, _)| heading);
        let names = [request.key.as_deref(), Some(&request.question), heading];
        names
            .into_iter()
            .flatten()
            .map(text::slug)
            .find(|name| self.preferences.contains_key(name))
    }

    fn next_in_turn(&self, name: &str) -> String {
        format!("{name}#{}", self.replays.get(name).unwrap_or(&0) + 1)
    }

    /// Moves on to the request's next numbered entry. Returns whether it has any.
    pub fn note_replay(&mut self, request: &Request) -> bool {
        let name = self
            .preference_name(request)
            .filter(|name| self.preferences.contains_key(&self.next_in_turn(name)));
        name.map(|name| *self.replays.entry(name).or_default() += 1)
            .is_some()
    }

    /// The answer that the preferences hold for the request, if it can be used.
    pub(in crate::domain) fn replay(
        &self,
        request: &Request,
        now: Timestamp,
    ) -> Option<Resolution> {
        let may = request.authority == Authority::Delegable || self.preferences_trusted;
        if self.mode != Mode::Replay && !self.preferences_always
            || !may
            || self.overruled.contains(&request.topic())
        {
            return None;
        }
        let name = self.preference_name(request)?;
        let value = self
            .preferences
            .get(&self.next_in_turn(&name))
            .or(self.preferences.get(&name))?;
        let several = |items: &[Value]| {
            let chosen = items
                .iter()
                .map(|item| self.preferred(request, item))
                .collect::<Option<_>>()?;
            Some(Resolution::of_several(chosen, Source::Replay, None, now))
        };
        let custom = |written: &str| {
            let written = text::exact("custom", written, limits::ANSWER)
                .ok()
                .filter(|it| !self.has_failed(request, it))?;
            Some(Resolution {
                custom: Some(written),
                ..Resolution::of(None, Source::Replay, None, now)
            })
        };
        match value {
            Value::Object(fields) => custom(fields.get("custom")?.as_str()?),
            Value::Array(items) if items.len() == 1 || request.multiple && !items.is_empty() => {
                several(items)
            }
            Value::String(written) if let Some(written) = written.strip_prefix(CUSTOM_PREFIX) => {
                custom(written)
            }
            Value::String(written)
                if request.multiple && self.preferred(request, value).is_none() =>
            {
                several(&written.split(", ").map(Value::from).collect::<Vec<_>>())
            }
            _ if request.options.is_empty() => custom(spellings(value).first()?),
            _ => Some(Resolution::of(
                Some(self.preferred(request, value)?),
                Source::Replay,
                None,
                now,
            )),
        }
    }

    /// The one usable option that a preference names.
    fn preferred<'a>(
        &self,
        request: &'a Request,
        value: &Value,
    ) -> Option<(usize, &'a ChoiceOption)> {
        let spellings = spellings(value);
        let is = |name: &str| {
            spellings
                .iter()
                .any(|spelling| text::slug(spelling) == text::slug(name))
        };
        let loosely: Vec<_> = request
            .numbered()
            .filter(|(_, choice)| is(&choice.id) || is(&choice.label))
            .collect();
        let option = request
            .by_id(spellings.first()?)
            .or(loosely.first().copied().filter(|_| loosely.len() == 1))?;
        (option.1.status == Availability::Available && !self.has_failed(request, &option.1.id))
            .then_some(option)
    }
}

fn spellings(value: &Value) -> Vec<String> {
    match value {
        Value::Bool(yes) => vec![yes.to_string(), if *yes { "yes" } else { "no" }.to_owned()],
        Value::String(written) => vec![written.clone()],
        Value::Number(number) => vec![number.to_string()],
        _ => Vec::new(),
    }
}
