//! The Claude Code hook, against its documented contract.

use super::*;

fn questions() -> Value {
    json!({"extra": 1, "questions": [
        {"question": "Which database?", "header": "DB", "options": [{"label": "SQLite (Recommended)", "description": "One file"}, {"label": "Postgres"}]},
        {"question": "Which checks?", "multiSelect": true, "options": [{"label": "Lint"}, {"label": "Types"}, {"label": "Tests"}]},
        {"question": "Which name?", "options": [{"label": "Shop"}, {"label": "Store"}]},
    ]})
}

scenario! {
    async fn questions_are_relayed_in_one_thread_and_never_default(w) {
        w.pipeline().put("/v1/runs/claude-s1", json!({"mode": "express"})).await.is(200);
        let asking = hook(w, "", "PreToolUse", "AskUserQuestion", questions());
        w.appears("D-3").await;
        w.delivery_is("D-3", "delivered").await;
        let root = w.nth_saying(1, "asks in this thread", 1).await;
        assert_eq!(w.saying(1, "").iter().filter(|it| it.thread.is_none()).count(), 1);
        let first = w.in_thread(&root, "Which database?").await;
        assert_eq!((first.labels()[0], &w.decision("D-1").await["deadline_at"]), ("★ 1. SQLite", &Value::Null));
        w.restart().await;
        w.chat.submit(1, &w.open_form(1, &first).await, "It is small", Some(1)).await;
        w.chat.fill(2, &w.open_form(2, &w.in_thread(&root, "Which checks?").await).await, &[("option", "1, 3")]).await;
        w.chat.submit(1, &w.open_form(1, &w.in_thread(&root, "Which name?").await).await, "Bazaar", None).await;
        let answers = json!({"Which database?": "SQLite (Recommended)", "Which checks?": "Lint, Tests", "Which name?": "Bazaar"});
        let output = output(asking).await;
        assert_eq!(output["permissionDecision"], "allow");
        assert_eq!(output["updatedInput"], with(questions(), json!({"answers": answers, "annotations": {"Which database?": {"notes": "It is small"}}})));
        assert_eq!(w.in_thread(&root, "Bazaar").await.labels(), ["Change…"]);

        w.chat.delete(&root).await;
        w.posted(database_with(json!({"run": "claude-s1", "thread": true, "authority": "owner"}))).await;
    }
}

scenario! {
    async fn an_approval_counts_for_one_use_of_a_tool_that_was_opted_in(w) {
        let command = json!({"command": "rm -rf build"});
        assert_eq!(hook(w, "--approve Edit", "PermissionRequest", "Bash", command.clone()).end().await.exits(0), "");
        for (id, button, behavior) in [("D-1", "Approve", "allow"), ("D-2", "Reject", "deny")] {
            let asking = hook(w, "--approve Edit,Bash", "PermissionRequest", "Bash", command.clone());
            let card = w.nth_saying(1, &format!("{id} · project shop"), 1).await;
            has(&card.text, "command: rm -rf build");
            w.click(1, &card, button).await;
            w.told(1).await;
            assert_eq!(output(asking).await["decision"]["behavior"], behavior);
        }
        let planning = hook(w, "--approve ExitPlanMode", "PreToolUse", "ExitPlanMode", json!({"plan": "Step.\n".repeat(1_300)}));
        let card = w.nth_saying(1, "D-3 · project shop", 1).await;
        let root = w.nth_saying(1, "asks in this thread", 1).await;
        w.in_thread(&root, "The whole text, part 1").await;
        w.click(1, &card, "Request changes").await;
        w.chat.fill(1, &w.modal().await, &[("what", "Fewer steps"), ("why", "Too long")]).await;
        w.told(1).await;
        has(&denial(planning).await, "Fewer steps");
    }
}

#[tokio::test]
async fn the_hook_denies_with_a_reason_and_withdraws_its_cards() {
    let mut w = World::without_chat().await;
    let ask = |w: &World, flags: &str| {
        hook(
            w,
            flags,
            "PreToolUse",
            "AskUserQuestion",
            json!({"questions": [questions()["questions"][0]]}),
        )
    };
    has(
        &denial(ask(&w, "--wait 1s")).await,
        "D-1 got no answer in time. That is not consent",
    );
    let asking = ask(&w, "");
    w.appears("D-2").await;
    w.admin()
        .post("/v1/decisions/D-2/discuss", json!({"text": "How big?"}))
        .await
        .is(200);
    has(&denial(asking).await, "a person asks: How big?");
    assert_eq!(
        [w.verdict_of("D-1").await, w.verdict_of("D-2").await],
        ["cancelled", "open"]
    );
    has(
        &denial(hook(
            &w,
            "--approve ExitPlanMode",
            "PreToolUse",
            "ExitPlanMode",
            json!({"plan": " "}),
        ))
        .await,
        "no plan",
    );
    has(
        &denial(w.shell("echo '{' | yourcall hook claude-code")).await,
        "not JSON",
    );
    w.stop().await;
    has(
        &denial(ask(&w, "--wait 1s")).await,
        "cannot reach the server",
    );
}

