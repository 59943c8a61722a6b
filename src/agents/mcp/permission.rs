//! `permission_prompt`, which headless Claude Code calls where a terminal would ask.

use std::time::Duration;

use anyhow::{Context, ensure};
use serde_json::{Value, json};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::{Tools, arguments::PermissionArgs, caller::Envelope};
use crate::agents::{
    relay::{Call, Interruption, OWN_TOOLS, Permission, keyboard},
    transcript::Transcript,
};

const LONGEST_WAIT: Duration = Duration::from_hours(23);
/// A hook hears of the same use a moment later, and knows more: the rule that Claude Code suggests.
const HEAD_START_FOR_HOOK: Duration = Duration::from_millis(500);
/// Calls are also cancelled when the agent dies. This process then exits first, and the questions stay.
const UNTIL_EXIT: Duration = Duration::from_secs(2);
const ENDED: &str = "the call ended before it was answered";

impl Tools {
    pub(super) async fn permit(
        &self,
        arguments: Value,
        envelope: Envelope,
        cancelled: &CancellationToken,
    ) -> Permission {
        match self.relay(arguments, envelope, cancelled).await {
            Ok(permission) => permission,
            Err(error) => Permission::failed(&error),
        }
    }

    async fn relay(
        &self,
        arguments: Value,
        mut envelope: Envelope,
        cancelled: &CancellationToken,
    ) -> anyhow::Result<Permission> {
        let args: PermissionArgs = serde_json::from_value(arguments).context("its arguments")?;
        let mut call = Call::read(&json!(args))?;
        if call.tool.starts_with(OWN_TOOLS) {
            return Ok(Permission::Allow {
                input: call.input,
                context: String::new(),
            });
        }
        envelope.use_id = call.use_id.clone();
        if self.surroundings.claude.session.is_some() {
            tokio::time::sleep(HEAD_START_FOR_HOOK).await;
            // After `--continue` or `/clear`, this process has been told another session than the real one.
            if let Some(id) = &call.use_id
                && let Some(session) = Transcript::session_of_use(id, &self.surroundings)
            {
                envelope.session = Some(session);
            }
        }
        let caller = self.caller(&envelope).await;
        // If a hook answers first, this call is left running. Only the transcript shows that the use is over.
        let watched = Call {
            keyboard: caller.transcript,
            ..call.clone()
        };
        ensure!(
            !cancelled.is_cancelled() && keyboard::look(&watched).is_none(),
            ENDED
        );
        call.lead_in = caller.lead_in;
        call.offers_precedents = self.offers_precedents;
        if caller.is_subagent {
            call.subagent = Some("subagent".to_owned());
        }
        let interrupted = async {
            tokio::select! {
                () = cancelled.cancelled() => tokio::time::sleep(UNTIL_EXIT).await,
                _ = keyboard::watch(&watched) => {}
            }
            Interruption::Cancelled
        };
        let relayed = call
            .relay(&caller.agent, Instant::now() + LONGEST_WAIT, interrupted)
            .await?;
        relayed.context(ENDED)
    }
}
