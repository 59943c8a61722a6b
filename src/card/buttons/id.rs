//! The ids of buttons and forms. An id holds all that is needed, so any copy of a card works at any time.

use super::plan::Move;
use crate::domain::{Decision, DecisionId, LearningId, Scope, plans::PlanId, words};

/// What a button or a form does. It fits in 100 characters, and grants nothing: each use is authorised afresh.
#[derive(Clone, Debug, PartialEq)]
pub enum ButtonId {
    /// Does something to a decision.
    Act {
        target: Target,
        action: Action,
        location: Location,
    },
    /// Opens a private view.
    Go(View),
    /// `first` is the batch's first member.
    Batch {
        first: Target,
        step: Step,
    },
    /// The form with which a person asks.
    Ask {
        team: String,
    },
    /// Takes the ★ on a digest's choices. `seen` is the fingerprint of the list that the person was
    /// shown. Without it, the button only shows that list.
    Accept {
        tag: String,
        seen: Option<String>,
    },
    /// Makes an answer a rule. Without a scope, the button asks for one.
    Rule {
        target: Target,
        scope: Option<Scope>,
    },
    /// The form that schedules a digest.
    Schedule {
        team: String,
    },
    Plan {
        id: PlanId,
        tag: String,
        step: Move,
    },
    /// The form that adds a learning.
    Learn {
        team: String,
    },
    /// Opens, and submits, the form that sends an agent a message.
    Message {
        team: String,
        agent: String,
    },
    /// Gives the look-alikes the answers that are ticked.
    ConfirmTicks(Ticks),
    /// Forgets what was said of the two decisions.
    Unpair {
        team: String,
        pair: [DecisionId; 2],
    },
    /// Confirms or dismisses a learning.
    Judge {
        team: String,
        id: LearningId,
        is_right: bool,
    },
}

/// One round of one decision.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub id: DecisionId,
    pub round: u32,
    pub tag: String,
    /// On a card that agents may share, the last decision whose agent it lists.
    pub last_listed: Option<DecisionId>,
}

/// Where a button that acts on a decision is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    /// On the decision's card, or in private. The person's queue continues at this page afterwards.
    Page(u32),
    /// On a posted digest, whose message must not be taken for the decision's card.
    Digest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A round's options never change, so a number names one exactly. An option's id might not fit in a button.
    Pick(usize),
    Custom,
    Discuss,
    JustDecide,
    Overrule,
    All,
    Approve,
    RequestChanges,
    EditDirectly,
    Done,
    Reject,
    Revoke,
    AllowForRun,
    AllowForProject {
        hours: u32,
    },
    RevokeStanding,
    SplitOff,
}

/// What a person has ticked in an offer of look-alikes. It travels in the buttons, so nothing is
/// stored until they confirm.
#[derive(Clone, Debug, PartialEq)]
pub struct Ticks {
    pub answered: Target,
    /// Stands for the very questions that were shown.
    pub stamp: String,
    pub list: Vec<(DecisionId, Tick)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tick {
    /// It is left as it is.
    Open,
    Option(usize),
    /// It is another decision than the answered one.
    Different,
}

/// A step of answering a batch. Members count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Shows the member, or with none, whatever is next.
    Show(Option<usize>),
    Pick {
        index: usize,
        round: u32,
        number: usize,
    },
    Type,
    Confirm(String),
}

/// Something that a person looks at in private. Pages count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Pending {
        page: u32,
    },
    Decision {
        target: Target,
        page: u32,
    },
    Log {
        words: String,
        page: u32,
    },
    Digest {
        tag: String,
        section: Section,
        page: u32,
    },
    Learnings {
        page: u32,
    },
    Agents {
        page: u32,
    },
    /// The standing approvals.
    Allowed {
        page: u32,
    },
    /// Those that have joined the decision's card by naming it.
    Joiners {
        target: Target,
        page: u32,
    },
    LookAlikes(Ticks),
    Pairings {
        page: u32,
    },
}

words! {
    /// The parts of a digest that can be paged through.
    Section { Automatic = "automatic", Decided = "decided", Attention = "attention" }
}

impl ButtonId {
    /// The id of a button or form that acts on the decision's present round.
    pub(in crate::card) fn act(decision: &Decision, action: Action, location: Location) -> Self {
        Self::Act {
            target: Target::of(decision),
            action,
            location,
        }
    }
}

impl Target {
    pub fn of(decision: &Decision) -> Self {
        Self {
            id: decision.id(),
            round: decision.round(),
            tag: decision.tag().to_owned(),
            last_listed: None,
        }
    }
}

impl Location {
    /// A card has no page, so the queue would continue from its start.
    pub const CARD: Self = Self::Page(0);

    /// The page at which the person's queue continues.
    pub fn page(self) -> u32 {
        match self {
            Self::Page(page) => page,
            Self::Digest => 0,
        }
    }
}
