//! The HTTP client for Slack, which all workspaces share.

use std::{sync::Arc, time::Duration};

use anyhow::Context;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use slack_morphism::{
    ClientResult, SlackApiToken, SlackClient, SlackClientApiCallContext, SlackClientHttpApiUri,
    SlackClientHttpConnector, hyper_tokio::SlackClientHyperConnector,
};
use url::Url;

use super::faults;
use crate::{
    chat::fault::{Cause, Fault},
    config::{self, Secret},
};

const BAD_APP_TOKEN: &str = "Slack refused the app token; set SLACK_APP_TOKEN to an xapp- token with the scope \
                             connections:write, from Basic Information → App-Level Tokens";

type Client = SlackClient<SlackClientHyperConnector<HttpsConnector<HttpConnector>>>;

#[derive(Clone)]
pub struct Transport {
    client: Arc<Client>,
    pub base_url: String,
    pub timeout: Duration,
}

pub fn token(secret: &Secret) -> SlackApiToken {
    SlackApiToken::new(secret.expose().into())
}

/// The system's certificates are loaded only if they are needed, as a machine may have none.
fn connector(base_url: &str) -> anyhow::Result<HttpsConnector<HttpConnector>> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let tls = if base_url.starts_with("https:") {
        HttpsConnectorBuilder::new()
            .with_provider_and_native_roots(provider)
            .context("cannot load the system's CA certificates")?
    } else {
        let trusting_nobody = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_root_certificates(rustls::RootCertStore::empty())
            .with_no_client_auth();
        HttpsConnectorBuilder::new().with_tls_config(trusting_nobody)
    };
    let mut tcp = HttpConnector::new();
    tcp.enforce_http(false);
    tcp.set_nodelay(true);
    Ok(tls.https_or_http().enable_http1().wrap_connector(tcp))
}

impl Transport {
    pub fn new(config: &config::Slack) -> anyhow::Result<Self> {
        let base_url = match &config.api_url {
            Some(url) => url.as_str().trim_end_matches('/'),
            None => SlackClientHttpApiUri::SLACK_API_URI_STR,
        };
        let connector = SlackClientHyperConnector::with_connector(connector(base_url)?);
        Ok(Self {
            client: Arc::new(SlackClient::new(connector.with_slack_api_url(base_url))),
            base_url: base_url.to_owned(),
            timeout: config.timeout.duration(),
        })
    }

    /// Waits for a call, since the library has no time-out of its own.
    async fn finish<T>(&self, call: impl Future<Output = ClientResult<T>>) -> Result<T, Fault> {
        match tokio::time::timeout(self.timeout, call).await {
            Ok(result) => result.map_err(faults::from_error),
            Err(_) => Err(Fault::uncertain("Slack did not reply in time")),
        }
    }

    pub async fn post<T: DeserializeOwned + Send>(
        &self,
        token: &SlackApiToken,
        method: &str,
        body: &(impl Serialize + Send + Sync),
    ) -> Result<T, Fault> {
        let session = self.client.open_session(token);
        self.finish(session.http_session_api.http_post(method, body, None))
            .await
    }

    pub async fn get<T: DeserializeOwned + Send>(
        &self,
        token: &SlackApiToken,
        method: &str,
        query: Vec<(&str, Option<&str>)>,
    ) -> Result<T, Fault> {
        let session = self.client.open_session(token);
        self.finish(session.http_session_api.http_get(method, &query, None))
            .await
    }

    pub async fn upload(&self, token: &SlackApiToken, url: Url, png: &[u8]) -> Result<(), Fault> {
        let session = self.client.open_session(token);
        let api = &session.http_session_api;
        let call = api.http_post_uri_binary::<Value>(url, "image/png".to_owned(), png, None);
        self.finish(call).await?;
        Ok(())
    }

    /// Posts to a `response_url`, which needs no token.
    pub async fn respond(&self, url: Url, body: &Value) -> Result<(), Fault> {
        let span = tracing::Span::none();
        let context = SlackClientApiCallContext {
            rate_control_params: None,
            token: None,
            tracing_span: &span,
            is_sensitive_url: true,
        };
        let connector = &self.client.http_api.connector;
        self.finish(connector.http_post_uri::<_, Value>(url, body, context))
            .await?;
        Ok(())
    }

    /// The address for one Socket Mode connection.
    pub async fn socket_url(&self, app_token: &Secret) -> Result<Url, Fault> {
        #[derive(Deserialize)]
        struct Opened {
            url: Url,
        }
        let token = token(app_token);
        match self.post(&token, "apps.connections.open", &json!({})).await {
            Ok(Opened { url }) => Ok(url),
            Err(fault) if matches!(fault.cause(), Some(Cause::Token | Cause::Setup)) => {
                Err(Fault::refused(Cause::Token, BAD_APP_TOKEN))
            }
            Err(fault) => Err(fault),
        }
    }
}
