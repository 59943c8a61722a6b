//! The fake's side of Socket Mode.

use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::mpsc};
use tokio_tungstenite::tungstenite::Message;

use crate::support::eventually;

enum Order {
    Send(String),
    Drop,
    /// Stays open, but neither reads nor answers pings.
    Freeze,
}

#[derive(Default)]
struct State {
    connections: Vec<mpsc::UnboundedSender<Order>>,
    acks: Vec<Value>,
}

pub struct Sockets {
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Sockets {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let sockets =
            Self { url: format!("ws://{}/link?ticket=1", listener.local_addr().unwrap()), state: Arc::default() };
        let state = sockets.state.clone();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, state.clone()));
            }
        });
        sockets
    }

    /// How many have ever been opened.
    pub fn opened(&self) -> usize {
        self.state.lock().unwrap().connections.len()
    }

    fn order(&self, connection: usize, order: Order) {
        assert!(
            self.state.lock().unwrap().connections[connection].send(order).is_ok(),
            "connection {connection} is closed"
        );
    }

    pub fn send(&self, frame: &str) {
        self.order(self.opened() - 1, Order::Send(frame.to_owned()));
    }

    pub fn drop_connection(&self) {
        self.order(self.opened() - 1, Order::Drop);
    }

    pub fn freeze(&self) {
        self.order(self.opened() - 1, Order::Freeze);
    }

    pub async fn exchange(&self, envelope: &Value) -> Value {
        self.exchange_on(self.opened() - 1, envelope).await
    }

    /// Sends an envelope, and returns its acknowledgement.
    pub async fn exchange_on(&self, connection: usize, envelope: &Value) -> Value {
        self.order(connection, Order::Send(envelope.to_string()));
        eventually("an acknowledgement", async || {
            let acks = &mut self.state.lock().unwrap().acks;
            acks.iter().position(|ack| ack["envelope_id"] == envelope["envelope_id"]).map(|index| acks.remove(index))
        })
        .await
    }
}

async fn converse(stream: tokio::net::TcpStream, state: Arc<Mutex<State>>) -> Option<()> {
    let mut socket = tokio_tungstenite::accept_async(stream).await.ok()?;
    let (sender, mut orders) = mpsc::unbounded_channel();
    state.lock().unwrap().connections.push(sender);
    socket.send(Message::text(json!({"type": "hello", "num_connections": 1}).to_string())).await.ok()?;
    loop {
        tokio::select! {
            order = orders.recv() => match order? {
                Order::Send(frame) => socket.send(Message::text(frame)).await.ok()?,
                Order::Drop => return None,
                Order::Freeze => std::future::pending().await,
            },
            frame = socket.next() => {
                if let Message::Text(ack) = frame?.ok()? {
                    state.lock().unwrap().acks.push(serde_json::from_str(&ack).unwrap());
                }
            }
        }
    }
}
