//! Which earlier decisions are precedents for a request, and when it may name one as the same.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::wording::telling_words;
use crate::domain::{
    Authority, Category, Decision, DecisionId, Kind, Memory, Owner, Refusal, Request, Resolution,
    Scope, Settings, Source, text,
};

/// A question with fewer telling letters than this, options included, says nothing by itself.
const FEWEST_LETTERS: usize = 6;
/// Words that only say whether to go on.
const FILLERS: [&str; 8] = [
    "abort", "cancel", "first", "not", "now", "stop", "wait", "yet",
];
/// The length at which a hint's question and its answer are cut.
const HINT_LENGTH: usize = 160;

/// An earlier decision, with what the record says about it.
#[derive(Clone, Debug)]
pub struct Precedent {
    pub decision: Decision,
    /// What the slots of its request hold.
    pub memories: Vec<Memory>,
    /// Whether a person has said that it is the same as the new request, or that it is not.
    pub is_same: Option<bool>,
}

/// A past decision that resembles a new one. It settles nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Hint {
    pub id: DecisionId,
    pub question: String,
    pub answer: String,
}

/// A precedent's question and its answer, word for word.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    pub question: String,
    pub answer: String,
    /// Whether the answer is in the person's own words, and no option.
    pub is_custom: bool,
}

impl Request {
    /// Whether the question and its options say what is decided, as "Proceed?" does not.
    pub fn has_a_subject(&self) -> bool {
        let mut words = telling_words(&self.question);
        for part in self
            .options
            .iter()
            .map(|option| &option.label)
            .chain(&self.key)
        {
            words.extend(telling_words(part));
        }
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        words.iter().map(|word| word.chars().count()).sum::<usize>() >= FEWEST_LETTERS
    }

    /// Whether it may be a precedent for requests that name no project, or another one.
    pub fn is_beyond_project(&self) -> bool {
        self.project.is_none() || self.scope == Some(Scope::Team)
    }

    /// Why it can be on neither side of a `same_as`, if that is so.
    pub fn why_no_precedent(&self) -> Option<&'static str> {
        if self.kind == Kind::Approval {
            Some("an approval")
        } else if self.category == Category::ToolInstallation {
            Some("an installation")
        } else if self.authority == Authority::Policy {
            Some("a `policy` choice")
        } else if self.authority == Authority::Owner && !self.assumed_authority {
            Some("an `owner` choice")
        } else if !self.is_reversible() {
            Some("irreversible")
        } else if self.options.iter().any(|option| option.command.is_some()) {
            Some("a choice of a command to run")
        } else if !self.attachments.is_empty() {
            Some("a choice with attachments")
        } else if self.scope == Some(Scope::None) {
            Some("of the scope `none`")
        } else if !self.has_a_subject() {
            Some("a bare question, which does not say what it is about")
        } else {
            None
        }
    }
}

impl Decision {
    /// The decision that a request in this one's words should be shown: itself, or the precedent
    /// that it named. None if there is no such decision.
    pub fn leads_to(&self) -> Option<DecisionId> {
        // A plan's answers are drafts, and a batch's card takes no joiners.
        if self.is_approval() || self.plan().is_some() || self.request().scope == Some(Scope::None)
        {
            return None;
        }
        match self.resolution() {
            Some(given) if given.source == Source::Person => Some(self.id()),
            Some(given) if given.source == Source::Precedent => given.recalled_from,
            None if self.is_open() && self.batch().is_none() => {
                Some(self.joined().unwrap_or(self.id()))
            }
            _ => None,
        }
    }

    /// Whether a list that has the other decision gains nothing from this one.
    pub fn is_repeat_of(&self, listed: &Decision) -> bool {
        let ours = self.request();
        let theirs = listed.request();
        let is_on_its_card =
            self.asked_as() == listed.asked_as() && !self.is_joiner() && !listed.is_joiner();
        let is_asked_alike = self.is_open() == listed.is_open()
            && ours.project == theirs.project
            && ours.seen() == theirs.seen();
        is_on_its_card || is_asked_alike
    }

    /// Its answer as a request that named it gets it. That is never a bare label, since "Yes" to one
    /// question may be "No" to the other.
    pub(in crate::domain) fn quoted(&self, named: DecisionId) -> Option<Resolution> {
        let given = self.resolution()?;
        let request = self.request();
        let mut answer = given.text().to_owned();
        if let [id] = given.options.as_slice()
            && let Some((_, option)) = request.by_id(id)
            && let Some(description) = &option.description
        {
            answer += &format!(" ({description})");
        }
        let question = &request.question;
        Some(Resolution {
            custom: Some(format!(
                "{named} asked “{question}” The answer was: {answer}"
            )),
            precedent: Some(Box::new(Quote {
                question: question.clone(),
                answer: given.text().to_owned(),
                is_custom: given.custom.is_some(),
            })),
            note: given.note.clone(),
            by_name: given.by_name.clone(),
            recalled_from: Some(named),
            ..Resolution::of(None, Source::Precedent, given.by.as_deref(), given.at)
        })
    }
}

