//! Every route and every button, tried by another team.

use reqwest::Method;

use crate::support::{json::text, model::FakeModel, *};

/// In all that the default team has.
const OURS: &str = "zebra";

/// D-1 is open, D-2 answered, D-3 an approval, and B-4 a batch. There are a plan, a learning, a digest and a webhook.
async fn two_teams(w: &mut World) -> world::Api {
    let model = FakeModel::join(w).await;
    let about = |what: &str| {
        database_with(
            json!({"question": format!("{OURS} {what}?"), "key": what, "run": "r", "project": "p"}),
        )
    };
    w.posted(about("open")).await;
    let owner = w
        .new_token(
            "default",
            json!({"role": "answer", "name": w.chat.person(1)}),
        )
        .await;
    let path = format!(
        "/v1/decisions/{}/answer",
        w.posted(about("settled")).await.0
    );
    owner
        .post(&path, json!({"option": "sqlite", "note": OURS}))
        .await
        .is(200);
    w.posted(json!({"question": OURS, "kind": "approval"}))
        .await;
    w.pipeline()
        .post(
            "/v1/batches",
            json!({"decisions": [about("one"), about("two")]}),
        )
        .await
        .is(201);
    w.admin()
        .post("/v1/learnings", json!({"sentence": OURS}))
        .await
        .is(201);
    w.admin()
        .post(
            "/v1/webhooks",
            json!({"url": "https://zebra.invalid/", "events": ["decision.expired"]}),
        )
        .await
        .is(201);
    w.admin().post("/v1/digest", json!({})).await.is(200);
    w.admin()
        .post("/v1/plans", json!({"goal": OURS, "profile": "prototype"}))
        .await
        .is(201);
    model
        .turn(OURS, json!([crate::planner::ask("outcome")]))
        .await;
    w.admin().get("/v1/plans/P-1?wait=30").await.is(200);
    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    w.set_team("ops", &[5], &[w.chat.person(5)]).await;
    eventually("every card", async || {
        (w.db().await.count("cards WHERE due_at IS NOT NULL").await == 0).then_some(())
    })
    .await;
    w.new_token("ops", json!({"role": "admin"})).await
}

async fn all_of_ours(w: &World) -> Vec<Value> {
    let mut all = Vec::new();
    for path in [
        "agents",
        "decisions",
        "events?peek=true",
        "memory",
        "learnings?all=true",
        "plans",
        "runs/r",
        "profiles",
        "teams/default",
        "tokens",
        "webhooks",
    ] {
        all.push(w.admin().get(&format!("/v1/{path}")).await.is(200));
    }
    all
}

/// A request that the default team's own token would have carried out.
fn valid(method: &Method, path: &str) -> (&'static str, Value) {
    match path.rsplit('/').next().unwrap() {
        "answer" if path.contains("batches") => ("", json!({"answers": "1, 1"})),
        "answer" | "overrule" => ("", json!({"option": "postgresql"})),
        "outcome" => ("", json!({"round": 1, "result": "ok"})),
        "cancel" if path == "/v1/decisions/cancel" => ("", json!({"project": "p"})),
        "rerun" => ("", json!({"attempt": 1})),
        "attachments" => ("?name=a.json", json!({})),
        "awaited" => ("?session=s1", json!({})),
        "discuss" | "reply" | "keyboard" | "messages" => ("", json!({"text": "Why?"})),
        "revise" => ("", json!({"options": ["A", "B"]})),
        "remember" => ("", json!({"scope": "team"})),
        "changes" => ("", json!({"park": {}})),
        "preview" => ("?profile=product", json!({})),
        "memory" => ("?key=settled", json!({})),
        "pairings" if method == Method::DELETE => ("?decision=D-1", json!({})),
        "precedents" | "offer" => ("", database_with(json!({"project": "p", "session": "s1"}))),
        "retro" => ("?project=p", json!({})),
        "decisions" => (
            "",
            database_with(json!({"key": "settled", "run": "r", "project": "p"})),
        ),
        "batches" => (
            "",
            json!({"decisions": [{"question": "A?", "options": ["a", "b"]}, {"question": "B?", "options": ["a", "b"]}]}),
        ),
        "learnings" => ("", json!({"sentence": "Theirs"})),
        "plans" => ("", json!({"goal": "Theirs"})),
        "work" if path == "/v1/work" => ("", json!({"worker": "theirs", "claim": "c1"})),
        "work" => ("", json!({"claim": "c1", "status": 0, "output": ""})),
        "imports" => ("", json!({"request": database(), "answers": ["SQLite"]})),
        "profiles" => (
            "",
            json!({"name": "theirs", "gates": [{"name": "launch", "items": [{"key": "a", "title": "A"}]}]}),
        ),
        "teams" => ("", json!({"name": "more"})),
        "erasures" => ("", json!({"person": "slack:U1"})),
        "tokens" => ("", json!({"role": "ask"})),
        "webhooks" => (
            "",
            json!({"url": "https://theirs.invalid/", "events": ["decision.expired"]}),
        ),
        _ => ("", json!({})),
    }
}

/// Whether the route makes what its path names, if the team has none of that name.
fn makes_its_own(method: &Method, path: &str) -> bool {
    method == Method::PUT || path.ends_with("/imports")
}

