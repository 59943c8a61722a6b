//! Remembered answers, and when one may be repeated.

use std::collections::BTreeSet;

use crate::domain::{
    Asker, AskerRun, Author, Availability, Decision, DecisionId, Person, Principal, Refusal,
    Request, Resolution, Scope, Seen, Settings, Slot, Source, Timestamp, TokenId, text,
};

/// How much of an earlier answer a card quotes, in saying why it asks again.
const QUOTED: usize = 80;

#[derive(Clone, Debug, PartialEq)]
pub struct Memory {
    pub slot: Slot,
    pub decision: DecisionId,
    pub question: String,
    pub resolution: Resolution,
    /// The groups that the person was known to be in. None if the answer did not come from chat.
    pub groups: Option<Vec<Principal>>,
    /// What the card showed in the round that was answered. Version 0.1.0 did not store it.
    pub seen: Option<Seen>,
    /// The token that asked. An automatic answer is repeated only to that token.
    pub asked_by: Option<TokenId>,
    /// For an answer that silence took, whose silence it was. It is repeated only to that asker.
    pub silent_asker: Option<String>,
    /// For an agent's question with no key, the fingerprints of the lead-ins that the card showed.
    pub lead_ins: BTreeSet<String>,
}

impl Memory {
    /// The decision's answer, if its request has it kept.
    pub fn of(decision: &Decision, author: &Author) -> Option<Self> {
        let resolution = decision.resolution()?;
        let slot = decision.request().slot_for(resolution.source)?;
        let mut memory = Self::new(slot, decision, resolution.clone(), author);
        if decision.request().depends_on_lead_in() {
            memory
                .lead_ins
                .insert(decision.request().lead_in_fingerprint()?);
        }
        Some(memory)
    }

    /// Has it stand also for the lead-ins of the others on its card, whose answer is `held`.
    pub fn add_lead_ins_of(&mut self, held: &Memory) {
        if held.resolution == self.resolution && held.seen == self.seen {
            self.lead_ins.extend(held.lead_ins.iter().cloned());
        }
    }

    fn new(slot: Slot, decision: &Decision, resolution: Resolution, author: &Author) -> Self {
        let groups = match author.person() {
            Some(person) if resolution.source == Source::Person => Some(person.groups.clone()),
            _ => None,
        };
        let mut silent_asker = None;
        if matches!(resolution.source, Source::Deadline | Source::Defaults)
            && resolution.by.is_none()
        {
            silent_asker = Some(decision.request().asker_fingerprint());
        }
        Self {
            slot,
            silent_asker,
            decision: decision.id(),
            question: decision.request().question.clone(),
            resolution,
            groups,
            seen: Some(decision.request().seen()),
            asked_by: decision.asker().token(),
            lead_ins: BTreeSet::new(),
        }
    }

    /// The decision's answer as a rule for its project or its team, in the author's name.
    /// `round` is the one that the author saw.
    pub fn rule(
        decision: &Decision,
        round: Option<u32>,
        scope: Scope,
        author: &Author,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        let id = decision.id();
        author.may_answer(settings, decision)?;
        if round.is_some_and(|seen| seen != decision.round()) {
            return Err(Refusal::StaleRound {
                id,
                current: decision.round(),
            });
        }
        if decision.is_approval() {
            return Err(Refusal::not_for_approvals("made a rule"));
        }
        let Some(given) = decision.resolution() else {
            let why = format!(
                "{id} is {}, so it has no answer to remember.",
                decision.state()
            );
            return Err(Refusal::Conflict(why));
        };
        if given.source == Source::Precedent {
            let why = format!("{id} only quotes another decision's answer. Make that one a rule.");
            return Err(Refusal::Conflict(why));
        }
        let slot = slot_for_rule(&settings.raised(decision.request()), scope)?;
        let resolution = Resolution {
            source: Source::Person,
            by: Some(author.name()),
            by_name: author.display_name(),
            at: now,
            recalled_from: None,
            ..given.clone()
        };
        Ok(Self::new(slot, decision, resolution, author))
    }

    /// Fills in what version 0.1.0 did not store, from the decision whose card was answered.
    pub fn complete_from(&mut self, shown: &Decision) {
        let past = shown
            .past_rounds()
            .iter()
            .map(|past| (&past.request, past.resolution.as_ref()));
        for (request, resolution) in past.chain([(shown.request(), shown.resolution())]) {
            if request.question == self.question
                && resolution.is_some_and(|given| given.answers().eq(self.resolution.answers()))
            {
                self.seen = Some(request.seen());
            }
        }
        self.asked_by = shown.asker().token();
    }

    pub fn outlives_its_run(&self) -> bool {
        self.slot.scope != Scope::Run
    }

    /// Whether it was made of this decision's answer by [`Memory::rule`].
    pub fn is_rule_from(&self, decision: &Decision) -> bool {
        self.decision == decision.id()
            && self.outlives_its_run()
            && decision.request().slot_for(Source::Person).as_ref() != Some(&self.slot)
    }

