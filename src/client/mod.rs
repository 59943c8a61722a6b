//! A typed client of the HTTP API.

mod patience;

use std::time::Duration;

pub use patience::{FIRST_BACKOFF, FIRST_CONTACT, RetryPolicy};
use reqwest::{
    Method, RequestBuilder,
    header::{HeaderMap, RETRY_AFTER},
};
use serde::{Serialize, de::DeserializeOwned};
use url::Url;

use crate::{
    domain::{Answer, BatchId, DecisionId, Refusal, Request, State},
    wire,
};

pub const LONG_POLL: Duration = Duration::from_secs(30);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// On top of any wait that the request asks for.
const REPLY_TIMEOUT: Duration = Duration::from_secs(30);

/// The server asks for a second between them.
const THROTTLED_TRIES: u32 = 10;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request was not sent.
    #[error("cannot reach the server at {0}; start it with `yourcall serve`, or set YOURCALL_URL")]
    Unreachable(String),
    /// The request may have been carried out.
    #[error("the server's reply was lost; it may be restarting")]
    Lost,
    #[error("the reply is not yourcall's; check YOURCALL_URL ({0})")]
    Unreadable(String),
    #[error("{0} is now another decision; the server's database was replaced")]
    Replaced(DecisionId),
    #[error("{message}")]
    Api {
        status: u16,
        code: String,
        message: String,
        retry_after: Option<Duration>,
    },
}

impl Error {
    /// Whether the same request may succeed later.
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Unreachable(_)
                | Self::Lost
                | Self::Api {
                    status: 408 | 429 | 500..,
                    ..
                }
        )
    }

    pub fn has_code(&self, wanted: wire::ErrorCode) -> bool {
        matches!(self, Self::Api { code, .. } if code == wanted.as_str())
    }
}

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
    team: Option<String>,
    reply_timeout: Duration,
    throttled_tries: u32,
}

impl Client {
    pub fn new(base: Url, token: String, team: Option<String>) -> anyhow::Result<Self> {
        anyhow::ensure!(
            matches!(base.scheme(), "http" | "https"),
            "the server's URL must start with http:// or https://"
        );
        anyhow::ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the token holds a character that no token has"
        );
        let mut builder = reqwest::Client::builder()
            .connect_timeout(CONNECT_TIMEOUT)
            .redirect(reqwest::redirect::Policy::none());
        if base.scheme() == "http" {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        if matches!(base.host_str(), Some("127.0.0.1" | "localhost" | "[::1]")) {
            builder = builder.no_proxy();
        }
        Ok(Self {
            http: builder.build()?,
            base,
            token,
            team,
            reply_timeout: REPLY_TIMEOUT,
            throttled_tries: THROTTLED_TRIES,
        })
    }

    pub fn for_slow_work(self) -> Self {
        Self {
            reply_timeout: Duration::from_secs(3_600),
            ..self
        }
    }

    /// For a caller whose `RetryPolicy` decides how long throttling is waited out.
    pub fn without_retries(self) -> Self {
        Self {
            throttled_tries: 0,
            ..self
        }
    }

    /// The server's address, without any credentials in it.
    pub fn origin(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    /// `path` is the segments after `/v1`, which are escaped.
    fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
        let mut url = self.base.clone();
        url.path_segments_mut()
            .expect("an HTTP address")
            .pop_if_empty()
            .push("v1")
            .extend(path);
        let request = self
            .http
            .request(method, url)
            .bearer_auth(&self.token)
            .timeout(self.reply_timeout);
        self.team.iter().fold(request, |request, team| {
            request.header(wire::TEAM_HEADER, team)
        })
    }

