//! What a model may propose. A proposal applies whole or not at all.

use serde::Deserialize;

use super::{
    Asked, Claim, Deferral, Document, Impact, Item, ItemState, LAUNCH, Nature, NoteKind, Plan,
    Question, Requirement, limits,
    questions::{Ask, Infer, Reading, Research},
};
use crate::domain::{Authority, DecisionId, Refusal, Settings, text};

const MOST_EFFECTS: usize = 40;
/// Besides the plan's sources, these may stand in a conflict.
const VOICES: [&str; 2] = ["owner", "recommendation"];

#[derive(Clone, Debug, Deserialize)]
pub struct Proposal {
    /// The one that the model reasoned over.
    pub revision: u32,
    pub reply: String,
    pub effects: Vec<Effect>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Effect {
    AddItem {
        key: String,
        title: String,
        authority: Authority,
        impact: Impact,
        nature: Nature,
        depends_on: Vec<String>,
        required: bool,
    },
    Infer(Infer),
    Ask(Ask),
    ReadAnswer(Reading),
    SuggestResearch(Research),
    Defer {
        item: String,
        gate: String,
        risk: String,
    },
    Conflict {
        item: String,
        claims: Vec<Claim>,
    },
    Note {
        kind: NoteKind,
        text: String,
    },
    CloseNote {
        number: usize,
    },
    Artifact {
        name: String,
        text: String,
    },
    DeclareReady,
}

/// A proposal that holds. The questions are still to be stored as decisions, and noted in the plan.
pub struct Accepted {
    pub plan: Plan,
    pub reply: String,
    pub questions: Vec<Question>,
}

/// A model's text, as it may be stored.
pub(super) fn prose(field: &str, written: &str, limit: usize) -> Result<String, Refusal> {
    text::exact(field, &text::safe(written), limit)
}

pub(super) fn refuse<T>(problem: String) -> Result<T, Refusal> {
    Err(Refusal::Conflict(problem))
}

impl Plan {
    /// The error holds every reason, for the model to repair. `has_words` says whether an owner wrote anything for this turn.
    pub fn consider(
        &self,
        proposal: &Proposal,
        has_words: bool,
        settings: &Settings,
    ) -> Result<Accepted, Vec<String>> {
        if proposal.revision != self.revision {
            return Err(vec![format!(
                "stale revision: the plan is at revision {}, not {}",
                self.revision, proposal.revision
            )]);
        }
        if proposal.effects.len() > MOST_EFFECTS {
            return Err(vec![format!(
                "a turn may have at most {MOST_EFFECTS} effects"
            )]);
        }
        let (mut plan, mut questions, mut reasons) = (self.clone(), Vec::new(), Vec::new());
        for (effect, number) in proposal.effects.iter().zip(1..) {
            match plan.apply(effect, has_words, settings) {
                Ok(question) => questions.extend(question),
                Err(refusal) => reasons.push(format!(
                    "effect {number}: {}",
                    text::shorten(&refusal.to_string(), limits::NOTE)
                )),
            }
        }
        let asks_in_prose = proposal.reply.split_whitespace().filter(|word| {
            word.trim_end_matches(['*', '_', '"', '”', ')'])
                .ends_with(['?', '？'])
        });
        if questions.iter().filter(|it| !it.is_inferred).count() > 1 || asks_in_prose.count() > 1 {
            reasons.push(
                "more than one question: ask at most one, and keep questions out of the reply"
                    .to_owned(),
            );
        }
        if questions.iter().any(|it| !it.is_inferred) && plan.question.is_none() {
            reasons.push(
                "invalid transition: an item that this turn asks about cannot also be deferred"
                    .to_owned(),
            );
        }
        let pinned = plan
            .contents
            .available()
            .first()
            .map(|it| it.key())
            .filter(|key| plan.contents.order.iter().any(|it| it == key));
        if let (Some(first), Some(asked), None, false) =
            (pinned, &plan.question, &self.question, has_words)
            && asked.item != first
            && !plan.contents.order.contains(&asked.item)
        {
            reasons.push(format!(
                "out of order: an owner put `{first}` first, so take that up"
            ));
        }
        let reply = prose("reply", &proposal.reply, limits::REPLY)
            .map_err(|refusal| reasons.push(refusal.to_string()));
        if proposal
            .effects
            .iter()
            .any(|it| matches!(it, Effect::DeclareReady))
            && !plan.is_ready()
        {
            let why = plan
                .contents
                .current_gate()
                .map_or("a question is open".to_owned(), |gate| {
                    format!("the gate `{gate}` is not passed")
                });
            reasons.push(format!("the plan is not ready to launch: {why}"));
        }
        if let (true, false, None, Some(now)) = (
            reasons.is_empty(),
            plan.is_ready(),
            &plan.question,
            plan.agenda().now,
        ) {
            reasons.push(format!("no next step: the plan is unfinished and no question is open; take up `{now}`, and go on until you have asked one"));
        }
        match reply {
            Ok(reply) if reasons.is_empty() => Ok(Accepted {
                plan,
                reply,
                questions,
            }),
            _ => Err(reasons),
        }
    }

