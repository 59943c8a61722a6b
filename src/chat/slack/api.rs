//! Calls to the Web API, for one workspace.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Context;
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy::connect::HttpConnector;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use slack_morphism::{
    ClientResult, SlackApiToken, SlackClient, SlackClientHttpApiUri,
    hyper_tokio::SlackClientHyperConnector, signature_verifier::SlackEventSignatureVerifier,
};
use tokio::sync::OnceCell;
use url::Url;

use super::{faults, groups::Groups};
use crate::{
    chat::fault::{Cause, Fault},
    config::{self, Secret},
};

type Client = SlackClient<SlackClientHyperConnector<HttpsConnector<HttpConnector>>>;

pub const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub struct Transport {
    client: Arc<Client>,
    pub base_url: String,
    pub timeout: Duration,
}

impl Transport {
    pub fn new(config: &config::Slack) -> anyhow::Result<Self> {
        let base_url = config
            .api_url
            .as_ref()
            .map_or(SlackClientHttpApiUri::SLACK_API_URI_STR, Url::as_str);
        let base_url = base_url.trim_end_matches('/').to_owned();
        let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
        let tls = if base_url.starts_with("https:") {
            HttpsConnectorBuilder::new()
                .with_provider_and_native_roots(provider)
                .context("cannot load the system's CA certificates")?
        } else {
            let unused = rustls::ClientConfig::builder_with_provider(provider)
                .with_safe_default_protocol_versions()?;
            HttpsConnectorBuilder::new().with_tls_config(
                unused
                    .with_root_certificates(rustls::RootCertStore::empty())
                    .with_no_client_auth(),
            )
        };
        let mut tcp = HttpConnector::new();
        tcp.enforce_http(false);
        tcp.set_nodelay(true);
        let connector = SlackClientHyperConnector::with_connector(
            tls.https_or_http().enable_http1().wrap_connector(tcp),
        );
        let client = Arc::new(SlackClient::new(connector.with_slack_api_url(&base_url)));
        Ok(Self {
            client,
            base_url,
            timeout: config.timeout.duration(),
        })
    }

    /// The library has no time-out of its own.
    async fn finish<T>(&self, call: impl Future<Output = ClientResult<T>>) -> Result<T, Fault> {
        match tokio::time::timeout(self.timeout, call).await {
            Ok(result) => result.map_err(faults::from_error),
            Err(_) => Err(Fault::Uncertain("Slack did not reply in time".to_owned())),
        }
    }

    async fn post<T: DeserializeOwned + Send>(
        &self,
        token: &SlackApiToken,
        method: &str,
        body: &(impl Serialize + Send + Sync),
    ) -> Result<T, Fault> {
        self.finish(
            self.client
                .open_session(token)
                .http_session_api
                .http_post(method, body, None),
        )
        .await
    }

    /// Posts to a `response_url`, which needs no token.
    pub async fn respond(&self, url: Url, body: &Value) -> Result<(), Fault> {
        use slack_morphism::{SlackClientApiCallContext, SlackClientHttpConnector};
        let span = tracing::Span::none();
        let context = SlackClientApiCallContext {
            rate_control_params: None,
            token: None,
            tracing_span: &span,
            is_sensitive_url: true,
        };
        self.finish(
            self.client
                .http_api
                .connector
                .http_post_uri::<_, Value>(url, body, context),
        )
        .await
        .map(drop)
    }

    /// The address for one Socket Mode connection.
    pub async fn socket_url(&self, app_token: &Secret) -> Result<Url, Fault> {
        #[derive(Deserialize)]
        struct Opened {
            url: Url,
        }
        match self
            .post(&token(app_token), "apps.connections.open", &json!({}))
            .await
        {
            Ok(Opened { url }) => Ok(url),
            Err(Fault::Refused {
                cause: Cause::Token | Cause::Setup,
                ..
            }) => {
                let problem = "Slack refused the app token; set SLACK_APP_TOKEN to an xapp- token with the scope \
                               connections:write, from Basic Information → App-Level Tokens";
                Err(Fault::Refused {
                    cause: Cause::Token,
                    problem: problem.to_owned(),
                })
            }
            Err(other) => Err(other),
        }
    }
}

