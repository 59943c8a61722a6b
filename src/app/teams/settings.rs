//! Creating teams, changing them, and connecting them to a channel with a set-up code.

use std::{sync::Arc, time::Duration};

use crate::{
    app::{App, ChatContext, Result, random},
    domain::{
        Caller, Channel, ChannelRef, Owner, Principal, Refusal, Role, Schedule, Settings,
        SettingsChange, Team, Timestamp, check_name,
    },
    store::{Adoption, Tx},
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
        let write = self.write(id, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(id).await?;
                let settings = change.apply(team.settings.clone())?;
                app.store_settings(tx, &team, settings, now).await
            })
        });
        let team = write.await?;
        // So that whatever the caller reads next follows the change.
        self.finish_adoption(id).await?;
        Ok(team)
    }

    /// Makes all of an owner's changes, or none. With none, it only checks that they may.
    pub async fn change_settings(
        &self,
        context: &ChatContext,
        team: Option<&str>,
        changes: Vec<SettingsChange>,
    ) -> Result<Arc<Team>> {
        let id = context.team(team)?.id;
        let person = context.person().clone();
        self.write(id, move |app, tx, now| {
            Box::pin(async move {
                let team = tx.team(id).await?;
                let settings = team.settings.changed_by(&person, changes)?;
                if settings == team.settings {
                    return Ok(team);
                }
                app.store_settings(tx, &team, settings, now).await
            })
        })
        .await
    }

    /// The platform has given one of a team's channels a new id. Its messages are still there.
    pub async fn rename_channel(&self, old: ChannelRef, new: Channel) -> Result<()> {
        let Some(id) = self.team_at(&old).await?.map(|team| team.id) else {
            return Ok(());
        };
        self.write(id, move |_, tx, _| {
            Box::pin(async move {
                let settings = tx.team(id).await?.settings.clone();
                tx.save_settings(id, settings.with_channel_renamed(&old.channel, &new))
                    .await?;
                Ok(tx.rename_channel(id, &old.channel, &new).await?)
            })
        })
        .await
    }

    /// Only an admin of the team may be shown the result.
    pub async fn issue_setup_code(&self, team: &Team) -> Result<wire::SetupCode> {
        let id = team.id;
        let code = random::code();
        let hash = hash_code(&code);
        let expires_at = self.after(CODE_LIFETIME);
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
        let team = self.store.team_with_code(&hash, self.clock.now()).await?;
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                // Someone else may have used the code since it was looked up.
                let still_valid_for = tx.team_with_code(&hash, now).await?;
                if let Some(id) = team
                    && team == still_valid_for
                {
                    let old = tx.team(id).await?;
                    let settings = old.settings.clone().adopt(home, person)?;
                    let team = app.store_settings(tx, &old, settings, now).await?;
                    tx.delete_codes(id).await?;
                    return Ok(team);
                }
                let holder = tx.team_in(&home.channel).await?;
                Err(wrong_code(holder, person).into())
            })
        })
        .await
    }

    /// Stores new settings, and has the digest's schedule and the open decisions follow them.
    /// This commit takes one slice of the decisions, and `finish_adoption` the rest.
    pub(super) async fn store_settings(
        &self,
        tx: &mut Tx,
        old: &Team,
        settings: Settings,
        now: Timestamp,
    ) -> Result<Arc<Team>> {
        for ChannelRef { channel, .. } in settings.channel_refs() {
            let holder = tx.team_in(channel).await?;
            if holder.is_some_and(|holder| holder.id != old.id) {
                let why = format!("That channel ({channel}) belongs to another team.");
                return Err(Refusal::Conflict(why).into());
            }
        }
        let team = tx.save_settings(old.id, settings).await?;
        reschedule(tx, &old.settings, &team, now).await?;
        for channel in old.settings.channel_refs() {
            if !team.settings.has(channel) {
                leave_channel(tx, &team, channel, now).await?;
            }
        }
        let adoption = Adoption {
            old: old.settings.clone(),
            reached: None,
        };
        self.adopt_slice(tx, team.id, adoption, now).await?;
        Ok(team)
    }
}

/// Has the digests, and the end of each absence, follow the new settings.
async fn reschedule(tx: &mut Tx, old: &Settings, team: &Team, now: Timestamp) -> Result<()> {
    let new = &team.settings;
    let next =
        |schedule: &Option<Schedule>| schedule.as_ref().map(|schedule| schedule.next_after(now));
    let mut clock = tx.digest_clock(team.id).await?;
    if new.digest != old.digest {
        clock.due_at = next(&new.digest);
    }
    if new.weekly_digest != old.weekly_digest {
        clock.weekly_due_at = next(&new.weekly_digest);
    }
    // This wakes the worker, which also ends the absences.
    Ok(tx.set_digest_clock(team.id, clock).await?)
}

/// Sends the bulletins that wait for a channel to the team's home, and drops the other messages.
async fn leave_channel(tx: &mut Tx, team: &Team, left: &ChannelRef, now: Timestamp) -> Result<()> {
    let mut channels = team.settings.channels.iter();
    if let Some(home) = channels.find(|home| home.channel.platform == left.channel.platform) {
        tx.redirect_bulletins(team.id, left, home, now).await?;
    }
    Ok(tx.delete_unposted(team.id, left).await?)
}

/// `holder` is the team that has the channel already. Only its own owners are told of it.
fn wrong_code(holder: Option<Team>, person: Principal) -> Refusal {
    let mut advice = String::from(
        "That code is wrong, used or expired. `yourcall team code NAME` prints a new one.",
    );
    if let Some(team) = holder
        && team.settings.owners.contains(&Owner::Named(person))
    {
        advice += &format!(
            " This channel already belongs to your team `{}`.",
            team.name
        );
    }
    Refusal::NotFound(advice)
}

/// Forgives letter case, spaces, and whatever dashes a phone puts in.
fn hash_code(code: &str) -> String {
    let letters = code.replace(|c: char| !c.is_ascii_alphanumeric(), "");
    random::hash(&letters.to_ascii_uppercase())
}
