//! Discord's side of the `Chat` trait.

use std::{collections::BTreeSet, time::Duration};

use async_trait::async_trait;
use axum::body::Bytes;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{
    adapter::Discord,
    doctor,
    faults::{
        CANNOT_HAVE_THREADS, Failure, THREAD_ARCHIVED, THREAD_EXISTS, UNKNOWN_CHANNEL,
        UNKNOWN_MEMBER, UNKNOWN_MESSAGE,
    },
    render::{self, IMAGE},
};
use crate::{
    app::ChatContext,
    card::Card,
    chat::{
        fault::Fault,
        outbound::{Chat, File, Place, Searched, Sent},
    },
    domain::{Channel, ChannelRef, Principal, Team, Timestamp},
    wire::Check,
};

/// How far Discord's clock may be behind ours.
const CLOCK_SKEW: Duration = Duration::from_secs(120);
/// An id counts milliseconds from this time, in the bits above its lowest `ID_TIME_SHIFT`.
const EPOCH_MILLIS: i64 = 1_420_070_400_000;
const ID_TIME_SHIFT: u32 = 22;
const HISTORY_PAGE: usize = 100;

#[derive(Deserialize)]
struct Posted {
    id: String,
    #[serde(default)]
    attachments: Vec<Attached>,
}

#[derive(Deserialize)]
struct Attached {
    url: String,
}

/// A new message, with the name and the content of its file if it has one.
struct Body {
    json: Value,
    file: Option<(String, Bytes)>,
}

/// The id of the place's thread, or else of its channel. To Discord, a thread is a channel.
fn innermost(place: Place<'_>) -> &str {
    place.thread.unwrap_or(&place.channel_ref.channel.id)
}

/// The lowest id that a message posted at this time can have.
fn first_id_at(time: Timestamp) -> u64 {
    let millis = u64::try_from(time.timestamp_millis() - EPOCH_MILLIS).unwrap_or_default();
    millis << ID_TIME_SHIFT
}

/// Sixteen characters, as a nonce holds 25.
fn nonce(place: Place<'_>) -> String {
    let channel = innermost(place);
    hex::encode(&Sha256::digest(format!("{channel} {}", place.marker))[..8])
}

/// Discord forgets a nonce within minutes, so a post is found later by this id of its container.
/// It lies far above the ids that Discord gives the other components.
fn mark(place: Place<'_>) -> u32 {
    let random = u32::from_str_radix(&nonce(place)[..8], 16).expect("a nonce is hexadecimal");
    (1 << 30) | (random >> 2)
}

/// Whether a message in the history is the one that was posted to the place.
fn has_mark(message: &Value, place: Place<'_>) -> bool {
    // Version 0.1.0 marked its posts in a footer.
    let footer = format!("ref {}", &nonce(place)[..8]);
    message["author"]["bot"] == true
        && (message["components"][0]["id"] == mark(place)
            || message["embeds"][0]["footer"]["text"] == footer)
}

impl Discord {
    async fn post_to(&self, channel: &str, body: &Body) -> Result<Posted, Failure> {
        let path = format!("/channels/{channel}/messages");
        match &body.file {
            Some((name, content)) => {
                self.rest
                    .post_file(&path, &body.json, name, content.clone())
                    .await
            }
            None => self.rest.post(&path, &body.json).await,
        }
    }

    async fn post_at(&self, place: Place<'_>, mut body: Body) -> Result<Posted, Fault> {
        body.json["nonce"] = nonce(place).into();
        body.json["enforce_nonce"] = true.into();
        let channel = &place.channel_ref.channel.id;
        let Some(thread) = place.thread else {
            return Ok(self.post_in_channel(channel, body).await?);
        };
        let posted = self
            .post_in_thread(channel, thread, place.thread_name, &body)
            .await;
        posted.map_err(|failure| failure.fault.in_thread())
    }

    async fn post_in_channel(&self, channel: &str, mut body: Body) -> Result<Posted, Failure> {
        match self.post_to(channel, &body).await {
            // The nonce belongs to a card that was just deleted.
            Err(failure) if failure.is(UNKNOWN_MESSAGE) => {
                body.json["nonce"] = format!("{:016x}", rand::random::<u64>()).into();
                self.post_to(channel, &body).await
            }
            posted => posted,
        }
    }

