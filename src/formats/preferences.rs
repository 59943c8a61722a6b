//! A replay run's answers: read from RStack's and SNIPER's files, and written as RStack's
//! `user_preferences`.

use std::collections::BTreeMap;

use anyhow::{Context, bail};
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
/// What marks a file with no `user_preferences` as a contract or a pipeline, and not as a plain map
/// of answers.
const CONTRACT_KEYS: [&str; 5] = [
    "contract_version",
    "produced_by",
    "execution",
    "next_agent",
    "decisions_log",
];

pub(super) const EXPECTED: &str = "keys and their answers";

/// From a plain map, a contract or a pipeline's YAML that holds `user_preferences`, or SNIPER's
/// decision log.
pub fn read(bytes: &[u8]) -> anyhow::Result<Preferences> {
    let text = super::decode(bytes)?;
    let as_written = yaml::parse(&text)?;
    from_file(&as_written, &yaml::forgiven(&text, &as_written, EXPECTED)?)
}

/// `as_written` still has the keys without a value, which `file` leaves out.
pub(super) fn from_file(as_written: &Value, file: &Value) -> anyhow::Result<Preferences> {
    if let Some(records) = sniper_records(file) {
        return sniper::preferences(records);
    }
    let entries = match &file["user_preferences"] {
        Value::Object(entries) => entries,
        Value::Null if is_contract(as_written) => return Ok(Preferences::new()),
        Value::Null => file.as_object().expect("checked when it was read"),
        _ => bail!("`user_preferences` must map keys to answers"),
    };
    let mut preferences = Preferences::new();
    for (key, value) in entries {
        let is_empty_map = value.as_object().is_some_and(Map::is_empty);
        if is_empty_map && yaml::field(as_written, key).get("custom").is_some() {
            bail!("`{key}` has an empty `custom`");
        }
        // The rest are parameters or credentials, which answer no question and must not leave this
        // machine.
        if is_an_answer(value) && !names_a_secret(key) {
            preferences.insert(key.clone(), value.clone());
        }
    }
    Ok(preferences)
}

/// The records of the file, if it is SNIPER's decision log.
pub(super) fn sniper_records(file: &Value) -> Option<&Vec<Value>> {
    let records = file["decisions"].as_array()?;
    let is_log = records.iter().all(Value::is_object) && !is_contract(file);
    is_log.then_some(records)
}

fn is_contract(file: &Value) -> bool {
    let keys = file.as_object().into_iter().flat_map(Map::keys);
    keys.map(|key| text::slug(key))
        .any(|key| key == "user_preferences" || CONTRACT_KEYS.contains(&key.as_str()))
}

fn is_an_answer(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.contains_key("custom"),
        Value::Array(items) => !items.iter().any(Value::is_object),
        _ => true,
    }
}

fn names_a_secret(key: &str) -> bool {
    let singular = key.trim_end_matches('s');
    SECRET_WORDS.iter().any(|word| singular.ends_with(word))
}

/// Each answered choice under its key or its question, as text, since RStack takes nothing else.
pub fn of(decisions: &[Decision]) -> Map<String, Value> {
    let mut answers = Vec::new();
    for decision in decisions {
        let request = &decision.request;
        if request.kind == Kind::Choice
            && let Some(resolution) = &decision.resolution
        {
            let answer = match &resolution.custom {
                Some(text) if request.options.is_empty() && !text.starts_with(CUSTOM_PREFIX) => {
                    text.clone()
                }
                Some(text) => format!("{CUSTOM_PREFIX}{text}"),
                None => resolution.options.join(", "),
            };
            let name = text::slug(request.key.as_ref().unwrap_or(&request.question));
            answers.push((name, answer.into()));
        }
    }
    by_name(answers)
}

/// A name stands for its last answer. Where its answers differ, each is also there under `name#1`,
/// `name#2` and so on.
pub(super) fn by_name(answers: Vec<(String, Value)>) -> Map<String, Value> {
    let mut all = Map::new();
    let mut histories: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for (name, answer) in answers {
        all.insert(name.clone(), answer.clone());
        histories.entry(name).or_default().push(answer);
    }
    for (name, history) in histories {
        if history.iter().any(|answer| *answer != history[0]) {
            for (answer, turn) in history.into_iter().zip(1..) {
                all.insert(format!("{name}#{turn}"), answer);
            }
        }
    }
    all
}

/// A plain map of answers, with these merged into it.
pub fn merge_flat(old: Option<&str>, answers: Map<String, Value>) -> anyhow::Result<String> {
    let mut held = files::json_object(old)?;
    for (key, answer) in answers {
        *yaml::field_mut(&mut held, &key) = answer;
    }
    Ok(files::pretty(&held))
}

/// The contract with the answers merged into its `user_preferences`, and the keys that RStack would
/// refuse.
pub fn merge(
    contract: Option<&str>,
    answers: Map<String, Value>,
) -> anyhow::Result<(String, Vec<String>)> {
    let mut contract = files::json_object(contract)?;
    let held = yaml::field_mut(&mut contract, "user_preferences");
    if held.is_null() {
        *held = Map::new().into();
    }
    let held = held
        .as_object_mut()
        .context("its `user_preferences` is not a map, so it was left as it is")?;
    let mut refused = Vec::new();
    for (key, answer) in answers {
        if SECRET_WORDS.iter().any(|word| key.contains(word)) {
            refused.push(key);
        } else {
            *yaml::field_mut(held, &key) = answer;
        }
    }
    Ok((files::pretty(&contract), refused))
}
