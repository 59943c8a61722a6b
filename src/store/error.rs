//! Why the store could not read or write.

use std::sync::Arc;

use crate::domain::{DecisionId, TeamId};

pub type Result<T> = std::result::Result<T, Error>;

/// A failed commit is reported to every write in it, so the causes are shared through an `Arc`.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("the database failed: {0}")]
    Sqlite(#[source] Arc<rusqlite::Error>),
    #[error("the database failed: {0}")]
    Postgres(#[source] Arc<sqlx::Error>),
    #[error("the database failed: stored JSON: {0}")]
    Json(#[source] Arc<serde_json::Error>),
    /// A row is missing, or holds what its reader does not expect.
    #[error("the database failed: {0}")]
    BadRow(String),
    /// The database works, but this decision's row cannot be understood.
    #[error("{id} of team {} is damaged: {cause}", team.0)]
    Damaged {
        team: TeamId,
        id: DecisionId,
        cause: Box<Error>,
    },
    #[error("the database failed: PostgreSQL did not reply")]
    TimedOut,
    #[error("the database failed: the team has been erased")]
    TeamErased,
    /// A write in the same commit ended in this error after it had changed something.
    #[error("the database failed: {0}")]
    HalfWritten(String),
    #[error("the database failed: a query panicked")]
    ReadPanicked,
    #[error("the database failed: a write panicked")]
    WritePanicked,
    /// The write panicked, or came after the store was closed.
    #[error("the database failed: the write was abandoned")]
    Abandoned,
    #[error("the database failed: it has been closed")]
    Closed,
    #[error(
        "the database failed: the erased text is still in the log, \
         which a reader such as a backup holds"
    )]
    LogInUse,
}

impl Error {
    /// Whether the database works, and only what it holds cannot be understood.
    pub fn is_of_a_row(&self) -> bool {
        matches!(self, Self::Damaged { .. } | Self::BadRow(_) | Self::Json(_))
    }

    pub fn damaged_decision(&self) -> Option<DecisionId> {
        match self {
            Self::Damaged { id, .. } => Some(*id),
            _ => None,
        }
    }
}

/// Logs a damaged decision and gives None, for work that can do without it.
pub fn unless_damaged<T>(read: Result<T>) -> Result<Option<T>> {
    match read {
        Ok(value) => Ok(Some(value)),
        Err(error @ Error::Damaged { .. }) => {
            tracing::error!(%error, "a decision was passed over");
            Ok(None)
        }
        Err(error) => Err(error),
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        Self::Sqlite(Arc::new(error))
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Postgres(Arc::new(error))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(Arc::new(error))
    }
}
