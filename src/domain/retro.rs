//! How recommendations were received, and how the answers turned out.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Decision, Ending, Kind, Reception, Request, Resolution, Timestamp, Verdict};

/// The name of the group for requests that give no agent or no phase.
const UNNAMED: &str = "(none)";

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receptions {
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
    pub answers: Receptions,
    pub by_agent: BTreeMap<String, Receptions>,
    pub by_phase: BTreeMap<String, Receptions>,
    pub by_category: BTreeMap<String, Receptions>,
    pub outcomes: Outcomes,
}

impl Receptions {
    pub fn total(&self) -> usize {
        self.accepted + self.overridden + self.custom + self.no_recommendation + self.automatic
    }

    fn add(&mut self, reception: Option<Reception>) {
        *match reception {
            Some(Reception::Accepted) => &mut self.accepted,
            Some(Reception::Overridden) => &mut self.overridden,
            Some(Reception::Custom) => &mut self.custom,
            Some(Reception::Unadvised) => &mut self.no_recommendation,
            None => &mut self.automatic,
        } += 1;
    }
}

impl Retro {
    /// An answer that was overruled gives way to the one that replaced it.
    pub fn add(&mut self, decision: &Decision) {
        self.decisions += 1;
        self.open += usize::from(decision.is_open());
        if decision.request.kind == Kind::Approval {
            self.approvals += 1;
            return;
        }
        for past in decision
            .trail
            .rounds
            .iter()
            .filter(|past| past.ended == Ending::Failed)
        {
            past.resolution
                .iter()
                .for_each(|it| self.count(&past.request, it, Some(Verdict::Failed)));
        }
        let verdict = decision
            .trail
            .outcome
            .as_ref()
            .map(|outcome| outcome.result);
        decision
            .resolution
            .iter()
            .for_each(|it| self.count(&decision.request, it, verdict));
    }

    fn count(&mut self, request: &Request, resolution: &Resolution, verdict: Option<Verdict>) {
        let reception = Reception::of(request, resolution);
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
            Some(Reception::Accepted) => &mut self.outcomes.accepted,
            Some(Reception::Overridden) => &mut self.outcomes.overridden,
            Some(Reception::Custom) => &mut self.outcomes.custom,
            _ => return,
        };
        *match verdict {
            Some(Verdict::Ok) => &mut results.ok,
            Some(Verdict::Failed) => &mut results.failed,
            None => &mut results.unknown,
        } += 1;
    }
}
