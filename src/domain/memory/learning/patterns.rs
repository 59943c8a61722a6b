//! What an answer teaches, and when several answers make a pattern.

use super::{LAST_FEW, Learning, LearningId, Reach, Sighting, Standing, Subject, folded};
use crate::domain::{Agreement, Decision, Request, Timestamp, text};

/// A pattern needs this many answers that depart from the ★ in the same way.
const DEPARTURES: usize = 2;
/// The length at which a learning's sentence cuts what it quotes.
const QUOTE_LENGTH: usize = 80;

impl Decision {
    /// The answer that it teaches: a person's, to a choice, and not one that a failure forced.
    pub fn lesson(&self) -> Option<&str> {
        if self.agreement().is_none() || self.last_failure().is_some() {
            return None;
        }
        Some(self.resolution()?.text())
    }

    /// Whether its lesson went against the ★, or is in the person's own words.
    pub fn departs(&self) -> bool {
        let is_custom = self
            .resolution()
            .is_some_and(|resolution| resolution.custom.is_some());
        self.lesson().is_some() && (is_custom || self.agreement() == Some(Agreement::Overridden))
    }

    /// Whether `answered` is all that finding a pattern needs: enough answers, each to the same
    /// question as this decision and in its project.
    pub fn follows_on(&self, answered: &[Self]) -> bool {
        let subject = Subject::of(self.request());
        let is_alike = |other: &Self| {
            other.request().project == self.request().project
                && subject.is_like(&Subject::of(other.request()))
        };
        answered.len() >= LAST_FEW && answered.iter().all(is_alike)
    }

    /// Whether its lesson comes up often enough in `answered`. It is a cheap test that every
    /// pattern passes.
    pub fn is_repeated_in(&self, answered: &[Self]) -> bool {
        let Some(answer) = self.lesson() else {
            return false;
        };
        answered
            .iter()
            .filter(|other| other.teaches(answer))
            .count()
            >= DEPARTURES
    }

    pub(super) fn teaches(&self, answer: &str) -> bool {
        self.lesson()
            .is_some_and(|taught| folded(taught) == folded(answer))
    }

    /// This decision as evidence for or against the answer.
    pub(super) fn sighting(&self, answer: &str) -> Sighting {
        Sighting {
            decision: self.asked_as(),
            agreed: self.teaches(answer),
            at: self.settled_at().unwrap_or(self.created_at()),
        }
    }
}

/// The learning that an unexpected departure completes, if any. It is a new one numbered `next`, or
/// a known one with a wider scope. `answered` holds people's answers with the same similarity key,
/// the latest first.
pub fn pattern(
    decision: &Decision,
    answered: &[Decision],
    known: &[Learning],
    next: LearningId,
    now: Timestamp,
) -> Option<Learning> {
    if !decision.departs() {
        return None;
    }
    let request = decision.request();
    let answer = decision.lesson()?;
    let saying_the_same: Vec<&Learning> = known
        .iter()
        .filter(|learning| learning.answer.iter().any(|held| decision.teaches(held)))
        .filter(|learning| learning.is_about(request))
        .collect();
    // A learning that was dismissed or retired comes back only on fresh evidence.
    let ended_at = saying_the_same
        .iter()
        .filter(|learning| !learning.is_live())
        .map(|learning| learning.updated_at)
        .max();
    let latest = latest_showing_pattern(request, answer, answered, ended_at)?;
    let scope = latest
        .iter()
        .filter(|other| other.teaches(answer))
        .map(|other| Reach::of(other.request()))
        .reduce(Reach::widened)?;

    // A person who added or confirmed a learning did so for the scope that it has.
    let may_widen =
        |learning: &&Learning| learning.status == Standing::Active && learning.added_by.is_none();
    if let Some(learning) = saying_the_same.into_iter().find(may_widen) {
        let mut wider = learning.clone();
        wider.scope = wider.scope.widened(scope);
        wider.weigh(decision, now);
        return Some(wider);
    }
    let evidence: Vec<Sighting> = latest
        .iter()
        .rev()
        .map(|other| other.sighting(answer))
        .collect();
    Some(Learning {
        subject: Some(Subject::of(request)),
        answer: Some(answer.to_owned()),
        recent: evidence.clone(),
        evidence,
        ..Learning::new(next, sentence(request, answer), scope, now)
    })
}

/// The last few answers to this question that were given after `since`, if they show a pattern.
/// Those in the request's project are tried first, and then those of the whole team.
fn latest_showing_pattern<'a>(
    request: &Request,
    answer: &str,
    answered: &'a [Decision],
    since: Option<Timestamp>,
) -> Option<Vec<&'a Decision>> {
    let subject = Subject::of(request);
    let mut in_team: Vec<&Decision> = answered
        .iter()
        .filter(|other| {
            other.settled_at() > since && subject.is_like(&Subject::of(other.request()))
        })
        .collect();
    let mut in_project = in_team.clone();
    in_project.retain(|other| other.request().project == request.project);
    in_project.truncate(LAST_FEW);
    in_team.truncate(LAST_FEW);
    [in_project, in_team]
        .into_iter()
        .find(|latest| shows_pattern(latest, answer))
}

/// Most of the decisions gave the answer, and enough of those departed from the ★ to do so.
fn shows_pattern(decisions: &[&Decision], answer: &str) -> bool {
    let agreeing: Vec<_> = decisions
        .iter()
        .filter(|decision| decision.teaches(answer))
        .collect();
    let departures = agreeing
        .iter()
        .filter(|decision| decision.departs())
        .count();
    departures >= DEPARTURES && 2 * agreeing.len() > decisions.len()
}

fn sentence(request: &Request, answer: &str) -> String {
    let quoted = |text: &str| format!("“{}”", text::shorten(&text::one_line(text), QUOTE_LENGTH));
    let question = quoted(&request.question);
    let answer = quoted(answer);
    match request.star() {
        Some((_, star)) => {
            let star = quoted(&star.label);
            format!("For {question}, this team prefers {answer} to the recommended {star}.")
        }
        None => format!("For {question}, this team prefers {answer}."),
    }
}
