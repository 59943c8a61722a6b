//! The MCP server, over the real binary's standard input and output.

use crate::support::{terminal::Running, *};

struct Mcp(Running);

impl Mcp {
    async fn start(w: &World) -> Self {
        let mut mcp = Self(w.spawn(&["mcp"]));
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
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

    async fn begin(&mut self, id: u32, tool: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})).await;
    }

    async fn result(&self, id: u32) -> Value {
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

    async fn text(&self, id: u32) -> String {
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
