//! The terminal asks while chat does, and the first answer counts. Claude Code does not tell a hook
//! that the keyboard was first, so that is read from its transcript.

use std::time::Duration;

use serde_json::Value;

use super::{Call, QUESTION_TOOL, requests::request_id, withdraw_unless_discussed};
use crate::{
    agents::{
        Agent,
        transcript::{Ending, Tail},
    },
    client,
    domain::{limits, text},
    wire::Decision,
};

const LOOK_EVERY: Duration = Duration::from_millis(200);

/// What became of a call without the hook.
pub enum Keyboard {
    Yes,
    No(Option<String>),
    /// By question.
    Answers(Value),
    /// Something else ended it, such as another hook.
    Dropped,
}

pub async fn watch(call: &Call) -> Keyboard {
    let Some(transcript) = &call.keyboard else {
        return std::future::pending().await;
    };
    let mut length = 0;
    loop {
        if transcript.length() != length {
            length = transcript.length();
            if let Some(answer) = look(call) {
                return answer;
            }
        }
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

pub fn look(call: &Call) -> Option<Keyboard> {
    read(call, &call.keyboard.as_ref()?.tail())
}

/// As `look`, with a short wait for the row to be written.
pub(super) async fn look_soon(call: &Call) -> Option<Keyboard> {
    let transcript = call.keyboard.as_ref()?;
    read(
        call,
        &transcript
            .tail_with(|tail| read(call, tail).is_some())
            .await,
    )
}

fn read(call: &Call, tail: &Tail) -> Option<Keyboard> {
    let id = call.use_id.as_ref()?;
    if call.tool != QUESTION_TOOL && tail.has_started(id) {
        return Some(Keyboard::Yes);
    }
    Some(match tail.ending_of(id)? {
        Ending::Done { answers } if call.tool == QUESTION_TOOL => {
            Keyboard::Answers(answers.clone())
        }
        Ending::Done { .. } => Keyboard::Yes,
        Ending::Declined(words) => Keyboard::No(words.clone()),
        Ending::Failed => Keyboard::Dropped,
    })
}

/// For a use that has run: closes its cards, if the hook that relayed it has not.
pub async fn report_after_use(agent: &Agent, call: &Call, response: &Value) -> client::Result<()> {
    let Some(call_id) = call.id(agent) else {
        return Ok(());
    };
    let mut asked = Vec::new();
    for index in 0..call.questions().len().max(1) {
        match agent
            .client
            .by_request_id(&request_id(&call_id, index, 0))
            .await?
        {
            Some(decision) => asked.push(decision),
            None => break,
        }
    }
    let answer = if call.tool == QUESTION_TOOL {
        Keyboard::Answers(response["answers"].clone())
    } else {
        Keyboard::Yes
    };
    report(agent, call, &asked, &answer).await
}

/// Has the cards say what was answered at the keyboard.
pub(super) async fn report(
    agent: &Agent,
    call: &Call,
    asked: &[Decision],
    answer: &Keyboard,
) -> client::Result<()> {
    let questions = call.questions();
    for (index, decision) in asked.iter().enumerate() {
        let is_picked_up = decision.picked_up_at.is_some();
        let words = match answer {
            Keyboard::Dropped => {
                withdraw_unless_discussed(agent, asked).await;
                return Ok(());
            }
            // The answer from chat went in by another way, such as the permission tool.
            Keyboard::Yes if is_picked_up && decision.approved == Some(true) => continue,
            Keyboard::Answers(_) if is_picked_up => continue,
            Keyboard::Yes => "Yes".to_owned(),
            Keyboard::No(_) if call.tool == QUESTION_TOOL => "Declined to answer".to_owned(),
            Keyboard::No(Some(words)) => format!("No: {words}"),
            Keyboard::No(None) => "No".to_owned(),
            Keyboard::Answers(answers) => {
                let question = questions[index]["question"].as_str().unwrap_or_default();
                let given = answers[question]
                    .as_str()
                    .filter(|given| !given.trim().is_empty());
                given.unwrap_or("Skipped").to_owned()
            }
        };
        let words = text::excerpt(&text::safe(&words), limits::ANSWER);
        agent.client.note_keyboard(decision.id, words).await?;
    }
    Ok(())
}
