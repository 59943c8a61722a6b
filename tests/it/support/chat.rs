//! What every fake platform shares: the channels' contents, the troubles to cause, and the people's moves.
//! Channels, people and groups are small numbers, which each platform spells in its own way.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    io::Write,
    sync::{Arc, Mutex, MutexGuard, OnceLock},
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use yourcall::Clock;

use super::{clock::ManualClock, proxy::Proxy, tls::Tls};

/// Person n's direct messages are in the channel `DIRECT + n`.
pub const DIRECT: u32 = 50;

/// A message as a person sees it.
#[derive(Clone, Debug, Default)]
pub struct Shown {
    pub id: String,
    pub channel: u32,
    pub thread: Option<String>,
    pub text: String,
    /// Labels and ids.
    pub buttons: Vec<(String, String)>,
    /// Whoever the post notified, such as `slack:U1`.
    pub pinged: Vec<String>,
    /// Whether the post was made without a sound, which only Discord can do.
    pub is_silent: bool,
    pub is_private: bool,
    /// Whether it took the place of the private message that was acted on.
    pub replaces: bool,
    /// Its bytes and its alt text.
    pub image: Option<(Vec<u8>, String)>,
    /// The name and the bytes of the file that it shares, a picture too.
    pub file: Option<(String, Vec<u8>)>,
    /// The platform's ids or addresses of the uploaded pictures that it shows.
    pub pictures: Vec<String>,
    pub raw: Value,
}

impl Shown {
    pub fn labels(&self) -> Vec<&str> {
        self.buttons
            .iter()
            .map(|(label, _)| label.as_str())
            .collect()
    }

    /// The id of the button whose label starts like this, after any ★.
    pub fn button(&self, start: &str) -> String {
        let found = self
            .buttons
            .iter()
            .find(|(label, _)| label.trim_start_matches("★ ").starts_with(start));
        found
            .unwrap_or_else(|| panic!("no button {start} among {:?}", self.labels()))
            .1
            .clone()
    }
}

#[derive(Clone, Debug)]
pub struct Modal {
    /// The message whose button opened it, or just the channel of a command.
    pub from: Shown,
    pub raw: Value,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    Post,
    Edit,
    History,
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    /// 429 for this many seconds. Calling again before then is a violation.
    Throttle(u64),
    /// The platform's own way to say "try later".
    Unavailable,
    /// The platform refuses the message, and names the part at fault.
    BadContent,
    /// The call takes effect, and then the reply is a 500, is cut off, or never comes.
    FailAfter,
    DropReply,
    HangAfter,
    /// The call takes no effect, and the reply is a 500 or never comes.
    FailBefore,
    HangBefore,
}

#[derive(Default)]
pub struct State {
    pub messages: Vec<Shown>,
    pub private: VecDeque<(u32, Shown)>,
    pub modals: VecDeque<Modal>,
    pub groups: HashMap<u32, Vec<u32>>,
    /// The channels that the bot has not been let into.
    pub closed: HashSet<u32>,
    /// The people whose accounts are deactivated, or who have left the server.
    pub departed: HashSet<u32>,
    /// Whether the bot lacks the scope or the permission to upload.
    pub refuses_files: bool,
    /// Whether a channel takes one post a second, as Slack's does.
    pub is_paced: bool,
    /// Whether a channel gives one page of its history a second.
    pub has_paced_history: bool,
    last_paced_calls: HashMap<(Call, u32), DateTime<Utc>>,
    pub troubles: Vec<(Call, u32, Trouble)>,
    /// Whether history is behind, and shows nothing.
    pub history_lags: bool,
    /// Whether Slack's history fills the pages that are asked for.
    pub has_full_pages: bool,
    /// Slack fails every post that has this text.
    pub chokes_on: Option<&'static str>,
    pub calls: Vec<(Call, u32)>,
    pub violations: Vec<String>,
    /// How often the bot has shown that it is at work.
    pub signs_of_work: usize,
    /// What people have dropped in threads. A file's address ends in its place here.
    pub dropped_files: Vec<Vec<u8>>,
    throttled: HashMap<(Call, u32), DateTime<Utc>>,
    serial: u64,
}

pub struct Stage {
    state: Mutex<State>,
    clock: Option<Arc<ManualClock>>,
    /// Only tests have one.
    recording: Option<Mutex<std::fs::File>>,
    /// If it is set before the fakes start, they are reached only over TLS.
    pub tls: OnceLock<Tls>,
    /// If it is set before the fakes start, they are reached only through it.
    pub proxy: OnceLock<Proxy>,
}

impl Stage {
    /// Requests are recorded under the target folder, where `.ci/run` checks them against published schemas.
    pub fn new(clock: Option<Arc<ManualClock>>) -> Arc<Self> {
        let recording = option_env!("CARGO_TARGET_TMPDIR").map(|target| {
            let folder = std::path::Path::new(target).join("payloads");
            std::fs::create_dir_all(&folder).unwrap();
            let test = std::thread::current()
                .name()
                .unwrap_or("test")
                .replace("::", "-");
            let path = folder.join(format!("{test}.jsonl"));
            std::fs::write(&path, "").unwrap();
            // A test may have several stages at once.
            Mutex::new(std::fs::File::options().append(true).open(path).unwrap())
        });
        Arc::new(Self {
            state: Mutex::default(),
            clock,
            recording,
            tls: OnceLock::new(),
            proxy: OnceLock::new(),
        })
    }