impl Hint {
    /// None unless a person answered the decision.
    pub fn of(decision: &Decision) -> Option<Self> {
        let resolution = decision.resolution()?;
        if resolution.source != Source::Person {
            return None;
        }
        let brief = |whole: &str| text::shorten(&text::one_line(whole), HINT_LENGTH);
        Some(Self {
            id: decision.id(),
            question: brief(&decision.request().question),
            answer: brief(resolution.text()),
        })
    }
}

impl Precedent {
    /// Whether the request's card may mention it. That is so even if its answer has been forgotten.
    pub fn is_related_to(&self, request: &Request) -> bool {
        self.require_relation(request).is_ok()
    }

    /// Whether it is worth showing to whoever asks the request.
    pub fn bears_on(&self, request: &Request) -> bool {
        self.is_related_to(request) && self.still_stands()
    }

    /// Refuses unless the request, which the team's rules have raised, may name it in `same_as`.
    pub fn admit(&self, request: &Request, settings: &Settings) -> Result<(), Refusal> {
        let id = self.decision.id();
        let refuse = |why: String| Refusal::invalid("same_as", format!("{why}; ask without it"));
        if let Some(why) = request.why_no_precedent() {
            return Err(refuse(format!("this request is {why}")));
        }
        if let Some(why) = settings.raised(self.decision.request()).why_no_precedent() {
            return Err(refuse(format!("{id} is {why}")));
        }
        self.require_relation(request).map_err(refuse)?;
        if !self.still_stands() {
            return Err(refuse(format!(
                "the answer to {id} has been forgotten or replaced"
            )));
        }
        if !self.is_from_those_asked(request, settings) {
            return Err(refuse(format!(
                "{id} was put to other people than this request is"
            )));
        }
        Ok(())
    }

    /// Whether the request would share its card, or recall its answer, even without naming it.
    pub fn serves_unnamed(&self, request: &Request, settings: &Settings) -> bool {
        if self.decision.is_open() {
            return request.fits_card_of(self.decision.request());
        }
        let slots = request.slots();
        self.memories.iter().any(|memory| {
            slots.contains(&memory.slot)
                && memory.is_a_persons()
                && memory.fits_lead_in_of(request)
                && memory.recall(request, None, settings).is_ok()
        })
    }

    fn require_relation(&self, request: &Request) -> Result<(), String> {
        let decision = &self.decision;
        let id = decision.id();
        if decision.request().project != request.project && !self.is_team_wide() {
            return Err(format!("{id} is another project's"));
        }
        if decision.leads_to() != Some(id) {
            let what = match decision.resolution() {
                _ if decision.plan().is_some() => "a plan's".to_owned(),
                Some(_) => "settled, but not by a person's answer to it".to_owned(),
                None if decision.is_open() => "open on a card that cannot be joined".to_owned(),
                None => decision.state().to_string(),
            };
            return Err(format!("{id} is {what}"));
        }
        if self.is_same == Some(false) {
            return Err(format!("a person has said that {id} is another decision"));
        }
        Ok(())
    }

    /// Whether its answer is one to tell an agent that starts work.
    pub fn is_for_a_briefing(&self, settings: &Settings) -> bool {
        let request = settings.raised(self.decision.request());
        // These are asked each time, so no agent may be led to act on an earlier answer.
        if !request.is_reversible() || request.authority == Authority::Policy {
            return false;
        }
        let is_a_rule = |memory: &Memory| memory.is_rule_from(&self.decision);
        (request.scope != Some(Scope::Run) || self.memories.iter().any(is_a_rule))
            && request.has_a_subject()
    }

    fn is_team_wide(&self) -> bool {
        let is_team_rule = |memory: &Memory| {
            memory.slot.scope == Scope::Team && memory.decision == self.decision.id()
        };
        self.decision.request().scope == Some(Scope::Team) || self.memories.iter().any(is_team_rule)
    }

    /// An answer under a key stands for as long as it is remembered.
    fn still_stands(&self) -> bool {
        let request = self.decision.request();
        let Some(given) = self.decision.resolution() else {
            return true;
        };
        let holds_it = |memory: &Memory| {
            memory.is_a_persons() && memory.resolution.answers().eq(given.answers())
        };
        request.key.is_none() || request.slots().is_empty() || self.memories.iter().any(holds_it)
    }

    fn is_from_those_asked(&self, request: &Request, settings: &Settings) -> bool {
        let asked = settings.asked(request);
        let Some(given) = self.decision.resolution() else {
            let on_card = settings.asked(self.decision.request());
            return on_card.iter().all(|owner| asked.contains(owner));
        };
        let Some(person) = given.by.as_ref().and_then(|by| by.parse().ok()) else {
            // A token that may answer stands for the owners, unless the request names some.
            return request.owners.is_empty();
        };
        // Which group they were in is not kept, so each that could answer must still be asked.
        let could_answer = self.decision.could_answer();
        asked.contains(&Owner::Named(person))
            || could_answer.iter().all(|owner| asked.contains(owner))
    }
}
