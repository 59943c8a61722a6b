//! The bot's application, and what the adapter remembers.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use anyhow::Context;
use serde::Deserialize;
use serenity::{interactions_endpoint::Verifier, model::Permissions};
use tokio::sync::SetOnce;

use super::{handled::Handled, rest::Rest};
use crate::{
    chat::{fault::Fault, network::Network},
    clock::Clock,
    config,
};

/// The least that works: cards, their threads, charts, and finding a post whose reply was lost.
pub const PERMISSIONS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::SEND_MESSAGES_IN_THREADS);

pub struct Discord {
    pub(super) rest: Rest,
    pub(super) network: Network,
    pub(super) verifier: Option<Verifier>,
    pub(super) public_key: Option<String>,
    pub(super) application: SetOnce<Application>,
    /// Why the gateway is not connected, while it is not.
    pub(super) gateway_problem: Mutex<Option<String>>,
    pub(super) handled: Handled,
    /// Whether it asks for the privileged intent, without which it can read only the messages that mention it.
    pub(super) reads_messages: bool,
    /// The server that each channel is in.
    pub(super) guilds: Mutex<HashMap<String, String>>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Application {
    pub(super) id: String,
    pub(super) name: Option<String>,
    pub(super) verify_key: Option<String>,
    pub(super) interactions_endpoint_url: Option<String>,
}

impl Application {
    pub fn invite_link(&self) -> String {
        let id = &self.id;
        let permissions = PERMISSIONS.bits();
        format!(
            "https://discord.com/oauth2/authorize?client_id={id}&scope=bot+applications.commands&permissions={permissions}"
        )
    }
}

impl Discord {
    /// None if Discord is not configured. Nothing is contacted yet.
    pub fn new(
        config: &config::Discord,
        network: &Network,
        clock: Arc<dyn Clock>,
    ) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(token) = &config.token else {
            return Ok(None);
        };
        let key = config.public_key()?;
        Ok(Some(Arc::new(Self {
            rest: Rest::new(token, config, network, clock)?,
            network: network.clone(),
            verifier: key
                .map(Verifier::try_new)
                .transpose()
                .context("DISCORD_PUBLIC_KEY is not a valid key")?,
            public_key: key.map(hex::encode),
            application: SetOnce::new(),
            gateway_problem: Mutex::new(Some("connecting".to_owned())),
            handled: Handled::default(),
            reads_messages: config.message_content,
            guilds: Mutex::default(),
        })))
    }

    /// Waits until Discord has said which application this is.
    pub async fn invite_link(&self) -> String {
        self.application.wait().await.invite_link()
    }

    pub(super) async fn whoami(&self) -> Result<Application, Fault> {
        Ok(self.rest.get("/oauth2/applications/@me").await?)
    }
}