    fn apply(
        &mut self,
        effect: &Effect,
        has_words: bool,
        settings: &Settings,
    ) -> Result<Option<Question>, Refusal> {
        let question = match effect.clone() {
            Effect::Ask(ask) => self.ask(ask, settings)?,
            Effect::Infer(infer) => self.infer(infer, settings)?,
            Effect::ReadAnswer(_) if !has_words => {
                return refuse(
                    "nobody wrote anything in this turn, so there is no answer to read".to_owned(),
                );
            }
            Effect::ReadAnswer(reading) => self.read_answer(reading, settings)?,
            Effect::SuggestResearch(research) => {
                let requirement = Requirement {
                    key: research.key.clone(),
                    title: research.title.clone(),
                    nature: Nature::Research,
                    authority: Authority::Owner,
                    ..Requirement::default()
                };
                let key = self.add_item(requirement, false)?;
                self.suggest(&key, research, settings)?
            }
            other => return self.record(other, settings).map(|()| None),
        };
        self.expect(&question);
        Ok(Some(question))
    }

    /// Moves the plan on as storing the question will, so that the effects after it are judged against that.
    fn expect(&mut self, question: &Question) {
        let key = question.request.key.clone().unwrap_or_default();
        match question.inference(self.created_at) {
            Some(resolution) => self.settle(
                &key,
                super::Settled {
                    decision: DecisionId(0),
                    resolution,
                    reason: None,
                },
            ),
            None => self.open(Asked::of(&question.request, DecisionId(0))),
        }
    }

