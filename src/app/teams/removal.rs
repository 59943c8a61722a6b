//! Erasing a team, or a person's words. Either can be run again if it is cut short.

use std::sync::Arc;

use super::retention::page;
use crate::{
    app::{App, DEFAULT_TEAM, Result},
    domain::{
        Agent, Author, Caller, Command, Content, DecisionId, Erase, Erasure, LearningId, Memory,
        Principal, Refusal, Role, Run, TeamId, Timestamp,
        plans::{Plan, Turn},
    },
    store::{self, Document, EventBody, EventPart, Tx},
    wire,
};

impl App {
    pub async fn erase_team(&self, caller: &Caller, name: &str) -> Result<wire::ErasedTeam> {
        let team = self.administered_team(caller, name).await?.id;
        if !caller.is_operator() {
            let why = "only the operator's admin.token can erase a team";
            return Err(Refusal::Forbidden(why.to_owned()).into());
        }
        if name == DEFAULT_TEAM {
            let why = "the operator's token acts in `default`, so that team cannot be erased";
            return Err(Refusal::Conflict(why.to_owned()).into());
        }
        let mut more_is_left = true;
        while more_is_left {
            more_is_left = self
                .write(team, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.delete_team(team).await?) })
                })
                .await?;
        }
        self.store.drop_traces().await?;
        tracing::info!(team = name, "the team was erased");
        Ok(wire::ErasedTeam {
            erased: name.to_owned(),
        })
    }

    /// Copies are recognised by their originals, so the copies go first. Otherwise an erasure that
    /// was cut short could not find the rest.
    pub async fn erase_words(
        &self,
        caller: &Caller,
        person: Principal,
    ) -> Result<wire::ErasedWords> {
        caller.require(Role::Admin)?;
        if person.is_group {
            return Err(Refusal::invalid("person", "must be one person, not a group").into());
        }
        let team = caller.team;
        self.catch_up(team).await?;
        let mut erasure = Erasure::of(&person);
        let page_starts = self.note_decisions(team, &mut erasure).await?;
        let mut learnings = Vec::new();
        for learning in self.store.learnings(team).await? {
            if erasure.note_learning(&learning) {
                learnings.push(learning.id);
            }
        }

        let erasure = Arc::new(erasure);
        self.erase_events(team, &erasure).await?;
        self.erase_documents::<EventPart>(team, &erasure).await?;
        self.erase_documents::<Plan>(team, &erasure).await?;
        self.erase_documents::<Turn>(team, &erasure).await?;
        self.erase_documents::<Agent>(team, &erasure).await?;
        self.erase_documents::<Run>(team, &erasure).await?;
        self.erase_documents::<Content>(team, &erasure).await?;
        self.erase_documents::<Memory>(team, &erasure).await?;
        for learning in learnings {
            self.erase_learning(team, learning, erasure.clone()).await?;
        }
        // A decision copies only from earlier ones, so the latest go first.
        let mut report = wire::ErasedWords::default();
        for after in page_starts.into_iter().rev() {
            let erasure = erasure.clone();
            report = self
                .write(team, move |app, tx, now| {
                    Box::pin(erase_page(app, tx, team, after, erasure, report, now))
                })
                .await?;
        }
        self.catch_up(team).await?;
        self.prune_event_parts(team).await?;
        self.store.drop_traces().await?;

        report.changed.sort();
        report.cancelled.sort();
        report.deleted.sort();
        Ok(report)
    }

    /// Shows the erasure all of the team's decisions. Returns the id after which each page begins.
    async fn note_decisions(
        &self,
        team: TeamId,
        erasure: &mut Erasure,
    ) -> Result<Vec<Option<DecisionId>>> {
        let mut page_starts = Vec::new();
        let mut after = None;
        loop {
            page_starts.push(after);
            let records = self.store.records(team, &page(after)).await?;
            let Some(last) = records.last() else {
                return Ok(page_starts);
            };
            after = Some(last.decision.id());
            for record in &records {
                erasure.note_decision(&record.decision);
            }
        }
    }

    async fn erase_events(&self, team: TeamId, erasure: &Arc<Erasure>) -> Result<()> {
        self.rewrite_all(team, erasure, |EventBody(body), erasure| {
            Ok(wire::erase_event(&body, erasure)?.map(EventBody))
        })
        .await?;
        self.write(team, move |_, tx, _| {
            Box::pin(async move { Ok(tx.delete_deliveries_of_no_event(team).await?) })
        })
        .await
    }

    async fn erase_documents<T>(&self, team: TeamId, erasure: &Arc<Erasure>) -> Result<()>
    where
        T: Document + Erase + Send + 'static,
    {
        self.rewrite_all(team, erasure, |document: T, erasure| {
            Ok(erasure.applied_to(document))
        })
        .await
    }

    /// Passes all of the team's documents of one type through `edit`, a few to each write.
    async fn rewrite_all<T: Document + Send + 'static>(
        &self,
        team: TeamId,
        erasure: &Arc<Erasure>,
        edit: fn(T, &Erasure) -> serde_json::Result<Option<T>>,
    ) -> Result<()> {
        let mut after = None;
        loop {
            let erasure = erasure.clone();
            let edit = move |document| edit(document, &erasure);
            after = self
                .write(team, move |_, tx, _| {
                    Box::pin(async move { Ok(tx.rewrite(team, after, edit).await?) })
                })
                .await?;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    async fn erase_learning(
        &self,
        team: TeamId,
        id: LearningId,
        erasure: Arc<Erasure>,
    ) -> Result<()> {
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                if let Some(mut learning) = tx.learning(team, id).await? {
                    learning.erase(&erasure);
                    tx.save_learning(team, &learning).await?;
                }
                Ok(())
            })
        })
        .await
    }
}

/// Erases one page of decisions, and adds those that it touches to the report.
async fn erase_page(
    app: App,
    tx: &mut Tx,
    team: TeamId,
    after: Option<DecisionId>,
    erasure: Arc<Erasure>,
    mut report: wire::ErasedWords,
    now: Timestamp,
) -> Result<wire::ErasedWords> {
    for record in tx.records(team, &page(after)).await? {
        let before = record.decision.clone();
        // All of a decision that the person asked is their words, and no pipeline waits for it.
        if erasure.is_the_asker(&before) {
            tx.delete_decision(&before).await?;
            report.deleted.push(before.id());
            continue;
        }
        let erased = app
            .carry_out(tx, record, Command::Erase(&erasure), &Author::System, now)
            .await?;
        if erased.decision == before {
            continue;
        }
        if erased.decision.state() == before.state() {
            report.changed.push(before.id());
        } else {
            report.cancelled.push(before.id());
        }
        tx.announce(store::Change::Removed(team));
    }
    Ok(report)
}
