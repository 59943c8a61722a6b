//! What a card says of the workflow that is run again for its answer.

use crate::{
    card::layout::{Block, plain},
    domain::{Decision, Rerun, RerunResult},
};

pub fn block(decision: &Decision, rerun: &Rerun) -> Option<Block> {
    let problem = rerun.problem.as_deref().unwrap_or_default();
    let words = match rerun.result {
        Some(RerunResult::Started | RerunResult::StartedBefore) => {
            "🔁 Its workflow was re-run on GitHub."
        }
        Some(RerunResult::RunCancelled) => "Its workflow was cancelled, so it was not re-run.",
        Some(RerunResult::NothingFailed) => "Its workflow had no failed job, so it was not re-run.",
        Some(RerunResult::NotTheAsker) => {
            "⚠️ The workflow that it names was not running when it asked, so that was not re-run."
        }
        Some(RerunResult::GivenUp) => &format!(
            "⚠️ Its workflow could not be re-run: {problem}. Press “Re-run failed jobs” on GitHub."
        ),
        None if decision.is_open() => {
            "🔁 Its job has ended, and will be re-run on GitHub with your answer."
        }
        None if !decision.is_worth_a_rerun() => return None,
        None if rerun.problem.is_some() => {
            &format!("⚠️ Its workflow is not re-run yet: {problem}. It is tried again by itself.")
        }
        None => "🔁 Its workflow will be re-run as soon as its other jobs have ended.",
    };
    Some(Block::title([plain(words)]))
}
