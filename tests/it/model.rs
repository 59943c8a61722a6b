//! Random interleavings of everything that can happen to decisions, with the promises checked after each step.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};

use crate::support::{json::items, *};

const STEPS: usize = 120;

/// The answer of each of a decision's rounds that has one.
fn answers(decision: &Value) -> BTreeMap<u64, Value> {
    let rounds = items(&decision["rounds"]).chain([decision]);
    rounds
        .filter(|it| !it["resolution"].is_null())
        .map(|it| (it["round"].as_u64().unwrap(), it["resolution"].clone()))
        .collect()
}

/// Does one random thing. Returns the decision, if the server acknowledged a change to it.
async fn step(w: &mut World, random: &mut StdRng, known: &[Value]) -> Option<Value> {
    let run = *["asks", "asks", "express"].choose(random).unwrap();
    let Some(decision) = known.choose(random).filter(|_| random.random_ratio(3, 4)) else {
        let fields = json!({
            "run": run, "key": (["a", "b", "c", "d"].choose(random)), "scope": (["run", "team", "none"].choose(random)),
            "authority": (["delegable", "owner"].choose(random)), "deadline": ([None, Some("5m")].choose(random)),
        });
        return Some(w.asked(database_with(fields)).await);
    };
    let (id, option) = (
        decision["id"].as_str().unwrap(),
        ["postgresql", "sqlite"].choose(random),
    );
    let round = decision["round"].as_u64().unwrap() - u64::from(random.random_ratio(1, 5));
    let (api, action, body) = match random.random_range(0..20) {
        0..=5 => {
            let cards = w.stage.state().messages.clone();
            let card = cards
                .iter()
                .filter(|card| !card.buttons.is_empty())
                .collect::<Vec<_>>()
                .choose(random)
                .copied()?
                .clone();
            let (owner, stranger) = (
                card.button(["1", "2"].choose(random).unwrap()),
                card.button("1"),
            );
            tokio::join!(
                w.chat.press(7, &card, &stranger),
                w.chat.press(1, &card, &owner),
                w.chat.press(2, &card, &stranger)
            );
            return None;
        }
        6..=7 => {
            w.clock.advance(*[200, 86_400].choose(random).unwrap());
            return None;
        }
        8 => {
            w.restart().await;
            return None;
        }
        9..=11 => (
            w.pipeline(),
            "outcome",
            json!({"round": round, "result": (["ok", "failed", "failed"].choose(random))}),
        ),
        12..=13 => (
            w.pipeline(),
            "revise",
            json!({"context": format!("Take {round}")}),
        ),
        14..=15 => (
            w.admin(),
            "overrule",
            json!({"round": round, "option": option}),
        ),
        16 => (w.admin(), "discuss", json!({"text": "Why?"})),
        17 => (w.pipeline(), "cancel", json!({})),
        _ => (
            w.admin(),
            "answer",
            json!({"round": round, "option": option}),
        ),
    };
    let reply = api
        .post(&format!("/v1/decisions/{id}/{action}"), body)
        .await;
    assert!(
        [200, 409].contains(&reply.status),
        "{action} {id}: {}",
        reply.body
    );
    (reply.status == 200).then_some(reply.body)
}

/// Returns the sources of the answers that were given.
async fn play(route: Route, seed: u64) -> BTreeSet<String> {
    let (mut w, mut random) = (World::on(route).await, StdRng::seed_from_u64(seed));
    w.pipeline()
        .put("/v1/runs/express", json!({"mode": "express"}))
        .await
        .is(200);
    let (mut known, mut ever): (Vec<Value>, HashMap<String, BTreeMap<u64, Value>>) =
        Default::default();
    for _ in 0..STEPS {
        let acknowledged = step(&mut w, &mut random, &known).await;
        known = items(&w.admin().get("/v1/decisions?limit=500").await.is(200)["decisions"])
            .cloned()
            .collect();
        acknowledged.iter().for_each(|decision| {
            ever.entry(decision["id"].to_string())
                .or_default()
                .extend(answers(decision))
        });
        assert_eq!(known.len(), ever.len(), "a request was lost");
        for decision in &known {
            let (now, before) = (
                answers(decision),
                ever.get_mut(&decision["id"].to_string()).unwrap(),
            );
            assert!(
                before
                    .iter()
                    .all(|(round, answer)| now.get(round) == Some(answer)),
                "an answer was lost or changed: {decision}"
            );
            for answer in now.values() {
                assert_ne!(answer["by"], w.chat.person(7));
                let is_a_persons = answer["source"] == "person"
                    || answer["source"] == "memory" && answer["by"].is_string();
                assert!(
                    is_a_persons || decision["authority"] == "delegable" && answer["by"].is_null(),
                    "{decision}"
                );
            }
            *before = now;
        }
    }

    // A card has buttons exactly while one of its decisions is open, and they are for the open round.
    let cards_are_right = async || {
        let all = w.admin().get("/v1/decisions?limit=500").await.is(200);
        let mut open: BTreeMap<String, String> = BTreeMap::new();
        for decision in items(&all["decisions"]).filter(|it| it["state"] == "open") {
            let holder = decision
                .get("shares")
                .unwrap_or(&decision["id"])
                .to_string();
            open.entry(holder).or_insert(format!(
                "{}:{}",
                decision["id"].as_str().unwrap(),
                decision["round"]
            ));
        }
        let messages = w.stage.state().messages.clone();
        let target = |card: &Shown| {
            Some(
                card.buttons
                    .first()?
                    .1
                    .split(':')
                    .take(2)
                    .collect::<Vec<_>>()
                    .join(":"),
            )
        };
        let [mut shown, mut wanted] = [
            messages.iter().filter_map(target).collect::<Vec<_>>(),
            open.into_values().collect(),
        ];
        shown.sort();
        wanted.sort();
        (shown == wanted).then_some(())
    };
    w.in_time(eventually(
        "every card to show the stored state",
        cards_are_right,
    ))
    .await;
    w.stop().await;
    w.stage.state().private.clear();
    w.finish().await;
    ever.values()
        .flat_map(BTreeMap::values)
        .map(|answer| answer["source"].as_str().unwrap().to_owned())
        .collect()
}

async fn the_promises_hold(route: Route, seeds: [u64; 3]) {
    let mut sources = BTreeSet::new();
    for seed in seeds {
        sources.extend(play(route, seed).await);
    }
    assert!(
        ["person", "memory", "express", "fallback"]
            .iter()
            .all(|source| sources.contains(*source)),
        "{sources:?}"
    );
}

#[tokio::test]
async fn on_slack() {
    the_promises_hold(Route::SlackHttp, [1, 2, 3]).await;
}

#[tokio::test]
async fn on_discord() {
    the_promises_hold(Route::DiscordGateway, [4, 5, 6]).await;
}
