//! The audit record: one row for each round of a decision, and for each standing approval.

use std::io::Write;

use serde_json::{Value, json};

use crate::{
    domain::{Owner, PastRound, Request, Resolution, Source, Timestamp, text},
    wire::{Decision, StandingApproval},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Jsonl,
    Csv,
    Markdown,
}

/// A spreadsheet takes a cell that begins with one of these for a formula.
const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

const COLUMNS: [&str; 31] = [
    "id",
    "round",
    "state",
    "kind",
    "question",
    "answer",
    "source",
    "by",
    "by_name",
    "answered_at",
    "asked_at",
    "could_answer",
    "approved_by",
    "authority",
    "options",
    "recommended",
    "context",
    "subject",
    "note",
    "detail",
    "ended_at",
    "picked_up_at",
    "team",
    "project",
    "run",
    "phase",
    "agent",
    "key",
    "approved_by_name",
    "amended",
    "attachments",
];

/// What differs from one round of a decision to the next.
struct Round<'a> {
    number: u32,
    state: &'a str,
    request: &'a Request,
    resolution: Option<&'a Resolution>,
    could_answer: &'a [Owner],
    detail: Option<&'a String>,
    asked_at: Timestamp,
    ended_at: Option<Timestamp>,
}

impl<'a> Round<'a> {
    fn past(past: &'a PastRound, asked_at: Timestamp) -> Self {
        Self {
            number: past.round,
            state: past.ended.as_str(),
            request: &past.request,
            resolution: past.resolution.as_ref(),
            could_answer: &past.could_answer,
            detail: past.detail.as_ref(),
            asked_at,
            ended_at: Some(past.at),
        }
    }

    fn present(decision: &'a Decision, asked_at: Timestamp) -> Self {
        let outcome = decision.history.outcome.as_ref();
        Self {
            number: decision.round,
            state: decision.state.as_str(),
            request: &decision.request,
            resolution: decision.resolution.as_ref(),
            could_answer: &decision.history.could_answer,
            detail: outcome.and_then(|outcome| outcome.detail.as_ref()),
            asked_at,
            ended_at: decision.settled_at,
        }
    }
}

fn rows(decision: &Decision) -> Vec<Value> {
    let mut rows = Vec::new();
    // Each round begins when the one before it ends.
    let mut asked_at = decision.created_at;
    for past in &decision.history.rounds {
        rows.push(row(decision, &Round::past(past, asked_at)));
        asked_at = past.at;
    }
    let mut present = row(decision, &Round::present(decision, asked_at));
    if present["by"].is_null() {
        present["by"] = json!(decision.cancelled_by);
    }
    let votes = &decision.history.approvals;
    present["approved_by"] = votes.iter().map(|vote| json!(vote.by)).collect();
    let names = votes
        .iter()
        .map(|vote| vote.by_name.clone().unwrap_or_else(|| vote.by.to_string()));
    present["approved_by_name"] = names.collect();
    present["picked_up_at"] = json!(decision.picked_up_at);
    if let Some(answer) = &decision.history.at_keyboard {
        present["detail"] = json!(format!("Answered at the keyboard: {answer}"));
    }
    rows.push(present.clone());
    for standing in &decision.history.standing_approvals {
        rows.push(standing_row(present.clone(), standing));
    }
    rows
}

fn standing_row(mut row: Value, standing: &StandingApproval) -> Value {
    let StandingApproval {
        covers,
        scope,
        within,
        ..
    } = standing;
    row["kind"] = json!("standing_approval");
    row["answer"] = json!(format!("Allow {covers} for the {scope} {within}"));
    row["source"] = json!(Source::Person);
    row["by"] = json!(standing.by);
    row["by_name"] = json!(standing.by_name);
    row["answered_at"] = json!(standing.at);
    row["ended_at"] = json!(standing.revoked_at.unwrap_or(standing.until));
    row["state"] = json!("resolved");
    if let Some(by) = &standing.revoked_by {
        row["state"] = json!("revoked");
        row["detail"] = json!(format!("Revoked by {by}"));
    }
    row
}

/// The columns that only the present round has are left empty.
fn row(decision: &Decision, round: &Round) -> Value {
    let Round {
        request,
        resolution,
        ..
    } = round;
    let files = request
        .attachments
        .iter()
        .map(|file| format!("{} {}", file.name, file.id));
    json!({
        "id": decision.id,
        "round": round.number,
        "state": round.state,
        "kind": request.kind,
        "question": request.question,
        "answer": resolution.map(Resolution::text),
        "source": resolution.map(|answer| answer.source),
        "by": resolution.map(|answer| &answer.by),
        "by_name": resolution.map(|answer| &answer.by_name),
        "answered_at": resolution.map(|answer| answer.at),
        "asked_at": round.asked_at,
        "could_answer": round.could_answer,
        "approved_by": [],
        "authority": request.authority,
        "options": request.options,
        "recommended": request.star().map(|(_, star)| &star.label),
        "context": request.context,
        "subject": request.subject,
        "note": resolution.map(|answer| &answer.note),
        "detail": round.detail,
        "ended_at": round.ended_at,
        "picked_up_at": null,
        "team": decision.team,
        "project": request.project,
        "run": request.run,
        "phase": request.phase,
        "agent": request.agent,
        "key": request.key,
        "approved_by_name": [],
        "amended": resolution.map(|answer| &answer.amended),
        "attachments": Vec::from_iter(files),
        "request": request,
    })
}

/// A value as the text of one cell.
fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" | "),
        Value::Object(option) => plain(&option["label"]),
        other => other.to_string(),
    }
}

/// Keeps a spreadsheet from running the cell as a formula, even one that splits lines at `;` or a
/// tab, and so takes a line break in a cell for the end of a row.
fn without_formulas(cell: &str) -> String {
    let mut safe = String::new();
    for piece in cell.split_inclusive([';', '\t', '\n', '\r']) {
        let start = piece.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        if start.starts_with(FORMULA_STARTS) {
            safe.push('\'');
        }
        safe += piece;
    }
    safe
}

pub fn write_header(format: Format, out: &mut impl Write) -> anyhow::Result<()> {
    match format {
        Format::Jsonl => Ok(()),
        Format::Csv => Ok(writeln!(out, "{}", COLUMNS.join(","))?),
        Format::Markdown => Ok(writeln!(out, "# Decisions")?),
    }
}

pub fn write(format: Format, decision: &Decision, out: &mut impl Write) -> anyhow::Result<()> {
    for row in rows(decision) {
        match format {
            Format::Jsonl => writeln!(out, "{row}")?,
            Format::Csv => write_csv(&row, out)?,
            Format::Markdown => write_markdown(&row, out)?,
        }
    }
    Ok(())
}

fn write_csv(row: &Value, out: &mut impl Write) -> anyhow::Result<()> {
    let mut csv = csv::Writer::from_writer(out);
    csv.write_record(COLUMNS.map(|name| without_formulas(&plain(&row[name]))))?;
    Ok(csv.flush()?)
}

fn write_markdown(row: &Value, out: &mut impl Write) -> anyhow::Result<()> {
    writeln!(out, "\n## {}, round {}\n", plain(&row["id"]), row["round"])?;
    for name in COLUMNS {
        let cell = plain(&row[name]);
        let is_in_heading = matches!(name, "id" | "round");
        if !is_in_heading && !cell.is_empty() {
            let value = text::escape_markdown(&cell).replace('\n', "\\\n  ");
            writeln!(out, "- **{}:** {value}", name.replace('_', " "))?;
        }
    }
    Ok(())
}
