//! What an approval holds, and when the identical request gets it again.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Resolution, StandingApproval, Waiter};
use crate::domain::{
    DecisionId, Principal, Request, Settings, Timestamp,
    requests::approval::{APPROVE, EDIT_DIRECTLY, REJECT},
};

/// What only an approval has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Approval {
    /// Those whose approval counts.
    pub approvers: Vec<Approver>,
    /// Whoever pressed "Edit directly", and has yet to press "Done".
    pub editor: Option<Principal>,
    /// The answered choices of its phase, as they stood when it opened.
    pub reviewed: Vec<Reviewed>,
    /// Everyone who asked for it while it was open, the first asker first.
    pub waiters: Vec<Waiter>,
    /// By which the identical request finds it. See [`Request::gate_key`].
    pub gate_key: Option<String>,
    /// What was approved in advance on its card, revoked or not.
    pub standing: Vec<StandingApproval>,
    /// The approval that superseded it.
    pub successor: Option<DecisionId>,
}

/// One person's approval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Approval")]
pub struct Approver {
    pub by: Principal,
    /// Their name in chat, for places that cannot look `by` up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub by_name: Option<String>,
    pub at: Timestamp,
}

/// A decision of the phase that an approval closes, as it stood when the approval opened.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Reviewed {
    pub id: DecisionId,
    pub question: String,
    pub resolution: Resolution,
    pub reason: Option<String>,
}

impl Reviewed {
    /// The answered choices of the phase that the approval closes, among its run's decisions.
    pub fn of_phase<'a>(
        approval: &Request,
        of_run: impl IntoIterator<Item = &'a Decision>,
    ) -> Vec<Self> {
        let mut reviewed = Vec::new();
        for decision in of_run {
            if !decision.is_approval()
                && decision.request.phase == approval.phase
                && let Some(resolution) = decision.resolution()
            {
                reviewed.push(Self {
                    id: decision.id,
                    question: decision.request.question.clone(),
                    resolution: resolution.clone(),
                    reason: decision.reason().map(str::to_owned),
                });
            }
        }
        reviewed
    }

    fn reads_like(&self, other: &Self) -> bool {
        self.question == other.question && self.resolution.brief() == other.resolution.brief()
    }
}

impl Decision {
    /// None for a choice. True only once the quorum has approved.
    pub fn approved(&self) -> Option<bool> {
        self.as_approval()?;
        Some(self.chosen_option() == Some(APPROVE))
    }

    pub fn successor(&self) -> Option<DecisionId> {
        self.as_approval()?.successor
    }

    /// False for whoever has approved it, and for the requester who may not.
    pub fn could_use_approval_of(&self, person: &Principal, settings: &Settings) -> bool {
        let approvers = self.approvers().iter().map(|approver| &approver.by);
        let mut done = approvers.chain(&self.request.exclude_requester);
        !done.any(|other| settings.is_one_person(other, person))
    }

    /// Whether the identical request gets this approval, in place of a new one.
    ///
    /// `later` are the approvals that were asked after it under its key and project, and `phase`
    /// is what a new card would list.
    pub fn still_stands(
        &self,
        later: &[Decision],
        phase: &[Reviewed],
        settings: &Settings,
        now: Timestamp,
    ) -> bool {
        let listed = self.reviewed_decisions();
        let was_listed = |new: &Reviewed| listed.iter().any(|old| old.reads_like(new));
        if !phase.iter().all(was_listed) {
            return false;
        }
        if self.is_open() {
            return true;
        }
        let Some(resolution) = self.resolution() else {
            return false;
        };
        let has_lapsed = now >= resolution.at + self.request.validity().duration();
        // What was edited calls for a fresh look.
        let was_edited = self.chosen_option() == Some(EDIT_DIRECTLY);
        let has_other_approvers = self.could_answer != settings.audience(self);
        let is_outdated = later
            .iter()
            .any(|newer| newer.request.subject != self.request.subject);
        let was_refused_since = self.approved() == Some(true) && later.iter().any(Self::is_refusal);
        !(has_lapsed || was_edited || has_other_approvers || is_outdated || was_refused_since)
    }

    /// Whether it was rejected, and a new verdict could still reach a pipeline. One that asks again
    /// gets this approval, but an agent that has been refused a tool has moved on.
    pub fn may_be_reopened(&self) -> bool {
        let has_moved_on = self.request.tool.is_some() && self.picked_up_at.is_some();
        self.is_approval() && self.chosen_option() == Some(REJECT) && !has_moved_on
    }

    /// A rejection that was reopened still counts, until it is approved.
    fn is_refusal(&self) -> bool {
        let mut earlier = self
            .past_rounds
            .iter()
            .filter_map(|past| past.resolution.as_ref());
        let was_rejected = earlier.any(|given| given.option.as_deref() == Some(REJECT));
        (self.resolution().is_some() || was_rejected) && self.approved() == Some(false)
    }

    fn chosen_option(&self) -> Option<&str> {
        self.resolution()?.option.as_deref()
    }
}
