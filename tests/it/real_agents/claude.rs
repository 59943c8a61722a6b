//! Headless Claude Code.

use super::*;

const ASK: &str = "mcp__yourcall__ask";
const PERMISSION_TOOL: &str = "--permission-prompt-tool mcp__yourcall__permission_prompt";

async fn set_up(flags: &str) -> (World, Desk) {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    desk.run(&format!("yourcall init claude-code {flags}"))
        .await;
    (w, desk)
}

fn command(line: &str) -> Value {
    json!({"command": line, "description": "Make the file"})
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn after_init_it_asks_by_name_replies_and_hears_overrules_and_messages() {
    let (w, desk) = set_up("").await;
    let claude = desk.claude("");
    desk.turn()
        .await
        .uses("", "Bash", json!({"command": "cd src"}));
    let sloppy = json!({"question": "Which port?", "options": "[\"Kiel\", \"Hull\"]", "wait_seconds": "600", "deadline": ""});
    desk.turn().await.uses("Both ports have room.", ASK, sloppy);
    let card = w.card("D-1").await;
    let agent = only_agent_is(&w, "waiting").await;
    let name = json::text(&agent["name"]);
    for part in ["Both ports have room.", "project shop", "trunk", TASK, name] {
        has(&card.text, part);
    }

    w.admin()
        .post("/v1/decisions/D-1/discuss", json!({"text": "How far?"}))
        .await
        .is(200);
    let reply = json!({"id": "D-1", "text": "Two days."});
    desk.hears("How far?")
        .await
        .uses("", "mcp__yourcall__reply", reply);
    w.in_thread(&card, "Two days.").await;
    desk.hears("NOT ANSWERED")
        .await
        .uses("", "mcp__yourcall__wait", json!({"id": "D-1"}));
    w.click(1, &card, "1. Kiel").await;
    let turn = desk.hears("ANSWERED. D-1").await;
    lacks(&turn.news(), "created_at");

    let overrule = json!({"option": "hull", "note": "Kiel is shut"});
    w.admin()
        .post("/v1/decisions/D-1/overrule", overrule)
        .await
        .is(200);
    w.card_saying("D-1", "has not been told yet").await;
    turn.uses("", "Bash", json!({"command": "ls"}));
    let turn = desk.hears("Kiel is shut").await;
    w.card_saying("D-1", "has been told").await;

    w.cli(&["agents", "message", name, "Mind the tests"])
        .await
        .exits(0);
    turn.says("Done.");
    let turn = desk.hears("Mind the tests").await;
    lacks(&turn.news(), "Kiel is shut");
    turn.says("I will.");
    claude.end().await.exits(0);
    only_agent_is(&w, "finished").await;
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn the_hook_and_the_permission_tool_make_one_card_and_a_rule_covers_the_run() {
    let (w, desk) = set_up("--approve Bash").await;
    let claude = desk.claude(PERMISSION_TOOL);
    desk.turn()
        .await
        .uses("", "mcp__yourcall__recall", json!({}));
    desk.hears("Nothing is remembered").await.uses(
        "It needs a tag.",
        "Bash",
        command("git config a.b one"),
    );
    let card = w.nth_saying(1, "command: git config a.b one", 1).await;
    has(&card.text, "It needs a tag.");
    has(&card.text, "any single command that starts with");
    w.click(1, &card, "Allow for this run").await;
    w.told(1).await;
    desk.turn()
        .await
        .uses("", "Bash", command("git config a.c two"));
    desk.turn().await.uses("", "Bash", command("touch other"));
    let card = w.nth_saying(1, "command: touch other", 1).await;
    w.click(1, &card, "Reject").await;
    w.told(1).await;
    desk.hears("Not approved").await.says("Done.");
    claude.end().await.exits(0);

    assert_eq!(
        desk.run("git config a.b; git config a.c").await,
        "one\ntwo\n"
    );
    assert!(!desk.has_file("other"));
    assert_eq!(w.decision("D-2").await["resolution"]["source"], "standing");
    assert_eq!(decision_count(&w).await, 3);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn its_own_question_is_discussed_and_answered_on_one_card() {
    let (w, desk) = set_up("").await;
    let claude = desk.claude(PERMISSION_TOOL);
    desk.turn()
        .await
        .uses("Both have room.", "AskUserQuestion", own_question());
    let card = w.nth_saying(1, "Which port?", 1).await;
    has(&card.text, "Shipping");
    w.admin()
        .post("/v1/decisions/D-1/discuss", json!({"text": "How far?"}))
        .await
        .is(200);
    desk.hears("How far?")
        .await
        .uses("Two days by sea.", "AskUserQuestion", own_question());
    w.nth_saying(1, "Two days by sea.", 1).await;
    w.click(1, &card, "2. Hull").await;
    desk.hears("\"Hull\"").await.says("Done.");
    claude.end().await.exits(0);
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn killed_and_resumed_it_finds_its_question_and_its_approval_is_withdrawn() {
    let (w, desk) = set_up("--approve Bash").await;
    let session = "5d1c2f0e-7b0a-4c57-9a57-3f1e8a6b9c10";
    let resume = format!("--resume {session} {PERMISSION_TOOL}");
    let claude = desk.claude(&format!("--session-id {session}"));
    desk.turn().await.uses("Both have room.", ASK, port());
    w.card("D-1").await;
    claude.signal("KILL").await;
    w.card_saying("D-1", "has gone").await;
    only_agent_is(&w, "gone").await;

    let claude = desk.claude(&resume);
    desk.turn().await.uses("Both have room.", ASK, port());
    only_agent_is(&w, "waiting").await;
    w.click(1, &w.card("D-1").await, "1. Kiel").await;
    desk.hears("ANSWERED. D-1")
        .await
        .uses("One more thing.", "AskUserQuestion", own_question());
    desk.hears("Nobody has been asked yet").await.uses(
        "One more thing.",
        "AskUserQuestion",
        own_question(),
    );
    let card = w.nth_saying(1, "One more thing.", 1).await;
    claude.signal("KILL").await;
    only_agent_is(&w, "gone").await;

    let claude = desk.claude(&resume);
    desk.turn()
        .await
        .uses("One more thing.", "AskUserQuestion", own_question());
    only_agent_is(&w, "waiting").await;
    w.click(1, &card, "2. Hull").await;
    desk.hears("\"Hull\"")
        .await
        .uses("", "Bash", command("touch made"));
    w.nth_saying(1, "command: touch made", 1).await;
    claude.signal("KILL").await;
    w.nth_saying(1, "Withdrawn, as its agent has gone", 1).await;
    assert_eq!(decision_count(&w).await, 3);
    assert!(!desk.has_file("made"));
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn with_the_flag_a_closing_question_becomes_a_card() {
    let (w, desk) = set_up("--relay-turns").await;
    let claude = desk.claude("");
    desk.turn()
        .await
        .says("The tests pass. Where shall I push?\n\n1. To trunk\n2. To a branch");
    let card = w.nth_saying(1, "Where shall I push?", 1).await;
    has(&card.text, "The tests pass.");
    w.click(1, &card, "2. To a branch").await;
    desk.hears("(D-1): To a branch").await.says("Pushed.");
    has(claude.end().await.exits(0), "Pushed.");
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn a_plan_that_is_missing_is_not_put_up_for_approval() {
    let (w, desk) = set_up("--approve ExitPlanMode").await;
    let claude = desk.claude(&format!("--permission-mode plan {PERMISSION_TOOL}"));
    let turn = desk.turn().await;
    let news = turn.news();
    let plan_file = news
        .split_whitespace()
        .find(|word| word.contains("/plans/"))
        .unwrap();
    turn.uses("", "ExitPlanMode", json!({}));
    desk.hears("no plan").await.uses(
        "",
        "Write",
        json!({"file_path": plan_file, "content": "Move the cart."}),
    );
    desk.turn().await.uses("", "ExitPlanMode", json!({}));
    w.click(1, &w.nth_saying(1, "Move the cart.", 1).await, "Approve")
        .await;
    w.told(1).await;
    desk.hears("approved").await.says("Done.");
    claude.end().await.exits(0);
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn the_first_releases_settings_still_relay() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    w.write(
        "shop/.claude/settings.json",
        &crate::agents::released_settings().to_string(),
    );
    w.write(
        "shop/.mcp.json",
        r#"{"mcpServers": {"yourcall": {"command": "yourcall", "args": ["mcp"]}}}"#,
    );
    let claude = desk.claude(PERMISSION_TOOL);
    desk.turn()
        .await
        .uses("", "AskUserQuestion", own_question());
    w.click(1, &w.nth_saying(1, "Which port?", 1).await, "2. Hull")
        .await;
    desk.hears("\"Hull\"")
        .await
        .uses("", "mcp__yourcall__wait", json!({"id": "D-1"}));
    desk.hears("ANSWERED")
        .await
        .uses("", "Bash", command("touch made"));
    w.click(
        1,
        &w.nth_saying(1, "command: touch made", 1).await,
        "Approve",
    )
    .await;
    w.told(1).await;
    desk.turn().await.says("Done.");
    claude.end().await.exits(0);
    assert!(desk.has_file("made"));
    assert_eq!(decision_count(&w).await, 2);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn with_nothing_installed_it_asks_over_http() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    let headers =
        r#"--header "Authorization: Bearer $YOURCALL_TOKEN" --header "Yourcall-Project: shop""#;
    desk.run(&format!(
        "claude mcp add --transport http yourcall \"$YOURCALL_URL/mcp\" {headers}"
    ))
    .await;
    let claude = desk.claude("--allowedTools mcp__yourcall");
    desk.turn().await.uses("", ASK, port());
    let card = w.card("D-1").await;
    has(&card.text, "project shop");
    has(&card.text, "claude-");
    w.click(1, &card, "1. Kiel").await;
    desk.hears("ANSWERED. D-1").await.says("Done.");
    claude.end().await.exits(0);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn continued_it_is_still_one_agent_with_one_card_for_a_command() {
    let (w, desk) = set_up("--approve Bash").await;
    let claude = desk.claude("");
    desk.turn().await.says("Done.");
    claude.end().await.exits(0);

    let claude = desk.claude(&format!("--continue {PERMISSION_TOOL}"));
    desk.turn().await.uses("", "Bash", command("touch made"));
    let card = w.nth_saying(1, "command: touch made", 1).await;
    // The permission tool hears of the use a moment after the hook, and shows no sign of having done so.
    tokio::time::sleep(Duration::from_secs(2)).await;
    w.click(1, &card, "Approve").await;
    w.told(1).await;
    desk.turn().await.says("Done.");
    claude.end().await.exits(0);
    only_agent_is(&w, "finished").await;
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn it_is_told_what_stands_and_names_a_precedent_with_either_tool() {
    let (w, desk) = set_up("").await;
    let earlier = json!({"question": "Which port do we ship from?", "options": ["Kiel", "Hull"], "project": "shop"});
    w.answer(&w.ask(earlier).await, "hull").await;
    let claude = desk.claude(PERMISSION_TOOL);
    let mut marked = own_question();
    marked["questions"][0]["question"] = "Which port? [same as D-1]".into();
    let harbour = json!({"question": "Kiel or Hull, for the harbour?"});
    desk.hears("ship from? → Hull")
        .await
        .uses("", "AskUserQuestion", own_question());
    desk.hears("Nobody has been asked yet")
        .await
        .uses("", "AskUserQuestion", marked);
    desk.hears("The answer was: Hull")
        .await
        .uses("", ASK, harbour.clone());
    desk.hears("NOT ASKED YET")
        .await
        .uses("", ASK, with(harbour, json!({"same_as": "D-1"})));
    desk.hears("ANSWERED. D-3").await.says("Done.");
    claude.end().await.exits(0);
    assert_eq!(decision_count(&w).await, 3);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn it_runs_an_amended_command_and_is_told_so() {
    for flags in ["", PERMISSION_TOOL] {
        let (w, desk) = set_up("--approve Bash").await;
        let claude = desk.claude(flags);
        desk.turn().await.uses("", "Bash", command("touch asked"));
        w.click(
            1,
            &w.nth_saying(1, "command: touch asked", 1).await,
            "Edit…",
        )
        .await;
        w.chat
            .fill(1, &w.modal().await, &[("amended", "touch amended")])
            .await;
        w.told(1).await;
        desk.hears("touch amended").await.says("Done.");
        claude.end().await.exits(0);
        assert!(desk.has_file("amended") && !desk.has_file("asked"));
    }
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn started_by_a_launch_it_gets_a_planned_answer_with_no_card() {
    let (mut w, desk) = set_up("").await;
    let model = model::FakeModel::join(&mut w).await;
    crate::planner::start(&w, json!({"project": "shop"})).await;
    let revision = crate::planner::get_ready(&w, &model).await;
    let launch = json!({"launch": {"revision": revision, "when": "now"}});
    crate::planner::change(&w, launch).await.is(200);
    let summary = w.card_saying("P-1", "It waits for a worker").await;

    let worker = desk.start(
        r#"exec yourcall worker --once --project shop --exec 'claude -p < "$YOURCALL_BRIEF"'"#,
    );
    let question =
        json!({"question": "How much do I build?", "options": ["Small", "Large"], "key": "scope"});
    desk.hears("Book a room in two taps.")
        .await
        .uses("", ASK, question);
    let turn = desk.hears("ANSWERED. D-5").await;
    has(&turn.news(), "Small");
    turn.says("The site is built.");
    worker.end().await.exits(0);
    has(
        &w.in_thread(&summary, "has finished").await.text,
        "The site is built.",
    );
    assert_eq!(w.verdict_of("D-5").await, "small memory");
    assert!(w.saying(1, "How much do I build?").is_empty());
}
