//! Decisions and batches.

use std::time::Duration;

use reqwest::Method;
use serde::Serialize;

use super::{Client, Error, LONG_POLL, REPLY_TIMEOUT, Result, RetryPolicy};
use crate::{
    domain::{Answer, BatchId, DecisionId, Outcome, Refusal, Request, Revision, State},
    wire::{self, Batch, Decision, ListQuery, ReadQuery},
};

impl Client {
    pub async fn ask(&self, request: &Request) -> Result<Decision> {
        self.post(&["decisions"], request).await
    }

    pub async fn decision(&self, id: DecisionId, query: &ReadQuery) -> Result<Decision> {
        let query = ReadQuery {
            run: self.run.clone(),
            ..*query
        };
        let request = self
            .request(Method::GET, &["decisions", &id.to_string()])
            .query(&query)
            .timeout(REPLY_TIMEOUT + Duration::from_secs(query.wait));
        self.send(request).await
    }

    /// Reads a decision as its asker, which marks an answer as picked up.
    pub async fn pick_up(&self, id: DecisionId) -> Result<Decision> {
        self.decision(id, &ReadQuery::default()).await
    }

    /// Reads a decision without marking its answer as picked up.
    pub async fn peek(&self, id: DecisionId) -> Result<Decision> {
        let query = ReadQuery {
            peek: true,
            ..ReadQuery::default()
        };
        self.decision(id, &query).await
    }

    /// Waits for as long as it takes, through any outage, and picks the answer up.
    pub async fn pick_up_when_settled(&self, id: DecisionId) -> Result<Decision> {
        self.poll_until_settled(id, ReadQuery::default()).await
    }

    /// Waits likewise, but leaves the answer for the asker to pick up.
    pub async fn peek_when_settled(&self, id: DecisionId) -> Result<Decision> {
        let query = ReadQuery {
            peek: true,
            ..ReadQuery::default()
        };
        self.poll_until_settled(id, query).await
    }

    async fn poll_until_settled(&self, id: DecisionId, mut query: ReadQuery) -> Result<Decision> {
        let mut retries = RetryPolicy::new(None).in_contact();
        let mut decision = retries.persist(|| self.decision(id, &query)).await?;
        let asked_at = decision.created_at;
        query.wait = LONG_POLL.as_secs();
        while decision.state == State::Open {
            decision = retries.persist(|| self.decision(id, &query)).await?;
            if decision.created_at != asked_at {
                return Err(Error::Replaced(id));
            }
        }
        Ok(decision)
    }

    /// Goes through a listing, holding one page at a time.
    pub async fn for_each_decision(
        &self,
        mut query: ListQuery,
        mut visit: impl FnMut(Decision) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        loop {
            let page: wire::DecisionPage = self.query(&["decisions"], &query).await?;
            for decision in page.decisions {
                visit(decision)?;
            }
            if page.next.is_none() {
                return Ok(());
            }
            query.after = page.next;
        }
    }

    /// Every page of a listing.
    pub async fn decisions(&self, query: ListQuery) -> anyhow::Result<Vec<Decision>> {
        let mut decisions = Vec::new();
        let keep = |decision| {
            decisions.push(decision);
            Ok(())
        };
        self.for_each_decision(query, keep).await?;
        Ok(decisions)
    }

    /// The decision that was asked with this `request_id`. It is not picked up.
    pub async fn by_request_id(&self, request_id: &str) -> Result<Option<Decision>> {
        let query = ListQuery {
            request_id: Some(request_id.to_owned()),
            ..ListQuery::default()
        };
        let mut page: wire::DecisionPage = self.query(&["decisions"], &query).await?;
        Ok(page.decisions.pop())
    }

    /// Answers the round that `seen` shows, and is refused if another has begun.
    pub async fn answer(&self, seen: &Decision, answer: Answer) -> Result<Decision> {
        let body = wire::AnswerBody::new(answer, seen.round);
        self.act(seen.id, "answer", &body).await
    }

    /// Replaces the answer of the round that `seen` shows.
    pub async fn overrule(&self, seen: &Decision, answer: Answer) -> Result<Decision> {
        let body = wire::AnswerBody::new(answer, seen.round);
        self.act(seen.id, "overrule", &body).await
    }

    pub async fn cancel(&self, id: DecisionId) -> Result<Decision> {
        let request = self
            .request(Method::POST, &["decisions", &id.to_string(), "cancel"])
            .query(&wire::CancelQuery {
                run: self.run.clone(),
            })
            .json(&wire::Nothing {});
        self.send(request).await
    }

    /// Puts a question to the asker.
    pub async fn discuss(&self, id: DecisionId, text: String) -> Result<Decision> {
        self.act(id, "discuss", &wire::Text { text }).await
    }

    /// Replies as the asker.
    pub async fn reply(&self, id: DecisionId, text: String) -> Result<Decision> {
        self.act(id, "reply", &wire::Text { text }).await
    }

    pub async fn revise(&self, id: DecisionId, revision: &Revision) -> Result<Decision> {
        self.act(id, "revise", revision).await
    }

    pub async fn report_outcome(&self, id: DecisionId, outcome: &Outcome) -> Result<Decision> {
        self.act(id, "outcome", outcome).await
    }

    /// The round that an outcome is about. It may be left out only while there has been no other.
    pub async fn round_tried(&self, id: DecisionId, given: Option<u32>) -> anyhow::Result<u32> {
        if let Some(round) = given {
            return Ok(round);
        }
        let round = self.peek(id).await?.round;
        if round > 1 {
            let problem = format!("{id} is past round 1, so say which round this is about");
            return Err(Refusal::invalid("round", problem).into());
        }
        Ok(round)
    }

    pub async fn ask_batch(&self, new: &wire::NewBatch) -> Result<Batch> {
        self.post(&["batches"], new).await
    }

    /// Reads a batch without marking its answers as picked up.
    pub async fn batch(&self, id: BatchId) -> Result<Batch> {
        self.get(&["batches", &id.to_string()]).await
    }

    /// `answers` names an option for each open member, as in `1, 3, 2`.
    pub async fn answer_batch(&self, id: BatchId, answers: String) -> Result<Batch> {
        let body = wire::BatchAnswers { answers };
        self.post(&["batches", &id.to_string(), "answer"], &body)
            .await
    }

    async fn act(&self, id: DecisionId, action: &str, body: &impl Serialize) -> Result<Decision> {
        self.post(&["decisions", &id.to_string(), action], body)
            .await
    }
}
