//! Discuss, for what was relayed: a person's question ends the call, and whatever the agent says next
//! is its reply.

use crate::{
    agents::{Agent, asking::reply_of},
    client,
    domain::{AgentState, NoticeId},
    wire::Decision,
};

pub use super::requests::is_relayed;

/// The people's questions, in words for the model. None if nobody has asked anything.
pub async fn hand_over(agent: &Agent, asked: &[Decision]) -> Option<String> {
    let mut questions = Vec::new();
    let mut heard = Vec::new();
    for decision in asked {
        if let Some(remark) = decision.question_back() {
            questions.push(format!(
                "About {}, a person asks: {}",
                decision.id, remark.text
            ));
            heard.push(NoticeId::Question {
                id: decision.id,
                remarks: decision.history.discussion.len(),
            });
        }
    }
    if questions.is_empty() {
        return None;
    }
    agent.confirm(heard).await;
    Some(questions.join("\n"))
}

/// Puts what the agent said in the thread of each decision that waits for its reply. Returns whether
/// there was any.
pub async fn reply(
    agent: &Agent,
    decisions: &mut [Decision],
    said: Option<&str>,
) -> client::Result<bool> {
    if decisions
        .iter()
        .all(|decision| decision.question_back().is_none())
    {
        return Ok(false);
    }
    // Its words are no reply to a question that has yet to reach it.
    let unheard = agent.report(AgentState::Working).await;
    let words = reply_of(said);
    let mut has_replied = false;
    for decision in decisions {
        let is_unheard = unheard
            .iter()
            .any(|notice| matches!(notice.id, NoticeId::Question { id, .. } if id == decision.id));
        if decision.question_back().is_none() || is_unheard {
            continue;
        }
        match agent.client.reply(decision.id, words.clone()).await {
            Ok(replied) => *decision = replied,
            // It has been settled meanwhile.
            Err(error) if error.is_refused_change() => continue,
            Err(error) => return Err(error),
        }
        has_replied = true;
    }
    Ok(has_replied)
}
