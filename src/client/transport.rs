//! Sends requests and reads replies. A `path` is the segments after `/v1`, which are escaped here.

use std::time::Duration;

use reqwest::{
    Method, RequestBuilder, StatusCode,
    header::{HeaderMap, RETRY_AFTER},
};
use serde::{Serialize, de::DeserializeOwned};

use super::{Client, Error, Result};
use crate::wire;

/// A successful reply.
pub(super) struct Reply {
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    pub(super) async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.request(Method::GET, path)).await
    }

    pub(super) async fn query<T: DeserializeOwned>(
        &self,
        path: &[&str],
        query: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::GET, path).query(query))
            .await
    }

    /// Like `query`, for replies that need not be JSON.
    pub(super) async fn download(&self, path: &[&str], query: &impl Serialize) -> Result<Vec<u8>> {
        let request = self.request(Method::GET, path).query(query);
        Ok(self.fetch(request).await?.body)
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::POST, path).json(body)).await
    }

    pub(super) async fn patch<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::PATCH, path).json(body))
            .await
    }

    pub(super) async fn put<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
    ) -> Result<T> {
        self.send(self.request(Method::PUT, path).json(body)).await
    }

    pub(super) async fn delete<T: DeserializeOwned>(&self, path: &[&str]) -> Result<T> {
        self.send(self.request(Method::DELETE, path)).await
    }

    pub(super) fn request(&self, method: Method, path: &[&str]) -> RequestBuilder {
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
        match &self.team {
            Some(team) => request.header(wire::TEAM_HEADER, team),
            None => request,
        }
    }

    pub(super) async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let reply = self.fetch(request).await?;
        serde_json::from_slice(&reply.body).map_err(|error| Error::Unreadable(error.to_string()))
    }

    /// Waits out throttling. A throttled request was not carried out, so it is safe to send again.
    pub(super) async fn fetch(&self, request: RequestBuilder) -> Result<Reply> {
        for _ in 0..self.throttled_tries {
            let Some(copy) = request.try_clone() else {
                break;
            };
            let result = self.fetch_once(copy).await;
            if let Err(error) = &result
                && error.has_code(wire::ErrorCode::RateLimited)
                && let Some(wait) = error.retry_after()
            {
                tokio::time::sleep(wait).await;
            } else {
                return result;
            }
        }
        self.fetch_once(request).await
    }

    async fn fetch_once(&self, request: RequestBuilder) -> Result<Reply> {
        let failed = |error| self.network_error(error);
        let response = request.send().await.map_err(failed)?;
        let status = response.status();
        let headers = response.headers().clone();
        let body = response.bytes().await.map_err(failed)?.into();
        let reply = Reply { headers, body };
        if status.is_success() {
            Ok(reply)
        } else {
            Err(self.api_error(status, &reply))
        }
    }

    fn network_error(&self, error: reqwest::Error) -> Error {
        // The address may hold credentials.
        let error = error.without_url();
        if error.is_connect() {
            Error::Unreachable(self.origin())
        } else if error.is_builder() {
            Error::Unreadable(format!("{:#}", anyhow::Error::from(error)))
        } else {
            Error::Lost
        }
    }

    fn api_error(&self, status: StatusCode, reply: &Reply) -> Error {
        let retry_after = reply
            .headers
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok())
            .map(Duration::from_secs);
        let detail = match serde_json::from_slice::<wire::ErrorBody>(&reply.body) {
            Ok(body) => body.error,
            // A proxy's error page has no code.
            Err(_) => wire::ErrorDetail {
                code: String::new(),
                message: format!("{} answered {status}", self.origin()),
            },
        };
        Error::Api {
            status,
            code: detail.code,
            message: detail.message,
            retry_after,
        }
    }
}
