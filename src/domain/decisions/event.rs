//! What `open` and `apply` return, and the only thing from which a decision is stored.

use super::Decision;
use crate::domain::Timestamp;

/// What happened to a decision.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Transition {
    Asked,
    Resolved,
    Expired,
    Cancelled,
    Superseded,
    Overruled,
    /// The pipeline reported that the answer worked.
    Succeeded,
    /// The pipeline reported that the answer failed, which opened a new round.
    Failed,
    Revised,
    /// Someone approved or began to edit, and the approval is still open.
    Voted,
    Revoked,
    /// A rejection was taken back.
    Reopened,
    /// Someone answered in chat, and can still undo that.
    Tapped,
    /// The tap does not count after all.
    Undone,
    Assigned,
    Discussed,
    Replied,
    /// The asker has not replied to a person's question, and is asked again.
    Chased,
    /// It still has not, so the clock runs again.
    HoldEnded,
    Reminded,
    Snoozed,
    /// The person with this one of its snoozes is to be reminded.
    SnoozeEnded {
        index: usize,
    },
    /// Its card was shown, which started its clock.
    Shown,
    PickedUp,
    /// Someone picked an option in a batch, and has yet to confirm.
    Picked,
    WaiterJoined,
    WaiterLeft,
    /// The team's settings changed who may answer it, or how many must approve.
    RulesChanged,
    /// The team's channels changed, so its cards may have to move.
    Rerouted,
    /// It left a shared card, which no longer stands for it.
    MovedToOwnCard,
    /// It left a shared card for the new card of another that left.
    MovedToOtherCard,
    /// Whether the card that it joined has shown its agent has changed, or its own card got a joiner.
    Listed,
    /// Its agent has gone or come back, or was answered at the keyboard after all; or its run
    /// has finished.
    AgentMoved,
    StandingGiven,
    StandingRevoked,
    /// A person's words were removed from it.
    Erased,
}

/// One transition, with the decision as it stood afterwards.
#[derive(Clone, Debug)]
pub struct Event {
    transition: Transition,
    decision: Decision,
    was_open: bool,
    is_follower: bool,
}

impl Event {
    pub fn transition(&self) -> Transition {
        self.transition
    }

    pub fn decision(&self) -> &Decision {
        &self.decision
    }

    pub fn into_decision(self) -> Decision {
        self.decision
    }

    /// Whether the decision was open before this event.
    pub fn was_open(&self) -> bool {
        self.was_open
    }

    /// Whether it repeats what was done to another decision, such as one on the same card.
    pub fn is_follower(&self) -> bool {
        self.is_follower
    }

    /// Notes that a waiting pipeline gets this answer at once, which spares a second write.
    pub fn hand_to_waiting_pipeline(&mut self, now: Timestamp) {
        if matches!(
            self.transition,
            Transition::Resolved | Transition::StandingGiven
        ) {
            self.decision.picked_up_at.get_or_insert(now);
        }
    }
}

/// Collects the events of one command.
pub(super) struct Events {
    list: Vec<Event>,
    is_open: bool,
    are_followers: bool,
}

impl Events {
    pub fn of_new_decision() -> Self {
        Self {
            list: Vec::new(),
            is_open: false,
            are_followers: false,
        }
    }

    pub fn of(decision: &Decision) -> Self {
        Self {
            is_open: decision.is_open(),
            ..Self::of_new_decision()
        }
    }

    pub fn mark_as_followers(&mut self) {
        self.are_followers = true;
    }

    pub fn record(&mut self, transition: Transition, decision: &Decision) {
        self.list.push(Event {
            transition,
            decision: decision.clone(),
            was_open: self.is_open,
            is_follower: self.are_followers,
        });
        self.is_open = decision.is_open();
    }

    pub fn into_list(self) -> Vec<Event> {
        self.list
    }
}
