//! The ids of buttons and forms. An id holds all that is needed, so any copy of a card works at any time.

use super::{
    plan::Move,
    queue::{QueueFilter, Spot, Stars},
};
use crate::domain::{Decision, DecisionId, Delay, LearningId, Scope, plans::PlanId, words};

/// What a button or a form does. It fits in 100 characters, and grants nothing: each use is authorised afresh.
#[derive(Clone, Debug, PartialEq)]
pub enum ButtonId {
    /// Does something to a decision.
    Act {
        target: Target,
        action: Action,
        location: Location,
    },
    /// Lists the commands.
    Help,
    /// Opens a private view.
    Go(View),
    /// `first` is the batch's first member.
    Batch {
        first: Target,
        step: Step,
    },
    /// Opens, and submits, the form with which a person asks.
    Ask {
        team: String,
    },
    /// Takes the ★ of the choices that are ticked.
    AcceptStars(Stars),
    /// Has the decision's run take each ★. `seen` stands for the choices that the person was told of.
    JustDecide {
        target: Target,
        seen: String,
    },
    /// Takes back the taps with this mark. `target` is one of their decisions.
    Undo {
        target: Target,
        mark: String,
    },
    /// Uses what the person wrote in the decision's thread, which is kept under the tag.
    Written {
        target: Target,
        tag: String,
        is_answer: bool,
    },
    /// Opens, and submits, one of the forms of the settings.
    Settings {
        team: String,
        part: SettingsPart,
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
    /// Acts on the asker whose folded cards the message with this tag stands for.
    Fold {
        tag: String,
        action: FoldAction,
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
    /// On the decision's card, or in a private list. The person's queue continues here afterwards.
    List(Spot),
    /// On the decision as it was opened in private. The next in the queue is opened afterwards.
    Opened(Spot),
    /// On another posted message, such as a digest, which must not be taken for the decision's card.
    Elsewhere,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// A round's options never change, so a number names one exactly. An option's id might not fit in a button.
    Pick(usize),
    Custom,
    Discuss,
    /// Only asks whether to.
    JustDecide,
    Later(Delay),
    AskColleague,
    Reopen,
    Overrule,
    All,
    Approve,
    RequestChanges,
    Amend,
    /// Warns first, if that would clear colleagues' approvals.
    EditDirectly,
    EditAnyway,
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
    Skip {
        index: usize,
        round: u32,
    },
    /// Opens, and submits, the form for an answer in the person's own words.
    Custom {
        index: usize,
        round: u32,
    },
    /// The form for all the answers at once, which only the cards of version 0.1.0 open.
    Type,
    Confirm(String),
}

/// Something that a person looks at in private. Pages count from 0.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Pending(Spot),
    /// The first in the queue, opened.
    Next(Option<QueueFilter>),
    /// The names by which the queue can be filtered.
    Filters,
    Stars(Stars),
    Decision {
        target: Target,
        spot: Spot,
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
    /// The parts of a digest that are a tap away.
    Section { Automatic = "automatic", Decided = "decided", Attention = "attention", Figures = "figures" }
}

words! {
    SettingsPart { Times = "times", Answers = "answers", People = "people", Mine = "mine" }
}

words! {
    FoldAction { Pause = "pause", Resume = "resume", OfferToWithdraw = "offer", Withdraw = "withdraw" }
}

impl View {
    pub const QUEUE: Self = Self::Pending(Spot::START);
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
    pub const CARD: Self = Self::List(Spot::START);

    /// Where the person's queue continues.
    pub fn spot(self) -> Spot {
        match self {
            Self::List(spot) | Self::Opened(spot) => spot,
            Self::Elsewhere => Spot::START,
        }
    }
}