    /// The address at which the server is to reach a fake that listens at this one.
    pub async fn publish(&self, url: String) -> String {
        let url = match self.tls.get() {
            Some(tls) => tls.front(&url).await,
            None => url,
        };
        match self.proxy.get() {
            Some(proxy) => proxy.hide(&url),
            None => url,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn now(&self) -> DateTime<Utc> {
        self.clock
            .as_ref()
            .map_or_else(Utc::now, |clock| clock.now())
    }

    pub fn serial(&self) -> u64 {
        let mut state = self.state();
        state.serial += 1;
        state.serial
    }

    pub fn record(&self, platform: &str, method: &str, path: &str, body: &Value) {
        let line = json!({"platform": platform, "method": method, "path": path, "body": body})
            .to_string()
            + "\n";
        if let Some(recording) = &self.recording {
            recording
                .lock()
                .unwrap()
                .write_all(line.as_bytes())
                .unwrap();
        }
    }

    pub fn whisper(&self, who: u32, message: Shown) {
        self.state().private.push_back((
            who,
            Shown {
                is_private: true,
                ..message
            },
        ));
    }

    /// Keeps a dropped file, and returns the path of its address.
    pub fn keep_file(&self, content: &[u8]) -> String {
        let files = &mut self.state().dropped_files;
        files.push(content.to_vec());
        format!("/dropped/{}", files.len() - 1)
    }

    pub fn file_at(&self, path: &str) -> Option<Vec<u8>> {
        let index: usize = path.strip_prefix("/dropped/")?.parse().ok()?;
        self.state().dropped_files.get(index).cloned()
    }

    pub fn violation(&self, what: impl Into<String>) {
        self.state().violations.push(what.into());
    }

    /// Notes a call, and returns the trouble that awaits it.
    pub fn arrive(&self, call: Call, channel: u32) -> Option<Trouble> {
        let now = self
            .clock
            .as_ref()
            .map_or_else(Utc::now, |clock| clock.steady());
        let mut state = self.state();
        state.calls.push((call, channel));
        if state
            .throttled
            .get(&(call, channel))
            .is_some_and(|until| now < *until)
        {
            state.violations.push(format!(
                "{call:?} in channel {channel} before its Retry-After had passed"
            ));
        }
        if (state.is_paced && call == Call::Post)
            || (state.has_paced_history && call == Call::History)
        {
            let next = state
                .last_paced_calls
                .get(&(call, channel))
                .map(|last| *last + Duration::from_secs(1));
            if next.is_some_and(|next| now < next) {
                state.troubles.push((call, channel, Trouble::Throttle(1)));
            } else {
                state.last_paced_calls.insert((call, channel), now);
            }
        }
        let index = state
            .troubles
            .iter()
            .position(|trouble| (trouble.0, trouble.1) == (call, channel))?;
        let (.., trouble) = state.troubles.remove(index);
        if let Trouble::Throttle(seconds) = trouble {
            state
                .throttled
                .insert((call, channel), now + Duration::from_secs(seconds));
        }
        Some(trouble)
    }
}

/// Applies `effect` under the troubles that every platform shows in the same way.
pub async fn troubled(
    trouble: Option<Trouble>,
    effect: impl FnOnce() -> axum::response::Response,
) -> axum::response::Response {
    use axum::{body::Body, http::StatusCode, response::IntoResponse};
    let reply = (!matches!(trouble, Some(Trouble::FailBefore | Trouble::HangBefore))).then(effect);
    match trouble {
        Some(Trouble::FailBefore | Trouble::FailAfter) => {
            StatusCode::INTERNAL_SERVER_ERROR.into_response()
        }
        Some(Trouble::HangBefore | Trouble::HangAfter) => std::future::pending().await,
        Some(Trouble::DropReply) => {
            Body::from_stream(futures_util::stream::iter([Err::<Vec<u8>, _>(
                std::io::Error::other("cut off"),
            )]))
            .into_response()
        }
        _ => reply.unwrap(),
    }
}

/// A platform, from the side of the people in it. Each move returns once it has been acknowledged.
#[async_trait::async_trait]
pub trait FakeChat: Send + Sync {
    /// The settings that connect a server at `server_url` to it.
    fn connect(&self, server_url: &str) -> Vec<(String, String)>;
    fn channel(&self, number: u32) -> String;
    fn person(&self, number: u32) -> String;
    fn group(&self, number: u32) -> String;
    /// How a mention of the person appears in a message.
    fn mention(&self, number: u32) -> String;

    /// Whether the message would call on a whole channel, or link to the host under another name.
    fn is_live(&self, message: &Shown, host: &str) -> bool;

    async fn press(&self, who: u32, message: &Shown, button: &str);
    /// Refusals join the person's private replies.
    async fn fill(&self, who: u32, modal: &Modal, fields: &[(&str, &str)]);
    /// People and channels in the arguments are written as in the API, and picked as a person would pick them.
    async fn command(&self, who: u32, channel: u32, name: &str, args: &[(&str, &str)]);
    async fn delete(&self, message: &Shown);
    /// Writes in the message's thread. Discord tells a bot of that only over the gateway.
    async fn write_in_thread(&self, who: u32, message: &Shown, text: &str);
    /// As `write_in_thread`, with a file and no words.
    async fn drop_in_thread(&self, who: u32, message: &Shown, name: &str, content: &[u8]);
    /// Picks the app's entry in the menu of a message that has this text.
    async fn use_message_menu(&self, who: u32, channel: u32, text: &str);
    /// Someone else's message.
    fn chatter(&self, channel: u32);

    /// Fills in the Custom form.
    async fn submit(&self, who: u32, modal: &Modal, text: &str, option: Option<usize>) {
        self.fill(
            who,
            modal,
            &[
                ("answer", text),
                (
                    "option",
                    &option.map(|number| number.to_string()).unwrap_or_default(),
                ),
            ],
        )
        .await;
    }
}
