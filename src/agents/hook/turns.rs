//! The end of an agent's turn: it goes on if there is something to tell it, and a closing question can
//! become a card.

use serde_json::json;

use super::{Hook, Output, watch::TIMEOUT};
use crate::{
    agents::{
        Agent,
        asking::{Reading, answer_with_note, answerer, closing_question, fit},
        presence::wording,
        relay::{ASK_TIMEOUT, Interruption, discussion, for_a_person, unmarked},
    },
    client::{self, Client},
    domain::{AgentState, ChoiceOption, Recommendation, Request, Scope, State, limits, text},
    wire::Decision,
};

const ID_PREFIX: &str = "turn/";
const ASK_AGAIN: &str = "Your reply was passed on. Make the same call again, to get the answer.";

impl Hook {
    pub(super) async fn at_end_of_turn(
        &self,
        client: Client,
        relays_turns: bool,
        stopped: impl Future,
    ) -> Output {
        let agent = Agent::new(client, self.located_identity()).in_own_run();
        let said = self.text("last_assistant_message");
        let notices = agent.report(AgentState::Working).await;
        let replied = tokio::time::timeout(TIMEOUT, reply_to_discussions(&agent, said)).await;
        let replied = replied.ok().and_then(Result::ok).unwrap_or_default();
        if !notices.is_empty() {
            return Output {
                heard: notices.iter().map(|notice| notice.id).collect(),
                ..go_on(format!(
                    "From your team, through yourcall:\n{}",
                    wording(&notices)
                ))
            };
        }
        if replied.about_a_call {
            return go_on(ASK_AGAIN.to_owned());
        }
        if relays_turns {
            let interrupted = self.interruption(stopped);
            match self
                .relay_turn(&agent, replied.open_turn, interrupted)
                .await
            {
                Ok(Some(words)) => return go_on(words),
                Ok(None) => {}
                Err(error) => {
                    let message = format!("yourcall could not relay the question: {error}");
                    agent.report(AgentState::Finished).await;
                    return Output {
                        json: Some(json!({"systemMessage": message})),
                        ..Output::default()
                    };
                }
            }
        }
        agent.report(AgentState::Finished).await;
        Output::default()
    }

    /// The words with which the agent goes on. None if it asked nothing, or no answer came.
    async fn relay_turn(
        &self,
        agent: &Agent,
        discussed: Option<Decision>,
        interrupted: impl Future<Output = Interruption>,
    ) -> anyhow::Result<Option<String>> {
        let asked = match (
            discussed,
            self.text("last_assistant_message").and_then(question_in),
        ) {
            (Some(decision), _) => decision,
            (None, Some(request)) => ask(agent, request).await?,
            (None, None) => return Ok(None),
        };
        let id = asked.id;
        let decision = tokio::select! {
            waited = agent.wait(asked.clone(), self.until, Reading::PickUp) => waited?,
            interruption = interrupted => match interruption {
                Interruption::Cancelled => asked,
                Interruption::Died => {
                    agent.leave().await;
                    anyhow::bail!("its agent has gone");
                }
            },
            never = agent.keep_pulsing() => never,
        };
        agent.end_pulses().await;
        if let Some(question) = discussion::hand_over(agent, std::slice::from_ref(&decision)).await
        {
            return Ok(Some(format!(
                "Nothing was decided. {question}\nWrite your reply, and end your turn."
            )));
        }
        let Some(resolution) = &decision.resolution else {
            tokio::time::timeout(TIMEOUT, agent.client.cancel(id))
                .await
                .ok();
            return Ok(None);
        };
        Ok(Some(format!(
            "{} answered your question “{}” ({id}): {}",
            answerer(&decision),
            decision.request.question,
            answer_with_note(resolution)
        )))
    }
}

fn go_on(reason: String) -> Output {
    Output {
        json: Some(json!({"decision": "block", "reason": reason})),
        ..Output::default()
    }
}

#[derive(Default)]
struct Replied {
    /// Whether the agent has replied about a call, which it has to make again.
    about_a_call: bool,
    /// The closing question of an earlier turn, which was discussed and whose answer is still to come.
    open_turn: Option<Decision>,
}

