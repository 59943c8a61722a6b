//! Keeps `decisions.yaml` up to date. Lines that are not of our records stay as they are.

use anyhow::{Context, ensure};
use serde_json::{Map, Value, json};

use crate::{
    domain::{Kind, text},
    formats::yaml::{self, block, field},
    wire::Decision,
};

/// The field by which a record is known as ours.
pub(super) const OURS: &str = "yourcall";
const MOST_PER_PHASE: u32 = 999;

type Record = Map<String, Value>;

fn fields(decision: &Decision) -> Option<Record> {
    let (request, resolution) = (
        &decision.request,
        decision
            .resolution
            .as_ref()
            .filter(|_| decision.request.kind == Kind::Choice)?,
    );
    let chosen: Vec<usize> = resolution
        .options
        .iter()
        .filter_map(|id| Some(request.by_id(id)?.0 - 1))
        .collect();
    let mut record = json!({
        "phase": request.phase.as_deref().unwrap_or("general"),
        "agent": request.agent.as_deref().unwrap_or("pipeline"),
        "context": request.question,
        "selected_option": chosen.first(),
        "selected_label": chosen.first().map(|&index| &request.options[index].label),
        "options_snapshot": request.options.iter().map(|choice| &choice.label).collect::<Vec<_>>(),
        "custom_response": resolution.custom,
        "timestamp": decision.settled_at?.format("%Y-%m-%dT%H:%M:%SZ").to_string(),
    });
    if chosen.len() > 1 {
        record["selected_options"] = json!(chosen);
    }
    if let Some(note) = &resolution.note {
        record["note"] = json!(note);
    }
    record.as_object().cloned()
}

/// The phase's next id. Its letters are all that an id may hold of it.
fn next_id(records: &[Option<Record>], phase: &str) -> anyhow::Result<String> {
    let letters: String = phase
        .to_lowercase()
        .chars()
        .filter(char::is_ascii_lowercase)
        .collect();
    let prefix = format!(
        "D-{}-",
        if letters.is_empty() {
            "general"
        } else {
            &letters
        }
    );
    let id = |record: &Record| {
        Some(
            record
                .iter()
                .find(|(key, _)| text::same(key, "id"))?
                .1
                .as_str()?
                .to_lowercase(),
        )
    };
    let taken = records.iter().flatten().filter_map(|record| {
        id(record)?
            .strip_prefix(&prefix.to_lowercase())?
            .parse::<u32>()
            .ok()
    });
    let last = taken.max().unwrap_or_default();
    ensure!(
        last < MOST_PER_PHASE,
        "the phase `{phase}` is at SNIPER's limit of {MOST_PER_PHASE} records"
    );
    Ok(format!("{prefix}{:03}", last + 1))
}

fn item(record: &Record, indent: &str) -> String {
    format!(
        "{indent}- {}",
        block(record, &format!("{indent}  ")).trim_start()
    )
}

/// The log with a record of each answered choice. One that has reopened loses its record until it is answered again.
pub fn update_log(old: &str, decisions: &[Decision]) -> anyhow::Result<String> {
    let file = yaml::parse(old).context("it was left as it is")?;
    let listed = field(&file, "decisions");
    let before: Option<Vec<Record>> = listed
        .as_array()
        .map_or(listed.is_null().then(Vec::new), |all| {
            all.iter().map(|it| it.as_object().cloned()).collect()
        });
    let before = before
        .filter(|_| file.is_object() || file.is_null())
        .context("its `decisions` is not a list of records, so it was left as it is")?;
    let mut records: Vec<Option<Record>> = before.iter().cloned().map(Some).collect();
    for decision in decisions {
        let mark = json!(format!("{}/{}", decision.team, decision.id));
        match (
            records
                .iter_mut()
                .find(|it| it.as_ref().is_some_and(|it| it.get(OURS) == Some(&mark))),
            fields(decision),
        ) {
            (Some(Some(held)), Some(new)) => {
                held.retain(|key, _| {
                    new.contains_key(key) || !["note", "selected_options"].contains(&key.as_str())
                });
                held.extend(new);
            }
            (Some(held), _) => *held = None,
            (None, Some(new)) => {
                let id = next_id(&records, new["phase"].as_str().unwrap_or_default())?;
                records.push(Some(
                    [("id".to_owned(), id.into())]
                        .into_iter()
                        .chain(new)
                        .chain([(OURS.to_owned(), mark)])
                        .collect(),
                ));
            }
            (None, None) => {}
        }
    }
    let mut wanted = file.as_object().cloned().unwrap_or_default();
    *yaml::field_mut(&mut wanted, "decisions") =
        json!(records.iter().flatten().collect::<Vec<_>>());
    if file.as_object() == Some(&wanted) {
        return Ok(old.to_owned());
    }
    // An edit of lines counts only if it reads back as intended.
    let edited = edit_lines(old, &before, &records)
        .filter(|text| yaml::parse(text).is_ok_and(|it| it.as_object() == Some(&wanted)));
    edited.context(
        "its `decisions` is not a block list, as SNIPER writes it, so it was left as it is",
    )
}

fn edit_lines(old: &str, before: &[Record], records: &[Option<Record>]) -> Option<String> {
    let mut lines: Vec<String> = old.lines().map(|line| format!("{line}\n")).collect();
    let head = lines
        .iter()
        .position(|line| line.to_lowercase().starts_with("decisions:"))
        .unwrap_or_else(|| {
            lines.push("decisions:\n".to_owned());
            lines.len() - 1
        });
    let (key, rest) = lines[head].split_once(':')?;
    let empty = if records.iter().all(Option::is_none) {
        " []"
    } else {
        ""
    };
    lines[head] = format!(
        "{key}:{empty}{}",
        ["[]", "null", "~"]
            .iter()
            .find_map(|it| rest.trim_start_matches(' ').strip_prefix(it))
            .unwrap_or(rest)
    );
    let is_content = |line: &String| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let is_next_key = |line: &String| {
        is_content(line) && (!line.starts_with([' ', '-']) || line.starts_with("---"))
    };
    let end = (head + 1..lines.len())
        .find(|&at| is_next_key(&lines[at]))
        .unwrap_or(lines.len());
    let first = lines[head + 1..end].iter().find(|line| is_content(line));
    let indent = first.map_or("  ".to_owned(), |line| {
        line.chars().take_while(|&c| c == ' ').collect()
    });
    let starts: Vec<usize> = (head + 1..end)
        .filter(|&at| lines[at].starts_with(&format!("{indent}-")))
        .chain([end])
        .collect();
    let last_of = |from: usize, to: usize| {
        (from..to)
            .rfind(|&at| is_content(&lines[at]))
            .map_or(from, |at| at + 1)
    };
    let spans: Vec<(usize, usize)> = starts
        .windows(2)
        .map(|pair| (pair[0], last_of(pair[0], pair[1])))
        .collect();
    let after = spans.last().map_or(head + 1, |span| span.1);
    lines.splice(
        after..after,
        records[before.len()..]
            .iter()
            .flatten()
            .map(|record| item(record, &indent)),
    );
    for ((&(from, to), old), new) in spans.iter().zip(before).zip(records).rev() {
        if new.as_ref() != Some(old) {
            lines.splice(from..to, new.iter().map(|record| item(record, &indent)));
        }
    }
    Some(if old.contains("\r\n") {
        lines.concat().replace('\n', "\r\n")
    } else {
        lines.concat()
    })
}
