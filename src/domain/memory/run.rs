//! One execution of a pipeline.
//!
//! Several tokens may ask in one run. What a token that may answer sets holds for all of them.
//! What an `ask` token sets, reports or leaves unanswered holds only for its own decisions.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::domain::{
    Author, Caller, Deadline, Decision, DecisionId, Event, Refusal, Request, Role, Settings,
    Source, Timestamp, TokenId, Transition, fingerprint, limits, plans::Settled, text, words,
};

words! {
    #[derive(Default)]
    Mode { #[default] Interactive = "interactive", Express = "express", Replay = "replay" }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub name: String,
    /// The token that first named it. No other `ask` token may change it.
    pub created_by: Option<TokenId>,
    /// When it was created or last set, from which retention counts.
    /// None for a plan's, which is kept with the plan.
    pub set_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    pub for_all: RunSettings,
    /// What holds for the creator's decisions instead, once it has changed anything as an `ask` token.
    pub for_creator: Option<RunSettings>,
    /// Whether someone who may answer told it to take each ★.
    pub just_decide: bool,
    /// The askers for which it takes each ★, because a question of theirs went unanswered.
    pub unanswered: BTreeSet<Silence>,
    /// The answers of the plan that it was launched from, by key.
    pub planned: BTreeMap<String, Settled>,
    /// The topics whose replay entry an owner has overruled.
    pub overruled: BTreeSet<String>,
    pub failures: BTreeSet<Failure>,
    /// The approvals that another run opened, and that this one asked for too.
    pub joined: BTreeSet<DecisionId>,
}

/// How a run answers for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RunSettings {
    pub mode: Mode,
    pub deadline: Option<Deadline>,
    /// Replay's answers, by the slug of a key or of a question.
    pub preferences: BTreeMap<String, Value>,
    /// Whether they apply in any mode, as they were loaded together with one that is not replay.
    pub preferences_always: bool,
    /// Whether a token that may answer loaded them.
    pub preferences_trusted: bool,
    /// Whether an `ask` token was the last to change when they apply.
    pub switched_by_asker: bool,
    /// How often each name that has numbered entries, such as `size#2`, has been replayed.
    pub replays: BTreeMap<String, usize>,
}

/// One of a run's askers, whose question met its deadline. Many agents may share a token.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Silence {
    pub token: TokenId,
    /// See [`Request::asker_fingerprint`].
    pub asker: String,
}

impl Silence {
    pub(in crate::domain) fn of(decision: &Decision) -> Option<Self> {
        Some(Self {
            token: decision.asker().token()?,
            asker: decision.request().asker_fingerprint(),
        })
    }
}

impl Request {
    /// Tells apart the askers that share a token.
    pub(super) fn asker_fingerprint(&self) -> String {
        fingerprint(&(&self.project, &self.agent, &self.session))
    }
}

/// An option's id, or a custom answer, that did not work.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Failure {
    pub topic: String,
    pub answer: String,
    /// The token that it failed for. With none, it counts as failed for all.
    pub token: Option<TokenId>,
}

/// What is given replaces what was there.
#[derive(Debug, Default)]
pub struct RunChange {
    pub mode: Option<Mode>,
    pub preferences: Option<BTreeMap<String, Value>>,
    pub deadline: Option<Deadline>,
    pub just_decide: Option<bool>,
}

impl RunChange {
    /// It is apart from `Run::change`, so that no other write waits while an import is checked.
    pub fn check(&self, caller: &Caller) -> Result<(), Refusal> {
        self.check_role(caller)?;
        for (key, value) in self.preferences.iter().flatten() {
            let field = format!("preferences.{key}");
            text::exact(&field, &format!("{key} {value}"), 2 * limits::ANSWER)?;
        }
        Ok(())
    }

    fn check_role(&self, caller: &Caller) -> Result<(), Refusal> {
        if self.just_decide.is_some() {
            caller.require(Role::Answer)?;
        }
        Ok(())
    }
}

/// A run as it holds for one asker.
#[derive(Clone, Copy)]
pub struct AskerRun<'a> {
    pub(super) run: &'a Run,
    token: Option<TokenId>,
    /// Whether a question of this asker's went unanswered.
    has_lapsed: bool,
}

impl Run {
    pub fn new(name: &str, by: TokenId, now: Timestamp) -> Self {
        Self {
            name: name.to_owned(),
            created_by: Some(by),
            set_at: Some(now),
            ..Self::default()
        }
    }