    fn record(&mut self, effect: Effect, settings: &Settings) -> Result<(), Refusal> {
        match effect {
            Effect::AddItem {
                authority: Authority::Policy,
                ..
            } if settings.policy.is_empty() => {
                return refuse("this team has no policy group, so use `owner`".to_owned());
            }
            Effect::AddItem {
                key,
                title,
                authority,
                impact,
                nature,
                depends_on,
                required,
            } => {
                let requirement = Requirement {
                    key,
                    title,
                    authority,
                    impact,
                    nature,
                    depends_on,
                    ..Requirement::default()
                };
                self.add_item(requirement, required && nature != Nature::Research)?;
            }
            Effect::Defer { item, gate, risk } => self.defer(
                &item,
                Deferral {
                    gate: text::slug(&gate),
                    risk: prose("risk", &risk, limits::NOTE)?,
                },
            )?,
            Effect::Conflict { item, claims } => self.note_conflict(&item, claims)?,
            Effect::Note { .. } if self.contents.notes.len() >= limits::NOTES => {
                return refuse(format!(
                    "the plan is at its limit of {} notes",
                    limits::NOTES
                ));
            }
            Effect::Note { kind, text } => self
                .contents
                .note(kind, prose("text", &text, limits::NOTE)?),
            Effect::CloseNote { number } => {
                match self
                    .contents
                    .notes
                    .iter_mut()
                    .find(|note| note.number == number && note.open)
                {
                    Some(note) if note.kind != NoteKind::Risk => note.open = false,
                    _ => {
                        return refuse(format!(
                            "invalid transition: note {number} is not an open finding or question; a risk stays on the record"
                        ));
                    }
                }
            }
            Effect::Artifact { name, text } => {
                let draft = Document {
                    name: prose("name", &text::one_line(&name), limits::TITLE)?,
                    text: prose("text", &text, limits::ARTIFACT)?,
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
            }
            _ => {}
        }
        Ok(())
    }

    /// It joins the gate that is being worked on, and may be deferred to any.
    fn add_item(&mut self, requirement: Requirement, required: bool) -> Result<String, Refusal> {
        let contents = &mut self.contents;
        let requirement =
            requirement.checked(&contents.items.iter().map(Item::key).collect::<Vec<_>>())?;
        let (key, defer_until) = (requirement.key.clone(), contents.gates.last().cloned());
        let gate = contents.current_gate().unwrap_or(LAUNCH).to_owned();
        contents.items.push(Item {
            required,
            from_profile: false,
            ..Item::new(
                Requirement {
                    defer_until,
                    ..requirement
                },
                &gate,
            )
        });
        Ok(key)
    }

    pub(super) fn known(&self, key: &str) -> Result<&Item, Refusal> {
        let unknown = || {
            Refusal::invalid(
                "item",
                format!("the plan has no item `{}`", text::shorten(key, limits::KEY)),
            )
        };
        self.contents.item(&text::slug(key)).ok_or_else(unknown)
    }

    fn defer(&mut self, key: &str, deferral: Deferral) -> Result<(), Refusal> {
        let (contents, item) = (&self.contents, self.known(key)?);
        let (key, limit) = (
            item.key().to_owned(),
            item.requirement.defer_until.as_ref().unwrap_or(&item.gate),
        );
        let (target, current) = (
            contents.position(&deferral.gate),
            contents.position(contents.current_gate().unwrap_or(LAUNCH)),
        );
        match item.state {
            ItemState::Unresolved | ItemState::Asked | ItemState::Deferred => {}
            state => {
                return refuse(format!(
                    "invalid transition: `{key}` is {state}, so it cannot be deferred"
                ));
            }
        }
        if target > contents.position(limit) {
            return refuse(format!(
                "a deferral past its gate: `{key}` must be settled by `{limit}`"
            ));
        }
        if target <= current {
            return refuse(format!(
                "defer to a gate after the current one; the gates are {}",
                contents.gates.join(", ")
            ));
        }
        self.question.take_if(|open| open.item == key);
        let item = self.contents.item_mut(&key).expect("found above");
        (item.state, item.deferral) = (ItemState::Deferred, Some(deferral));
        Ok(())
    }

    fn note_conflict(&mut self, key: &str, claims: Vec<Claim>) -> Result<(), Refusal> {
        let key = self.known(key)?.key().to_owned();
        let voices: Vec<&str> = self
            .contents
            .sources
            .iter()
            .map(|it| it.name.as_str())
            .chain(VOICES)
            .collect();
        let check = |claim: &Claim| match voices
            .iter()
            .find(|voice| text::same(voice, claim.source.trim()))
        {
            Some(voice) => Ok(Claim {
                source: (*voice).to_owned(),
                says: prose("says", &claim.says, limits::NOTE)?,
            }),
            None => refuse(format!(
                "a claim's source must be one of: {}",
                voices.join(", ")
            )),
        };
        let claims: Vec<Claim> = claims.iter().map(check).collect::<Result<_, _>>()?;
        if !(2..=voices.len()).contains(&claims.len()) {
            return refuse(
                "a conflict needs at least two claims, and at most one from each source".to_owned(),
            );
        }
        let item = self.contents.item_mut(&key).expect("found above");
        if item.conflict_resolved
            && claims
                .iter()
                .all(|new| item.conflict.iter().any(|old| old.source == new.source))
        {
            return refuse(format!(
                "invalid transition: a person has resolved that conflict over `{key}`"
            ));
        }
        (item.conflict, item.conflict_resolved) = (claims, false);
        Ok(())
    }
}
