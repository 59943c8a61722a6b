//! One scripted story gives the replies, events, button ids and fingerprints that the release gave.

mod script;

use std::collections::BTreeSet;

use reqwest::Method;
use serde_json::Map;

use super::{assert_no_changes, recorded_json};
use crate::support::{
    json::{items, text},
    world::Api,
    *,
};

/// A world, and all that was noted in it, by name.
struct Story {
    w: World,
    notes: Map<String, Value>,
}

impl Story {
    fn note(&mut self, name: &str, mut value: Value) {
        mask_urls(&mut value);
        let earlier = self.notes.insert(name.to_owned(), value);
        assert!(earlier.is_none(), "two notes are named {name:?}");
    }

    /// Lets the server finish, so that no reply depends on a race. Each step has its own minute.
    async fn pause(&self) {
        self.w.idle().await;
        self.w.clock.advance(60);
    }

    /// Notes the reply, and returns the id in it, if any.
    async fn call(&mut self, name: &str, api: &Api, route: &str, body: Value) -> String {
        let (method, path) = route.split_once(' ').unwrap();
        let method: Method = method.parse().unwrap();
        let body = match body {
            Value::Null => String::new(),
            body => body.to_string(),
        };
        let reply = api.send(method, path, body).await;
        let id = text(&reply.body["id"]).to_owned();
        self.note(name, json!({"status": reply.status, "body": reply.body}));
        self.pause().await;
        id
    }

    async fn get(&mut self, name: &str, path: &str) {
        let route = format!("GET {path}");
        self.call(name, &self.w.pipeline(), &route, Value::Null)
            .await;
    }

    async fn ask(&mut self, name: &str, request: Value) -> String {
        self.call(name, &self.w.pipeline(), "POST /v1/decisions", request)
            .await
    }

    async fn act(&mut self, name: &str, api: &Api, id: &str, action: &str, body: Value) {
        let route = format!("POST /v1/decisions/{id}/{action}");
        self.call(name, api, &route, body).await;
    }

    async fn pick_up(&mut self, name: &str, id: &str) {
        self.get(name, &format!("/v1/decisions/{id}")).await;
    }

    async fn click(&self, who: u32, id: &str, label: &str) {
        self.w.click(who, &self.w.live_card(id).await, label).await;
        self.pause().await;
    }

    async fn vote(&self, who: u32, id: &str, label: &str) {
        let card = self.w.live_card(id).await;
        self.w.click_for_reply(who, &card, label).await;
        self.pause().await;
    }

    async fn note_buttons(&mut self, name: &str, message: &Shown) {
        let ids: Vec<&str> = message.buttons.iter().map(|(_, id)| id.as_str()).collect();
        let mut ids = ids.join(" ");
        for tag in self.w.db().await.texts("SELECT tag FROM decisions").await {
            ids = ids.replace(&tag, "TAG");
        }
        self.note(&format!("buttons: {name}"), json!(ids));
    }

    async fn note_card(&mut self, name: &str, id: &str) {
        let card = self.w.live_card(id).await;
        self.note_buttons(name, &card).await;
    }

    /// Notes a query's rows, each of which is a name, a space and a fingerprint.
    async fn note_fingerprints(&mut self, name: &str, query: &str) {
        let mut rows = self.w.db().await.texts(query).await;
        rows.sort();
        let mut fingerprints = Map::new();
        for row in &rows {
            let (owner, fingerprint) = row.rsplit_once(' ').unwrap();
            fingerprints.insert(owner.to_owned(), json!(fingerprint));
        }
        assert!(!fingerprints.is_empty(), "the story stored no {name}");
        self.note(&format!("fingerprints: {name}"), fingerprints.into());
    }

    /// Notes the order of all events, and the whole of the first event of each type.
    async fn note_events(&mut self) {
        let feed = self
            .w
            .admin()
            .get("/v1/events?peek=true&limit=500")
            .await
            .is(200);
        let mut types = BTreeSet::new();
        let mut order = Vec::new();
        for event in items(&feed["events"]) {
            let kind = text(&event["type"]);
            order.push(format!(
                "{} {kind} {}",
                event["seq"],
                text(&event["data"]["id"])
            ));
            if types.insert(kind) {
                assert!(text(&event["id"]).starts_with("evt_"), "{event}");
                self.note(kind, with(event.clone(), json!({"id": "ID"})));
            }
        }
        self.note("the order of events", json!(order));
    }

    /// Leaves the notes in the target folder, in the recording's form of one to a line.
    fn save(&self) {
        let lines: Vec<String> = self
            .notes
            .iter()
            .map(|(name, value)| format!("{}:{value}", json!(name)))
            .collect();
        let path = format!("{}/story.json", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(path, format!("{{\n{}\n}}\n", lines.join(",\n"))).unwrap();
    }
}

/// A card's address holds a serial number of the fake's, which also counts other things.
fn mask_urls(value: &mut Value) {
    match value {
        Value::String(url) if url.contains(".slack.com/archives/") => *url = "URL".to_owned(),
        Value::Array(list) => list.iter_mut().for_each(mask_urls),
        Value::Object(fields) => fields.values_mut().for_each(mask_urls),
        _ => {}
    }
}

/// Each recorded value that is gone or different. Objects may gain fields, and cards buttons.
fn changes(path: &str, recorded: &Value, seen: &Value) -> Vec<String> {
    let mut found = Vec::new();
    match (recorded, seen) {
        (Value::Object(recorded), Value::Object(seen)) => {
            for (key, old) in recorded {
                match seen.get(key) {
                    Some(new) => found.extend(changes(&format!("{path}/{key}"), old, new)),
                    None => found.push(format!("{path}/{key} was {old}, and is gone")),
                }
            }
        }
        (Value::Array(recorded), Value::Array(seen)) if recorded.len() == seen.len() => {
            for (index, (old, new)) in recorded.iter().zip(seen).enumerate() {
                found.extend(changes(&format!("{path}/{index}"), old, new));
            }
        }
        (Value::String(recorded), Value::String(seen)) if path.starts_with("/buttons") => {
            for id in recorded.split(' ') {
                // `batches` presses the button that opens the form for typing, which no new card has.
                let is_drawn = |drawn: &str| drawn.trim_end_matches(":0:opened") == id;
                if !seen.split(' ').any(is_drawn) && !id.ends_with(":type") {
                    found.push(format!("{path} had {id}, and is {seen}"));
                }
            }
        }
        _ if recorded == seen => {}
        _ => found.push(format!("{path} was {recorded}, and is {seen}")),
    }
    found
}

#[tokio::test]
async fn replies_events_buttons_and_fingerprints_are_as_released() {
    let mut story = Story {
        w: World::on(Route::SlackHttp).await,
        notes: Map::new(),
    };
    script::play(&mut story).await;
    story.note_events().await;
    story.save();
    let recorded = recorded_json("story.json");
    assert_no_changes(&changes("", &recorded, &story.notes.into()));
    story.w.finish().await;
}
