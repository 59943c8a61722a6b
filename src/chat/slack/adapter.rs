//! The configured workspaces and their connections.

use std::sync::Arc;

use url::Url;

use super::{api::Workspace, link::Link, transport::Transport};
use crate::{
    chat::{
        fault::{Cause, Fault},
        network::Network,
    },
    config::{self, Secret},
};

pub struct Slack {
    pub(super) workspaces: Vec<Workspace>,
    /// One for each app token, since an app's payloads go to any one of its connections.
    pub(super) links: Vec<Link>,
    pub(super) transport: Transport,
    pub(super) network: Network,
    /// If set, only this host and those below it may be contacted.
    api_url: Option<Url>,
}

impl Slack {
    /// None if no workspace is configured. Nothing is contacted yet.
    pub fn new(config: &config::Slack, network: &Network) -> anyhow::Result<Option<Arc<Self>>> {
        let configured = config.workspaces();
        if configured.is_empty() {
            return Ok(None);
        }
        let transport = Transport::new(config, network)?;
        let workspaces: Vec<Workspace> = configured
            .into_iter()
            .map(|(name, secrets)| Workspace::new(name, secrets, transport.clone()))
            .collect();
        Ok(Some(Arc::new(Self {
            links: Link::for_each_app(&workspaces),
            workspaces,
            transport,
            network: network.clone(),
            api_url: config.api_url.clone(),
        })))
    }

    /// The workspace of that name or, with none, the main one.
    pub(super) fn workspace(&self, name: Option<&str>) -> Result<&Workspace, Fault> {
        let found = self
            .workspaces
            .iter()
            .find(|workspace| workspace.name.as_deref() == name);
        let problem = match (found, name) {
            (Some(workspace), _) => return Ok(workspace),
            (None, Some(name)) => &format!(
                "the server's config has no [slack.workspaces.{name}]; add it, and restart"
            ),
            (None, None) => {
                "the server has only named Slack workspaces; pass --workspace NAME to `yourcall team set`"
            }
        };
        Err(Fault::refused(Cause::Setup, problem))
    }

    /// The address for one Socket Mode connection.
    pub(super) async fn socket_url(&self, app_token: &Secret) -> Result<Url, Fault> {
        let url = self.transport.socket_url(app_token).await?;
        if !self.may_contact(&url) {
            let host = url.host_str().unwrap_or_default();
            let problem = format!(
                "Slack's socket is on {host}, but only the host of SLACK_API_URL and those below it may be contacted"
            );
            return Err(Fault::refused(Cause::Setup, problem));
        }
        Ok(url)
    }

    /// Whether an address that Slack handed us may be contacted.
    pub(super) fn may_contact(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        match &self.api_url {
            Some(api_url) => api_url
                .host_str()
                .is_some_and(|own| host == own || host.ends_with(&format!(".{own}"))),
            None => host.ends_with(".slack.com") && matches!(url.scheme(), "https" | "wss"),
        }
    }
}
