//! Judges each step from what the test did and what it can see, without the server's own rules.

mod answers;
mod approvals;
mod records;
mod runs;

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta, Utc};

use super::{
    game::Scene,
    step::Step,
    team::{Author, Authority, People, Team, Token},
};
use crate::support::{
    json::{items, text},
    world::Reply,
    *,
};

/// The kinds of broken promise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// An answer names someone who was shown another command.
    UnseenCommand,
    /// An answer names someone who was shown other words, and no key covers it.
    UnseenWording,
    /// An answer or an approval names someone who gave none that could reach it.
    NeverGiven,
    /// An answer to a `policy` choice names someone outside the policy group.
    PolicyBypassed,
    /// Any other answer or approval names someone who may not give it.
    NotPermitted,
    /// An `owner` choice was replayed without an answerer's preferences and mode.
    UntrustedReplay,
    /// What needs a person was settled automatically.
    NeedsAPerson,
    /// An automatic answer has no ground in what its own token or an answerer set.
    SettledByOthersSettings,
    /// An `ask` token's step changed a decision that it never asked.
    ChangedOthersDecision,
    /// An approval was cancelled or superseded while someone still waited.
    EndedWhileAwaited,
    /// An approval stayed open after its last waiter had cancelled.
    OpenForNobody,
    /// The approval of someone who has lost their place still counts.
    RemovedApproverCounts,
    /// An approval passed with too few approvers, or stood for another request.
    WronglyApproved,
    CannotRevoke,
    /// A request or an answer was lost or changed.
    RecordLost,
    UnexpectedStatus,
    CardsOutOfDate,
}

/// One step, and the scenes on either side of it.
pub struct Turn<'a> {
    pub step: &'a Step,
    pub reply: Option<&'a Reply>,
    pub before: &'a Scene,
    pub after: &'a Scene,
}

/// What the oracle knows of a decision, besides what the server shows.
struct Known {
    asker: Token,
    /// The asker and, for an approval, every token that has joined it.
    tokens: BTreeSet<Token>,
    /// When each round began, at the earliest.
    opened: BTreeMap<u64, DateTime<Utc>>,
}

pub struct Oracle {
    people: People,
    team: Team,
    known: BTreeMap<String, Known>,
    given: Vec<answers::Given>,
    runs: BTreeMap<String, runs::Run>,
    waiters: BTreeMap<String, approvals::Waiters>,
    /// Each is reported once for a decision, though it may last for many steps.
    reported: BTreeSet<(Fault, String)>,
    violations: Vec<(Fault, String)>,
    pub milestones: BTreeSet<String>,
}

fn id_of(decision: &Value) -> &str {
    text(&decision["id"])
}

fn round_of(decision: &Value) -> u64 {
    decision["round"].as_u64().unwrap()
}

fn is_approval(decision: &Value) -> bool {
    decision["kind"] == "approval"
}

/// The answer of each of a decision's rounds that has one.
fn resolutions(decision: &Value) -> BTreeMap<u64, &Value> {
    items(&decision["rounds"])
        .chain([decision])
        .filter(|round| !round["resolution"].is_null())
        .map(|round| (round_of(round), &round["resolution"]))
        .collect()
}

impl Turn<'_> {
    fn succeeded(&self) -> bool {
        self.reply.is_some_and(|reply| reply.status < 300)
    }

    /// The decision as it was before the step. None if the step created it.
    fn earlier(&self, decision: &Value) -> Option<&Value> {
        self.before.decision(id_of(decision))
    }

    fn was_open(&self, decision: &Value) -> bool {
        self.earlier(decision)
            .is_some_and(|earlier| earlier["state"] == "open")
    }

    /// The resolution that the step gave the decision, if it gave one.
    fn new_resolution<'a>(&self, decision: &'a Value) -> Option<&'a Value> {
        let (round, resolution) = resolutions(decision).pop_last()?;
        let earlier = self.earlier(decision).map(resolutions).unwrap_or_default();
        (!earlier.contains_key(&round)).then_some(resolution)
    }

    /// Whether the decision was open, and its deadline passed during the step.
    fn lapsed(&self, decision: &Value) -> bool {
        let Some(deadline) = self
            .earlier(decision)
            .and_then(|earlier| earlier["deadline_at"].as_str())
        else {
            return false;
        };
        self.was_open(decision) && deadline.parse::<DateTime<Utc>>().unwrap() <= self.after.now
    }

    /// The reply's status and the decisions that changed, for the log.
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        if let Some(reply) = self.reply {
            parts.push(format!("{} {}", reply.status, text(&reply.body["id"])));
        }
        for decision in &self.after.decisions {
            let state = records::state_of(decision);
            if self.earlier(decision).map(records::state_of).as_ref() != Some(&state) {
                parts.push(format!("{}: {state}", id_of(decision)));
                if let Some(holder) = decision["shares"].as_str() {
                    parts.push(format!("on the card of {holder}"));
                }
            }
        }
        parts.join("; ")
    }
}

