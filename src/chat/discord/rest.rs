//! Calls to the REST API.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Context;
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
    chat::fault::{Cause, Fault},
    clock::Clock,
    config::{self, Secret},
};

/// In the form that Discord asks for.
const USER_AGENT: &str = concat!(
    "DiscordBot (https://crates.io/crates/yourcall, ",
    env!("CARGO_PKG_VERSION"),
    ")"
);

pub struct Rest {
    client: Client,
    base_url: String,
    /// If set, the only host that may be contacted.
    api_url: Option<Url>,
    pacer: Pacer,
    pub token: String,
    pub timeout: Duration,
    pub clock: Arc<dyn Clock>,
    /// Set once Discord refuses the token. It is then not sent again, since refused requests earn a ban.
    pub token_problem: Mutex<Option<String>>,
}

impl Rest {
    pub fn new(
        token: &Secret,
        config: &config::Discord,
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
        let mut client = Client::builder()
            .user_agent(USER_AGENT)
            .timeout(timeout)
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none());
        if !host.starts_with("https:") {
            client = client.tls_certs_only([]);
        }
        Ok(Self {
            client: client.build().context("cannot set up HTTPS for Discord")?,
            base_url: format!("{host}/api/v10"),
            api_url: config.api_url.clone(),
            pacer: Pacer::default(),
            token,
            timeout,
            clock,
            token_problem: Mutex::default(),
        })
    }

    /// Makes one call, unless a rate limit that Discord has announced forbids it.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, Failure> {
        self.send(method, path, |request| {
            body.iter().fold(request, RequestBuilder::json)
        })
        .await
    }

    /// Posts a message with the one file that its `attachments` lists.
    pub async fn post_file<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &Value,
        name: &str,
        file: Vec<u8>,
    ) -> Result<T, Failure> {
        let form = Form::new()
            .text("payload_json", body.to_string())
            .part("files[0]", Part::bytes(file).file_name(name.to_owned()));
        self.send(Method::POST, path, |request| request.multipart(form))
            .await
    }

    async fn send<T: DeserializeOwned>(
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
            if let Some(problem) = self.token_problem.lock().expect("not poisoned").clone() {
                return Err(Fault::Refused {
                    cause: Cause::Token,
                    problem,
                }
                .into());
            }
            self.pacer
                .admit(&route, self.clock.now())
                .map_err(faults::throttled)?;
            request = request.header(header::AUTHORIZATION, format!("Bot {}", self.token));
        }

        let reply = fill(request).send().await.map_err(faults::from_error)?;
        let (status, headers) = (reply.status(), reply.headers().clone());
        let bytes = reply.bytes().await.map_err(faults::from_error)?;
        let error: Value = if status.is_success() {
            Value::Null
        } else {
            serde_json::from_slice(&bytes).unwrap_or_default()
        };
        let throttle = self
            .pacer
            .learn(&route, status, &headers, &error, self.clock.now());
        match throttle {
            Some(wait) => Err(faults::throttled(wait)),
            None if status.is_success() => {
                let bytes: &[u8] = if status == StatusCode::NO_CONTENT {
                    b"null"
                } else {
                    &bytes
                };
                serde_json::from_slice(bytes).map_err(|_| {
                    Fault::Uncertain("Discord's reply was unreadable".to_owned()).into()
                })
            }
            None => {
                if status == StatusCode::UNAUTHORIZED && !route.is_interaction() {
                    self.refuse_token();
                }
                Err(faults::from_reply(
                    status,
                    error["code"].as_u64().unwrap_or_default(),
                ))
            }
        }
    }

    pub fn refuse_token(&self) {
        if self
            .token_problem
            .lock()
            .expect("not poisoned")
            .replace(faults::BAD_TOKEN.to_owned())
            .is_none()
        {
            tracing::error!("{}", faults::BAD_TOKEN);
        }
    }

    /// Waits as long as Discord asked, or else for `backoff`.
    pub async fn back_off(&self, fault: &Fault, backoff: Duration) {
        match fault.asked_wait() {
            Some(wait) => self.clock.sleep_until(self.clock.now() + wait).await,
            None => tokio::time::sleep(backoff).await,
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
