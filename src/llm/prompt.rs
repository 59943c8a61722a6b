//! What a model is told. It is built from the state and the last few turns, so it does not grow
//! with the interview.

use chrono::NaiveDate;
use serde_json::{Value, json};

use super::{Conversation, schema};
use crate::domain::{
    self, Learning, Memory, Principal,
    plans::{Asked, Document, Input, Item, Note, Plan, Proposal, Settled, Turn, TurnEnd, limits},
    text::shorten,
};

pub const RECENT_TURNS: u32 = 4;
const MOST_MEMORIES: usize = 30;
const MOST_NOTES: usize = 25;
const MOST_CLAIMS: usize = 4;
/// This many of the latest artifacts are sent whole. The rest are only named.
const WHOLE_ARTIFACTS: usize = 3;
/// The length at which answers, notes and earlier messages are cut.
const BRIEF: usize = 300;
const CLAIM_LENGTH: usize = 150;
/// How much of a refused output is shown to the model again.
const ECHO_LENGTH: usize = 12_000;

pub fn conversation(
    plan: &Plan,
    recent: &[Turn],
    memories: &[Memory],
    learnings: &[Learning],
    today: NaiveDate,
) -> Conversation {
    let contents = &plan.contents;
    let items: Vec<Value> = contents
        .items
        .iter()
        .map(|item| describe_item(plan, item))
        .collect();
    let open_notes = contents.notes.iter().rev().filter(|note| note.open);
    let notes: Vec<&Note> = open_notes.take(MOST_NOTES).collect();
    let memories: Vec<Value> = memories
        .iter()
        .take(MOST_MEMORIES)
        .map(describe_memory)
        .collect();
    let learnings: Vec<&String> = learnings
        .iter()
        .map(|learning| &learning.sentence)
        .collect();
    let mut applied = recent.iter().filter(|turn| turn.ended == TurnEnd::Applied);
    let turns: Vec<Value> = applied
        .clone()
        .map(|turn| describe_turn(plan, turn))
        .collect();
    let inputs: Vec<Value> = plan
        .inputs
        .iter()
        .map(|input| describe_input(plan, input, usize::MAX))
        .collect();
    let state = json!({
        "revision": plan.revision,
        "today": today,
        "goal": plan.goal,
        "mode": contents.mode,
        "gates": contents.gates,
        "current_gate": contents.current_gate(),
        "ready": plan.is_ready(),
        "agenda": plan.agenda(),
        "open_question": plan.question.as_ref().map(describe_question),
        "unconfirmed_readings": plan.unconfirmed_readings(),
        "items": items,
        "notes": notes,
        "artifacts": describe_artifacts(&contents.artifacts),
        "sources": contents.sources,
        "has_new_source": plan.has_new_source,
        "memory": memories,
        "learnings": learnings,
        "recent_turns": turns,
        "just_answered": just_answered(plan, applied.next_back()),
        "reopened": plan.reopened,
        "input": inputs,
    });
    Conversation {
        system: instructions(),
        messages: vec![state.to_string()],
    }
}

fn instructions() -> String {
    format!(
        "{}\nLimits, in characters: `reply` {}; a question {}; a label or an answer {}, but a button shows only a label's first 24, \
         so begin with what tells it apart; a title or a name {}; a key {}, of letters, digits and `_`; an artifact {}; any other \
         text {}.\n\nYour JSON must fit this schema:\n{}",
        include_str!("instructions.md"),
        limits::REPLY,
        domain::limits::QUESTION,
        domain::limits::LABEL,
        limits::TITLE,
        limits::KEY,
        limits::ARTIFACT,
        limits::NOTE,
        schema::turn()
    )
}

/// What people have settled since the last turn.
fn just_answered(plan: &Plan, last: Option<&Turn>) -> Vec<Value> {
    let Some(last) = last else {
        return Vec::new();
    };
    let asked = last.question.as_ref().map(|asked| asked.decision);
    let mut answers = Vec::new();
    for (key, settled) in plan.answers() {
        let given = &settled.resolution;
        if settled.is_a_persons() && (Some(settled.decision) == asked || given.at > last.at) {
            let by = given.by_name.as_deref().unwrap_or("an owner");
            answers.push(json!({"item": key, "answer": shorten(given.text(), BRIEF), "by": by}));
        }
    }
    answers
}

