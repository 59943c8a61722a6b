//! The flags `--wait` and `--no-wait`, and what happens to a decision that outlasts them.

use std::time::Duration;

use crate::{
    cli::{Session, parking::RunFolder},
    client::RetryPolicy,
    domain::{Period, State, text},
    wire::Decision,
};

#[derive(clap::Args)]
pub struct WaitLimit {
    /// Give up after this long, such as 10m, leaving the decision open (exit status 75)
    #[arg(long, value_name = "DURATION")]
    wait: Option<Period>,
    /// Do not wait for the answer
    #[arg(long, conflicts_with = "wait")]
    no_wait: bool,
}

impl WaitLimit {
    /// Starts the time allowed for an answer. Within `yourcall run` there is none by default, since
    /// the run parks instead.
    pub fn for_answer(&self, session: &Session) -> RetryPolicy {
        let parks = self.wait.is_none() && RunFolder::enclosing(session).is_some();
        if self.no_wait || parks {
            RetryPolicy::new(Some(Duration::ZERO))
        } else {
            RetryPolicy::new(self.wait.map(Period::duration))
        }
    }

    /// The first request must get through even where no answer is waited for.
    pub fn for_first_request(&self) -> RetryPolicy {
        let length = self.wait.map(Period::duration);
        let policy = RetryPolicy::new(length.filter(|length| !length.is_zero()));
        if self.no_wait || length == Some(Duration::ZERO) {
            return policy.without_waiting_for_room();
        }
        policy
    }

    /// Within `yourcall run`, notes what is still open and, unless a flag said how long to wait,
    /// ends the script.
    pub async fn park(&self, session: &Session, decisions: &[Decision]) -> anyhow::Result<()> {
        let Some(folder) = RunFolder::enclosing(session) else {
            return Ok(());
        };
        let open: Vec<&Decision> = decisions
            .iter()
            .filter(|decision| decision.state == State::Open)
            .collect();
        for decision in &open {
            folder.wait_for(decision.id)?;
            let question = text::one_line(&decision.request.question);
            note!("{} is open: {question}", decision.id);
        }
        let has_limit = self.no_wait || self.wait.is_some();
        if !open.is_empty() && !has_limit {
            folder.stop_command().await?;
        }
        Ok(())
    }
}
