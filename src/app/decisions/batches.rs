//! Asking a batch, picking its answers, and confirming them whole.

use crate::app::{
    App, Author, Error, Result,
    decisions::ask::{begin, consider, prepare, repeated},
    decisions::read::view,
    outbox::feed,
};
use crate::{
    domain::{
        Answer, Asker, BatchId, Caller, Decision, Intake, Refusal, Request, Role, TeamId, batch,
    },
    store::{Record, Tx},
    wire::{self, EventKind},
};

/// A step of answering a batch.
#[derive(Clone, Debug)]
pub enum Picking {
    /// Only checks that the person may answer.
    Look,
    One {
        index: usize,
        round: u32,
        number: usize,
    },
    Typed(String),
    /// Commits the combination that this stands for, or nothing if it has changed.
    Confirm(String),
    /// Picks and commits in one step, for a program.
    TypedAndConfirmed(String),
}

fn no_batch(id: BatchId) -> Refusal {
    Refusal::NotFound(format!("There is no {id} here."))
}

async fn members(tx: &mut Tx, team: TeamId, id: BatchId) -> Result<Vec<Record>> {
    let first = tx
        .record(team, id.0)
        .await?
        .filter(|it| it.decision.trail.batch == Some(id))
        .ok_or_else(|| no_batch(id))?;
    Ok(tx.sharers(&first.decision).await?)
}

