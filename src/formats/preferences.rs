//! A replay run's answers: read from RStack's and SNIPER's files, and written as RStack's `user_preferences`.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use serde_json::{Map, Value};

use super::{files, sniper, yaml};
use crate::{
    domain::{CUSTOM_PREFIX, Kind, text},
    wire::Decision,
};

pub type Preferences = BTreeMap<String, Value>;

pub const LARGEST_FILE: usize = 8 * 1024 * 1024;
/// RStack refuses a contract with a key that holds one of these.
const SECRET_WORDS: [&str; 6] = [
    "token",
    "secret",
    "password",
    "api_key",
    "apikey",
    "credential",
];
/// What marks a file with no `user_preferences` as a contract or a pipeline, and not as a plain map of answers.
const CONTRACT_KEYS: [&str; 5] = [
    "contract_version",
    "produced_by",
    "execution",
    "next_agent",
    "decisions_log",
];

/// From a plain map, a contract or a pipeline's YAML that holds `user_preferences`, or SNIPER's decision log.
pub fn read(bytes: &[u8]) -> anyhow::Result<Preferences> {
    let text = super::decode(bytes)?;
    let (shape, file) = (
        yaml::parse(&text)?,
        yaml::forgiving_map(&text, "keys and their answers")?,
    );
    if let Some(records) = file["decisions"].as_array().filter(|all| {
        all.iter().all(Value::is_object)
            && file["user_preferences"].is_null()
            && CONTRACT_KEYS.iter().all(|key| file[key].is_null())
    }) {
        return sniper::preferences(records);
    }
    let has = |name: &str| {
        shape
            .as_object()
            .is_some_and(|map| map.keys().any(|key| text::slug(key) == name))
    };
    let entries = match &file["user_preferences"] {
        Value::Object(entries) => entries,
        Value::Null if has("user_preferences") || CONTRACT_KEYS.iter().any(|key| has(key)) => {
            return Ok(Preferences::new());
        }
        Value::Null => file.as_object().expect("checked when it was read"),
        _ => bail!("`user_preferences` must map keys to answers"),
    };
    let mut preferences = Preferences::new();
    for (key, value) in entries {
        ensure!(
            value.as_object().is_none_or(|it| !it.is_empty())
                || yaml::field(&shape, key).get("custom").is_none(),
            "`{key}` has an empty `custom`"
        );
        // Other maps hold parameters or credentials, which answer no question and must not leave this machine.
        let is_nested = value.is_object() && value.get("custom").is_none()
            || value
                .as_array()
                .is_some_and(|all| all.iter().any(Value::is_object));
        if !is_nested
            && !SECRET_WORDS
                .iter()
                .any(|word| key.trim_end_matches('s').ends_with(word))
        {
            preferences.insert(key.clone(), value.clone());
        }
    }
    Ok(preferences)
}

/// Each answered choice under its key or its question, as text, since RStack takes nothing else.
pub fn of(decisions: &[Decision]) -> Map<String, Value> {
    let entry = |decision: &Decision| {
        let (request, resolution) = (&decision.request, decision.resolution.as_ref()?);
        let answer = match &resolution.custom {
            Some(text) if request.options.is_empty() && !text.starts_with(CUSTOM_PREFIX) => {
                text.clone()
            }
            Some(text) => format!("{CUSTOM_PREFIX}{text}"),
            None => resolution.options.join(", "),
        };
        (request.kind == Kind::Choice).then(|| {
            (
                text::slug(request.key.as_ref().unwrap_or(&request.question)),
                answer.into(),
            )
        })
    };
    in_turn(decisions.iter().filter_map(entry).collect())
}

/// A name stands for its last answer. Where its answers differ, each is also there under `name#1`, `name#2` and so on.
pub(super) fn in_turn(answers: Vec<(String, Value)>) -> Map<String, Value> {
    let (mut all, mut by_name) = (
        Map::from_iter(answers.clone()),
        BTreeMap::<String, Vec<Value>>::new(),
    );
    answers
        .into_iter()
        .for_each(|(name, answer)| by_name.entry(name).or_default().push(answer));
    for (name, answers) in by_name
        .into_iter()
        .filter(|(_, answers)| answers.iter().any(|it| *it != answers[0]))
    {
        all.extend(
            answers
                .into_iter()
                .zip(1..)
                .map(|(answer, turn)| (format!("{name}#{turn}"), answer)),
        );
    }
    all
}

/// A plain map of answers, with these merged into it.
pub fn merge_flat(old: Option<&str>, answers: Map<String, Value>) -> anyhow::Result<String> {
    let mut held = files::json_object(old)?;
    answers
        .into_iter()
        .for_each(|(key, answer)| *yaml::field_mut(&mut held, &key) = answer);
    Ok(files::pretty(&held))
}

/// The contract with the answers merged into its `user_preferences`, and the keys that RStack would refuse.
pub fn merge(
    contract: Option<&str>,
    answers: Map<String, Value>,
) -> anyhow::Result<(String, Vec<String>)> {
    let mut contract = files::json_object(contract)?;
    let held = yaml::field_mut(&mut contract, "user_preferences");
    if held.is_null() {
        *held = Map::new().into();
    }
    let (held, mut refused) = (
        held.as_object_mut()
            .context("its `user_preferences` is not a map, so it was left as it is")?,
        Vec::new(),
    );
    for (key, answer) in answers {
        if SECRET_WORDS.iter().any(|word| key.contains(word)) {
            refused.push(key)
        } else {
            *yaml::field_mut(held, &key) = answer
        }
    }
    Ok((files::pretty(&contract), refused))
}
