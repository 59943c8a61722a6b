//! The planner's questions and inferences, as ordinary requests.

use std::ops::RangeInclusive;

use super::{
    Impact, Item, ItemState, Plan, Style, limits,
    proposal::{Advice, Ask, Infer, Offer},
    prose, refuse,
};
use crate::domain::{
    Authority, ChoiceOption, Confidence, Deadline, Grouping, Recommendation, Refusal, Request,
    Resolution, Scope, Settings, Timestamp, plans::PlanId, text,
};

/// The id of the option that declines a piece of research.
pub(super) const SKIP: &str = "skip";
pub(super) const SKIP_LABEL: &str = "Skip it";
/// How many alternatives a recommendation needs in expert mode.
const ALTERNATIVES: RangeInclusive<usize> = 2..=4;

#[derive(Clone, Debug)]
pub struct Question {
    pub request: Request,
    /// Whether the planner settles it, with its first option. Otherwise it gets a card.
    pub is_inferred: bool,
    /// Whether its first option is a recommendation to accept.
    pub is_review: bool,
    /// Whether the team's memory may answer it. It may not where a person wants a fresh look.
    may_recall: bool,
}

impl Question {
    /// The key of its item.
    pub fn key(&self) -> &str {
        self.request.key.as_deref().unwrap_or_default()
    }

    pub(super) fn asked_afresh(self) -> Self {
        Self {
            may_recall: false,
            ..self
        }
    }

    pub fn grouping(&self, plan: PlanId) -> Grouping {
        Grouping::OfPlan {
            plan,
            is_review: self.is_review,
            is_inferred: self.is_inferred,
            may_recall: self.may_recall,
        }
    }

    /// The planner's own answer, if it settles the question.
    pub fn inference(&self, now: Timestamp) -> Option<Resolution> {
        if !self.is_inferred {
            return None;
        }
        Some(Resolution::inferred(&self.request, now))
    }

    /// Whether the planner would have settled it with this option.
    pub fn infers(&self, resolution: &Resolution) -> bool {
        self.is_inferred && resolution.number == Some(1)
    }
}

impl Offer {
    fn option(&self) -> Result<ChoiceOption, Refusal> {
        text::within("consequence", &self.consequence, limits::NOTE)?;
        Ok(ChoiceOption {
            description: Some(self.consequence.clone()),
            ..ChoiceOption::labelled(&self.label)
        })
    }
}

impl Advice {
    fn recommendation(&self) -> Result<Recommendation, Refusal> {
        Ok(Recommendation {
            option: self.label.clone(),
            rationale: None,
            confidence: Some(self.confidence),
            basis: Some(prose("basis", &self.basis, limits::NOTE)?),
            consequences: Some(prose("consequences", &self.consequences, limits::NOTE)?),
            would_change: Some(prose("would_change", &self.would_change, limits::NOTE)?),
        })
    }
}

impl Plan {
    pub(super) fn ask(&self, ask: Ask, settings: &Settings) -> Result<Question, Refusal> {
        let item = self.item_to_take_up(&ask.item)?;
        let mut draft = Request {
            question: ask.question,
            ..Request::default()
        };
        for offer in &ask.options {
            draft.options.push(offer.option()?);
        }
        if let Some(advice) = &ask.recommendation {
            draft.recommendation = Some(advice.recommendation()?);
        }
        let question = self.complete(item, draft, settings)?;
        if question.request.authority == Authority::Delegable && !item.is_in_conflict() {
            return refuse(format!(
                "`{}` is delegable, so use `infer`; the application asks where it must",
                item.key()
            ));
        }
        Ok(question)
    }

