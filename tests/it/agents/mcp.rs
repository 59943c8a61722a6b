//! The MCP server, over the real binary's standard input and output.

use super::*;

pub(super) struct Mcp(Running);

impl Mcp {
    async fn start(w: &World) -> Self {
        Self::start_in(w, ".", "test").await
    }

    async fn start_in(w: &World, folder: &str, client: &str) -> Self {
        Self::started_by(
            w,
            &format!("mkdir -p {folder}; cd {folder}; exec yourcall mcp"),
            client,
        )
        .await
    }

    pub(super) async fn started_by(w: &World, script: &str, client: &str) -> Self {
        let mut mcp = Self(w.shell(script));
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": client, "version": "1"}});
        mcp.send(json!({"id": 0, "method": "initialize", "params": hello}))
            .await;
        mcp.result(0).await;
        mcp.send(json!({"method": "notifications/initialized"}))
            .await;
        mcp
    }

    async fn send(&mut self, message: Value) {
        self.0
            .types(&format!("{}\n", with(message, json!({"jsonrpc": "2.0"}))))
            .await;
    }

    pub(super) async fn begin(&mut self, id: u32, tool: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})).await;
    }

    pub(super) async fn call(&mut self, id: u32, tool: &str, arguments: Value) -> String {
        self.begin(id, tool, with(json!({"wait_seconds": 0}), arguments))
            .await;
        self.text(id).await
    }

    pub(super) async fn result(&self, id: u32) -> Value {
        let reply = |line: &str| {
            serde_json::from_str::<Value>(line)
                .ok()
                .filter(|it| it["id"] == id)
        };
        eventually("a reply", async || {
            self.0.says("").await.lines().find_map(reply)
        })
        .await["result"]
            .clone()
    }

    pub(super) async fn text(&self, id: u32) -> String {
        self.result(id).await["content"][0]["text"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

#[tokio::test]
async fn an_agent_asks_is_asked_back_and_gets_its_answer_across_a_restart() {
    let mut w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    mcp.begin(1, "ask", database()).await;
    w.appears("D-1").await;
    mcp.send(json!({"method": "notifications/cancelled", "params": {"requestId": 1}}))
        .await;
    mcp.begin(2, "ask", database_with(json!({"wait_seconds": 0})))
        .await;
    has(
        &mcp.text(2).await,
        "NOT ANSWERED. D-1 is open. This is not consent",
    );

    mcp.begin(3, "wait", json!({"id": "D-1"})).await;
    w.admin()
        .post("/v1/decisions/D-1/discuss", json!({"text": "How big?"}))
        .await
        .is(200);
    has(&mcp.text(3).await, "A person asks you: How big?");
    mcp.begin(4, "reply", json!({"id": "D-1", "text": "Small"}))
        .await;
    has(&mcp.text(4).await, "NOT ANSWERED");
    mcp.begin(5, "wait", json!({"id": "D-1"})).await;
    w.restart().await;
    w.answer("D-1", "sqlite").await;
    assert_eq!(
        verdict(&mcp.result(5).await["structuredContent"]),
        "sqlite person"
    );

    mcp.begin(
        6,
        "report_outcome",
        json!({"id": "D-1", "result": "failed", "detail": "No driver"}),
    )
    .await;
    has(&mcp.text(6).await, "NOT ANSWERED");
    mcp.begin(7, "ask", json!({"question": "Which?", "opitons": []}))
        .await;
    has(&mcp.text(7).await, "FAILED, which is no answer: opitons");
    mcp.begin(8, "answer", json!({"id": "D-1", "option": "sqlite"}))
        .await;
    assert_eq!(mcp.result(8).await, Value::Null);
    mcp.0.end().await.exits(0);
    assert_eq!(verdict(&w.decision("D-1").await), "open");
    w.finish().await;
}

#[tokio::test]
async fn recall_and_the_permission_prompt_speak_for_people() {
    let w = World::on(Route::SlackHttp).await;
    w.answer(
        &w.ask(database_with(json!({"key": "db", "project": "shop"})))
            .await,
        "sqlite",
    )
    .await;
    w.admin()
        .post("/v1/learnings", json!({"sentence": "Keep it small"}))
        .await
        .is(201);
    let mut mcp = Mcp::start(&w).await;
    for (id, project, knows) in [(1, "shop", true), (2, "blog", false)] {
        mcp.begin(id, "recall", json!({"project": project})).await;
        let said = mcp.text(id).await;
        assert!(
            said.contains("Which database? → SQLite") == knows
                && said.contains("not an answer (L-1"),
            "{said}"
        );
    }
    mcp.begin(
        3,
        "permission_prompt",
        json!({"tool_name": "Bash", "input": {"command": "make"}, "tool_use_id": "t1"}),
    )
    .await;
    w.click(1, &w.nth_saying(1, "command: make", 1).await, "Approve")
        .await;
    w.told(1).await;
    assert_eq!(
        mcp.text(3).await,
        r#"{"behavior":"allow","updatedInput":{"command":"make"}}"#
    );
    w.finish().await;
}

#[tokio::test]
async fn a_batch_is_asked_once_and_answered_together() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    let decisions = json!([database(), {"question": "Which queue?", "options": ["Kafka", "NATS"]}]);
    mcp.begin(
        1,
        "ask_batch",
        json!({"decisions": decisions, "wait_seconds": 0}),
    )
    .await;
    has(&mcp.text(1).await, "NOT ANSWERED. D-2 is open");
    mcp.begin(2, "ask_batch", json!({"decisions": decisions}))
        .await;
    w.admin()
        .post("/v1/batches/B-1/answer", json!({"answers": "2, 1"}))
        .await
        .is(200);
    has(&mcp.text(2).await, "SQLite\nANSWERED. D-2");
    w.finish().await;
}

#[tokio::test]
async fn an_answer_for_one_repository_does_not_settle_another() {
    let w = World::without_chat().await;
    w.shell("git init -q shop; git init -q billing")
        .end()
        .await
        .exits(0);
    let request = database_with(json!({"key": "database_engine"}));
    Mcp::start_in(&w, "shop", "test")
        .await
        .call(1, "ask", request.clone())
        .await;
    w.answer("D-1", "sqlite").await;
    for (folder, expected) in [("billing", "NOT ANSWERED"), ("shop/src", "(memory)")] {
        has(
            &Mcp::start_in(&w, folder, "test")
                .await
                .call(1, "ask", request.clone())
                .await,
            expected,
        );
    }
}

#[tokio::test]
async fn after_a_restart_the_same_call_finds_its_card_and_its_answer() {
    let w = World::without_chat().await;
    let named = json!({"question": "Which day?", "request_id": "day"});
    let mut first = Mcp::start(&w).await;
    first.call(1, "ask", database()).await;
    first.call(2, "ask", named.clone()).await;
    first.0.signal("KILL").await;
    w.answer("D-1", "sqlite").await;
    let mut second = Mcp::start(&w).await;
    assert!(
        second
            .call(1, "ask", database())
            .await
            .starts_with("ANSWERED. D-1")
    );
    has(&second.call(2, "ask", named.clone()).await, "D-2 is open");
    has(
        &second
            .call(3, "ask", with(named, json!({"session": "another"})))
            .await,
        "D-2 is open",
    );
    has(&second.call(4, "ask", database()).await, "D-3");
}

#[tokio::test]
async fn sloppy_calls_are_taken_and_refusals_say_how_to_mend_them() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start_in(&w, ".", "codex-mcp-client").await;
    let long = format!("{}Which port?", "We ship daily. ".repeat(46));
    let sloppy = json!({"question": long, "options": "[\"Kiel\", \"Hull\"]", "wait_seconds": "0", "deadline": "", "recommendation": "Hull"});
    has(&mcp.call(1, "ask", sloppy).await, "D-1 is open");
    let stored = w.decision("D-1").await;
    assert_eq!(
        json!([
            stored["question"],
            stored["context"],
            stored["recommendation"]["option"]
        ]),
        json!(["Which port?", long, "hull"])
    );
    let shown_to_the_model = mcp.result(1).await["structuredContent"].to_string();
    assert!(shown_to_the_model.len() < 300, "{shown_to_the_model}");

    let refused = [
        (
            json!({"question": "Which?", "options": "Kiel or Hull"}),
            "options",
        ),
        (
            json!({"question": "Which?", "wait_seconds": "a while"}),
            "from 0 to 3600",
        ),
        (
            json!({"question": "Which?", "deadline": "soon"}),
            "deadline",
        ),
        (json!({"options": ["Kiel", "Hull"]}), "question"),
    ];
    for (id, (arguments, cause)) in (2..).zip(refused) {
        let said = mcp.call(id, "ask", arguments).await;
        has(&said, cause);
        has(&said, r#"A call that works: {"question":"#);
    }
}

#[tokio::test]
async fn options_with_the_same_label_go_back_with_their_number() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    let options = json!([{"label": "Cache", "description": "In memory"}, {"label": "Cache", "description": "On disk"}]);
    has(
        &mcp.call(1, "ask", json!({"question": "Which?", "options": options}))
            .await,
        "D-1 is open",
    );
    w.cli(&["answer", "D-1", "2"]).await.exits(0);
    has(
        &mcp.call(2, "wait", json!({"id": "D-1"})).await,
        "Cache (option 2)",
    );
}

