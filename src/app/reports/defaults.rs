//! Taking, from a digest, the ★ of each open choice that it lists.

use std::collections::BTreeMap;

use crate::{
    app::{App, ChatContext, Result, random},
    card::{Card, digest::pages, notice},
    domain::{Answer, Author, Command, Decision, DecisionId, Digest, Settings, State},
    store::{Filter, Record},
};

/// How much of a hash a button has room for.
const STAMP_LENGTH: usize = 24;

/// The open choices on one card. The first is the one that is listed.
type OnOneCard = Vec<Record>;

/// One page of the list.
struct Listing {
    card: Card,
    /// Stands for exactly these choices, rounds and ★s.
    stamp: String,
    count: usize,
}

impl App {
    /// Lists the digest's open choices whose ★ the person may take. If `seen` stands for that very
    /// list, takes them all, and lists the next.
    pub async fn accept_defaults(
        &self,
        context: &ChatContext,
        tag: String,
        seen: Option<String>,
    ) -> Result<Card> {
        let (team, digest) = self.digest_of_button(context, &tag).await?;
        let team = team.id;
        let author = Author::Person(context.person().clone());
        self.write(team, move |app, tx, now| {
            Box::pin(async move {
                let settings = &tx.team(team).await?.settings;
                let filter = Filter {
                    state: Some(State::Open),
                    limit: u32::MAX,
                    ..Filter::default()
                };
                let open = tx.records(team, &filter).await?;
                let mut cards = cards_with_a_default(open, &digest, &author, settings)?;
                let listed = listing(&tag, &cards);
                match seen {
                    None => return Ok(listed.card),
                    Some(seen) if seen != listed.stamp => {
                        return Ok(listed.card.under(Some(notice::list_changed())));
                    }
                    Some(_) => {}
                }

                let rest = cards.split_off(listed.count);
                for record in cards.into_iter().flatten() {
                    let round = Some(record.decision.round());
                    let command = Command::Answer {
                        round,
                        answer: Answer::Defaults,
                    };
                    app.carry_out(tx, record, command, &author, now).await?;
                }
                let done = pages::defaults_taken(listed.count);
                if rest.is_empty() {
                    return Ok(done);
                }
                Ok(listing(&tag, &rest).card.under(Some(done)))
            })
        })
        .await
    }
}

/// In the digest's order. Someone who may answer none of the open decisions is refused.
fn cards_with_a_default(
    open: Vec<Record>,
    digest: &Digest,
    author: &Author,
    settings: &Settings,
) -> Result<Vec<OnOneCard>> {
    let mut card_of: BTreeMap<DecisionId, DecisionId> = BTreeMap::new();
    let mut cards: BTreeMap<DecisionId, OnOneCard> = BTreeMap::new();
    let mut refusal = None;
    let mut may_answer_any = false;
    for record in open {
        let decision = &record.decision;
        card_of.insert(decision.id(), decision.asked_as());
        if let Err(why) = author.may_answer(settings, decision) {
            refusal = Some(why);
            continue;
        }
        may_answer_any = true;
        if decision.default_option().is_some() && !decision.is_joiner() {
            let card = cards.entry(decision.asked_as()).or_default();
            if card
                .first()
                .is_none_or(|listed| decision.has_default_of(&listed.decision))
            {
                card.push(record);
            }
        }
    }
    if !may_answer_any && let Some(refusal) = refusal {
        return Err(refusal.into());
    }
    let listed = digest.waiting.iter().filter_map(|(id, _)| card_of.get(id));
    Ok(listed.filter_map(|holder| cards.remove(holder)).collect())
}

fn listing(tag: &str, cards: &[OnOneCard]) -> Listing {
    let listed: Vec<Decision> = pages::fitting(cards.iter().map(|card| &card[0].decision));
    let mut stars = Vec::new();
    for decision in &listed {
        let star = decision.default_option().map(|(number, _)| number);
        stars.push((decision.id(), decision.round(), star));
    }
    let stamp = random::hash(&format!("{stars:?}"))[..STAMP_LENGTH].to_owned();
    Listing {
        card: pages::defaults(tag, &listed, stamp.clone(), cards.len() - listed.len()),
        stamp,
        count: listed.len(),
    }
}
