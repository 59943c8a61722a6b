//! Learning from people's answers, and letting people and agents see and change what was learned.

use crate::app::{App, Result, outbox::feed};
use crate::{
    domain::{
        Author, Decision, Habit, Learning, LearningId, Lesson, Refusal, Request, Subject, TeamId,
        Timestamp, pattern,
    },
    store::Tx,
    wire::{EventKind, LearningQuery},
};

/// How many learnings an agent is given.
const STRONGEST: usize = 10;

/// Weighs a new answer against the learnings, and looks for a new pattern.
pub(in crate::app) async fn teach(tx: &mut Tx, decision: &Decision, now: Timestamp) -> Result<()> {
    if decision.lesson().is_none() {
        return Ok(());
    }
    let team = decision.team();
    let key = Subject::of(decision.request()).similarity_key();
    let answered_at = decision.settled_at().unwrap_or(now);
    let mut known = tx.live_learnings(team, &key).await?;
    for learning in &mut known {
        if learning.weigh(decision, answered_at) {
            tx.save_learning(team, learning).await?;
        }
    }
    if !decision.departs() || known.iter().any(|learning| learning.expects(decision)) {
        return Ok(());
    }

    // This runs for every answer, so the longer list is read only if the short one will not do.
    let mut answered = tx.last_answers_on(team, &key).await?;
    if !decision.follows_on(&answered) {
        answered = tx.answers_on(team, &key).await?;
    }
    if !decision.is_repeated_in(&answered) {
        return Ok(());
    }
    let since = answered
        .last()
        .and_then(Decision::settled_at)
        .unwrap_or(now);
    known.extend(tx.ended_learnings(team, &key, since).await?);
    let next_id = tx.next_learning_id(team).await?;
    match pattern(decision, &answered, &known, next_id, answered_at) {
        Some(new) if new.id == next_id => create(tx, team, &new, now).await,
        Some(widened) => Ok(tx.save_learning(team, &widened).await?),
        None => Ok(()),
    }
}

async fn create(tx: &mut Tx, team: TeamId, learning: &Learning, now: Timestamp) -> Result<()> {
    tx.save_learning(team, learning).await?;
    feed::append(tx, team, EventKind::Learned, learning, now).await
}

/// What the request's card says of the team's learnings. Each answer is mentioned once.
pub(in crate::app) async fn habits(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
) -> Result<Vec<Habit>> {
    let key = Subject::of(request).similarity_key();
    let mut habits: Vec<Habit> = Vec::new();
    for learning in tx.live_learnings(team, &key).await? {
        if let Some(habit) = learning.habit(request)
            && habits.iter().all(|other| other.answer != habit.answer)
        {
            habits.push(habit);
        }
    }
    Ok(habits)
}

impl App {
    /// The most confident come first, and then the latest.
    pub async fn learnings(&self, team: TeamId, query: &LearningQuery) -> Result<Vec<Learning>> {
        self.try_to_catch_up(team).await;
        let mut found = self.store.learnings(team).await?;
        found.retain(|learning| {
            learning.scope.may_cover(
                query.project.as_deref(),
                query.agent.as_deref(),
                query.phase.as_deref(),
            )
        });
        found.sort_by(|a, b| {
            let by_confidence = b.confidence.total_cmp(&a.confidence);
            by_confidence.then(b.updated_at.cmp(&a.updated_at))
        });
        if !query.all {
            found.retain(Learning::is_used);
            found.truncate(STRONGEST);
        }
        Ok(found)
    }

    pub async fn add_learning(
        &self,
        team: TeamId,
        author: Author,
        lesson: Lesson,
    ) -> Result<Learning> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                author.may_teach(&tx.team(team).await?.settings)?;
                let id = tx.next_learning_id(team).await?;
                let learning = Learning::added(id, lesson, &author.name(), now)?;
                create(tx, team, &learning, now).await?;
                Ok(learning)
            })
        })
        .await
    }

    /// Confirms the learning if `is_right`, and dismisses it otherwise.
    pub async fn judge_learning(
        &self,
        team: TeamId,
        author: Author,
        id: LearningId,
        is_right: bool,
    ) -> Result<Learning> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                author.may_teach(&tx.team(team).await?.settings)?;
                let unknown = || Refusal::NotFound(format!("This team has no learning {id}."));
                let mut learning = tx.learning(team, id).await?.ok_or_else(unknown)?;
                learning.judge(is_right, &author.name(), now);
                tx.save_learning(team, &learning).await?;
                Ok(learning)
            })
        })
        .await
    }
}
