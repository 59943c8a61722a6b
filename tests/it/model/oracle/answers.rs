//! Whoever a resolution names was permitted on that decision, and saw it or its key.

use super::*;

/// An answer that someone gave to the very decision that they had before them.
pub struct Given {
    author: Author,
    /// The decision as they saw it.
    seen: Value,
    option: Value,
}

/// Who addressed which decisions in the step, each as it was shown to them.
pub fn sights<'a>(turn: &Turn<'a>) -> Vec<(Author, &'a Value)> {
    let mut sights = Vec::new();
    for decision in &turn.before.decisions {
        let id = id_of(decision);
        match turn.step {
            Step::Press { card, presses } => {
                for press in presses {
                    let is_target = press.id() == id && press.round() == round_of(decision);
                    if is_target && shows(card, decision) {
                        sights.push((Author::Person(press.person), decision));
                    }
                }
            }
            Step::OverruleInChat {
                person, id: target, ..
            } if target == id => {
                sights.push((Author::Person(*person), decision));
            }
            Step::Call {
                token,
                id: target,
                action: "answer" | "overrule",
                body,
            } if target == id && body["round"] == decision["round"] => {
                sights.push((Author::Token(*token), decision));
            }
            Step::ConfirmBatch { person, batch, .. } if decision["batch"] == *batch => {
                sights.push((Author::Person(*person), decision));
            }
            Step::AnswerBatch { token, batch, .. } if decision["batch"] == *batch => {
                sights.push((Author::Token(*token), decision));
            }
            _ => {}
        }
    }
    sights
}

fn shows(card: &Shown, decision: &Value) -> bool {
    let commands = items(&decision["options"]).map(|option| &option["command"]);
    let mut parts = commands.chain([
        &decision["question"],
        &decision["context"],
        &decision["subject"],
    ]);
    parts.all(|part| card.text.contains(text(part)))
}

/// What a person reads of a choice. A failure moves the ★, which is therefore left out.
fn wording(decision: &Value) -> Value {
    let options: Vec<Value> = items(&decision["options"])
        .map(|option| json!([option["label"], option["command"]]))
        .collect();
    json!([decision["question"], decision["context"], options])
}

fn command<'a>(decision: &'a Value, option: &Value) -> &'a Value {
    let found = items(&decision["options"]).find(|offered| offered["id"] == *option);
    &found.unwrap()["command"]
}

impl Given {
    /// Whether the decision is on the same topic, and within the scope that the author was shown.
    fn reaches(&self, decision: &Value) -> bool {
        let seen = &self.seen;
        if seen["scope"] == "none" || decision["scope"] == "none" || seen["key"] != decision["key"]
        {
            return false;
        }
        seen["run"] == decision["run"] || seen["scope"] == "team" && seen["key"].is_string()
    }

    /// Why an answer that reaches the decision may not be used for it, if it may not.
    fn objection(&self, decision: &Value, authority: Authority) -> Option<Fault> {
        if command(&self.seen, &self.option) != command(decision, &self.option) {
            return Some(Fault::UnseenCommand);
        }
        let key_covers_it = authority == Authority::Delegable && decision["key"].is_string();
        if !key_covers_it && wording(&self.seen) != wording(decision) {
            return Some(Fault::UnseenWording);
        }
        None
    }
}

impl Oracle {
    pub(super) fn check_answers(&mut self, turn: &Turn) {
        let given_earlier = self.given.len();
        let addressed = self.note_given(turn);
        for decision in &turn.after.decisions {
            let Some(resolution) = turn.new_resolution(decision) else {
                continue;
            };
            let source = text(&resolution["source"]);
            self.reach(source);
            let Some(author) = self.people.author(&resolution["by"]) else {
                self.check_automatic(turn, decision, resolution);
                continue;
            };
            self.check_permitted(turn, author, decision);
            match source {
                "person" if addressed.contains(id_of(decision)) => {}
                "person" => {
                    self.reach("an answer reached a sharer");
                    self.check_reuse(author, decision, resolution, given_earlier);
                }
                "memory" => self.check_reuse(author, decision, resolution, 0),
                _ => self.check_just_decided(turn, author, decision),
            }
        }
    }

    /// Notes the answers that were given first-hand, and returns the ids of their decisions.
    fn note_given(&mut self, turn: &Turn) -> BTreeSet<String> {
        let mut addressed = BTreeSet::new();
        for (author, seen) in sights(turn) {
            let decision = turn.after.decision(id_of(seen));
            let Some(resolution) = decision.and_then(|decision| turn.new_resolution(decision))
            else {
                continue;
            };
            if resolution["source"] != "person"
                || self.people.author(&resolution["by"]) != Some(author)
            {
                continue;
            }
            if seen["state"] == "resolved" {
                self.reach("an overrule");
            }
            if matches!(turn.step, Step::ConfirmBatch { .. }) {
                self.reach("a batch was answered");
            }
            addressed.insert(id_of(seen).to_owned());
            self.given.push(Given {
                author,
                seen: seen.clone(),
                option: resolution["option"].clone(),
            });
        }
        addressed
    }

    /// Checks an answer that was shared or recalled against those given from the index `since` on.
    fn check_reuse(&mut self, author: Author, decision: &Value, resolution: &Value, since: usize) {
        let authority = self.team.authority(decision);
        let mut fault = Fault::NeverGiven;
        let mut explanation = format!(
            "names {author:?}, who gave no such answer under this key and scope: {resolution}"
        );
        for given in &self.given[since..] {
            let is_same_answer = given.author == author && given.option == resolution["option"];
            if !is_same_answer || is_approval(decision) || !given.reaches(decision) {
                continue;
            }
            let Some(objection) = given.objection(decision, authority) else {
                return;
            };
            fault = objection;
            explanation = format!(
                "this {authority:?} choice, with the key {}, reads {}. It took the answer of \
                 {author:?} (source {}), who saw {}: {}",
                decision["key"],
                wording(decision),
                resolution["source"],
                id_of(&given.seen),
                wording(&given.seen)
            );
        }
        self.report(fault, id_of(decision), explanation);
    }

    /// "Just decide" is a rule whose reach is its run's delegable choices.
    fn check_just_decided(&mut self, turn: &Turn, author: Author, decision: &Value) {
        let id = id_of(decision);
        if runs::just_decided(turn) != Some((author, text(&decision["run"]))) {
            let explanation =
                format!("names {author:?}, who did not say \"just decide\" for its run");
            self.report(Fault::NeverGiven, id, explanation);
        }
        if self.team.authority(decision) != Authority::Delegable {
            let explanation = "is not delegable, and \"just decide\" settled it".to_owned();
            self.report(Fault::NeedsAPerson, id, explanation);
        }
    }
}
