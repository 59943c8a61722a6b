//! The transactions around a turn. The model is called between them, never inside one.

use super::no_plan;
use crate::{
    app::{
        App, Result,
        decisions::ask::{begin, prepare, put_to_team},
    },
    domain::{
        Asker, Intake, Scope, Source, Team, TeamId, Timestamp, intake,
        plans::{Asked, Plan, PlanId, Proposal, Question, Settled, Turn, TurnEnd},
    },
    llm::{Conversation, prompt},
    store::Tx,
    wire::{LearningQuery, MemoryFilter},
};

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

    pub async fn conversation(&self, plan: &Plan) -> Result<Conversation> {
        let recent = self
            .store
            .turns(
                plan,
                plan.turns.saturating_sub(prompt::RECENT_TURNS),
                prompt::RECENT_TURNS,
            )
            .await?;
        let mut memories = Vec::new();
        for (scope, within) in [
            (Scope::Project, plan.project.clone()),
            (Scope::Team, Some(String::new())),
        ]
        .into_iter()
        .filter(|it| it.1.is_some())
        {
            memories.extend(
                self.memories(
                    plan.team_id,
                    &MemoryFilter {
                        key: None,
                        scope: Some(scope),
                        within,
                    },
                )
                .await?,
            );
        }
        // Those under the plan's own keys come first, as only so many are sent.
        memories.sort_by_key(|memory| plan.contents.item(&memory.slot.key).is_none());
        let mut learnings = self
            .learnings(
                plan.team_id,
                &LearningQuery {
                    project: plan.project.clone(),
                    ..LearningQuery::default()
                },
            )
            .await?;
        learnings.retain(|it| plan.project.is_some() || it.scope.project.is_none());
        Ok(prompt::conversation(plan, &recent, &memories, &learnings))
    }

    /// Counted before the call, so that a crash in the middle of one cannot get round the cap.
    pub async fn spend_call(&self, team: TeamId) -> Result<bool> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let day = now
                    .with_timezone(&tx.team(team).await?.settings.zone())
                    .date_naive()
                    .to_string();
                Ok(tx
                    .spend_call(team, &day, app.models.settings.daily_calls.get())
                    .await?)
            })
        })
        .await
    }

    /// Ends the turn, unless its proposal is refused. `seen` is the plan that the model was given.
    pub async fn end_turn(
        &self,
        seen: Plan,
        mut turn: Turn,
        ending: ModelReply,
    ) -> Result<TurnResult> {
        self.write(seen.team_id, move |app, tx, now| {
            Box::pin(async move {
                let (team, old) = (
                    tx.team(seen.team_id).await?,
                    tx.plan(seen.team_id, seen.id)
                        .await?
                        .ok_or_else(|| no_plan(seen.id))?,
                );
                if old.turns != seen.turns
                    || old.launch.as_ref().is_some_and(|launch| launch.at <= now)
                {
                    return Ok(TurnResult::Stored);
                }
                let has_moved = old.revision != seen.revision
                    || old.question != seen.question
                    || !old.is_at_work();
                let mut plan = old.clone();
                (turn.ended, turn.reply) = match ending {
                    ModelReply::Failed(why) => {
                        // Input that came meanwhile, or a new choice of model, is worth another try.
                        plan.working =
                            has_moved || old.inputs != seen.inputs || old.routing != seen.routing;
                        plan.failure = (!plan.working).then(|| why.clone());
                        (TurnEnd::Failed, why)
                    }
                    ModelReply::Proposed(_) if has_moved => (
                        TurnEnd::Stale,
                        "The plan changed during this turn, so none of it was applied.".to_owned(),
                    ),
                    ModelReply::Proposed(proposal) => {
                        let accepted = match old.consider(
                            &proposal,
                            !seen.inputs.is_empty(),
                            &team.settings,
                        ) {
                            Ok(accepted) => accepted,
                            Err(reasons) => return Ok(TurnResult::Refused(reasons)),
                        };
                        plan = accepted.plan;
                        plan.inputs.drain(..seen.inputs.len());
                        (plan.working, plan.failure) = (!plan.inputs.is_empty(), None);
                        for question in accepted.questions {
                            if plan.still_expects(&question) {
                                app.put(tx, &team, &mut plan, question, &mut turn, now)
                                    .await?;
                            }
                        }
                        (TurnEnd::Applied, accepted.reply)
                    }
                };
                (turn.at, plan.turns) = (now, turn.number);
                tx.insert_turn(&plan, &turn).await?;
                app.store_plan(tx, Some(&old), plan, now)
                    .await
                    .map(|_| TurnResult::Stored)
            })
        })
        .await
    }

    /// Stores a question as a decision: answered from memory, inferred, or on a card.
    async fn put(
        &self,
        tx: &mut Tx,
        team: &Team,
        plan: &mut Plan,
        question: Question,
        turn: &mut Turn,
        now: Timestamp,
    ) -> Result<()> {
        let (request, key) = (
            question.request.clone(),
            question.request.key.clone().unwrap_or_default(),
        );
        let slots: Vec<_> = request
            .slots()
            .into_iter()
            .filter(|slot| slot.scope != Scope::Run && question.may_recall)
            .collect();
        let verdict = intake(
            &request,
            None,
            &tx.memories(team.id, &slots).await?,
            &team.settings,
            now,
        )?;
        let mut record = begin(tx, team.id, Asker::Planner, request, true, now).await?;
        (record.decision.trail.plan, record.decision.trail.review) =
            (Some(plan.id), question.is_review);
        let resolution = match (verdict, question.inference(now)) {
            (Intake::Settle(remembered), _) => *remembered,
            (_, Some(inferred)) => inferred,
            (Intake::Ask { again }, None) => {
                // A plan has one question open at most, so it is not held to the team's limit.
                prepare(tx, team, &mut record.decision, None, again, now).await?;
                let asked = put_to_team(tx, team, record, now).await?.decision;
                plan.question = Some(Asked::of(asked.request(), asked.id()));
                return Ok(());
            }
        };
        // The model did not count on memory answering, so it gets another turn.
        plan.working |= resolution.source == Source::Memory
            && (!question.is_inferred || resolution.number != Some(1));
        let title = plan
            .contents
            .item(&key)
            .map(|item| item.requirement.title.clone())
            .unwrap_or_default();
        turn.inferred.push((title, resolution.text().to_owned()));
        let settled = self.settle_at_once(tx, record, resolution, now).await?;
        Settled::of(&settled.decision)
            .into_iter()
            .for_each(|it| plan.record_answer(&key, it));
        Ok(())
    }
}
