//! Agents are handed their precedents, through MCP and the hook.

use super::{mcp::Mcp, *};

async fn decided() -> World {
    let w = World::without_chat().await;
    let request = json!({"question": "Which database for the orders service?", "options": ["PostgreSQL", "SQLite"], "project": "shop"});
    w.answer(&w.ask(request).await, "postgresql").await;
    w
}

async fn mcp(w: &World, flags: &str) -> Mcp {
    let script = format!("YOURCALL_PROJECT=shop exec yourcall mcp {flags}");
    Mcp::started_by(w, &script, "codex").await
}

fn storage() -> Value {
    json!({"question": "Storage for order records?", "options": ["Embedded SQLite", "Postgres"]})
}

fn relay(w: &World, flags: &str, use_id: &str, question: &str) -> Running {
    let options = json!([{"label": "Embedded SQLite"}, {"label": "Postgres (Recommended)"}]);
    let input = json!({"questions": [{"question": question, "options": options}]});
    let call = json!({"session_id": "s1", "cwd": "/repo/shop", "tool_name": "AskUserQuestion", "tool_use_id": use_id, "tool_input": input});
    run_hook(w, flags, call)
}

#[tokio::test]
async fn ask_hands_over_the_precedents_once_and_then_takes_same_as_or_asks_on() {
    let w = decided().await;
    let mut agent = mcp(&w, "--precedents").await;
    has(
        json::text(&agent.result(0).await["instructions"]),
        "orders service? → PostgreSQL (D-1)",
    );
    let offer = agent.call(1, "ask", storage()).await;
    for part in [
        "NOT ASKED YET",
        "D-1: “Which database for the orders service?”",
        "answered: PostgreSQL",
    ] {
        has(&offer, part);
    }
    let named = agent
        .call(2, "ask", with(storage(), json!({"same_as": "D-1"})))
        .await;
    has(&named, "ANSWERED. D-2");
    has(
        &named,
        "D-1 asked “Which database for the orders service?” The answer was: PostgreSQL",
    );

    let users = json!({"question": "Which database for the users service?", "request_id": "users"});
    has(&agent.call(3, "ask", users.clone()).await, "NOT ASKED YET");
    let mut restarted = mcp(&w, "--precedents").await;
    has(&restarted.call(1, "ask", users).await, "D-3 is open");
    has(
        &restarted
            .call(2, "ask", json!({"question": "Logo colour?"}))
            .await,
        "D-4 is open",
    );
    has(
        &restarted
            .call(3, "ask", with(storage(), json!({"reversible": false})))
            .await,
        "D-5 is open",
    );
}

#[tokio::test]
async fn without_the_flag_and_for_an_identical_open_question_nothing_is_handed_over() {
    let w = decided().await;
    has(
        &mcp(&w, "").await.call(1, "ask", storage()).await,
        "D-2 is open",
    );
    let mut other = mcp(&w, "--precedents").await;
    has(
        &other
            .call(1, "ask", with(storage(), json!({"session": "other"})))
            .await,
        "D-3 is open",
    );
    assert_eq!(w.decision("D-3").await["shares"], "D-2");
    let _asking = relay(&w, "", "1", "Where are the orders stored? [same as D-1]");
    assert_eq!(w.appears("D-4").await["same_as"], Value::Null);
}

#[tokio::test]
async fn recall_searches_by_wording() {
    let w = decided().await;
    let mut agent = mcp(&w, "").await;
    for (id, arguments) in [
        (1, json!({"question": "database of orders"})),
        (2, json!({"key": "orders_database"})),
    ] {
        agent.begin(id, "recall", arguments).await;
        has(&agent.text(id).await, "answered: PostgreSQL");
    }
}

#[tokio::test]
async fn the_hook_hands_them_over_once_and_reads_the_mark() {
    let w = decided().await;
    let question = "Storage for order records?";
    for _ in 0..2 {
        has(
            &denial(relay(&w, "--precedents", "1", question)).await,
            "D-1: “Which database",
        );
    }
    let marked = format!("{question} [same as D-1]");
    let named = output(relay(&w, "--precedents", "2", &marked)).await;
    has(
        json::text(&named["updatedInput"]["answers"][&marked]),
        "orders service?” The answer was: PostgreSQL",
    );
    assert_eq!(w.decision("D-2").await["question"], question);

    let _asks_on = relay(&w, "--precedents", "3", question);
    assert_eq!(w.appears("D-3").await["state"], "open");
    w.change_team(json!({"rules": ["category:general=owner"]}))
        .await;
    let _raised = relay(
        &w,
        "--precedents",
        "4",
        "Which database holds the orders? [same as D-1]",
    );
    assert_eq!(w.appears("D-4").await["state"], "open");
}

#[tokio::test]
async fn the_hook_says_that_the_deadline_took_the_star_where_the_team_lets_it() {
    let w = World::without_chat().await;
    w.cli(&[
        "team",
        "set",
        "default",
        "--hook-defaults",
        "true",
        "--deadline",
        "5m",
    ])
    .await
    .exits(0);
    let asking = relay(&w, "", "1", "Storage?");
    w.appears("D-1").await;
    w.clock.advance(300);
    let output = output(asking).await;
    assert_eq!(
        output["updatedInput"]["answers"]["Storage?"],
        "Postgres (Recommended)"
    );
    has(
        json::text(&output["additionalContext"]),
        "Nobody answered D-1",
    );
}

#[tokio::test]
async fn an_agent_that_starts_is_told_the_standing_decisions_and_later_their_overrule() {
    let w = decided().await;
    let told = async |event: &str| {
        output(hook(&w, "--watch", event, "Bash", json!({})))
            .await
            .to_string()
    };
    has(
        &told("SessionStart").await,
        "- Which database for the orders service? → PostgreSQL (D-1)",
    );
    w.cli(&["overrule", "D-1", "2"]).await.exits(0);
    has(&told("PreToolUse").await, "OVERRULED");
}

#[tokio::test]
async fn no_deadline_takes_a_hooks_question_that_says_it_cannot_be_undone() {
    let w = World::without_chat().await;
    w.change_team(json!({"hook_defaults": true})).await;
    let options = json!([{"label": "Drop (Recommended)"}, {"label": "Keep"}]);
    let question =
        json!({"question": "Drop the table? This cannot be undone.", "options": options});
    let _asking = hook(
        &w,
        "",
        "PreToolUse",
        "AskUserQuestion",
        json!({"questions": [question]}),
    );
    let asked = w.appears("D-1").await;
    assert_eq!(
        json!([asked["reversible"], asked["deadline_at"]]),
        json!([false, null])
    );
}
