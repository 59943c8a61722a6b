//! What a person in chat does to a decision.

use std::{sync::Arc, time::Duration};

use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    app::{App, ChatContext, Error, Result, Surface, teams::chat_context::foreign_card},
    card::Target,
    domain::{
        Answer, Author, Command, Decision, Person, Refusal, Request, TeamId, Timestamp, apply,
    },
    store::{Record, Tx},
};

/// How long a card may take to show an answer before it counts as slow.
const CARD_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Answered {
    pub record: Arc<Record>,
    /// Tells whether a card showed the answer promptly.
    pub shown: BoxFuture<'static, bool>,
}

impl App {
    /// The open decision behind a button, if the person may answer it. It is for showing them a form.
    pub async fn inspect(&self, context: &ChatContext, target: &Target) -> Result<Decision> {
        let decision = self.decision_of_button(context, target).await?.decision;
        decision.answerable(Some(target.round))?;
        let team = self.team_by_id(decision.team()).await?;
        team.settings.may_answer(&decision, context.person())?;
        Ok(decision)
    }

    /// Answers with what `read` makes of the person's input, and returns once that is stored.
    pub async fn answer_in_chat<F>(
        &self,
        context: &ChatContext,
        target: &Target,
        read: F,
    ) -> Result<Answered>
    where
        F: FnOnce(&Request) -> std::result::Result<Answer, Refusal> + Send + 'static,
    {
        let team = self.team_of_button(context, target).await?;
        let platform = context.person().id.platform;
        let mut drawn = self.signals.drawn.subscribe(((team, target.id), platform));
        let context = context.clone();
        let target = target.clone();
        let answered = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let mut record = load(tx, team, &target).await?;
                let round = Some(target.round);
                // The input was made for that round's options, so it is read only against them.
                record.decision.answerable(round)?;
                let command = Command::Answer {
                    round,
                    answer: read(record.decision.request())?,
                };
                let author = Author::Person(context.person().clone());
                let events = apply(&record.decision, command, &author, settings, now)?;
                adopt_stray(tx, &mut record, &context, now).await?;
                let after = app.commit(tx, &record.cards, events, &author, now).await?;
                Ok(after.unwrap_or_else(|| Arc::new(record)))
            })
        });
        let record = answered.await?;
        // Lets the waiting pipeline be told first. The platform allows three seconds for our reply.
        tokio::task::yield_now().await;

        let app = self.clone();
        let until = self.after(CARD_TIMEOUT);
        let settled = record.clone();
        let shown = async move {
            if app.wait(until, drawn.next()).await.is_some() {
                return true;
            }
            // A stopping server may still draw the card.
            if app.stopping.is_cancelled()
                && tokio::time::timeout(CARD_TIMEOUT, drawn.next())
                    .await
                    .is_ok()
            {
                return true;
            }
            // Another replica may have drawn it.
            app.is_replica()
                && app
                    .store
                    .is_drawn(&settled.decision, platform)
                    .await
                    .unwrap_or(false)
        };
        Ok(Answered {
            record,
            shown: shown.boxed(),
        })
    }

    /// An answer from this button is for the agents that were listed above it, and for no others.
    pub async fn note_listed(&self, context: &ChatContext, target: &Target) -> Result<()> {
        let Some(last) = target.last_listed else {
            return Ok(());
        };
        // If the person may not answer, the action itself says why.
        let decision = match self.inspect(context, target).await {
            Err(Error::Refused(_)) => return Ok(()),
            found => found?,
        };
        self.write(decision.team(), move |app, tx, now| {
            Box::pin(async move {
                for sharer in tx.sharers(&decision).await? {
                    let is_listed = sharer.decision.id() <= last;
                    let command = if is_listed {
                        Command::List
                    } else {
                        Command::Unlist
                    };
                    app.carry_out(tx, sharer, command, &Author::System, now)
                        .await?;
                }
                Ok(())
            })
        })
        .await
    }

    /// Hands a decision that the person has found to someone else, who is told in its thread.
    pub async fn assign(&self, context: &ChatContext, found: &Decision, to: Person) -> Result<()> {
        let author = Author::Person(context.person().clone());
        self.command(found.team(), found.id(), author, Command::Assign { to })
            .await?;
        Ok(())
    }

    /// Cancels a decision that the person has found.
    pub async fn withdraw(&self, context: &ChatContext, found: &Decision) -> Result<()> {
        let author = Author::Person(context.person().clone());
        self.command(
            found.team(),
            found.id(),
            author,
            Command::Cancel { only_run: None },
        )
        .await?;
        Ok(())
    }

    /// A button was pressed on a card whose decision is settled, so that card may be a stray copy.
    pub async fn mend_stale_card(&self, context: &ChatContext, settled: &Decision) -> Result<()> {
        let team = settled.team();
        let target = Target::of(settled);
        let context = context.clone();
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let mut record = load(tx, team, &target).await?;
                adopt_stray(tx, &mut record, &context, now).await
            })
        })
        .await
    }
}

/// The tag shows that the button was made for this team's decision.
async fn load(tx: &mut Tx, team: TeamId, target: &Target) -> Result<Record> {
    match tx.record(team, target.id).await? {
        Some(record) if record.decision.tag() == target.tag => Ok(record),
        _ => Err(foreign_card().into()),
    }
}

/// If the press came from a duplicate that a lost reply left behind, keeps that up to date from now on.
async fn adopt_stray(
    tx: &mut Tx,
    record: &mut Record,
    context: &ChatContext,
    now: Timestamp,
) -> Result<()> {
    // Other messages may have its buttons too: a long approval's thread, or a card that it has left.
    let choice = record.decision.as_choice();
    if choice.is_some_and(|choice| !choice.has_left_a_card)
        && let Some(channel) = &context.channel_ref
        && let Surface::Channel(Some(message)) = &context.origin.surface
        && record.is_stray(channel, message)
    {
        let card = tx
            .insert_card(&record.decision, channel, Some(message.clone()), now)
            .await?;
        record.cards.push(card);
    }
    Ok(())
}
