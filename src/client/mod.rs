//! A typed client of the HTTP API: a method for each route, in a file for each subject.

mod admin;
mod agents;
mod attachments;
mod decisions;
mod error;
mod memory;
mod plans;
mod precedents;
mod reports;
mod retry;
mod transport;

use std::{
    net::{Ipv4Addr, SocketAddr},
    time::Duration,
};

use crate::domain::SealKey;
pub use attachments::NewFile;
pub use error::{Error, Result};
pub use retry::{FIRST_BACKOFF, FIRST_CONTACT, RetryPolicy};
use url::Url;

/// How long one request waits for an answer before it is made again.
pub const LONG_POLL: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long a reply may take, on top of any wait that the request asks for.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);
const SLOW_REPLY_TIMEOUT: Duration = Duration::from_hours(1);
/// How often a throttled request is sent again. The server asks for a second between tries.
const THROTTLED_TRIES: u32 = 10;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
    team: Option<String>,
    /// The run that it waits for approvals in.
    run: Option<String>,
    reply_timeout: Duration,
    throttled_tries: u32,
}

impl Client {
    pub fn new(base: Url, token: String, team: Option<String>) -> anyhow::Result<Self> {
        anyhow::ensure!(
            matches!(base.scheme(), "http" | "https"),
            "the server's URL must start with http:// or https://"
        );
        anyhow::ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the token holds a character that no token has"
        );
        let mut builder = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        if base.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        if matches!(base.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            http: builder.build()?,
            base,
            token,
            team,
            run: None,
            reply_timeout: REPLY_TIMEOUT,
            throttled_tries: THROTTLED_TRIES,
        })
    }

    /// Several runs may wait for one approval. This client then reads and cancels only its run's wait.
    pub fn in_run(self, run: Option<String>) -> Self {
        Self { run, ..self }
    }

    /// What the server seals this client's requests with.
    pub fn seal_key(&self) -> SealKey {
        SealKey(self.token.clone())
    }

    /// The same connections, with another token.
    pub fn for_token(&self, token: String, team: Option<String>) -> Self {
        Self {
            token,
            team,
            ..self.clone()
        }
    }

    /// For requests such as an erasure, which take as long as the database is large.
    pub fn for_slow_work(self) -> Self {
        Self {
            reply_timeout: SLOW_REPLY_TIMEOUT,
            ..self
        }
    }

    /// For a caller whose `RetryPolicy` decides how long throttling is waited out.
    pub fn without_retries(self) -> Self {
        Self {
            throttled_tries: 0,
            ..self
        }
    }

    /// The server's address, without any credentials in it.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }
}

/// Where a server that listens on this address is reached from its own machine.
pub fn local_url(mut address: SocketAddr) -> Url {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    format!("http://{address}")
        .parse()
        .expect("an address makes a URL")
}
