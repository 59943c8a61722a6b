//! Edits the decision log line by line, which keeps its comments and its layout.

use std::ops::Range;

use super::Record;
use crate::formats::yaml::block;

const KEY: &str = "decisions:";
const DEFAULT_INDENT: &str = "  ";

/// `before` is the records in `old`. `after` has what becomes of each of them, and then the new
/// ones.
pub fn edit(old: &str, before: &[Record], after: &[Option<Record>]) -> String {
    let mut lines: Vec<String> = old.lines().map(|line| format!("{line}\n")).collect();
    let head = find_or_add_head(&mut lines);
    let is_empty = after.iter().all(Option::is_none);
    lines[head] = head_line(&lines[head], is_empty);

    let body = body_after(&lines, head);
    let indent = match lines[body.clone()].iter().find(|line| is_content(line)) {
        Some(first) => first.chars().take_while(|&c| c == ' ').collect(),
        None => DEFAULT_INDENT.to_owned(),
    };
    let spans = record_spans(&lines, body.clone(), &indent);
    let end = spans.last().map_or(body.start, |span| span.end);
    let added = after[before.len()..].iter().flatten();
    lines.splice(end..end, added.map(|record| item(record, &indent)));
    // From the last to the first, so that a change does not move the lines that are still to be
    // changed.
    for ((span, old), new) in spans.into_iter().zip(before).zip(after).rev() {
        if new.as_ref() != Some(old) {
            lines.splice(span, new.iter().map(|record| item(record, &indent)));
        }
    }
    if old.contains("\r\n") {
        lines.concat().replace('\n', "\r\n")
    } else {
        lines.concat()
    }
}

/// The index of the line that begins the list.
fn find_or_add_head(lines: &mut Vec<String>) -> usize {
    if let Some(head) = lines
        .iter()
        .position(|line| line.to_lowercase().starts_with(KEY))
    {
        return head;
    }
    lines.push(format!("{KEY}\n"));
    lines.len() - 1
}

/// The line `decisions:`, with `[]` only if the list is empty, and with any comment that it had.
fn head_line(line: &str, is_empty: bool) -> String {
    let (key, rest) = line.split_once(':').expect("it begins with the key");
    let after_value = ["[]", "null", "~"]
        .iter()
        .find_map(|nothing| rest.trim_start_matches(' ').strip_prefix(nothing));
    let value = if is_empty { " []" } else { "" };
    format!("{key}:{value}{}", after_value.unwrap_or(rest))
}

/// The lines between the head and the file's next key.
fn body_after(lines: &[String], head: usize) -> Range<usize> {
    let is_next_key =
        |line: &str| is_content(line) && (!line.starts_with([' ', '-']) || line.starts_with("---"));
    let start = head + 1;
    let end = (start..lines.len()).find(|&index| is_next_key(&lines[index]));
    start..end.unwrap_or(lines.len())
}

/// The lines of each record, without the comments and blank lines that follow it.
fn record_spans(lines: &[String], body: Range<usize>, indent: &str) -> Vec<Range<usize>> {
    let dash = format!("{indent}-");
    let mut spans: Vec<Range<usize>> = Vec::new();
    for index in body {
        if lines[index].starts_with(&dash) {
            spans.push(index..index + 1);
        } else if is_content(&lines[index])
            && let Some(span) = spans.last_mut()
        {
            span.end = index + 1;
        }
    }
    spans
}

fn is_content(line: &str) -> bool {
    !line.trim().is_empty() && !line.trim_start().starts_with('#')
}

fn item(record: &Record, indent: &str) -> String {
    format!(
        "{indent}- {}",
        block(record, &format!("{indent}  ")).trim_start()
    )
}
