//! Options that are printed under headings, rewritten as an ordinary list.

use super::{
    Pattern,
    lines::{Line, written},
    lists::{numbered, position},
    phrases::{ADVICE, NEEDED, OFFERS, STARS, is_closing, is_question, is_specific_question},
};

/// A heading such as `Option 2:` or `方案 B：`. It captures a ★, its word, its number or its
/// letter, a remark in brackets, and the rest.
static HEADING: Pattern = pattern!(
    r"^([★⭐]\u{fe0f}? *)?([^\x00-\x7f]|[^ 0-9.:*•\[(-]{2,12}?)(?: ?([0-9]{1,2})|(?: |(?-u:\b))([A-Z]))( *[(（][^)）]*[)）])? *(?:(?:[:：—–]|- |\. ) *(.*))?$"
);
/// Headings with these words count something other than alternatives.
static NO_ALTERNATIVE: Pattern = pattern!(
    r"^(?:(?i-u:step|phase|stage|part|day|week|task|issue|bug|finding|question|decision|agent|passo|paso|etapa|fase|schritt)|Étape|Шаг|步骤|阶段|问题|问|問|手順|단계)$"
);
const UNDER_A_HEADING: usize = 4;

/// A heading, as the entry that it becomes.
struct Heading {
    index: usize,
    word: String,
    position: usize,
    entry: String,
}

/// Makes entries of the alternatives' headings, and indents what stands under each, such as its
/// own numbered steps.
pub fn read(lines: &mut [Line]) {
    let mut headings = with_one_word(lines);
    if headings.is_empty() {
        headings = with_only_numbers(lines);
    }
    let mut most_paragraphs = 0;
    for (order, heading) in headings.iter().enumerate() {
        let next = headings.get(order + 1);
        let (above, below) = lines.split_at_mut(heading.index + 1);
        let room = next.map_or(below.len(), |next| next.index - heading.index - 1);
        let mut body = &mut below[..room];
        if next.is_some_and(|next| next.position > heading.position) {
            most_paragraphs = most_paragraphs.max(paragraphs(body));
        } else {
            let length = length_of_last(body, most_paragraphs);
            body = &mut body[..length];
        }
        let line = &mut above[heading.index];
        line.text.clone_from(&heading.entry);
        line.is_set_apart = true;
        for under in body {
            under.indent = under.indent.max(line.indent + UNDER_A_HEADING);
        }
    }
}

/// The headings that share the first word which heads several alternatives.
fn with_one_word(lines: &[Line]) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let is_emoji =
            |c: char| !c.is_alphanumeric() && !STARS.contains(&c) && (c == ' ' || !c.is_ascii());
        let Some(found) = HEADING.captures(line.text.trim_start_matches(is_emoji)) else {
            continue;
        };
        let [star, word, number, letter, remark, rest] =
            std::array::from_fn(|group| found.get(group + 1).map_or("", |part| part.as_str()));
        // Without a label, a line such as "Node 20" is a heading only if it is printed as one.
        if !NO_ALTERNATIVE.is_match(word) && (found.get(6).is_some() || line.is_heading) {
            headings.push(Heading {
                index,
                word: word.to_owned(),
                position: position(&[number, letter].concat()).unwrap_or_default(),
                entry: format!("{star}Option {number}{letter}{remark}: {rest}"),
            });
        }
    }
    let Some(first) = headings.iter().find(|heading| heading.position == 1) else {
        return Vec::new();
    };
    let word = first.word.clone();
    headings.retain(|heading| heading.word == word);
    if headings.len() < 2 {
        headings.clear();
    }
    headings
}

/// Headings such as `### 1. Use a webhook`. They are only sections if another list has a question.
fn with_only_numbers(lines: &[Line]) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let Some(marked) = numbered(&line.text) else {
            continue;
        };
        if line.is_heading {
            let entry = line.text.clone();
            headings.push(Heading {
                index,
                word: String::new(),
                position: marked.position,
                entry,
            });
        } else if let Some(above) = written(&lines[..index]).next_back()
            && (is_specific_question(&above.text) || OFFERS.is_match(&above.text))
        {
            return Vec::new();
        }
    }
    if headings.len() < 2 {
        headings.clear();
    }
    headings
}

fn is_a_point(line: &Line) -> bool {
    line.indent > 0 || numbered(&line.text).is_some() || line.text.starts_with(['-', '*', '•'])
}

/// Whether the line at this index begins a paragraph of sentences, and not of points.
fn begins_paragraph(body: &[Line], index: usize) -> bool {
    let line = &body[index];
    !line.text.is_empty() && !is_a_point(line) && (index == 0 || body[index - 1].text.is_empty())
}

fn paragraphs(body: &[Line]) -> usize {
    (0..body.len())
        .filter(|&index| begins_paragraph(body, index))
        .count()
}

/// No heading ends the last alternative, so it may have as many paragraphs as the others had.
fn length_of_last(body: &[Line], mut paragraphs_left: usize) -> usize {
    for (index, line) in body.iter().enumerate() {
        let text = &line.text;
        let is_about_all =
            is_question(text) || is_closing(text) || ADVICE.is_match(text) || NEEDED.is_match(text);
        if is_about_all && !is_a_point(line) {
            return index;
        }
        if begins_paragraph(body, index) {
            if paragraphs_left == 0 {
                return index;
            }
            paragraphs_left -= 1;
        }
    }
    body.len()
}
