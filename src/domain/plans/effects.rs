//! What each of a proposal's effects does to a plan.

use super::{
    Asked, Claim, Deferral, Document, Item, ItemState, LAUNCH, Nature, NoteKind, Plan, Question,
    Requirement, Settled, limits,
    proposal::{Effect, NewItem, Research},
    prose, refuse,
};
use crate::domain::{Authority, DecisionId, Refusal, Settings, text};

/// Besides the plan's sources, these may make a claim in a conflict.
const OTHER_SOURCES: [&str; 2] = ["owner", "recommendation"];
/// Stands for a question's decision until that is stored.
const NOT_YET_STORED: DecisionId = DecisionId(0);

impl Plan {
    /// Returns the question that the effect raises, if it raises one.
    pub(super) fn apply(
        &mut self,
        effect: Effect,
        settings: &Settings,
    ) -> Result<Option<Question>, Refusal> {
        let mut raised = None;
        match effect {
            Effect::Ask(ask) => raised = Some(self.ask(ask, settings)?),
            Effect::Infer(infer) => raised = Some(self.infer(infer, settings)?),
            Effect::Reopen { item, why } => {
                let key = self.settled_key(&item)?;
                self.reopen(&key, &prose("why", &text::one_line(&why), limits::NOTE)?);
            }
            Effect::SuggestResearch(research) => {
                raised = Some(self.suggest_research(research, settings)?);
            }
            Effect::AddItem(item) => self.add_proposed_item(item, settings)?,
            Effect::Defer { item, gate, risk } => self.defer(&item, &gate, &risk)?,
            Effect::Conflict { item, claims } => self.note_conflict(&item, &claims)?,
            Effect::Note { kind, text } => self.add_proposed_note(kind, &text)?,
            Effect::CloseNote { number } => self.close_note(number)?,
            Effect::Artifact { name, text } => self.draft_artifact(&name, &text)?,
            // These are taken up once all the others have been applied.
            Effect::ReadAnswer(_) | Effect::DeclareReady => {}
        }
        if let Some(question) = &raised {
            self.anticipate(question);
        }
        Ok(raised)
    }

    /// Moves the plan on as storing the question will, so that later effects are judged by that.
    pub(super) fn anticipate(&mut self, question: &Question) {
        match question.inference(self.created_at) {
            Some(resolution) => {
                let settled = Settled {
                    decision: NOT_YET_STORED,
                    resolution,
                    reason: None,
                };
                self.settle(question.key(), settled);
            }
            None => self.open_question(Asked::of(&question.request, NOT_YET_STORED)),
        }
    }

    fn add_proposed_item(&mut self, item: NewItem, settings: &Settings) -> Result<(), Refusal> {
        if item.authority == Authority::Policy && settings.policy.is_empty() {
            return refuse("this team has no policy group, so use `owner`");
        }
        let requirement = Requirement {
            key: item.key,
            title: item.title,
            authority: item.authority,
            impact: item.impact,
            nature: item.nature,
            depends_on: item.depends_on,
            ..Requirement::default()
        };
        let required = item.required && item.nature != Nature::Research;
        self.add_item(requirement)?.required = required;
        Ok(())
    }

    fn suggest_research(
        &mut self,
        research: Research,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        let item = self.add_item(Requirement {
            key: research.key,
            title: research.title,
            nature: Nature::Research,
            authority: Authority::Owner,
            ..Requirement::default()
        })?;
        let risk = prose("risk_if_skipped", &research.risk_if_skipped, limits::NOTE)?;
        item.risk_if_skipped = Some(risk.clone());
        let item = item.clone();
        self.offer_research(&item, &research.why, risk, settings)
    }

    /// Adds an optional item to the gate that is being worked on. It may be deferred to any gate.
    pub(super) fn add_item(&mut self, requirement: Requirement) -> Result<&mut Item, Refusal> {
        let contents = &mut self.contents;
        let known: Vec<&str> = contents.items.iter().map(Item::key).collect();
        let mut requirement = requirement.checked(&known)?;
        requirement.defer_until = contents.gates.last().cloned();
        let item = Item {
            required: false,
            from_profile: false,
            ..Item::new(requirement, contents.current_gate().unwrap_or(LAUNCH))
        };
        contents.items.push(item);
        Ok(contents.items.last_mut().expect("just added"))
    }

