//! The prompts that agents print. What could be read in two ways is refused, since a wrong card is worse than none.

mod lines;
mod options;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

pub use options::{leading_label, rationale};
use regex::Regex;

use crate::domain::{Authority, Category, ChoiceOption, Request, limits, text};
use lines::{ADVICE, Line, List, unwrap_sentences};

macro_rules! pattern {
    ($pattern:literal) => {
        LazyLock::new(|| Regex::new($pattern).expect("the pattern is constant"))
    };
}
use pattern;

/// A line that only asks for the reader's pick.
static GENERIC: LazyLock<Regex> = pattern!(
    r"^[^A-Za-z0-9]*(?i-u:(?:please )?(?:which (?:option|one|of these)s?|which (?:would|do) you|(?:select|choose|pick|enter|reply with|type) (?:an? |one|your |the )|select all|your (?:choice|call)|what would you like|how would you like to proceed))"
);
static FOR_SEVERAL: LazyLock<Regex> =
    pattern!(r#"(?i-u:which options|comma-separated|for each)|[("][0-9]+, *[0-9]+"#);
static ANY_OF: LazyLock<Regex> = pattern!(r"(?i-u:all that apply|one or more)");
static YES_OR_NO: LazyLock<Regex> = pattern!(r" *[(\[](?i-u:y(?:es)? ?/ ?no?)[)\]][?:]? *$");
static NEEDED: LazyLock<Regex> =
    pattern!(r"(?i-u:decision (?:needed|required)) *(?:[:—–-] *(.*))?$");
static OFFERS: LazyLock<Regex> = pattern!(
    r"(?i-u:\b(?:options|choices|alternatives|approaches|choose|pick|select)\b)[^.]*:$|^(?i-u:options)$"
);
static NOT_PICKING: LazyLock<Regex> = pattern!(
    r"^[^A-Za-z]*(?i-u:(?:so |but |and )?(?:why|shall|should|can|could|may|is|are|do|does|did|would|will|want|ok|ready|proceed|what went|what happened)\b)"
);
static ONLY_OFFERS: LazyLock<Regex> =
    pattern!(r"^(?i-u:(?:available |your |the )?(?:options|choices)):?$");
static NAME_BEFORE: LazyLock<Regex> =
    pattern!(r"^(?:\[[^\]]{2,30}\]:? *|(?i-u:question|assistant|claude|agent[ 0-9]*): *)");

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {line}: {reason}")]
pub struct Problem {
    line: usize,
    reason: String,
}

impl Problem {
    fn at(line: &Line, reason: impl Into<String>) -> Self {
        Self {
            line: line.number,
            reason: reason.into(),
        }
    }
}

fn is_closing(text: &str) -> bool {
    GENERIC.is_match(text)
}

fn is_question(text: &str) -> bool {
    let before_brackets = text
        .rsplit_once(" (")
        .filter(|_| text.ends_with([')', ':']))
        .map_or(text, |(before, _)| before);
    before_brackets.ends_with(['?', '？'])
}

/// Whether it is a question that options can answer, unlike "Why is it full?" or "Shall I go on?".
fn asks_to_pick(text: &str) -> bool {
    let sentence = text.rsplit(". ").next().unwrap_or_default();
    is_question(text) && (!NOT_PICKING.is_match(sentence) || sentence.contains(" or "))
}

fn written(lines: &[Line]) -> impl DoubleEndedIterator<Item = &Line> + Clone {
    lines.iter().filter(|line| !line.text.is_empty())
}

/// A list, with the text on either side of it.
struct Candidate<'a> {
    list: &'a List,
    lead: Vec<Line>,
    /// The line after it, if that asks for a pick and does not head the next list.
    closing: Option<Line>,
}

