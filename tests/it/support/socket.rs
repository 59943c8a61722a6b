//! A WebSocket server, for Socket Mode and the gateway.

use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use serde_json::Value;
use tokio::{net::TcpListener, sync::mpsc};
use tokio_tungstenite::tungstenite::{Message, protocol::CloseFrame};

pub enum Order {
    Send(String),
    Close(u16),
    Drop,
    /// Stays open, but neither reads nor answers pings.
    Freeze,
}

type Connections = Arc<Mutex<Vec<mpsc::UnboundedSender<Order>>>>;

/// Answers a frame. A new connection is announced with null.
type Script = Arc<dyn Fn(Value) -> Vec<Order> + Send + Sync>;

pub struct Sockets {
    pub url: String,
    connections: Connections,
}

impl Sockets {
    pub async fn start(script: impl Fn(Value) -> Vec<Order> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let sockets = Self {
            url: format!("ws://{}/", listener.local_addr().unwrap()),
            connections: Arc::default(),
        };
        let connections = sockets.connections.clone();
        let script: Script = Arc::new(script);
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, connections.clone(), script.clone()));
            }
        });
        sockets
    }

    /// How many have ever been opened.
    pub fn opened(&self) -> usize {
        self.connections.lock().unwrap().len()
    }

    /// Returns whether the connection is open.
    pub fn order_on(&self, connection: usize, order: Order) -> bool {
        self.connections.lock().unwrap()[connection]
            .send(order)
            .is_ok()
    }

    /// For the newest connection.
    pub fn order(&self, order: Order) -> bool {
        self.order_on(self.opened() - 1, order)
    }

    pub fn send(&self, frame: &str) {
        assert!(self.order(Order::Send(frame.to_owned())));
    }
}

async fn converse(
    stream: tokio::net::TcpStream,
    connections: Connections,
    script: Script,
) -> Option<()> {
    let mut socket = tokio_tungstenite::accept_async(stream).await.ok()?;
    let (sender, mut orders) = mpsc::unbounded_channel();
    connections.lock().unwrap().push(sender.clone());
    let answer = |frame: Value| {
        script(frame)
            .into_iter()
            .for_each(|order| sender.send(order).unwrap())
    };
    answer(Value::Null);
    loop {
        tokio::select! {
            order = orders.recv() => match order? {
                Order::Send(frame) => socket.send(Message::text(frame)).await.ok()?,
                Order::Close(code) => socket.close(Some(CloseFrame { code: code.into(), reason: "".into() })).await.ok()?,
                Order::Drop => return None,
                Order::Freeze => std::future::pending().await,
            },
            frame = socket.next() => {
                if let Message::Text(text) = frame?.ok()? {
                    answer(serde_json::from_str(&text).unwrap());
                }
            }
        }
    }
}