    async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        serde_json::from_slice(&self.fetch(request).await?.0)
            .map_err(|error| Error::Unreadable(error.to_string()))
    }

    /// A request that was throttled was not carried out, so it is safe to send again.
    async fn fetch(&self, request: RequestBuilder) -> Result<(Vec<u8>, HeaderMap)> {
        for again in (0..self.throttled_tries).map_while(|_| request.try_clone()) {
            match self.fetch_once(again).await {
                Err(
                    error @ Error::Api {
                        retry_after: Some(wait),
                        ..
                    },
                ) if error.has_code(wire::ErrorCode::RateLimited) => tokio::time::sleep(wait).await,
                done => return done,
            }
        }
        self.fetch_once(request).await
    }

    async fn fetch_once(&self, request: RequestBuilder) -> Result<(Vec<u8>, HeaderMap)> {
        let failed = |error: reqwest::Error| match error.without_url() {
            error if error.is_connect() => Error::Unreachable(self.origin()),
            error if error.is_builder() => {
                Error::Unreadable(format!("{:#}", anyhow::Error::from(error)))
            }
            _ => Error::Lost,
        };
        let reply = request.send().await.map_err(failed)?;
        let (status, headers) = (reply.status(), reply.headers().clone());
        let body = reply.bytes().await.map_err(failed)?;
        if status.is_success() {
            return Ok((body.into(), headers));
        }
        let retry_after = headers
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        // A proxy's error page has no code.
        let wire::ErrorDetail { code, message } = serde_json::from_slice::<wire::ErrorBody>(&body)
            .map_or_else(
                |_| wire::ErrorDetail {
                    code: String::new(),
                    message: format!("{} answered {status}", self.origin()),
                },
                |body| body.error,
            );
        Err(Error::Api {
            status: status.as_u16(),
            code,
            message,
            retry_after,
        })
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn query<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::GET, path).query(query))
            .await
    }

    /// For replies that need not be JSON.
    pub async fn download(&self, path: &[&str], query: &impl Serialize) -> Result<Vec<u8>> {
        Ok(self
            .fetch(self.request(Method::GET, path).query(query))
            .await?
            .0)
    }

    /// Returns the digest, and whether it was posted.
    pub async fn post_digest(&self, query: &wire::DigestQuery) -> Result<(Vec<u8>, bool)> {
        let (digest, headers) = self
            .fetch(self.request(Method::POST, &["digest"]).json(query))
            .await?;
        Ok((
            digest,
            headers
                .get(wire::POSTED_HEADER)
                .is_some_and(|posted| posted == "true"),
        ))
    }

    pub async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub async fn patch<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::PATCH, path).json(body))
            .await
    }

    pub async fn put<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::PUT, path).json(body)).await
    }

    /// Lists what is remembered or, with `forget`, removes it.
    pub async fn memories(
        &self,
        filter: &wire::MemoryFilter,
        forget: bool,
    ) -> Result<wire::Memories> {
        self.send(
            self.request(
                if forget { Method::DELETE } else { Method::GET },
                &["memory"],
            )
            .query(filter),
        )
        .await
    }

    /// Posts to one of a decision's routes.
    pub async fn act(
        &self,
        id: DecisionId,
        action: &str,
        body: &impl Serialize,
    ) -> Result<wire::Decision> {
        self.post(&["decisions", &id.to_string(), action], body)
            .await
    }

    pub async fn delete<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.request(Method::DELETE, path)).await
    }

    pub async fn ask(&self, request: &Request) -> Result<wire::Decision> {
        self.post(&["decisions"], request).await
    }

    pub async fn read(&self, id: DecisionId, query: wire::ReadQuery) -> Result<wire::Decision> {
        let request = self
            .request(Method::GET, &["decisions", &id.to_string()])
            .query(&query);
        self.send(request.timeout(REPLY_TIMEOUT + Duration::from_secs(query.wait)))
            .await
    }

    /// Reads without marking the answer as picked up.
    pub async fn peek(&self, id: DecisionId) -> Result<wire::Decision> {
        self.read(
            id,
            wire::ReadQuery {
                peek: true,
                ..Default::default()
            },
        )
        .await
    }

    /// Waits for as long as it takes, through any outage, until the decision is no longer open.
    pub async fn settled(&self, id: DecisionId, peek: bool) -> Result<wire::Decision> {
        let mut asked_at = None;
        loop {
            let wait = if asked_at.is_some() {
                LONG_POLL.as_secs()
            } else {
                0
            };
            let read = || {
                self.read(
                    id,
                    wire::ReadQuery {
                        wait,
                        peek,
                        remarks: None,
                    },
                )
            };
            let decision = RetryPolicy::new(None).in_contact().persist(read).await?;
            if *asked_at.get_or_insert(decision.created_at) != decision.created_at {
                return Err(Error::Replaced(id));
            }
            if decision.state != State::Open {
                return Ok(decision);
            }
        }
    }

    /// The round that a report is about. It may be left out only while there has been no other.
    pub async fn round_tried(
        &self,
        id: DecisionId,
        given: Option<u32>,
    ) -> Result<std::result::Result<u32, Refusal>> {
        Ok(match given {
            Some(round) => Ok(round),
            None if self.peek(id).await?.round == 1 => Ok(1),
            None => Err(Refusal::invalid(
                "round",
                format!("{id} is past round 1, so say which round this is about"),
            )),
        })
    }

    /// Reads without marking the answers as picked up.
    pub async fn batch(&self, id: BatchId) -> Result<wire::Batch> {
        self.get(&["batches", &id.to_string()]).await
    }

    pub async fn list(&self, query: &wire::ListQuery) -> Result<wire::DecisionPage> {
        self.query(&["decisions"], query).await
    }

    pub async fn answer(
        &self,
        decision: &wire::Decision,
        answer: Answer,
    ) -> Result<wire::Decision> {
        self.act(
            decision.id,
            "answer",
            &wire::AnswerBody::new(answer, decision.round),
        )
        .await
    }

    pub async fn cancel(&self, id: DecisionId) -> Result<wire::Decision> {
        self.act(id, "cancel", &wire::Nothing {}).await
    }
}
