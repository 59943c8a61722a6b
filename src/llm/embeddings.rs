//! Embeddings, from any server that has OpenAI's route for them.

use serde::Deserialize;
use serde_json::json;

use super::Models;
use crate::config::Embeddings;

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    index: usize,
    embedding: Box<[f32]>,
}

impl Models {
    /// One vector for each text, in their order.
    pub async fn embed(
        &self,
        settings: &Embeddings,
        texts: &[String],
    ) -> Result<Vec<Box<[f32]>>, String> {
        let account = self.account(&settings.account)?;
        let request = account
            .http(settings.timeout.duration())?
            .post(account.base_url() + "embeddings")
            .bearer_auth(account.key()?)
            .json(&json!({"model": settings.model, "input": texts}));
        let mut reply: Reply = account.read_reply(request, "embeddings").await?;
        reply.data.sort_by_key(|item| item.index);
        if !reply.data.iter().map(|item| item.index).eq(0..texts.len()) {
            return Err("the provider did not give one embedding for each text".to_owned());
        }
        Ok(reply.data.into_iter().map(|item| item.embedding).collect())
    }
}
