//! What people write in threads. In a plan's, an owner's words go to the planner. In a card's, an
//! owner is offered in private to use them. All other words are dropped.

use std::collections::BTreeSet;

use super::handle::explain;
use crate::{
    app::{App, ChatContext, Error, Origin, Result},
    chat::{
        groups,
        outbound::{Chat, Place},
    },
    domain::{Author, ChannelRef, Decision, DecisionId, Refusal, TeamId, plans::Change},
};

/// A person's message in a thread.
pub struct ThreadMessage<'a> {
    pub thread: &'a str,
    pub id: &'a str,
    /// Empty where the bot may not read it.
    pub text: String,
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
        if self.message.text.trim().is_empty() {
            return Ok(true);
        }
        let context = self.context(team, &channel_ref).await?;
        let author = Author::Person(context.person().clone());
        let said = Change::Say(self.message.text.clone());
        let id = self.message.id;
        let why = match self
            .app
            .change_plan(team, plan, author, said, Some(id.to_owned()))
            .await
        {
            // Others may talk here too, and so may anyone once the interview is over.
            Ok(_) | Err(Error::Refused(Refusal::Forbidden(_) | Refusal::Conflict(_))) => {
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

    async fn offer_to_use(&self) -> Result<()> {
        let ThreadMessage { thread, id, text } = &self.message;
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
