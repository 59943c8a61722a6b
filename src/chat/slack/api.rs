//! Calls to the Web API, for one workspace.

use std::{sync::Mutex, time::Duration};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use slack_morphism::signature_verifier::SlackEventSignatureVerifier;
use tokio::sync::OnceCell;
use url::Url;

use super::{groups::Groups, transport::Transport};
use crate::{
    chat::fault::{Cause, Fault},
    config,
};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
pub const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

/// What `auth.test` says of a bot token.
#[derive(Clone, Debug, Deserialize)]
pub struct Identity {
    pub team_id: String,
    pub team: Option<String>,
    pub url: Option<String>,
    pub enterprise_id: Option<String>,
}

impl Identity {
    /// Whether the id is of this workspace, or of its organisation.
    pub fn covers(&self, id: &str) -> bool {
        self.team_id == id || self.enterprise_id.as_deref() == Some(id)
    }
}

/// A reply whose contents do not matter.
pub type Done = serde::de::IgnoredAny;

pub struct Workspace {
    pub name: Option<String>,
    pub secrets: config::SlackWorkspace,
    transport: Transport,
    pub verifier: Option<SlackEventSignatureVerifier>,
    pub identity: OnceCell<Identity>,
    /// Set while Slack refuses the bot token.
    token_problem: Mutex<Option<String>>,
    groups: Groups,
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
        self.noted(
            self.transport
                .post(&self.secrets.bot_token, method, body)
                .await,
        )
    }

    /// For the methods that read, which take no JSON body.
    pub async fn get<T: DeserializeOwned + Send>(
        &self,
        method: &str,
        query: Vec<(&str, Option<&str>)>,
    ) -> Result<T, Fault> {
        self.noted(
            self.transport
                .get(&self.secrets.bot_token, method, query)
                .await,
        )
    }

    pub async fn upload(&self, url: Url, content: Vec<u8>) -> Result<(), Fault> {
        self.transport
            .upload(&self.secrets.bot_token, url, content)
            .await
    }

    pub async fn download(&self, url: Url) -> Result<Vec<u8>, Fault> {
        self.transport.download(&self.secrets.bot_token, url).await
    }

    /// The ids of a user group's members. Unless `fresh`, a recent list will do.
    pub async fn group_members(&self, group: &str, fresh: bool) -> Result<Vec<String>, Fault> {
        #[derive(Deserialize)]
        struct Listed {
            users: Vec<String>,
        }
        let fetch = async {
            let query = vec![("usergroup", Some(group))];
            let listed: Listed = self.get("usergroups.users.list", query).await?;
            Ok(listed.users)
        };
        self.groups.members(group, fresh, fetch).await
    }

    /// What `users.info` says of the person.
    pub async fn user(&self, id: &str) -> Result<Value, Fault> {
        let mut info: Value = self.get("users.info", vec![("user", Some(id))]).await?;
        Ok(info["user"].take())
    }

    /// Why the workspace cannot be written to, if it cannot.
    pub fn outage(&self) -> Option<String> {
        let title = self.title();
        if let Some(problem) = &*self.token_problem.lock().expect("not poisoned") {
            return Some(format!("{title}: {problem}"));
        }
        if !self.identity.initialized() {
            return Some(format!("{title}: not signed in yet"));
        }
        None
    }

    /// Notes whether Slack accepted the bot token in a call, and passes its result on.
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
        let mut backoff = FIRST_BACKOFF;
        loop {
            match self.identify().await {
                Ok(identity) => {
                    tracing::info!(workspace = identity.team_id, "signed in to Slack");
                    return;
                }
                Err(fault) if fault.cause() == Some(Cause::Token) => return,
                Err(fault) => {
                    tracing::warn!("{}: cannot sign in yet: {}", self.title(), fault.problem());
                    tokio::time::sleep(fault.asked_wait().unwrap_or(backoff)).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                }
            }
        }
    }
}
