//! Creating teams, changing them, and connecting them to a channel with a set-up code.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use crate::app::{App, ChatContext, Result, random};
use crate::{
    domain::{
        Caller, ChannelRef, Owner, Principal, Refusal, Role, Settings, SettingsChange, State, Team,
        Timestamp, check_name,
    },
    store::{DigestClock, Filter, Tx},
    wire,
};

pub const DEFAULT_TEAM: &str = "default";
const CODE_LIFETIME: Duration = Duration::from_secs(3_600);

impl App {
    pub async fn ensure_default_team(&self) -> Result<Team> {
        self.write(None, |_, tx, now| {
            Box::pin(async move {
                match tx.team_named(DEFAULT_TEAM).await? {
                    Some(team) => Ok(team),
                    None => Ok(tx.insert_team(DEFAULT_TEAM, now).await?),
                }
            })
        })
        .await
    }

    pub async fn create_team(&self, caller: &Caller, name: String) -> Result<Team> {
        if !caller.is_operator() {
            return Err(Refusal::Forbidden(
                "only the operator's admin.token can create a team".to_owned(),
            )
            .into());
        }
        check_name("name", &name)?;
        self.write(None, move |_, tx, now| {
            Box::pin(async move {
                if tx.team_named(&name).await?.is_some() {
                    return Err(
                        Refusal::Conflict(format!("the team `{name}` exists already")).into(),
                    );
                }
                Ok(tx.insert_team(&name, now).await?)
            })
        })
        .await
    }

    /// The teams that the caller administers.
    pub async fn list_teams(&self, caller: &Caller) -> Result<Vec<Team>> {
        caller.require(Role::Admin)?;
        let teams = self.store.teams().await?;
        Ok(teams
            .into_iter()
            .filter(|team| caller.is_operator() || team.id == caller.team)
            .collect())
    }

    pub async fn administered_team(&self, caller: &Caller, name: &str) -> Result<Team> {
        let team = self
            .list_teams(caller)
            .await?
            .into_iter()
            .find(|team| team.name == name);
        Ok(team.ok_or_else(|| {
            Refusal::NotFound(format!(
                "there is no team `{name}` that this token administers"
            ))
        })?)
    }

    pub async fn change_team(
        &self,
        caller: &Caller,
        name: &str,
        change: wire::TeamChange,
    ) -> Result<Arc<Team>> {
        let id = self.administered_team(caller, name).await?.id;
        self.write(id, move |_, tx, now| {
            Box::pin(async move {
                let team = tx.team(id).await?;
                apply(tx, &team, change.apply(team.settings.clone())?, now).await
            })
        })
        .await
    }

    /// Makes all of an owner's changes, or none. With none, it only checks that they may.
    pub async fn change_settings(
        &self,
        context: &ChatContext,
        team: Option<&str>,
        changes: Vec<SettingsChange>,
    ) -> Result<Arc<Team>> {
        let (id, actor) = (context.team(team)?.id, context.person().clone());
        self.write(id, move |_, tx, now| {
            Box::pin(async move {
                let team = tx.team(id).await?;
                if !team.settings.is_named_owner(&actor) {
                    return Err(Refusal::Forbidden(
                        "Only the team's named owners may see or change its settings.".to_owned(),
                    )
                    .into());
                }
                changes
                    .iter()
                    .try_for_each(|change| team.settings.may_change(change, &actor))?;
                let settings = changes
                    .into_iter()
                    .try_fold(team.settings.clone(), Settings::changed)?;
                if settings == team.settings {
                    Ok(team)
                } else {
                    apply(tx, &team, settings, now).await
                }
            })
        })
        .await
    }

    /// Only an admin of the team may be shown the result.
    pub async fn issue_setup_code(&self, team: &Team) -> Result<wire::SetupCode> {
        let (id, code, expires_at) = (team.id, random::code(), self.after(CODE_LIFETIME));
        let hash = hash_code(&code);
        self.write(id, move |_, tx, _| {
            Box::pin(async move { Ok(tx.insert_code(id, &hash, expires_at).await?) })
        })
        .await?;
        Ok(wire::SetupCode {
            team: team.name.clone(),
            code,
            expires_at,
        })
    }

