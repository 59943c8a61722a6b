//! `/mcp`: the tools of `yourcall mcp`, over streamable HTTP.
//!
//! Nothing is kept between requests, so any replica can take any of them, after a restart too. The
//! tools call this server's own API with the request's token, and so can do no more than it can.

use std::{net::SocketAddr, sync::Arc};

use axum::{
    body::Body,
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, HeaderValue, header},
    response::Response,
};
use rmcp::transport::{
    StreamableHttpServerConfig, StreamableHttpService,
    streamable_http_server::session::never::NeverSessionManager,
};
use serde_json::Value;
use url::{Host, Url};

use super::{
    ApiError, Shared,
    extract::{Auth, bearer_token, header_text, read_body},
};
use crate::{
    agents::{
        Program, Stated, Surroundings,
        mcp::{Tools, USUAL_WAIT},
    },
    client::{Client, local_url},
    domain::{Refusal, fingerprint, limits, text},
    wire::{self, ErrorCode},
};

const SESSION_HEADER: &str = "mcp-session-id";

/// A client of the server that listens here. Each request gives it a token.
pub fn own_client(address: SocketAddr) -> anyhow::Result<Client> {
    Client::new(local_url(address), String::new(), None)
}

pub async fn serve(State(context): Shared, request: Request) -> Result<Response, ApiError> {
    let (mut parts, body) = request.into_parts();
    check_origin(&parts.headers)?;
    Auth::from_request_parts(&mut parts, &context).await?;
    let unread = Request::from_parts(parts.clone(), body);
    let body = read_body(unread, limits::BODY_BYTES, context.client_timeout).await?;

    let token = bearer_token(&parts.headers).unwrap_or_default().to_owned();
    let team = header_text(&parts.headers, wire::TEAM_HEADER).map(str::to_owned);
    let client = context.own_client.for_token(token, team);
    let surroundings = surroundings(&parts.headers)?;
    let session = new_session(&body);
    let mut tools = Tools::new(client, surroundings, USUAL_WAIT).offering_precedents();
    if session.is_some() {
        tools = tools.briefed().await;
    }
    let tools = Arc::new(tools);
    let tools = move || Ok(tools.clone());
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        // The server may have any name, and a page that rebinds one has neither the origin nor a token.
        .disable_allowed_hosts()
        .with_cancellation_token(context.app.stopping.child_token());
    let service =
        StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config);

    let mut response = service
        .handle(Request::from_parts(parts, Body::from(body)))
        .await;
    if let Some(session) = session {
        response.headers_mut().insert(SESSION_HEADER, session);
    }
    Ok(response.map(Body::new))
}

/// Agents send no origin. A browser does, and may call only from a page of its own machine.
fn check_origin(headers: &HeaderMap) -> Result<(), ApiError> {
    let Some(origin) = header_text(headers, header::ORIGIN.as_str()) else {
        return Ok(());
    };
    let url = Url::parse(origin).ok();
    let is_local = match url.as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    };
    if !is_local {
        return Err(ApiError::new(
            ErrorCode::Forbidden,
            "a web page of that origin may not call /mcp",
        ));
    }
    Ok(())
}

fn surroundings(headers: &HeaderMap) -> Result<Surroundings, Refusal> {
    let words = |name: &str| {
        let value = String::from_utf8_lossy(headers.get(name)?.as_bytes());
        Some(value.trim().to_owned()).filter(|value| !value.is_empty())
    };
    let name = |header: &str| {
        words(header)
            .map(|given| text::name(header, &given))
            .transpose()
    };
    let stated = Stated {
        run: name("Yourcall-Run")?,
        project: name("Yourcall-Project")?,
        name: name("Yourcall-Agent")?,
        branch: name("Yourcall-Branch")?,
        task: words("Yourcall-Task"),
    };
    let unnamed = || fingerprint(&(&stated.run, &stated.project, &stated.branch, &stated.task));
    let connection = name(SESSION_HEADER)?.unwrap_or_else(unnamed);
    Ok(Surroundings::remote(stated, connection))
}

/// For a client that is connecting, an id that it sends from then on. It tells the client apart from
/// others with the same token, and names its program.
fn new_session(body: &[u8]) -> Option<HeaderValue> {
    let message: Value = serde_json::from_slice(body).ok()?;
    if message["method"] != "initialize" {
        return None;
    }
    let program = Program::named(message["params"]["clientInfo"]["name"].as_str()?);
    format!("{}-{:032x}", program.word(), rand::random::<u128>())
        .parse()
        .ok()
}
