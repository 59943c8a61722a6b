//! A tap in chat that would release a pipeline. It is stored at once, and counts only once the team's
//! wait for Undo has passed. Until then the decision is open, and nothing else may answer it.

use serde::{Deserialize, Serialize};

use super::{
    Answer, Decision, Resolution, Source, Status, Transition, Vote, command::Draft, event::Events,
};
use crate::domain::{DecisionId, Person, Refusal, Timestamp};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tap {
    /// Random, and the same for all that one press did, so that one Undo takes it all back.
    pub mark: String,
    /// The decision that was tapped. The others on its card hold a copy of the tap.
    pub on: DecisionId,
    pub by: Person,
    pub intent: Intent,
    /// What it will record.
    pub resolution: Resolution,
    pub counts_at: Timestamp,
}

/// What a tap is to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Intent {
    Answer(Answer),
    Vote(Vote),
    AllowForRun,
    JustDecide,
}

impl Decision {
    pub fn tap(&self) -> Option<&Tap> {
        self.tap.as_deref()
    }

    /// The name of whoever tapped, for someone who came second.
    pub fn tapper(&self) -> String {
        let name = self.tap().and_then(|tap| tap.by.display_name());
        name.unwrap_or_else(|| "an owner".to_owned())
    }

    /// Whether it is open, and nobody has tapped an answer.
    pub fn needs_an_answer(&self) -> bool {
        self.is_open() && self.tap.is_none()
    }

    /// A copy with the answer that its tap will give it. It is for showing to people.
    pub fn as_if_counted(&self) -> Self {
        let mut counted = self.clone();
        if let Some(tap) = counted.tap.take() {
            counted.status = Status::Resolved {
                at: tap.resolution.at,
                resolution: Box::new(tap.resolution),
            };
        }
        counted
    }

    pub(super) fn require_untapped(&self) -> Result<(), Refusal> {
        if self.tap.is_some() {
            return Err(Refusal::Tapped(Box::new(self.clone())));
        }
        Ok(())
    }
}

impl Draft<'_> {
    /// What settles nothing, such as the first of two approvals, is done at once.
    pub fn tap(&mut self, round: u32, intent: Intent, mark: &str) -> Result<(), Refusal> {
        let wait = self.settings.undo_wait();
        let Some(person) = self.author.person() else {
            return self.act_on(round, intent);
        };
        // A plan's answer releases no pipeline, and the planner could drop its question in the wait.
        if wait.is_zero() || self.decision.plan().is_some() {
            return self.act_on(round, intent);
        }
        let mut trial = self.trial();
        trial.act_on(round, intent.clone())?;
        match trial.decision.resolution() {
            Some(resolution) if self.decision.is_open() => {
                self.decision.tap = Some(Box::new(Tap {
                    mark: mark.to_owned(),
                    on: self.decision.id,
                    by: person.clone(),
                    intent,
                    resolution: resolution.clone(),
                    counts_at: self.now + wait,
                }));
                self.record(Transition::Tapped);
            }
            _ => *self = trial,
        }
        Ok(())
    }

    /// The author is whoever tapped. If the team's rules no longer allow their answer, it is asked on.
    pub fn count_tap(&mut self) -> Result<(), Refusal> {
        let Some(tap) = self.take_authors_tap()? else {
            return Ok(());
        };
        let mut trial = self.trial();
        // This is a copy, whose original has been withdrawn since.
        if tap.on != self.decision.id {
            trial.events.mark_as_followers();
        }
        // A joiner takes only its precedent's answer, and never the option itself.
        let is_a_joiners_copy = self.decision.is_joiner() && tap.on != self.decision.id;
        let has_counted = !is_a_joiners_copy
            && trial.act_on(self.decision.round, tap.intent).is_ok()
            && trial.decision != self.decision;
        if has_counted {
            *self = trial;
        } else {
            self.reopen_after_tap();
        }
        Ok(())
    }

    pub fn undo(&mut self) -> Result<(), Refusal> {
        if self.take_authors_tap()?.is_some() {
            self.reopen_after_tap();
        }
        Ok(())
    }

    /// Holds it too, if the leader's tap would settle it, so that no deadline or second answer comes between.
    pub fn follow_tap(&mut self, leader: &Decision) {
        let Some(tap) = &leader.tap else {
            return;
        };
        let would_follow =
            self.decision.is_joiner() || self.shared_answer(&leader.as_if_counted()).is_some();
        if self.decision.needs_an_answer()
            && tap.resolution.source == Source::Person
            && !leader.is_joiner()
            && would_follow
        {
            self.decision.tap = Some(tap.clone());
            self.record(Transition::Tapped);
        }
    }

    pub fn follow_undo(&mut self, leader: &Decision) {
        if self
            .decision
            .tap
            .take_if(|tap| tap.on == leader.id)
            .is_some()
        {
            self.reopen_after_tap();
        }
    }

    fn act_on(&mut self, round: u32, intent: Intent) -> Result<(), Refusal> {
        let round = Some(round);
        match intent {
            Intent::Answer(answer) => self.answer(round, answer),
            Intent::Vote(vote) => self.vote(round, vote),
            Intent::AllowForRun => self.allow_for_run(round),
            Intent::JustDecide => {
                self.just_decide();
                Ok(())
            }
        }
    }

    /// A draft of the decision as it stands, with no events yet.
    fn trial(&self) -> Self {
        Self {
            decision: self.decision.clone(),
            events: Events::of(&self.decision),
            ..*self
        }
    }

    fn take_authors_tap(&mut self) -> Result<Option<Box<Tap>>, Refusal> {
        let author = self.author.person().map(|person| &person.id);
        match &self.decision.tap {
            Some(tap) if author != Some(&tap.by.id) => Err(Refusal::Forbidden(
                "Only the person who answered can undo that.".to_owned(),
            )),
            _ => Ok(self.decision.tap.take()),
        }
    }

    /// A deadline that fell in the wait leaves the person a moment for the tap that they meant.
    fn reopen_after_tap(&mut self) {
        let soonest = self.now + self.settings.undo_wait();
        if let Some(deadline) = &mut self.decision.timer.deadline_at {
            *deadline = soonest.max(*deadline);
        }
        self.record(Transition::Undone);
    }
}