    /// The run as it holds for whoever asked the decision.
    pub fn for_decision(&self, decision: &Decision) -> AskerRun<'_> {
        let has_lapsed = !self.unanswered.is_empty()
            && Silence::of(decision).is_some_and(|asker| self.unanswered.contains(&asker));
        AskerRun {
            run: self,
            token: decision.asker().token(),
            has_lapsed,
        }
    }

    /// An `ask` token is shown what holds for itself, and anyone else all that has been set.
    pub fn shown_to(&self, author: &Author) -> (&RunSettings, bool) {
        if let Author::Token(caller) = author
            && caller.token.role == Role::Ask
        {
            let token = caller.token.id;
            let run = AskerRun {
                run: self,
                token: Some(token),
                has_lapsed: self.unanswered.iter().any(|asker| asker.token == token),
            };
            return (run.settings(), run.just_decides());
        }
        let settings = self.for_creator.as_ref().unwrap_or(&self.for_all);
        (settings, self.just_decide || !self.unanswered.is_empty())
    }

    pub fn change(
        &mut self,
        change: &RunChange,
        caller: &Caller,
        now: Timestamp,
    ) -> Result<(), Refusal> {
        change.check_role(caller)?;
        caller.may_manage_run(self)?;

        let may_answer = caller.token.role >= Role::Answer;
        if may_answer {
            self.for_all.change(change, may_answer);
        } else if self.for_creator.is_none() {
            self.for_creator = Some(self.for_all.clone());
        }
        if let Some(own) = &mut self.for_creator {
            own.change(change, may_answer);
        }
        if let Some(is_on) = change.just_decide {
            self.set_just_decide(is_on);
        }
        if self.set_at.is_some() {
            self.set_at = Some(now);
        }
        Ok(())
    }

    pub fn switch_just_decide(
        &mut self,
        is_on: bool,
        author: &Author,
        settings: &Settings,
    ) -> Result<(), Refusal> {
        match author {
            Author::Person(person) if !settings.is_owner(person) => {
                return Err(Refusal::NotOwner(settings.owners.clone()));
            }
            Author::Token(caller) => caller.require(Role::Answer)?,
            _ => {}
        }
        self.set_just_decide(is_on);
        Ok(())
    }

    fn set_just_decide(&mut self, is_on: bool) {
        self.just_decide = is_on;
        self.unanswered.clear();
    }

    /// Returns false if it was finished already.
    pub fn finish(
        &mut self,
        author: &Author,
        settings: &Settings,
        now: Timestamp,
    ) -> Result<bool, Refusal> {
        match author {
            Author::Token(caller) => caller.may_manage_run(self)?,
            _ => author.require_owner(settings, "Only an owner may mark a run as finished.")?,
        }
        if self.finished_at.is_some() {
            return Ok(false);
        }
        self.finished_at = Some(now);
        Ok(true)
    }

    /// Whether [`Run::note`] has anything to keep of the event.
    pub fn takes_note_of(event: &Event) -> bool {
        let source = event
            .decision()
            .resolution()
            .map(|resolution| resolution.source);
        match event.transition() {
            Transition::Failed => true,
            Transition::Resolved => source == Some(Source::Replay),
            _ => false,
        }
    }

    /// Keeps that an answer failed, or that a preference was replayed.
    pub fn note(&mut self, event: &Event) {
        let decision = event.decision();
        let token = decision.asker().token();
        if event.transition() == Transition::Failed {
            let tried = decision
                .last_failure()
                .and_then(|past| past.resolution.as_ref());
            for answer in tried.iter().flat_map(|resolution| resolution.answers()) {
                let topic = decision.request().topic();
                self.failures.insert(Failure {
                    topic,
                    answer: answer.clone(),
                    token,
                });
            }
        } else if Self::takes_note_of(event) {
            let settings = match &mut self.for_creator {
                Some(own) if token == self.created_by => own,
                _ => &mut self.for_all,
            };
            settings.note_replay(decision.request());
        }
    }

    /// A decision met the run's or the team's deadline, so its asker is not kept waiting again.
    pub fn note_silence(&mut self, lapsed: &Decision) {
        self.unanswered.extend(Silence::of(lapsed));
    }
}

impl RunSettings {
    fn change(&mut self, change: &RunChange, may_answer: bool) {
        if let Some(mode) = change.mode {
            let always = change.preferences.is_some() && mode != Mode::Replay;
            if may_answer {
                self.switched_by_asker = false;
            } else if mode != self.mode || always != self.preferences_always {
                self.switched_by_asker = true;
            }
            self.mode = mode;
            self.preferences_always = always;
        }
        if let Some(preferences) = &change.preferences {
            self.preferences = preferences
                .iter()
                .map(|(key, value)| (text::slug(key), value.clone()))
                .collect();
            self.replays.clear();
            self.preferences_trusted = may_answer;
            // Whoever loads them into a run that is replaying means them to be replayed.
            if may_answer {
                self.switched_by_asker = false;
            }
        }
        if change.deadline.is_some() {
            self.deadline = change.deadline;
        }
    }
}

impl<'a> AskerRun<'a> {
    pub(super) fn settings(self) -> &'a RunSettings {
        match &self.run.for_creator {
            Some(own) if self.token == self.run.created_by => own,
            _ => &self.run.for_all,
        }
    }

    pub fn name(self) -> &'a str {
        &self.run.name
    }

    pub fn deadline(self) -> Option<Deadline> {
        self.settings().deadline
    }

    pub fn is_replay(self) -> bool {
        self.settings().mode == Mode::Replay
    }

    fn just_decides(self) -> bool {
        self.run.just_decide || self.has_lapsed
    }

    /// What takes a ★ without asking, if anything does.
    pub fn unattended(self) -> Option<Source> {
        match self.settings().mode {
            Mode::Express => Some(Source::Express),
            Mode::Replay => Some(Source::Defaults),
            Mode::Interactive if self.just_decides() => Some(Source::Defaults),
            Mode::Interactive => None,
        }
    }

    pub fn has_failed(self, request: &Request, answer: &str) -> bool {
        self.run.failures.iter().any(|failure| {
            failure.answer == answer
                && (failure.token.is_none() || failure.token == self.token)
                && failure.topic == request.topic()
        })
    }
}
