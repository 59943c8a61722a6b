//! Learning from people's answers, and letting people and agents see and change what was learned.

use crate::app::{App, ChatContext, Result, outbox::feed};
use crate::{
    domain::{
        Caller, Decision, Habit, Learning, LearningId, Lesson, Refusal, Request, Role, Subject,
        TeamId, Timestamp, pattern,
    },
    store::Tx,
    wire::{EventKind, LearningQuery},
};

/// How many an agent is given.
const STRONGEST: usize = 10;

/// Weighs an answer that has just been stored against the learnings, and looks for a new pattern.
pub(in crate::app) async fn teach(tx: &mut Tx, decision: &Decision, now: Timestamp) -> Result<()> {
    if decision.lesson().is_none() {
        return Ok(());
    }
    let (team, theme) = (
        decision.team(),
        Subject::of(decision.request()).similarity_key(),
    );
    let mut known = tx.live_learnings(team, &theme).await?;
    for learning in &mut known {
        if learning.weigh(decision, now) {
            tx.save_learning(team, learning).await?;
        }
    }
    if !decision.departs() || known.iter().any(|it| it.expects(decision)) {
        return Ok(());
    }
    // Every answer comes this way, so it reads no more than the verdict needs.
    let (mut answered, next) = (
        tx.last_answers_on(team, &theme).await?,
        tx.next_learning_id(team).await?,
    );
    if !decision.follows_on(&answered) {
        answered = tx.answers_on(team, &theme).await?;
    }
    if !decision.is_repeated_in(&answered) {
        return Ok(());
    }
    let since = answered
        .last()
        .and_then(|it| it.settled_at())
        .unwrap_or(now);
    known.extend(tx.ended_learnings(team, &theme, since).await?);
    match pattern(decision, &answered, &known, next, now) {
        Some(new) if new.id == next => create(tx, team, &new, now).await,
        Some(widened) => Ok(tx.save_learning(team, &widened).await?),
        None => Ok(()),
    }
}

async fn create(tx: &mut Tx, team: TeamId, learning: &Learning, now: Timestamp) -> Result<()> {
    tx.save_learning(team, learning).await?;
    feed::append(tx, team, EventKind::Learned, None, learning, None, now).await
}

/// What the request's card says of the team's learnings.
pub(in crate::app) async fn habits(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
) -> Result<Vec<Habit>> {
    let known = tx
        .live_learnings(team, &Subject::of(request).similarity_key())
        .await?;
    let mut habits: Vec<Habit> = Vec::new();
    for habit in known.iter().filter_map(|learning| learning.habit(request)) {
        habits.extend(
            habits
                .iter()
                .all(|other| other.answer != habit.answer)
                .then_some(habit),
        );
    }
    Ok(habits)
}

/// Someone who may change a team's learnings.
pub struct Teacher {
    team: TeamId,
    name: String,
}

impl Teacher {
    pub fn with_token(caller: &Caller) -> Result<Self> {
        caller.require(Role::Answer)?;
        Ok(Self {
            team: caller.team,
            name: caller.author(),
        })
    }

    pub fn in_chat(context: &ChatContext, team: Option<&str>) -> Result<Self> {
        let team = context.team(team)?;
        if !team.settings.is_owner(context.person()) {
            return Err(Refusal::Forbidden(
                "Only an owner may change what the team has learned.".to_owned(),
            )
            .into());
        }
        Ok(Self {
            team: team.id,
            name: context.person().id.to_string(),
        })
    }
}

impl App {
    /// The most confident first, and then the latest.
    pub async fn learnings(&self, team: TeamId, query: &LearningQuery) -> Result<Vec<Learning>> {
        let mut found = self.store.learnings(team).await?;
        found.retain(|it| {
            (query.all || it.is_used())
                && it
                    .scope
                    .takes_in([&query.project, &query.agent, &query.phase], true)
        });
        found.sort_by(|a, b| {
            b.confidence
                .total_cmp(&a.confidence)
                .then(b.updated_at.cmp(&a.updated_at))
        });
        found.truncate(if query.all { usize::MAX } else { STRONGEST });
        Ok(found)
    }

    pub async fn add_learning(
        &self,
        Teacher { team, name }: Teacher,
        lesson: Lesson,
    ) -> Result<Learning> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let learning =
                    Learning::added(tx.next_learning_id(team).await?, lesson, &name, now)?;
                create(tx, team, &learning, now).await.map(|()| learning)
            })
        })
        .await
    }

    pub async fn judge_learning(
        &self,
        Teacher { team, name }: Teacher,
        id: LearningId,
        is_right: bool,
    ) -> Result<Learning> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let unknown = || Refusal::NotFound(format!("This team has no learning {id}."));
                let mut learning = tx.learning(team, id).await?.ok_or_else(unknown)?;
                learning.judge(is_right, &name, now);
                tx.save_learning(team, &learning).await?;
                Ok(learning)
            })
        })
        .await
    }
}
