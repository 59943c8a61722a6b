//! The transactions around a turn. The model is called between them, never inside one.

use super::{no_plan, storing::post_in_thread};
use crate::{
    app::{App, Part, Result, decisions::ask::Asking},
    domain::{
        Author, ChannelRef, Learning, Memory, Scope, Source, Team, TeamId, Timestamp,
        plans::{Asked, Plan, PlanId, Proposal, Question, Settled, Turn, TurnEnd},
    },
    llm::{Conversation, prompt},
    store::Tx,
    wire::{LearningQuery, MemoryFilter},
};

const STALE_REPLY: &str = "The plan changed during this turn, so none of it was applied.";

/// How the worker's part of a turn came out.
pub enum ModelReply {
    Proposed(Proposal),
    Failed(String),
}

pub enum TurnResult {
    Stored,
    /// Nothing was stored. The reasons are for the model.
    Refused(Vec<String>),
}

impl App {
    pub async fn busy_plans(&self) -> Result<Vec<(TeamId, PlanId)>> {
        Ok(self.store.busy_plans().await?)
    }

    /// The messages that start the plan's threads, each with its channel.
    pub async fn threads_of(&self, plan: &Plan) -> Result<Vec<(ChannelRef, String)>> {
        Ok(self
            .store
            .bulletin_messages(plan.team_id, &plan.summary_tag())
            .await?)
    }

    /// What the model is sent for the plan's next turn.
    pub async fn conversation(&self, plan: &Plan) -> Result<Conversation> {
        let after = plan.turns.saturating_sub(prompt::RECENT_TURNS);
        let recent = self.store.turns(plan, after, prompt::RECENT_TURNS).await?;
        let memories = self.memories_for_plan(plan).await?;
        let learnings = self.learnings_for_plan(plan).await?;
        let zone = self.team_by_id(plan.team_id).await?.settings.zone();
        let today = self.clock.now().with_timezone(&zone).date_naive();
        Ok(prompt::conversation(
            plan, &recent, &memories, &learnings, today,
        ))
    }

    async fn memories_for_plan(&self, plan: &Plan) -> Result<Vec<Memory>> {
        let filter = |scope: Scope, within: &str| MemoryFilter {
            key: None,
            scope: Some(scope),
            within: Some(within.to_owned()),
        };
        let mut memories = Vec::new();
        if let Some(project) = &plan.project {
            memories = self
                .memories(plan.team_id, &filter(Scope::Project, project))
                .await?;
        }
        memories.extend(
            self.memories(plan.team_id, &filter(Scope::Team, ""))
                .await?,
        );
        // Those under the plan's own keys come first, as only so many are sent.
        memories.sort_by_key(|memory| plan.contents.item(&memory.slot.key).is_none());
        Ok(memories)
    }

    async fn learnings_for_plan(&self, plan: &Plan) -> Result<Vec<Learning>> {
        let query = LearningQuery {
            project: plan.project.clone(),
            ..LearningQuery::default()
        };
        let mut learnings = self.learnings(plan.team_id, &query).await?;
        if plan.project.is_none() {
            learnings.retain(|learning| learning.scope.project.is_none());
        }
        Ok(learnings)
    }

    /// Counts one model call, and returns false if the team has none left today. It is counted
    /// before the call, so that a crash in the middle of one cannot get round the cap.
    pub async fn spend_call(&self, team: TeamId) -> Result<bool> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let zone = tx.team(team).await?.settings.zone();
                let day = now.with_timezone(&zone).date_naive().to_string();
                let cap = app.models.settings.daily_calls.get();
                Ok(tx.spend_call(team, &day, cap).await?)
            })
        })
        .await
    }

    /// Ends the turn, unless its proposal is refused. `seen` is the plan that the model was given.
    pub async fn end_turn(&self, seen: Plan, turn: Turn, reply: ModelReply) -> Result<TurnResult> {
        self.write(seen.team_id, move |app, tx, now| {
            Box::pin(async move { app.store_turn(tx, &seen, turn, reply, now).await })
        })
        .await
    }

    async fn store_turn(
        &self,
        tx: &mut Tx,
        seen: &Plan,
        mut turn: Turn,
        reply: ModelReply,
        now: Timestamp,
    ) -> Result<TurnResult> {
        let team = tx.team(seen.team_id).await?;
        let old = tx
            .plan(team.id, seen.id)
            .await?
            .ok_or_else(|| no_plan(seen.id))?;
        let was_taken_elsewhere = old.turns != seen.turns;
        let has_launched = old.launch.as_ref().is_some_and(|launch| launch.at <= now);
        if was_taken_elsewhere || has_launched {
            return Ok(TurnResult::Stored);
        }

        let mut plan = old.clone();
        match reply {
            ModelReply::Failed(why) => {
                plan.note_failed_turn(seen, &why);
                turn.ended = TurnEnd::Failed;
                turn.reply = why;
                post_in_thread(tx, &plan, Part::Turn, turn.number, now).await?;
            }
            ModelReply::Proposed(_) if old.has_moved_since(seen) => {
                turn.ended = TurnEnd::Stale;
                turn.reply = STALE_REPLY.to_owned();
            }
            ModelReply::Proposed(proposal) => {
                let has_input = !seen.inputs.is_empty();
                let accepted = match old.consider(&proposal, has_input, &team.settings) {
                    Ok(accepted) => accepted,
                    Err(reasons) => return Ok(TurnResult::Refused(reasons)),
                };
                plan = accepted.plan;
                plan.note_applied_turn(seen);
                // The reply goes above the question.
                post_in_thread(tx, &plan, Part::Turn, turn.number, now).await?;
                for question in accepted.questions {
                    if plan.still_expects(&question) {
                        self.store_question(tx, &team, &mut plan, question, &mut turn, now)
                            .await?;
                    }
                }
                turn.ended = TurnEnd::Applied;
                turn.reply = accepted.reply;
                turn.question = plan.question.clone();
                turn.reopened = plan.take_reopened();
            }
        }
        turn.at = now;
        plan.turns = turn.number;
        tx.insert_turn(&plan, &turn).await?;
        self.store_plan(tx, Some(&old), plan, now).await?;
        Ok(TurnResult::Stored)
    }

    /// Stores a question as a decision: answered from memory, inferred, or on a card.
    async fn store_question(
        &self,
        tx: &mut Tx,
        team: &Team,
        plan: &mut Plan,
        question: Question,
        turn: &mut Turn,
        now: Timestamp,
    ) -> Result<()> {
        let asking = Asking {
            author: Author::System,
            requests: vec![question.request.clone()],
            grouping: question.grouping(plan.id),
            similar: Vec::new(),
        };
        let record = self.open_all(tx, team, asking, now).await?.remove(0);
        let decision = &record.decision;
        let Some(resolution) = decision.resolution() else {
            plan.question = Some(Asked::of(decision.request(), decision.id()));
            return Ok(());
        };
        // If memory gave an answer that the model did not count on, the model gets another turn.
        if resolution.source == Source::Memory && !question.infers(resolution) {
            plan.working = true;
        }
        let item = plan.contents.item(question.key());
        let title = item
            .map(|item| item.requirement.title.clone())
            .unwrap_or_default();
        turn.inferred.push((title, resolution.text().to_owned()));
        if let Some(settled) = Settled::of(decision) {
            plan.record_answer(question.key(), settled);
        }
        Ok(())
    }
}