impl Candidate<'_> {
    fn heading(&self) -> Option<&Line> {
        written(&self.lead).rfind(|line| !ONLY_OFFERS.is_match(&line.text))
    }

    /// Whether anything marks it as options, and not as findings or steps.
    fn is_offer(&self, is_alone: bool) -> bool {
        let List {
            entries, advice, ..
        } = self.list;
        let asks = |line: &Line| asks_to_pick(&line.text) || NEEDED.is_match(&line.text);
        let last = written(&self.lead).next_back();
        // A line such as "I will do this:" says that the list is something else.
        let is_introduced =
            last.is_some_and(|line| line.text.ends_with(':') && !NEEDED.is_match(&line.text));
        let asks_which = |line: &Line| {
            is_closing(&line.text)
                || !is_introduced && line.text.to_lowercase().starts_with("which")
        };
        let is_confirmed = self
            .closing
            .as_ref()
            .is_some_and(|line| YES_OR_NO.is_match(&line.text));
        entries
            .iter()
            .any(|entry| entry.is_starred() || entry.is_custom())
            || advice.iter().any(|(line, _)| {
                line.text.contains(['★', '⭐']) || line.text.to_lowercase().contains("option")
            })
            || self.closing.as_ref().is_some_and(asks_which)
            || last.is_some_and(|line| OFFERS.is_match(&line.text))
            || !is_confirmed
                && !is_introduced
                && (self.heading().is_some_and(|it| asks_to_pick(&it.text))
                    || is_alone && self.lead.iter().any(asks))
    }

    fn check(&self) -> Result<(), Problem> {
        let List { entries, whole, .. } = self.list;
        if let Some(blank) = whole.iter().find(|line| line.text.contains("___")) {
            return Err(Problem::at(
                blank,
                "this is a form to fill in, not a choice; ask each of its questions by itself",
            ));
        }
        if entries.iter().all(|entry| {
            entry
                .details
                .iter()
                .filter(|line| lines::numbered(&line.text).is_some())
                .count()
                > 1
        }) {
            return Err(Problem::at(
                &whole[0],
                "each entry has a list of its own, so either could be the options; give each list a heading with no number",
            ));
        }
        let questions: Vec<&Line> = entries
            .iter()
            .map(|it| &it.line)
            .filter(|line| line.text.contains(['?', '？']))
            .collect();
        if 2 * questions.len() > entries.len() && !entries.iter().any(|entry| entry.is_starred()) {
            return Err(Problem::at(
                questions[0],
                "these entries are separate questions, not options; ask each by itself",
            ));
        }
        Ok(())
    }
}

