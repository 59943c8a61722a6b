//! Agents, what they are told, and standing approvals.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{self, AgentState, DecisionId, Notice, Principal, Scope, Timestamp};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Agent {
    pub id: String,
    pub name: String,
    pub state: AgentState,
    pub project: Option<String>,
    pub branch: Option<String>,
    pub task: Option<String>,
    pub seen_at: Timestamp,
    /// Its open decisions.
    pub waiting_for: Vec<DecisionId>,
    /// How many messages it has yet to hear.
    pub unheard_messages: usize,
}

impl Agent {
    pub fn new(agent: &domain::Agent, awaited: &[domain::Decision]) -> Self {
        let open = awaited.iter().filter(|decision| decision.is_open());
        Self {
            id: agent.id.0.clone(),
            name: agent.name.clone(),
            state: agent.state_with(awaited),
            project: agent.project.clone(),
            branch: agent.branch.clone(),
            task: agent.task.clone(),
            seen_at: agent.seen_at,
            waiting_for: open.map(domain::Decision::id).collect(),
            unheard_messages: agent.messages.len(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Agents {
    pub agents: Vec<Agent>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Notices {
    pub notices: Vec<Notice>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SessionQuery {
    pub session: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StandingApproval {
    /// The decision on whose card it was given.
    pub decision: DecisionId,
    /// The commands that it approves, in words.
    pub covers: String,
    /// Where they run, if not at the top of the project.
    pub folder: Option<String>,
    pub scope: Scope,
    /// The run or the project.
    pub within: String,
    pub by: Principal,
    pub by_name: Option<String>,
    pub at: Timestamp,
    pub until: Timestamp,
    pub revoked_by: Option<String>,
    pub revoked_at: Option<Timestamp>,
}

impl StandingApproval {
    pub fn new(decision: &domain::Decision, standing: &domain::StandingApproval) -> Self {
        let request = decision.request();
        let within = match standing.scope {
            Scope::Run => &request.run,
            _ => &request.project,
        };
        let revocation = standing.revocation.as_ref();
        Self {
            decision: decision.id(),
            covers: standing.covers.to_string(),
            folder: request.tool.as_ref().and_then(|tool| tool.folder.clone()),
            scope: standing.scope,
            within: within.clone().unwrap_or_default(),
            by: standing.by.clone(),
            by_name: standing.by_name.clone(),
            at: standing.at,
            until: standing.until,
            revoked_by: revocation.map(|revocation| revocation.by.clone()),
            revoked_at: revocation.map(|revocation| revocation.at),
        }
    }

    pub fn all_of(decision: &domain::Decision) -> Vec<Self> {
        let given = decision.standing_approvals().iter();
        given
            .map(|standing| Self::new(decision, standing))
            .collect()
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct StandingApprovals {
    pub standing_approvals: Vec<StandingApproval>,
}
