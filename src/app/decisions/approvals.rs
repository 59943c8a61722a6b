//! Opening a gate, voting on it, and linking the accounts that a quorum counts as one.

use std::sync::Arc;

use crate::app::{
    App, Author, ChatContext, Result, decisions::read::load, decisions::settle::commit,
};
use crate::{
    domain::{
        Authority, Decision, DecisionId, Link, Principal, Refusal, Request, Reviewed, Settings,
        TeamId, Timestamp, Vote,
    },
    store::{Filter, Record, Tx},
    wire::EventKind,
};

/// The identical approval, if it is open or its verdict still stands, and nothing has outdated it.
pub(in crate::app) async fn standing_gate(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
    gate_key: &str,
    now: Timestamp,
) -> Result<Option<Record>> {
    let Some(gate) = tx
        .latest_gate(team, gate_key)
        .await?
        .filter(|it| it.decision.still_stands(now))
    else {
        return Ok(None);
    };
    let was_shown = |new: &Reviewed| {
        let shown = &gate.decision.trail.reviewed;
        shown.iter().any(|it| {
            it.question == new.question && it.resolution.brief() == new.resolution.brief()
        })
    };
    let later = later_gates(tx, &gate.decision).await?;
    let is_withdrawn = gate.decision.approved() == Some(true)
        && later
            .iter()
            .any(|it| it.resolution.is_some() && it.approved() == Some(false));
    let stands = !is_withdrawn
        && later.iter().all(|it| it.request.subject == request.subject)
        && phase_decisions(tx, team, request)
            .await?
            .iter()
            .all(was_shown);
    Ok(stands.then_some(gate))
}

/// The gates of its lineage that were asked after it.
async fn later_gates(tx: &mut Tx, gate: &Decision) -> Result<Vec<Decision>> {
    let Some(lineage) = gate.request.lineage() else {
        return Ok(Vec::new());
    };
    let others = tx.lineage(gate.team, &lineage, Some(gate.id)).await?;
    Ok(others
        .into_iter()
        .map(|it| it.decision)
        .filter(|it| it.id > gate.id)
        .collect())
}

/// Brings a reopened gate under today's rules. Approvals that were given under others no longer count.
async fn apply_rules(tx: &mut Tx, gate: &mut Decision, settings: &Settings) -> Result<()> {
    settings.raise(&mut gate.request);
    let Some(key) = gate.request.gate_key(settings) else {
        return Ok(());
    };
    if tx
        .latest_gate(gate.team, &key)
        .await?
        .is_none_or(|it| it.decision.id != gate.id)
    {
        gate.trail.approvals.clear();
        tx.mark_gate(gate, &key).await?;
    }
    Ok(())
}

/// The answered decisions of the phase that a gate closes.
pub(in crate::app) async fn phase_decisions(
    tx: &mut Tx,
    team: TeamId,
    gate: &Request,
) -> Result<Vec<Reviewed>> {
    if gate.run.is_none() || gate.phase.is_none() {
        return Ok(Vec::new());
    }
    let records = tx
        .records(
            team,
            &Filter {
                run: gate.run.clone(),
                limit: u32::MAX,
                ..Filter::default()
            },
        )
        .await?;
    let in_phase = records
        .iter()
        .map(|it| &it.decision)
        .filter(|it| it.request.phase == gate.phase && it.approved().is_none());
    Ok(in_phase
        .filter_map(|decision| decision.reviewed())
        .collect())
}

impl App {
    /// Ends the open gates of the request's lineage that are for another subject.
    pub(in crate::app) async fn supersede(
        &self,
        tx: &mut Tx,
        team: TeamId,
        request: &Request,
        now: Timestamp,
    ) -> Result<()> {
        let Some(lineage) = request.lineage() else {
            return Ok(());
        };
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
        person: Author,
        vote: Vote,
    ) -> Result<Arc<Record>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut record = load(tx, team, id).await?;
                let decision = &mut record.decision;
                let was_open = decision.is_open();
                person.may_answer(settings, decision)?;
                let by: Principal = person
                    .author()
                    .parse()
                    .map_err(|_| Refusal::Forbidden("only a person can vote".to_owned()))?;
                let kind = if vote == Vote::Revoke {
                    EventKind::Revoked
                } else {
                    EventKind::Voted
                };
                decision.vote(round, vote, &by, settings, now)?;
                if !decision.is_open() {
                    return app.commit_settled(tx, record, None, now).await;
                }
                if was_open {
                    return commit(tx, record, true, kind, now).await;
                }
                apply_rules(tx, decision, settings).await?;
                decision.arm(None, settings, now);
                decision.show(settings, now);
                let later = later_gates(tx, decision).await?;
                let reopened = commit(tx, record, false, kind, now).await?;
                if later
                    .iter()
                    .all(|it| it.request.subject == reopened.decision.request.subject)
                {
                    return Ok(reopened);
                }
                let mut outdated = Arc::unwrap_or_clone(reopened);
                outdated.decision.supersede(now);
                app.commit_settled(tx, outdated, None, now).await
            })
        })
        .await
    }

    /// Records the person's claim to an account on another platform. Returns whether it has claimed them too.
    pub async fn link(&self, context: &ChatContext, to: Principal) -> Result<bool> {
        let team = context.team(None)?;
        let (id, settings, from) = (team.id, &team.settings, context.person().id.clone());
        // Otherwise a spare account that may not approve would add to the count on its platform.
        let holds = |authority: Authority| {
            settings
                .permit(
                    &Request {
                        authority,
                        ..Request::default()
                    },
                    context.person(),
                )
                .is_ok()
        };
        if !(holds(Authority::Owner)
            || holds(Authority::Policy)
            || settings.backups.contains(&from))
        {
            return Err(Refusal::Forbidden(
                "Only an account that may approve can be linked.".to_owned(),
            )
            .into());
        }
        if to.is_group || to.platform == from.platform {
            return Err(
                Refusal::invalid("account", "name your own account on the other platform").into(),
            );
        }
        self.write(team.id, move |_, tx, _| {
            Box::pin(async move {
                let mut settings = tx.team(id).await?.settings.clone();
                // A link that could be undone would let one person count as two.
                if settings
                    .account_on(to.platform, &from)
                    .is_some_and(|linked| *linked != to)
                {
                    return Err(Refusal::Conflict(
                        "Your account is linked to another one already.".to_owned(),
                    )
                    .into());
                }
                settings.links.retain(|link| link.from != from);
                settings.links.push(Link {
                    from: from.clone(),
                    to: to.clone(),
                });
                Ok(tx
                    .save_settings(id, settings)
                    .await?
                    .settings
                    .account_on(to.platform, &from)
                    .is_some())
            })
        })
        .await
    }
}
