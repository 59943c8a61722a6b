//! Finds the option that a prompt recommends, and its reason.

use super::{
    Pattern, Problem,
    lines::Line,
    lists::{List, position},
    phrases::{ADVICE, STARS},
};
use crate::domain::{ChoiceOption, Recommendation, text};

/// At the start of advice: `Option 2`, `#2`, `2` or `B`.
static NAMED: Pattern = pattern!(
    r"^(?:(?:(?:(?i-u:option|approach|alternative|solution)|la opción|a opção|l'option|вариант) +#?|(?:方案|选项|案) *)([0-9]{1,2}|[A-Za-z])(?: |$|[.,:;)—–，。])|#?([0-9]{1,2}|[A-Z])(?:$|[.,:;)](?: |$)| *[—–(]| - | because| since))(.*)$"
);
/// Advice that names a second option, or sets a condition.
static HEDGED: Pattern = pattern!(
    r"^ *(?i-u:or|and) +(?:[0-9]+|[A-Z])(?-u:\b)|(?i-u:\b(?:(?:or|and) option|otherwise|only if)\b)"
);
/// In a closing question: what follows a ★, or the number that is called recommended.
static IN_CLOSING: Pattern = pattern!(
    r"[★⭐]\u{fe0f}? *(?:(?i-u:recommended):? *)?([^?)/,]+)|\((?i-u:recommended): *([^?)]+)"
);

pub struct Advice {
    pub recommendation: Option<Recommendation>,
    /// The lines of advice that name no option, which are kept as context.
    pub unplaced: Vec<String>,
}

/// A line that recommends an entry.
struct Star<'a> {
    line: &'a Line,
    index: usize,
    reason: Option<String>,
}

/// `options` has one for each entry. `around` holds advice from outside the list, and perhaps its
/// closing question.
pub fn read(list: &List, options: &[ChoiceOption], around: &[&Line]) -> Result<Advice, Problem> {
    let labels: Vec<&str> = options.iter().map(|option| option.label.as_str()).collect();
    let mut stars = Vec::new();
    for (index, entry) in list.entries.iter().enumerate() {
        if entry.is_starred() {
            stars.push(Star {
                line: &entry.line,
                index,
                reason: entry.reason_for_star(),
            });
        }
    }
    let mut unplaced = Vec::new();
    let within = list
        .advice
        .iter()
        .map(|advice| (&advice.line, advice.under));
    for (line, under) in within.chain(around.iter().map(|&line| (line, None))) {
        if let Some(found) = ADVICE.captures(&line.text) {
            match in_advice(line, &found[1], under, &labels)? {
                Some(star) => stars.push(star),
                None => unplaced.push(line.text.clone()),
            }
        } else if let Some(star) = in_closing(line, &labels)? {
            stars.push(star);
        }
    }

    let mut recommendation = None;
    if let Some(first) = stars.first() {
        if let Some(other) = stars.iter().find(|star| star.index != first.index) {
            let reason = format!(
                "this recommends one option and line {} another",
                first.line.number
            );
            return Err(Problem::at(other.line, reason));
        }
        if !list.entries[first.index].is_custom() {
            recommendation = Some(Recommendation {
                option: labels[first.index].to_owned(),
                rationale: stars.iter().find_map(|star| star.reason.clone()),
                ..Recommendation::default()
            });
        }
    }
    Ok(Advice {
        recommendation,
        unplaced,
    })
}

/// The entry that a line of advice names or, failing that, the one that it is indented under.
fn in_advice<'a>(
    line: &'a Line,
    advice: &str,
    under: Option<usize>,
    labels: &[&str],
) -> Result<Option<Star<'a>>, Problem> {
    if let Some(star) = named(line, advice, labels)? {
        return Ok(Some(star));
    }
    let Some(index) = under else { return Ok(None) };
    // Under the last entry, advice with words of its own may be about the whole list.
    let is_last = index + 1 == labels.len();
    let is_about_the_entry = advice.is_empty() || (!is_last && !advice.starts_with("for "));
    if !line.text.contains(STARS) || !is_about_the_entry {
        return Ok(None);
    }
    Ok(Some(Star {
        line,
        index,
        reason: rationale(advice),
    }))
}

