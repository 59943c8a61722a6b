//! A list's entries as options, and the ★ that its text gives to one of them.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Problem,
    lines::{ADVICE, Entry, Line, List, numbered, position},
    pattern,
};
use crate::domain::{Availability, ChoiceOption, Recommendation, Request, limits, text};

static STAR: LazyLock<Regex> = pattern!(
    r"^[★⭐]\u{fe0f}? *(?:(?i-u:recommended) *[:—–] *)?|^(?i-u:recommended): *| *(?:[(\[][★⭐ ]*(?i-u:recommended)[)\]]|(?:[—–←-] *)?[★⭐]\u{fe0f}? *(?i-u:recommended)|[—–←] *(?i-u:recommended) *$)"
);
static LONE_STAR: LazyLock<Regex> = pattern!(r" [★⭐]\u{fe0f}? *$");
static STATUS: LazyLock<Regex> = pattern!(r" *\[(?i-u:status): *([^\]]*)\]");
static DASH: LazyLock<Regex> = pattern!(r" *— *| +(?:–|--?) +|: +");
static ASIDE: LazyLock<Regex> = pattern!(r"^(.+?) +\(([^()]+)\)$");
static CUSTOM: LazyLock<Regex> = pattern!(
    r"^(?i-u:other|custom|none of the above|something else|discuss further|type something|(?:write |provide )?(?:your|my) own(?: answer)?)[.…]*$|^(?i-u:custom (?:response|answer)(?: |$)|other ?[,/] )"
);
/// At the start of advice: `Option 2`, `#2`, `2` or `B`.
static NAMED: LazyLock<Regex> = pattern!(
    r"^(?:(?i-u:option) +#?([0-9]{1,2}|[A-Za-z])(?: |$|[.,:;)—–])|#?([0-9]{1,2}|[A-Z])(?:$|[.,:;)](?: |$)| *[—–(]| - | because))(.*)$"
);
static HEDGED: LazyLock<Regex> = pattern!(
    r"^ *(?i-u:or|and) +(?:[0-9]+|[A-Z])(?-u:\b)|(?i-u:\b(?:(?:or|and) option|otherwise|only if)\b)"
);
/// What an entry called Custom or Other says when it invites an answer, and is not one itself.
static INVITES: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:specify|describe|tell|type|explain|your|you|something|else|enter|discuss|say|free|know)\b)"
);
/// In a closing question: what follows a ★, or the number that is called recommended.
static IN_CLOSING: LazyLock<Regex> = pattern!(
    r"[★⭐]\u{fe0f}? *(?:(?i-u:recommended):? *)?([^?)/,]+)|\((?i-u:recommended): *([^?)]+)"
);

impl Entry {
    pub fn is_starred(&self) -> bool {
        let text = STATUS.replace_all(&self.line.text, "");
        let head = DASH.split(&text).next().unwrap_or_default();
        // In the middle of a description, it is about something else.
        STAR.find_iter(&text)
            .any(|mark| mark.start() <= head.len() || mark.end() == text.trim_end().len())
            || LONE_STAR.is_match(head) && head.matches(['★', '⭐']).count() == 1
    }

    /// Whether it is the prompt's own way to give an answer that is not listed.
    pub fn is_custom(&self) -> bool {
        let ChoiceOption {
            label, description, ..
        } = self.choice(true);
        let is_bare = description.is_none() && !label.to_lowercase().starts_with("none");
        CUSTOM.is_match(&label)
            && (is_bare
                || INVITES.is_match(&description.unwrap_or_default())
                || label.to_lowercase().starts_with("custom re"))
    }

