//! How recommendations were received, and how the answers turned out.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{
    Agreement, Decision, OutcomeResult, Request, Resolution, RoundEnd, Source, Timestamp,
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
    /// Those that were decided in another tool. Their answers are not counted.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub imported: usize,
    pub answers: Agreements,
    pub by_agent: BTreeMap<String, Agreements>,
    pub by_phase: BTreeMap<String, Agreements>,
    pub by_category: BTreeMap<String, Agreements>,
    pub outcomes: Outcomes,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Agreements {
    pub fn total(&self) -> usize {
        self.accepted + self.overridden + self.custom + self.no_recommendation + self.automatic
    }

    fn add(&mut self, agreement: Option<Agreement>) {
        match agreement {
            Some(Agreement::Accepted) => self.accepted += 1,
            Some(Agreement::Overridden) => self.overridden += 1,
            Some(Agreement::Custom) => self.custom += 1,
            Some(Agreement::Unadvised) => self.no_recommendation += 1,
            None => self.automatic += 1,
        }
    }
}

impl Results {
    fn add(&mut self, result: Option<OutcomeResult>) {
        match result {
            Some(OutcomeResult::Ok) => self.ok += 1,
            Some(OutcomeResult::Failed) => self.failed += 1,
            None => self.unknown += 1,
        }
    }
}

impl Retro {
    /// Counts a decision. An answer that was overruled gives way to the one that replaced it.
    pub fn add(&mut self, decision: &Decision) {
        self.decisions += 1;
        if decision.is_open() {
            self.open += 1;
        }
        if decision.is_approval() {
            self.approvals += 1;
            return;
        }
        if decision
            .resolution()
            .is_some_and(|given| given.source == Source::Imported)
        {
            self.imported += 1;
            return;
        }
        for past in decision.past_rounds() {
            if past.ended == RoundEnd::Failed
                && let Some(resolution) = &past.resolution
            {
                self.add_answer(&past.request, resolution, Some(OutcomeResult::Failed));
            }
        }
        if let Some(resolution) = decision.resolution() {
            let result = decision.reported().map(|outcome| outcome.result);
            self.add_answer(decision.request(), resolution, result);
        }
    }

    fn add_answer(
        &mut self,
        request: &Request,
        resolution: &Resolution,
        result: Option<OutcomeResult>,
    ) {
        let agreement = Agreement::of(request, resolution);
        self.answers.add(agreement);
        for (groups, name) in [
            (&mut self.by_agent, request.agent.as_deref()),
            (&mut self.by_phase, request.phase.as_deref()),
            (&mut self.by_category, Some(request.category.as_str())),
        ] {
            let name = name.unwrap_or(UNNAMED).to_owned();
            groups.entry(name).or_default().add(agreement);
        }
        match agreement {
            Some(Agreement::Accepted) => self.outcomes.accepted.add(result),
            Some(Agreement::Overridden) => self.outcomes.overridden.add(result),
            Some(Agreement::Custom) => self.outcomes.custom.add(result),
            Some(Agreement::Unadvised) | None => {}
        }
    }
}
