//! The project, agents and phases to which a learning applies.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Refusal, Request, limits, text};

/// Where a learning applies. What is left out means all.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reach {
    pub project: Option<String>,
    pub agents: BTreeSet<String>,
    pub phases: BTreeSet<String>,
}

impl Reach {
    /// The narrowest reach that covers just this request.
    pub(super) fn of(request: &Request) -> Self {
        Self {
            project: request.project.clone(),
            agents: request.role().map(str::to_owned).into_iter().collect(),
            phases: request.phase.iter().cloned().collect(),
        }
    }

    /// The narrowest reach that covers both.
    pub(super) fn widened(mut self, other: Self) -> Self {
        if self.project != other.project {
            self.project = None;
        }
        widen(&mut self.agents, other.agents);
        widen(&mut self.phases, other.phases);
        self
    }

    pub(super) fn checked(&self) -> Result<Self, Refusal> {
        let project = match &self.project {
            Some(name) => Some(text::name("project", name)?),
            None => None,
        };
        Ok(Self {
            project,
            agents: checked_names("agents", &self.agents)?,
            phases: checked_names("phases", &self.phases)?,
        })
    }

    pub(super) fn covers_project_of(&self, request: &Request) -> bool {
        includes(&self.project, request.project.as_deref())
    }

    pub(super) fn covers(&self, request: &Request) -> bool {
        self.covers_project_of(request)
            && includes(&self.agents, request.role())
            && includes(&self.phases, request.phase.as_deref())
    }

    /// Whether it could cover a request of which only some of these are known.
    pub fn may_cover(
        &self,
        project: Option<&str>,
        agent: Option<&str>,
        phase: Option<&str>,
    ) -> bool {
        (project.is_none() || includes(&self.project, project))
            && (agent.is_none() || includes(&self.agents, agent))
            && (phase.is_none() || includes(&self.phases, phase))
    }
}

/// An empty list of names stands for all, so it includes even a request that gives no name.
fn includes<'a>(names: impl IntoIterator<Item = &'a String>, given: Option<&str>) -> bool {
    let mut names = names.into_iter().peekable();
    if names.peek().is_none() {
        return true;
    }
    given.is_some_and(|given| names.any(|name| text::same(name, given)))
}

fn widen(ours: &mut BTreeSet<String>, theirs: BTreeSet<String>) {
    if ours.is_empty() || theirs.is_empty() {
        ours.clear();
    } else {
        ours.extend(theirs);
    }
}

fn checked_names(field: &str, names: &BTreeSet<String>) -> Result<BTreeSet<String>, Refusal> {
    if names.len() > limits::OPTIONS {
        return Err(Refusal::over_limit(field, limits::OPTIONS));
    }
    names.iter().map(|name| text::name(field, name)).collect()
}
