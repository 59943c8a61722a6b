//! Precedents and standing decisions, in words for the model.

use std::time::Duration;

use super::{Agent, asking::answerer};
use crate::{
    client::{self, RetryPolicy},
    domain::{DecisionId, Request, text},
    wire::Decision,
};

/// How much of each part of a precedent is shown. They fill the agent's context.
const DETAIL: usize = 160;
const BRIEFING_TIMEOUT: Duration = Duration::from_secs(2);

/// How the model is to judge. Most wrong matches are near misses.
pub const HOW_TO_JUDGE: &str = "One is the same only if it decides the very same thing, so that its \
    answer settles yours. Another service, table, environment, version or year makes it another \
    decision, and so does the opposite question. If in doubt, it is not the same.";

/// A project's latest standing decisions, for an agent that starts work.
#[derive(Default)]
pub struct Briefing {
    pub words: String,
    pub ids: Vec<DecisionId>,
}

impl Agent {
    /// The precedents that the agent should judge before the request is posted. It gets them once.
    pub(super) async fn offered_precedents(
        &self,
        request: &Request,
        timeout: Duration,
    ) -> client::Result<Vec<Decision>> {
        RetryPolicy::new(Some(timeout))
            .persist(|| self.client.offer_precedents(request))
            .await
    }

    /// Empty if there is nothing to tell, or if the server does not say so promptly.
    pub(super) async fn briefing(&self) -> Briefing {
        let client = self.client.clone().without_retries();
        let standing = client.standing_decisions(self.identity.project.clone());
        let Ok(Ok(decisions)) = tokio::time::timeout(BRIEFING_TIMEOUT, standing).await else {
            return Briefing::default();
        };
        let mut briefing = Briefing::default();
        for decision in &decisions {
            if let Some(resolution) = &decision.resolution {
                let question = brief(&decision.request.question);
                briefing.words += &format!(
                    "\n- {question} → {} ({})",
                    brief(resolution.text()),
                    decision.id
                );
                if let Some(context) = &decision.request.context {
                    briefing.words += &format!(" Context: {}", brief(context));
                }
                if let Some(note) = &resolution.note {
                    briefing.words += &format!(" Their note: {}", brief(note));
                }
                briefing.ids.push(decision.id);
            }
        }
        if !briefing.ids.is_empty() {
            let lead =
                "The latest standing decisions here. Do not ask them again; `recall` finds others.";
            briefing.words.insert_str(0, lead);
        }
        briefing
    }
}

fn brief(whole: &str) -> String {
    text::shorten(&text::one_line(whole), DETAIL)
}

/// Each precedent's whole question, and its answer if it has one.
pub fn listed(precedents: &[Decision]) -> String {
    let lines: Vec<String> = precedents.iter().map(line).collect();
    lines.join("\n")
}

fn line(decision: &Decision) -> String {
    let request = &decision.request;
    let mut line = format!("{}: “{}”", decision.id, text::one_line(&request.question));
    let labels: Vec<&str> = request
        .options
        .iter()
        .map(|option| option.label.as_str())
        .collect();
    if !labels.is_empty() {
        line += &format!(" [{}]", brief(&labels.join(" | ")));
    }
    if let Some(context) = &request.context {
        line += &format!(" Context: {}", brief(context));
    } else if let Some(said) = &request.lead_in {
        line += &format!(
            " Asked after: {}",
            text::ending(&text::one_line(said), DETAIL)
        );
    }
    match &decision.resolution {
        Some(resolution) => {
            line += &format!(
                " {} answered: {}",
                answerer(decision),
                brief(resolution.text())
            );
            if let Some(note) = &resolution.note {
                line += &format!(" Their note: {}", brief(note));
            }
        }
        None => line += " Still open.",
    }
    line
}
