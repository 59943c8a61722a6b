//! The rules, as pure functions: no I/O, no async and no clock.

mod agents;
mod attachments;
mod decisions;
mod erasure;
mod ids;
mod memory;
pub mod plans;
mod precedents;
mod refusal;
mod reports;
mod requests;
mod reruns;
mod teams;
pub mod text;

#[cfg(test)]
mod examples;
#[cfg(test)]
mod properties;

pub use agents::{
    agent::{Agent, AgentId, AgentState, CheckIn, ReadAnswer},
    names::nickname,
    notices::{Notice, NoticeId},
    tools::{Coverage, ToolUse},
};
pub use attachments::{Attachment, Upload, summary};
pub use decisions::batch::{self, BatchId, Pick, Picking};
pub use decisions::{
    Answer, Approval, Approver, Assignment, Background, Body, Choice, Command, Decision, Delay,
    Departure, Event, Grouping, Hold, Intent, NewDecision, Outcome, OutcomeResult, PastRound,
    Placement, Remark, Resolution, Restored, Reviewed, Revision, RoundEnd, Snooze, Source,
    StandingApproval, State, Status, Tap, Timer, Transition, Vote, Waiter, Withdrawal, apply,
    import, open,
};
pub use erasure::{Erase, Erasure};
pub use ids::{Asker, Channel, DecisionId, Platform, Principal, TeamId, TokenId};
pub use memory::learning::{
    ANSWERS_READ, Habit, LAST_FEW, Learning, LearningId, Lesson, Reach, Standing, Subject, pattern,
};
pub use memory::recall::Memory;
pub use memory::replay::CUSTOM_PREFIX;
pub use memory::reuse::{Seen, Slot, fingerprint};
pub use memory::run::{AskerRun, Failure, Mode, Run, RunChange, RunSettings, Silence};
pub use precedents::look_alike::{Suggestion, grouped};
pub use precedents::offers::Offers;
pub use precedents::pairing::{Pairing, Side};
pub use precedents::precedent::{Hint, Precedent, Quote};
pub use precedents::ranking;
pub use precedents::wording::Wording;
pub use refusal::Refusal;
pub use reports::agreement::Agreement;
pub use reports::bulletin::{Bulletin, Content};
pub use reports::digest::{Concern, Digest, Material, Repeat};
pub use reports::figures::{Day, Figures};
pub use reports::news::{Happening, Mark, News, Window};
pub use reports::retro::{Agreements, Results, Retro};
pub use requests::approval::Evidence;
pub use requests::request::{
    Authority, Availability, Category, ChoiceOption, Confidence, Deadline, Kind, Recommendation,
    Request, Scope,
};
pub use requests::seal::SealKey;
pub use requests::typed::{read_form, read_typed, several};
pub use reruns::{Rerun, RerunResult, RerunStep, RunStatus};
pub use teams::absence::Absence;
pub use teams::author::Author;
pub use teams::changes::{Roster, SettingsChange};
pub use teams::fairness::{AskerKey, Curb, Measure, OpenCounts};
pub use teams::hours::WorkingHours;
pub use teams::owners::{Owner, Person};
pub use teams::quorum::Link;
pub use teams::rules::Rule;
pub use teams::schedule::{Reader, Schedule};
pub use teams::team::{ChannelRef, Settings, Team, check_name};
pub use teams::token::{Caller, Role, Token};
pub use text::period::Period;
pub(crate) use text::words::{as_text, find_word, words};

pub type Timestamp = chrono::DateTime<chrono::Utc>;

/// The limits of the public interface. Text is counted in characters.
pub mod limits {
    pub const BODY_BYTES: usize = 256 * 1024;
    /// Of a change to a run, which may hold imported answers.
    pub const RUN_BYTES: usize = 16 * 1024 * 1024;
    /// A page of decisions or events ends once it holds this much.
    pub const PAGE_BYTES: usize = 4 * 1024 * 1024;
    pub const ATTACHMENTS: usize = 10;
    /// Of all of a request's attachments together.
    pub const ATTACHED_BYTES: usize = 10 * 1024 * 1024;
    pub const QUESTION: usize = 500;
    pub const CONTEXT: usize = 20_000;
    pub const LEAD_IN: usize = 2_000;
    pub const OPTIONS: usize = 20;
    pub const LABEL: usize = 200;
    /// Ids, keys and the names of projects, runs, phases and agents.
    pub const NAME: usize = 200;
    /// A custom answer or a note.
    pub const ANSWER: usize = 3_000;
    pub const BATCH: usize = 10;
    pub const OWNERS: usize = 50;
    pub const WAIT_SECONDS: u64 = 600;

    /// Such as `256 KiB`.
    pub fn in_words(bytes: usize) -> String {
        match bytes / 1024 {
            kib @ ..1024 => format!("{kib} KiB"),
            kib => format!("{} MiB", kib / 1024),
        }
    }
}
