//! Model catalogues and calls. Each goes to the account's own address with the account's own key, and nowhere else.

pub mod prompt;
mod schema;

use std::time::Duration;

use genai::{
    ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatMessage, ChatOptions, ChatRequest, JsonSpec, ReasoningEffort},
    resolver::{AuthData, Endpoint},
};
use serde_json::Value;

use crate::{
    config::{self, Account, DEFAULT_EFFORT, EFFORTS},
    domain::{
        plans::{Provider, Route},
        text,
    },
    wire::Model,
};

const PROBLEM_LENGTH: usize = 300;

pub struct Models {
    pub settings: config::Planner,
}

/// What a model is sent: the instructions, and then the user's and its own messages in turn.
pub struct Conversation {
    pub system: &'static str,
    pub messages: Vec<String>,
}

pub struct Completion {
    pub text: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Account {
    fn base_url(&self) -> String {
        let usual = if self.provider == Provider::Anthropic {
            "https://api.anthropic.com/v1"
        } else {
            "https://api.openai.com/v1"
        };
        format!(
            "{}/",
            self.url
                .as_ref()
                .map_or(usual, url::Url::as_str)
                .trim_end_matches('/')
        )
    }

    fn key(&self) -> Result<&str, String> {
        match (&self.key, &self.key_env) {
            (Some(key), _) => Ok(key.expose()),
            (None, Some(name)) => Err(format!(
                "configuration required: set {name} to the account's key, and restart the server"
            )),
            (None, None) => Ok("none"),
        }
    }

    /// One for each use, as turns are far apart.
    fn http(&self, timeout: Duration) -> Result<reqwest::Client, String> {
        let mut builder = reqwest::Client::builder()
            .timeout(timeout)
            .redirect(reqwest::redirect::Policy::none());
        if self.base_url().starts_with("http:") {
            builder = builder.tls_certs_only([]).no_proxy();
        }
        builder.build().map_err(|error| error.to_string())
    }

    /// A provider's message may quote the key.
    fn explain(&self, status: reqwest::StatusCode, body: &str) -> String {
        let said = serde_json::from_str::<Value>(body)
            .ok()
            .and_then(|it| Some(it["error"]["message"].as_str()?.to_owned()))
            .unwrap_or_default();
        let said = self
            .key
            .iter()
            .fold(said, |said, key| said.replace(key.expose(), "[masked]"));
        format!(
            "the provider answered {status} {}",
            text::shorten(
                &text::mask(&text::one_line(&text::clean(&said))),
                PROBLEM_LENGTH
            )
        )
        .trim_end()
        .to_owned()
    }
}

fn no_reply(error: &reqwest::Error) -> String {
    if error.is_timeout() {
        "the provider did not reply in time"
    } else {
        "the provider could not be reached"
    }
    .to_owned()
}

impl Models {
    pub fn account(&self, name: &str) -> Result<&Account, String> {
        self.settings.accounts.get(name).ok_or_else(|| {
            let known: Vec<&str> = self.settings.accounts.keys().map(String::as_str).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            format!(
                "configuration required: the server's config has no [planner.accounts.{}]; it has {known}",
                text::shorten(name, PROBLEM_LENGTH / 5)
            )
        })
    }

    /// The route's account, if it can be called as the route says.
    pub fn account_for(&self, route: &Route) -> Result<&Account, String> {
        let account = self.account(&route.account)?;
        if account.provider != route.provider {
            return Err(format!(
                "configuration required: the account `{}` is with {}, but the provider is set to {}",
                route.account, account.provider, route.provider
            ));
        }
        account.key().map(|_| account)
    }