#[tokio::test]
async fn questions_and_options_with_the_same_words_go_back_apart() {
    let w = World::without_chat().await;
    let options = json!([{"label": "Cache", "description": "In memory"}, {"label": "Cache", "description": "On disk"}, {"label": "⭐ None"}]);
    let question = json!({"question": "Which one?", "options": options});
    let asking = hook(
        &w,
        "",
        "PreToolUse",
        "AskUserQuestion",
        json!({"questions": [question, question]}),
    );
    assert_eq!(w.appears("D-2").await["recommendation"]["option"], "3");
    w.answer("D-1", "2").await;
    w.answer("D-2", "3").await;
    let answers = json!({"Which one? (question 1)": "Cache (option 2)", "Which one? (question 2)": "⭐ None"});
    assert_eq!(output(asking).await["updatedInput"]["answers"], answers);
}

#[tokio::test]
async fn the_project_is_the_repository_from_any_subfolder_or_worktree() {
    let w = World::without_chat().await;
    let script = "git init -q -b trunk shop; cd shop; mkdir src
        git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m First
        git worktree add -q -b fix ../elsewhere";
    w.shell(script).end().await.exits(0);
    for (id, folder, branch) in [
        ("D-1", "shop", "trunk"),
        ("D-2", "shop/src", "trunk"),
        ("D-3", "elsewhere", "fix"),
    ] {
        let call = json!({"session_id": id, "cwd": w.file(folder), "tool_name": "Bash", "tool_input": {"command": id}});
        let _asking = run_hook(&w, "--approve Bash", call);
        let decision = w.appears(id).await;
        assert_eq!(
            json!([decision["project"], decision["branch"]]),
            json!(["shop", branch]),
            "{folder}"
        );
    }
}

#[tokio::test]
async fn a_watching_hook_never_holds_an_agent_up() {
    let mut w = World::without_chat().await;
    w.stop().await;
    for event in [
        "SessionStart",
        "UserPromptSubmit",
        "PreToolUse",
        "PostToolUse",
        "Stop",
        "SessionEnd",
        "Unknown",
    ] {
        assert_eq!(
            hook(&w, "--watch", event, "Bash", json!({}))
                .end()
                .await
                .exits(0),
            "",
            "{event}"
        );
    }
    assert_eq!(
        w.shell("echo '{' | yourcall hook claude-code --watch")
            .end()
            .await
            .exits(0),
        ""
    );
}

#[tokio::test]
async fn a_hook_whose_agent_was_killed_leaves_the_answer_for_the_resumed_one() {
    let w = World::without_chat().await;
    let call = json!({"session_id": "s1", "cwd": "/repo/shop", "tool_name": "AskUserQuestion", "tool_input": {"questions": [questions()["questions"][0]]}});
    let agent = w.shell(&format!(
        "yourcall hook claude-code >/dev/null 2>&1 <<'END'\n{call}\nEND\ntrue"
    ));
    w.appears("D-1").await;
    agent.signal("KILL").await;
    eventually("the agent to have gone", async || {
        (w.decision("D-1").await["agent_gone"] == true).then_some(())
    })
    .await;
    w.answer("D-1", "2").await;
    let resumed = output(hook(&w, "--watch", "SessionStart", "", json!({}))).await;
    has(
        json::text(&resumed["additionalContext"]),
        "“Which database?”: Postgres",
    );
}

#[tokio::test]
async fn an_answer_that_the_agent_has_not_come_for_reaches_it_once_at_a_tool_call() {
    let w = World::without_chat().await;
    w.answer(&w.ask(question("s1", "Ready.")).await, "no").await;
    let next_call = || hook(&w, "--watch", "PreToolUse", "Bash", json!({}));
    has(
        json::text(&output(next_call()).await["additionalContext"]),
        "answered D-1, “Proceed?”: No",
    );
    assert_eq!(next_call().end().await.exits(0), "");
}
