//! What each of Discord's errors means for us, and its remedy.

use std::time::Duration;

use reqwest::StatusCode;
use serde_json::Value;

use crate::chat::fault::{Cause, Fault};

pub const BAD_TOKEN: &str = "Discord refused the token; reset it under Bot in the developer portal, \
                             set DISCORD_TOKEN, and restart the server";
const NO_ACCESS: &str = "invite the bot to the server with the link that `yourcall doctor` prints, \
                         and let it view the channel";

// Discord's JSON error codes.
pub const UNKNOWN_CHANNEL: u64 = 10_003;
pub const UNKNOWN_MEMBER: u64 = 10_007;
pub const UNKNOWN_MESSAGE: u64 = 10_008;
pub const UNKNOWN_USER: u64 = 10_013;
pub const UNKNOWN_WEBHOOK: u64 = 10_015;
pub const CANNOT_HAVE_THREADS: u64 = 50_024;
pub const THREAD_ARCHIVED: u64 = 50_083;
pub const THREAD_EXISTS: u64 = 160_004;
const UNKNOWN_GUILD: u64 = 10_004;
const UNKNOWN_INTERACTION: u64 = 10_062;
const SLOW_MODE: u64 = 20_016;
const CHANNEL_WRITE_LIMIT: u64 = 20_028;
const TOO_MANY_EDITS: u64 = 30_046;
const DIRECT_MESSAGES_TOO_FAST: u64 = 40_003;
const TOO_LARGE: u64 = 40_005;
const FORUM_CHANNEL: u64 = 40_058;
const ALREADY_ACKNOWLEDGED: u64 = 40_060;
const MISSING_ACCESS: u64 = 50_001;
const NOT_OUR_MESSAGE: u64 = 50_005;
const CANNOT_MESSAGE_USER: u64 = 50_007;
const NOT_A_TEXT_CHANNEL: u64 = 50_008;
const MISSING_PERMISSIONS: u64 = 50_013;
const INVALID_WEBHOOK_TOKEN: u64 = 50_027;
const NO_MUTUAL_GUILD: u64 = 50_278;
const OVERLOADED: u64 = 130_000;
const THREAD_LOCKED: u64 = 160_005;
const TOO_MANY_THREADS: u64 = 160_006;
const BLOCKED_BY_AUTOMOD: u64 = 200_000;
const BLOCKED_AS_HARMFUL_LINK: u64 = 240_000;

/// A fault, with Discord's code for the callers that can mend some. It is 0 where there is none.
#[derive(Debug)]
pub struct Failure {
    pub code: u64,
    pub fault: Fault,
}

impl Failure {
    pub fn is(&self, code: u64) -> bool {
        self.code == code
    }
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { code: 0, fault }
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        failure.fault
    }
}

pub fn throttled(wait: Duration) -> Failure {
    Fault::RetryLater {
        after: Some(wait),
        problem: "Discord asked to slow down".to_owned(),
    }
    .into()
}

/// The library's own messages may quote an address that holds an interaction's token.
pub fn from_error(error: reqwest::Error) -> Failure {
    if error.is_connect() {
        return Fault::RetryLater {
            after: None,
            problem: "Discord cannot be reached; check the server's network and any proxy"
                .to_owned(),
        }
        .into();
    }
    Fault::Uncertain("Discord's reply was lost, or did not come in time".to_owned()).into()
}

/// Adds each field that an error's `errors` names, as in `components.0.label: Must be 80 or fewer`.
fn list_bad_fields(errors: &Value, path: &str, found: &mut Vec<String>) {
    for (name, inside) in errors.as_object().into_iter().flatten() {
        if name == "_errors" {
            let message = inside[0]["message"].as_str().unwrap_or_default();
            found.push(format!("{}: {message}", path.trim_start_matches('.')));
        } else {
            list_bad_fields(inside, &format!("{path}.{name}"), found);
        }
    }
}

/// `error` is the body of the reply.
pub fn from_reply(status: StatusCode, error: &Value) -> Failure {
    let code = error["code"].as_u64().unwrap_or_default();
    let mut details = vec![format!("Discord's code {code}")];
    list_bad_fields(&error["errors"], "", &mut details);
    let refused = |cause: Cause, remedy: &str| Fault::detailed(cause, remedy, &details);
    let fault = match (status.as_u16(), code) {
        (
            _,
            OVERLOADED
            | SLOW_MODE
            | CHANNEL_WRITE_LIMIT
            | TOO_MANY_EDITS
            | DIRECT_MESSAGES_TOO_FAST,
        ) => Fault::RetryLater {
            after: None,
            problem: format!("Discord is busy (code {code})"),
        },
        (status @ 500.., _) => Fault::Uncertain(format!("Discord is failing with HTTP {status}")),
        (_, UNKNOWN_MESSAGE | NOT_OUR_MESSAGE) => Fault::Gone,
        // The interaction is spent.
        (
            _,
            UNKNOWN_INTERACTION | ALREADY_ACKNOWLEDGED | UNKNOWN_WEBHOOK | INVALID_WEBHOOK_TOKEN,
        ) => Fault::Gone,
        (401, _) => Fault::Refused {
            cause: Cause::Token,
            problem: BAD_TOKEN.to_owned(),
        },
        (_, MISSING_ACCESS | UNKNOWN_GUILD) => refused(Cause::Channel, NO_ACCESS),
        (_, UNKNOWN_CHANNEL) => refused(
            Cause::Channel,
            "Discord knows no such channel; check its id, or give the team another one",
        ),
        (_, MISSING_PERMISSIONS) => refused(
            Cause::Channel,
            "the bot lacks a permission in the channel; `yourcall doctor` names it",
        ),
        (_, FORUM_CHANNEL | NOT_A_TEXT_CHANNEL) => refused(
            Cause::Channel,
            "this kind of channel takes no messages; give the team a text channel",
        ),
        (_, THREAD_ARCHIVED | THREAD_LOCKED) => refused(
            Cause::Channel,
            "unlock the thread, or give the team another channel",
        ),
        (_, CANNOT_MESSAGE_USER | NO_MUTUAL_GUILD) => refused(
            Cause::Content,
            "allow direct messages from this server, in its privacy settings",
        ),
        (_, TOO_MANY_THREADS) => refused(
            Cause::Channel,
            "the server has too many active threads; archive some",
        ),
        (_, BLOCKED_BY_AUTOMOD | BLOCKED_AS_HARMFUL_LINK) => refused(
            Cause::Content,
            "the server's AutoMod blocked the card; exempt the bot's role",
        ),
        (413, _) | (_, TOO_LARGE) => refused(
            Cause::Content,
            "Discord takes no file of this size here; attach a smaller one",
        ),
        (400, _) => refused(
            Cause::Content,
            "Discord refused the card's content; answer with `yourcall inbox`, and report this as a bug",
        ),
        (status, _) => refused(
            Cause::Channel,
            &format!("Discord answered HTTP {status}; run `yourcall doctor`"),
        ),
    };
    Failure { code, fault }
}
