//! Shows a use of a tool as an approval: an edit as a diff, a plan as a document, and whatever is
//! long as an attachment.

use anyhow::Context;
use serde_json::Value;
use similar::TextDiff;

use super::{Call, PLAN_TOOL};
use crate::{
    agents::{Identity, asking::followed_by},
    client::NewFile,
    domain::{Attachment, Kind, Request, ToolUse, limits, text},
};

/// The fields of a `Bash` use that change nothing about what it may do.
const PLAIN_COMMAND: [&str; 4] = ["command", "description", "timeout", "run_in_background"];
/// A longer text would fill the card's thread with pages, and reads better as a file.
const LONGEST_ON_A_CARD: usize = 8_000;
/// An edit is shown with all the lines that the agent quoted.
const ALL_LINES: usize = 1 << 24;

/// What a person must read of a use.
struct Shown {
    text: String,
    /// What it is called if it has to be attached.
    file_name: &'static str,
}

/// The approval, and the file that is to be attached to it.
pub fn of(
    call: &Call,
    identity: &Identity,
    mut request: Request,
) -> anyhow::Result<(Request, Option<NewFile>)> {
    let mut tool = ToolUse {
        name: call.tool.clone(),
        command: None,
        folder: None,
        rule: None,
    };
    let shown = if call.tool == PLAN_TOOL {
        request.question = "May Claude Code carry out this plan?".to_owned();
        plan(call)?
    } else {
        request.question = format!("May Claude Code use {}?", call.tool);
        tool.folder = identity.folder.clone();
        // A command is allowed in advance only for one folder, so that has to be known.
        if identity.is_located {
            tool.command = plain_command(call);
        }
        if tool.command.is_some() {
            tool.rule = call.rule.clone().filter(|rule| !rule.is_empty());
            request.amendable = true;
        }
        if let Some(description) = description(call) {
            request.lead_in = Some(match request.lead_in {
                Some(said) => followed_by(said, Some(description.to_owned())),
                None => description.to_owned(),
            });
        }
        input(call, identity)
    };
    request.kind = Kind::Approval;
    request.tool = Some(tool);
    if text::revealed(&shown.text).chars().count() <= LONGEST_ON_A_CARD {
        request.context = Some(shown.text);
        return Ok((request, None));
    }
    Attachment::check_totals(1, shown.text.len())?;
    if let Some(path) = call.input["file_path"].as_str() {
        request.context = Some(format!(
            "file_path: {}",
            text::excerpt(&text::one_line(path), limits::QUESTION)
        ));
    }
    // An attachment loses its colour codes, and is refused for a NUL, unless they are written out first.
    let content = text::revealed(&shown.text).into_owned().into_bytes();
    Ok((
        request,
        Some(NewFile {
            name: shown.file_name.to_owned(),
            content,
        }),
    ))
}

/// A command's description is the agent's own account of it, and agents word that differently. So it
/// goes with the lead-in.
fn description(call: &Call) -> Option<&str> {
    if call.tool != "Bash" {
        return None;
    }
    call.input["description"].as_str()
}

fn plan(call: &Call) -> anyhow::Result<Shown> {
    let plan = call.input["plan"]
        .as_str()
        .filter(|plan| !plan.trim().is_empty());
    let plan = plan.context(
        "the call holds no plan that a person could read; write the plan, and then call it again",
    )?;
    let mut parts = vec![plan.to_owned()];
    parts.extend(field_lines(&call.input, &["plan", "planFilePath"]));
    Ok(Shown {
        text: parts.join("\n\n"),
        file_name: "plan.md",
    })
}

fn input(call: &Call, identity: &Identity) -> Shown {
    let mut lines = Vec::from_iter(identity.folder.iter().map(|folder| format!("In {folder}")));
    let mut file_name = "input.txt";
    if let Some((in_the_diff, diff)) = changes(call) {
        lines.extend(field_lines(&call.input, in_the_diff));
        lines.push(diff);
        file_name = "changes.diff";
    } else if description(call).is_some() {
        lines.extend(field_lines(&call.input, &["description"]));
    } else {
        lines.extend(field_lines(&call.input, &[]));
    }
    Shown {
        text: lines.join("\n"),
        file_name,
    }
}

/// For a tool that changes a file: the fields that say how, and those as a diff.
fn changes(call: &Call) -> Option<(&'static [&'static str], String)> {
    let input = &call.input;
    let path = input["file_path"]
        .as_str()
        .filter(|path| !path.contains(['\n', '\t']))?;
    let header = format!("--- {path}\n+++ {path}\n");
    match call.tool.as_str() {
        "Edit" => Some((
            &["file_path", "old_string", "new_string"],
            header + &edit(input)?,
        )),
        "MultiEdit" => {
            let mut diff = header;
            for one in input["edits"].as_array()? {
                for line in field_lines(one, &["old_string", "new_string"]) {
                    diff += &format!("{line}\n");
                }
                diff += &edit(one)?;
            }
            Some((&["file_path", "edits"], diff))
        }
        "Write" => {
            let lines = hunk("", input["content"].as_str()?);
            let warning = "This becomes the whole file, in place of anything that it holds now.";
            Some((
                &["file_path", "content"],
                format!("{warning}\n{header}{lines}"),
            ))
        }
        _ => None,
    }
}

fn edit(fields: &Value) -> Option<String> {
    Some(hunk(
        fields["old_string"].as_str()?,
        fields["new_string"].as_str()?,
    ))
}

fn hunk(old: &str, new: &str) -> String {
    // Otherwise a lone carriage return would count as the end of a line.
    let [old, new] = [old, new].map(|side| {
        side.replace("\r\n", "\n")
            .replace('\r', &text::revealed("\r"))
    });
    let mut hunk = TextDiff::from_lines(&old, &new)
        .unified_diff()
        .context_radius(ALL_LINES)
        .missing_newline_hint(false)
        .to_string();
    if !hunk.ends_with('\n') {
        hunk.push('\n');
    }
    hunk
}

/// The command, if the use does nothing but run it.
fn plain_command(call: &Call) -> Option<String> {
    let mut fields = call.input.as_object()?.keys();
    let command = call.input["command"].as_str()?.trim_ascii();
    let is_short = (1..=limits::ANSWER).contains(&text::revealed(command).chars().count());
    let is_plain = fields.all(|name| PLAIN_COMMAND.contains(&name.as_str()));
    if call.tool != "Bash" || !is_short || !is_plain || command != command.trim() {
        return None;
    }
    Some(command.to_owned())
}

/// A line for each field. A value's further lines are marked, so that they cannot pass for other fields.
fn field_lines(input: &Value, left_out: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in input.as_object().into_iter().flatten() {
        if left_out.contains(&name.as_str()) {
            continue;
        }
        let shown = match value.as_str() {
            Some(text) => text.replace("\r\n", "\n").replace('\n', "\n│ "),
            None => value.to_string(),
        };
        lines.push(format!("{name}: {shown}"));
    }
    lines
}
