//! What must hold once the pipelines are done.

use std::{
    collections::{HashMap, HashSet},
    time::Duration,
};

use reqwest::Method;

use super::{ASIDE, LOOPER, Soak, TEAMS, Told, retry};
use crate::support::{
    json::{items, text},
    receiver::Receiver,
    *,
};

/// Each check reads everything, so it leaves the servers time to catch up.
const PAUSE: Duration = Duration::from_secs(2);

impl Soak {
    /// Each team holds what its pipelines were told, with one ending each. Returns all the events.
    pub async fn check_what_is_stored(&self, told: &[Told]) -> HashSet<String> {
        let mut events = HashSet::new();
        for team in 1..=TEAMS {
            let (stored, feed) = (
                self.all(team, "decisions").await,
                self.all(team, "events").await,
            );
            let is_a_pipelines = |it: &&Value| it["agent"] != ASIDE && it["agent"] != LOOPER;
            let outcome = |it: &Value| {
                (
                    text(&it["id"]).to_owned(),
                    json!([it["question"], it["state"], it["round"], it["resolution"]]),
                )
            };
            let expected: HashMap<_, _> = told
                .iter()
                .filter(|it| it.team == team)
                .map(|it| outcome(&it.decision))
                .collect();
            assert!(
                expected == stored.iter().filter(is_a_pipelines).map(outcome).collect(),
                "t{team} holds something else than its pipelines were told"
            );
            let endings: Vec<_> = feed
                .iter()
                .filter(|it| it["type"] == "decision.resolved" || it["type"] == "decision.expired")
                .map(|it| &it["data"])
                .filter(is_a_pipelines)
                .map(outcome)
                .collect();
            assert!(
                endings.len() == expected.len() && expected == endings.into_iter().collect(),
                "t{team} has not one ending for each"
            );
            assert!(feed.iter().zip(1..).all(|(event, seq)| event["seq"] == seq));
            events.extend(feed.iter().map(Value::to_string));
        }
        events
    }

    /// Waits until every copy of every card shows how its decision ended.
    pub async fn check_cards(&self, told: &[Told]) {
        retry(PAUSE, async || {
            let cards = self.cards();
            let stale: Vec<_> = told.iter().filter(|it| !is_current(&cards, it)).collect();
            let Some(first) = stale.first() else {
                return Ok(());
            };
            let copies = cards.get(&first.question).into_iter().flatten();
            let texts: Vec<_> = copies.map(|card| &card.text).collect();
            Err(format!(
                "{} are stale, such as {} with the cards {texts:#?}",
                stale.len(),
                first.decision
            ))
        })
        .await
    }

    async fn all(&self, team: u32, list: &str) -> Vec<Value> {
        let (mut all, mut query) = (Vec::new(), String::new());
        loop {
            let page = self
                .call(
                    team,
                    Method::GET,
                    &format!("/v1/{list}?limit=500{query}"),
                    Value::Null,
                )
                .await
                .is(200);
            all.extend(items(&page[list]).cloned());
            if items(&page[list]).count() == 0 || page["next"].is_null() {
                return all;
            }
            query = format!("&after={}", page["next"].to_string().trim_matches('"'));
        }
    }

    /// Each question's copies.
    pub fn cards(&self) -> HashMap<String, Vec<Shown>> {
        let mut cards: HashMap<String, Vec<Shown>> = HashMap::new();
        for card in self
            .w
            .stage
            .state()
            .messages
            .iter()
            .filter(|it| it.thread.is_none())
        {
            let Some(start) = card.text.find("Soak ") else {
                continue;
            };
            let rest = &card.text[start..];
            cards
                .entry(rest[..=rest.find('?').unwrap()].to_owned())
                .or_default()
                .push(card.clone());
        }
        cards
    }
}

fn is_current(cards: &HashMap<String, Vec<Shown>>, told: &Told) -> bool {
    let resolution = &told.decision["resolution"];
    let words = match resolution["label"]
        .as_str()
        .or(resolution["custom"].as_str())
    {
        Some(answer) => [answer, "picked up"],
        None => ["xpired"; 2],
    };
    let Some(copies) = cards.get(&told.question) else {
        return told.decision["state"] == "expired";
    };
    copies
        .iter()
        .all(|card| words.iter().all(|word| card.text.contains(word)))
}

/// Waits until the receiver has had exactly these events.
pub async fn every_webhook(receiver: &Receiver, events: &HashSet<String>) {
    retry(PAUSE, async || {
        let bodies = receiver.bodies();
        if bodies == *events {
            return Ok(());
        }
        Err(format!(
            "{} webhooks are missing, and {} are not in the feed, such as {:?}",
            events.difference(&bodies).count(),
            bodies.difference(events).count(),
            events.symmetric_difference(&bodies).next()
        ))
    })
    .await
}
