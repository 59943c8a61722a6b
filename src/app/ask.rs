//! A pipeline or a person asks.

use super::{App, Result, Visitor, feed, random, read::view};
use crate::{
    domain::{Asker, Caller, Decision, Refusal, Request, TeamId},
    store::Record,
    wire::{self, EventKind},
};

const TAG_LENGTH: usize = 10;

impl App {
    /// Returns the decision, and whether this call created it.
    pub async fn ask(&self, caller: &Caller, request: Request) -> Result<(wire::Decision, bool)> {
        let (record, created) = self.open_decision(caller.team, Asker::Token(caller.token.id), request).await?;
        let decision = if created { view(&caller.team_name, &record) } else { self.hand_over(caller, &record).await };
        Ok((decision, created))
    }

    /// A person asks their team. In one of its channels, the card goes there.
    pub async fn ask_in_chat(&self, visitor: &Visitor, team: &str, request: Request) -> Result<Decision> {
        if visitor.actor().is_guest {
            return Err(Refusal::Forbidden("Guests cannot put decisions to this team.".to_owned()).into());
        }
        let request = Request { channel: visitor.seat.as_ref().map(|seat| seat.channel.clone()), ..request };
        let asker = Asker::Person(visitor.actor().id.clone());
        Ok(self.open_decision(visitor.team(Some(team))?.id, asker, request).await?.0.decision)
    }

    async fn open_decision(&self, team_id: TeamId, asker: Asker, request: Request) -> Result<(Record, bool)> {
        let request = request.checked()?;
        self.write(move |app, tx, now| {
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
                let mut decision = Decision::open(team_id, id, random::text(TAG_LENGTH), asker, request, now);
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
        })
        .await
    }
}
