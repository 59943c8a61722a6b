//! The lines of a prompt, without their wrappers, and the numbered lists among them.

use std::sync::LazyLock;

use regex::Regex;

use super::{Problem, pattern};
use crate::domain::text;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Counted from 1, as in the file.
    pub number: usize,
    pub indent: usize,
    pub text: String,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// Its text is without the number.
    pub line: Line,
    pub details: Vec<Line>,
}

#[derive(Clone, Debug, Default)]
pub struct List {
    /// What stands between the list before and this one.
    pub lead: Vec<Line>,
    pub entries: Vec<Entry>,
    /// Lines such as `★ Recommended: Option 1`, each with the entry that it is indented under, if it is.
    pub advice: Vec<(Line, Option<usize>)>,
    /// As it was written.
    pub whole: Vec<Line>,
}

static RULE: LazyLock<Regex> =
    pattern!(r"^(?:[\u{2500}-\u{257f} ]+|[-=+_* ]{3,}|(?:```|~~~)[a-zA-Z]*)$");
static WRAPPER: LazyLock<Regex> =
    pattern!(r"^(?: *>)+ ?|^ *[│┃║⏺●⎿]|^ *[┌╭╔┏][─═━]*|[─═━]*[┐╮╗┓] *$|[│┃║] *$");
static BOLD: LazyLock<Regex> = pattern!(r"\*\*([^ *](?:.*?[^ ])??)\*\*");
static SPEAKER: LazyLock<Regex> =
    pattern!(r"^(?:\[[^\]0-9]{2,30}\]:?|[A-Za-z][A-Za-z -]{1,24}[:>])(?: |$)");
static NUMBERED: LazyLock<Regex> = pattern!(
    r"^(?:[-*•] +)?([★⭐]\u{fe0f}? *)?(?:(?i-u:option) +([0-9]{1,2}|[A-Za-z]) *(?:[:.)—–]|- |( \([^)]*\)) *[:—–-])|[(\[]?([0-9]{1,2}|[A-Za-z])[.)\]] |([0-9])\u{fe0f}?\u{20e3}) *(.*)$"
);
static BULLET: LazyLock<Regex> = pattern!(r"^(?:[-*•] +|([★⭐]))(.+)$");
pub static ADVICE: LazyLock<Regex> = pattern!(
    r"^(?:[-*•] +)?(?:[★⭐]\u{fe0f}? *(?i-u:(?:my |i )?recommend(?:ed|ation)?(?: option)?) *[:—–-]?|(?i-u:(?:my )?recommend(?:ed|ation)(?: option)?) *[:—–]|(?i-u:i recommend) ) *(.*)$"
);
/// Code within a prompt counts as indented under whatever it follows.
const CODE_INDENT: usize = 8;
const DETAIL_MARKS: [char; 11] = ['-', '•', '✅', '⚠', '📁', '→', '❌', '✓', '✗', '↳', '['];

/// Drops boxes, quote marks, bold, headings' marks, rules, and a speaker's name that stands before every line.
pub fn unwrapped(prompt: &str) -> Vec<Line> {
    let prompt = text::visible(&prompt.replace("\r\n", "\n").replace('\r', "\n"))
        .replace('\t', "    ")
        .replace('\u{a0}', " ");
    let speaker = SPEAKER
        .find(prompt.trim_start())
        .map(|found| found.as_str().trim_end());
    let speaker = speaker.filter(|name| {
        prompt
            .lines()
            .all(|line| line.trim().is_empty() || line.starts_with(name))
    });
    let (is_fenced_whole, mut is_code) = (prompt.trim_start().starts_with("```"), false);
    let line = |(raw, number): (&str, usize)| {
        is_code ^= !is_fenced_whole && raw.trim_start().starts_with("```");
        let raw = speaker
            .and_then(|name| raw.strip_prefix(name))
            .unwrap_or(raw);
        let raw = raw
            .trim()
            .strip_prefix('|')
            .and_then(|rest| rest.strip_suffix('|'))
            .unwrap_or(raw);
        let bare = WRAPPER.replace_all(raw, "");
        let bare = BOLD.replace_all(&bare, "$1");
        let text = if is_code {
            bare.trim()
        } else {
            bare.trim().trim_start_matches('#').trim_start()
        };
        let text = if RULE.is_match(text) { "" } else { text };
        Line {
            number,
            indent: bare.len() - bare.trim_start().len() + if is_code { CODE_INDENT } else { 0 },
            text: text.to_owned(),
        }
    };
    prompt.lines().zip(1..).map(line).collect()
}

/// The entry's number, whether that is a letter, and its text with any ★ that stood before the number.
pub fn numbered(text: &str) -> Option<(usize, bool, String)> {
    let found = NUMBERED.captures(text)?;
    let part = |index: usize| found.get(index).map_or("", |it| it.as_str());
    let mark = [part(2), part(4), part(5)].concat();
    Some((
        position(&mark)?,
        mark.parse::<usize>().is_err(),
        [part(1), part(6), part(3)].concat(),
    ))
}

