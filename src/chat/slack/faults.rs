//! What each of Slack's errors means for us, and its remedy.

use std::time::Duration;

use reqwest::{Response, header::RETRY_AFTER};
use serde_json::Value;

use crate::chat::fault::{Cause, Fault};

/// For a throttle that names no wait.
const DEFAULT_WAIT: Duration = Duration::from_secs(1);
const LONGEST_WAIT: Duration = Duration::from_secs(3_600);
/// Begins the detail that names a missing scope.
const NEEDS: &str = "needs ";
const BAD_TOKEN: &str = "Slack refused the bot token; set SLACK_BOT_TOKEN to the xoxb- token under OAuth & Permissions, \
                         reinstalling the app if it was removed, and restart the server";

/// The library's own messages may quote an address that holds a secret.
pub fn from_error(error: reqwest::Error) -> Fault {
    if error.is_connect() {
        return Fault::RetryLater {
            after: None,
            problem: "Slack cannot be reached; check the server's network and any proxy".to_owned(),
        };
    }
    if error.is_builder() {
        return Fault::refused(Cause::Token, BAD_TOKEN);
    }
    Fault::uncertain("Slack's reply was lost, or did not come in time")
}

pub fn from_status(reply: &Response) -> Fault {
    match reply.status().as_u16() {
        429 => {
            let seconds = reply
                .headers()
                .get(RETRY_AFTER)
                .and_then(|header| header.to_str().ok()?.parse().ok());
            throttled(seconds.map(Duration::from_secs))
        }
        status @ 500.. => Fault::Uncertain(format!("Slack is failing with HTTP {status}")),
        status => Fault::refused(
            Cause::Channel,
            format!("Slack answered HTTP {status}; check SLACK_API_URL and any proxy"),
        ),
    }
}

/// For a reply whose `ok` is false. Its `errors` are sentences or objects, according to the method.
pub fn from_refusal(reply: &Value) -> Fault {
    let code = reply["error"].as_str().unwrap_or_default();
    let mut details = vec![code.to_owned()];
    details.extend(
        reply["needed"]
            .as_str()
            .map(|scope| format!("{NEEDS}{scope}")),
    );
    let listed = reply["errors"]
        .as_array()
        .or(reply["response_metadata"]["messages"].as_array());
    for error in listed.into_iter().flatten() {
        let part = |name: &str| error[name].as_str().unwrap_or_default();
        details.push(match error.as_str() {
            Some(sentence) => sentence.to_owned(),
            None => format!("{}: {}", part("pointer"), part("message")),
        });
    }
    classify(code, &details)
}

pub fn from_code(code: &str) -> Fault {
    classify(code, &[code.to_owned()])
}

fn throttled(after: Option<Duration>) -> Fault {
    let after = after.unwrap_or_default().clamp(DEFAULT_WAIT, LONGEST_WAIT);
    Fault::RetryLater {
        after: Some(after),
        problem: "Slack asked to slow down".to_owned(),
    }
}

fn classify(code: &str, details: &[String]) -> Fault {
    let refused = |cause: Cause, remedy: &str| Fault::detailed(cause, remedy, details);
    match code {
        "ratelimited" | "rate_limited" => throttled(None),
        "service_unavailable"
        | "request_timeout"
        | "team_added_to_org"
        | "org_login_required"
        | "update_failed"
        | "external_channel_migrating"
        | "message_limit_exceeded" => Fault::RetryLater {
            after: None,
            problem: format!("Slack is unavailable for now ({code})"),
        },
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
        "missing_scope" => {
            let scope = details.iter().find_map(|detail| detail.strip_prefix(NEEDS));
            let remedy = match scope {
                Some(scope) => {
                    &format!("give the Slack app the scope {scope}, and install it again")
                }
                None => "the Slack app lacks a scope; `yourcall doctor` names it",
            };
            Fault::detailed(Cause::Setup, remedy, &[code.to_owned()])
        }
        "file_uploads_disabled"
        | "file_uploads_except_images_disabled"
        | "file_upload_size_restricted"
        | "file_type_not_allowed"
        | "storage_limit_reached" => refused(
            Cause::Content,
            "ask a workspace admin to allow such uploads",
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
