//! `/mcp`. The official SDK's client is run against it in `outside`.

use super::*;

async fn post(w: &World, headers: &[(&str, &str)], message: Value) -> reqwest::Response {
    let mut request = http()
        .post(format!("{}/mcp", w.url))
        .header("accept", "application/json, text/event-stream");
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    request
        .json(&with(message, json!({"jsonrpc": "2.0", "id": 1})))
        .send()
        .await
        .unwrap()
}

async fn reply_in(response: reqwest::Response) -> Value {
    let body = response.text().await.unwrap();
    let last = body
        .lines()
        .rev()
        .find_map(|line| line.strip_prefix("data: "));
    serde_json::from_str(last.unwrap_or(&body)).expect(&body)
}

/// A request of the 2026-07-28 revision, from a client that declares the tasks extension.
async fn with_tasks(w: &World, method: &str, params: Value) -> Value {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {"extensions": {"io.modelcontextprotocol/tasks": {}}},
    });
    let bearer = format!("Bearer {}", w.token_file("ask"));
    let name = params["name"]
        .as_str()
        .or(params["taskId"].as_str())
        .unwrap()
        .to_owned();
    let headers = [
        ("authorization", bearer.as_str()),
        ("mcp-protocol-version", "2026-07-28"),
        ("mcp-method", method),
        ("mcp-name", &name),
    ];
    reply_in(
        post(
            w,
            &headers,
            json!({"method": method, "params": with(params, json!({"_meta": meta}))}),
        )
        .await,
    )
    .await
}

#[tokio::test]
async fn it_needs_a_token_and_refuses_other_origins() {
    let w = World::without_chat().await;
    let bearer = format!("Bearer {}", w.token_file("ask"));
    let token = ("authorization", bearer.as_str());
    let cases: [(&[(&str, &str)], u16); 7] = [
        (&[], 401),
        (&[("authorization", "Bearer wrong")], 401),
        (&[token], 200),
        (&[token, ("origin", "http://localhost:6274")], 200),
        (&[token, ("origin", "https://elsewhere.example")], 403),
        (&[token, ("origin", "http://localhost.example")], 403),
        (&[token, ("origin", "null")], 403),
    ];
    for (headers, status) in cases {
        assert_eq!(
            post(&w, headers, json!({"method": "tools/list"}))
                .await
                .status(),
            status,
            "{headers:?}"
        );
    }
}

#[tokio::test]
async fn each_connection_is_an_agent_and_outlives_a_restart() {
    let mut w = World::without_chat().await;
    let bearer = format!("Bearer {}", w.token_file("ask"));
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "opencode", "version": "1"}});
    let ask = json!({"method": "tools/call", "params": {"name": "ask", "arguments": database_with(json!({"wait_seconds": 0}))}});
    for id in ["D-1", "D-2"] {
        let greeted = post(
            &w,
            &[("authorization", &bearer)],
            json!({"method": "initialize", "params": hello}),
        )
        .await;
        let session = greeted.headers()["mcp-session-id"]
            .to_str()
            .unwrap()
            .to_owned();
        let headers = [
            ("authorization", bearer.as_str()),
            ("mcp-session-id", &session),
            ("yourcall-project", "shop"),
        ];
        for _ in 0..2 {
            let reply = reply_in(post(&w, &headers, ask.clone()).await).await;
            assert_eq!(reply["result"]["structuredContent"]["id"], id, "{reply}");
            w.restart().await;
        }
    }
    let second = w.decision("D-2").await;
    assert_eq!(
        json!([second["project"], second["shares"], second["branch"]]),
        json!(["shop", "D-1", null])
    );
    has(json::text(&second["agent"]), "opencode-");
}

#[tokio::test]
async fn a_task_works_until_there_is_news_and_cancelling_it_withdraws_the_question() {
    let mut w = World::without_chat().await;
    let ask = json!({"name": "ask", "arguments": database()});
    let task = with_tasks(&w, "tools/call", ask.clone()).await["result"].clone();
    assert_eq!(
        json!([task["resultType"], task["status"]]),
        json!(["task", "working"]),
        "{task}"
    );
    let task = json!({"taskId": task["taskId"]});
    w.restart().await;
    assert_eq!(
        with_tasks(&w, "tasks/get", task.clone()).await["result"]["status"],
        "working"
    );
    w.answer("D-1", "sqlite").await;
    let done = with_tasks(&w, "tasks/get", task).await["result"].clone();
    assert_eq!(
        json!([
            done["status"],
            verdict(&done["result"]["structuredContent"])
        ]),
        json!(["completed", "sqlite person"])
    );

    let offer = with_tasks(&w, "tools/call", ask.clone()).await;
    has(&offer["result"]["content"].to_string(), "NOT ASKED YET");
    let task = json!({"taskId": with_tasks(&w, "tools/call", ask).await["result"]["taskId"]});
    with_tasks(&w, "tasks/cancel", task.clone()).await;
    assert_eq!(w.verdict_of("D-2").await, "cancelled");
    assert_eq!(
        with_tasks(&w, "tasks/get", task).await["result"]["status"],
        "cancelled"
    );
    for unknown in ["D-1.5.1.0", "nothing"] {
        assert_eq!(
            with_tasks(&w, "tasks/get", json!({"taskId": unknown})).await["error"]["code"],
            -32602
        );
    }
}
