//! How recommendations were received, and how the answers turned out.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Agreement, Decision, Kind, OutcomeResult, Request, Resolution, RoundEnd, Timestamp,
};

/// The name of the group for requests that give no agent or no phase.
const UNNAMED: &str = "(none)";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "Receptions")]
pub struct Agreements {
    pub accepted: usize,
    pub overridden: usize,
    pub custom: usize,
    pub no_recommendation: usize,
    pub automatic: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Results {
    pub ok: usize,
    pub failed: usize,
    /// No outcome was reported.
    pub unknown: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Outcomes {
    pub accepted: Results,
    pub overridden: Results,
    pub custom: Results,
}

/// Counts answers to choices, so a decision that failed and was answered again counts twice.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Retro {
    pub run: Option<String>,
    pub project: Option<String>,
    pub since: Option<Timestamp>,
    pub decisions: usize,
    pub approvals: usize,
    pub open: usize,
    pub answers: Agreements,
    pub by_agent: BTreeMap<String, Agreements>,
    pub by_phase: BTreeMap<String, Agreements>,
    pub by_category: BTreeMap<String, Agreements>,
    pub outcomes: Outcomes,
}

impl Agreements {
    pub fn total(&self) -> usize {
        self.accepted + self.overridden + self.custom + self.no_recommendation + self.automatic
    }

    fn add(&mut self, reception: Option<Agreement>) {
        *match reception {
            Some(Agreement::Accepted) => &mut self.accepted,
            Some(Agreement::Overridden) => &mut self.overridden,
            Some(Agreement::Custom) => &mut self.custom,
            Some(Agreement::Unadvised) => &mut self.no_recommendation,
            None => &mut self.automatic,
        } += 1;
    }
}

impl Retro {
    /// An answer that was overruled gives way to the one that replaced it.
    pub fn add(&mut self, decision: &Decision) {
        self.decisions += 1;
        self.open += usize::from(decision.is_open());
        if decision.request().kind == Kind::Approval {
            self.approvals += 1;
            return;
        }
        for past in decision
            .past_rounds()
            .iter()
            .filter(|past| past.ended == RoundEnd::Failed)
        {
            past.resolution
                .iter()
                .for_each(|it| self.count(&past.request, it, Some(OutcomeResult::Failed)));
        }
        let verdict = decision.reported().map(|outcome| outcome.result);
        decision
            .resolution()
            .iter()
            .for_each(|it| self.count(decision.request(), it, verdict));
    }

    fn count(
        &mut self,
        request: &Request,
        resolution: &Resolution,
        verdict: Option<OutcomeResult>,
    ) {
        let reception = Agreement::of(request, resolution);
        self.answers.add(reception);
        for (groups, name) in [
            (&mut self.by_agent, request.agent.as_deref()),
            (&mut self.by_phase, request.phase.as_deref()),
            (&mut self.by_category, Some(request.category.as_str())),
        ] {
            groups
                .entry(name.unwrap_or(UNNAMED).to_owned())
                .or_default()
                .add(reception);
        }
        let results = match reception {
            Some(Agreement::Accepted) => &mut self.outcomes.accepted,
            Some(Agreement::Overridden) => &mut self.outcomes.overridden,
            Some(Agreement::Custom) => &mut self.outcomes.custom,
            _ => return,
        };
        *match verdict {
            Some(OutcomeResult::Ok) => &mut results.ok,
            Some(OutcomeResult::Failed) => &mut results.failed,
            None => &mut results.unknown,
        } += 1;
    }
}
