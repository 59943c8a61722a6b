//! The lines of a prompt, without the boxes and markup around them.

use super::{
    Pattern,
    phrases::{ADVICE, is_question},
};
use crate::domain::text;

#[derive(Clone, Debug, Default)]
pub struct Line {
    /// Counted from 1, as in the file.
    pub number: usize,
    pub indent: usize,
    pub text: String,
    /// Whether it is an alternative's heading, or its row in a table of them.
    pub is_set_apart: bool,
    /// Whether it was printed as a heading, or all in bold.
    pub is_heading: bool,
    /// Whether it parts a table's head from its rows.
    pub is_table_rule: bool,
}

/// A horizontal rule, the fence of a code block, or a marker such as `[!NOTE]`.
static RULE: Pattern =
    pattern!(r"^(?:[\u{2500}-\u{257f} ]+|[-=+_* ]{3,}|(?:```|~~~)[a-zA-Z]*|\[![A-Za-z]+\])$");
/// Quote marks, and the sides and corners of a box.
static WRAPPER: Pattern =
    pattern!(r"^(?: *>)+ ?|^ *[│┃║⏺●⎿]|^ *[┌╭╔┏][─═━]*|[─═━]*[┐╮╗┓] *$|[│┃║] *$");
static BOLD: Pattern = pattern!(r"\*\*([^ *](?:.*?[^ ])??)\*\*");
/// A name at the start of a line, such as `[planner]` or `Architect:`.
static SPEAKER: Pattern =
    pattern!(r"^(?:\[[^\]0-9]{2,30}\]:?|[A-Za-z][A-Za-z -]{1,24}[:>])(?: |$)");
/// The line under a table's head, in Markdown or drawn as a box.
static TABLE_RULE: Pattern =
    pattern!(r"^\|?(?: *:?-{2,}:? *\|)+(?: *:?-{2,}:? *)?$|^├(?:─+┼)+─+┤$");
static PRINTED_AS_HEADING: Pattern = pattern!(r"^[> ]*(?:#+ |\*\*[^*]+\*\*:? *$)");
/// A heading over a recommendation.
static ADVICE_FOLLOWS: Pattern = pattern!(r"^[^A-Za-z0-9]*(?i-u:(?:my )?recommendation):?$");
/// A recommendation in the middle of an entry. It captures the reason.
static INLINE_ADVICE: Pattern = pattern!(r" [—–-] (?i-u:recommended)[:,.] ([^()]+)$");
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
            text: INLINE_ADVICE
                .replace(text, " (Recommended: $1)")
                .into_owned(),
            is_set_apart: false,
            is_heading: !is_code && PRINTED_AS_HEADING.is_match(raw),
            is_table_rule: TABLE_RULE.is_match(raw.trim_start_matches(['>', ' ']).trim_end()),
        });
    }
    with_advice_on_its_own_line(lines)
}

/// Joins a recommendation to its heading, and parts it from a question that follows it.
fn with_advice_on_its_own_line(lines: Vec<Line>) -> Vec<Line> {
    let mut done = Vec::new();
    let mut is_announced = false;
    for mut line in lines {
        if ADVICE_FOLLOWS.is_match(&line.text) {
            line.text.clear();
            is_announced = true;
        } else if !line.text.is_empty()
            && std::mem::take(&mut is_announced)
            && !ADVICE.is_match(&line.text)
        {
            line.text.insert_str(0, "Recommendation: ");
        }
        if ADVICE.is_match(&line.text)
            && is_question(&line.text)
            && let Some((advice, question)) =
                line.text.rsplit_once(". ").or(line.text.rsplit_once('。'))
        {
            let part = |text: &str| Line {
                text: text.to_owned(),
                ..line.clone()
            };
            done.extend([part(advice), part(""), part(question)]);
        } else {
            done.push(line);
        }
    }
    done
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