/// The decisions of a prompt, in order.
pub fn read(prompt: &str) -> Result<Vec<Request>, Problem> {
    let all = lines::unwrapped(prompt);
    let (lists, tail) = lines::lists(&all)?;
    let tail = unwrap_sentences(&tail);
    let mut candidates: Vec<Candidate> = lists
        .iter()
        .map(|list| Candidate {
            list,
            lead: unwrap_sentences(&list.lead),
            closing: None,
        })
        .collect();
    for index in 0..candidates.len() {
        let after = candidates.get(index + 1).map_or(&tail, |next| &next.lead);
        let is_last = index + 1 == candidates.len();
        let closes = |line: &&Line| {
            is_closing(&line.text)
                || is_last && (is_question(&line.text) || YES_OR_NO.is_match(&line.text))
        };
        let closing = written(after)
            .take(if is_last {
                usize::MAX
            } else {
                written(after).count().min(2).saturating_sub(1)
            })
            .find(closes)
            .cloned();
        if let Some((next, closing)) = candidates.get_mut(index + 1).zip(closing.as_ref()) {
            next.lead.retain(|line| line.number > closing.number);
        }
        candidates[index].closing = closing;
    }
    candidates.iter().try_for_each(Candidate::check)?;

    let is_for_several =
        candidates.len() > 1 && tail.iter().any(|line| FOR_SEVERAL.is_match(&line.text));
    let is_group = |it: &Candidate| {
        is_for_several
            && it.heading().is_some_and(|line| {
                !line.text.ends_with(':') || !line.text.contains(char::is_lowercase)
            })
    };
    let offers: Vec<usize> = (0..candidates.len())
        .filter(|&at| candidates[at].is_offer(candidates.len() == 1) || is_group(&candidates[at]))
        .collect();
    // Lists that are not options stay in the text, as the context of the next that is.
    let before = |at: usize, from: usize| {
        let skipped = candidates[from..at]
            .iter()
            .flat_map(|it| it.lead.iter().chain(&it.list.whole));
        skipped
            .chain(&candidates[at].lead)
            .cloned()
            .collect::<Vec<Line>>()
    };
    match offers[..] {
        [] => yes_or_no(&all, lists.first()).map(|request| vec![request]),
        [only] => {
            let later = candidates[only + 1..]
                .iter()
                .flat_map(|it| it.lead.iter().chain(&it.list.whole));
            let after: Vec<Line> = later.chain(&tail).cloned().collect();
            Ok(vec![request(
                &candidates[only],
                &before(only, 0),
                &after,
                None,
            )?])
        }
        _ => {
            let leads: Vec<Vec<Line>> = offers
                .iter()
                .zip([0].into_iter().chain(offers.iter().map(|at| at + 1)))
                .map(|(&at, from)| before(at, from))
                .collect();
            let is_whole_prompt = |at: usize| {
                candidates[at].closing.is_some()
                    || candidates[at]
                        .lead
                        .iter()
                        .any(|it| NEEDED.is_match(&it.text))
            };
            let are_whole_prompts = offers.iter().all(|&at| is_whole_prompt(at));
            let member = |(&at, lead): (&usize, &Vec<Line>)| {
                let candidate = &candidates[at];
                let is_named = |line: &&Line| is_for_several || !line.text.ends_with(':');
                let two_readings = || {
                    Problem::at(
                        &candidate.list.whole[0],
                        "this list and another could each be the options; give each a question of its own",
                    )
                };
                let heading = (!are_whole_prompts)
                    .then(|| {
                        candidate
                            .heading()
                            .filter(is_named)
                            .ok_or_else(two_readings)
                    })
                    .transpose()?;
                request(candidate, lead, &[], heading)
            };
            offers.iter().zip(&leads).map(member).collect()
        }
    }
}

/// A text with no options is a choice only if it ends by asking for yes or no.
fn yes_or_no(all: &[Line], first: Option<&List>) -> Result<Request, Problem> {
    let all = unwrap_sentences(all);
    let last = written(&all).next_back().cloned().unwrap_or(Line {
        number: 1,
        ..Line::default()
    });
    if !YES_OR_NO.is_match(&last.text)
        || !last.text.contains('?')
        || written(&all)
            .filter(|it| YES_OR_NO.is_match(&it.text))
            .count()
            > 1
    {
        return Err(match first {
            Some(list) => Problem::at(
                &list.whole[0],
                "nothing marks this list as options; add a question above it, or “Which option?” below",
            ),
            None => Problem::at(
                &last,
                "the text ends with no list of options; number them from 1, or write JSON or YAML with a `question`",
            ),
        });
    }
    let options = ["Yes", "No"].map(ChoiceOption::labelled).into();
    let rest = all
        .iter()
        .filter(|line| line.number != last.number)
        .map(|line| line.text.clone());
    finish(
        &last,
        &YES_OR_NO.replace(&last.text, ""),
        rest.collect(),
        Request {
            options,
            ..Request::default()
        },
    )
}

