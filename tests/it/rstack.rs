//! The bridge to RStack's decision queue.

use std::time::{Duration, SystemTime};

use crate::support::*;

const QUEUE: &str = ".rstack/runs/r1/decisions.json";
const LOCK: &str = ".rstack/runs/r1/decisions.json.lock";

fn queue(items: &[Value]) -> String {
    json!({"run_id": "r1", "updated_at": "", "decisions": items}).to_string()
}

#[tokio::test]
async fn items_are_posted_once_written_back_under_the_lock_and_withdrawn() {
    let w = World::without_chat().await;
    let item = |id: &str, fields: Value| {
        with(
            json!({"decision_id": id, "question": format!("About {id}?"), "status": "pending", "options": []}),
            fields,
        )
    };
    let mut items = vec![
        item(
            "DEC-001",
            json!({"options": ["Stripe", {"label": "Adyen"}], "recommendation": "Adyen — lower fees", "links": {"pr": 7}}),
        ),
        item(
            "DEC-002",
            json!({"options": ["Stripe", "Adyen"], "recommendation": "Stripe is too dear"}),
        ),
        item("DEC-003", json!({})),
        item("DEC-004", json!({"status": "Waived"})),
    ];
    w.write(QUEUE, &queue(&items));
    for _ in 0..2 {
        w.shell("yourcall bridge rstack . --once")
            .end()
            .await
            .exits(0);
    }
    let all = w.admin().get("/v1/decisions").await.is(200)["decisions"].clone();
    let stars: Vec<&Value> = all
        .as_array()
        .unwrap()
        .iter()
        .map(|it| &it["recommendation"]["option"])
        .collect();
    assert_eq!(json!(stars), json!(["adyen", null, null]));

    w.write(QUEUE, "{\"decisions\": [\n{");
    let bridge = w.shell("exec yourcall bridge rstack .rstack");
    bridge.says("line 2").await;
    assert_eq!(
        (
            w.read(QUEUE).len(),
            verdict(&w.decision("D-2").await).as_str()
        ),
        (17, "open")
    );

    // RStack holds the lock while the answer arrives, and resolves another item under it.
    w.write(LOCK, r#"{"pid": 1, "ts": 0, "token": "theirs"}"#);
    w.admin()
        .post(
            "/v1/decisions/D-1/answer",
            json!({"option": "stripe", "note": "We have keys"}),
        )
        .await
        .is(200);
    w.write(QUEUE, &queue(&items));
    eventually("the bridge to fetch the answer", async || {
        w.decision("D-1").await["picked_up_at"].as_str().map(drop)
    })
    .await;
    assert_eq!(w.read(QUEUE), queue(&items));
    items[1] = with(
        items[1].clone(),
        json!({"status": "resolved", "resolution": "Neither"}),
    );
    w.write(QUEUE, &queue(&items));
    std::fs::File::open(w.file(LOCK))
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(11))
        .unwrap();
    bridge.says("D-2 is withdrawn").await;
    let after = serde_json::from_str::<Value>(&w.read(QUEUE)).unwrap()["decisions"].clone();
    let resolved = json!([
        after[0]["status"],
        after[0]["resolution"],
        after[0]["resolved_by"],
        after[0]["resolved_at"],
        after[0]["links"]
    ]);
    assert_eq!(
        resolved,
        json!(["resolved", "Stripe — We have keys", "token:admin", "2027-01-15T08:00:00.000Z", {"pr": 7, "yourcall": "D-1"}])
    );
    assert_eq!(
        (&after.as_array().unwrap()[1..], w.file(LOCK).exists()),
        (&items[1..], false)
    );
    assert_eq!(
        [
            verdict(&w.decision("D-2").await),
            verdict(&w.decision("D-3").await)
        ],
        ["cancelled", "open"]
    );
    w.finish().await;
}
