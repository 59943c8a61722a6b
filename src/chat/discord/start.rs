//! Starts the adapter's background work.

use std::{sync::Arc, time::Duration};

use super::{adapter::Discord, commands, gateway, rest::LONGEST_BACKOFF};
use crate::{
    app::App,
    chat::fault::{Cause, Fault},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);

impl Discord {
    /// Registers the commands and connects to the gateway, in the background.
    pub fn start(self: &Arc<Self>, app: &App) {
        let discord = self.clone();
        let stopping = app.stopping.clone();
        app.tasks
            .spawn(async move { stopping.run_until_cancelled(discord.sign_in()).await });
        app.tasks
            .spawn(gateway::keep_open(self.clone(), app.clone()));
    }

    /// Tries until the commands are registered, or Discord refuses.
    async fn sign_in(&self) {
        let mut backoff = FIRST_BACKOFF;
        while let Err(fault) = self.try_sign_in().await {
            match fault.cause() {
                // The client has logged this already.
                Some(Cause::Token) => return,
                Some(_) => {
                    tracing::error!("cannot register Discord's commands: {}", fault.problem());
                    return;
                }
                None => tracing::warn!("cannot sign in to Discord yet: {}", fault.problem()),
            }
            self.rest.back_off(&fault, backoff).await;
            backoff = LONGEST_BACKOFF.min(backoff * 2);
        }
    }

    async fn try_sign_in(&self) -> Result<(), Fault> {
        let application = self.whoami().await?;
        self.application.set(application.clone()).ok();
        commands::register(&self.rest, &application.id).await
    }
}
