//! Starts the adapter's background work.

use std::sync::Arc;

use super::{adapter::Slack, socket};
use crate::app::App;

impl Slack {
    /// Signs in to each workspace and opens the sockets, in the background.
    pub fn start(self: &Arc<Self>, app: &App) {
        for index in 0..self.workspaces.len() {
            let slack = self.clone();
            let stopping = app.stopping.clone();
            app.tasks.spawn(async move {
                let signing_in = slack.workspaces[index].sign_in();
                stopping.run_until_cancelled(signing_in).await
            });
        }
        for index in 0..self.links.len() {
            app.tasks
                .spawn(socket::keep_open(self.clone(), index, app.clone()));
        }
    }
}