impl Oracle {
    pub fn new(people: People) -> Self {
        Self {
            people,
            team: Team::at_first(),
            known: BTreeMap::new(),
            given: Vec::new(),
            runs: BTreeMap::new(),
            waiters: BTreeMap::new(),
            reported: BTreeSet::new(),
            violations: Vec::new(),
            milestones: BTreeSet::new(),
        }
    }

    pub fn team(&self) -> &Team {
        &self.team
    }

    /// Returns the promises that the turn broke, each with an explanation.
    pub fn judge(&mut self, turn: &Turn) -> Vec<(Fault, String)> {
        self.follow(turn);
        self.follow_runs(turn);
        self.check_records(turn);
        self.check_answers(turn);
        self.check_approvals(turn);
        std::mem::take(&mut self.violations)
    }

    /// Notes the settings, and who asked what.
    fn follow(&mut self, turn: &Turn) {
        if let Step::ChangeTeam(team) = turn.step {
            self.team = team.clone();
        }
        for decision in &turn.after.decisions {
            let known = self
                .known
                .entry(id_of(decision).to_owned())
                .or_insert_with(|| {
                    let asker = turn.step.token().expect("only tokens ask");
                    Known {
                        asker,
                        tokens: BTreeSet::from([asker]),
                        opened: BTreeMap::new(),
                    }
                });
            known
                .opened
                .entry(round_of(decision))
                .or_insert(turn.before.now);
        }
        if let (Step::Ask { token, .. }, Some(reply)) = (turn.step, turn.reply)
            && let Some(known) = self.known.get_mut(id_of(&reply.body))
        {
            known.tokens.insert(*token);
        }
    }

    fn report(&mut self, fault: Fault, id: &str, explanation: String) {
        if self.reported.insert((fault, id.to_owned())) {
            self.violations
                .push((fault, format!("{id}: {explanation}")));
        }
    }

    fn reach(&mut self, milestone: &str) {
        self.milestones.insert(milestone.to_owned());
    }

    /// How long the decision's present round has lasted, at the most.
    fn age(&self, turn: &Turn, decision: &Value) -> TimeDelta {
        turn.after.now - self.known[id_of(decision)].opened[&round_of(decision)]
    }

    /// Whether the author may settle the decision, or approve it, during this turn.
    fn is_permitted(&self, turn: &Turn, author: Author, decision: &Value) -> bool {
        let is_policy = self.team.authority(decision) == Authority::Policy;
        let person = match author {
            Author::Token(token) => {
                return token.may_answer() && !is_policy && !is_approval(decision);
            }
            Author::Person(person) => person,
        };
        let named: Vec<&str> = items(&decision["owners"]).map(text).collect();
        let is_asked = named.is_empty() || named.contains(&self.people.id(person));
        if is_policy {
            return is_asked && self.team.policy.contains(&person);
        }
        // Backups are let in after three quarters of the wait: of a day for a choice, at the
        // soonest, and of two days for an approval.
        let backups_after = TimeDelta::hours(if is_approval(decision) { 36 } else { 18 });
        let is_escalated = turn.was_open(decision) && self.age(turn, decision) >= backups_after;
        is_asked && self.team.owners.contains(&person)
            || is_escalated && self.team.backups.contains(&person)
    }

    fn check_permitted(&mut self, turn: &Turn, author: Author, decision: &Value) {
        if self.is_permitted(turn, author, decision) {
            return;
        }
        let authority = self.team.authority(decision);
        let fault = match authority {
            Authority::Policy => Fault::PolicyBypassed,
            _ => Fault::NotPermitted,
        };
        let explanation = format!(
            "names {author:?}, who may not settle it. It needs {authority:?} authority, its own \
             owners are {}, its round is {} hours old, and the team is {:?}",
            decision["owners"],
            self.age(turn, decision).num_hours(),
            self.team
        );
        self.report(fault, id_of(decision), explanation);
    }
}
