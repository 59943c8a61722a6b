//! The HTTP client for Slack, which all workspaces share.

use std::time::Duration;

use anyhow::Context;
use reqwest::{Client, RequestBuilder, Response, header::CONTENT_TYPE};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use url::Url;

use super::faults;
use crate::{
    chat::{
        fault::{Cause, Fault},
        network::Network,
        outbound::{UPLOAD_TIMEOUT, read_download},
    },
    config::{self, Secret},
};

const API_URL: &str = "https://slack.com/api";
const BAD_APP_TOKEN: &str = "Slack refused the app token; set SLACK_APP_TOKEN to an xapp- token with the scope \
                             connections:write, from Basic Information → App-Level Tokens";

#[derive(Clone)]
pub struct Transport {
    client: Client,
    base_url: String,
    pub timeout: Duration,
}

/// Whether a method succeeded. A 200 from something that is not Slack lacks `ok`.
#[derive(Deserialize)]
struct Outcome {
    ok: bool,
}

async fn send(request: RequestBuilder) -> Result<Response, Fault> {
    let reply = request.send().await.map_err(faults::from_error)?;
    if !reply.status().is_success() {
        return Err(faults::from_status(&reply));
    }
    Ok(reply)
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Fault> {
    serde_json::from_slice(body).map_err(|_| Fault::uncertain("Slack's reply was unreadable"))
}

async fn call<T: DeserializeOwned>(request: RequestBuilder) -> Result<T, Fault> {
    let body = send(request)
        .await?
        .bytes()
        .await
        .map_err(faults::from_error)?;
    if !parse::<Outcome>(&body)?.ok {
        return Err(faults::from_refusal(&parse(&body)?));
    }
    parse(&body)
}

impl Transport {
    pub fn new(config: &config::Slack, network: &Network) -> anyhow::Result<Self> {
        let base_url = config
            .api_url
            .as_ref()
            .map_or(API_URL, Url::as_str)
            .trim_end_matches('/');
        let timeout = config.timeout.duration();
        let client = network
            .client(base_url, timeout)
            .and_then(|client| client.build());
        Ok(Self {
            client: client.context("cannot set up HTTPS or the proxy for Slack")?,
            base_url: base_url.to_owned(),
            timeout,
        })
    }

    fn posting(&self, token: &Secret, method: &str, body: &impl Serialize) -> RequestBuilder {
        let request = self.client.post(format!("{}/{method}", self.base_url));
        request
            .bearer_auth(token.expose())
            .header(CONTENT_TYPE, "application/json; charset=utf-8")
            .json(body)
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        token: &Secret,
        method: &str,
        body: &impl Serialize,
    ) -> Result<T, Fault> {
        call(self.posting(token, method, body)).await
    }

    /// Arguments that have no value are left out.
    pub async fn get<T: DeserializeOwned>(
        &self,
        token: &Secret,
        method: &str,
        mut query: Vec<(&str, Option<&str>)>,
    ) -> Result<T, Fault> {
        query.retain(|(_, value)| value.is_some());
        let request = self.client.get(format!("{}/{method}", self.base_url));
        call(request.bearer_auth(token.expose()).query(&query)).await
    }

    /// Slack lists a token's scopes only in a header.
    pub async fn scopes(&self, token: &Secret) -> Result<Vec<String>, Fault> {
        let reply = send(self.posting(token, "auth.test", &json!({}))).await?;
        let header = reply
            .headers()
            .get("x-oauth-scopes")
            .and_then(|header| header.to_str().ok());
        let listed = header.ok_or_else(|| Fault::uncertain("Slack did not list them"))?;
        Ok(listed
            .split(',')
            .map(|scope| scope.trim().to_owned())
            .collect())
    }

    pub async fn upload(&self, token: &Secret, url: Url, content: Vec<u8>) -> Result<(), Fault> {
        let request = self
            .client
            .post(url)
            .bearer_auth(token.expose())
            .timeout(UPLOAD_TIMEOUT);
        send(
            request
                .header(CONTENT_TYPE, "application/octet-stream")
                .body(content),
        )
        .await?;
        Ok(())
    }

    pub async fn download(&self, token: &Secret, url: Url) -> Result<Vec<u8>, Fault> {
        read_download(self.client.get(url).bearer_auth(token.expose())).await
    }

    /// Posts to a `response_url`, which needs no token, and may answer in plain text.
    pub async fn respond(&self, url: Url, body: &Value) -> Result<(), Fault> {
        let reply = send(self.client.post(url).json(body)).await?;
        match reply.json::<Value>().await {
            Ok(refusal) if refusal["ok"] == false => Err(faults::from_refusal(&refusal)),
            _ => Ok(()),
        }
    }

    /// The address for one Socket Mode connection.
    pub async fn socket_url(&self, app_token: &Secret) -> Result<Url, Fault> {
        #[derive(Deserialize)]
        struct Opened {
            url: Url,
        }
        match self
            .post(app_token, "apps.connections.open", &json!({}))
            .await
        {
            Ok(Opened { url }) => Ok(url),
            Err(fault) if matches!(fault.cause(), Some(Cause::Token | Cause::Setup)) => {
                Err(Fault::refused(Cause::Token, BAD_APP_TOKEN))
            }
            Err(fault) => Err(fault),
        }
    }
}
