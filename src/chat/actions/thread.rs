//! What people write in threads. In a plan's, an owner's words and files go to the planner. In a card's, an
//! owner is offered in private to use them. All other words are dropped.

use std::collections::BTreeSet;

use serde_json::Value;

use super::handle::explain;
use crate::{
    app::{App, ChatContext, Error, Origin, Result},
    chat::{
        groups,
        outbound::{Chat, Place},
    },
    domain::{
        Author, ChannelRef, Decision, DecisionId, Refusal, TeamId,
        plans::{Change, Document, PlanId, Stage, limits},
    },
    formats,
};

/// A person's message in a thread.
pub struct ThreadMessage<'a> {
    pub thread: &'a str,
    pub id: &'a str,
    /// Empty where the bot may not read it.
    pub text: String,
    pub files: Vec<SharedFile>,
}

pub struct SharedFile {
    pub name: String,
    pub url: String,
}

impl SharedFile {
    /// Reads a platform's list of a message's files, each of which has its name and address in these fields.
    pub fn all(list: &Value, name: &str, url: &str) -> Vec<Self> {
        let read = |file: &Value| {
            Some(Self {
                name: file[name].as_str()?.to_owned(),
                url: file[url].as_str()?.to_owned(),
            })
        };
        list.as_array()
            .into_iter()
            .flatten()
            .filter_map(read)
            .collect()
    }
}

/// `origin` may name no channel, as Discord does not say which one a thread is in.
pub async fn heard(app: &App, chat: &dyn Chat, origin: Origin, message: ThreadMessage<'_>) {
    let heard = Heard {
        app,
        chat,
        origin,
        message,
    };
    if let Err(Error::Store(error)) = heard.take().await {
        tracing::error!(%error, "could not look a thread up");
    }
}

struct Heard<'a> {
    app: &'a App,
    chat: &'a dyn Chat,
    origin: Origin,
    message: ThreadMessage<'a>,
}

impl Heard<'_> {
    async fn take(&self) -> Result<()> {
        if !self.relay_to_planner().await? {
            self.offer_to_use().await?;
        }
        Ok(())
    }

    /// Returns whether the thread is a plan's.
    async fn relay_to_planner(&self) -> Result<bool> {
        let platform = self.origin.person.id.platform;
        let plans = self
            .app
            .plans_in_thread(platform, self.message.thread)
            .await?;
        let Some((team, plan, channel_ref)) = plans
            .into_iter()
            .rfind(|(.., channel_ref)| self.is_in(channel_ref))
        else {
            return Ok(false);
        };
        let context = self.context(team, &channel_ref).await?;
        let id = self.message.id;
        let why = match self.tell_planner(&context, team, plan, &channel_ref).await {
            // Others may talk here too, and so may anyone once the interview is over.
            Ok(()) | Err(Error::Refused(Refusal::Forbidden(_) | Refusal::Conflict(_))) => {
                return Ok(true);
            }
            Err(error) => explain(&error),
        };
        let marker = format!("re-{id}");
        self.chat
            .post(self.place(&channel_ref, &marker, &plan.to_string()), &why)
            .await
            .ok();
        Ok(true)
    }

    async fn tell_planner(
        &self,
        context: &ChatContext,
        team: TeamId,
        plan: PlanId,
        channel_ref: &ChannelRef,
    ) -> Result<()> {
        let ThreadMessage {
            id, text, files, ..
        } = &self.message;
        let author = Author::Person(context.person().clone());
        author.may_plan(&self.app.team_by_id(team).await?.settings)?;
        let stored = self.app.plan(team, plan).await?;
        if stored.state != Stage::Planning {
            return Ok(());
        }
        if !text.trim().is_empty() {
            // The open question is the last card in this thread.
            let seen = stored.question.as_ref().map(|open| open.decision);
            self.app
                .say_to_plan(context, &stored, seen, text.clone(), (*id).to_owned())
                .await?;
        }
        for (index, file) in files.iter().take(limits::SOURCES).enumerate() {
            let source = Change::Source(self.read(file, channel_ref).await?);
            self.app
                .change_plan(
                    team,
                    plan,
                    author.clone(),
                    source,
                    Some(format!("{id}/{index}")),
                )
                .await?;
        }
        Ok(())
    }

    async fn read(&self, file: &SharedFile, channel_ref: &ChannelRef) -> Result<Document> {
        let name = file.name.clone();
        let unread = |why: &str| Refusal::invalid("file", format!("{name} was not read: {why}"));
        let bytes = self
            .chat
            .download(channel_ref, &file.url)
            .await
            .map_err(|fault| unread(fault.problem()))?;
        match formats::decode(&bytes) {
            Ok(text) if !text.contains('\0') => Ok(Document { name, text }),
            _ => Err(unread("the planner reads only text, such as Markdown").into()),
        }
    }

    async fn offer_to_use(&self) -> Result<()> {
        let ThreadMessage {
            thread,
            id,
            text,
            files,
        } = &self.message;
        // A file with no words says nothing to a card.
        if text.trim().is_empty() && !files.is_empty() {
            return Ok(());
        }
        let mut decisions = self.app.decisions_in_thread(thread).await?;
        decisions.retain(|(_, channel_ref)| self.is_in(channel_ref));
        let open = decisions
            .iter()
            .map(|(decision, _)| decision)
            .filter(|decision| decision.needs_an_answer());
        let questions: BTreeSet<DecisionId> = open.map(Decision::asked_as).collect();
        let Some((decision, channel_ref)) = decisions.first() else {
            return Ok(());
        };
        let context = self.context(decision.team(), channel_ref).await?;
        let offer = match self
            .app
            .offer_for_words(&context, decision, questions.len() > 1, id, text)
            .await
        {
            Ok(Some(offer)) => offer,
            Ok(None) => return Ok(()),
            Err(error) => explain(&error),
        };
        let marker = format!("re-{id}");
        let name = decision.id().to_string();
        let place = self.place(channel_ref, &marker, &name);
        if let Err(fault) = self.chat.whisper(place, &context.person().id, &offer).await {
            tracing::warn!("could not reply to words in a thread: {}", fault.problem());
        }
        Ok(())
    }

    fn is_in(&self, channel_ref: &ChannelRef) -> bool {
        let Origin {
            person,
            workspace,
            channels,
            ..
        } = &self.origin;
        channel_ref.channel.platform == person.id.platform
            && channel_ref.workspace == *workspace
            && channels
                .iter()
                .all(|channel| *channel == channel_ref.channel)
    }

    /// Refuses if the channel has changed hands since the thread began.
    async fn context(&self, team: TeamId, channel_ref: &ChannelRef) -> Result<ChatContext> {
        let mut origin = self.origin.clone();
        origin.channels = vec![channel_ref.channel.clone()];
        let mut context = self.app.chat_context(origin).await?;
        groups::complete(self.chat, &mut context, false).await;
        if context
            .teams_named(None)?
            .iter()
            .all(|seen| seen.id != team)
        {
            return Err(Refusal::NotFound("The thread is another team's.".to_owned()).into());
        }
        Ok(context)
    }

    fn place<'p>(
        &'p self,
        channel_ref: &'p ChannelRef,
        marker: &'p str,
        thread_name: &'p str,
    ) -> Place<'p> {
        Place {
            channel_ref,
            thread: Some(self.message.thread),
            marker,
            thread_name,
        }
    }
}