impl App {
    /// Stores all of the requests or none. Returns the batch, and whether this call created it.
    pub async fn ask_batch(
        &self,
        caller: &Caller,
        requests: Vec<Request>,
    ) -> Result<(wire::Batch, bool)> {
        let (mut requests, team_id, token) =
            (batch::checked(requests)?, caller.team, caller.token.id);
        let stored = self.write(team_id, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(team_id).await?;
                let mut known = Vec::new();
                for request in &requests {
                    known.extend(
                        repeated(tx, team_id, request)
                            .await?
                            .map(|record| record.decision),
                    );
                }
                if let Some(first) = known.first() {
                    let conflict = || {
                        Refusal::Conflict(
                            "these request ids were used outside this batch, or in another order"
                                .to_owned(),
                        )
                    };
                    let id = first
                        .trail
                        .batch
                        .filter(|_| known.len() == requests.len())
                        .ok_or_else(conflict)?;
                    let stored = members(tx, team_id, id).await?;
                    let is_same = stored
                        .iter()
                        .map(|it| it.decision.id)
                        .eq(known.iter().map(|it| it.id));
                    return if is_same {
                        Ok((id, false))
                    } else {
                        Err(conflict().into())
                    };
                }
                let mut verdicts = Vec::new();
                for (index, request) in requests.iter_mut().enumerate() {
                    team.settings.raise(request);
                    team.settings
                        .admit(request)
                        .map_err(|refusal| refusal.of_member(index))?;
                    verdicts.push(consider(tx, &team, request, now).await.map_err(|error| {
                        match error {
                            Error::Refused(refusal) => refusal.of_member(index).into(),
                            other => other,
                        }
                    })?);
                }
                let (runs, verdicts): (Vec<_>, Vec<_>) = verdicts.into_iter().unzip();
                app.check_room(tx, team_id, &verdicts).await?;

                let (id, seats) = (
                    BatchId(tx.next_decision_id(team_id).await?),
                    team.settings.destinations(&requests[0]),
                );
                let mut cards = Vec::new();
                for (request, (run, verdict)) in
                    requests.into_iter().zip(runs.into_iter().zip(verdicts))
                {
                    let mut record = begin(
                        tx,
                        team_id,
                        Asker::Token(token),
                        request,
                        run.is_some(),
                        now,
                    )
                    .await?;
                    let decision = &mut record.decision;
                    (decision.trail.batch, decision.shares) =
                        (Some(id), Some(id.0).filter(|&first| first != decision.id));
                    let again = match verdict {
                        Intake::Settle(resolution) => {
                            app.settle_at_once(tx, record, *resolution, now).await?;
                            continue;
                        }
                        Intake::Ask { again } => again,
                    };
                    prepare(tx, &team, decision, run.as_ref(), again, now).await?;
                    if seats.is_empty() {
                        decision.show(&team.settings, now);
                    }
                    tx.insert_decision(decision).await?;
                    for seat in &seats[cards.len()..] {
                        cards.push(tx.insert_card(decision, seat, None, now).await?);
                    }
                    record.cards = cards.clone();
                    feed::emit(tx, EventKind::Created, &record, now).await?;
                }
                Ok((id, true))
            })
        });
        let (id, created) = stored.await?;
        Ok((self.batch(caller, id).await?, created))
    }

    /// A look at the members, which does not count as picking their answers up.
    pub async fn batch(&self, caller: &Caller, id: BatchId) -> Result<wire::Batch> {
        let first = self
            .store
            .record(caller.team, id.0)
            .await?
            .filter(|it| it.decision.trail.batch == Some(id));
        let members = self
            .store
            .sharers(&first.ok_or_else(|| no_batch(id))?.decision)
            .await?;
        Ok(wire::Batch {
            id,
            decisions: members
                .iter()
                .map(|record| view(&caller.team_name, record))
                .collect(),
        })
    }

    pub async fn answer_batch(
        &self,
        caller: &Caller,
        id: BatchId,
        answers: String,
    ) -> Result<wire::Batch> {
        caller.require(Role::Answer)?;
        self.pick(
            caller.team,
            id,
            Author::Token(caller.clone()),
            Picking::TypedAndConfirmed(answers),
        )
        .await?;
        self.batch(caller, id).await
    }

    /// Takes one step for someone who may answer every open member, and returns the members as they then are.
    pub async fn pick(
        &self,
        team: TeamId,
        id: BatchId,
        person: Author,
        step: Picking,
    ) -> Result<Vec<Decision>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let (settings, author) = (&tx.team(team).await?.settings, person.author());
                let mut records = members(tx, team, id).await?;
                let open: Vec<&Decision> = records.iter().map(|it| &it.decision).filter(|it| it.is_open()).collect();
                open.iter().try_for_each(|decision| person.may_answer(settings, decision))?;
                // With no summary to confirm, nothing shows that the person saw the present round.
                if let (Picking::TypedAndConfirmed(_), Some(changed)) = (&step, open.iter().find(|it| it.round > 1)) {
                    return Err(Refusal::Conflict(format!("{} has changed since the batch was asked; answer it singly first", changed.id)).into());
                }
                match &step {
                    Picking::Look | Picking::Confirm(_) => {}
                    Picking::One { index, round, number } => {
                        records.get_mut(*index).ok_or_else(|| no_batch(id))?.decision.pick(&author, *round, *number)?;
                    }
                    Picking::Typed(typed) | Picking::TypedAndConfirmed(typed) => {
                        let numbers = batch::read_picks(&open, typed)?;
                        for (record, number) in records.iter_mut().filter(|it| it.decision.is_open()).zip(numbers) {
                            record.decision.pick(&author, record.decision.round, number)?;
                        }
                    }
                }
                let decisions: Vec<Decision> = records.iter().map(|it| it.decision.clone()).collect();
                if matches!(&step, Picking::Confirm(seen) if batch::combination(&decisions, &author).as_ref() != Some(seen)) {
                    return Err(Refusal::Conflict("This batch has changed since you looked, so nothing was recorded.".to_owned()).into());
                }

                let actor = person.actor();
                for mut record in records.into_iter().filter(|it| it.decision.is_open()) {
                    let decision = &mut record.decision;
                    match (&step, decision.pick_of(&author).map(|(_, choice)| Answer::Option { id: choice.id.clone(), note: None })) {
                        (Picking::Confirm(_) | Picking::TypedAndConfirmed(_), Some(answer)) => {
                            person.answer(decision, &answer, now)?;
                            app.commit_settled(tx, record, actor, now).await?;
                        }
                        (Picking::One { .. } | Picking::Typed(_), Some(_)) => tx.update_decision(decision).await?,
                        _ => {}
                    }
                }
                Ok(members(tx, team, id).await?.into_iter().map(|record| record.decision).collect())
            })
        })
        .await
    }
}