    /// With `shorten`, an aside in brackets at the label's end joins the description.
    fn choice(&self, shorten: bool) -> ChoiceOption {
        let mut head = self.line.text.clone();
        let mut details: Vec<String> = Vec::new();
        for line in &self.details {
            match details.last_mut() {
                _ if numbered(&line.text).is_some() => details.push(line.text.clone()),
                _ if !line.text.starts_with(char::is_lowercase)
                    && (!line.text.starts_with(char::is_alphanumeric)
                        || line.text.contains(": ")) =>
                {
                    details.push(line.text.clone())
                }
                Some(last) => *last += &format!(" {}", line.text),
                None if head.is_empty()
                    || DASH.is_match(&head)
                    || line.text.starts_with(char::is_lowercase) =>
                {
                    head += &format!(" {}", line.text)
                }
                None => details.push(line.text.clone()),
            }
        }
        let said = [&head]
            .into_iter()
            .chain(&details)
            .find_map(|line| Some(STATUS.captures(line)?[1].to_lowercase()));
        let head = STATUS.replace_all(&head, "").trim().to_owned();
        let head = if self.is_starred() {
            STAR.replace_all(&head, "").trim().to_owned()
        } else {
            head
        };
        let is_outside_brackets =
            |at: usize| head[..at].matches('(').count() <= head[..at].matches(')').count();
        let (label, rest) = DASH
            .find_iter(&head)
            .find(|dash| dash.start() > 0 && is_outside_brackets(dash.start()))
            .map_or((head.as_str(), ""), |dash| {
                (&head[..dash.start()], &head[dash.end()..])
            });
        let label = LONE_STAR.replace(label, "");
        let (label, mut description) = match ASIDE.captures(&label) {
            _ if !shorten => (head.clone(), Vec::new()),
            Some(found) => (
                found[1].to_owned(),
                vec![found[2].to_owned(), rest.to_owned()],
            ),
            None => (label.into_owned(), vec![rest.to_owned()]),
        };
        if label.chars().count() > limits::LABEL {
            description.insert(0, label.clone());
        }
        let mut choice = ChoiceOption::labelled(&text::shorten(&label, limits::LABEL));
        for detail in &details {
            let detail = STATUS.replace_all(detail, "");
            let detail = detail.trim_start_matches(['-', '*', '•', ' ']);
            let after = || {
                detail
                    .chars()
                    .skip(1)
                    .collect::<String>()
                    .trim_start_matches(['\u{fe0f}', ' '])
                    .to_owned()
            };
            match detail.chars().next() {
                Some('✅' | '✓') => choice.pros.push(after()),
                Some('⚠' | '❌' | '✗') => choice.cons.push(after()),
                Some('📁') => choice.files.extend(
                    after()
                        .trim_start_matches("Files:")
                        .split(" + ")
                        .map(|it| it.trim().to_owned()),
                ),
                Some('→' | '↳') => choice.impacts.push(after()),
                _ => description.push(detail.to_owned()),
            }
        }
        description.retain(|part| !part.is_empty());
        ChoiceOption {
            description: Some(description.join("\n")).filter(|it| !it.is_empty()),
            status: said.map_or(Availability::Available, |said| status(&said)),
            fallback: head.to_lowercase().contains("always works"),
            ..choice
        }
    }
}

fn status(said: &str) -> Availability {
    let is_positive = |part: &str| {
        !part.contains("not ")
            && ["✓", "available", "installed", "detected"]
                .iter()
                .any(|it| part.contains(it))
    };
    let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
    match () {
        // A template that was not filled in holds both of its alternatives.
        () if said.contains(" / ") && said.split(" / ").any(is_positive) => Availability::Available,
        () if says(&["credential"])
            && says(&["not ", "require", "need", "missing"])
            && !says(&["no cred", "not required", "not needed"]) =>
        {
            Availability::NeedsCredentials
        }
        () if says(&[
            "not available",
            "unavailable",
            "not installed",
            "not detected",
            "not found",
        ]) =>
        {
            Availability::Unavailable
        }
        () => Availability::Available,
    }
}

/// Whether what follows a name leaves it as the advice, and does not make it the subject of a sentence.
fn stands_alone(rest: &str) -> bool {
    let joins = [
        ".", ",", ";", ":", ")", " —", "—", " –", " -", " (", " because", " since", " first",
    ];
    (rest.is_empty() || joins.iter().any(|it| rest.starts_with(it))) && !HEDGED.is_match(rest)
}

/// The position of the one label that the text begins with, and the rest of it. "Redis is too heavy" names none.
pub fn leading_label<'a>(labels: &[&str], advice: &'a str) -> Option<(usize, &'a str)> {
    let rest_after = |label: &str| {
        let rest = advice
            .get(label.len()..)
            .filter(|_| !label.is_empty() && text::same(&advice[..label.len()], label))?;
        stands_alone(rest).then_some(rest)
    };
    labels
        .iter()
        .enumerate()
        .filter_map(|(index, label)| Some((index, rest_after(label)?)))
        .min_by_key(|(_, rest)| rest.len())
}

pub fn rationale(rest: &str) -> Option<String> {
    Some(
        rest.trim_start_matches([' ', '.', ',', ';', ':', '—', '–', '-'])
            .trim()
            .to_owned(),
    )
    .filter(|it| !it.is_empty())
}

