//! A pipeline asks.

use super::{App, Result, feed, random, read::view};
use crate::{
    domain::{Caller, Decision, Refusal, Request},
    store::Record,
    wire::{self, EventKind},
};

const TAG_LENGTH: usize = 10;

impl App {
    /// Returns the decision, and whether this call created it.
    pub async fn ask(&self, caller: &Caller, request: Request) -> Result<(wire::Decision, bool)> {
        let request = request.checked()?;
        let (team_id, token) = (caller.team, caller.token.id);
        let stored = self.write(move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(team_id).await?;
                if let Some(request_id) = &request.request_id
                    && let Some(record) = tx.record_for_request(team_id, request_id).await?
                {
                    if record.decision.request != request {
                        let id = record.decision.id;
                        let problem = format!("request_id `{request_id}` was used for {id}, with a different body");
                        return Err(Refusal::Conflict(problem).into());
                    }
                    return Ok((record, false));
                }
                team.settings.admit(&request)?;
                let cap = app.limits.open_decisions.get();
                if tx.open_decisions(team_id).await? >= i64::from(cap) {
                    return Err(Refusal::TooManyOpen(cap).into());
                }

                let seats = team.settings.destinations(&request);
                let id = tx.next_decision_id(team_id).await?;
                let mut decision = Decision::open(team_id, id, random::text(TAG_LENGTH), token, request, now);
                if seats.is_empty() {
                    decision.show(now);
                }
                tx.insert_decision(&decision).await?;
                let mut cards = Vec::new();
                for seat in seats {
                    cards.push(tx.insert_card(&decision, seat, None, now).await?);
                }
                let record = Record { decision, cards };
                feed::emit(tx, EventKind::Created, &record, now).await?;
                Ok((record, true))
            })
        });
        let (record, created) = stored.await?;
        let decision = if created { view(&caller.team_name, &record) } else { self.hand_over(caller, &record).await };
        Ok((decision, created))
    }
}