/// What `auth.test` says of a bot token.
#[derive(Clone, Debug, Deserialize)]
pub struct Identity {
    pub team_id: String,
    pub team: Option<String>,
    pub url: Option<String>,
    pub enterprise_id: Option<String>,
}

impl Identity {
    pub fn covers(&self, id: &str) -> bool {
        self.team_id == id || self.enterprise_id.as_deref() == Some(id)
    }
}

/// A reply whose contents do not matter. A 200 that is not JSON lacks `ok`, and so fails to parse.
#[derive(Deserialize)]
pub struct Done {
    #[serde(rename = "ok")]
    _ok: bool,
}

pub struct Workspace {
    pub name: Option<String>,
    pub secrets: config::SlackWorkspace,
    pub transport: Transport,
    pub verifier: Option<SlackEventSignatureVerifier>,
    pub identity: OnceCell<Identity>,
    /// Set while Slack refuses the bot token.
    pub token_problem: Mutex<Option<String>>,
    pub groups: Groups,
    token: SlackApiToken,
}

fn token(secret: &Secret) -> SlackApiToken {
    SlackApiToken::new(secret.expose().into())
}

impl Workspace {
    pub fn new(
        name: Option<String>,
        secrets: config::SlackWorkspace,
        transport: Transport,
    ) -> Self {
        Self {
            name,
            transport,
            verifier: secrets
                .signing_secret
                .as_ref()
                .map(|secret| SlackEventSignatureVerifier::new(&secret.expose().into())),
            identity: OnceCell::new(),
            token_problem: Mutex::default(),
            groups: Groups::default(),
            token: token(&secrets.bot_token),
            secrets,
        }
    }

    pub fn title(&self) -> String {
        self.name
            .as_ref()
            .map_or("Slack".to_owned(), |name| format!("Slack ({name})"))
    }

    pub async fn post<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        body: &(impl Serialize + Send + Sync),
    ) -> Result<T, Fault> {
        self.noted(self.transport.post(&self.token, method, body).await)
    }

    /// For the methods that read, which take no JSON body.
    pub async fn get<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        query: Vec<(&str, Option<&str>)>,
    ) -> Result<T, Fault> {
        let session = self.transport.client.open_session(&self.token);
        self.noted(
            self.transport
                .finish(session.http_session_api.http_get(method, &query, None))
                .await,
        )
    }

    pub async fn upload(&self, url: Url, png: &[u8]) -> Result<(), Fault> {
        let session = self.transport.client.open_session(&self.token);
        let call = session.http_session_api.http_post_uri_binary::<Value>(
            url,
            "image/png".to_owned(),
            png,
            None,
        );
        self.transport.finish(call).await.map(drop)
    }

    fn noted<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        let mut noted = self.token_problem.lock().expect("not poisoned");
        match &result {
            Ok(_) => *noted = None,
            Err(Fault::Refused {
                cause: Cause::Token,
                problem,
            }) => {
                if noted.replace(problem.clone()).is_none() {
                    tracing::error!("{}: {problem}", self.title());
                }
            }
            Err(_) => {}
        }
        result
    }

    pub async fn whoami(&self) -> Result<Identity, Fault> {
        self.post("auth.test", &json!({})).await
    }

    pub async fn identify(&self) -> Result<&Identity, Fault> {
        self.identity.get_or_try_init(|| self.whoami()).await
    }

    /// Tries until Slack says which workspace this is, or refuses the token.
    pub async fn sign_in(&self) {
        let mut backoff = Duration::from_millis(500);
        loop {
            match self.identify().await {
                Ok(identity) => {
                    return tracing::info!(workspace = identity.team_id, "signed in to Slack");
                }
                Err(Fault::Refused {
                    cause: Cause::Token,
                    ..
                }) => return,
                Err(fault) => {
                    tracing::warn!("{}: cannot sign in yet: {}", self.title(), fault.problem());
                    tokio::time::sleep(fault.asked_wait().unwrap_or(backoff)).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                }
            }
        }
    }
}
