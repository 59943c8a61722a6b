//! Approvals of text that holds a secret, or characters that cannot be seen.

use super::*;

fn tests_with(password: &str) -> String {
    format!("DATABASE_URL=postgres://app:{password}@localhost/test ./run-tests.sh")
}

scenario! {
    async fn a_secret_is_masked_and_the_approval_is_bound_to_the_original(w) {
        let approve = |password: &str| w.spawn(&["approve", "Run it?", "--context", &tests_with(password), "--no-wait"]);
        approve("hunter2").end().await.exits(75);
        let card = w.card_saying("D-1", "may be a secret").await;
        has(&card.text, &tests_with("[masked]"));
        w.click_for_reply(1, &card, "Approve").await;
        approve("hunter2").end().await.exits(0);
        approve("production").end().await.exits(75);

        // What anyone could work out from a guess at the password is not stored.
        let unsent = w.cli(&["approve", "Run it?", "--context", &tests_with("hunter2"), "--dry-run"]).await;
        let unsent: Value = serde_json::from_str(unsent.exits(0)).unwrap();
        w.ask(deploy(json!({"attachments": [w.upload("env.txt", &tests_with("hunter2")).await]}))).await;
        let card = w.card_saying("D-3", "in the thread.").await;
        has(&card.text, "may be a secret");
        assert_eq!(w.files_under(&card)[0].1, tests_with("[masked]").into_bytes());
        for secret in ["hunter2", json::text(&unsent["decisions"][0]["seal"])] {
            lacks(&w.stored().await, secret);
        }
    }
}

scenario! {
    async fn code_is_left_alone_and_invisible_characters_are_shown(w) {
        let code = "token = base64.b64encode(raw)\nsessionToken: varchar(255)";
        let (_, card) = w.posted(deploy(json!({"context": code}))).await;
        has(&card.text, code);
        lacks(&card.text, "secret");
        let (_, card) = w.posted(deploy(json!({"context": "ls \u{202e}txt.exe\u{200b}"}))).await;
        has(&card.text, "ls ⟨U+202E⟩txt.exe⟨U+200B⟩");
        has(&card.text, "would be invisible");
    }
}

#[tokio::test]
async fn a_masked_command_is_neither_edited_nor_allowed_in_advance() {
    let w = World::on(Route::SlackHttp).await;
    let tool = json!({"name": "Bash", "command": tests_with("app")});
    let request = json!({"kind": "approval", "question": "Run it?", "context": tests_with("app"), "run": "r", "amendable": true, "tool": tool});
    let (_, card) = w.posted(request).await;
    assert_eq!(
        card.labels()[..3],
        ["Approve", "Request changes", "Edit directly, then recheck"]
    );
    w.finish().await;
}

#[tokio::test]
async fn a_plan_in_a_choice_keeps_its_signs_and_two_files_need_two_names() {
    let w = World::on(Route::DiscordHttp).await;
    let plan = "  + create\n  - destroy\n\nPlan: 1 to add, 0 to change, 1 to destroy.";
    let (_, card) = w
        .posted(json!({"question": "When?", "context": plan}))
        .await;
    assert_eq!(card.text.matches("1 to destroy").count(), 2);
    has(&card.text, "  - destroy");
    let files = [
        w.upload("plan.txt", "a").await,
        w.upload("plan.txt", "b").await,
    ];
    let refusal = w
        .pipeline()
        .post("/v1/decisions", deploy(json!({"attachments": files})))
        .await
        .is(422);
    has(&refusal.to_string(), "two files are named plan.txt");
    w.finish().await;
}
