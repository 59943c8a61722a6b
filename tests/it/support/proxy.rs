//! An HTTP proxy that asks for a password, and alone knows where the fakes are.

use std::sync::{Arc, Mutex};

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

/// No resolver knows this name, so a call that skips the proxy reaches nothing.
pub const HIDDEN_HOST: &str = "chat.invalid";
/// `ana:s3cret`.
const CREDENTIALS: &str = "Basic YW5hOnMzY3JldA==";

pub struct Proxy {
    /// With the password in it.
    pub url: String,
    /// The ports of the fakes, which are all that it connects to.
    ports: Arc<Mutex<Vec<u16>>>,
    /// The port of each tunnel that it has opened.
    pub tunnels: Arc<Mutex<Vec<u16>>>,
}

impl Proxy {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let proxy = Self {
            url: format!("http://ana:s3cret@{}", listener.local_addr().unwrap()),
            ports: Arc::default(),
            tunnels: Arc::default(),
        };
        let (ports, tunnels) = (proxy.ports.clone(), proxy.tunnels.clone());
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(tunnel(client, ports.clone(), tunnels.clone()));
            }
        });
        proxy
    }

    /// The address under which the proxy reaches a fake.
    pub fn hide(&self, url: &str) -> String {
        let port = url::Url::parse(url).unwrap().port().unwrap();
        self.ports.lock().unwrap().push(port);
        url.replace("127.0.0.1", HIDDEN_HOST)
    }
}

async fn tunnel(
    client: TcpStream,
    ports: Arc<Mutex<Vec<u16>>>,
    tunnels: Arc<Mutex<Vec<u16>>>,
) -> Option<()> {
    let mut client = BufReader::new(client);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && client.read_line(&mut head).await.ok()? > 0 {}
    let target = head.strip_prefix(&format!("CONNECT {HIDDEN_HOST}:"))?;
    let port: u16 = target.split(' ').next()?.parse().ok()?;
    if !head.contains(CREDENTIALS) || !ports.lock().unwrap().contains(&port) {
        return client.write_all(b"HTTP/1.1 407 No\r\n\r\n").await.ok();
    }
    let mut fake = TcpStream::connect(("127.0.0.1", port)).await.ok()?;
    client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.ok()?;
    tunnels.lock().unwrap().push(port);
    tokio::io::copy_bidirectional(&mut client, &mut fake)
        .await
        .ok()
        .map(drop)
}
