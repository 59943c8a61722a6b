//! The answers that a run brings with it: its preferences, and those of its plan.

use serde_json::Value;

use crate::domain::{
    AskerRun, Authority, Availability, ChoiceOption, Request, Resolution, RunSettings, Scope,
    Source, Timestamp, limits, text,
};

/// Marks a preference as custom text, for files that hold nothing but text.
pub const CUSTOM_PREFIX: &str = "custom: ";

/// RStack's prompts and its preferences end one subject's name in different ones of these.
const GENERAL_WORDS: [&str; 5] = ["platform", "pipeline", "provider", "engine", "strategy"];
/// What RStack's preferences call something, and what its prompts do.
const OTHER_NAMES: [(&str, &str); 4] = [
    ("deployment", "containerization"),
    ("gcp", "google_cloud"),
    ("none", "cloud_agnostic"),
    ("manual_scripts", "no_containers"),
];

fn words(text: &str) -> Vec<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// The names that a heading such as `CI/CD PIPELINE` may have among the preferences.
fn names_for_heading(request: &Request, heading: Option<&str>) -> Vec<String> {
    let heading = heading
        .unwrap_or(&request.question)
        .split(" [")
        .next()
        .unwrap_or_default();
    if request.key.is_some() || heading.contains(char::is_lowercase) {
        return Vec::new();
    }
    let mut words = words(heading);
    words.pop_if(|last| GENERAL_WORDS.contains(&last.as_str()));
    let subject = words.join("_");
    let other = OTHER_NAMES
        .iter()
        .find(|(_, in_prompts)| *in_prompts == subject);
    let subject = other.map_or(subject.as_str(), |(name, _)| name);
    GENERAL_WORDS.map(|word| format!("{subject}_{word}")).into()
}

/// The options that a preference can mean: the one that it names, or else those whose label it begins.
fn meant<'r>(request: &'r Request, value: &Value) -> Vec<(usize, &'r ChoiceOption)> {
    let exact = named(request, value);
    let (true, Some(written)) = (exact.is_empty(), value.as_str()) else {
        return exact;
    };
    let wanted = words(written);
    let can_mean = |option: &ChoiceOption| {
        let mut label = words(&option.label);
        label.dedup();
        let is_other_name = OTHER_NAMES.contains(&(&wanted.join("_"), &label.join("_")));
        !wanted.is_empty() && (label.starts_with(&wanted) || is_other_name)
    };
    request
        .numbered()
        .filter(|(_, option)| can_mean(option))
        .collect()
}

/// The options whose id or label a value is.
fn named<'r>(request: &'r Request, value: &Value) -> Vec<(usize, &'r ChoiceOption)> {
    let spellings = spellings(value);
    if let Some(exact) = spellings.first().and_then(|first| request.by_id(first)) {
        return vec![exact];
    }
    let is_spelled = |name: &str| {
        spellings
            .iter()
            .any(|spelling| text::slug(spelling) == text::slug(name))
    };
    request
        .numbered()
        .filter(|(_, option)| is_spelled(&option.id) || is_spelled(&option.label))
        .collect()
}

impl RunSettings {
    /// The name under which the preferences know the request: its key, question or heading.
    fn preference_name(&self, request: &Request) -> Option<String> {
        let question = &request.question;
        let parts = question.split_once(" — ").or(question.split_once(": "));
        let heading = parts.map(|(heading, _)| heading);
        let names = [request.key.as_deref(), Some(&request.question), heading];
        names
            .into_iter()
            .flatten()
            .map(text::slug)
            .chain(names_for_heading(request, heading))
            .find(|name| self.preferences.contains_key(name))
    }

    /// The name's next numbered entry, such as `size#2`.
    fn next_in_turn(&self, name: &str) -> Option<&Value> {
        let number = self.replays.get(name).unwrap_or(&0) + 1;
        self.preferences.get(&format!("{name}#{number}"))
    }

    fn preference(&self, name: &str) -> Option<&Value> {
        self.next_in_turn(name).or(self.preferences.get(name))
    }

    /// Moves on to the request's next numbered entry, if it has any.
    pub(super) fn note_replay(&mut self, request: &Request) {
        if let Some(name) = self.preference_name(request)
            && self.next_in_turn(&name).is_some()
        {
            *self.replays.entry(name).or_default() += 1;
        }
    }
}

