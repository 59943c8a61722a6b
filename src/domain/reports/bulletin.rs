//! The messages that are not a decision's.

use serde::{Deserialize, Serialize};

use crate::domain::{
    AskerKey, DecisionId, Digest, Principal, Request, Retro, TeamId, Timestamp, fingerprint,
    plans::PlanId,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Bulletin {
    pub team: TeamId,
    /// A random name, by which its buttons find it.
    pub tag: String,
    /// The one person whom it is for, if it is not for a channel.
    pub reader: Option<Principal>,
    /// While it is the latest digest, it is drawn again whenever a decision up to this one changes.
    pub follows: Option<DecisionId>,
    pub content: Content,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    Digest(Box<Digest>),
    RunSummary(Box<Retro>),
    /// A plan's summary, which starts its run's thread.
    Plan(PlanId),
    /// The message that starts a run's thread.
    RunThread {
        run: String,
        project: Option<String>,
    },
    /// The message that starts the thread of a run which is one agent's session.
    AgentThread {
        agent: String,
        project: Option<String>,
        task: Option<String>,
    },
    /// Stands for the cards of an asker that asks faster than the channel can show.
    Fold(AskerKey),
    /// Calls the owners to what came while the team was not at work.
    Morning,
    /// What a person wrote in a card's thread, kept until they say what it is meant as.
    Written {
        by: Principal,
        text: String,
    },
}

impl Content {
    pub fn name(&self) -> String {
        match self {
            Self::Digest(_) => "Digest".to_owned(),
            Self::RunThread { run, .. } => run.clone(),
            Self::AgentThread { agent, .. } => agent.clone(),
            Self::Plan(id) => id.to_string(),
            Self::RunSummary(_) => "Run summary".to_owned(),
            Self::Fold(_) => "Folded cards".to_owned(),
            Self::Morning => "Good morning".to_owned(),
            Self::Written { .. } => "Your message".to_owned(),
        }
    }
}

impl Request {
    /// The message that starts its run's thread, where no plan's summary does.
    pub fn thread_start(&self) -> Content {
        match &self.agent {
            Some(agent) if self.is_run_its_session() => Content::AgentThread {
                agent: agent.clone(),
                project: self.project.clone(),
                task: self.task.clone(),
            },
            _ => Content::RunThread {
                run: self.run.clone().unwrap_or_default(),
                project: self.project.clone(),
            },
        }
    }

    /// The tag of the bulletin in whose thread its card goes, if it goes in one.
    pub fn thread_tag(&self) -> Option<String> {
        if !self.thread {
            return None;
        }
        self.run.as_ref().map(fingerprint)
    }
}
