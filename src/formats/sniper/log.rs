//! Keeps `decisions.yaml` up to date. Lines that are not of our records stay as they are.

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::{OURS, Record, log_lines, time};
use crate::{
    domain::{Kind, Source, text},
    formats::yaml,
    wire::Decision,
};

/// SNIPER's ids end in three digits.
const MOST_PER_PHASE: u32 = 999;
/// The fields of ours that a later answer may no longer have.
const OPTIONAL_FIELDS: [&str; 4] = ["note", "selected_options", "explanation", "rationale"];
const DEFAULT_PHASE: &str = "general";

/// The log with a record of each answered choice. One that has reopened loses its record until it
/// is answered again.
pub fn update_log(old: &str, decisions: &[Decision]) -> anyhow::Result<String> {
    let file = yaml::parse(old).context("it was left as it is")?;
    let before = records_of(&file)
        .context("its `decisions` is not a list of records, so it was left as it is")?;
    // A record that is removed leaves a gap, so that the others stay in step with `before`.
    let mut records: Vec<Option<Record>> = before.iter().cloned().map(Some).collect();
    for decision in decisions {
        update_record(&mut records, decision)?;
    }
    let mut wanted = file.as_object().cloned().unwrap_or_default();
    *yaml::field_mut(&mut wanted, "decisions") =
        json!(records.iter().flatten().collect::<Vec<_>>());
    if file.as_object() == Some(&wanted) {
        return Ok(old.to_owned());
    }
    // An edit of lines counts only if it reads back as intended.
    let edited = log_lines::edit(old, &before, &records);
    if !yaml::parse(&edited).is_ok_and(|read| read.as_object() == Some(&wanted)) {
        bail!("its `decisions` is not a block list, as SNIPER writes it, so it was left as it is");
    }
    Ok(edited)
}

/// Returns `None` if the file has another shape than a log's.
fn records_of(file: &Value) -> Option<Vec<Record>> {
    if !file.is_object() && !file.is_null() {
        return None;
    }
    match yaml::field(file, "decisions") {
        Value::Null => Some(Vec::new()),
        Value::Array(items) => items.iter().map(|item| item.as_object().cloned()).collect(),
        _ => None,
    }
}

/// Adds, changes or removes the decision's record.
fn update_record(records: &mut Vec<Option<Record>>, decision: &Decision) -> anyhow::Result<()> {
    let mark = json!(format!("{}/{}", decision.team, decision.id));
    let is_its_own = |record: &Record| record.get(OURS) == Some(&mark);
    let Some(fields) = fields(decision) else {
        if let Some(slot) = records
            .iter_mut()
            .find(|slot| slot.as_ref().is_some_and(is_its_own))
        {
            *slot = None;
        }
        return Ok(());
    };
    if let Some(held) = records
        .iter_mut()
        .flatten()
        .find(|record| is_its_own(record))
    {
        held.retain(|key, _| fields.contains_key(key) || !OPTIONAL_FIELDS.contains(&key.as_str()));
        held.extend(fields);
        return Ok(());
    }
    let id = next_id(records, fields["phase"].as_str().unwrap_or_default())?;
    let mut record = Record::new();
    record.insert("id".to_owned(), id.into());
    record.extend(fields);
    record.insert(OURS.to_owned(), mark);
    records.push(Some(record));
    Ok(())
}

/// What the record says, or `None` unless the decision is an answered choice.
fn fields(decision: &Decision) -> Option<Record> {
    let request = &decision.request;
    if request.kind != Kind::Choice {
        return None;
    }
    // What was imported has its record already.
    let resolution = decision
        .resolution
        .as_ref()
        .filter(|given| given.source != Source::Imported)?;
    let chosen: Vec<usize> = resolution
        .options
        .iter()
        .filter_map(|id| request.by_id(id))
        .map(|(number, _)| number - 1)
        .collect();
    let mut record = json!({
        "phase": request.phase.as_deref().unwrap_or(DEFAULT_PHASE),
        "agent": request.agent.as_deref().unwrap_or("pipeline"),
        "context": request.question,
        "selected_option": chosen.first(),
        "selected_label": chosen.first().map(|&index| &request.options[index].label),
        "options_snapshot": request.options.iter().map(|option| &option.label).collect::<Vec<_>>(),
        "custom_response": resolution.custom,
        "timestamp": time(decision.settled_at?),
    });
    if chosen.len() > 1 {
        record["selected_options"] = json!(chosen);
    }
    if let Some(note) = &resolution.note {
        record["note"] = json!(note);
    }
    if let Some(context) = &request.context {
        record["explanation"] = json!(context);
    }
    if let Some(advice) = &request.recommendation
        && resolution.option.as_ref() == Some(&advice.option)
        && let Some(rationale) = &advice.rationale
    {
        record["rationale"] = json!(rationale);
    }
    record.as_object().cloned()
}

/// The phase's next id, such as `D-design-002`. An id may hold only the letters of the phase's
/// name.
fn next_id(records: &[Option<Record>], phase: &str) -> anyhow::Result<String> {
    let mut letters = phase.to_lowercase();
    letters.retain(|c| c.is_ascii_lowercase());
    if letters.is_empty() {
        letters += DEFAULT_PHASE;
    }
    let prefix = format!("D-{letters}-");
    let taken = records
        .iter()
        .flatten()
        .filter_map(|record| number_after(&prefix, record));
    let last = taken.max().unwrap_or_default();
    ensure!(
        last < MOST_PER_PHASE,
        "the phase `{phase}` is at SNIPER's limit of {MOST_PER_PHASE} records"
    );
    Ok(format!("{prefix}{:03}", last + 1))
}

/// The number in the record's id, if the id has this prefix in any letter case.
fn number_after(prefix: &str, record: &Record) -> Option<u32> {
    let (_, id) = record.iter().find(|(key, _)| text::same(key, "id"))?;
    let id = id.as_str()?.to_lowercase();
    id.strip_prefix(&prefix.to_lowercase())?.parse().ok()
}