async fn reply_to_discussions(agent: &Agent, said: Option<&str>) -> client::Result<Replied> {
    let awaited = agent.client.awaited(&agent.identity.session).await?;
    let (mut calls, mut turns): (Vec<_>, Vec<_>) =
        awaited.into_iter().partition(discussion::is_relayed);
    turns.retain(|decision| is_a_turn(decision) && !decision.history.discussion.is_empty());
    discussion::reply(agent, &mut turns, said).await?;
    Ok(Replied {
        about_a_call: discussion::reply(agent, &mut calls, said).await?,
        open_turn: turns.pop(),
    })
}

fn is_a_turn(decision: &Decision) -> bool {
    let request_id = decision.request.request_id.as_deref();
    request_id.is_some_and(|id| id.starts_with(ID_PREFIX))
}

/// A resumed agent that ends with the same words finds its card. Its other closing questions are past.
async fn ask(agent: &Agent, request: Request) -> anyhow::Result<Decision> {
    let request = fit(agent.identity.sign(request)).checked()?;
    for earlier in agent.awaited(ASK_TIMEOUT).await? {
        if !is_a_turn(&earlier) {
            continue;
        }
        if request.repeats(&earlier.request) {
            return Ok(agent.client.pick_up(earlier.id).await?);
        }
        if earlier.state == State::Open {
            agent.client.cancel(earlier.id).await.ok();
        }
    }
    Ok(agent.ask(&request, ASK_TIMEOUT).await?)
}

/// The question with which a message ends. A list after it holds its options.
fn question_in(message: &str) -> Option<Request> {
    let mut lines: Vec<&str> = message.trim().lines().collect();
    let mut options = Vec::new();
    while let Some(last) = lines.last() {
        if let Some(item) = list_item(last) {
            options.insert(0, item);
        } else if !last.trim().is_empty() {
            break;
        }
        lines.pop();
    }
    let ends_in_list_of_questions = options.iter().any(|item| closing_question(item).is_some());
    if ends_in_list_of_questions || options.len() > limits::OPTIONS {
        lines = message.trim().lines().collect();
        options.clear();
    }
    let prose = lines.join("\n");
    let question = closing_question(&prose)?;
    let before = prose[..prose.rfind(question)?].trim_end_matches(['*', '_', '#', ' ', '\n']);
    let mut request = Request {
        question: question.to_owned(),
        context: Some(text::ending(&text::safe(before), limits::LEAD_IN)),
        request_id: Some(format!("{ID_PREFIX}{:032x}", rand::random::<u128>())),
        scope: Some(Scope::None),
        ..for_a_person()
    };
    for (number, item) in (1..).zip(options) {
        let id = format!("{number}");
        let mut label = item.replace("**", "");
        if request.recommendation.is_none() && unmarked(&label) != label {
            label = unmarked(&label).to_owned();
            request.recommendation = Some(Recommendation {
                option: id.clone(),
                ..Recommendation::default()
            });
        }
        request.options.push(ChoiceOption {
            id,
            ..ChoiceOption::labelled(&label)
        });
    }
    Some(request)
}

/// The words of a line such as `2. SQLite` or `- SQLite`.
fn list_item(line: &str) -> Option<&str> {
    let (marker, words) = line.trim().split_once(' ')?;
    let number = marker.strip_suffix(['.', ')']);
    let is_numbered = number.is_some_and(|number| number.parse::<u8>().is_ok());
    if is_numbered || matches!(marker, "-" | "*" | "•") {
        return Some(words.trim());
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_in_the_list_becomes_the_star() {
        let request = question_in("Which?\n1. Kiel\n2. Hull (recommended)").unwrap();
        assert_eq!(request.star().unwrap().1.label, "Hull");
    }

    #[test]
    fn only_a_message_that_ends_in_a_question_asks() {
        let cases = [
            ("The tests pass. Shall I push?", Some(("Shall I push?", 0))),
            ("Done.\n\n**Which port?**\n", Some(("Which port?", 0))),
            (
                "Which one?\r\n\r\n1. **Kiel**\r\n2) Hull",
                Some(("Which one?", 2)),
            ),
            ("完成了。要继续吗？", Some(("要继续吗？", 0))),
            (
                "Two things:\n- Which port?\n- Which day?",
                Some(("- Which day?", 0)),
            ),
            ("Why did it fail? The port was taken.", None),
            ("I changed:\n- the port\n- the day", None),
            ("", None),
        ];
        for (message, expected) in cases {
            let request = question_in(message);
            let found = request
                .as_ref()
                .map(|request| (request.question.as_str(), request.options.len()));
            assert_eq!(found, expected, "{message}");
        }
    }
}