    /// An automatic answer replaces a person's only once that has failed, and only for the token
    /// to which the person gave it.
    pub fn may_replace(&self, held: &Memory, decision: &Decision) -> bool {
        if self.is_a_persons() || !held.is_a_persons() {
            return true;
        }
        decision.last_failure().is_some() && self.asked_by == held.asked_by
    }

    pub fn is_a_persons(&self) -> bool {
        self.resolution.source == Source::Person
    }

    /// An automatic answer is repeated only to the token that got it, and only for a delegable choice.
    pub(in crate::domain) fn bears_on(&self, request: &Request, asker: &Asker) -> bool {
        let is_for_the_asker =
            self.is_a_persons() || (request.is_delegable() && self.asked_by == asker.token());
        let is_anothers_silence = self
            .silent_asker
            .as_ref()
            .is_some_and(|silent| *silent != request.asker_fingerprint());
        is_for_the_asker && !is_anothers_silence && self.fits_lead_in_of(request)
    }

    /// A key or a rule holds after any lead-in. Any other answer holds only after those it was given to.
    pub(in crate::domain) fn fits_lead_in_of(&self, request: &Request) -> bool {
        if !request.depends_on_lead_in() {
            return self.lead_ins.is_empty();
        }
        let lead_in = request.lead_in_fingerprint();
        self.is_keyless_rule() || lead_in.is_some_and(|lead_in| self.lead_ins.contains(&lead_in))
    }

    /// For the memory of a request with no key: only a rule outlives its run and has no lead-in.
    fn is_keyless_rule(&self) -> bool {
        self.outlives_its_run() && self.lead_ins.is_empty()
    }

    /// The answer as it applies to this request, or a sentence that says why it does not.
    pub fn recall(
        &self,
        request: &Request,
        run: Option<AskerRun>,
        settings: &Settings,
    ) -> Result<Resolution, String> {
        let earlier = &self.resolution;
        if let Err(why) = self.require_fit(request, run, settings) {
            let answer = text::shorten(&text::one_line(earlier.text()), QUOTED);
            return Err(format!("{} chose “{answer}”, but {why}.", self.decision));
        }
        let first = earlier.options.first().and_then(|id| request.by_id(id));
        let mut recalled = Resolution {
            number: first.map(|(number, _)| number),
            source: Source::Memory,
            recalled_from: Some(self.decision),
            ..earlier.clone()
        };
        // `by` would name whoever switched the defaults on, who did not choose this.
        if !self.is_a_persons() {
            recalled.by = None;
        }
        Ok(recalled)
    }

    fn require_fit(
        &self,
        request: &Request,
        run: Option<AskerRun>,
        settings: &Settings,
    ) -> Result<(), &'static str> {
        let earlier = &self.resolution;
        let mut chosen = Vec::new();
        for id in &earlier.options {
            let (_, option) = request.by_id(id).ok_or("that is no longer offered")?;
            chosen.push(option);
        }
        if chosen.len() > 1 && !request.multiple {
            return Err("that is no longer offered");
        }
        let labels: Vec<&str> = chosen.iter().map(|option| option.label.as_str()).collect();
        if labels.join(", ") != earlier.label.as_deref().unwrap_or_default() {
            return Err("that option has changed");
        }
        if chosen
            .iter()
            .any(|option| option.status != Availability::Available)
        {
            return Err("that is not available now");
        }
        if let Some(run) = run
            && earlier
                .answers()
                .any(|answer| run.has_failed(request, answer))
        {
            return Err("that failed in this run");
        }
        if self.is_a_persons() && !self.is_by_someone_asked(request, settings) {
            return Err("whoever chose it is not among those asked now");
        }
        let is_named = request.key.is_some() || self.is_keyless_rule();
        request.require_covered_by(self.seen.as_ref(), is_named)
    }

    fn is_by_someone_asked(&self, request: &Request, settings: &Settings) -> bool {
        let by = self
            .resolution
            .by
            .as_deref()
            .and_then(|by| by.parse::<Principal>().ok());
        if let (Some(id), Some(groups)) = (&by, &self.groups) {
            let person = Person {
                groups: groups.clone(),
                ..Person::bare(id.clone())
            };
            return settings.permit(request, &person).is_ok();
        }
        // A token that may answer stands for the owners, unless the request names some.
        request.owners.is_empty() || by.is_some_and(|id| request.owners.contains(&id))
    }
}

fn slot_for_rule(request: &Request, scope: Scope) -> Result<Slot, Refusal> {
    let slots = request.slots();
    let problem = if slots.is_empty() {
        "a `policy` choice, or one with the scope `none`, is asked every time"
    } else if !matches!(scope, Scope::Project | Scope::Team) {
        "a rule is for the `project` or the `team`"
    } else if let Some(slot) = slots.into_iter().find(|slot| slot.scope == scope) {
        return Ok(slot);
    } else {
        "that decision names no project"
    };
    Err(Refusal::invalid("scope", problem))
}
