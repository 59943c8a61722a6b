//! How a command ends: its exit status, and what it says of an error.

use std::{io, process::ExitCode};

use crate::{
    client,
    domain::{Refusal, text},
};

/// `EX_TEMPFAIL` of sysexits.h, which means "try again later".
pub const STILL_OPEN_STATUS: u8 = 75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Done,
    Error,
    BadInput,
    NotApproved,
    Unanswered,
    StillOpen,
    /// The status of a command that yourcall ran.
    Other(u8),
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Done => 0,
            Exit::Error => 1,
            Exit::BadInput => 2,
            Exit::NotApproved => 3,
            Exit::Unanswered => 4,
            Exit::StillOpen => STILL_OPEN_STATUS,
            Exit::Other(status) => status,
        })
    }
}

/// Marks an error as the user's to correct.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct BadInput(pub anyhow::Error);

/// Prints the error, and returns the exit status that goes with it.
pub fn report(error: &anyhow::Error) -> Exit {
    let is_closed_pipe = error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe);
    if !is_closed_pipe {
        note!("yourcall: {}", text::safe(&format!("{error:#}")));
    }
    let from_server = error.downcast_ref::<client::Error>();
    if from_server.is_some_and(client::Error::is_about_the_token) {
        note!(
            "Set YOURCALL_TOKEN to a token for this team and role; \
             `yourcall token create` makes one."
        );
    }
    if from_server.is_some_and(client::Error::is_bad_input)
        || error.is::<BadInput>()
        || error.is::<Refusal>()
    {
        Exit::BadInput
    } else {
        Exit::Error
    }
}
