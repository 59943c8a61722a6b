//! Checking in: the server learns that the agent is there, and the agent what it has yet to hear.
//!
//! No call of the agent's fails or waits long for the sake of a check-in. A notice that is missed
//! comes again with the next one.

use std::time::Duration;

use super::{Agent, Program};
use crate::domain::{AgentState, CheckIn, DecisionId, Notice, NoticeId, Period};

const TIMEOUT: Duration = Duration::from_millis(1_500);
pub const PULSE_EVERY: Duration = Duration::from_secs(20);
/// An agent that misses this many seconds of pulses has gone.
const MISSED_PULSES: Period = Period::seconds(60);
/// With no pulse, only tool calls show that an agent is there, and one can take long.
const BETWEEN_CALLS: Period = Period::seconds(2 * 3_600);

impl Agent {
    /// Returns what the agent has yet to hear.
    pub(super) async fn report(&self, state: AgentState) -> Vec<Notice> {
        let check_in = CheckIn {
            state: Some(state),
            ..self.description()
        };
        self.check_in(&check_in).await
    }

    /// Says that these notices have reached the model.
    pub(super) async fn confirm(&self, heard: Vec<NoticeId>) {
        if !heard.is_empty() {
            let check_in = CheckIn {
                heard,
                ..CheckIn::default()
            };
            self.check_in(&check_in).await;
        }
    }

    /// Says that the model has been shown these decisions' answers, and may build on them.
    pub(super) async fn note_read(&self, read: Vec<DecisionId>) {
        if !read.is_empty() {
            let check_in = CheckIn {
                read,
                ..self.description()
            };
            self.check_in(&check_in).await;
        }
    }

    /// Promises the next pulse, so that a crash is noticed within a minute or so.
    pub(super) async fn pulse(&self) {
        let check_in = CheckIn {
            name: Some(self.identity.name.clone()),
            back_within: Some(MISSED_PULSES),
            // A script may end, and come back for its approval later.
            withdraw_approvals: self.identity.program != Program::Other,
            ..CheckIn::default()
        };
        self.check_in(&check_in).await;
    }

    pub(super) async fn keep_pulsing(&self) -> ! {
        loop {
            self.pulse().await;
            tokio::time::sleep(PULSE_EVERY).await;
        }
    }

    pub(super) async fn end_pulses(&self) {
        self.leave_unless_back_within(BETWEEN_CALLS, None).await;
    }

    pub(super) async fn leave(&self) {
        self.leave_unless_back_within(Period::seconds(0), None)
            .await;
    }

    pub(super) async fn leave_unless_back_within(&self, period: Period, state: Option<AgentState>) {
        let check_in = CheckIn {
            name: Some(self.identity.name.clone()),
            state,
            back_within: Some(period),
            ..CheckIn::default()
        };
        self.check_in(&check_in).await;
    }

    fn description(&self) -> CheckIn {
        let identity = self.identity.clone();
        CheckIn {
            name: Some(identity.name),
            project: identity.project,
            branch: identity.branch,
            task: identity.task,
            ..CheckIn::default()
        }
    }

    async fn check_in(&self, check_in: &CheckIn) -> Vec<Notice> {
        let client = self.client.clone().without_retries();
        let request = client.check_in(&self.identity.session, check_in);
        match tokio::time::timeout(TIMEOUT, request).await {
            Ok(Ok(notices)) => notices,
            _ => Vec::new(),
        }
    }
}

/// The notices as one text for the model.
pub fn wording(notices: &[Notice]) -> String {
    let texts: Vec<&str> = notices.iter().map(|notice| notice.text.as_str()).collect();
    texts.join("\n\n")
}
