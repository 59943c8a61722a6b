//! What the answers to the planner's questions do to the plan.

use std::collections::BTreeMap;

use super::{
    Asked, Item, ItemState, NoteKind, Plan, Question, Settled, Stage, questions::SKIP,
    readings::SEVERAL,
};
use crate::domain::{Decision, DecisionId, Source};

impl Plan {
    /// Takes the end of one of the plan's decisions: an answer, an overrule or a withdrawal.
    pub fn take(&mut self, decision: &Decision) {
        let id = decision.id();
        let is_the_question = self
            .question
            .as_ref()
            .is_some_and(|open| open.decision == id);
        if self.state == Stage::Launched || !(is_the_question || self.rests_on(id)) {
            return;
        }
        let key = decision.request().key.as_deref().unwrap_or_default();
        match Settled::of(decision) {
            Some(settled) if key == SEVERAL => self.settle_several(&settled),
            Some(settled) => self.settle(key, settled),
            None if is_the_question => self.close_question(ItemState::Parked),
            None => return,
        }
        // What was confirmed is no longer what would start.
        if self.state == Stage::Scheduled {
            self.call_off_launch(Stage::Planning);
        }
        self.wake();
    }

    /// Makes this the one open question.
    pub(super) fn open_question(&mut self, asked: Asked) {
        self.close_question(ItemState::Unresolved);
        if let Some(item) = self.contents.item_mut(&asked.item)
            && item.standing_answer().is_none()
        {
            item.state = ItemState::Asked;
        }
        self.question = Some(asked);
    }

    /// Ends the open question without an answer, and leaves its item in the given state.
    fn close_question(&mut self, left_as: ItemState) {
        if let Some(open) = self.question.take()
            && let Some(item) = self.contents.item_mut(&open.item)
            && item.state == ItemState::Asked
        {
            item.state = left_as;
        }
    }

    /// Puts the stored decision in the place of the answer that was anticipated for it.
    pub fn record_answer(&mut self, key: &str, settled: Settled) {
        if let Some(item) = self.contents.item_mut(key)
            && let Some(anticipated) = item.standing_answer()
            && anticipated.says_the_same_as(&settled)
        {
            item.state = settled.state();
            item.answer = Some(settled);
        } else {
            self.settle(key, settled);
        }
    }

    /// Whether a question of this turn is still wanted. It is not if memory has just changed an
    /// answer that it rests on, and then the answer that was anticipated for it is dropped.
    pub fn still_expects(&mut self, question: &Question) -> bool {
        if question.is_inferred
            && let Some(item) = self.contents.item_mut(question.key())
        {
            let still_stands = item.standing_answer().is_some();
            if !still_stands {
                item.answer = None;
            }
            return still_stands;
        }
        self.question.is_some()
    }

    /// Whether an item's answer is this decision's.
    pub fn rests_on(&self, decision: DecisionId) -> bool {
        !self.keys_resting_on(decision).is_empty()
    }

    /// The keys of the items whose answer is this decision's.
    pub fn keys_resting_on(&self, decision: DecisionId) -> Vec<String> {
        let answers = self.answers().into_iter();
        answers
            .filter(|(_, settled)| settled.decision == decision)
            .map(|(key, _)| key)
            .collect()
    }

    /// Reopens a settled item and what rests on it. The owner is told `why`.
    pub(super) fn reopen(&mut self, key: &str, why: &str) {
        if let Some(item) = self.contents.item_mut(key)
            && item.standing_answer().is_some()
        {
            item.state = ItemState::Unresolved;
            self.reopened
                .push(format!("{}: {why}", item.requirement.title));
            self.reopen_dependants(key);
        }
    }

    /// What the owner is to be told was reopened, without the items that are settled again.
    pub fn take_reopened(&mut self) -> Vec<String> {
        let mut lines = std::mem::take(&mut self.reopened);
        for item in &self.contents.items {
            if item.standing_answer().is_some() {
                let lead = format!("{}: ", item.requirement.title);
                lines.retain(|line| !line.starts_with(&lead));
            }
        }
        lines
    }

    /// The answers that its run holds, by key.
    pub fn answers(&self) -> BTreeMap<String, Settled> {
        self.contents
            .items
            .iter()
            .filter_map(|item| Some((item.key().to_owned(), item.standing_answer()?.clone())))
            .collect()
    }

    /// The keys whose answers fall if this one changes.
    pub fn resting_on(&self, key: &str) -> Vec<String> {
        let mut changed = self.clone();
        changed.reopen_dependants(key);
        let left = changed.answers();
        self.answers()
            .into_keys()
            .filter(|key| !left.contains_key(key))
            .collect()
    }

    pub(super) fn settle(&mut self, key: &str, settled: Settled) {
        self.drop_question_about(key);
        let Some(item) = self.contents.item_mut(key) else {
            return;
        };
        let has_changed = item
            .answer
            .as_ref()
            .is_some_and(|old| !old.says_the_same_as(&settled));
        let risk_taken = risk_of_skipping(item, &settled);
        if !item.conflict.is_empty() && settled.resolution.source == Source::Person {
            item.conflict_resolved = true;
        }
        let research = item
            .is_research()
            .then(|| settled.resolution.option.as_deref() != Some(SKIP));
        if item.state != ItemState::Retained {
            item.state = settled.state();
        }
        item.answer = Some(settled);
        item.deferral = None;

        self.contents.unpin(key);
        if let Some(is_wanted) = research {
            self.order_research(key, is_wanted);
        }
        if let Some(risk) = risk_taken {
            self.contents.add_note(NoteKind::Risk, risk);
        }
        if has_changed {
            self.reopen_dependants(key);
        }
    }

    /// Reopens what rests on the item, and nothing else.
    pub(super) fn reopen_dependants(&mut self, key: &str) {
        let mut changed = vec![key.to_owned()];
        while let Some(key) = changed.pop() {
            let cause = self
                .contents
                .item(&key)
                .map(|item| item.requirement.title.clone())
                .unwrap_or_default();
            for item in &mut self.contents.items {
                if !item.depends_on(&key) {
                    continue;
                }
                match item.state {
                    ItemState::Accepted | ItemState::Inferred | ItemState::Asked => {
                        if item.state != ItemState::Asked {
                            self.reopened.push(format!(
                                "{}: it depends on “{cause}”",
                                item.requirement.title
                            ));
                        }
                        item.state = ItemState::Unresolved;
                        self.question.take_if(|open| open.item == item.key());
                    }
                    ItemState::Retained if item.answer.is_some() => item.answer = None,
                    _ => continue,
                }
                changed.push(item.key().to_owned());
            }
        }
    }
}

/// The risk to put on record, if the answer is to skip the item's research.
fn risk_of_skipping(item: &Item, settled: &Settled) -> Option<String> {
    if settled.resolution.option.as_deref() != Some(SKIP) {
        return None;
    }
    let risk = item.risk_if_skipped.as_ref()?;
    Some(format!(
        "Research skipped ({}): {risk}",
        item.requirement.title
    ))
}
