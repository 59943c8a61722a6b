//! Asking a batch, picking its answers, and confirming them whole.

use super::{
    ask::{Asking, repeated},
    read::view,
};
use crate::{
    app::{App, Result},
    domain::{
        Author, BatchId, Caller, Decision, Grouping, Picking, Refusal, Request, Role, TeamId, batch,
    },
    store::{Record, Tx},
    wire,
};

async fn members(tx: &mut Tx, team: TeamId, id: BatchId) -> Result<Vec<Record>> {
    match tx.record(team, id.0).await? {
        Some(first) if first.decision.batch() == Some(id) => {
            Ok(tx.sharers(&first.decision).await?)
        }
        _ => Err(Refusal::no_batch(id).into()),
    }
}

/// The batch that the requests' ids already stand for, if there is one.
async fn repeated_batch(
    tx: &mut Tx,
    team: TeamId,
    requests: &[Request],
) -> Result<Option<BatchId>> {
    let mut known = Vec::new();
    for request in requests {
        known.extend(repeated(tx, team, request).await?);
    }
    let Some(first) = known.first() else {
        return Ok(None);
    };
    if let Some(id) = first.decision.batch()
        && known.len() == requests.len()
        && members(tx, team, id).await? == known
    {
        return Ok(Some(id));
    }
    let why = "these request ids were used outside this batch, or in another order";
    Err(Refusal::Conflict(why.to_owned()).into())
}

impl App {
    /// Stores all of the requests or none. Returns the batch, and whether this call created it.
    pub async fn ask_batch(
        &self,
        caller: &Caller,
        requests: Vec<Request>,
    ) -> Result<(wire::Batch, bool)> {
        let mut requests = batch::checked(requests)?;
        let team = caller.team;
        let author = Author::Token(caller.clone());
        let stored = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(team).await?;
                if let Some(id) = repeated_batch(tx, team.id, &requests).await? {
                    return Ok((id, false));
                }
                for (index, request) in requests.iter_mut().enumerate() {
                    team.settings.raise(request);
                    team.settings
                        .admit(request)
                        .map_err(|refusal| refusal.of_member(index))?;
                }
                let id = BatchId(tx.next_decision_id(team.id).await?);
                let asking = Asking {
                    author,
                    requests,
                    grouping: Grouping::InBatch(id),
                    similar: Vec::new(),
                };
                app.open_all(tx, &team, asking, now).await?;
                Ok((id, true))
            })
        });
        let (id, created) = stored.await?;
        Ok((self.batch(caller, id).await?, created))
    }

    /// A look at the members, which does not count as picking their answers up.
    pub async fn batch(&self, caller: &Caller, id: BatchId) -> Result<wire::Batch> {
        let members = match self.store.record(caller.team, id.0).await? {
            Some(first) if first.decision.batch() == Some(id) => {
                self.store.sharers(&first.decision).await?
            }
            _ => return Err(Refusal::no_batch(id).into()),
        };
        let decisions = members
            .iter()
            .map(|member| view(&caller.team_name, member))
            .collect();
        Ok(wire::Batch { id, decisions })
    }

    pub async fn answer_batch(
        &self,
        caller: &Caller,
        id: BatchId,
        answers: String,
    ) -> Result<wire::Batch> {
        caller.require(Role::Answer)?;
        let author = Author::Token(caller.clone());
        self.pick(caller.team, id, author, Picking::TypedAndConfirmed(answers))
            .await?;
        self.batch(caller, id).await
    }

    /// Takes one step of answering, and returns the members as they then are.
    pub async fn pick(
        &self,
        team: TeamId,
        id: BatchId,
        author: Author,
        picking: Picking,
    ) -> Result<Vec<Decision>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let records = members(tx, team, id).await?;
                let mut decisions: Vec<Decision> = records
                    .iter()
                    .map(|record| record.decision.clone())
                    .collect();
                let events = batch::step(&decisions, &picking, &author, settings, now)?;
                for (index, events) in events.into_iter().enumerate() {
                    if let Some(after) = app
                        .commit(tx, &records[index].cards, events, &author, now)
                        .await?
                    {
                        decisions[index] = after.decision.clone();
                    }
                }
                Ok(decisions)
            })
        })
        .await
    }
}
