//! Slack: Block Kit out through the Web API, and interactions in through Socket Mode or signed HTTP.

mod api;
mod blocks;
mod doctor;
mod faults;
mod groups;
mod markup;
mod payload;
mod receive;
mod render;
mod reply;
mod send;
mod socket;

use std::sync::Arc;

use crate::chat::fault::{Cause, Fault};
use crate::{app::App, config};
use api::Workspace;

pub struct Slack {
    workspaces: Vec<Workspace>,
    /// One for each app token, since an app's payloads go to any one of its connections.
    links: Vec<socket::Link>,
    /// If set, the only host that may be contacted.
    api_url: Option<url::Url>,
}

impl Slack {
    /// None if no workspace is configured. Nothing is contacted yet.
    pub fn new(config: &config::Slack) -> anyhow::Result<Option<Arc<Self>>> {
        let configured = config.workspaces();
        if configured.is_empty() {
            return Ok(None);
        }
        let transport = api::Transport::new(config)?;
        let workspaces: Vec<Workspace> = configured
            .into_iter()
            .map(|(name, secrets)| Workspace::new(name, secrets, transport.clone()))
            .collect();
        let links = socket::links(&workspaces);
        Ok(Some(Arc::new(Self {
            workspaces,
            links,
            api_url: config.api_url.clone(),
        })))
    }

    /// Signs in to each workspace and opens the sockets, in the background.
    pub fn start(self: &Arc<Self>, app: &App) {
        for index in 0..self.workspaces.len() {
            let (slack, stopping) = (self.clone(), app.stopping.clone());
            app.tasks.spawn(async move {
                stopping
                    .run_until_cancelled(slack.workspaces[index].sign_in())
                    .await
            });
        }
        for index in 0..self.links.len() {
            app.tasks
                .spawn(socket::keep_open(self.clone(), index, app.clone()));
        }
    }

    fn workspace(&self, name: Option<&str>) -> Result<&Workspace, Fault> {
        self.workspaces.iter().find(|workspace| workspace.name.as_deref() == name).ok_or_else(|| {
            let problem = match name {
                Some(name) => format!("the server's config has no [slack.workspaces.{name}]; add it, and restart"),
                None => "the server has only named Slack workspaces; pass --workspace NAME to `yourcall team set`"
                    .to_owned(),
            };
            Fault::Refused { cause: Cause::Setup, problem }
        })
    }

    async fn socket_url(
        &self,
        transport: &api::Transport,
        app_token: &config::Secret,
    ) -> Result<url::Url, Fault> {
        let url = transport.socket_url(app_token).await?;
        if !self.may_contact(&url) {
            let host = url.host_str().unwrap_or_default();
            let problem = format!(
                "Slack's socket is on {host}, but only the host of SLACK_API_URL may be contacted"
            );
            return Err(Fault::Refused {
                cause: Cause::Setup,
                problem,
            });
        }
        Ok(url)
    }

    /// Whether an address that Slack handed us may be contacted.
    fn may_contact(&self, url: &url::Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        match &self.api_url {
            Some(api_url) => api_url.host_str() == Some(host),
            None => host.ends_with(".slack.com") && matches!(url.scheme(), "https" | "wss"),
        }
    }
}