/// 2 for `2`, `b` or `B`.
pub fn position(mark: &str) -> Option<usize> {
    mark.parse().ok().or_else(|| {
        Some(
            usize::from(
                mark.to_ascii_lowercase()
                    .bytes()
                    .next()?
                    .checked_sub(b'a')?,
            ) + 1,
        )
    })
}

/// The lists, and the lines after the last.
pub fn lists(lines: &[Line]) -> Result<(Vec<List>, Vec<Line>), Problem> {
    let has_numbers = lines
        .iter()
        .any(|line| numbered(&line.text).is_some_and(|it| it.0 == 1));
    let (mut lists, mut loose): (Vec<List>, Vec<Line>) = (Vec::new(), Vec::new());
    let mut is_lettered = false;
    for line in lines {
        let last = lists
            .last()
            .and_then(|list| Some((list.entries.len(), list.entries.last()?.line.indent)));
        let follows_entry = last.is_some()
            && loose
                .iter()
                .all(|it| it.text.is_empty() || it.indent > last.unwrap_or_default().1);
        let is_nested = follows_entry && last.is_some_and(|(_, indent)| line.indent > indent + 1);
        let next = last.map_or(1, |(count, _)| count + 1);
        let entry = match BULLET.captures(&line.text).filter(|_| !has_numbers) {
            Some(found) => {
                let text = found.get(1).map_or(&found[2], |_| &line.text);
                // After other bullets, a ★ that is not one itself is advice about them.
                let is_advice = found.get(1).is_some() && last.is_some() && ADVICE.is_match(text);
                (!is_advice).then(|| (if follows_entry { next } else { 1 }, false, text.to_owned()))
            }
            None => numbered(&line.text),
        };
        match entry.filter(|_| !is_nested) {
            Some((1, lettered, text)) if !(follows_entry && lettered && !is_lettered) => {
                let lead = lists
                    .last_mut()
                    .map_or(loose.clone(), |list| list.absorb(&loose, false).to_vec());
                is_lettered = lettered;
                lists.push(List {
                    lead,
                    ..List::default()
                });
                lists.last_mut().expect("pushed above").push(line, text);
            }
            Some((number, lettered, text)) if number == next && lettered == is_lettered => {
                let list = lists.last_mut().expect("it has an entry");
                list.absorb(&loose, true);
                list.push(line, text);
            }
            Some((number, false, _)) if !is_lettered => {
                return Err(Problem::at(
                    line,
                    format!(
                        "entry {number} comes where {next} is due, so the options cannot be numbered as they were"
                    ),
                ));
            }
            Some((number, true, _)) if is_lettered && number != 9 => {
                return Err(Problem::at(line, "the entries' letters are out of order"));
            }
            _ => {
                loose.push(line.clone());
                continue;
            }
        }
        loose.clear();
    }
    let tail = lists
        .last_mut()
        .map_or(loose.clone(), |list| list.absorb(&loose, false).to_vec());
    Ok((lists, tail))
}

impl List {
    fn push(&mut self, line: &Line, text: String) {
        self.whole.push(line.clone());
        self.entries.push(Entry {
            line: Line {
                text,
                ..line.clone()
            },
            details: Vec::new(),
        });
    }

    /// Gives the last entry its details and the list its advice, and returns the lines that belong to neither.
    fn absorb<'a>(&mut self, lines: &'a [Line], is_between_entries: bool) -> &'a [Line] {
        let (at, mut in_advice, mut after_blank) = (self.entries.len() - 1, false, false);
        for (index, line) in lines.iter().enumerate() {
            let is_indented = line.indent > self.entries[at].line.indent;
            let wraps = !after_blank
                && (line.text.starts_with(char::is_lowercase) || in_advice && is_indented);
            let is_marked =
                !after_blank && line.text.starts_with(DETAIL_MARKS) && !line.text.ends_with('?');
            match self.advice.last_mut() {
                _ if line.text.is_empty() => {}
                _ if ADVICE.is_match(&line.text) => {
                    self.advice.push((line.clone(), is_indented.then_some(at)));
                    in_advice = true;
                }
                Some((advice, _)) if in_advice && (wraps || is_between_entries && !after_blank) => {
                    advice.text += &format!(" {}", line.text);
                }
                _ if is_between_entries
                    || is_marked
                    || (is_indented || wraps) && !super::is_closing(&line.text) =>
                {
                    self.entries[at].details.push(line.clone());
                    in_advice = false;
                }
                _ => return &lines[index..],
            }
            after_blank = line.text.is_empty();
            self.whole.push(line.clone());
        }
        &[]
    }
}

/// Joins each line that continues a sentence to the one before.
pub fn unwrap_sentences(lines: &[Line]) -> Vec<Line> {
    let mut joined: Vec<Line> = Vec::new();
    for line in lines {
        match joined
            .last_mut()
            .filter(|last| !last.text.is_empty() && line.text.starts_with(char::is_lowercase))
        {
            Some(last) => last.text += &format!(" {}", line.text),
            None => joined.push(line.clone()),
        }
    }
    joined
}