    /// The client library lists only names, and Anthropic's catalogue also declares each model's efforts.
    pub async fn catalogue(&self, name: &str, timeout: Duration) -> Result<Vec<Model>, String> {
        let account = self.account(name)?;
        let request = account.http(timeout)?.get(account.base_url() + "models");
        let request = match account.provider {
            Provider::Anthropic => request
                .query(&[("limit", "1000")])
                .header("x-api-key", account.key()?)
                .header("anthropic-version", "2023-06-01"),
            _ => request.bearer_auth(account.key()?),
        };
        let reply = request.send().await.map_err(|error| no_reply(&error))?;
        let (status, body) = (
            reply.status(),
            reply.text().await.map_err(|error| no_reply(&error))?,
        );
        if !status.is_success() {
            return Err(account.explain(status, &body));
        }
        let model = |listed: &Value| {
            let declared = EFFORTS.into_iter().filter(|it| {
                listed["capabilities"]["effort"][it]["supported"] == true
                    || account.efforts.iter().any(|own| own == it)
            });
            Some(Model {
                name: listed["id"].as_str()?.to_owned(),
                efforts: [DEFAULT_EFFORT]
                    .into_iter()
                    .chain(declared)
                    .map(str::to_owned)
                    .collect(),
            })
        };
        let listed = serde_json::from_str::<Value>(&body).unwrap_or_default();
        Ok(listed["data"]
            .as_array()
            .ok_or("the provider's list of models could not be read")?
            .iter()
            .filter_map(model)
            .collect())
    }

    /// Refuses a route whose model or effort the account does not offer.
    pub async fn check(&self, route: &Route, timeout: Duration) -> Result<(), String> {
        self.account_for(route)?;
        let catalogue = self.catalogue(&route.account, timeout).await?;
        match catalogue.iter().find(|model| model.name == route.model) {
            None => Err(format!(
                "the account `{}` lists no model `{}`; `yourcall plan models` shows what it lists",
                route.account, route.model
            )),
            Some(model) if !model.efforts.contains(&route.effort) => Err(format!(
                "the efforts of `{}` are {}",
                model.name,
                model.efforts.join(", ")
            )),
            Some(_) => Ok(()),
        }
    }

    pub async fn complete(
        &self,
        route: &Route,
        conversation: &Conversation,
    ) -> Result<Completion, String> {
        let account = self.account_for(route)?;
        let kind = if account.provider == Provider::Anthropic {
            AdapterKind::Anthropic
        } else {
            AdapterKind::OpenAI
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(account.base_url()),
            auth: AuthData::from_single(account.key()?),
            model: ModelIden::new(kind, route.model.as_str()),
        };
        let message = |(index, text): (usize, &String)| {
            if index % 2 == 0 {
                ChatMessage::user(text)
            } else {
                ChatMessage::assistant(text)
            }
        };
        let request = ChatRequest::new(
            conversation
                .messages
                .iter()
                .enumerate()
                .map(message)
                .collect(),
        )
        .with_system(conversation.system);
        let mut options = ChatOptions::default()
            .with_max_tokens(account.max_tokens)
            .with_response_format(JsonSpec::new("turn", schema::turn()));
        options.reasoning_effort = ReasoningEffort::from_keyword(&route.effort);
        let client = genai::Client::builder()
            .with_reqwest(account.http(self.settings.timeout.duration())?)
            .build()
            .map_err(|error| error.to_string())?;
        let reply = client
            .exec_chat(target, request, Some(&options))
            .await
            .map_err(|error| match error {
                genai::Error::WebModelCall {
                    webc_error: genai::webc::Error::ResponseFailedStatus { status, body, .. },
                    ..
                } => account.explain(status, &body),
                genai::Error::WebModelCall {
                    webc_error: genai::webc::Error::Reqwest(error),
                    ..
                } => no_reply(&error),
                // The library's other messages may quote the whole prompt.
                _ => "the provider's reply could not be read".to_owned(),
            })?;
        let count =
            |tokens: Option<i32>| tokens.and_then(|it| it.try_into().ok()).unwrap_or_default();
        Ok(Completion {
            text: reply.texts().concat(),
            input_tokens: count(reply.usage.prompt_tokens),
            output_tokens: count(reply.usage.completion_tokens),
        })
    }
}
