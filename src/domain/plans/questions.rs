//! The planner's questions and inferences as ordinary requests, and what their answers do to the plan.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    Asked, Impact, Item, ItemState, Nature, NoteKind, Plan, Settled, Stage, Style,
    effects::{prose, refuse},
    limits,
};
use crate::domain::{
    self, Authority, ChoiceOption, Confidence, Deadline, Decision, DecisionId, Recommendation,
    Refusal, Request, Resolution, Scope, Settings, Source, Timestamp, text,
};

const SKIP: &str = "skip";
const ALTERNATIVES: std::ops::RangeInclusive<usize> = 2..=4;

#[derive(Clone, Debug, Deserialize)]
pub struct Offer {
    pub label: String,
    pub consequence: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Advice {
    pub label: String,
    pub confidence: Confidence,
    pub basis: String,
    pub consequences: String,
    pub would_change: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Ask {
    pub item: String,
    pub question: String,
    pub options: Vec<Offer>,
    pub recommendation: Option<Advice>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Infer {
    pub item: String,
    pub question: String,
    pub recommendation: Advice,
    pub alternatives: Vec<Offer>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Reading {
    pub item: String,
    pub answer: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Research {
    pub key: String,
    pub title: String,
    pub why: String,
    pub risk_if_skipped: String,
}

#[derive(Clone, Debug)]
pub struct Question {
    pub request: Request,
    /// Whether the planner settles it, with its first option. Otherwise it gets a card.
    pub is_inferred: bool,
    /// Whether its first option is a recommendation to accept.
    pub is_review: bool,
    /// Whether the team's memory may answer it. It may not where a person wants it thought about afresh.
    pub may_recall: bool,
}

impl Question {
    pub fn inference(&self, now: Timestamp) -> Option<Resolution> {
        self.is_inferred
            .then(|| Resolution::of(self.request.numbered().next(), Source::Planner, None, now))
    }
}

impl Asked {
    pub fn of(request: &Request, decision: DecisionId) -> Self {
        let options = request
            .options
            .iter()
            .map(|choice| choice.label.clone())
            .collect();
        Self {
            item: request.key.clone().unwrap_or_default(),
            decision,
            question: request.question.clone(),
            options,
        }
    }
}

impl Offer {
    fn choice(&self) -> Result<ChoiceOption, Refusal> {
        text::within("consequence", &self.consequence, limits::NOTE)?;
        Ok(ChoiceOption {
            description: Some(self.consequence.clone()),
            ..ChoiceOption::labelled(&self.label)
        })
    }
}

impl Advice {
    fn recommendation(&self) -> Result<Recommendation, Refusal> {
        let part = |field: &str, written: &str| prose(field, written, limits::NOTE).map(Some);
        Ok(Recommendation {
            option: self.label.clone(),
            rationale: None,
            confidence: Some(self.confidence),
            basis: part("basis", &self.basis)?,
            consequences: part("consequences", &self.consequences)?,
            would_change: part("would_change", &self.would_change)?,
        })
    }
}

impl Plan {
    /// Completes a request for the item. A team's rule may raise its authority.
    fn question(
        &self,
        item: &Item,
        request: Request,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let claims = item
            .conflict
            .iter()
            .filter(|_| item.is_in_conflict())
            .map(|claim| format!("\n- {}: {}", claim.source, claim.says));
        let conflict = item
            .is_in_conflict()
            .then(|| format!("These disagree:{}", claims.collect::<String>()));
        let mut request = Request {
            context: Some(
                request
                    .context
                    .into_iter()
                    .chain(conflict)
                    .collect::<Vec<_>>()
                    .join("\n\n"),
            ),
            authority: item.requirement.authority,
            key: Some(item.key().to_owned()),
            scope: Some(Scope::Run),
            deadline: Some(Deadline::Never),
            project: self.project.clone(),
            run: Some(self.run.clone()),
            phase: Some(item.gate.clone()),
            agent: Some("planner".to_owned()),
            channel: self
                .channel
                .clone()
                .filter(|channel| settings.channel_ref(channel).is_some()),
            thread: true,
            ..request
        }
        .checked()?;
        settings.raise(&mut request);
        settings.admit(&request)?;
        Ok(Question {
            request,
            is_inferred: false,
            is_review: false,
            may_recall: item.answer.is_none() && !item.is_in_conflict(),
        })
    }

    /// The item, if it is on the agenda and nothing holds it up.
    fn open_item(&self, key: &str) -> Result<&Item, Refusal> {
        let (contents, item) = (&self.contents, self.known(key)?);
        let key = item.key();
        match contents.blockers(item).next() {
            _ if contents.is_done(item) || item.state == ItemState::Parked => {
                refuse(format!("invalid transition: `{key}` is {}", item.state))
            }
            _ if !contents.is_wanted(item) => refuse(format!(
                "invalid transition: `{key}` is deferred, or its area is satisfied; leave it"
            )),
            Some(blocker) => refuse(format!(
                "invalid transition: `{key}` depends on `{}`, which is not settled",
                blocker.key()
            )),
            None => Ok(item),
        }
    }

    pub(super) fn ask(&self, ask: Ask, settings: &Settings) -> Result<Question, Refusal> {
        let item = self.open_item(&ask.item)?;
        let options = ask
            .options
            .iter()
            .map(Offer::choice)
            .collect::<Result<_, _>>()?;
        let recommendation = ask
            .recommendation
            .as_ref()
            .map(Advice::recommendation)
            .transpose()?;
        let question = self.question(
            item,
            Request {
                question: ask.question,
                options,
                recommendation,
                ..Request::default()
            },
            settings,
        )?;
        if question.request.authority == Authority::Delegable && !item.is_in_conflict() {
            return refuse(format!(
                "`{}` is delegable, so use `infer`; the application asks where it must",
                item.key()
            ));
        }
        Ok(question)
    }

    /// In simple mode the planner settles it, unless it is consequential and in doubt. In expert mode a person reviews it.
    pub(super) fn infer(&self, infer: Infer, settings: &Settings) -> Result<Question, Refusal> {
        let (item, advice) = (self.open_item(&infer.item)?, &infer.recommendation);
        let options = [Ok(ChoiceOption::labelled(&advice.label))]
            .into_iter()
            .chain(infer.alternatives.iter().map(Offer::choice));
        let (options, recommendation) = (
            options.collect::<Result<_, _>>()?,
            Some(advice.recommendation()?),
        );
        let question = self.question(
            item,
            Request {
                question: infer.question,
                options,
                recommendation,
                ..Request::default()
            },
            settings,
        )?;
        if question.request.authority != Authority::Delegable {
            return refuse(format!(
                "`{}` has {} authority, so only a person settles it; use `ask`",
                item.key(),
                question.request.authority
            ));
        }
        let is_review = self.contents.mode == Style::Expert;
        if is_review && !ALTERNATIVES.contains(&infer.alternatives.len()) {
            return refuse(
                "in expert mode, a recommendation needs two to four alternatives".to_owned(),
            );
        }
        let is_doubtful =
            advice.confidence == Confidence::Low && item.requirement.impact > Impact::Low;
        // Nor is an item settled behind the back of someone who has it in front of them, or who asked for it.
        let needs_a_person = item.is_in_conflict() && self.contents.matters(item)
            || item.state == ItemState::Asked
            || self.contents.order.iter().any(|key| key == item.key());
        Ok(Question {
            is_inferred: !is_review && !is_doubtful && !needs_a_person,
            is_review,
            ..question
        })
    }

    /// A card on which the owner confirms what their words were taken to mean. The open question's options stay on it.
    pub(super) fn read_answer(
        &self,
        Reading { item, answer }: Reading,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let (item, answer) = (self.known(&item)?, text::one_line(&answer));
        let open = self
            .question
            .as_ref()
            .filter(|open| open.item == item.key());
        let others = open
            .iter()
            .flat_map(|open| &open.options)
            .filter(|label| !text::same(label, &answer));
        let id = |label: &str| {
            if item.requirement.nature == Nature::Research && label.starts_with("Skip") {
                SKIP.to_owned()
            } else {
                String::new()
            }
        };
        let request = Request {
            question: open.map_or(item.requirement.title.clone(), |open| open.question.clone()),
            context: Some(
                "Option 1 is how the planner reads what you wrote. Nothing is decided until you choose.".to_owned(),
            ),
            options: [&answer]
                .into_iter()
                .chain(others)
                .take(domain::limits::OPTIONS)
                .map(|label| ChoiceOption { id: id(label), ..ChoiceOption::labelled(label) })
                .collect(),
            ..Request::default()
        };
        Ok(Question {
            may_recall: false,
            ..self.question(item, request, settings)?
        })
    }

    pub(super) fn suggest(
        &mut self,
        key: &str,
        research: Research,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let risk = prose("risk_if_skipped", &research.risk_if_skipped, limits::NOTE)?;
        let item = self.contents.item_mut(key).expect("just added");
        item.risk_if_skipped = Some(risk.clone());
        let request = Request {
            question: format!(
                "Research this: {}?",
                item.requirement.title.trim_end_matches(['?', '.'])
            ),
            context: Some(format!(
                "{}\n\nTo adapt it, give your own answer.",
                prose("why", &research.why, limits::NOTE)?
            )),
            options: vec![
                ChoiceOption::labelled("Accept the research"),
                ChoiceOption {
                    id: SKIP.to_owned(),
                    cons: vec![risk],
                    ..ChoiceOption::labelled("Skip it")
                },
            ],
            ..Request::default()
        };
        Ok(Question {
            may_recall: false,
            ..self.question(self.known(key)?, request, settings)?
        })
    }

    /// Makes this the one open question.
    pub(super) fn open(&mut self, asked: Asked) {
        self.close_question(ItemState::Unresolved);
        if let Some(item) = self
            .contents
            .item_mut(&asked.item)
            .filter(|item| item.standing_answer().is_none())
        {
            item.state = ItemState::Asked;
        }
        self.question = Some(asked);
    }

    pub(super) fn close_question(&mut self, left_as: ItemState) {
        let item = self
            .question
            .take()
            .and_then(|open| self.contents.item_mut(&open.item));
        item.filter(|item| item.state == ItemState::Asked)
            .into_iter()
            .for_each(|item| item.state = left_as);
    }

    /// Puts the stored decision in the place of the answer that was expected of it.
    pub fn record_answer(&mut self, key: &str, settled: Settled) {
        match self.contents.item_mut(key).filter(|item| {
            item.standing_answer()
                .is_some_and(|it| it.resolution.text() == settled.resolution.text())
        }) {
            Some(item) => (item.state, item.answer) = (settled.state(), Some(settled)),
            None => self.settle(key, settled),
        }
    }

    /// Whether a question of this turn is still wanted, which it is not if memory has changed what it rests on.
    pub fn still_expects(&mut self, question: &Question) -> bool {
        let item = question
            .request
            .key
            .as_ref()
            .and_then(|key| self.contents.item_mut(key));
        match item.filter(|_| question.is_inferred) {
            Some(item) if item.standing_answer().is_none() => {
                item.answer = None;
                false
            }
            Some(_) => true,
            None => self.question.is_some(),
        }
    }

    /// Whether an item's answer is this decision's.
    pub fn rests_on(&self, decision: DecisionId) -> bool {
        self.contents
            .items
            .iter()
            .filter_map(Item::standing_answer)
            .any(|it| it.decision == decision)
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

    /// Launching withdraws any question of research, and ends the interview.
    pub fn freeze(&mut self) {
        (self.question, self.working) = (None, false);
    }

    pub(super) fn settle(&mut self, key: &str, settled: Settled) {
        self.question.take_if(|open| open.item == key);
        let Some(item) = self.contents.item_mut(key) else {
            return;
        };
        let has_changed = item
            .answer
            .as_ref()
            .is_some_and(|old| old.resolution.text() != settled.resolution.text());
        let skipped = item
            .risk_if_skipped
            .clone()
            .filter(|_| settled.resolution.option.as_deref() == Some(SKIP));
        let skipped =
            skipped.map(|risk| format!("Research skipped ({}): {risk}", item.requirement.title));
        item.conflict_resolved |=
            !item.conflict.is_empty() && settled.resolution.source == Source::Person;
        item.state = if item.state == ItemState::Retained {
            item.state
        } else {
            settled.state()
        };
        (item.answer, item.deferral) = (Some(settled), None);
        self.contents.order.retain(|pinned| pinned != key);
        skipped
            .into_iter()
            .for_each(|risk| self.contents.note(NoteKind::Risk, risk));
        if has_changed {
            self.reopen_dependants(key);
        }
    }

    /// Reopens what rests on the item, and nothing else.
    pub(super) fn reopen_dependants(&mut self, key: &str) {
        let mut changed = vec![key.to_owned()];
        while let Some(key) = changed.pop() {
            for item in self
                .contents
                .items
                .iter_mut()
                .filter(|item| item.requirement.depends_on.contains(&key))
            {
                if matches!(
                    item.state,
                    ItemState::Accepted | ItemState::Inferred | ItemState::Asked
                ) {
                    item.state = ItemState::Unresolved;
                    self.question.take_if(|open| open.item == item.key());
                    changed.push(item.key().to_owned());
                } else if item.state == ItemState::Retained && item.answer.take().is_some() {
                    changed.push(item.key().to_owned());
                }
            }
        }
    }

    /// Takes the end of one of its decisions: an answer, an overrule or a withdrawal. A launched plan is frozen.
    pub fn take(&mut self, decision: &Decision) {
        let key = decision.request().key.as_deref().unwrap_or_default();
        let is_open = self
            .question
            .as_ref()
            .is_some_and(|open| open.decision == decision.id());
        match Settled::of(decision) {
            _ if self.state == Stage::Launched || !is_open && !self.rests_on(decision.id()) => {
                return;
            }
            Some(settled) => self.settle(key, settled),
            None if is_open => self.close_question(ItemState::Parked),
            None => return,
        }
        // What was confirmed is no longer what would start.
        if self.state == Stage::Scheduled {
            (self.state, self.launch) = (Stage::Planning, None);
        }
        self.wake();
    }
}

impl Settled {
    pub fn of(decision: &Decision) -> Option<Self> {
        let resolution = decision.resolution()?.clone();
        let advice = decision
            .request()
            .recommendation
            .as_ref()
            .filter(|it| resolution.option.as_ref() == Some(&it.option));
        let reason = resolution.note.clone().or_else(|| advice?.basis.clone());
        Some(Self {
            decision: decision.id(),
            resolution,
            reason,
        })
    }
}
