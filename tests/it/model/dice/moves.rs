//! The kinds of step, and the orders in which they tend to come.

use Move::*;

/// A kind of step. The dice fill in who takes it, on what, and how.
#[derive(Clone, Copy)]
pub enum Move {
    AskChoice,
    AskOwnerChoice,
    AskNearCopy,
    /// Asks the last choice again, in the category that rules are about.
    AskAsArchitecture,
    AskBatch,
    AskApproval,
    /// Asks the last approval again, in any run and with either token.
    JoinApproval,
    Click,
    JustDecide,
    Answer,
    AnswerBatch,
    Overrule,
    Report,
    Revise,
    Discuss,
    Cancel,
    Vote,
    VoteAsBackup,
    Revoke,
    PickUp,
    SetOwnRun,
    SetOwnReplay,
    SetTrustedRun,
    LoadTrustedReplay,
    StopTrustedReplay,
    CancelRun,
    ToggleChoiceRule,
    ToggleApprovalRule,
    DropRules,
    ChangeBackups,
    RestoreBackup,
    ChangeRosters,
    Wait,
    WaitForBackups,
    Restart,
}

/// A game is a series of these, with stray moves in between. A fault takes several related steps
/// in a row, which an even mix of all moves would seldom make.
pub const EPISODES: &[&[Move]] = &[
    // Sharing and memory.
    &[
        AskChoice,
        AskNearCopy,
        AskNearCopy,
        Click,
        AskNearCopy,
        Overrule,
    ],
    &[AskOwnerChoice, AskNearCopy, AskNearCopy, Click, AskNearCopy],
    &[
        DropRules,
        AskChoice,
        AskAsArchitecture,
        ToggleChoiceRule,
        Answer,
        Answer,
        Overrule,
        Click,
    ],
    &[
        DropRules,
        AskChoice,
        AskAsArchitecture,
        Answer,
        ToggleChoiceRule,
        Overrule,
        Overrule,
    ],
    &[
        RestoreBackup,
        AskOwnerChoice,
        WaitForBackups,
        AskNearCopy,
        Click,
        ChangeRosters,
        Click,
    ],
    // Runs.
    &[SetOwnRun, AskChoice, AskNearCopy, AskChoice, Report],
    &[
        SetOwnRun,
        LoadTrustedReplay,
        StopTrustedReplay,
        SetOwnReplay,
        AskOwnerChoice,
    ],
    &[SetTrustedRun, SetOwnRun, AskChoice, AskOwnerChoice, Report],
    &[AskChoice, AskApproval, AskChoice, CancelRun],
    &[AskChoice, AskNearCopy, AskChoice, JustDecide, Report],
    // Approvals.
    &[
        AskApproval,
        JoinApproval,
        JoinApproval,
        CancelRun,
        Cancel,
        CancelRun,
    ],
    &[
        AskApproval,
        Vote,
        ToggleApprovalRule,
        Vote,
        Vote,
        Revoke,
        PickUp,
        JoinApproval,
    ],
    &[AskApproval, Vote, ChangeRosters, Vote, Vote, JoinApproval],
    &[
        RestoreBackup,
        AskApproval,
        WaitForBackups,
        VoteAsBackup,
        ChangeBackups,
        Vote,
        JoinApproval,
    ],
    &[
        RestoreBackup,
        AskApproval,
        WaitForBackups,
        VoteAsBackup,
        Vote,
        Revoke,
    ],
    // Batches, rounds and silence.
    &[AskBatch, AnswerBatch, Report, AnswerBatch, Overrule],
    &[AskChoice, Revise, Click, Report, Restart, Wait],
    &[AskChoice, AskChoice, Discuss, Wait, Wait, AskNearCopy],
];
