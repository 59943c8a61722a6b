//! A list's entries as options.

use super::{
    Pattern,
    lists::{Entry, List, numbered},
    phrases::STARS,
    practical,
};
use crate::domain::{Availability, ChoiceOption, limits, text};

/// A mark in an entry that recommends it: a leading ★, or a form of "(Recommended)".
static STAR: Pattern = pattern!(
    r"^[★⭐]\u{fe0f}? *(?:(?i-u:recommended) *[:—–] *)?|^(?i-u:recommended): *| *(?:[(\[（][★⭐ ]*(?:(?i-u:recommended|recomendad[oa]|empfohlen|consigliat[oa])|[Rr]ecommandée?|[Рр]екомендуется|推荐|推薦|推奨|おすすめ|추천)(?: *[-—–:,，：] *(?<reason>[^)\]）]+))?[)\]）](?: *[★⭐]\u{fe0f}?)?|(?:[—–←-] *)?[★⭐]\u{fe0f}? *(?i-u:recommended)|[—–←] *(?i-u:recommended) *$)"
);
/// A ★ at the end of a label.
static LONE_STAR: Pattern = pattern!(r" [★⭐]\u{fe0f}? *$");
/// `[STATUS: …]`. It captures what is said.
static STATUS: Pattern = pattern!(r" *\[(?i-u:status): *([^\]]*)\]");
/// What parts a label from its description.
static DASH: Pattern = pattern!(r" *— *| +(?:–|--?) +|: +|： *");
/// A label that ends in brackets. It captures the label, and what is in them.
static ASIDE: Pattern = pattern!(r"^(.+?) +\(([^()]+)\)$");
/// A label such as "Other".
static CUSTOM: Pattern = pattern!(
    r"^(?i-u:other|custom|none of the above|something else|discuss further|type something|(?:write |provide )?(?:your|my) own(?: answer)?)[.…]*$|^(?i-u:custom (?:response|answer)(?: |$)|other ?[,/] )"
);
/// What an entry called Custom or Other says when it invites an answer, and is not one itself.
static INVITES: Pattern = pattern!(
    r"(?i-u:\b(?:specify|describe|tell|type|explain|your|you|something|else|enter|discuss|say|free|know)\b)"
);

/// An option for each entry, even for one such as "Other".
pub fn of(list: &List) -> Vec<ChoiceOption> {
    let short: Vec<ChoiceOption> = list
        .entries
        .iter()
        .map(|entry| entry.option(Label::Short))
        .collect();
    let mut options = Vec::new();
    for (entry, option) in list.entries.iter().zip(&short) {
        let has_same_label = |other: &&ChoiceOption| text::same(&other.label, &option.label);
        if short.iter().filter(has_same_label).count() > 1 {
            options.push(entry.option(Label::Whole));
        } else {
            options.push(option.clone());
        }
    }
    // A request has at most one fallback, and nothing says which of several it should be.
    if options.iter().filter(|option| option.fallback).count() > 1 {
        for option in &mut options {
            option.fallback = false;
        }
    }
    options
}

/// How much of an entry's first line becomes the label.
#[derive(Clone, Copy)]
enum Label {
    /// Up to the first dash, and without an aside in brackets. The rest joins the description.
    Short,
    /// All of it, for entries whose short labels would be the same.
    Whole,
}

impl Entry {
    pub fn is_starred(&self) -> bool {
        let text = STATUS.replace_all(&self.line.text, "");
        let head = DASH.split(&text).next().unwrap_or_default();
        // In the middle of a description, the mark is about something else.
        let has_mark = STAR
            .find_iter(&text)
            .any(|mark| mark.start() <= head.len() || mark.end() == text.trim_end().len());
        has_mark || (LONE_STAR.is_match(head) && head.matches(STARS).count() == 1)
    }

    /// The reason in a mark such as `(Recommended: least work)`.
    pub fn reason_for_star(&self) -> Option<String> {
        let mark = STAR.captures(&self.line.text)?;
        Some(mark.name("reason")?.as_str().trim().to_owned())
    }

    /// Whether it is the prompt's own way to give an answer that is not listed.
    pub fn is_custom(&self) -> bool {
        let ChoiceOption {
            label, description, ..
        } = self.option(Label::Short);
        let is_bare = description.is_none() && !label.to_lowercase().starts_with("none");
        CUSTOM.is_match(&label)
            && (is_bare
                || INVITES.is_match(&description.unwrap_or_default())
                || label.to_lowercase().starts_with("custom re"))
    }

