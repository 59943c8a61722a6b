//! Replays the night, with an asker that names the right precedent whenever it is offered.

use std::collections::HashMap;

use serde_json::{Value, json};

const QUESTIONS: &str = include_str!("questions.jsonl");
pub const MOST_CARDS: usize = 45;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Owner {
    AnswersAtOnce,
    AnswersInTheMorning,
}

#[derive(Debug, Default)]
pub struct Tally {
    pub cards: usize,
    /// Still without an answer once every card has been answered.
    pub stranded: usize,
    /// Given the answer to another decision.
    pub wrong: usize,
}

pub fn questions() -> Vec<Value> {
    let lines = QUESTIONS.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// `call` posts a body to a path under `/v1/` or, with no body, gets it. `project` gives the project
/// for each of the night's.
pub async fn replay(
    call: impl AsyncFn(&str, Option<Value>) -> Value,
    owner: Owner,
    project: impl Fn(&str) -> String,
) -> Tally {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    // The note travels with the answer, and tells which decision that was given to.
    let answer = async |card: &Value, decision: &str| {
        let body = json!({"option": card["options"][0]["id"], "note": decision});
        call(
            &format!("decisions/{}/answer", text(&card["id"])),
            Some(body),
        )
        .await;
    };
    let mut decision_of: HashMap<String, String> = HashMap::new();
    let mut cards = Vec::new();
    for question in questions() {
        let decision = text(&question["decision"]);
        let mut request = question["request"].clone();
        request["project"] = project(&text(&question["project"])).into();
        request["agent"] = question["agent"].clone();
        let found = call("precedents", Some(request.clone())).await;
        let mut offered = found["precedents"].as_array().unwrap().iter();
        if let Some(right) = offered.find(|offered| decision_of[&text(&offered["id"])] == decision)
        {
            request["same_as"] = right["id"].clone();
        }
        let asked = call("decisions", Some(request)).await;
        decision_of.insert(text(&asked["id"]), decision.clone());
        if asked["state"] == "open" && asked["shares"].is_null() {
            if owner == Owner::AnswersAtOnce {
                answer(&asked, &decision).await;
            }
            cards.push((asked, decision));
        }
    }
    if owner == Owner::AnswersInTheMorning {
        for (card, decision) in &cards {
            answer(card, decision).await;
        }
    }

    let mut tally = Tally {
        cards: cards.len(),
        ..Tally::default()
    };
    for (id, decision) in &decision_of {
        let stored = call(&format!("decisions/{id}"), None).await;
        if stored["state"] != "resolved" {
            tally.stranded += 1;
        } else if stored["resolution"]["note"] != *decision {
            tally.wrong += 1;
        }
    }
    tally
}