/// The entry that a closing question such as `Which option? (1/★2)` recommends.
fn in_closing<'a>(line: &'a Line, labels: &[&str]) -> Result<Option<Star<'a>>, Problem> {
    let Some(found) = IN_CLOSING.captures(&line.text) else {
        return Ok(None);
    };
    let advice = found
        .get(1)
        .or(found.get(2))
        .map_or("", |part| part.as_str())
        .trim()
        .trim_end_matches(" recommended")
        .trim_end_matches(" is");
    let star = named(line, advice, labels)?;
    Ok(star.map(|star| Star {
        reason: None,
        ..star
    }))
}

/// The entry that the advice begins by naming, by number or by label.
fn named<'a>(line: &'a Line, advice: &str, labels: &[&str]) -> Result<Option<Star<'a>>, Problem> {
    let found = NAMED.captures(advice);
    let rest = found.as_ref().map_or(advice, |found| &found[3]);
    if HEDGED.is_match(rest) {
        return Err(Problem::at(
            line,
            "it recommends two options, or one on a condition, and a card has one ★",
        ));
    }
    let star = |(index, rest)| Star {
        line,
        index,
        reason: rationale(rest),
    };
    let by_label = leading_label(labels, advice);
    let Some(mark) = found
        .as_ref()
        .and_then(|found| found.get(1).or(found.get(2)))
    else {
        return Ok(by_label.map(star));
    };

    let number = position(mark.as_str()).unwrap_or_default();
    if !(1..=labels.len()).contains(&number) {
        // A label may itself begin with a number.
        return match by_label {
            Some(labelled) => Ok(Some(star(labelled))),
            None => Err(Problem::at(
                line,
                format!("it recommends option {number}, which is not listed"),
            )),
        };
    }
    let index = number - 1;
    let after_number = rest.trim_start_matches([' ', '(', '—', '–', '-', ':']);
    match leading_label(labels, after_number).or(by_label) {
        Some((other, _)) if other != index => Err(Problem::at(
            line,
            "the recommendation's number and its label name different options",
        )),
        None if !stands_alone(&advice[mark.end()..]) => Ok(None),
        _ => Ok(Some(star((index, rest)))),
    }
}

/// Whether what follows a name leaves it as the advice, and does not make it the subject of a
/// sentence.
fn stands_alone(rest: &str) -> bool {
    let joins = [
        ".", ",", ";", ":", ")", " —", "—", " –", " -", " (", " because", " since", " first",
        " porque", " parce", " car ", "，", "。",
    ];
    (rest.is_empty() || joins.iter().any(|join| rest.starts_with(join))) && !HEDGED.is_match(rest)
}

/// The index of the longest label that the text begins with, and the rest of it. "Redis is too
/// heavy" names none.
pub fn leading_label<'a>(labels: &[&str], advice: &'a str) -> Option<(usize, &'a str)> {
    let rest_after = |label: &str| {
        let (start, rest) = advice.split_at_checked(label.len())?;
        let is_named = !label.is_empty() && text::same(start, label) && stands_alone(rest);
        is_named.then_some(rest)
    };
    labels
        .iter()
        .enumerate()
        .filter_map(|(index, label)| Some((index, rest_after(label)?)))
        .min_by_key(|(_, rest)| rest.len())
}

/// The reason in what follows an option's name, if there is one.
pub fn rationale(rest: &str) -> Option<String> {
    let reason = rest
        .trim_start_matches([' ', '.', ',', ';', ':', '—', '–', '-'])
        .trim();
    if reason.is_empty() {
        None
    } else {
        Some(reason.to_owned())
    }
}
