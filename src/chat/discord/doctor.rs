//! Checks a Discord set-up, and names the remedy for each failure.

use std::time::Duration;

use reqwest::Method;
use serde_json::Value;
use serenity::model::Permissions;

use super::{Application, Discord, PERMISSIONS, commands};
use crate::{
    chat::fault::{Cause, Fault},
    domain::{Owner, Platform, Principal},
    wire::{Check, Team},
};

/// A rate limit that ends within this time is waited out.
const SHORT_WAIT: Duration = Duration::from_secs(5);

pub async fn diagnose(discord: &Discord, teams: &[Team]) -> Vec<Check> {
    let signed_in = discord.whoami().await;
    let summary = |it: &Application| {
        format!(
            "signed in as {}; invite it with {}",
            it.name.as_ref().unwrap_or(&it.id),
            it.invite_link()
        )
    };
    let mut checks = vec![Fault::check(
        "Discord token".to_owned(),
        signed_in.as_ref().map(summary).map_err(Clone::clone),
    )];
    let Ok(application) = signed_in else {
        return checks;
    };
    checks.push(Check::new(
        "Discord interactions",
        route(discord, &application),
    ));
    checks.push(
        match commands::are_current(&discord.rest, &application.id).await {
            Ok(false) => Check::new(
                "Discord commands",
                Err(
                    "/yourcall is missing or out of date; start the server, or restart it"
                        .to_owned(),
                ),
            ),
            current => Fault::check(
                "Discord commands".to_owned(),
                current.map(|_| "/yourcall is registered".to_owned()),
            ),
        },
    );
    for team in teams {
        let owners = team.settings.owners.iter().filter_map(Owner::principal);
        let mut roles: Vec<&Principal> = owners
            .filter(|it| it.is_group && it.platform == Platform::Discord)
            .collect();
        let mut any_seen = false;
        for channel_ref in team
            .settings
            .channel_refs()
            .filter(|channel_ref| channel_ref.channel.platform == Platform::Discord)
        {
            let standing = standing(discord, &channel_ref.channel.id).await;
            for known in standing.iter().flat_map(|standing| &standing.roles) {
                any_seen = true;
                let Some(index) = roles.iter().position(|role| known["id"] == role.id) else {
                    continue;
                };
                let subject = format!("team {}, {}", team.name, roles.remove(index));
                if known["mentionable"] != true {
                    checks.push(Check::note(
                        subject,
                        "its members can answer, but are not notified; allow anyone to @mention the role",
                    ));
                }
            }
            checks.push(Fault::check(
                format!("team {}, {}", team.name, channel_ref.channel),
                standing.and_then(|it| it.verdict()),
            ));
        }
        let unknown = |role: &Principal| {
            Check::new(
                format!("team {}, {role}", team.name),
                Err("its server has no such role; check the id".to_owned()),
            )
        };
        checks.extend(roles.into_iter().filter(|_| any_seen).map(unknown));
    }
    checks
}

fn route(discord: &Discord, application: &Application) -> Result<String, String> {
    let endpoint = application
        .interactions_endpoint_url
        .as_deref()
        .filter(|url| !url.is_empty());
    match (endpoint, &discord.public_key) {
        (_, Some(key))
            if application
                .verify_key
                .as_ref()
                .is_some_and(|theirs| theirs != key) =>
        {
            Err(
                "DISCORD_PUBLIC_KEY is not this application's; copy it from General Information"
                    .to_owned(),
            )
        }
        (Some(_), None) => Err(
            "the application has an interactions endpoint URL, so none come over the gateway; \
                                remove the URL, or set DISCORD_PUBLIC_KEY"
                .to_owned(),
        ),
        (Some(_), Some(_)) => Ok("they come over HTTP".to_owned()),
        (None, _) => Ok("they come over the gateway".to_owned()),
    }
}

/// What the bot may do in a channel, and the roles of the channel's server.
struct Standing {
    name: String,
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

async fn get(discord: &Discord, path: String) -> Result<Value, Fault> {
    let call = async || {
        discord
            .rest
            .call(Method::GET, &path, None)
            .await
            .map_err(Fault::from)
    };
    match call().await {
        Err(fault) if fault.asked_wait().is_some_and(|wait| wait <= SHORT_WAIT) => {
            discord.rest.back_off(&fault, SHORT_WAIT).await;
            call().await
        }
        reply => reply,
    }
}

/// Works permissions out as Discord's reference does: the roles', and then the channel's overwrites for
/// everyone, for those roles, and for the member.
async fn standing(discord: &Discord, id: &str) -> Result<Standing, Fault> {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut channel = get(discord, format!("/channels/{id}")).await?;
    let name = text(&channel["name"]);
    if channel["thread_metadata"].is_object() {
        channel = get(
            discord,
            format!("/channels/{}", text(&channel["parent_id"])),
        )
        .await?;
    }
    let (guild, me) = (
        text(&channel["guild_id"]),
        text(&get(discord, "/users/@me".to_owned()).await?["id"]),
    );
    let roles = list(&get(discord, format!("/guilds/{guild}/roles")).await?);
    let mine: Vec<String> =
        list(&get(discord, format!("/guilds/{guild}/members/{me}")).await?["roles"])
            .iter()
            .map(text)
            .collect();

    let sum = |items: &[Value], ids: &[String], field: &str| -> Permissions {
        let of_ids = items.iter().filter(|item| ids.contains(&text(&item["id"])));
        of_ids
            .map(|item| {
                Permissions::from_bits_truncate(text(&item[field]).parse().unwrap_or_default())
            })
            .collect()
    };
    let (everyone, overwrites) = ([guild], list(&channel["permission_overwrites"]));
    let base = sum(&roles, &everyone, "permissions") | sum(&roles, &mine, "permissions");
    let overwritten = |granted: Permissions, ids: &[String]| {
        (granted - sum(&overwrites, ids, "deny")) | sum(&overwrites, ids, "allow")
    };
    let granted = if base.administrator() {
        Permissions::all()
    } else {
        [&everyone[..], &mine, &[me]]
            .into_iter()
            .fold(base, overwritten)
    };
    Ok(Standing {
        name,
        granted,
        roles,
    })
}
