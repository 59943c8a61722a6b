//! One call to a model.

use genai::{
    ModelIden, ServiceTarget,
    adapter::AdapterKind,
    chat::{ChatMessage, ChatOptions, ChatRequest, JsonSpec, ReasoningEffort},
    resolver::{AuthData, Endpoint},
    webc,
};

use super::{Conversation, Models, account::no_reply, schema};
use crate::{
    config::Account,
    domain::plans::{Provider, Route},
};

pub struct Completion {
    pub text: String,
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Models {
    pub async fn complete(
        &self,
        route: &Route,
        conversation: &Conversation,
    ) -> Result<Completion, String> {
        let account = self.account_for(route)?;
        let adapter = match account.provider {
            Provider::Anthropic => AdapterKind::Anthropic,
            Provider::OpenAi | Provider::Compatible => AdapterKind::OpenAI,
        };
        let target = ServiceTarget {
            endpoint: Endpoint::from_owned(account.base_url()),
            auth: AuthData::from_single(account.key()?),
            model: ModelIden::new(adapter, route.model.as_str()),
        };
        let mut options = ChatOptions::default()
            .with_max_tokens(account.max_tokens)
            .with_response_format(JsonSpec::new("turn", schema::turn()));
        options.reasoning_effort = ReasoningEffort::from_keyword(&route.effort);
        let client = genai::Client::builder()
            .with_reqwest(account.http(self.settings.timeout.duration())?)
            .build()
            .map_err(|error| error.to_string())?;
        let reply = client
            .exec_chat(target, chat_request(conversation), Some(&options))
            .await
            .map_err(|error| explain(error, account))?;
        Ok(Completion {
            text: reply.texts().concat(),
            input_tokens: token_count(reply.usage.prompt_tokens),
            output_tokens: token_count(reply.usage.completion_tokens),
        })
    }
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
    ChatRequest::new(messages).with_system(conversation.system)
}

fn explain(error: genai::Error, account: &Account) -> String {
    match error {
        genai::Error::WebModelCall {
            webc_error: webc::Error::ResponseFailedStatus { status, body, .. },
            ..
        } => account.explain(status, &body),
        genai::Error::WebModelCall {
            webc_error: webc::Error::Reqwest(error),
            ..
        } => no_reply(&error),
        // The library's other messages may quote the whole prompt.
        _ => "the provider's reply could not be read".to_owned(),
    }
}

fn token_count(reported: Option<i32>) -> u64 {
    u64::try_from(reported.unwrap_or(0)).unwrap_or(0)
}
