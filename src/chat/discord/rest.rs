//! Calls to the REST API.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Context;
use axum::body::Bytes;
use reqwest::{
    Client, Method, RequestBuilder, StatusCode, header,
    multipart::{Form, Part},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::{
    faults::{self, Failure},
    pacing::{Pacer, Route},
};
use crate::{
    chat::{
        fault::{Cause, Fault},
        network::Network,
        outbound::{UPLOAD_TIMEOUT, read_download},
    },
    clock::Clock,
    config::{self, Secret},
};

/// In the form that Discord asks for.
const USER_AGENT: &str = concat!(
    "DiscordBot (https://crates.io/crates/yourcall, ",
    env!("CARGO_PKG_VERSION"),
    ")"
);

pub const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub struct Rest {
    client: Client,
    base_url: String,
    /// If set, the only host that may be contacted.
    api_url: Option<Url>,
    pacer: Pacer,
    pub token: String,
    pub timeout: Duration,
    clock: Arc<dyn Clock>,
    /// Set once Discord refuses the token. It is then not sent again, since refused requests earn a ban.
    token_problem: Mutex<Option<String>>,
}

impl Rest {
    pub fn new(
        token: &Secret,
        config: &config::Discord,
        network: &Network,
        clock: Arc<dyn Clock>,
    ) -> anyhow::Result<Self> {
        let token = token.expose().trim_start_matches("Bot ").to_owned();
        anyhow::ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "DISCORD_TOKEN holds a character that no token has"
        );
        let host = config
            .api_url
            .as_ref()
            .map_or("https://discord.com", Url::as_str)
            .trim_end_matches('/');
        let timeout = config.timeout.duration();
        let client = network
            .client(host, timeout)
            .and_then(|client| client.user_agent(USER_AGENT).build());
        Ok(Self {
            client: client.context("cannot set up HTTPS or the proxy for Discord")?,
            base_url: format!("{host}/api/v10"),
            api_url: config.api_url.clone(),
            pacer: Pacer::default(),
            token,
            timeout,
            clock,
            token_problem: Mutex::default(),
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Failure> {
        self.send(Method::GET, path, |request| request).await
    }

    pub async fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T, Failure> {
        self.send(Method::POST, path, |request| request.json(body))
            .await
    }

    pub async fn put(&self, path: &str, body: &Value) -> Result<Value, Failure> {
        self.send(Method::PUT, path, |request| request.json(body))
            .await
    }

    pub async fn patch(&self, path: &str, body: &Value) -> Result<Value, Failure> {
        self.send(Method::PATCH, path, |request| request.json(body))
            .await
    }

    /// Posts a message with the one file that its `attachments` lists.
    pub async fn post_file<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
        name: &str,
        file: Bytes,
    ) -> Result<T, Failure> {
        let length = file.len() as u64;
        let form = Form::new().text("payload_json", body.to_string()).part(
            "files[0]",
            Part::stream_with_length(file, length).file_name(name.to_owned()),
        );
        self.send(Method::POST, path, |request| {
            request.multipart(form).timeout(UPLOAD_TIMEOUT)
        })
        .await
    }

    /// Makes one call, unless a rate limit that Discord has announced forbids it. `fill` adds the body.
    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        fill: impl FnOnce(RequestBuilder) -> RequestBuilder,
    ) -> Result<T, Failure> {
        let route = Route::new(&method, path);
        let mut request = self
            .client
            .request(method, format!("{}{path}", self.base_url));
        if !route.is_interaction() {
            if let Some(problem) = self.token_problem() {
                return Err(Fault::refused(Cause::Token, problem).into());
            }
            self.pacer
                .admit(&route, self.clock.steady())
                .map_err(faults::throttled)?;
            request = request.header(header::AUTHORIZATION, format!("Bot {}", self.token));
        }

        let reply = fill(request).send().await.map_err(faults::from_error)?;
        let status = reply.status();
        let headers = reply.headers().clone();
        let bytes = reply.bytes().await.map_err(faults::from_error)?;
        let error: Value = if status.is_success() {
            Value::Null
        } else {
            serde_json::from_slice(&bytes).unwrap_or_default()
        };
        let throttle = self
            .pacer
            .learn(&route, status, &headers, &error, self.clock.steady());
        if let Some(wait) = throttle {
            return Err(faults::throttled(wait));
        }
        if !status.is_success() {
            if status == StatusCode::UNAUTHORIZED && !route.is_interaction() {
                self.refuse_token();
            }
            return Err(faults::from_reply(status, &error));
        }
        let body: &[u8] = match status {
            StatusCode::NO_CONTENT => b"null",
            _ => &bytes,
        };
        serde_json::from_slice(body)
            .map_err(|_| Fault::uncertain("Discord's reply was unreadable").into())
    }

    pub fn token_problem(&self) -> Option<String> {
        self.token_problem.lock().expect("not poisoned").clone()
    }

    /// Notes that Discord has refused the token, and logs that once.
    pub fn refuse_token(&self) {
        let mut problem = self.token_problem.lock().expect("not poisoned");
        if problem.is_none() {
            *problem = Some(faults::BAD_TOKEN.to_owned());
            tracing::error!("{}", faults::BAD_TOKEN);
        }
    }

    /// Waits as long as Discord asked, or else for `backoff`.
    pub async fn back_off(&self, fault: &Fault, backoff: Duration) {
        match fault.asked_wait() {
            Some(wait) => {
                self.clock
                    .sleep_until_steady(self.clock.steady() + wait)
                    .await
            }
            None => tokio::time::sleep(backoff).await,
        }
    }

    /// An attachment's address is signed, so no token is sent.
    pub async fn download(&self, url: &str) -> Result<Vec<u8>, Fault> {
        let own_host = self.api_url.as_ref().and_then(Url::host_str);
        match Url::parse(url) {
            Ok(url) if url.host_str() == own_host.or(Some("cdn.discordapp.com")) => {
                read_download(self.client.get(url)).await
            }
            _ => Err(Fault::uncertain("it is not kept by Discord")),
        }
    }

    /// Whether a gateway address that Discord handed us may be contacted.
    pub fn may_contact(&self, url: &Url) -> bool {
        match &self.api_url {
            Some(api_url) => api_url.host_str() == url.host_str(),
            None => {
                url.scheme() == "wss"
                    && url
                        .host_str()
                        .is_some_and(|host| host.ends_with(".discord.gg"))
            }
        }
    }
}
