//! How one account is reached, and how its failures are put into words.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    config::Account,
    domain::{plans::Provider, text},
};

/// The length at which a provider's message is cut.
const PROBLEM_LENGTH: usize = 300;
/// Stands in for the key of an account that needs none, such as a local server.
const NO_KEY: &str = "none";

impl Account {
    /// The account's address, ending in `/`.
    pub(super) fn base_url(&self) -> String {
        let url = match (&self.url, self.provider) {
            (Some(url), _) => url.as_str(),
            (None, Provider::Anthropic) => "https://api.anthropic.com/v1",
            (None, Provider::OpenAi | Provider::Compatible) => "https://api.openai.com/v1",
        };
        format!("{}/", url.trim_end_matches('/'))
    }

    pub(super) fn key(&self) -> Result<&str, String> {
        match (&self.key, &self.key_env) {
            (Some(key), _) => Ok(key.expose()),
            (None, Some(name)) => Err(format!(
                "configuration required: set {name} to the account's key, and restart the server"
            )),
            (None, None) => Ok(NO_KEY),
        }
    }

    /// A client is made for each use, as turns are far apart.
    pub(super) fn http(&self, timeout: Duration) -> Result<reqwest::Client, String> {
        let mut builder = reqwest::Client::builder()
            .timeout(timeout)
            .redirect(reqwest::redirect::Policy::none());
        if self.base_url().starts_with("http:") {
            builder = builder.tls_certs_only([]).no_proxy();
        }
        builder.build().map_err(|error| error.to_string())
    }

    /// Sends the request, and reads the JSON of its reply. `what` names that for an error.
    pub(super) async fn read_reply<T: DeserializeOwned>(
        &self,
        request: reqwest::RequestBuilder,
        what: &str,
    ) -> Result<T, String> {
        let reply = request.send().await.map_err(|error| no_reply(&error))?;
        let status = reply.status();
        let body = reply.text().await.map_err(|error| no_reply(&error))?;
        if !status.is_success() {
            return Err(self.explain(status, &body));
        }
        serde_json::from_str(&body).map_err(|_| format!("the provider's {what} could not be read"))
    }

    /// Words a refusal from the provider. Its message may quote the key, so that is masked.
    pub(super) fn explain(&self, status: reqwest::StatusCode, body: &str) -> String {
        let json: Value = serde_json::from_str(body).unwrap_or_default();
        // Gemini wraps its errors in an array.
        let mut message = json.get(0).unwrap_or(&json)["error"]["message"]
            .as_str()
            .unwrap_or_default()
            .to_owned();
        if let Some(key) = &self.key {
            message = message.replace(key.expose(), "[masked]");
        }
        let message = text::mask(&text::one_line(&text::clean(&message)));
        let message = text::shorten(&message, PROBLEM_LENGTH);
        format!("the provider answered {status} {message}")
            .trim_end()
            .to_owned()
    }
}

pub(super) fn no_reply(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        "the provider did not reply in time".to_owned()
    } else {
        "the provider could not be reached".to_owned()
    }
}
