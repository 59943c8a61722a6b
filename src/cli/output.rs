//! Writing to the terminal: lines, tables and reports.

use std::{
    fmt::Arguments,
    io::{self, Write},
};

use super::Exit;
use crate::{domain::Timestamp, wire::Format};

pub fn line(text: Arguments) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Writes to standard error. A pipeline that has closed it still gets its answer.
pub fn note(text: Arguments) {
    writeln!(io::stderr(), "{text}").ok();
}

pub fn time(time: Timestamp) -> String {
    time.format("%Y-%m-%d %H:%M:%S UTC").to_string()
}

/// Prints a report just as the server wrote it.
pub fn report(report: &[u8], format: Format) -> anyhow::Result<Exit> {
    io::stdout().write_all(report)?;
    if format == Format::Json {
        out!("");
    }
    Ok(Exit::Done)
}

/// The items with `separator` between them.
pub fn join(items: impl IntoIterator<Item = impl ToString>, separator: &str) -> String {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    items.join(separator)
}

/// The text or, if it is empty, the word that stands for it.
pub fn or_if_empty(text: String, word: &str) -> String {
    if text.is_empty() {
        word.to_owned()
    } else {
        text
    }
}

/// Columns padded to their widest cell.
pub fn table(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = rows.into_iter().collect();
    let mut widths = vec![0; rows.first().map_or(0, Vec::len)];
    for row in &rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = cell.chars().count().max(*width);
        }
    }
    let mut lines = Vec::new();
    for row in &rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell:width$}"));
        lines.push(join(cells, "  ").trim_end().to_owned());
    }
    lines.join("\n")
}

pub fn headed_table(headings: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let headings = headings.iter().map(ToString::to_string).collect();
    table([headings].into_iter().chain(rows))
}
