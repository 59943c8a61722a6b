//! How the platforms and GitHub are reached: directly, or through the proxy that the environment names.

use std::{sync::Arc, time::Duration};

use hyper_util::client::{
    legacy::connect::{HttpConnector, proxy::Tunnel},
    proxy::matcher::Matcher,
};
use reqwest::{ClientBuilder, NoProxy, Proxy, redirect::Policy};
use tokio::net::TcpStream;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream};
use tower_service::Service;
use url::Url;

use super::fault::Fault;
use crate::config::Proxies;

pub type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

#[derive(Clone)]
pub struct Network {
    proxies: Proxies,
    matcher: Arc<Matcher>,
}

impl Network {
    pub fn new(proxies: &Proxies) -> Self {
        for name in &proxies.unusable {
            tracing::warn!("chat does not use {name}, as it names no http:// proxy");
        }
        let mut matcher = Matcher::builder().no(&proxies.exempt);
        if let Some(proxy) = &proxies.http {
            matcher = matcher.http(proxy.expose());
        }
        if let Some(proxy) = &proxies.https {
            matcher = matcher.https(proxy.expose());
        }
        Self {
            proxies: proxies.clone(),
            matcher: Arc::new(matcher.build()),
        }
    }

    /// For the API at `base_url`.
    pub fn client(&self, base_url: &str, timeout: Duration) -> reqwest::Result<ClientBuilder> {
        let mut client = reqwest::Client::builder()
            .timeout(timeout)
            .redirect(Policy::none())
            .no_proxy();
        let exempt = NoProxy::from_string(&self.proxies.exempt);
        if let Some(proxy) = &self.proxies.http {
            client = client.proxy(Proxy::http(proxy.expose())?.no_proxy(exempt.clone()));
        }
        if let Some(proxy) = &self.proxies.https {
            client = client.proxy(Proxy::https(proxy.expose())?.no_proxy(exempt));
        }
        // The system's certificates are loaded only if they are needed, as a machine may have none.
        if !base_url.starts_with("https:") {
            client = client.tls_certs_only([]);
        }
        Ok(client)
    }

    pub(super) async fn open_socket(&self, url: &Url, timeout: Duration) -> Result<Socket, Fault> {
        match tokio::time::timeout(timeout, self.handshake(url)).await {
            Ok(Ok(socket)) => Ok(socket),
            // The address may hold a ticket, so no error may quote it.
            _ => Err(Fault::uncertain("the WebSocket handshake failed")),
        }
    }

    async fn handshake(&self, url: &Url) -> anyhow::Result<Socket> {
        // Proxies are chosen by the schemes of HTTP, so `wss` counts as `https`.
        let scheme = url.scheme().replacen("ws", "http", 1);
        let host = url.host_str().unwrap_or_default();
        let port = url.port_or_known_default().unwrap_or_default();
        let target = format!("{scheme}://{host}:{port}").parse()?;
        let mut direct = HttpConnector::new();
        direct.enforce_http(false);
        direct.set_nodelay(true);
        let stream = match self.matcher.intercept(&target) {
            Some(proxy) => {
                let mut tunnel = Tunnel::new(proxy.uri().clone(), direct);
                if let Some(credentials) = proxy.basic_auth() {
                    tunnel = tunnel.with_auth(credentials.clone());
                }
                tunnel.call(target).await?
            }
            None => direct.call(target).await?,
        };
        let (socket, _) =
            tokio_tungstenite::client_async_tls(url.as_str(), stream.into_inner()).await?;
        Ok(socket)
    }
}