    fn option(&self, length: Label) -> ChoiceOption {
        let (head, details) = self.head_and_details();
        let status = [&head]
            .into_iter()
            .chain(&details)
            .find_map(|line| STATUS.captures(line))
            .map_or(Availability::Available, |found| {
                availability(&found[1].to_lowercase())
            });
        let mut head = STATUS.replace_all(&head, "").trim().to_owned();
        if self.is_starred() {
            head = STAR.replace_all(&head, "").trim().to_owned();
        }
        let (label, mut description) = match length {
            Label::Short => split_label(&head),
            Label::Whole => (head.clone(), Vec::new()),
        };
        if label.chars().count() > limits::LABEL {
            description.insert(0, label.clone());
        }
        let mut option = ChoiceOption {
            status,
            fallback: head.to_lowercase().contains("always works"),
            ..ChoiceOption::labelled(&text::shorten(&label, limits::LABEL))
        };
        for detail in &details {
            add_detail(detail, &mut option, &mut description);
        }
        description.retain(|part| !part.is_empty());
        if !description.is_empty() {
            option.description = Some(description.join("\n"));
        }
        practical::fill_in(&mut option, &format!("{head}\n{}", details.join("\n")));
        option
    }

    /// The entry's first line and its details, each joined to the lines that it wraps onto.
    fn head_and_details(&self) -> (String, Vec<String>) {
        let mut head = self.line.text.clone();
        let mut has_dash = DASH.is_match(&head);
        let mut details: Vec<String> = Vec::new();
        for line in &self.details {
            let text = &line.text;
            let is_lowercase = text.starts_with(char::is_lowercase);
            let is_marked = !text.starts_with(char::is_alphanumeric) || text.contains(": ");
            if numbered(text).is_some() || (is_marked && !is_lowercase) {
                details.push(text.clone());
            } else if let Some(last) = details.last_mut() {
                *last += &format!(" {text}");
            } else if head.is_empty() || has_dash || is_lowercase {
                // A dash may span the join, so the search begins a little before it.
                let joined_at = head.floor_char_boundary(head.len().saturating_sub(4));
                head += &format!(" {text}");
                has_dash = has_dash || DASH.is_match(&head[joined_at..]);
            } else {
                details.push(text.clone());
            }
        }
        (head, details)
    }
}

/// The short label, and the parts of the line that are left for the description.
fn split_label(head: &str) -> (String, Vec<String>) {
    let (mut opened, mut closed, mut counted) = (0, 0, 0);
    let dash = DASH.find_iter(head).find(|dash| {
        let stretch = &head[counted..dash.start()];
        opened += stretch.matches(['(', '[', '（']).count();
        closed += stretch.matches([')', ']', '）']).count();
        counted = dash.start();
        dash.start() > 0 && opened <= closed
    });
    let (label, rest) = match dash {
        Some(dash) => (&head[..dash.start()], &head[dash.end()..]),
        None => (head, ""),
    };
    let label = LONE_STAR.replace(label, "");
    match ASIDE.captures(&label) {
        Some(found) => (
            found[1].to_owned(),
            vec![found[2].to_owned(), rest.to_owned()],
        ),
        None => (label.into_owned(), vec![rest.to_owned()]),
    }
}

/// Files a detail by the mark that it begins with. One with no known mark joins the description.
fn add_detail(detail: &str, option: &mut ChoiceOption, description: &mut Vec<String>) {
    let detail = STATUS.replace_all(detail, "");
    let detail = detail.trim_start_matches(['-', '*', '•', ' ']);
    if let Some((name, said)) = detail.split_once(": ") {
        match name.to_lowercase().as_str() {
            "pro" | "pros" => return option.pros.push(said.to_owned()),
            "con" | "cons" => return option.cons.push(said.to_owned()),
            _ => {}
        }
    }
    let mut characters = detail.chars();
    let mark = characters.next();
    let text = characters.as_str().trim_start_matches(['\u{fe0f}', ' ']);
    match mark {
        Some('✅' | '✓') => option.pros.push(text.to_owned()),
        Some('⚠' | '❌' | '✗') => option.cons.push(text.to_owned()),
        Some('📁') => {
            for file in text.trim_start_matches("Files:").split(" + ") {
                option.files.push(file.trim().to_owned());
            }
        }
        Some('→' | '↳') => option.impacts.push(text.to_owned()),
        _ => description.push(detail.to_owned()),
    }
}

/// Reads what a `[STATUS: …]` says, in lower case.
fn availability(said: &str) -> Availability {
    let has_any = |text: &str, words: &[&str]| words.iter().any(|word| text.contains(word));
    let is_positive = |part: &str| {
        !part.contains("not ") && has_any(part, &["✓", "available", "installed", "detected"])
    };
    // A template that was not filled in holds both of its alternatives.
    if said.contains(" / ") && said.split(" / ").any(is_positive) {
        return Availability::Available;
    }
    if said.contains("credential")
        && has_any(said, &["not ", "require", "need", "missing"])
        && !has_any(said, &["no cred", "not required", "not needed"])
    {
        return Availability::NeedsCredentials;
    }
    let absent = [
        "not available",
        "unavailable",
        "not installed",
        "not detected",
        "not found",
    ];
    if has_any(said, &absent) {
        Availability::Unavailable
    } else {
        Availability::Available
    }
}
