//! Open decisions that resemble each other, and the option that one would get from another's answer.

use super::wording::{Wording, telling_words};
use crate::domain::{ChoiceOption, Decision, Kind, Request, text};

/// The likeness from which an option counts as another wording of the chosen one.
const SAME_OPTION_FROM: f32 = 0.3;
/// Words whose presence changes no question's sense.
const FILLERS: [&str; 13] = [
    "a", "an", "do", "does", "i", "please", "shall", "should", "the", "want", "we", "would", "you",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Suggestion {
    pub number: usize,
    /// Whether it is ticked before the person has said anything.
    pub is_plain: bool,
}

impl Request {
    /// Whether it may be answered from a list of look-alikes.
    pub fn may_follow_a_look_alike(&self) -> bool {
        self.why_no_precedent().is_none() && !self.multiple && !self.options.is_empty()
    }
}

impl Suggestion {
    /// The option of `open` that matches the answer. `is_paired` says that a person has confirmed
    /// before that the two questions are the same.
    pub fn from_answer(answered: &Decision, open: &Request, is_paired: bool) -> Option<Self> {
        let [id] = answered.resolution()?.options.as_slice() else {
            return None;
        };
        let (_, chosen) = answered.request().by_id(id)?;
        let mut namesakes = open
            .offered()
            .filter(|(_, option)| has_same_label(option, chosen));
        let earlier = answered.request();
        let asks_the_same = is_paired || have_same_words(earlier, open);
        // "Yes" means whatever its question does.
        if telling_words(&chosen.label).is_empty() && !asks_the_same {
            return None;
        }
        let (number, is_plain) = match (namesakes.next(), namesakes.next()) {
            (Some((number, _)), None) => (number, asks_the_same && open.lead_in == earlier.lead_in),
            _ => (nearest_option(open, chosen)?, false),
        };
        let has_same_subject = open.context == earlier.context && open.key == earlier.key;
        Some(Self {
            number,
            is_plain: (is_plain || is_paired) && has_same_subject,
        })
    }
}

fn has_same_label(one: &ChoiceOption, other: &ChoiceOption) -> bool {
    let unmarked = |option: &ChoiceOption| option.label.replace(" (Recommended)", "");
    text::same(&unmarked(one), &unmarked(other))
}

fn nearest_option(open: &Request, chosen: &ChoiceOption) -> Option<usize> {
    let chosen = Wording::of_text(&chosen.label);
    let mut near = open.offered().filter(|(_, option)| {
        Wording::of_text(&option.label).likeness(&chosen) >= SAME_OPTION_FROM
    });
    match (near.next(), near.next()) {
        (Some((number, _)), None) => Some(number),
        _ => None,
    }
}

/// One word can turn a question round, as with "migrate from" and "migrate to", so all must agree.
fn have_same_words(one: &Request, other: &Request) -> bool {
    let words = |request: &Request| -> Vec<String> {
        let question = request.question.to_lowercase();
        let all = question.split(|letter: char| letter.is_whitespace() || "?.,!".contains(letter));
        all.filter(|word| !word.is_empty() && !FILLERS.contains(word))
            .map(str::to_owned)
            .collect()
    };
    one.header == other.header && words(one) == words(other)
}

/// The positions of the requests, in groups: each with the later ones of its project that resemble
/// it. `are_apart` tells the pairs that a person has said are different.
pub fn grouped(requests: &[&Request], are_apart: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    let wordings: Vec<Wording> = requests
        .iter()
        .map(|request| Wording::of(request))
        .collect();
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for (index, request) in requests.iter().enumerate() {
        let is_like = |first: usize| {
            requests[first].project == request.project
                && requests[first].kind == Kind::Choice
                && request.kind == Kind::Choice
                && wordings[first].resembles(&wordings[index])
                && !are_apart(first, index)
        };
        match groups.iter_mut().find(|group| is_like(group[0])) {
            Some(group) => group.push(index),
            None => groups.push(vec![index]),
        }
    }
    groups
}
