//! Removing what one person wrote, and the copies that were made of it.
//!
//! Their words are copied into past rounds, events, memories, plans and hints, always under the same
//! field names. So this walks stored JSON, and does not name each type that may hold them.

use std::collections::HashSet;

use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{Decision, Learning, Principal, Standing, State};

const ERASED: &str = "[erased]";

pub struct Erasure {
    person: String,
    /// The decisions that they asked, or wrote an answer or a note to.
    decisions: HashSet<String>,
    asked: HashSet<String>,
    /// Each answer and note, with the decision that it is in. Others may have written in its other rounds.
    written: HashSet<(String, String)>,
    answers: HashSet<String>,
    learnings: HashSet<String>,
}

fn is_among(value: &Value, set: &HashSet<String>) -> bool {
    value.as_str().is_some_and(|text| set.contains(text))
}

fn blank(object: &mut Value, field: &str) {
    if object[field].is_string() {
        object[field] = ERASED.into();
    }
}

fn has_lost_its_answer(holder: &Value) -> bool {
    holder["resolution"]["custom"] == ERASED
}

impl Learning {
    pub fn erased(self) -> Self {
        Self {
            sentence: ERASED.to_owned(),
            status: Standing::Dismissed,
            answer: None,
            subject: None,
            ..self
        }
    }
}

impl Erasure {
    pub fn of(person: &Principal) -> Self {
        let none = HashSet::new;
        Self {
            person: person.to_string(),
            decisions: none(),
            asked: none(),
            written: HashSet::new(),
            answers: none(),
            learnings: none(),
        }
    }

    /// Every decision must be noted before any learning, and all of them before anything is erased.
    pub fn note(&mut self, decision: &Decision) {
        if self.is_the_asker(decision) {
            self.asked.insert(decision.id.to_string());
            self.decisions.insert(decision.id.to_string());
        }
        for resolution in decision
            .trail
            .rounds
            .iter()
            .flat_map(|past| &past.resolution)
            .chain(&decision.resolution)
        {
            let source = resolution
                .recalled_from
                .map(|id| id.to_string())
                .unwrap_or_default();
            for text in [&resolution.custom, &resolution.note].into_iter().flatten() {
                if resolution.by.as_ref() == Some(&self.person)
                    || self.written.contains(&(source.clone(), text.clone()))
                {
                    self.decisions.insert(decision.id.to_string());
                    self.written.insert((decision.id.to_string(), text.clone()));
                    self.answers
                        .extend(resolution.custom.clone().filter(|custom| custom == text));
                }
            }
        }
    }

    /// For a copy of an answer from the decision `source`, where whoever made it a rule may stand as its author.
    fn blank_if_copied(&self, resolution: &mut Value, source: &Value) {
        for field in ["custom", "note"] {
            let copy = source.as_str().zip(resolution[field].as_str());
            if copy.is_some_and(|(source, text)| {
                self.written.contains(&(source.to_owned(), text.to_owned()))
            }) {
                blank(resolution, field);
            }
        }
    }

    /// Returns whether it is theirs, or made of their words.
    pub fn note_learning(&mut self, learning: &Learning) -> bool {
        // An erasure that was cut short may have left copies of one that is erased already.
        let is_theirs = learning.sentence == ERASED
            || learning.added_by.as_ref() == Some(&self.person)
            || learning
                .answer
                .as_ref()
                .is_some_and(|answer| self.answers.contains(answer))
            || learning
                .evidence
                .iter()
                .any(|it| self.asked.contains(&it.decision.to_string()));
        self.learnings
            .extend(is_theirs.then(|| learning.id.to_string()));
        is_theirs
    }

    /// All of such a decision is their words, and no pipeline waits for it, so it is deleted.
    pub fn is_the_asker(&self, decision: &Decision) -> bool {
        decision
            .asked_by
            .person()
            .is_some_and(|asker| asker.to_string() == self.person)
    }

