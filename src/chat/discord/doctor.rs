//! Checks a Discord set-up, and names the remedy for each failure.

use std::{collections::BTreeSet, time::Duration};

use serde_json::Value;
use serenity::model::Permissions;

use super::{
    adapter::{Application, Discord, PERMISSIONS},
    commands,
    faults::{UNKNOWN_MEMBER, UNKNOWN_USER},
};
use crate::{
    chat::fault::{Cause, Fault},
    domain::{ChannelRef, Owner, Platform, Principal, Team},
    wire::Check,
};

/// A rate limit that ends within this time is waited out.
const SHORT_WAIT: Duration = Duration::from_secs(5);

/// The types of forum and media channels, which hold only threads.
const FORUMS: [u64; 2] = [15, 16];

/// Why the channel takes no cards, if it is of such a kind.
pub fn why_unfit(channel: &Value) -> Option<&'static str> {
    let is_a_forum = FORUMS.iter().any(|&kind| channel["type"] == kind);
    is_a_forum.then_some("a forum takes no messages; use a text channel")
}

pub async fn diagnose(discord: &Discord, teams: &[Team]) -> Vec<Check> {
    let subject = "Discord token".to_owned();
    let application = match discord.whoami().await {
        Ok(application) => application,
        Err(fault) => return vec![Fault::check(subject, Err(fault))],
    };
    let name = application.name.as_ref().unwrap_or(&application.id);
    let signed_in = format!(
        "signed in as {name}; invite it with {}",
        application.invite_link()
    );
    let mut checks = vec![
        Check::new(subject, Ok(signed_in)),
        Check::new("Discord interactions", route(discord, &application)),
        Check::new(
            "Discord commands",
            registration(discord, &application).await,
        ),
    ];
    for team in teams {
        checks.extend(diagnose_team(discord, team).await);
    }
    checks
}

/// How interactions reach the server.
fn route(discord: &Discord, application: &Application) -> Result<String, String> {
    if let Some(ours) = &discord.public_key
        && let Some(theirs) = &application.verify_key
        && ours != theirs
    {
        let remedy =
            "DISCORD_PUBLIC_KEY is not this application's; copy it from General Information";
        return Err(remedy.to_owned());
    }
    let endpoint = application.interactions_endpoint_url.as_deref();
    if endpoint.is_none_or(str::is_empty) {
        return Ok("they come over the gateway".to_owned());
    }
    if discord.public_key.is_none() {
        let remedy = "the application has an interactions endpoint URL, so none come over the gateway; \
                      remove the URL, or set DISCORD_PUBLIC_KEY";
        return Err(remedy.to_owned());
    }
    Ok("they come over HTTP".to_owned())
}

async fn registration(discord: &Discord, application: &Application) -> Result<String, String> {
    match commands::are_current(&discord.rest, &application.id).await {
        Ok(true) => Ok("/yourcall is registered".to_owned()),
        Ok(false) => {
            Err("/yourcall is missing or out of date; start the server, or restart it".to_owned())
        }
        Err(fault) => Err(fault.problem().to_owned()),
    }
}

/// Checks a team's channels, and looks for its owning roles in those channels' servers.
async fn diagnose_team(discord: &Discord, team: &Team) -> Vec<Check> {
    let subject = |what: String| format!("team {}, {what}", team.name);
    let mut unseen: Vec<&Principal> = team
        .settings
        .owners
        .iter()
        .filter_map(Owner::principal)
        .collect();
    unseen.retain(|owner| owner.is_group && owner.platform == Platform::Discord);
    let mut has_listed_roles = false;
    let mut guilds = BTreeSet::new();
    let mut checks = Vec::new();
    for ChannelRef { channel, .. } in team.settings.channel_refs() {
        if channel.platform != Platform::Discord {
            continue;
        }
        let standing = match standing(discord, &channel.id).await {
            Ok(standing) => standing,
            Err(fault) => {
                checks.push(Fault::check(subject(channel.to_string()), Err(fault)));
                continue;
            }
        };
        guilds.insert(standing.guild.clone());
        for role in &standing.roles {
            has_listed_roles = true;
            let Some(index) = unseen.iter().position(|owner| role["id"] == owner.id) else {
                continue;
            };
            let owner = unseen.remove(index);
            if role["mentionable"] != true {
                let note = "its members can answer, but are not notified; allow anyone to @mention the role";
                checks.push(Check::note(subject(owner.to_string()), note));
            }
        }
        checks.push(Fault::check(
            subject(channel.to_string()),
            standing.verdict(),
        ));
    }
    if has_listed_roles {
        for owner in unseen {
            let remedy = "its server has no such role; check the id".to_owned();
            checks.push(Check::new(subject(owner.to_string()), Err(remedy)));
        }
    }
    for owner in team.settings.people_on(Platform::Discord) {
        if has_left(discord, &guilds, owner).await {
            let remedy = "they are not in the team's server; remove them in `/yourcall settings`";
            checks.push(Check::new(
                subject(owner.to_string()),
                Err(remedy.to_owned()),
            ));
        }
    }
    checks
}

