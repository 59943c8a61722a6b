//! The audit record: one row for each round of a decision.

use std::io::Write;

use serde_json::{Map, Value, json};

use crate::{
    domain::{Owner, Request, Resolution, Timestamp, text},
    wire::Decision,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Jsonl,
    Csv,
    Markdown,
}

const COLUMNS: [&str; 28] = [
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
];

struct Round<'a> {
    request: &'a Request,
    resolution: Option<&'a Resolution>,
    eligible: &'a [Owner],
    state: &'a str,
    detail: Option<&'a String>,
    ended_at: Option<Timestamp>,
}

fn rows(decision: &Decision) -> Vec<Map<String, Value>> {
    let trail = &decision.trail;
    let past = trail.rounds.iter().map(|it| Round {
        request: &it.request,
        resolution: it.resolution.as_ref(),
        eligible: &it.could_answer,
        state: it.ended.as_str(),
        detail: it.detail.as_ref(),
        ended_at: Some(it.at),
    });
    let present = Round {
        request: &decision.request,
        resolution: decision.resolution.as_ref(),
        eligible: &trail.could_answer,
        state: decision.state.as_str(),
        detail: trail.outcome.as_ref().and_then(|it| it.detail.as_ref()),
        ended_at: decision.settled_at,
    };
    let starts = [decision.created_at]
        .into_iter()
        .chain(trail.rounds.iter().map(|it| it.at));
    let row = |((round, asked_at), number): ((Round, Timestamp), u32)| {
        let (
            Round {
                request,
                resolution,
                ..
            },
            is_present,
        ) = (&round, number == decision.round);
        let by = resolution
            .and_then(|it| it.by.as_ref())
            .or(decision.cancelled_by.as_ref().filter(|_| is_present));
        let row = json!({
            "id": decision.id, "round": number, "state": round.state, "kind": request.kind, "question": request.question,
            "answer": resolution.map(Resolution::text), "source": resolution.map(|it| it.source), "by": by,
            "by_name": resolution.and_then(|it| it.by_name.as_ref()), "answered_at": resolution.map(|it| it.at), "asked_at": asked_at,
            "could_answer": round.eligible, "approved_by": trail.approvals.iter().filter(|_| is_present).map(|it| &it.by).collect::<Vec<_>>(),
            "authority": request.authority, "options": request.options, "recommended": request.star().map(|(_, star)| &star.label),
            "context": request.context, "subject": request.subject, "note": resolution.and_then(|it| it.note.as_ref()),
            "detail": round.detail, "ended_at": round.ended_at, "picked_up_at": decision.picked_up_at.filter(|_| is_present),
            "team": decision.team, "project": request.project, "run": request.run, "phase": request.phase, "agent": request.agent,
            "key": request.key, "request": request,
        });
        row.as_object().cloned().unwrap_or_default()
    };
    past.chain([present])
        .zip(starts)
        .zip(1..)
        .map(row)
        .collect()
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" | "),
        Value::Object(option) => plain(&option["label"]),
        other => other.to_string(),
    }
}

/// A spreadsheet takes a cell that begins with one of these for a formula. It may also split a line at `;` or a tab.
fn inert(cell: &str) -> String {
    let guard = |piece: &str| {
        let is_live = piece
            .trim_start_matches(|c: char| c.is_whitespace() || c == '"')
            .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{piece}", if is_live { "'" } else { "" })
    };
    cell.split_inclusive([';', '\t']).map(guard).collect()
}

pub fn write_header(format: Format, out: &mut impl Write) -> anyhow::Result<()> {
    match format {
        Format::Jsonl => Ok(()),
        Format::Csv => Ok(writeln!(out, "{}", COLUMNS.join(","))?),
        Format::Markdown => Ok(writeln!(out, "# Decisions")?),
    }
}

pub fn write(format: Format, decision: &Decision, mut out: &mut impl Write) -> anyhow::Result<()> {
    for row in rows(decision) {
        let cells = COLUMNS.map(|name| plain(&row[name]));
        match format {
            Format::Jsonl => writeln!(out, "{}", Value::Object(row))?,
            Format::Csv => {
                let mut csv = csv::Writer::from_writer(&mut out);
                csv.write_record(cells.iter().map(|cell| inert(cell)))?;
                csv.flush()?;
            }
            Format::Markdown => {
                writeln!(out, "\n## {}, round {}\n", cells[0], cells[1])?;
                for (name, cell) in COLUMNS
                    .iter()
                    .zip(&cells)
                    .skip(2)
                    .filter(|(_, cell)| !cell.is_empty())
                {
                    writeln!(
                        out,
                        "- **{}:** {}",
                        name.replace('_', " "),
                        text::escape_markdown(cell).replace('\n', "\\\n  ")
                    )?;
                }
            }
        }
    }
    Ok(())
}
