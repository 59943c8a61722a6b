//! What an owner writes in a card's thread. It can be used for a day, and does nothing until they say
//! what it is meant as.

use std::time::Duration;

use crate::{
    app::{App, ChatContext, Result},
    card::{Card, Target, written},
    domain::{Author, Bulletin, ChannelRef, Content, Decision, Refusal, fingerprint, limits, text},
};

const KEPT_FOR: Duration = Duration::from_hours(24);

impl App {
    /// The decisions whose cards start the thread or are in it, each with its channel. Those that are
    /// open come first, and of them the latest.
    pub async fn decisions_in_thread(&self, thread: &str) -> Result<Vec<(Decision, ChannelRef)>> {
        let mut found = Vec::new();
        for (team, holder, channel_ref) in self.store.cards_in_thread(thread).await? {
            if let Some(record) = self.store.record(team, holder).await? {
                for sharer in self.store.sharers(&record.decision).await? {
                    found.push((sharer.decision, channel_ref.clone()));
                }
            }
        }
        found.sort_by_key(|(decision, _)| (!decision.needs_an_answer(), decision.is_joiner()));
        Ok(found)
    }

    /// Keeps the words of the `message`, and returns the offer to use them. None if the person may not
    /// answer, or has had this offer.
    pub async fn offer_for_words(
        &self,
        context: &ChatContext,
        decision: &Decision,
        is_one_of_several: bool,
        message: &str,
        words: &str,
    ) -> Result<Option<Card>> {
        let team = self.team_by_id(decision.team()).await?;
        let person = context.person();
        if Author::Person(person.clone())
            .may_answer(&team.settings, decision)
            .is_err()
        {
            return Ok(None);
        }
        let mut words = text::safe(words).trim().to_owned();
        if !decision.is_open() || is_one_of_several {
            words.clear();
        }
        text::within("text", &words, limits::ANSWER)?;
        // Where there is nothing to do with the words, a person is told so only once.
        let tag = if words.is_empty() {
            fingerprint(&(
                decision.tag(),
                decision.round(),
                decision.is_open(),
                &person.id,
            ))
        } else {
            fingerprint(&(decision.tag(), message))
        };
        let offer = if is_one_of_several {
            written::which_one()
        } else {
            let audience = self.private_audience(context, decision).await?;
            written::offer(&decision.as_if_counted(), &audience, &words, &tag)
        };
        let content = Content::Written {
            by: person.id.clone(),
            text: words,
        };
        let team = team.id;
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                if tx.has_bulletin(team, &tag).await? {
                    return Ok(None);
                }
                let bulletin = Bulletin {
                    team,
                    tag,
                    reader: None,
                    follows: None,
                    content,
                    created_at: now,
                };
                tx.insert_bulletin(&bulletin, Some(now + KEPT_FOR)).await?;
                Ok(Some(offer))
            })
        })
        .await
    }

    /// The person's own words that are kept under the tag.
    pub async fn written_words(
        &self,
        context: &ChatContext,
        target: &Target,
        tag: &str,
    ) -> Result<String> {
        let team = self.team_of_button(context, target).await?;
        match self
            .store
            .bulletin(team, tag)
            .await?
            .filter(|bulletin| self.clock.now() < bulletin.created_at + KEPT_FOR)
            .map(|bulletin| bulletin.content)
        {
            Some(Content::Written { by, text })
                if by == context.person().id && !text.is_empty() =>
            {
                Ok(text)
            }
            _ => {
                let why = "No words of yours are kept for this button, so nothing was recorded. Use the card.";
                Err(Refusal::NotFound(why.to_owned()).into())
            }
        }
    }
}