fn describe_input(plan: &Plan, input: &Input, length: usize) -> Value {
    json!({"by": speaker(plan, input), "text": shorten(&input.text, length)})
}

/// A message in a Slack thread comes with only its writer's id, but their answers have their name.
fn speaker<'a>(plan: &'a Plan, input: &'a Input) -> &'a str {
    if input.by.parse::<Principal>().is_err() {
        return &input.by;
    }
    for item in &plan.contents.items {
        if let Some(Settled { resolution, .. }) = &item.answer
            && resolution.by.as_ref().is_some_and(|by| *by == input.by)
            && let Some(name) = &resolution.by_name
        {
            return name;
        }
    }
    "an owner"
}

fn describe_item(plan: &Plan, item: &Item) -> Value {
    let requirement = &item.requirement;
    let mut shown = json!({
        "key": requirement.key,
        "title": requirement.title,
        "state": item.state,
        "authority": requirement.authority,
        "impact": requirement.impact,
        "gate": item.gate,
        "required": item.required,
        "depends_on": requirement.depends_on,
        "defer_until": requirement.defer_until,
        "deferred_to": item.deferral.as_ref().map(|deferral| &deferral.gate),
    });
    if let Some(standing) = item.standing_answer() {
        shown["answer"] = shorten(standing.resolution.text(), BRIEF).into();
        if let Some(note) = &standing.resolution.note {
            shown["note"] = shorten(note, BRIEF).into();
        }
    } else {
        shown["priority"] = (plan.contents.priority(item) as u8).into();
        if let Some(earlier) = &item.answer {
            shown["earlier_answer"] = shorten(earlier.resolution.text(), BRIEF).into();
        }
    }
    if item.is_in_conflict() {
        let claims = item.conflict.iter().take(MOST_CLAIMS);
        shown["conflict"] = claims
            .map(|claim| format!("{}: {}", claim.source, shorten(&claim.says, CLAIM_LENGTH)))
            .collect();
    }
    // Empty fields would only cost tokens.
    if let Value::Object(fields) = &mut shown {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    shown
}

fn describe_question(asked: &Asked) -> Value {
    json!({"item": asked.item, "question": asked.question, "options": asked.options})
}

/// The latest comes first.
fn describe_artifacts(artifacts: &[Document]) -> Vec<Value> {
    let mut described = Vec::new();
    for artifact in artifacts.iter().rev() {
        if described.len() < WHOLE_ARTIFACTS {
            described.push(json!(artifact));
        } else {
            described.push(json!({"name": artifact.name}));
        }
    }
    described
}

fn describe_memory(memory: &Memory) -> Value {
    json!({
        "key": memory.slot.key,
        "question": memory.question,
        "answer": shorten(memory.resolution.text(), BRIEF),
    })
}

fn describe_turn(plan: &Plan, turn: &Turn) -> Value {
    let inputs: Vec<Value> = turn
        .inputs
        .iter()
        .map(|input| describe_input(plan, input, BRIEF))
        .collect();
    json!({"input": inputs, "reply": turn.reply, "asked": turn.question.as_ref().map(describe_question)})
}

impl Conversation {
    /// Shows the model its output and why that was refused. Only the latest refusal is kept, so
    /// repairs do not pile up.
    pub fn ask_for_repair(&mut self, output: &str, reasons: &[String]) {
        // Providers refuse an empty message.
        let output = if output.trim().is_empty() {
            "{}"
        } else {
            output
        };
        self.messages.truncate(1);
        self.messages.push(shorten(output, ECHO_LENGTH));
        self.messages.push(format!(
            "That was refused, and none of it applied. Send the whole turn again, mended:\n- {}",
            reasons.join("\n- ")
        ));
    }
}

/// A server that does not enforce the schema may let a model think aloud first, or put its JSON in a fence.
pub fn read(output: &str) -> Result<Proposal, String> {
    let output = match output.split_once("</think>") {
        Some((thoughts, rest)) if !thoughts.trim_start().starts_with('{') => rest,
        _ => output,
    };
    let json = output
        .trim()
        .trim_start_matches("```json")
        .trim_matches('`');
    serde_json::from_str(json).map_err(|error| {
        format!(
            "the output is not a whole turn in the schema: {}",
            shorten(&error.to_string(), BRIEF)
        )
    })
}
