//! The rules, as pure functions: no I/O, no async and no clock.

mod approval;
pub mod batch;
mod bulletin;
mod calendar;
mod categories;
mod check;
mod decision;
mod digest;
mod erasure;
mod hours;
mod ids;
mod intake;
mod learning;
mod memory;
mod owners;
mod period;
pub mod plan;
mod reception;
mod refusal;
mod request;
mod retro;
mod rounds;
mod rules;
mod run;
mod schedule;
mod silence;
mod team;
pub mod text;
mod token;
mod typed;
mod wording;
mod words;

#[cfg(test)]
mod properties;

pub use approval::{Approval, Evidence, Link, Reviewed, Vote};
pub use batch::BatchId;
pub use bulletin::{Bulletin, Content};
pub use decision::{Answer, Decision, Resolution, Source, State};
pub use digest::{Concern, Day, Digest, Figures, Happening, Mark, Material, News, Repeat, Window};
pub use erasure::Erasure;
pub use hours::WorkingHours;
pub use ids::{Asker, Channel, DecisionId, Platform, Principal, TeamId, TokenId};
pub use intake::{Intake, intake};
pub use learning::{
    ANSWERS_READ, Habit, LAST_FEW, Learning, LearningId, Lesson, Reach, Standing, Subject, pattern,
};
pub use memory::{Memory, Slot, fingerprint};
pub use owners::{Actor, Owner};
pub use period::Period;
pub use reception::Reception;
pub use refusal::Refusal;
pub use request::{
    Authority, Category, Choice, Confidence, Deadline, Kind, Recommendation, Request, Scope, Status,
};
pub use retro::{Receptions, Results, Retro};
pub use rounds::{Assignment, Ending, Outcome, PastRound, Remark, Revision, Trail, Verdict};
pub use rules::Rule;
pub use run::{CUSTOM_PREFIX, Mode, Run};
pub use schedule::{Reader, Schedule};
pub use silence::{Lapse, Timer};
pub use team::{Roster, Seat, Settings, SettingsChange, Team, check_name};
pub use token::{Caller, Role, Token};
pub use typed::{read_form, read_typed, several};
pub use wording::{Hint, Wording};
pub(crate) use words::{as_text, find_word, words};

pub type Timestamp = chrono::DateTime<chrono::Utc>;

/// The limits of the public interface. Text is counted in characters.
pub mod limits {
    pub const BODY_BYTES: usize = 256 * 1024;
    pub const QUESTION: usize = 500;
    pub const CONTEXT: usize = 20_000;
    pub const OPTIONS: usize = 20;
    pub const LABEL: usize = 200;
    /// Ids, keys and the names of projects, runs, phases and agents.
    pub const NAME: usize = 200;
    /// A custom answer or a note.
    pub const ANSWER: usize = 3_000;
    pub const BATCH: usize = 10;
    pub const OWNERS: usize = 50;
    pub const WAIT_SECONDS: u64 = 600;
}
