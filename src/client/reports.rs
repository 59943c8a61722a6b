//! Digests and retros. A report comes as bytes, in the format that its query names.

use reqwest::Method;

use super::{Client, Result};
use crate::{domain::Retro, wire};

pub struct PostedDigest {
    pub report: Vec<u8>,
    /// False if the period was empty.
    pub was_posted: bool,
}

impl Client {
    pub async fn digest_report(&self, query: &wire::DigestQuery) -> Result<Vec<u8>> {
        self.download(&["digest"], query).await
    }

    pub async fn post_digest(&self, query: &wire::DigestQuery) -> Result<PostedDigest> {
        let request = self.request(Method::POST, &["digest"]).json(query);
        let reply = self.fetch(request).await?;
        let posted = reply.headers.get(wire::POSTED_HEADER);
        Ok(PostedDigest {
            was_posted: posted.is_some_and(|value| value == "true"),
            report: reply.body,
        })
    }

    pub async fn retro_report(&self, query: &wire::RetroQuery) -> Result<Vec<u8>> {
        self.download(&["retro"], query).await
    }

    /// The figures of a run, of a project or, with neither, of the usual period.
    pub async fn retro(&self, run: Option<String>, project: Option<String>) -> Result<Retro> {
        let query = wire::RetroQuery {
            run,
            project,
            ..Default::default()
        };
        self.query(&["retro"], &query).await
    }
}