/// Whether Discord says of each of the servers that the person is not in it.
async fn has_left(discord: &Discord, guilds: &BTreeSet<String>, person: &Principal) -> bool {
    for guild in guilds {
        let member = discord
            .rest
            .get::<Value>(&format!("/guilds/{guild}/members/{}", person.id))
            .await;
        if !member.is_err_and(|failure| failure.is(UNKNOWN_MEMBER) || failure.is(UNKNOWN_USER)) {
            return false;
        }
    }
    !guilds.is_empty()
}

/// What the bot may do in a channel, and the roles of the channel's server.
struct Standing {
    name: String,
    guild: String,
    granted: Permissions,
    roles: Vec<Value>,
}

impl Standing {
    fn verdict(&self) -> Result<String, Fault> {
        let missing = PERMISSIONS - self.granted;
        if missing.is_empty() {
            return Ok(format!("the bot may post in #{}", self.name));
        }
        let names: Vec<String> = missing
            .iter_names()
            .map(|(name, _)| name.to_lowercase().replace('_', " "))
            .collect();
        let problem = format!("in #{}, allow the bot to: {}", self.name, names.join(", "));
        Err(Fault::Refused {
            cause: Cause::Channel,
            problem,
        })
    }
}

/// Reads from the API, and waits a short rate limit out.
async fn get(discord: &Discord, path: &str) -> Result<Value, Fault> {
    let fault = match discord.rest.get(path).await {
        Ok(value) => return Ok(value),
        Err(failure) => failure.fault,
    };
    if fault.asked_wait().is_none_or(|wait| wait > SHORT_WAIT) {
        return Err(fault);
    }
    discord.rest.back_off(&fault, SHORT_WAIT).await;
    Ok(discord.rest.get(path).await?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The permissions that a field holds, over the roles or overwrites that have one of the ids.
fn union(items: &Value, ids: &[&str], field: &str) -> Permissions {
    let mut permissions = Permissions::empty();
    for item in list(items) {
        if ids.contains(&text(&item["id"])) {
            let bits = text(&item[field]).parse().unwrap_or_default();
            permissions |= Permissions::from_bits_truncate(bits);
        }
    }
    permissions
}

/// Works permissions out as Discord's reference does: the roles', and then the channel's overwrites for
/// everyone, for those roles, and for the member.
async fn standing(discord: &Discord, id: &str) -> Result<Standing, Fault> {
    let mut channel = get(discord, &format!("/channels/{id}")).await?;
    if let Some(why) = why_unfit(&channel) {
        return Err(Fault::refused(Cause::Channel, why));
    }
    let name = text(&channel["name"]).to_owned();
    // A thread has the permissions of its channel.
    if channel["thread_metadata"].is_object() {
        let parent = format!("/channels/{}", text(&channel["parent_id"]));
        channel = get(discord, &parent).await?;
    }
    let guild = text(&channel["guild_id"]);
    let bot = get(discord, "/users/@me").await?;
    let bot = text(&bot["id"]);
    let roles = get(discord, &format!("/guilds/{guild}/roles")).await?;
    let member = get(discord, &format!("/guilds/{guild}/members/{bot}")).await?;
    let own_roles: Vec<&str> = list(&member["roles"]).iter().map(text).collect();

    // The role that everyone has takes the server's id.
    let everyone = [guild];
    let mut granted =
        union(&roles, &everyone, "permissions") | union(&roles, &own_roles, "permissions");
    if granted.administrator() {
        granted = Permissions::all();
    } else {
        let overwrites = &channel["permission_overwrites"];
        for ids in [everyone.as_slice(), &own_roles, &[bot]] {
            granted -= union(overwrites, ids, "deny");
            granted |= union(overwrites, ids, "allow");
        }
    }
    Ok(Standing {
        name,
        guild: guild.to_owned(),
        granted,
        roles: list(&roles).to_vec(),
    })
}
