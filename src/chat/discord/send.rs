//! Discord's side of the `Chat` trait.

use std::{collections::BTreeSet, time::Duration};

use async_trait::async_trait;
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    Discord, doctor,
    faults::{
        CANNOT_HAVE_THREADS, Failure, THREAD_ARCHIVED, THREAD_EXISTS, UNKNOWN_CHANNEL,
        UNKNOWN_MEMBER, UNKNOWN_MESSAGE,
    },
    render,
};
use crate::{
    app::ChatContext,
    card::Card,
    chat::{
        fault::Fault,
        outbound::{Chat, Place, Sent},
    },
    domain::{Channel, Principal, Timestamp},
    wire::{Check, Team},
};

/// How far Discord's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(120);
/// An id counts milliseconds from this time, in the bits above its lowest 22.
const EPOCH_MILLIS: i64 = 1_420_070_400_000;
const IMAGE: &str = "chart.png";
const HISTORY_PAGE: usize = 100;

#[derive(Deserialize)]
struct Posted {
    id: String,
}

/// Sixteen characters, as a nonce holds 25.
fn nonce(place: Place<'_>) -> String {
    let channel = place.thread.unwrap_or(&place.channel_ref.channel.id);
    hex::encode(&Sha256::digest(format!("{channel} {}", place.marker))[..8])
}

/// Discord forgets a nonce within minutes, and a message has no hidden field, so this is how a post is found later.
fn footer(place: Place<'_>) -> String {
    format!("ref {}", &nonce(place)[..8])
}

impl Discord {
    async fn post_to(&self, channel: &str, body: &Value) -> Result<Posted, Failure> {
        self.rest
            .call(
                Method::POST,
                &format!("/channels/{channel}/messages"),
                Some(body),
            )
            .await
    }

    async fn guild_of(&self, channel: &Channel) -> Result<String, Failure> {
        if let Some(guild) = self.guilds.lock().expect("not poisoned").get(&channel.id) {
            return Ok(guild.clone());
        }
        let found: Value = self
            .rest
            .call(Method::GET, &format!("/channels/{}", channel.id), None)
            .await?;
        let guild = found["guild_id"].as_str().unwrap_or("@me").to_owned();
        self.guilds
            .lock()
            .expect("not poisoned")
            .insert(channel.id.clone(), guild.clone());
        Ok(guild)
    }

    async fn edit_in(&self, channel: &str, message: &str, body: &Value) -> Result<Value, Failure> {
        let path = format!("/channels/{channel}/messages/{message}");
        match self.rest.call(Method::PATCH, &path, Some(body)).await {
            Err(Failure {
                code: THREAD_ARCHIVED,
                ..
            }) => {
                self.rest
                    .call::<Value>(
                        Method::PATCH,
                        &format!("/channels/{channel}"),
                        Some(&json!({"archived": false})),
                    )
                    .await?;
                self.rest.call(Method::PATCH, &path, Some(body)).await
            }
            edited => edited,
        }
    }

    /// Posting also wakes a thread that is archived.
    async fn post_in_thread(
        &self,
        channel: &str,
        thread: &str,
        name: &str,
        body: &Value,
    ) -> Result<Posted, Failure> {
        match self.post_to(thread, body).await {
            Err(Failure {
                code: UNKNOWN_CHANNEL,
                ..
            }) => {}
            posted => return posted,
        }
        // A thread takes the id of the message that it is started from.
        let name = json!({"name": name});
        match self
            .rest
            .call::<Value>(
                Method::POST,
                &format!("/channels/{channel}/messages/{thread}/threads"),
                Some(&name),
            )
            .await
        {
            Ok(_)
            | Err(Failure {
                code: THREAD_EXISTS,
                ..
            }) => self.post_to(thread, body).await,
            // The team's channel is itself a thread.
            Err(Failure {
                code: CANNOT_HAVE_THREADS,
                ..
            }) => self.post_to(channel, body).await,
            Err(failure) => Err(failure),
        }
    }
}

#[async_trait]
impl Chat for Discord {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault> {
        let (mut body, cut) = render::message(card, Some(&footer(place)));
        (body["nonce"], body["enforce_nonce"]) = (nonce(place).into(), true.into());
        let channel = &place.channel_ref.channel.id;
        let posted = match (place.thread, &card.image) {
            (_, Some(image)) => {
                body["attachments"] =
                    json!([{"id": "0", "filename": IMAGE, "description": image.alt}]);
                body["embeds"][0]["image"] = json!({"url": format!("attachment://{IMAGE}")});
                self.rest
                    .post_file(
                        &format!("/channels/{channel}/messages"),
                        &body,
                        IMAGE,
                        image.png.clone(),
                    )
                    .await?
            }
            (Some(thread), _) => self
                .post_in_thread(channel, thread, place.thread_name, &body)
                .await
                .map_err(|failure| failure.fault.in_thread())?,
            (None, _) => match self.post_to(channel, &body).await {
                // The nonce belongs to a card that was just deleted.
                Err(Failure {
                    code: UNKNOWN_MESSAGE,
                    ..
                }) => {
                    body["nonce"] = format!("{:016x}", rand::random::<u64>()).into();
                    self.post_to(channel, &body).await?
                }
                posted => posted?,
            },
        };
        Ok(Sent {
            message: posted.id,
            cut,
        })
    }

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault> {
        let (body, cut) = render::message(card, None);
        match self
            .edit_in(
                place.thread.unwrap_or(&place.channel_ref.channel.id),
                message,
                &body,
            )
            .await
        {
            // It was posted beside the thread's first message, as the team's channel is itself a thread.
            Err(Failure {
                code: UNKNOWN_CHANNEL,
                ..
            }) if place.thread.is_some() => {
                self.edit_in(&place.channel_ref.channel.id, message, &body)
                    .await?
            }
            edited => edited?,
        };
        Ok(Sent {
            message: message.to_owned(),
            cut,
        })
    }