    /// Starts the thread if there is none yet. Posting also wakes a thread that is archived.
    async fn post_in_thread(
        &self,
        channel: &str,
        thread: &str,
        name: &str,
        body: &Body,
    ) -> Result<Posted, Failure> {
        match self.post_to(thread, body).await {
            Err(failure) if failure.is(UNKNOWN_CHANNEL) => {}
            posted => return posted,
        }
        // A thread takes the id of the message that it is started from.
        let path = format!("/channels/{channel}/messages/{thread}/threads");
        match self.rest.post::<Value>(&path, &json!({"name": name})).await {
            // The team's channel is itself a thread.
            Err(failure) if failure.is(CANNOT_HAVE_THREADS) => self.post_to(channel, body).await,
            Err(failure) if !failure.is(THREAD_EXISTS) => Err(failure),
            _ => self.post_to(thread, body).await,
        }
    }

    /// Wakes the thread first, if the message is in one that is archived.
    async fn edit_in(&self, channel: &str, message: &str, body: &Value) -> Result<Value, Failure> {
        let path = format!("/channels/{channel}/messages/{message}");
        match self.rest.patch(&path, body).await {
            Err(failure) if failure.is(THREAD_ARCHIVED) => {
                let awake = json!({"archived": false});
                self.rest
                    .patch(&format!("/channels/{channel}"), &awake)
                    .await?;
                self.rest.patch(&path, body).await
            }
            edited => edited,
        }
    }

    /// The id of the channel's server, or `@me` for a direct message.
    async fn guild_of(&self, channel: &Channel) -> Result<String, Failure> {
        let known = || self.guilds.lock().expect("not poisoned");
        if let Some(guild) = known().get(&channel.id) {
            return Ok(guild.clone());
        }
        let found: Value = self.rest.get(&format!("/channels/{}", channel.id)).await?;
        let guild = found["guild_id"].as_str().unwrap_or("@me").to_owned();
        known().insert(channel.id.clone(), guild.clone());
        Ok(guild)
    }

    async fn has_role(
        &self,
        guild: &str,
        person: &Principal,
        role: &Principal,
    ) -> Result<bool, Fault> {
        let path = format!("/guilds/{guild}/members/{}", person.id);
        let member: Value = match self.rest.get(&path).await {
            Err(failure) if failure.is(UNKNOWN_MEMBER) => return Ok(false),
            found => found?,
        };
        let roles = member["roles"].as_array();
        Ok(roles.is_some_and(|roles| roles.contains(&json!(role.id))))
    }
}

#[async_trait]
impl Chat for Discord {
    async fn post(&self, place: Place<'_>, card: &Card) -> Result<Sent, Fault> {
        let (json, cut) = render::post(card, mark(place));
        let file = card
            .image
            .as_ref()
            .map(|image| (IMAGE.to_owned(), image.png.clone().into()));
        let posted = self.post_at(place, Body { json, file }).await?;
        Ok(Sent::new(posted.id, cut))
    }

    /// Before the planner's first reply there is no thread, so the sign is in the channel.
    async fn show_working(&self, place: Place<'_>) {
        for channel in place
            .thread
            .into_iter()
            .chain([place.channel_ref.channel.id.as_str()])
        {
            let path = format!("/channels/{channel}/typing");
            match self.rest.post::<Value>(&path, &json!({})).await {
                Err(failure) if failure.is(UNKNOWN_CHANNEL) => {}
                _ => return,
            }
        }
    }

    async fn download(&self, _: &ChannelRef, url: &str) -> Result<Vec<u8>, Fault> {
        self.rest.download(url).await
    }

    async fn upload(&self, place: Place<'_>, file: File) -> Result<Sent, Fault> {
        let is_picture = file.alt.is_some();
        let body = Body {
            json: render::file(&file),
            file: Some((file.name, file.content.into())),
        };
        let Posted {
            id,
            mut attachments,
        } = self.post_at(place, body).await?;
        let url = attachments.pop().map(|attached| attached.url);
        Ok(Sent {
            picture: if is_picture { url } else { None },
            ..Sent::whole(id)
        })
    }

    async fn edit(&self, place: Place<'_>, message: &str, card: &Card) -> Result<Sent, Fault> {
        let (body, cut) = render::edit(card);
        match self.edit_in(innermost(place), message, &body).await {
            // It was posted beside the thread's first message, as the team's channel is itself a thread.
            Err(failure) if failure.is(UNKNOWN_CHANNEL) && place.thread.is_some() => {
                let channel = &place.channel_ref.channel.id;
                self.edit_in(channel, message, &body).await?
            }
            edited => edited?,
        };
        Ok(Sent::new(message.to_owned(), cut))
    }