#[tokio::test]
async fn no_route_shows_or_changes_anything_of_another_team() {
    let mut w = World::on(Route::SlackHttp).await;
    let ops = two_teams(&mut w).await;
    w.pipeline()
        .put("/v1/sessions/s1", json!({"name": "ada", "task": OURS}))
        .await
        .is(200);
    let (before, document) = (
        all_of_ours(&w).await,
        w.with_token("").get("/openapi.json").await.is(200),
    );
    let paths = document["paths"]
        .as_object()
        .unwrap()
        .iter()
        .filter(|(path, _)| path.starts_with("/v1"));
    let mut routes: Vec<(&String, Method)> = paths
        .flat_map(|(path, methods)| {
            methods
                .as_object()
                .unwrap()
                .keys()
                .map(move |it| (path, it.to_uppercase().parse().unwrap()))
        })
        .collect();
    assert!(routes.len() > 50);
    // It reads no team's records, and waits for a model.
    routes.retain(|(path, _)| *path != "/v1/models/trial");
    // Those that may give the other team records of its own come last.
    routes.sort_by_key(|(path, method)| !path.contains('{') || makes_its_own(method, path));
    for (path, method) in routes {
        let names: &[&str] = match path.split('/').nth(2).unwrap() {
            "decisions" => &["D-1", "D-2", "D-3"],
            "batches" => &["B-4"],
            "plans" => &["P-1"],
            "learnings" => &["L-1"],
            "agents" => &["ada"],
            "runs" => &["r"],
            "projects" => &["p"],
            "teams" => &["default"],
            "tokens" => &["1", "2"],
            _ => &["1"],
        };
        let ((query, body), is_ours) = (
            valid(&method, path),
            path.contains('{') && !makes_its_own(&method, path),
        );
        for name in if is_ours { names } else { &names[..1] } {
            let path = path.replace("{id}", name).replace("{name}", name) + query;
            let body = if method == Method::GET {
                String::new()
            } else {
                body.to_string()
            };
            let reply = ops.send(method.clone(), &path, body.clone()).await;
            lacks(&reply.body.to_string(), OURS);
            let expected: &[u16] = if is_ours {
                &[404]
            } else if method == Method::POST && path == "/v1/teams" {
                &[403]
            } else {
                &[200, 201]
            };
            assert!(
                expected.contains(&reply.status),
                "{method} {path}: {}",
                reply.body
            );
            ops.clone()
                .in_team("default")
                .send(method.clone(), &path, body.clone())
                .await
                .refused(403, "forbidden");
            w.with_token("")
                .send(method.clone(), &path, body)
                .await
                .refused(401, "unauthorized");
        }
    }
    assert_eq!(all_of_ours(&w).await, before);
    w.finish().await;
}

/// Each form of button id, aimed at the default team's records.
async fn every_button(w: &World) -> Vec<String> {
    let mut db = w.db().await;
    let mut all: Vec<String> = [
        "pending:0",
        "log:0:database",
        "learnings:0",
        "judge:default:L-1:false",
    ]
    .map(String::from)
    .into();
    for target in db
        .texts("SELECT 'D-' || number || ':1:' || tag FROM decisions WHERE number <= 3")
        .await
    {
        let actions = "1 custom discuss defaults overrule all approve changes edit done reject revoke open rule- rule-team";
        all.extend(
            actions
                .split(' ')
                .map(|action| format!("{target}:{action}")),
        );
    }
    let batch = db
        .texts("SELECT tag FROM decisions WHERE number = 4")
        .await
        .remove(0);
    all.extend(
        ["next", "show:0", "pick:0:1:1", "type", "confirm:1,1"]
            .map(|step| format!("batch:D-4:{batch}:{step}")),
    );
    let digest = db
        .texts("SELECT tag FROM bulletins WHERE content LIKE '{\"digest\"%'")
        .await
        .remove(0);
    all.extend([
        format!("accept:{digest}:"),
        format!("digest:{digest}:decided:0"),
    ]);
    let plan: Value = serde_json::from_str(&db.texts("SELECT plan FROM plans").await[0]).unwrap();
    all.extend(
        MOVES
            .split(' ')
            .map(|step| format!("plan:P-1:{}:{step}", text(&plan["tag"]))),
    );
    all
}

const MOVES: &str = "summary reply source retry restart restart:0 settings park resume review index:0 mode:simple first:a park:a reopen:a profile:product \
    profile:product:1 model:0 choose:1:now schedule:1 confirm:1:now";

scenario! {
    async fn no_button_shows_or_changes_anything_of_another_team(w) {
        two_teams(w).await;
        let (before, card) = (all_of_ours(w).await, w.card("D-1").await);
        for button in every_button(w).await {
            // In their own channel, and from a private message, which has no team of its own.
            for channel in [5, DIRECT + 5] {
                w.chat.press(5, &Shown { channel, ..card.clone() }, &button).await;
                let told = w.told(5).await;
                assert!(!told.contains(OURS) && !told.contains("could not be read"), "{button}: {told}");
                // Discord's global limit counts seconds.
                w.clock.advance(1);
            }
        }
        for (id, fields) in [("ask", [("question", "Ours?")]), ("learn", [("sentence", "Ours")]), ("schedule", [("zone", "UTC")])] {
            match id {
                "schedule" => w.chat.press(5, &Shown { channel: 5, ..card.clone() }, "schedule:ops").await,
                command => w.chat.command(5, 5, command, &[]).await,
            }
            let mut form = w.modal().await;
            has(&form.raw.to_string(), &format!("{id}:ops"));
            form.raw = serde_json::from_str(&form.raw.to_string().replace(&format!("{id}:ops"), &format!("{id}:default"))).unwrap();
            w.chat.fill(5, &form, &fields).await;
            has(&w.told(5).await, "no team of that name");
        }
        assert_eq!(all_of_ours(w).await, before);
    }
}