    async fn find(&self, place: Place<'_>, since: Timestamp) -> Result<Option<String>, Fault> {
        let (channel, footer) = (
            place.thread.unwrap_or(&place.channel_ref.channel.id),
            footer(place),
        );
        let id = |message: &Value| message["id"].as_str().and_then(|id| id.parse::<u64>().ok());
        let mut after = u64::try_from((since - CLOCK_SKEW).timestamp_millis() - EPOCH_MILLIS)
            .unwrap_or_default()
            << 22;
        loop {
            let path = format!("/channels/{channel}/messages?after={after}&limit={HISTORY_PAGE}");
            let page: Vec<Value> = self.rest.call(Method::GET, &path, None).await?;
            let is_ours = |message: &&Value| {
                message["author"]["bot"] == true && message["embeds"][0]["footer"]["text"] == footer
            };
            if let Some(message) = page.iter().find(is_ours) {
                return Ok(id(message).map(|id| id.to_string()));
            }
            match page
                .iter()
                .filter_map(id)
                .max()
                .filter(|&newest| newest > after && page.len() == HISTORY_PAGE)
            {
                Some(newest) => after = newest,
                None => return Ok(None),
            }
        }
    }

    fn pages(&self, card: &Card) -> Vec<Card> {
        render::pages(card)
    }

    async fn link(
        &self,
        Place {
            channel_ref,
            thread,
            ..
        }: Place<'_>,
        message: &str,
    ) -> Option<String> {
        let guild = self.guild_of(&channel_ref.channel).await.ok()?;
        Some(format!(
            "https://discord.com/channels/{guild}/{}/{message}",
            thread.unwrap_or(&channel_ref.channel.id)
        ))
    }

    async fn open_direct(&self, _: Option<&str>, person: &Principal) -> Result<Channel, Fault> {
        let opened: Posted = self
            .rest
            .call(
                Method::POST,
                "/users/@me/channels",
                Some(&json!({"recipient_id": person.id})),
            )
            .await?;
        Ok(Channel {
            platform: person.platform,
            id: opened.id,
        })
    }

    /// An interaction in a server lists the person's roles, so only a direct message needs them looked up.
    async fn is_member(
        &self,
        context: &ChatContext,
        person: &Principal,
        role: &Principal,
        _: bool,
    ) -> Result<bool, Fault> {
        let mut asked = BTreeSet::new();
        for channel in context
            .team_channels()
            .into_iter()
            .filter(|_| context.origin.channels.is_empty())
        {
            let guild = match self.guild_of(channel).await {
                Ok(guild) if asked.insert(guild.clone()) => guild,
                Ok(_)
                | Err(Failure {
                    fault: Fault::Refused { .. },
                    ..
                }) => continue,
                Err(failure) => return Err(failure.fault),
            };
            match self
                .rest
                .call::<Value>(
                    Method::GET,
                    &format!("/guilds/{guild}/members/{}", person.id),
                    None,
                )
                .await
            {
                Ok(member)
                    if member["roles"]
                        .as_array()
                        .is_some_and(|roles| roles.contains(&json!(role.id))) =>
                {
                    return Ok(true);
                }
                Ok(_)
                | Err(Failure {
                    code: UNKNOWN_MEMBER,
                    ..
                }) => {}
                Err(failure) => return Err(failure.fault),
            }
        }
        Ok(false)
    }

    /// The bot serves strangers' servers too. From a team's channel, Discord offers only the channels of
    /// that server which the person can see.
    async fn may_claim(&self, context: &ChatContext, _: &Channel) -> Result<(), String> {
        context.channel_ref.as_ref().map(drop).ok_or_else(|| {
            "do that from one of the team's channels, and name the channel".to_owned()
        })
    }

    fn outage(&self) -> Option<String> {
        let refused = self
            .rest
            .token_problem
            .lock()
            .expect("not poisoned")
            .clone();
        let gateway = self.gateway_problem.lock().expect("not poisoned").clone();
        refused.or(gateway.map(|problem| format!("Discord's gateway is down: {problem}")))
    }

    async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        doctor::diagnose(self, teams).await
    }
}