    /// A decision that loses its answer is cancelled, so that no pipeline ever takes the mark for one.
    pub fn decision(&self, decision: &Decision) -> serde_json::Result<Decision> {
        let (trail, resolution) = (
            self.typed(&decision.trail)?,
            self.typed(&decision.resolution)?,
        );
        let mut erased = Decision {
            trail,
            resolution,
            ..decision.clone()
        };
        if erased
            .resolution
            .take_if(|it| it.custom.as_deref() == Some(ERASED))
            .is_some()
        {
            (erased.state, erased.cancelled_by) = (State::Cancelled, Some("erasure".to_owned()));
        }
        Ok(erased)
    }

    fn typed<T: Serialize + DeserializeOwned>(&self, value: &T) -> serde_json::Result<T> {
        let mut json = serde_json::to_value(value)?;
        self.walk(&mut json);
        serde_json::from_value(json)
    }

    /// Any other stored record. None if nothing of it should remain.
    pub fn document(&self, mut json: Value) -> Option<Value> {
        // Only a memory names a decision at its top.
        let source = json["decision"].clone();
        json.get_mut("resolution")
            .into_iter()
            .for_each(|resolution| self.blank_if_copied(resolution, &source));
        self.walk(&mut json);
        let was_theirs = json["data"]["asked_by"] == self.person || is_among(&source, &self.asked);
        // Neither memory nor an event may give the mark as an answer.
        (!was_theirs && !has_lost_its_answer(&json) && !has_lost_its_answer(&json["data"]))
            .then_some(json)
    }

    fn walk(&self, json: &mut Value) {
        let had_a_note = json["resolution"]["note"].is_string();
        match json {
            Value::Array(items) => return items.iter_mut().for_each(|item| self.walk(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.walk(field));
                self.drop_copies(fields);
            }
            _ => return,
        }
        self.blank_if_copied(json, &json["recalled_from"].clone());
        if json["by"] == self.person {
            ["custom", "note", "text"]
                .into_iter()
                .for_each(|field| blank(json, field));
        }
        if json["by"] == self.person && json["by_name"].is_string() {
            json["by_name"] = Value::Null;
        }
        if json["started_by"] == self.person {
            blank(json, "goal");
        }
        if had_a_note && json["resolution"]["note"] == ERASED {
            blank(json, "reason");
        }
        if has_lost_its_answer(&json["answer"]) {
            (json["answer"], json["state"]) = (Value::Null, "unresolved".into());
        }
        if is_among(&json["id"], &self.learnings) && json["sentence"].is_string() {
            (json["sentence"], json["status"]) = (ERASED.into(), "dismissed".into());
            (json["answer"], json["subject"]) = (Value::Null, Value::Null);
        }
    }

    fn drop_copies(&self, fields: &mut Map<String, Value>) {
        fields.retain(|name, value| {
            match (name.as_str(), value) {
                ("similar", Value::Array(hints)) => {
                    hints.retain(|hint| !is_among(&hint["id"], &self.decisions))
                }
                ("habits", Value::Array(habits)) => {
                    habits.retain(|it| !is_among(&it["learning"], &self.learnings))
                }
                ("learnings", Value::Array(listed)) => {
                    listed.retain(|it| !is_among(&it[0], &self.learnings))
                }
                ("planned", Value::Object(answers)) => {
                    answers.retain(|_, settled| !has_lost_its_answer(settled))
                }
                ("failed", Value::Object(topics)) => topics
                    .values_mut()
                    .filter_map(Value::as_array_mut)
                    .for_each(|all| all.retain(|it| !is_among(it, &self.answers))),
                ("asked_again", Value::String(why)) => {
                    return why
                        .split(' ')
                        .next()
                        .is_none_or(|id| !self.decisions.contains(id));
                }
                _ => {}
            }
            true
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::{LearningId, Lesson, Timestamp};

    #[test]
    fn a_second_run_still_knows_a_learning_that_the_first_erased() {
        let lesson = Lesson {
            sentence: "Prefer SQLite".to_owned(),
            ..Lesson::default()
        };
        let learning =
            Learning::added(LearningId(1), lesson, "slack:U2", Timestamp::UNIX_EPOCH).unwrap();
        let mut erasure = Erasure::of(&"slack:U1".parse().unwrap());
        assert!(!erasure.note_learning(&learning));
        assert!(erasure.note_learning(&learning.erased()));
    }
}