/// `heading` is the question, where that is known already.
fn request(
    candidate: &Candidate,
    lead: &[Line],
    after: &[Line],
    heading: Option<&Line>,
) -> Result<Request, Problem> {
    let (first, closing) = (&candidate.list.whole[0], candidate.closing.as_ref());
    if candidate.list.entries.len() > limits::OPTIONS + 1 {
        return Err(Problem::at(
            first,
            format!("the list is over the limit of {} options", limits::OPTIONS),
        ));
    }
    let is_advice = |line: &&Line| ADVICE.is_match(&line.text);
    let around: Vec<&Line> = candidate
        .lead
        .iter()
        .chain(after)
        .filter(is_advice)
        .chain(closing.filter(|_| heading.is_none()))
        .collect();
    let (offer, unplaced) = options::read(candidate.list, &around)?;
    if candidate.list.entries.len() < 2 || offer.options.is_empty() {
        return Err(Problem::at(first, "a choice needs at least two entries"));
    }
    let prose = written(lead).filter(|line| !ONLY_OFFERS.is_match(&line.text) && !is_advice(line));
    let is_title = |line: &&Line| line.text.contains(" — ") || !line.text.ends_with(['.', ':']);
    let needed = prose.clone().rfind(|line| NEEDED.is_match(&line.text));
    let is_rhetorical = |line: &Line| {
        line.text
            .rsplit(". ")
            .next()
            .is_some_and(|it| it.starts_with("Why "))
    };
    let specific = |line: &&Line| {
        is_question(&line.text)
            && !is_rhetorical(line)
            && !is_closing(&line.text)
            && !YES_OR_NO.is_match(&line.text)
    };
    let asked = (heading.or(needed.filter(|line| {
        NEEDED
            .captures(&line.text)
            .is_some_and(|it| it.get(1).is_some_and(|it| !it.is_empty()))
    })))
    .or_else(|| prose.clone().rfind(specific))
    .or_else(|| {
        prose
            .clone()
            .find(|line| needed.is_none_or(|it| line.number > it.number))
            .filter(|line| needed.is_some() || is_title(line))
    })
    .or(closing.filter(specific))
    .or_else(|| prose.clone().next())
    .or(closing)
    .ok_or_else(|| Problem::at(first, "the options have no question above them"))?;
    let question = NEEDED
        .captures(&asked.text)
        .and_then(|it| it.get(1))
        .map_or(asked.text.as_str(), |it| it.as_str());
    let is_used = |line: &Line| {
        [
            Some(asked),
            needed,
            closing.filter(|it| is_closing(&it.text)),
        ]
        .iter()
        .flatten()
        .any(|it| it.number == line.number)
    };
    let is_context =
        |line: &&Line| !is_used(line) && !is_advice(line) && !ONLY_OFFERS.is_match(&line.text);
    let context = lead
        .iter()
        .chain(after)
        .filter(is_context)
        .map(|line| line.text.clone())
        .chain(unplaced)
        .collect();
    let multiple = [Some(asked), closing]
        .iter()
        .flatten()
        .any(|line| ANY_OF.is_match(&line.text));
    finish(asked, question, context, Request { multiple, ..offer })
}

fn finish(
    line: &Line,
    question: &str,
    mut context: Vec<String>,
    request: Request,
) -> Result<Request, Problem> {
    let is_ornament =
        |c: char| !c.is_alphanumeric() && (!c.is_ascii() || c == ' ') && !"“‘«¿".contains(c);
    let question = NAME_BEFORE.replace(question, "");
    let question = question
        .trim_start_matches(is_ornament)
        .trim_end_matches(':');
    if question.chars().count() > limits::QUESTION {
        context.insert(0, question.to_owned());
    }
    context.dedup_by(|a, b| a.is_empty() && b.is_empty());
    let request = Request {
        question: text::shorten(question, limits::QUESTION),
        context: Some(context.join("\n")),
        ..request
    };
    let request = categorised(request);
    // The caller fills in the scope, which depends on its flags.
    request
        .checked()
        .map(|it| Request { scope: None, ..it })
        .map_err(|refusal| Problem::at(line, refusal.to_string()))
}

/// Reads a heading such as `TOOL INSTALLATION — …`. Where the options break its category's rules, only its authority is kept.
fn categorised(request: Request) -> Request {
    let Some(category) = request
        .question
        .split_once(" — ")
        .and_then(|(heading, _)| heading.parse().ok())
    else {
        return request;
    };
    let with_it = Request {
        category,
        ..request.clone()
    };
    match (with_it.clone().checked(), category) {
        (Ok(_), _) => with_it,
        (Err(_), Category::ToolInstallation) => Request {
            authority: Authority::Owner,
            ..request
        },
        (Err(_), _) => request,
    }
}