#[tokio::test]
async fn an_overrule_comes_with_the_next_result_once() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    mcp.call(1, "ask", database()).await;
    w.answer("D-1", "sqlite").await;
    mcp.call(2, "wait", json!({"id": "D-1"})).await;
    w.cli(&["overrule", "D-1", "1", "--note", "It must scale"])
        .await
        .exits(0);
    has(
        &mcp.call(3, "recall", json!({})).await,
        "Their note: It must scale",
    );
    lacks(&mcp.call(4, "recall", json!({})).await, "OVERRULED");
    has(
        &mcp.call(5, "wait", json!({"id": "D-1"})).await,
        "OVERRULES the earlier answer",
    );
}

#[tokio::test]
async fn the_permission_tool_lets_our_own_tools_through() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    let said = mcp
        .call(
            1,
            "permission_prompt",
            json!({"tool_name": "mcp__yourcall__wait", "input": {"id": ""}}),
        )
        .await;
    assert_eq!(said, r#"{"behavior":"allow","updatedInput":{"id":""}}"#);
    w.admin().get("/v1/decisions/D-1").await.is(404);
}

#[tokio::test]
async fn the_tools_are_listed_with_plain_schemas_and_annotations() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    mcp.send(json!({"id": 1, "method": "tools/list"})).await;
    insta::assert_json_snapshot!(mcp.result(1).await["tools"]);
}

#[tokio::test]
async fn an_answer_that_was_recalled_and_then_overruled_is_corrected() {
    let w = World::without_chat().await;
    w.answer(&w.ask(database_with(json!({"key": "db"}))).await, "sqlite")
        .await;
    let mut mcp = Mcp::start(&w).await;
    mcp.begin(1, "recall", json!({})).await;
    has(&mcp.text(1).await, "SQLite");
    w.cli(&["overrule", "D-1", "1"]).await.exits(0);
    has(
        &mcp.call(2, "ask", json!({"question": "Which day?"})).await,
        "OVERRULED",
    );
}

#[tokio::test]
async fn an_uncollected_yes_does_not_answer_a_later_bare_question() {
    let w = World::without_chat().await;
    let mut mcp = Mcp::start(&w).await;
    let bare = json!({"question": "Proceed?", "options": ["Yes", "No"]});
    mcp.call(
        1,
        "ask",
        with(bare.clone(), json!({"lead_in": "I will run the tests."})),
    )
    .await;
    w.answer("D-1", "yes").await;
    has(&mcp.call(2, "ask", bare).await, "D-2 is open");
}
