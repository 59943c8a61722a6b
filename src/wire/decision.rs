//! Decisions, answers and events.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::domain::{
    self, Answer, BatchId, Channel, DecisionId, Principal, Refusal, Request, Resolution, State,
    Timestamp, Trail, words,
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
    /// The person who asked, if it was not a pipeline.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub asked_by: Option<Principal>,
    #[serde(flatten)]
    pub trail: Trail,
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

impl Decision {
    /// A person's question that the asker has yet to reply to.
    pub fn question_back(&self) -> Option<&domain::Remark> {
        self.trail
            .discussion
            .last()
            .filter(|it| self.state == State::Open && !it.from_asker && it.round == self.round)
    }

    pub fn new(team: &str, decision: &domain::Decision, delivery: Vec<Delivery>) -> Self {
        Self {
            id: decision.id,
            team: team.to_owned(),
            state: decision.state,
            round: decision.round,
            request: decision.request.clone(),
            resolution: decision.resolution.clone(),
            approved: decision.approved(),
            cancelled_by: decision.cancelled_by.clone(),
            asked_by: decision.asked_by.person().cloned(),
            trail: decision.trail.clone(),
            shares: decision.shares,
            created_at: decision.created_at,
            deadline_at: decision.timer.deadline_at,
            settled_at: decision.settled_at,
            picked_up_at: decision.picked_up_at,
            delivery,
        }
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
        Revised = "decision.revised",
        Succeeded = "decision.succeeded",
        Failed = "decision.failed",
        Overruled = "decision.overruled",
        Voted = "decision.voted",
        Revoked = "decision.revoked",
        Superseded = "decision.superseded",
        Expired = "decision.expired",
        Cancelled = "decision.cancelled",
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

/// A question to the asker, or a reply.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Text {
    pub text: String,
}
