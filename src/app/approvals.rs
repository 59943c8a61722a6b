//! Opening a gate, voting on it, and linking the accounts that a quorum counts as one.

use std::sync::Arc;

use super::{App, Person, Result, Visitor, settle::commit};
use crate::{
    domain::{DecisionId, Link, Principal, Refusal, Request, Reviewed, TeamId, Timestamp, Vote},
    store::{Filter, Record, Tx},
    wire::EventKind,
};

/// The identical approval, if it is open or its verdict still stands, and no other subject has come since.
pub(super) async fn standing_gate(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
    gate_key: &str,
    now: Timestamp,
) -> Result<Option<Record>> {
    let Some(gate) = tx.latest_gate(team, gate_key).await?.filter(|it| it.decision.still_stands(now)) else {
        return Ok(None);
    };
    let Some(lineage) = request.lineage() else { return Ok(Some(gate)) };
    let others = tx.lineage(team, &lineage, Some(gate.decision.id)).await?;
    let is_superseded =
        others.iter().any(|it| it.decision.id > gate.decision.id && it.decision.request.subject != request.subject);
    Ok((!is_superseded).then_some(gate))
}

/// The answered decisions of the phase that a gate closes.
pub(super) async fn phase_decisions(tx: &mut Tx, team: TeamId, gate: &Request) -> Result<Vec<Reviewed>> {
    if gate.run.is_none() || gate.phase.is_none() {
        return Ok(Vec::new());
    }
    let records = tx.records(team, &Filter { run: gate.run.clone(), limit: u32::MAX, ..Filter::default() }).await?;
    let in_phase =
        records.iter().map(|it| &it.decision).filter(|it| it.request.phase == gate.phase && it.approved().is_none());
    Ok(in_phase.filter_map(|decision| decision.reviewed()).collect())
}

impl App {
    /// Ends the open gates of the request's lineage that are for another subject.
    pub(super) async fn supersede(&self, tx: &mut Tx, team: TeamId, request: &Request, now: Timestamp) -> Result<()> {
        let Some(lineage) = request.lineage() else { return Ok(()) };
        for mut older in tx.lineage(team, &lineage, None).await? {
            if older.decision.request.subject != request.subject {
                older.decision.supersede(now);
                self.commit_settled(tx, older, None, now).await?;
            }
        }
        Ok(())
    }

    /// `round` is the one that the person saw.
    pub async fn vote(
        &self,
        team: TeamId,
        id: DecisionId,
        round: Option<u32>,
        person: Person,
        vote: Vote,
    ) -> Result<Arc<Record>> {
        self.write(move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut record = tx.record(team, id).await?.ok_or_else(|| Refusal::no_decision(id))?;
                let decision = &mut record.decision;
                let was_open = decision.is_open();
                person.may_answer(settings, decision)?;
                let by: Principal =
                    person.author().parse().map_err(|_| Refusal::Forbidden("only a person can vote".to_owned()))?;
                let kind = if vote == Vote::Revoke { EventKind::Revoked } else { EventKind::Voted };
                decision.vote(round, vote, &by, settings, now)?;
                if !decision.is_open() {
                    return app.commit_settled(tx, record, None, now).await;
                }
                if !was_open {
                    decision.arm(None, settings, now);
                    decision.show(settings, now);
                }
                commit(tx, record, was_open, kind, now).await
            })
        })
        .await
    }

    /// Records the person's claim to an account on another platform. Returns whether it has claimed them too.
    pub async fn link(&self, visitor: &Visitor, to: Principal) -> Result<bool> {
        let (id, from) = (visitor.team(None)?.id, visitor.actor().id.clone());
        if to.is_group || to.platform == from.platform {
            return Err(Refusal::invalid("account", "name your own account on the other platform").into());
        }
        self.write(move |_, tx, _| {
            Box::pin(async move {
                let mut settings = tx.team(id).await?.settings.clone();
                // A link that could be undone would let one person count as two.
                if settings.account_on(to.platform, &from).is_some_and(|linked| *linked != to) {
                    return Err(Refusal::Conflict("Your account is linked to another one already.".to_owned()).into());
                }
                settings.links.retain(|link| link.from != from);
                settings.links.push(Link { from: from.clone(), to: to.clone() });
                Ok(tx.save_settings(id, settings).await?.settings.account_on(to.platform, &from).is_some())
            })
        })
        .await
    }
}
