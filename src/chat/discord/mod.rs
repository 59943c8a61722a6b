//! Discord: embeds out through the REST API, and interactions in through the gateway or signed HTTP.
//!
//! serenity builds the payloads and verifies signatures. Its HTTP client and its gateway are not used:
//! the first hides rate limits or ignores the configured host, and the second falls back to the real
//! host, ignores the address for resuming, and drops an interaction that has an unexpected field.

mod commands;
mod doctor;
mod faults;
mod gateway;
mod markup;
mod pacing;
mod payload;
mod receive;
mod render;
mod rest;
mod send;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use anyhow::Context;
use reqwest::Method;
use serde::Deserialize;
use serenity::{interactions_endpoint::Verifier, model::Permissions};
use tokio::sync::SetOnce;

use crate::chat::fault::{Cause, Fault};
use crate::{app::App, clock::Clock, config};

/// The least that works: cards, their threads, charts, and finding a post whose reply was lost.
const PERMISSIONS: Permissions = Permissions::VIEW_CHANNEL
    .union(Permissions::SEND_MESSAGES)
    .union(Permissions::EMBED_LINKS)
    .union(Permissions::ATTACH_FILES)
    .union(Permissions::READ_MESSAGE_HISTORY)
    .union(Permissions::CREATE_PUBLIC_THREADS)
    .union(Permissions::SEND_MESSAGES_IN_THREADS);
const LONGEST_BACKOFF: Duration = Duration::from_secs(30);

pub struct Discord {
    rest: rest::Rest,
    verifier: Option<Verifier>,
    public_key: Option<String>,
    application: SetOnce<Application>,
    /// Why the gateway is not connected, while it is not.
    gateway_problem: Mutex<Option<String>>,
    handled: receive::Handled,
    /// Whether it asks for the privileged intent, without which it can read only the messages that mention it.
    reads_messages: bool,
    /// The server that each channel is in.
    guilds: Mutex<HashMap<String, String>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Application {
    id: String,
    name: Option<String>,
    verify_key: Option<String>,
    interactions_endpoint_url: Option<String>,
}

impl Application {
    fn invite_link(&self) -> String {
        let (id, permissions) = (&self.id, PERMISSIONS.bits());
        format!(
            "https://discord.com/oauth2/authorize?client_id={id}&scope=bot+applications.commands&permissions={permissions}"
        )
    }
}

impl Discord {
    /// None if Discord is not configured. Nothing is contacted yet.
    pub fn new(
        config: &config::Discord,
        clock: Arc<dyn Clock>,
    ) -> anyhow::Result<Option<Arc<Self>>> {
        let Some(token) = &config.token else {
            return Ok(None);
        };
        let key = config.public_key()?;
        Ok(Some(Arc::new(Self {
            rest: rest::Rest::new(token, config, clock)?,
            verifier: key
                .map(Verifier::try_new)
                .transpose()
                .context("DISCORD_PUBLIC_KEY is not a valid key")?,
            public_key: key.map(hex::encode),
            application: SetOnce::new(),
            gateway_problem: Mutex::new(Some("connecting".to_owned())),
            handled: receive::Handled::default(),
            reads_messages: config.message_content,
            guilds: Mutex::default(),
        })))
    }

    /// Registers the commands and connects to the gateway, in the background.
    pub fn start(self: &Arc<Self>, app: &App) {
        let (discord, stopping) = (self.clone(), app.stopping.clone());
        app.tasks
            .spawn(async move { stopping.run_until_cancelled(discord.sign_in()).await });
        app.tasks
            .spawn(gateway::keep_open(self.clone(), app.clone()));
    }

    /// Waits until Discord has said which application this is.
    pub async fn invite_link(&self) -> String {
        self.application.wait().await.invite_link()
    }

    async fn whoami(&self) -> Result<Application, Fault> {
        Ok(self
            .rest
            .call(Method::GET, "/oauth2/applications/@me", None)
            .await?)
    }

    /// Tries until the commands are registered, or Discord refuses.
    async fn sign_in(&self) {
        let mut backoff = Duration::from_millis(500);
        loop {
            let attempt = async {
                let application = self.whoami().await?;
                self.application.set(application.clone()).ok();
                commands::register(&self.rest, &application.id).await
            };
            match attempt.await {
                Ok(())
                | Err(Fault::Refused {
                    cause: Cause::Token,
                    ..
                }) => return,
                Err(Fault::Refused { problem, .. }) => {
                    return tracing::error!("cannot register Discord's commands: {problem}");
                }
                Err(fault) => {
                    tracing::warn!("cannot sign in to Discord yet: {}", fault.problem());
                    self.rest.back_off(&fault, backoff).await;
                    backoff = LONGEST_BACKOFF.min(backoff * 2);
                }
            }
        }
    }
}
