//! What a model is told. It is built from the state and the last few turns, so it does not grow with the interview.

use serde_json::{Value, json};

use super::Conversation;
use crate::domain::{
    Learning, Memory,
    plans::{Item, Plan, Proposal, Turn, TurnEnd},
    text::shorten,
};

pub const RECENT_TURNS: u32 = 4;
const MEMORIES: usize = 30;
const NOTES: usize = 25;
/// The rest are only named.
const WHOLE_ARTIFACTS: usize = 3;
const BRIEF: usize = 300;
const ECHO: usize = 12_000;

fn item(plan: &Plan, item: &Item) -> Value {
    let (terms, contents) = (&item.requirement, &plan.contents);
    let answer = item
        .answer
        .as_ref()
        .map(|it| shorten(it.resolution.text(), BRIEF));
    let holds = item.standing_answer().is_some();
    let conflict = item
        .conflict
        .iter()
        .filter(|_| item.is_in_conflict())
        .map(|it| format!("{}: {}", it.source, shorten(&it.says, BRIEF / 2)));
    let mut shown = json!({
        "key": terms.key, "title": terms.title, "state": item.state, "authority": terms.authority, "impact": terms.impact,
        "gate": item.gate, "required": item.required, "depends_on": terms.depends_on, "defer_until": terms.defer_until,
        "deferred_to": item.deferral.as_ref().map(|it| &it.gate), "priority": (!holds).then(|| contents.priority(item)),
        "answer": answer.as_ref().filter(|_| holds), "earlier_answer": answer.as_ref().filter(|_| !holds),
        "note": item.standing_answer().and_then(|it| it.resolution.note.as_ref()).map(|it| shorten(it, BRIEF)),
        "conflict": conflict.take(4).collect::<Vec<_>>(),
    });
    shown
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !value.is_null() && *value != json!([])));
    shown
}

pub fn conversation(
    plan: &Plan,
    recent: &[Turn],
    memories: &[Memory],
    learnings: &[Learning],
) -> Conversation {
    let contents = &plan.contents;
    let turn = |turn: &Turn| json!({"input": turn.inputs.iter().map(|it| shorten(&it.text, BRIEF)).collect::<Vec<_>>(), "reply": turn.reply});
    let memory = |it: &Memory| json!({"key": it.slot.key, "question": it.question, "answer": shorten(it.resolution.text(), BRIEF)});
    let artifacts = contents.artifacts.iter().rev().enumerate();
    let state = json!({
        "revision": plan.revision, "goal": plan.goal, "mode": contents.mode, "gates": contents.gates,
        "current_gate": contents.current_gate(), "ready": plan.is_ready(), "agenda": plan.agenda(),
        "open_question": plan.question.as_ref().map(|it| json!({"item": it.item, "question": it.question, "options": it.options})),
        "items": contents.items.iter().map(|it| item(plan, it)).collect::<Vec<_>>(),
        "notes": contents.notes.iter().rev().filter(|it| it.open).take(NOTES).collect::<Vec<_>>(),
        "artifacts": artifacts.map(|(age, it)| if age < WHOLE_ARTIFACTS { json!(it) } else { json!({"name": it.name}) }).collect::<Vec<_>>(),
        "sources": contents.sources,
        "memory": memories.iter().take(MEMORIES).map(memory).collect::<Vec<_>>(),
        "learnings": learnings.iter().map(|it| &it.sentence).collect::<Vec<_>>(),
        "recent_turns": recent.iter().filter(|it| it.ended == TurnEnd::Applied).map(turn).collect::<Vec<_>>(),
        "input": plan.inputs.iter().map(|it| &it.text).collect::<Vec<_>>(),
    });
    Conversation {
        system: include_str!("instructions.md"),
        messages: vec![state.to_string()],
    }
}

impl Conversation {
    /// Only the latest refusal is kept, so repairs do not pile up.
    pub fn ask_for_repair(&mut self, output: &str, reasons: &[String]) {
        self.messages.truncate(1);
        self.messages.push(if output.trim().is_empty() {
            "{}".to_owned()
        } else {
            shorten(output, ECHO)
        });
        self.messages.push(format!(
            "That was refused, and none of it applied. Send the whole turn again, mended:\n- {}",
            reasons.join("\n- ")
        ));
    }
}

/// A server that does not enforce the schema may let a model put its JSON in a fence.
pub fn read(output: &str) -> Result<Proposal, String> {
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
