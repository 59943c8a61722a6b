//! One call to a model.

use std::time::Duration;

use genai::{
    ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatMessage, ChatOptions, ChatRequest, JsonSpec, ReasoningEffort, StopReason},
    resolver::{AuthData, Endpoint},
    webc,
};
use serde_json::{Value, json};

use super::{Conversation, Models, account::no_reply, schema};
use crate::{
    config::Account,
    domain::plans::{Provider, Route},
};

/// The most that the client library lets an older Anthropic model think, which `max_tokens` must exceed.
const LARGEST_THINKING_BUDGET: u32 = 24_000;
/// Any model can write this much.
const MODEST_TOKENS: u32 = 8_000;
const CATALOGUE_TIMEOUT: Duration = Duration::from_secs(5);
/// Too many requests, unavailable, and Anthropic's "overloaded".
const BUSY: [u16; 3] = [429, 503, 529];
const DECLINED: &str = "the model declined to answer; put it another way, or change the model";

/// What a call asks of the vendor, which may refuse some of it.
#[derive(Clone, Copy, PartialEq)]
pub struct Terms {
    /// Whether the vendor is to enforce the schema. It is in the prompt either way.
    enforces_schema: bool,
    max_tokens: u32,
}

pub enum CallError {
    /// It may work later, or after the time that the vendor names.
    Busy(String, Option<Duration>),
    /// It may work on these easier terms.
    TooDemanding(Terms),
    Failed(String),
}

impl From<String> for CallError {
    fn from(problem: String) -> Self {
        Self::Failed(problem)
    }
}

pub struct Completion {
    /// The error says why the model stopped short.
    pub text: Result<String, String>,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Models {
    /// The terms of a turn's first call.
    pub async fn terms(&self, route: &Route) -> Result<Terms, String> {
        let account = self.account_for(route)?;
        let catalogue = self
            .catalogue(&route.account, CATALOGUE_TIMEOUT)
            .await
            .unwrap_or_default();
        let listed = catalogue.iter().find(|model| model.name == route.model);
        let mut max_tokens = account.max_tokens;
        if account.provider == Provider::Anthropic
            && ReasoningEffort::from_keyword(&route.effort).is_some()
        {
            max_tokens = max_tokens.max(LARGEST_THINKING_BUDGET + MODEST_TOKENS);
        }
        Ok(Terms {
            enforces_schema: listed.and_then(|model| model.structured_outputs) != Some(false),
            max_tokens,
        })
    }

    pub async fn complete(
        &self,
        route: &Route,
        conversation: &Conversation,
        terms: Terms,
    ) -> Result<Completion, CallError> {
        let account = self.account_for(route)?;
        let adapter = match account.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi | Provider::Compatible => AdapterKind::OpenAI,
        };
        // The library would take the ending of a name such as `qwen3-max` for an effort. So it is
        // given a name with no such ending, and the true one goes straight into the body.
        let mut name = route.model.clone();
        if ReasoningEffort::from_model_name(&name).0.is_some() {
            name.push('.');
        }
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(account.base_url()),
            auth: AuthData::from_single(account.key()?),
            model: ModelIden::new(adapter, name),
        };
        let mut options = ChatOptions::default()
            .with_max_tokens(terms.max_tokens)
            .with_capture_raw_body(true)
            .with_extra_body(json!({"model": route.model}));
        if terms.enforces_schema {
            options = options.with_response_format(JsonSpec::new("turn", schema::turn()));
        }
        options.reasoning_effort = ReasoningEffort::from_keyword(&route.effort);
        let client = genai::Client::builder()
            .with_reqwest(account.http(self.settings.timeout.duration())?)
            .build()
            .map_err(|error| error.to_string())?;
        let reply = client
            .exec_chat(target, chat_request(conversation), Some(&options))
            .await
            .map_err(|error| explain(error, account, terms))?;
        let text = match &reply.stop_reason {
            Some(StopReason::MaxTokens(_)) => Err(format!(
                "the model's reply was cut off at {} tokens; raise the account's `max_tokens`, or lower the effort",
                terms.max_tokens
            )),
            Some(StopReason::ContentFilter(_)) => Err(DECLINED.to_owned()),
            _ if reply.captured_raw_body.as_ref().is_some_and(is_a_refusal) => {
                Err(DECLINED.to_owned())
            }
            _ => Ok(reply.texts().concat()),
        };
        Ok(Completion {
            text,
            input_tokens: token_count(reply.usage.prompt_tokens),
            output_tokens: token_count(reply.usage.completion_tokens),
        })
    }
}

/// Under a schema, OpenAI declines in a field of its own, and gives the ordinary reason for stopping.
fn is_a_refusal(body: &Value) -> bool {
    let refusal = body["choices"][0]["message"]["refusal"].as_str();
    refusal.is_some_and(|words| !words.is_empty())
}

fn chat_request(conversation: &Conversation) -> ChatRequest {
    let mut messages = Vec::new();
    for (index, text) in conversation.messages.iter().enumerate() {
        if index % 2 == 0 {
            messages.push(ChatMessage::user(text));
        } else {
            messages.push(ChatMessage::assistant(text));
        }
    }
    ChatRequest::new(messages).with_system(&conversation.system)
}

fn explain(error: genai::Error, account: &Account, terms: Terms) -> CallError {
    match error {
        genai::Error::WebModelCall {
            webc_error:
                webc::Error::ResponseFailedStatus {
                    status,
                    body,
                    headers,
                },
            ..
        } => {
            let problem = account.explain(status, &body);
            if BUSY.contains(&status.as_u16()) {
                let seconds = headers
                    .get("retry-after")
                    .and_then(|value| value.to_str().ok()?.parse().ok());
                return CallError::Busy(problem, seconds.map(Duration::from_secs));
            }
            match eased(terms, &body) {
                easier if status.is_client_error() && easier != terms => {
                    CallError::TooDemanding(easier)
                }
                _ => problem.into(),
            }
        }
        genai::Error::WebModelCall {
            webc_error: webc::Error::Reqwest(error),
            ..
        } => no_reply(&error).into(),
        // The library's other messages may quote the whole prompt.
        _ => "the provider's reply could not be read".to_owned().into(),
    }
}

/// The terms without what a refusal complains of.
fn eased(mut terms: Terms, refusal: &str) -> Terms {
    let mentions = |words: &[&str]| {
        words
            .iter()
            .any(|word| refusal.to_lowercase().contains(word))
    };
    if mentions(&[
        "schema",
        "grammar",
        "response_format",
        "output_config",
        "output format",
        "structured output",
    ]) {
        terms.enforces_schema = false;
    } else if mentions(&["max_tokens", "max_completion_tokens", "context length"]) {
        terms.max_tokens = terms.max_tokens.min(MODEST_TOKENS);
    }
    terms
}

fn token_count(reported: Option<i32>) -> u64 {
    u64::try_from(reported.unwrap_or(0)).unwrap_or(0)
}
