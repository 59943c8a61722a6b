//! Handing an agent the precedents of what it is about to ask.

use super::finding::{Found, MOST_PRECEDENTS, listed};
use crate::{
    app::{App, Result},
    domain::{Agent, Caller, Precedent, Refusal, Request},
    wire,
};

impl App {
    /// The precedents that the request could name, unless its agent has had them. With none, the
    /// agent asks at once.
    pub async fn offer_precedents(
        &self,
        caller: &Caller,
        request: Request,
    ) -> Result<wire::Precedents> {
        let mut request = request.checked()?;
        let Some(session) = request.session.clone() else {
            return Err(Refusal::invalid("session", "is required").into());
        };
        let team = self.team_by_id(caller.team).await?;
        team.settings.raise(&mut request);
        let mut found = Vec::new();
        if request.same_as.is_none() && request.why_no_precedent().is_none() {
            let candidates = self.candidates(team.id, &request).await?;
            let may_be_named =
                |precedent: &Precedent| precedent.admit(&request, &team.settings).is_ok();
            found = self
                .checked(
                    team.id,
                    &request,
                    &candidates.ids,
                    MOST_PRECEDENTS,
                    may_be_named,
                )
                .await?;
            let is_close = |found: &Found| candidates.close.contains(&found.record.decision.id());
            let needs_no_judge =
                |found: &Found| found.precedent.serves_unnamed(&request, &team.settings);
            if !found.iter().any(is_close) || found.iter().any(needs_no_judge) {
                found.clear();
            }
        }

        let token = caller.token.id;
        let has_precedents = !found.is_empty();
        let settled = found
            .iter()
            .map(|found| &found.record.decision)
            .filter(|decision| !decision.is_open());
        let read: Vec<_> = settled.map(|decision| decision.id()).collect();
        let team = team.id;
        let is_offered = self
            .write(team, move |_, tx, now| {
                Box::pin(async move {
                    let new = Agent::new(token, &session, now);
                    let before = tx.agent(team, &new.id).await?.unwrap_or(new);
                    let mut agent = before.clone();
                    let is_offered = agent.offers.consider(&request, has_precedents);
                    // It may act on an answer that it has read, and never ask.
                    if is_offered {
                        agent.note_read(&read);
                    }
                    if agent != before {
                        tx.save_agent(team, &agent).await?;
                    }
                    Ok(is_offered)
                })
            })
            .await?;
        if !is_offered {
            found.clear();
        }
        Ok(listed(caller, &found))
    }
}