    /// Makes the channel the team's home and the person an owner, and uses up the team's codes.
    pub async fn redeem_setup_code(
        &self,
        code: &str,
        home: ChannelRef,
        person: Principal,
    ) -> Result<Arc<Team>> {
        let hash = hash_code(code);
        self.write(None, move |_, tx, now| {
            Box::pin(async move {
                let Some(id) = tx.team_with_code(&hash, now).await? else {
                    let owner = Owner::Named(person);
                    let theirs = tx.team_in(&home.channel).await?.filter(|team| team.settings.owners.contains(&owner));
                    let state =
                        theirs.map(|team| format!(" This channel already belongs to your team `{}`.", team.name));
                    let advice = "That code is wrong, used or expired. `yourcall team code NAME` prints a new one.";
                    return Err(Refusal::NotFound(format!("{advice}{}", state.unwrap_or_default())).into());
                };
                let team = tx.team(id).await?;
                let team = apply(tx, &team, team.settings.clone().adopt(home, person)?, now).await?;
                tx.delete_codes(id).await?;
                Ok(team)
            })
        })
        .await
    }
}

/// Forgives letter case, spaces, and whatever dashes a phone puts in.
fn hash_code(code: &str) -> String {
    random::hash(
        &code
            .replace(|c: char| !c.is_ascii_alphanumeric(), "")
            .to_ascii_uppercase(),
    )
}

/// Stores new settings, and brings the cards of open decisions in line with them.
async fn apply(tx: &mut Tx, old: &Team, settings: Settings, now: Timestamp) -> Result<Arc<Team>> {
    for seat in settings.channel_refs() {
        if tx
            .team_in(&seat.channel)
            .await?
            .is_some_and(|holder| holder.id != old.id)
        {
            return Err(Refusal::Conflict(format!(
                "That channel ({}) belongs to another team.",
                seat.channel
            ))
            .into());
        }
    }
    let team = tx.save_settings(old.id, settings).await?;
    if team.settings.digest != old.settings.digest {
        let due_at = team
            .settings
            .digest
            .as_ref()
            .map(|schedule| schedule.next_after(now));
        let clock = DigestClock {
            due_at,
            ..tx.digest_clock(team.id).await?
        };
        tx.set_digest_clock(team.id, clock).await?;
    }
    for seat in old
        .settings
        .channel_refs()
        .filter(|seat| !team.settings.has(seat))
    {
        if let Some(home) = team
            .settings
            .channels
            .iter()
            .find(|home| home.channel.platform == seat.channel.platform)
        {
            tx.redirect_bulletins(team.id, seat, home, now).await?;
        }
        tx.delete_unposted(team.id, seat).await?;
    }
    let mut seen = BTreeSet::new();
    let mut filter = Filter {
        state: Some(State::Open),
        limit: 500,
        ..Filter::default()
    };
    loop {
        let mut records = tx.records(team.id, &filter).await?;
        let Some(last) = records.last() else {
            return Ok(team);
        };
        filter.after = Some(last.decision.id);
        for record in &mut records {
            let before = (
                record.decision.request.authority,
                record.decision.request.quorum,
            );
            let (old_key, approvers) = (
                record.decision.request.gate_key(&old.settings),
                old.settings.asked(&record.decision.request),
            );
            team.settings.raise(&mut record.decision.request);
            let request = &record.decision.request;
            if let Some(key) = request
                .gate_key(&team.settings)
                .filter(|key| Some(key) != old_key.as_ref())
            {
                if approvers != team.settings.asked(request) || before.0 != request.authority {
                    record.decision.trail.approvals.clear();
                    tx.update_decision(&record.decision).await?;
                }
                tx.mark_gate(&record.decision, &key).await?;
            }
            if before
                != (
                    record.decision.request.authority,
                    record.decision.request.quorum,
                )
            {
                // It has no default any more, so only a deadline of its own still applies.
                if std::mem::take(&mut record.decision.timer.standing) {
                    (
                        record.decision.timer.patience,
                        record.decision.timer.deadline_at,
                    ) = (None, None);
                }
                tx.update_decision(&record.decision).await?;
                tx.redraw(record, now).await?;
            }
        }
        for record in records
            .iter()
            .filter(|record| seen.insert(record.decision.card_holder()))
            .collect::<Vec<_>>()
        {
            let request = &record.decision.request;
            for seat in team.settings.destinations(request) {
                if record.cards.iter().all(|card| card.channel_ref != *seat) {
                    tx.insert_card(&record.decision, seat, None, now).await?;
                }
            }
            let moved = record
                .cards
                .iter()
                .any(|card| !team.settings.has(&card.channel_ref));
            if moved || team.settings.asked(request) != old.settings.asked(request) {
                tx.redraw(record, now).await?;
            }
        }
    }
}
