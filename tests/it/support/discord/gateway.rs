//! The fake's gateway, with sessions that can be resumed.

use std::sync::{Arc, Mutex, MutexGuard};

use serde_json::{Value, json};

use super::TOKEN;
use crate::support::{
    chat::Stage,
    socket::{Order, Sockets},
};

const PRIVILEGED_INTENTS: u64 = 1 << 1 | 1 << 8 | 1 << 15;

pub struct State {
    pub identifies: u32,
    pub resumes: u32,
    pub identifies_left: u32,
    pub heartbeat_ms: u64,
    /// Answers every identify by closing with this code.
    pub refusal: Option<u16>,
    /// Where sessions are to be resumed. At first it is a host that the server must not follow.
    pub resume_url: String,
    /// The session's dispatches, for replaying.
    log: Vec<String>,
}

pub struct Gateway {
    pub sockets: Sockets,
    state: Arc<Mutex<State>>,
}

impl State {
    fn append(&mut self, name: &str, data: Value) -> Order {
        self.log
            .push(json!({"op": 0, "t": name, "s": self.log.len() + 1, "d": data}).to_string());
        Order::Send(self.log.last().unwrap().clone())
    }

    fn answer(&mut self, frame: &Value, stage: &Stage) -> Vec<Order> {
        let data = &frame["d"];
        let send = |frame: Value| vec![Order::Send(frame.to_string())];
        match frame["op"].as_u64() {
            None => send(json!({"op": 10, "d": {"heartbeat_interval": self.heartbeat_ms}})),
            Some(1) => send(json!({"op": 11})),
            Some(2 | 6) if data["token"] != TOKEN => vec![Order::Close(4004)],
            Some(2) => {
                (self.identifies, self.identifies_left) =
                    (self.identifies + 1, self.identifies_left - 1);
                if data["intents"].as_u64().unwrap() & PRIVILEGED_INTENTS != 0 {
                    stage.violation("a privileged intent");
                }
                self.log.clear();
                let ready = json!({"session_id": self.identifies.to_string(), "resume_gateway_url": self.resume_url});
                vec![
                    self.refusal
                        .map_or_else(|| self.append("READY", ready), Order::Close),
                ]
            }
            Some(6) if data["session_id"].as_str().unwrap().parse() == Ok(self.identifies) => {
                self.resumes += 1;
                self.append("RESUMED", json!({}));
                self.log[data["seq"].as_u64().unwrap() as usize..]
                    .iter()
                    .cloned()
                    .map(Order::Send)
                    .collect()
            }
            _ => send(json!({"op": 9, "d": false})),
        }
    }
}

impl Gateway {
    pub async fn start(stage: Arc<Stage>) -> Self {
        let state = State {
            identifies: 0,
            resumes: 0,
            identifies_left: 1000,
            heartbeat_ms: 41_250,
            refusal: None,
            resume_url: "wss://resume.invalid".to_owned(),
            log: Vec::new(),
        };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        Self {
            sockets: Sockets::start(move |frame| shared.lock().unwrap().answer(&frame, &stage))
                .await,
            state,
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// If the connection is down, a resume replays it.
    pub fn dispatch(&self, name: &str, data: Value) {
        let order = self.state().append(name, data);
        self.sockets.order(order);
    }
}
