//! What a person in chat does to a decision.

use crate::{
    app::{App, ChatContext, Result, Surface, teams::chat_context::foreign_card},
    card::Target,
    domain::{Author, Command, Decision, Delay, Person, TeamId, Timestamp},
    store::{Record, Tx},
};

impl App {
    /// The open decision behind a button, if the person may answer it. It is for showing them a form.
    pub async fn inspect(&self, context: &ChatContext, target: &Target) -> Result<Decision> {
        let decision = self.decision_of_button(context, target).await?.decision;
        decision.answerable(Some(target.round))?;
        let team = self.team_by_id(decision.team()).await?;
        team.settings.may_answer(&decision, context.person())?;
        Ok(decision)
    }

    /// Hands a decision that the person has found to someone else, who is told in its thread.
    pub async fn assign(&self, context: &ChatContext, found: &Decision, to: Person) -> Result<()> {
        let author = Author::Person(context.person().clone());
        self.command(found.team(), found.id(), author, Command::Assign { to })
            .await?;
        Ok(())
    }

    /// Returns the decision, with the time at which the person will be reminded.
    pub async fn snooze(
        &self,
        context: &ChatContext,
        target: &Target,
        delay: Delay,
    ) -> Result<Decision> {
        let found = self.inspect(context, target).await?;
        let author = Author::Person(context.person().clone());
        let command = Command::Snooze {
            round: target.round,
            delay,
        };
        let record = self
            .command(found.team(), found.id(), author, command)
            .await?;
        Ok(record.decision.clone())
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
pub(super) async fn load(tx: &mut Tx, team: TeamId, target: &Target) -> Result<Record> {
    match tx.record(team, target.id).await? {
        Some(record) if record.decision.tag() == target.tag => Ok(record),
        _ => Err(foreign_card().into()),
    }
}

/// If the press came from a duplicate that a lost reply left behind, keeps that up to date from now on.
pub(super) async fn adopt_stray(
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
