//! A request that names a precedent, and an owner who splits it off again.

use std::sync::Arc;

use crate::{
    app::{
        App, Result,
        decisions::read::{load, view},
    },
    card::{Card, joiners},
    domain::{
        Author, Background, Caller, Command, Decision, DecisionId, Pairing, Precedent, Refusal,
        Request, Source, TeamId, Timestamp,
    },
    store::{CardState, Record, Tx},
    wire,
};

/// Adds the precedent that the request names, and returns its cards.
pub(in crate::app) async fn add_named(
    tx: &mut Tx,
    team: TeamId,
    request: &Request,
    named: DecisionId,
    background: &mut Background,
) -> Result<Vec<CardState>> {
    let Some(mut record) = tx.record(team, named).await? else {
        return Err(Refusal::invalid("same_as", format!("there is no {named}")).into());
    };
    // To name one that waits on another's card is to name that other.
    if record.decision.is_open()
        && let Some(first) = record.decision.joined()
    {
        record = load(tx, team, first).await?;
    }
    let Record { decision, cards } = record;
    let sharers = tx.other_sharers(&decision).await?;
    let waiting = sharers.iter().filter(|sharer| sharer.decision.is_open());
    background.joiners = waiting.filter(|sharer| sharer.decision.is_joiner()).count();
    let pairings = tx.pairings_of(team, request.pairing_key()).await?;
    background.precedent = Some(Precedent {
        memories: tx.memories(team, &decision.request().slots()).await?,
        is_same: Pairing::verdict(&pairings, request, decision.request()),
        decision,
    });
    Ok(cards)
}

/// `before` is a decision that the author is about to overrule.
pub(in crate::app) async fn note_overrule(
    tx: &mut Tx,
    before: &Decision,
    author: &Author,
    now: Timestamp,
) -> Result<()> {
    let team = before.team();
    // To give it an answer of its own is to say that it is not the same as its precedent.
    if let Some(given) = before.resolution()
        && given.source == Source::Precedent
        && let Some(named) = given.recalled_from
        && let Some(precedent) = tx.record(team, named).await?
    {
        let pair = [before, &precedent.decision];
        tx.save_pairing(team, &Pairing::new(pair, false, author, now))
            .await?;
    }
    for id in tx.open_mentioning(before).await? {
        let open = load(tx, team, id).await?;
        let hints = open.decision.similar();
        if hints.iter().any(|hint| hint.id == before.id()) {
            tx.redraw(&open, now).await?;
        }
    }
    Ok(())
}

impl App {
    /// Gives a joiner its own card, as it does any other in the same words, and keeps that it is not the same as its precedent.
    pub async fn split_off(
        &self,
        team: TeamId,
        id: DecisionId,
        author: Author,
    ) -> Result<Arc<Record>> {
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let record = load(tx, team, id).await?;
                let joined = record.decision.joined();
                let split = app
                    .carry_out(tx, record, Command::SplitOff, &author, now)
                    .await?;
                if let Some(joined) = joined
                    && let Some(precedent) = tx.record(team, joined).await?
                {
                    let pair = [&split.decision, &precedent.decision];
                    tx.save_pairing(team, &Pairing::new(pair, false, &author, now))
                        .await?;
                    let wording = split.decision.request().pairing_key();
                    for twin in tx.sharers(&precedent.decision).await? {
                        let other = &twin.decision;
                        if other.is_open()
                            && other.is_joiner()
                            && other.request().pairing_key() == wording
                        {
                            app.carry_out(tx, twin, Command::SplitOff, &author, now)
                                .await?;
                        }
                    }
                }
                Ok(split)
            })
        })
        .await
    }

    pub async fn split_off_by_token(
        &self,
        caller: &Caller,
        id: DecisionId,
    ) -> Result<wire::Decision> {
        let record = self
            .split_off(caller.team, id, Author::Token(caller.clone()))
            .await?;
        Ok(view(&caller.team_name, &record))
    }

    /// The joiners on the decision's card, for an owner to split off.
    pub(in crate::app) async fn joiners_view(&self, shown: &Decision, page: u32) -> Result<Card> {
        let sharers = self.store.sharers(shown).await?;
        let mut waiting: Vec<Decision> =
            sharers.into_iter().map(|sharer| sharer.decision).collect();
        waiting.retain(|sharer| sharer.is_open() && sharer.is_joiner());
        Ok(joiners::list(shown, &waiting, page))
    }
}