impl AskerRun<'_> {
    /// The answer that the preferences hold for the request, if it can be used.
    pub(in crate::domain) fn replay(self, request: &Request, now: Timestamp) -> Option<Resolution> {
        let settings = self.settings();
        let do_apply = self.is_replay() || settings.preferences_always;
        // Where an owner is needed, a token that may answer must have chosen both what and when.
        let is_vouched_for = settings.preferences_trusted && !settings.switched_by_asker;
        let may_settle = request.authority == Authority::Delegable || is_vouched_for;
        if !do_apply || !may_settle || self.is_overruled(request) {
            return None;
        }
        let value = settings.preference(&settings.preference_name(request)?)?;
        match value {
            Value::Object(fields) => self.custom(request, fields.get("custom")?.as_str()?, now),
            Value::Array(items) if items.len() == 1 || (request.multiple && !items.is_empty()) => {
                self.several(request, items, now)
            }
            Value::String(written) if let Some(custom) = written.strip_prefix(CUSTOM_PREFIX) => {
                self.custom(request, custom, now)
            }
            Value::String(list) if request.multiple && self.preferred(request, value).is_none() => {
                let items: Vec<Value> = list.split(", ").map(Value::from).collect();
                self.several(request, &items, now)
            }
            _ if request.options.is_empty() => self.custom(request, spellings(value).first()?, now),
            _ => self.several(request, std::slice::from_ref(value), now),
        }
    }

    /// Whether an owner's preference would answer the request, had an `ask` token not been the
    /// one to switch replay on. Such a request is asked.
    pub(in crate::domain) fn withholds_preference_for(self, request: &Request) -> bool {
        let settings = self.settings();
        request.authority != Authority::Delegable
            && settings.preferences_trusted
            && settings.switched_by_asker
            && settings.preference_name(request).is_some()
    }

    /// The plan's answer, if it fits the request.
    pub(in crate::domain) fn planned(self, request: &Request) -> Option<Resolution> {
        if self.run.planned.is_empty()
            || self.is_overruled(request)
            || request.scope == Some(Scope::None)
        {
            return None;
        }
        let planned = self.run.planned.get(&request.topic())?;
        let given = &planned.resolution;
        let may_settle = if planned.is_a_persons() {
            let mut named = request.owners.iter().map(|owner| Some(owner.to_string()));
            request.owners.is_empty() || named.any(|owner| owner == given.by)
        } else {
            // What the planner inferred is no answer where an owner's is needed.
            request.authority == Authority::Delegable
        };
        // A plan's cards show no command.
        let has_command = request
            .options
            .iter()
            .any(|option| option.command.is_some());
        if !may_settle || has_command {
            return None;
        }

        let only = |name: &str| self.only_usable(request, &named(request, &name.into()));
        let option = only(given.text()).or_else(|| only(given.option.as_ref()?));
        let mut resolution = Resolution::of(option, Source::Memory, None, given.at);
        if option.is_none() {
            let is_text = given.custom.is_some() || request.options.is_empty();
            if !is_text || self.has_failed(request, given.text()) {
                return None;
            }
            resolution.custom = Some(given.text().to_owned());
        }
        if planned.is_a_persons() {
            resolution.by = given.by.clone();
            resolution.by_name = given.by_name.clone();
        }
        resolution.note = given.note.clone();
        resolution.recalled_from = Some(planned.decision);
        Some(resolution)
    }

    fn is_overruled(self, request: &Request) -> bool {
        self.run.overruled.contains(&request.topic())
    }

    fn several(self, request: &Request, items: &[Value], now: Timestamp) -> Option<Resolution> {
        let chosen = items
            .iter()
            .map(|item| self.preferred(request, item))
            .collect::<Option<_>>()?;
        Some(Resolution::of_several(chosen, Source::Replay, None, now))
    }

    fn custom(self, request: &Request, written: &str, now: Timestamp) -> Option<Resolution> {
        let custom = text::exact("custom", written, limits::ANSWER).ok()?;
        if self.has_failed(request, &custom) {
            return None;
        }
        Some(Resolution {
            custom: Some(custom),
            ..Resolution::of(None, Source::Replay, None, now)
        })
    }

    /// For a request that its preferences did not answer: whether one is stated all the same. Unless
    /// it was tried and failed, or was overruled, neither the ★ nor the fallback may take its place.
    pub(in crate::domain) fn has_unmet_preference(self, request: &Request) -> bool {
        let settings = self.settings();
        let do_apply = self.is_replay() || settings.preferences_always;
        if !do_apply || request.authority != Authority::Delegable || self.is_overruled(request) {
            return false;
        }
        let Some(value) = settings
            .preference_name(request)
            .and_then(|name| settings.preference(&name))
        else {
            return false;
        };
        let custom = value["custom"].as_str().or(value
            .as_str()
            .and_then(|said| said.strip_prefix(CUSTOM_PREFIX)));
        let listed = value.as_array().into_iter().flatten().chain([value]);
        let options = listed.flat_map(|item| meant(request, item));
        let mut answers = options.map(|(_, option)| option.id.as_str()).chain(custom);
        !answers.any(|answer| self.has_failed(request, answer))
    }

    /// The one usable option that a preference means.
    fn preferred<'r>(
        self,
        request: &'r Request,
        value: &Value,
    ) -> Option<(usize, &'r ChoiceOption)> {
        self.only_usable(request, &meant(request, value))
    }

    fn only_usable<'r>(
        self,
        request: &Request,
        found: &[(usize, &'r ChoiceOption)],
    ) -> Option<(usize, &'r ChoiceOption)> {
        let &[(number, option)] = found else {
            return None;
        };
        if option.status != Availability::Available || self.has_failed(request, &option.id) {
            return None;
        }
        Some((number, option))
    }
}

/// YAML reads `yes` and `3` as a boolean and a number, though they name options.
fn spellings(value: &Value) -> Vec<String> {
    match value {
        Value::Bool(true) => vec!["true".to_owned(), "yes".to_owned()],
        Value::Bool(false) => vec!["false".to_owned(), "no".to_owned()],
        Value::String(written) => vec![written.clone()],
        Value::Number(number) => vec![number.to_string()],
        _ => Vec::new(),
    }
}