/// The entry that advice names, counted from 0, and the reason that follows.
fn named(
    line: &Line,
    advice: &str,
    labels: &[&str],
) -> Result<Option<(usize, Option<String>)>, Problem> {
    if HEDGED.is_match(
        NAMED
            .captures(advice)
            .and_then(|it| it.get(3))
            .map_or(advice, |rest| rest.as_str()),
    ) {
        return Err(Problem::at(
            line,
            "it recommends two options, or one on a condition, and a card has one ★",
        ));
    }
    let by_label = leading_label(labels, advice).map(|(index, rest)| (index, rationale(rest)));
    let Some(found) = NAMED.captures(advice) else {
        return Ok(by_label);
    };
    let number = found
        .get(1)
        .or(found.get(2))
        .and_then(|mark| position(mark.as_str()))
        .unwrap_or_default();
    let index = number.checked_sub(1).filter(|&index| index < labels.len());
    let also = leading_label(
        labels,
        found[3].trim_start_matches([' ', '(', '—', '–', '-', ':']),
    )
    .or(leading_label(labels, advice));
    match (index, also) {
        (Some(index), Some((other, _))) if other != index => Err(Problem::at(
            line,
            "the recommendation's number and its label name different options",
        )),
        (Some(_), None)
            if !stands_alone(
                &advice[found.get(1).or(found.get(2)).map_or(0, |mark| mark.end())..],
            ) =>
        {
            Ok(None)
        }
        (Some(index), _) => Ok(Some((index, rationale(&found[3])))),
        (None, _) if by_label.is_some() => Ok(by_label),
        (None, _) => Err(Problem::at(
            line,
            format!("it recommends option {number}, which is not listed"),
        )),
    }
}

/// A request with the options and the recommendation, and any advice that names no option. `around` may hold advice or a closing question too.
pub fn read(list: &List, around: &[&Line]) -> Result<(Request, Vec<String>), Problem> {
    let mut choices: Vec<ChoiceOption> = list
        .entries
        .iter()
        .map(|entry| entry.choice(true))
        .collect();
    let repeats = |label: &str| {
        list.entries
            .iter()
            .filter(|other| text::same(&other.choice(true).label, label))
            .count()
            > 1
    };
    for (choice, entry) in choices
        .iter_mut()
        .zip(&list.entries)
        .filter(|(choice, _)| repeats(&choice.label))
    {
        *choice = entry.choice(false);
    }
    if choices.iter().filter(|choice| choice.fallback).count() > 1 {
        choices
            .iter_mut()
            .for_each(|choice| choice.fallback = false);
    }
    let labels: Vec<&str> = choices.iter().map(|choice| choice.label.as_str()).collect();
    let starred = list
        .entries
        .iter()
        .enumerate()
        .filter(|(_, entry)| entry.is_starred());
    let mut stars: Vec<(&Line, usize, Option<String>)> = starred
        .map(|(index, entry)| (&entry.line, index, None))
        .collect();
    let mut unplaced = Vec::new();
    for (line, under) in list
        .advice
        .iter()
        .map(|(line, under)| (line, *under))
        .chain(around.iter().map(|&line| (line, None)))
    {
        if let Some(found) = ADVICE.captures(&line.text) {
            // Under the last entry, advice with words of its own may be about the whole list.
            let is_its_own = |&index: &usize| {
                line.text.contains(['★', '⭐'])
                    && (found[1].is_empty()
                        || index + 1 < labels.len() && !found[1].starts_with("for "))
            };
            match named(line, &found[1], &labels)?.or(under
                .filter(is_its_own)
                .map(|index| (index, rationale(&found[1]))))
            {
                Some((index, why)) => stars.push((line, index, why)),
                None => unplaced.push(line.text.clone()),
            }
        } else if let Some(found) = IN_CLOSING.captures(&line.text) {
            let advice = found
                .get(1)
                .or(found.get(2))
                .map_or("", |it| it.as_str())
                .trim()
                .trim_end_matches(" recommended")
                .trim_end_matches(" is");
            stars.extend(named(line, advice, &labels)?.map(|(index, _)| (line, index, None)));
        }
    }
    if let Some((line, ..)) = stars.iter().find(|(_, index, _)| *index != stars[0].1) {
        return Err(Problem::at(
            line,
            format!(
                "this recommends one option and line {} another",
                stars[0].0.number
            ),
        ));
    }
    let star = stars
        .first()
        .filter(|(_, index, _)| !list.entries[*index].is_custom());
    let recommendation = star.map(|(_, index, _)| Recommendation {
        option: labels[*index].to_owned(),
        rationale: stars.iter().find_map(|(.., why)| why.clone()),
        ..Recommendation::default()
    });
    let options = choices
        .into_iter()
        .zip(&list.entries)
        .filter(|(_, entry)| !entry.is_custom());
    Ok((
        Request {
            options: options.map(|(choice, _)| choice).collect(),
            recommendation,
            ..Request::default()
        },
        unplaced,
    ))
}