    fn add_proposed_note(&mut self, kind: NoteKind, text: &str) -> Result<(), Refusal> {
        if self.contents.notes.len() >= limits::NOTES {
            return refuse(format!(
                "the plan is at its limit of {} notes",
                limits::NOTES
            ));
        }
        self.contents
            .add_note(kind, prose("text", text, limits::NOTE)?);
        Ok(())
    }

    fn close_note(&mut self, number: usize) -> Result<(), Refusal> {
        let notes = &mut self.contents.notes;
        match notes.iter_mut().find(|note| note.number == number) {
            Some(note) if note.open && note.kind != NoteKind::Risk => {
                note.open = false;
                Ok(())
            }
            _ => refuse(format!(
                "invalid transition: note {number} is not an open finding or question; \
                 a risk stays on the record"
            )),
        }
    }

    fn draft_artifact(&mut self, name: &str, text: &str) -> Result<(), Refusal> {
        let draft = Document {
            name: prose("name", &text::one_line(name), limits::TITLE)?,
            text: prose("text", text, limits::ARTIFACT)?,
        };
        let artifacts = &mut self.contents.artifacts;
        artifacts.retain(|other| other.name != draft.name);
        if artifacts.len() >= limits::ARTIFACTS {
            return refuse(format!(
                "the plan is at its limit of {} artifacts",
                limits::ARTIFACTS
            ));
        }
        artifacts.push(draft);
        Ok(())
    }

    pub(super) fn defer(&mut self, named: &str, gate: &str, risk: &str) -> Result<(), Refusal> {
        let deferral = Deferral {
            gate: text::slug(gate),
            risk: prose("risk", risk, limits::NOTE)?,
        };
        let item = self.known(named)?;
        let key = item.key().to_owned();
        let state = item.state;
        if !matches!(
            state,
            ItemState::Unresolved | ItemState::Asked | ItemState::Deferred
        ) {
            return refuse(format!(
                "invalid transition: `{key}` is {state}, so it cannot be deferred"
            ));
        }
        let contents = &self.contents;
        let target = contents.position(&deferral.gate);
        let last = item.requirement.defer_until.as_ref().unwrap_or(&item.gate);
        if target > contents.position(last) {
            return refuse(format!(
                "a deferral past its gate: `{key}` must be settled by `{last}`"
            ));
        }
        if target <= contents.position(contents.current_gate().unwrap_or(LAUNCH)) {
            let gates = contents.gates.join(", ");
            return refuse(format!(
                "defer to a gate after the current one; the gates are {gates}"
            ));
        }
        self.drop_question_about(&key);
        let item = self.contents.item_mut(&key).expect("found above");
        item.state = ItemState::Deferred;
        item.deferral = Some(deferral);
        Ok(())
    }

    fn note_conflict(&mut self, named: &str, claims: &[Claim]) -> Result<(), Refusal> {
        let key = self.known(named)?.key().to_owned();
        let claims = self.checked_claims(claims)?;
        let item = self.contents.item_mut(&key).expect("found above");
        let is_known = |new: &Claim| item.conflict.iter().any(|old| old.source == new.source);
        if item.conflict_resolved && claims.iter().all(is_known) {
            return refuse(format!(
                "invalid transition: a person has resolved that conflict over `{key}`"
            ));
        }
        item.conflict = claims;
        item.conflict_resolved = false;
        Ok(())
    }

    /// The claims, each with its source spelled as the plan spells it.
    fn checked_claims(&self, claims: &[Claim]) -> Result<Vec<Claim>, Refusal> {
        let documents = self
            .contents
            .sources
            .iter()
            .map(|source| source.name.as_str());
        let sources: Vec<&str> = documents.chain(OTHER_SOURCES).collect();
        let mut checked = Vec::new();
        for claim in claims {
            let named = claim.source.trim();
            let Some(&source) = sources.iter().find(|source| text::same(source, named)) else {
                return refuse(format!(
                    "a claim's source must be one of: {}",
                    sources.join(", ")
                ));
            };
            checked.push(Claim {
                source: source.to_owned(),
                says: prose("says", &claim.says, limits::NOTE)?,
            });
        }
        if !(2..=sources.len()).contains(&checked.len()) {
            return refuse(
                "a conflict needs at least two claims, and at most one from each source",
            );
        }
        Ok(checked)
    }
}