    /// Only the response to an interaction can be private, so this is a direct message. Someone who
    /// takes none is answered in the place itself.
    async fn whisper(
        &self,
        place: Place<'_>,
        person: &Principal,
        card: &Card,
    ) -> Result<(), Fault> {
        let direct = async {
            let channel = self.open_direct(None, person).await?;
            let channel_ref = ChannelRef {
                channel,
                workspace: None,
            };
            self.post(
                Place {
                    channel_ref: &channel_ref,
                    thread: None,
                    ..place
                },
                card,
            )
            .await
        };
        if direct.await.is_err() {
            self.post(place, card).await?;
        }
        Ok(())
    }

    async fn search_page(
        &self,
        place: Place<'_>,
        since: Timestamp,
        cursor: Option<&str>,
    ) -> Result<Searched, Fault> {
        let channel = innermost(place);
        let id = |message: &Value| message["id"].as_str().and_then(|id| id.parse::<u64>().ok());
        let after = cursor
            .and_then(|id| id.parse().ok())
            .unwrap_or_else(|| first_id_at(since - CLOCK_SKEW));
        let path = format!("/channels/{channel}/messages?after={after}&limit={HISTORY_PAGE}");
        let page: Vec<Value> = self.rest.get(&path).await?;
        let marked = page.iter().find(|message| has_mark(message, place));
        if let Some(id) = marked.and_then(id) {
            return Ok(Searched::Found(id.to_string()));
        }
        match page.iter().filter_map(id).max() {
            Some(newest) if newest > after && page.len() == HISTORY_PAGE => {
                Ok(Searched::More(newest.to_string()))
            }
            _ => Ok(Searched::Nothing),
        }
    }

    fn pages(&self, card: &Card) -> Vec<Card> {
        render::pages(card)
    }

    async fn link(&self, place: Place<'_>, message: &str) -> Option<String> {
        let guild = self.guild_of(&place.channel_ref.channel).await.ok()?;
        let channel = innermost(place);
        Some(format!(
            "https://discord.com/channels/{guild}/{channel}/{message}"
        ))
    }

    async fn open_direct(&self, _: Option<&str>, person: &Principal) -> Result<Channel, Fault> {
        let body = json!({"recipient_id": person.id});
        let opened: Posted = self.rest.post("/users/@me/channels", &body).await?;
        Ok(Channel {
            platform: person.platform,
            id: opened.id,
        })
    }

    async fn is_member(
        &self,
        context: &ChatContext,
        person: &Principal,
        role: &Principal,
        _: bool,
    ) -> Result<bool, Fault> {
        // An interaction in a server lists the person's roles, so only a direct message needs them looked up.
        if !context.origin.channels.is_empty() {
            return Ok(false);
        }
        let mut asked = BTreeSet::new();
        for channel in context.team_channels() {
            let guild = match self.guild_of(channel).await {
                Ok(guild) => guild,
                Err(failure) if failure.fault.cause().is_some() => continue,
                Err(failure) => return Err(failure.fault),
            };
            if asked.insert(guild.clone()) && self.has_role(&guild, person, role).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The bot serves strangers' servers too. From a team's channel, Discord offers only the channels of
    /// that server which the person can see.
    async fn may_claim(&self, context: &ChatContext, _: &Channel) -> Result<(), String> {
        if context.channel_ref.is_none() {
            return Err("do that from one of the team's channels, and name the channel".to_owned());
        }
        Ok(())
    }

    async fn why_unfit(&self, _: &ChatContext, channel: &Channel) -> Option<&'static str> {
        let found: Value = self
            .rest
            .get(&format!("/channels/{}", channel.id))
            .await
            .ok()?;
        doctor::why_unfit(&found)
    }

    fn outage(&self) -> Option<String> {
        if let Some(problem) = self.rest.token_problem() {
            return Some(problem);
        }
        let problem = self.gateway_problem.lock().expect("not poisoned").clone()?;
        Some(format!("Discord's gateway is down: {problem}"))
    }

    async fn diagnose(&self, teams: &[Team]) -> Vec<Check> {
        doctor::diagnose(self, teams).await
    }
}
