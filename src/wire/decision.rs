//! Decisions, answers and events.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::StandingApproval;
use crate::domain::{
    self, Answer, Approver, Assignment, BatchId, Channel, DecisionId, Habit, Hint, Outcome, Owner,
    PastRound, Principal, Refusal, Remark, Request, Resolution, Reviewed, State, Timestamp,
    Withdrawal, plans::PlanId, words,
};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub id: DecisionId,
    pub team: String,
    pub state: State,
    pub round: u32,
    #[serde(flatten)]
    pub request: Request,
    pub resolution: Option<Resolution>,
    /// Only for an approval.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved: Option<bool>,
    pub cancelled_by: Option<String>,
    /// The id of the token that asked, if it was a pipeline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token_id: Option<i64>,
    /// The person who asked, if it was not a pipeline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<Principal>,
    #[serde(flatten)]
    pub history: History,
    /// The earlier decision whose card it shares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shares: Option<DecisionId>,
    pub created_at: Timestamp,
    pub deadline_at: Option<Timestamp>,
    pub settled_at: Option<Timestamp>,
    pub picked_up_at: Option<Timestamp>,
    /// One entry for each channel that gets the card.
    pub delivery: Vec<Delivery>,
}

/// Everything that has happened to a decision, besides its present state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct History {
    /// The past rounds, which never change.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rounds: Vec<PastRound>,
    /// Who may answer this round or, once it has ended, who could.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub could_answer: Vec<Owner>,
    /// The last one holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub assignments: Vec<Assignment>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub discussion: Vec<Remark>,
    /// Set once the pipeline reports that this round's answer worked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// Why a remembered answer was not used.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub asked_again: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub similar: Vec<Hint>,
    /// The learnings that bore on it when it was asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub habits: Vec<Habit>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<BatchId>,
    /// The plan that asked it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    /// Whether its first option is the planner's recommendation, put up for review.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub review: bool,
    /// In a batch, the option that each person has picked and not yet confirmed.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub picks: BTreeMap<String, String>,
    /// For an approval, those who have approved.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub approvals: Vec<Approver>,
    /// For an approval, whoever is editing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub editing: Option<Principal>,
    /// For an approval, the decisions of its phase.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reviewed: Vec<Reviewed>,
    /// For an approval, the standing approvals that were given on its card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub standing_approvals: Vec<StandingApproval>,
    /// Whether the agent that asked had gone before it was settled.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub agent_gone: bool,
    /// What a person answered at the agent's own keyboard, which came first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at_keyboard: Option<String>,
    /// For an approval, the newer one that took its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<DecisionId>,
}

impl History {
    fn of(decision: &domain::Decision) -> Self {
        Self {
            rounds: decision.past_rounds().to_vec(),
            could_answer: decision.could_answer().to_vec(),
            assignments: decision.assignments().to_vec(),
            discussion: decision.discussion().to_vec(),
            outcome: decision.reported().cloned(),
            asked_again: decision.asked_again().map(str::to_owned),
            similar: decision.similar().to_vec(),
            habits: decision.habits().to_vec(),
            batch: decision.batch(),
            plan: decision.plan(),
            review: decision.is_review(),
            picks: decision.picked_options(),
            approvals: decision.approvers().to_vec(),
            editing: decision.editor().cloned(),
            reviewed: decision.reviewed_decisions().to_vec(),
            standing_approvals: StandingApproval::all_of(decision),
            agent_gone: decision.is_agent_gone(),
            superseded_by: decision.successor(),
            at_keyboard: decision.keyboard_answer().map(str::to_owned),
        }
    }
}

impl Decision {
    pub fn new(team: &str, decision: &domain::Decision, delivery: Vec<Delivery>) -> Self {
        Self {
            id: decision.id(),
            team: team.to_owned(),
            state: decision.state(),
            round: decision.round(),
            request: decision.request().clone(),
            resolution: decision.resolution().cloned(),
            approved: decision.approved(),
            cancelled_by: decision.cancelled_by().map(str::to_owned),
            token_id: decision.asker().token().map(|token| token.0),
            asked_by: decision.asker().person().cloned(),
            history: History::of(decision),
            shares: decision.shares(),
            created_at: decision.created_at(),
            deadline_at: decision.deadline_at(),
            settled_at: decision.settled_at(),
            picked_up_at: decision.picked_up_at(),
            delivery,
        }
    }

    /// An approval as it is for an asker whose wait has ended, whatever becomes of it for others.
    pub fn withdrawn(self, withdrawal: &Withdrawal) -> Self {
        let state = match withdrawal.by {
            Some(_) => State::Cancelled,
            None => State::Superseded,
        };
        Self {
            state,
            resolution: None,
            approved: Some(false),
            cancelled_by: withdrawal.by.clone(),
            settled_at: Some(withdrawal.at),
            picked_up_at: None,
            ..self
        }
    }

