//! The commands on each integration's page, run as they stand.

use crate::support::*;

pub fn commands(page: &str) -> String {
    let text =
        std::fs::read_to_string(format!("{}/docs/{page}.md", env!("CARGO_MANIFEST_DIR"))).unwrap();
    text.split("```sh\n")
        .skip(1)
        .map(|block| block.split_once("```").unwrap().0)
        .collect()
}

/// Runs the page while an owner takes the first option of whatever it asks, and returns what it printed.
async fn follow(page: &str) -> (World, String) {
    let w = World::without_chat().await;
    let owner = async {
        loop {
            for open in w.admin().get("/v1/decisions?state=open").await.is(200)["decisions"]
                .as_array()
                .unwrap()
            {
                let answer = open["options"][0]
                    .get("id")
                    .map_or(json!({"custom": "Stripe"}), |id| json!({"option": id}));
                w.admin()
                    .post(
                        &format!("/v1/decisions/{}/answer", open["id"].as_str().unwrap()),
                        answer,
                    )
                    .await;
            }
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
        }
    };
    let ended = tokio::select! { ended = w.shell(&commands(page)).end() => ended, () = owner => unreachable!() };
    let printed = ended.exits(0).to_owned();
    (w, printed)
}

#[tokio::test]
async fn precedents() {
    has(
        &follow("precedents").await.1,
        "orders service?” The answer was: PostgreSQL",
    );
}

#[tokio::test]
async fn parking() {
    has(&follow("parking").await.1, "releasing 1.4.0 as Canary");
}

#[tokio::test]
async fn prompts() {
    let (_, printed) = follow("prompts").await;
    has(&printed, r#""option": "signed_cookies""#);
    assert!(printed.ends_with("\nRedis\n"));
}

#[tokio::test]
async fn sniper() {
    let (w, printed) = follow("sniper").await;
    has(
        &w.read(".sniper/artifacts/SNPR-20270115-a1b2/decisions.yaml"),
        "D-design-001",
    );
    has(
        &printed,
        "recommendation_overridden: 1\n  escape_hatch_used: 0\n  override_success_rate: null",
    );
}

#[tokio::test]
async fn rstack() {
    let (w, printed) = follow("rstack").await;
    assert!(printed.ends_with("\nSQLite\nJira\nJira\n"), "{printed}");
    has(&w.read("contract.json"), r#""ticketing_platform": "jira""#);
    assert_eq!(
        w.decision("D-4").await["question"],
        "Which payment provider?"
    );
}

#[tokio::test]
async fn mcp() {
    has(&follow("mcp").await.1, r#""protocolVersion":"2025-11-25""#);
}

#[tokio::test]
async fn claude_code() {
    let (w, printed) = follow("claude-code").await;
    has(
        &printed,
        r#""answers":{"Which database?":"SQLite (Recommended)"}"#,
    );
    has(&w.read(".claude/settings.json"), "--approve Bash");
}

#[tokio::test]
async fn github_actions() {
    assert!(follow("github-actions").await.1.starts_with("yc_ask_"));
}

#[tokio::test]
async fn audit() {
    has(
        &follow("audit").await.0.read("decisions.csv"),
        "D-1,1,resolved,choice,Which database?,PostgreSQL,person",
    );
}

#[tokio::test]
async fn attachments() {
    has(
        &follow("attachments").await.1,
        "destroy aws_db_instance.orders",
    );
}
