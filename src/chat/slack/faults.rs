//! What each of Slack's errors means for us, and its remedy.

use std::time::Duration;

use slack_morphism::errors::SlackClientError;

use crate::chat::fault::{Cause, Fault};

/// For a throttle that names no wait.
const DEFAULT_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(3_600);
const BAD_TOKEN: &str = "Slack refused the bot token; set SLACK_BOT_TOKEN to the xoxb- token under OAuth & Permissions, \
                         reinstalling the app if it was removed, and restart the server";

pub fn from_error(error: SlackClientError) -> Fault {
    match error {
        SlackClientError::ApiError(error) => from_code(&error.code),
        SlackClientError::RateLimitError(error) => throttled(error.retry_after),
        SlackClientError::HttpError(error) if error.status_code.is_server_error() => {
            Fault::Uncertain(format!(
                "Slack is failing with HTTP {}",
                error.status_code.as_u16()
            ))
        }
        SlackClientError::HttpError(error) => Fault::Refused {
            cause: Cause::Channel,
            problem: format!(
                "Slack answered HTTP {}; check SLACK_API_URL and any proxy",
                error.status_code.as_u16()
            ),
        },
        SlackClientError::HttpProtocolError(error)
            if error
                .cause
                .as_ref()
                .and_then(|cause| cause.downcast_ref())
                .is_some_and(hyper_util::client::legacy::Error::is_connect) =>
        {
            Fault::RetryLater {
                after: None,
                problem: "Slack cannot be reached; check the server's network".to_owned(),
            }
        }
        // The library's own messages may quote a whole body, so they are not passed on.
        _ => Fault::Uncertain("Slack's reply was lost or unreadable".to_owned()),
    }
}

fn throttled(after: Option<Duration>) -> Fault {
    let after = after.unwrap_or_default().clamp(DEFAULT_WAIT, LONGEST_WAIT);
    Fault::RetryLater {
        after: Some(after),
        problem: "Slack asked to slow down".to_owned(),
    }
}

pub fn from_code(code: &str) -> Fault {
    let refused = |cause: Cause, remedy: &str| Fault::Refused {
        cause,
        problem: format!("{remedy} ({code})"),
    };
    match code {
        "ratelimited" | "rate_limited" => throttled(None),
        "service_unavailable" | "request_timeout" | "team_added_to_org" | "org_login_required" => {
            Fault::RetryLater {
                after: None,
                problem: format!("Slack is unavailable for now ({code})"),
            }
        }
        "internal_error" | "fatal_error" => Fault::Uncertain(format!("Slack is failing ({code})")),
        "exchanged_trigger_id"
        | "message_not_found"
        | "cant_update_message"
        | "edit_window_closed"
        | "thread_not_found"
        | "cannot_reply_to_message"
        | "restricted_action_thread_locked"
        | "restricted_action_non_threadable_channel" => Fault::Gone,
        "invalid_auth"
        | "not_authed"
        | "token_revoked"
        | "token_expired"
        | "account_inactive"
        | "not_allowed_token_type"
        | "team_disabled"
        | "user_removed_from_team" => refused(Cause::Token, BAD_TOKEN),
        "missing_scope" => refused(
            Cause::Setup,
            "the Slack app lacks a scope; `yourcall doctor` names it",
        ),
        "not_in_channel" => refused(
            Cause::Channel,
            "invite the bot to the channel, with /invite @yourcall",
        ),
        "channel_not_found" => refused(
            Cause::Channel,
            "invite the bot to the channel, with /invite @yourcall, or check the channel's id",
        ),
        "is_archived" | "is_inactive" => refused(
            Cause::Channel,
            "unarchive the channel, or give the team another one",
        ),
        "not_enabled" => refused(
            Cause::Setup,
            "switch the Home tab on, under App Home in the app's settings",
        ),
        "no_such_subteam" => refused(
            Cause::Content,
            "Slack knows no such user group; check its id",
        ),
        "invalid_blocks"
        | "invalid_blocks_format"
        | "invalid_arguments"
        | "msg_too_long"
        | "msg_blocks_too_long"
        | "no_text"
        | "view_too_large" => refused(
            Cause::Content,
            "Slack refused the card's content; answer with `yourcall inbox`, and report this as a bug",
        ),
        _ if code.starts_with("restricted_action") || code == "ekm_access_denied" => refused(
            Cause::Channel,
            "ask a workspace admin to let the bot post in the channel",
        ),
        _ => refused(Cause::Content, "Slack refused it; run `yourcall doctor`"),
    }
}