    /// In simple mode the planner settles the item, unless it is consequential and in doubt.
    /// In expert mode a person reviews it.
    pub(super) fn infer(&self, infer: Infer, settings: &Settings) -> Result<Question, Refusal> {
        let item = self.item_to_take_up(&infer.item)?;
        let advice = &infer.recommendation;
        let recommendation = advice.recommendation()?;
        let mut options = vec![ChoiceOption::labelled(&advice.label)];
        for offer in &infer.alternatives {
            options.push(offer.option()?);
        }
        let draft = Request {
            question: infer.question,
            options,
            recommendation: Some(recommendation),
            ..Request::default()
        };
        let question = self.complete(item, draft, settings)?;
        if question.request.authority != Authority::Delegable {
            return refuse(format!(
                "`{}` has {} authority, so only a person settles it; use `ask`",
                item.key(),
                question.request.authority
            ));
        }
        let is_review = self.contents.mode == Style::Expert;
        if is_review && !ALTERNATIVES.contains(&infer.alternatives.len()) {
            return refuse("in expert mode, a recommendation needs two to four alternatives");
        }
        let is_doubtful =
            advice.confidence == Confidence::Low && item.requirement.impact > Impact::Low;
        // The planner does not settle an item that a person has in front of them, or asked for.
        let needs_a_person = self.contents.has_blocking_conflict(item)
            || item.state == ItemState::Asked
            || self.contents.is_pinned(item.key());
        Ok(Question {
            is_inferred: !is_review && !is_doubtful && !needs_a_person,
            is_review,
            ..question
        })
    }

    /// A card on which the owner accepts a piece of research, adapts it, or takes the risk.
    pub(super) fn offer_research(
        &self,
        item: &Item,
        why: &str,
        risk: String,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let title = item.requirement.title.trim_end_matches(['?', '.']);
        let why = prose("why", why, limits::NOTE)?;
        let skip = ChoiceOption {
            id: SKIP.to_owned(),
            cons: vec![risk],
            ..ChoiceOption::labelled(SKIP_LABEL)
        };
        let draft = Request {
            question: format!("Research this: {title}?"),
            context: Some(format!(
                "{why}\n\nIf you accept, a worker carries it out. To adapt it, press **Custom…** and say how."
            )),
            options: vec![ChoiceOption::labelled("Accept the research"), skip],
            ..Request::default()
        };
        Ok(self.complete(item, draft, settings)?.asked_afresh())
    }

    /// The named item, if it is on the agenda and nothing holds it up.
    fn item_to_take_up(&self, named: &str) -> Result<&Item, Refusal> {
        let item = self.known(named)?;
        let key = item.key();
        if self.contents.is_done(item) || item.state == ItemState::Parked {
            return refuse(format!("invalid transition: `{key}` is {}", item.state));
        }
        if !self.contents.is_wanted(item) {
            return refuse(format!(
                "invalid transition: `{key}` is deferred, or its area is satisfied; leave it"
            ));
        }
        if let Some(blocker) = self.contents.blockers(item).next() {
            return refuse(format!(
                "invalid transition: `{key}` depends on `{}`, which is not settled",
                blocker.key()
            ));
        }
        Ok(item)
    }

    /// Makes a whole request of a draft's wording and options. A team's rule may raise its
    /// authority.
    pub(super) fn complete(
        &self,
        item: &Item,
        draft: Request,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let mut paragraphs = Vec::from_iter(draft.context);
        if item.is_in_conflict() {
            paragraphs.push(describe_conflict(item));
        }
        let request = Request {
            question: draft.question,
            context: Some(paragraphs.join("\n\n")),
            options: draft.options,
            recommendation: draft.recommendation,
            authority: item.requirement.authority,
            key: Some(item.key().to_owned()),
            scope: Some(Scope::Run),
            deadline: Some(Deadline::Never),
            phase: Some(item.gate.clone()),
            agent: Some("planner".to_owned()),
            ..self.place(settings)
        };
        let mut request = request.checked()?;
        settings.raise(&mut request);
        settings.admit(&request)?;
        Ok(Question {
            request,
            is_inferred: false,
            is_review: false,
            may_recall: item.answer.is_none() && !item.is_in_conflict(),
        })
    }
}

fn describe_conflict(item: &Item) -> String {
    let mut lines = vec!["These disagree:".to_owned()];
    for claim in &item.conflict {
        lines.push(format!("- {}: {}", claim.source, claim.says));
    }
    lines.join("\n")
}