    /// A person's question that the asker has yet to reply to.
    pub fn question_back(&self) -> Option<&Remark> {
        let last = self.history.discussion.last()?;
        if self.state != State::Open || last.from_asker || last.round != self.round {
            return None;
        }
        Some(last)
    }
}

words! {
    DeliveryState { Pending = "pending", Delivered = "delivered", Failed = "failed" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Delivery {
    pub channel: Channel,
    pub state: DeliveryState,
    /// The address of the card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// What is wrong, and the remedy.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DecisionPage {
    pub decisions: Vec<Decision>,
    pub next: Option<DecisionId>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ListQuery {
    pub state: Option<State>,
    pub run: Option<String>,
    pub project: Option<String>,
    pub request_id: Option<String>,
    pub after: Option<DecisionId>,
    pub limit: Option<u32>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ReadQuery {
    pub wait: u64,
    /// A look that does not count as the pipeline picking the answer up.
    pub peek: bool,
    /// Also ends the wait once the discussion is longer than this.
    pub remarks: Option<usize>,
    /// The reader's run. An approval reads as cancelled once that run no longer waits for it.
    pub run: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CancelQuery {
    /// Of an approval that several runs wait for, withdraws only this run's wait.
    pub run: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct AnswerBody {
    pub option: Option<String>,
    pub options: Option<Vec<String>>,
    pub custom: Option<String>,
    pub defaults: bool,
    pub note: Option<String>,
    pub round: Option<u32>,
}

impl AnswerBody {
    pub fn new(answer: Answer, round: u32) -> Self {
        let empty = Self {
            round: Some(round),
            ..Self::default()
        };
        match answer {
            Answer::Option { id, note } => Self {
                option: Some(id),
                note,
                ..empty
            },
            Answer::Several { ids, note } => Self {
                options: Some(ids),
                note,
                ..empty
            },
            Answer::Custom { text, note } => Self {
                custom: Some(text),
                note,
                ..empty
            },
            Answer::Defaults => Self {
                defaults: true,
                ..empty
            },
        }
    }

    pub fn into_answer(self) -> Result<Answer, Refusal> {
        let note = self.note;
        match (self.option, self.options, self.custom, self.defaults) {
            (Some(id), None, None, false) => Ok(Answer::Option { id, note }),
            (None, Some(ids), None, false) => Ok(Answer::Several { ids, note }),
            (None, None, Some(text), false) => Ok(Answer::Custom { text, note }),
            (None, None, None, true) if note.is_none() => Ok(Answer::Defaults),
            (None, None, None, true) => Err(Refusal::invalid("note", "cannot go with `defaults`")),
            _ => Err(Refusal::invalid(
                "answer",
                "give exactly one of `option`, `options`, `custom` and `defaults`",
            )),
        }
    }
}

words! {
    EventKind {
        Created = "decision.created",
        Assigned = "decision.assigned",
        Resolved = "decision.resolved",
        Discussed = "decision.discussed",
        Replied = "decision.replied",
        Chased = "decision.chased",
        Revised = "decision.revised",
        Succeeded = "decision.succeeded",
        Failed = "decision.failed",
        Overruled = "decision.overruled",
        Voted = "decision.voted",
        Revoked = "decision.revoked",
        Superseded = "decision.superseded",
        Expired = "decision.expired",
        Cancelled = "decision.cancelled",
        StandingGiven = "standing_approval.given",
        StandingRevoked = "standing_approval.revoked",
        Learned = "learning.created",
        RunFinished = "run.finished",
        PlanLaunched = "plan.launched",
    }
}

/// An entry of the feed, and the body of a webhook.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Event<'a, T> {
    pub id: &'a str,
    pub seq: i64,
    #[serde(rename = "type")]
    pub kind: EventKind,
    pub timestamp: Timestamp,
    pub data: T,
    /// For an overrule, the runs that used the old answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runs: Option<Vec<String>>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EventQuery {
    pub after: i64,
    pub wait: u64,
    pub limit: Option<u32>,
    pub peek: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct EventPage {
    #[schemars(with = "Vec<Event<'static, serde_json::Value>>")]
    pub events: Vec<Box<RawValue>>,
    pub next: i64,
}

/// A body or a query string with no fields.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewBatch {
    pub decisions: Vec<Request>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    pub id: BatchId,
    pub decisions: Vec<Decision>,
}

/// An option for each open member, as in `1, 3, 2`.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct BatchAnswers {
    pub answers: String,
}

/// A question to the asker, a reply, a message, or what was answered at a keyboard.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Text {
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct UploadQuery {
    /// The file's name, as people will see it.
    pub name: String,
}

/// A job of a GitHub workflow ends at its gate, and is to be run again once that is answered.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct NewRerun {
    /// The value of `GITHUB_RUN_ATTEMPT`.
    pub attempt: u32,
}
