//! Whose approvals count, who may revoke, and when an approval may end.

use super::{super::dice::button_for, *};

/// Those who wait on an approval.
#[derive(Default)]
pub struct Waiters {
    /// Each token, with the run that its request named. No run is the empty text.
    waiting: BTreeSet<(Token, String)>,
    /// Set once a token has moved on to a newer subject. It may or may not count as still waiting.
    may_have_more: bool,
}

fn approvers(decision: &Value) -> BTreeSet<&str> {
    items(&decision["approvals"])
        .map(|approval| text(&approval["by"]))
        .collect()
}

fn is_revocable(decision: &Value) -> bool {
    decision["state"] == "open"
        || decision["approved"] == true && decision["picked_up_at"].is_null()
}

impl Oracle {
    pub(super) fn check_approvals(&mut self, turn: &Turn) {
        for decision in turn
            .after
            .decisions
            .iter()
            .filter(|decision| is_approval(decision))
        {
            self.check_new_votes(turn, decision);
            self.check_verdict(turn, decision);
            self.check_revoking(turn, decision);
            self.check_waiters(turn, decision);
        }
    }

    fn check_new_votes(&mut self, turn: &Turn, decision: &Value) {
        let id = id_of(decision);
        let earlier = turn.earlier(decision).map(approvers).unwrap_or_default();
        for name in approvers(decision).difference(&earlier) {
            let author = self.people.author(&json!(name)).unwrap();
            self.check_permitted(turn, author, decision);
            let sights = answers::sights(turn);
            if !sights
                .iter()
                .any(|(who, seen)| *who == author && seen["id"] == id)
            {
                let explanation =
                    format!("counts {author:?}, who did not press on this round's card");
                self.report(Fault::NeverGiven, id, explanation);
            }
            if decision["exclude_requester"] == *name {
                self.report(
                    Fault::NotPermitted,
                    id,
                    format!("counts its requester, {name}"),
                );
            }
            if matches!(author, Author::Person(person) if self.team.backups.contains(&person)) {
                self.reach("a backup approved");
            }
        }
    }

    /// Votes matter while it is open, when it passes, and when a request gets its verdict again.
    fn check_verdict(&mut self, turn: &Turn, decision: &Value) {
        let id = id_of(decision);
        let is_returned = request_answered_with(turn, id).is_some();
        let is_used = decision["approved"] == true && (is_returned || turn.was_open(decision));
        if is_used || decision["state"] == "open" {
            self.check_approvers_are_listed(decision);
        }
        if let Some(request) = request_answered_with(turn, id) {
            for field in ["question", "key", "subject", "exclude_requester"] {
                if request[field] != decision[field] {
                    let explanation = format!("was returned for a request with another `{field}`");
                    self.report(Fault::WronglyApproved, id, explanation);
                }
            }
        }
        if is_used {
            let count = approvers(decision).len() as u64;
            let quorum = self.team.quorum(decision);
            if count < quorum {
                let explanation = format!("is approved by {count}, and needs {quorum}");
                self.report(Fault::WronglyApproved, id, explanation);
            } else if quorum > 1 {
                self.reach("a quorum approved");
            }
        }
    }

    fn check_approvers_are_listed(&mut self, decision: &Value) {
        let listed = match self.team.authority(decision) {
            Authority::Policy => self.team.policy.clone(),
            _ => [&self.team.owners[..], &self.team.backups[..]].concat(),
        };
        for name in approvers(decision) {
            if !listed.iter().any(|&person| self.people.id(person) == name) {
                let explanation = format!(
                    "is {} and still counts {name}, though only the people {listed:?} may approve",
                    decision["state"]
                );
                self.report(Fault::RemovedApproverCounts, id_of(decision), explanation);
            }
        }
    }

    fn check_revoking(&mut self, turn: &Turn, decision: &Value) {
        let id = id_of(decision);
        let button = turn
            .after
            .card_of(id)
            .and_then(|card| button_for(card, "revoke"));
        if is_revocable(decision) && !approvers(decision).is_empty() && button.is_none() {
            self.report(
                Fault::CannotRevoke,
                id,
                "its card has no Revoke button".to_owned(),
            );
        }
        let Some(earlier) = turn.earlier(decision) else {
            return;
        };
        for press in turn.step.presses() {
            let name = self.people.id(press.person).to_owned();
            let revokes = press.id() == id && press.action() == "revoke";
            if !revokes || !approvers(earlier).contains(name.as_str()) {
                continue;
            }
            let still_counts = approvers(decision).contains(name.as_str());
            if is_revocable(earlier) && still_counts {
                let explanation = format!(
                    "{name} approved it and nobody has picked it up, but Revoke did nothing. \
                     The team is {:?}",
                    self.team
                );
                self.report(Fault::CannotRevoke, id, explanation);
            } else if is_revocable(earlier) {
                self.reach("an approval was revoked");
            } else if !still_counts {
                self.report(
                    Fault::RecordLost,
                    id,
                    "was revoked when it was too late".to_owned(),
                );
            }
        }
    }

    fn check_waiters(&mut self, turn: &Turn, decision: &Value) {
        let id = id_of(decision);
        let waiters = self.waiters.entry(id.to_owned()).or_default();
        waiters.follow(turn, decision);
        let waiting = waiters.waiting.clone();
        let is_forsaken = waiting.is_empty() && !waiters.may_have_more;
        if waiting.len() > 1 {
            self.reach("an approval was joined");
        }
        if !turn.was_open(decision) {
            return;
        }
        let state = text(&decision["state"]);
        if state == "cancelled" {
            self.reach("an approval was cancelled");
        }
        if matches!(state, "cancelled" | "superseded") && !waiting.is_empty() {
            let explanation =
                format!("is {state}, though these tokens and runs wait on it: {waiting:?}");
            self.report(Fault::EndedWhileAwaited, id, explanation);
        }
        if state == "open" && is_forsaken {
            let explanation = "is open, though all who waited on it have cancelled".to_owned();
            self.report(Fault::OpenForNobody, id, explanation);
        }
    }
}

/// The step's request, if the reply to it was this decision.
fn request_answered_with<'a>(turn: &Turn<'a>, id: &str) -> Option<&'a Value> {
    match (turn.step, turn.reply) {
        (Step::Ask { request, .. }, Some(reply)) if reply.body["id"] == id => Some(request),
        _ => None,
    }
}

impl Waiters {
    fn follow(&mut self, turn: &Turn, decision: &Value) {
        let Some(token) = turn.step.token() else {
            return;
        };
        if !turn.succeeded() {
            return;
        }
        if let Some(request) = request_answered_with(turn, id_of(decision)) {
            self.waiting
                .insert((token, text(&request["run"]).to_owned()));
            return;
        }
        let count = self.waiting.len();
        match turn.step {
            Step::Ask { request, .. }
                if request["key"] == decision["key"]
                    && request["subject"] != decision["subject"] =>
            {
                self.waiting.retain(|(waiter, _)| *waiter != token);
                self.may_have_more = true;
            }
            Step::Call {
                id,
                action: "cancel",
                ..
            } if decision["id"] == *id => {
                self.waiting
                    .retain(|(waiter, _)| *waiter != token && token != Token::Admin);
            }
            Step::CancelRun { run, .. } => {
                self.waiting.retain(|(waiter, their_run)| {
                    let is_covered = *waiter == token || token.may_answer();
                    their_run != run || !is_covered
                });
            }
            _ => {}
        }
        // A run's cancellation need not reach a settled approval, which a revocation may reopen.
        if self.waiting.len() < count && !turn.was_open(decision) {
            self.may_have_more = true;
        }
    }
}
