//! The prompts that agents print. What could be read in two ways is refused, since a wrong card is
//! worse than none.
//!
//! The text is cleaned up (`lines`, `tables`, `headings`) and cut into lists (`lists`). The lists that offer a choice are
//! picked out (`candidates`), and each becomes a request (`request`) with its options (`options`)
//! and its ★ (`advice`). A question that is left over refuses the prompt (`questions`).

/// A regular expression that is compiled at its first use.
macro_rules! pattern {
    ($pattern:literal) => {
        std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is constant"))
    };
}

mod advice;
mod candidates;
mod headings;
mod lines;
mod lists;
mod options;
mod phrases;
mod practical;
mod questions;
mod request;
mod tables;
#[cfg(test)]
mod tests;

pub use advice::{leading_label, rationale};
use candidates::Candidate;
use lines::{Line, unwrap_sentences};
use phrases::{FOR_SEVERAL, is_open_question};

use crate::domain::Request;

type Pattern = std::sync::LazyLock<regex::Regex>;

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

/// The decisions of a prompt, in order.
pub fn read(prompt: &str) -> Result<Vec<Request>, Problem> {
    let mut all = tables::read(&lines::unwrapped(prompt));
    headings::read(&mut all);
    let (lists, tail) = lists::find(&all)?;
    let tail = unwrap_sentences(&tail);
    let candidates = candidates::of(&lists, &tail);
    for candidate in &candidates {
        candidate.check()?;
    }
    let is_alone = candidates.len() == 1;
    // A closing line such as "Which options? (1, 2)" asks for a pick from each list.
    let picks_from_each = !is_alone && tail.iter().any(|line| FOR_SEVERAL.is_match(&line.text));
    let mut offers = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        if candidate.is_offer(is_alone) || (picks_from_each && candidate.has_a_title()) {
            offers.push(index);
        }
    }
    match offers[..] {
        [] => Ok(vec![request::yes_or_no(&all, lists.first())?]),
        [only] => {
            let before = text_before(&candidates[..only], &candidates[only]);
            let mut after = as_text(&candidates[only + 1..]);
            after.extend(tail);
            Ok(vec![request::of(&candidates[only], &before, &after, None)?])
        }
        [.., last] => {
            let mut after = as_text(&candidates[last + 1..]);
            after.extend(tail);
            read_batch(&candidates, &offers, picks_from_each, &after)
        }
    }
}

/// One request for each of the `offers`, which are positions among the candidates.
fn read_batch(
    candidates: &[Candidate],
    offers: &[usize],
    picks_from_each: bool,
    after: &[Line],
) -> Result<Vec<Request>, Problem> {
    let are_whole_prompts = offers
        .iter()
        .all(|&index| candidates[index].is_whole_prompt());
    let mut requests = Vec::new();
    let mut first_unused = 0;
    for &index in offers {
        let candidate = &candidates[index];
        let before = text_before(&candidates[first_unused..index], candidate);
        first_unused = index + 1;
        let heading = if are_whole_prompts {
            None
        } else {
            Some(heading_as_question(candidate, picks_from_each)?)
        };
        requests.push(request::of(candidate, &before, &[], heading)?);
    }
    questions::check_below(after, None)?;
    Ok(requests)
}

/// Where lists share one prompt, each needs a heading that can be its question.
fn heading_as_question<'a>(
    candidate: &'a Candidate,
    picks_from_each: bool,
) -> Result<&'a Line, Problem> {
    match candidate.heading() {
        Some(line)
            if picks_from_each || !line.text.ends_with(':') || is_open_question(&line.text) =>
        {
            Ok(line)
        }
        _ => Err(Problem::at(
            candidate.list.first_line(),
            "this list and another could each be the options; give each a question of its own",
        )),
    }
}

/// Lists that are not options stay in the text, as the context of the next list that is.
fn text_before(skipped: &[Candidate], offer: &Candidate) -> Vec<Line> {
    let mut lines = as_text(skipped);
    lines.extend_from_slice(&offer.lead);
    lines
}

fn as_text(candidates: &[Candidate]) -> Vec<Line> {
    let mut lines = Vec::new();
    for candidate in candidates {
        lines.extend_from_slice(&candidate.lead);
        lines.extend_from_slice(&candidate.list.whole);
    }
    lines
}
