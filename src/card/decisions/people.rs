//! How cards name who is asked, and who or what answered.

use std::fmt::Display;

use crate::{
    card::layout::{Span, comma_separated, mention, plain},
    domain::{Owner, Principal, Resolution, Source, text},
};

const TOKEN_NAME: usize = 60;

pub fn owners(owners: &[Owner]) -> Vec<Span> {
    comma_separated(owners.iter().map(|owner| match owner.principal() {
        Some(principal) => mention(principal),
        None => plain("anyone in this organisation"),
    }))
}

/// Those whom a message is for. To name someone is to notify them, so some may be left unnamed.
#[derive(Clone, Debug, Default)]
pub struct Called {
    pub named: Vec<Owner>,
    pub has_unnamed: bool,
}

impl Called {
    pub fn all(named: Vec<Owner>) -> Self {
        Self {
            named,
            has_unnamed: false,
        }
    }

    pub(in crate::card) fn is_nobody(&self) -> bool {
        self.named.is_empty() && !self.has_unnamed
    }

    pub(in crate::card) fn spans(&self) -> Vec<Span> {
        let mut spans = owners(&self.named);
        if self.has_unnamed {
            spans.push(plain(if spans.is_empty() {
                "the owners"
            } else {
                " and others"
            }));
        }
        spans
    }

    pub(in crate::card) fn ping(&self) -> Vec<Principal> {
        self.named
            .iter()
            .filter_map(Owner::principal)
            .cloned()
            .collect()
    }
}

/// A person or a token. `name` is the person's name in chat, if it is known.
pub fn author(by: impl Display, name: Option<String>) -> Span {
    let by = by.to_string();
    if let Some(token) = by.strip_prefix("token:") {
        let token = text::shorten(token, TOKEN_NAME);
        return plain(format!("{token} (terminal or API)"));
    }
    match by.parse() {
        Ok(person) => Span::Mention(person, name),
        Err(_) => plain(by),
    }
}

/// Who or what settled a decision, and when. Nothing automatic is shown as a person's choice.
pub fn settler(resolution: &Resolution) -> Vec<Span> {
    let by = resolution
        .by
        .as_ref()
        .map(|by| author(by, resolution.by_name.clone()));
    let mut spans = match (resolution.source, by) {
        (Source::Person, Some(by)) => vec![plain("answered by "), by],
        (Source::Defaults, Some(by)) => vec![plain("taken as the default at the request of "), by],
        (Source::Defaults, None) => vec![plain("taken as the default, as the run does not ask")],
        (Source::Deadline, _) => vec![plain("taken at the deadline, as nobody answered")],
        (Source::Express, _) => vec![plain("taken by express mode")],
        (Source::Imported, _) => vec![plain("imported from another tool")],
        (Source::Planner, _) => vec![plain("inferred by the planner")],
        (Source::Replay, _) => vec![plain("replayed from the run's preferences")],
        (Source::Fallback, _) => vec![plain("taken automatically as a fallback")],
        (Source::Precedent, Some(by)) => {
            let id = resolution.recalled_from.map(|id| id.to_string());
            let lead = format!(
                "the asker took it for the same as {}, answered by ",
                id.unwrap_or_default()
            );
            vec![plain(lead), by]
        }
        (Source::Standing, Some(by)) => {
            let mut spans = vec![plain("allowed in advance by "), by];
            spans.extend(
                resolution
                    .recalled_from
                    .map(|id| plain(format!(" on {id}"))),
            );
            spans
        }
        (Source::Memory, by) => {
            let lead = match resolution.recalled_from {
                Some(id) => format!("remembered from {id}, decided by "),
                None => "remembered, decided by ".to_owned(),
            };
            vec![plain(lead), by.unwrap_or_else(|| plain("no person"))]
        }
        _ => vec![plain("decided automatically")],
    };
    spans.extend([plain(", "), Span::Time(resolution.at)]);
    spans
}

/// `reason` is the person's note or, with none, the asker's argument for its ★. The reader must be
/// able to tell which.
pub fn labelled_reason(resolution: &Resolution, reason: &str) -> String {
    match resolution.note {
        Some(_) => format!(". Their note: {reason}"),
        None => format!(". The asker's case for it: {reason}"),
    }
}
