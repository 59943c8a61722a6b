//! The lines of a prompt, without the boxes and markup around them.

use super::Pattern;
use crate::domain::text;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Counted from 1, as in the file.
    pub number: usize,
    pub indent: usize,
    pub text: String,
}

/// A horizontal rule, or the fence of a code block.
static RULE: Pattern = pattern!(r"^(?:[\u{2500}-\u{257f} ]+|[-=+_* ]{3,}|(?:```|~~~)[a-zA-Z]*)$");
/// Quote marks, and the sides and corners of a box.
static WRAPPER: Pattern =
    pattern!(r"^(?: *>)+ ?|^ *[│┃║⏺●⎿]|^ *[┌╭╔┏][─═━]*|[─═━]*[┐╮╗┓] *$|[│┃║] *$");
static BOLD: Pattern = pattern!(r"\*\*([^ *](?:.*?[^ ])??)\*\*");
/// A name at the start of a line, such as `[planner]` or `Architect:`.
static SPEAKER: Pattern =
    pattern!(r"^(?:\[[^\]0-9]{2,30}\]:?|[A-Za-z][A-Za-z -]{1,24}[:>])(?: |$)");
/// Code within a prompt counts as indented under whatever it follows.
const CODE_INDENT: usize = 8;
const FENCE: &str = "```";

/// Drops boxes, quote marks, bold, headings' marks, rules, and a speaker's name that stands before
/// every line.
pub fn unwrapped(prompt: &str) -> Vec<Line> {
    let prompt = text::visible(&prompt.replace("\r\n", "\n").replace('\r', "\n"))
        .replace('\t', "    ")
        .replace('\u{a0}', " ");
    let speaker = speaker_of_every_line(&prompt).unwrap_or_default();
    // A fence around the whole prompt is only a wrapper.
    let is_fenced_whole = prompt.trim_start().starts_with(FENCE);
    let mut is_code = false;
    let mut lines = Vec::new();
    for (raw, number) in prompt.lines().zip(1..) {
        if !is_fenced_whole && raw.trim_start().starts_with(FENCE) {
            is_code = !is_code;
        }
        let bare = without_wrappers(raw.strip_prefix(speaker).unwrap_or(raw));
        let mut indent = bare.len() - bare.trim_start().len();
        let mut text = bare.trim();
        if is_code {
            indent += CODE_INDENT;
        } else {
            text = text.trim_start_matches('#').trim_start();
        }
        if RULE.is_match(text) {
            text = "";
        }
        lines.push(Line {
            number,
            indent,
            text: text.to_owned(),
        });
    }
    lines
}

fn speaker_of_every_line(prompt: &str) -> Option<&str> {
    let name = SPEAKER.find(prompt.trim_start())?.as_str().trim_end();
    let is_theirs = |line: &str| line.trim().is_empty() || line.starts_with(name);
    prompt.lines().all(is_theirs).then_some(name)
}

fn without_wrappers(line: &str) -> String {
    let between_bars = line
        .trim()
        .strip_prefix('|')
        .and_then(|rest| rest.strip_suffix('|'));
    let bare = WRAPPER.replace_all(between_bars.unwrap_or(line), "");
    BOLD.replace_all(&bare, "$1").into_owned()
}

/// The lines that are not blank.
pub fn written(lines: &[Line]) -> impl DoubleEndedIterator<Item = &Line> {
    lines.iter().filter(|line| !line.text.is_empty())
}

/// Joins each line that continues a sentence to the one before.
pub fn unwrap_sentences(lines: &[Line]) -> Vec<Line> {
    let mut joined: Vec<Line> = Vec::new();
    for line in lines {
        if let Some(last) = joined.last_mut()
            && !last.text.is_empty()
            && line.text.starts_with(char::is_lowercase)
        {
            last.text += &format!(" {}", line.text);
        } else {
            joined.push(line.clone());
        }
    }
    joined
}
