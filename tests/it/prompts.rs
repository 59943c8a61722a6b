//! What agents print, and what other tools have stored, on its way through the real binary.

use crate::support::*;

async fn with_samples() -> World {
    let w = World::without_chat().await;
    for file in std::fs::read_dir(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/samples/prompts"
    ))
    .unwrap()
    {
        let file = file.unwrap();
        std::fs::copy(file.path(), w.file(file.file_name().to_str().unwrap())).unwrap();
    }
    w
}

async fn run(w: &World, script: &str) -> terminal::Ended {
    w.shell(script).end().await
}

#[tokio::test]
async fn express_mode_installs_nothing() {
    let w = with_samples().await;
    let script = "yourcall runs set r --mode express\nyourcall ask --file install-without-heading.txt --run r --no-wait";
    run(&w, script).await;
    assert_eq!(w.verdict_of("D-1").await, "open");
    w.finish().await;
}

#[tokio::test]
async fn a_replay_never_takes_the_star_over_a_stated_preference() {
    let w = with_samples().await;
    let replay = |name: &str| {
        format!(
            "yourcall import replay-github.json --run {name} >&2\nyourcall ask --file replay-github-prompt.txt --run {name}"
        )
    };
    assert_eq!(run(&w, &replay("clear")).await.exits(0), "GitHub Issues\n");
    w.write(
        "replay-github-prompt.txt",
        "Ticketing platform: where?\n1. GitHub Issues [STATUS: not installed]\n2. ★ File-Based",
    );
    for value in [
        json!("github"),
        json!("trello"),
        json!(["jira"]),
        json!("jira, linear"),
        json!(false),
    ] {
        w.write(
            "replay-github.json",
            &json!({"ticketing_platform": value}).to_string(),
        );
        let refused = run(&w, &replay("unmet")).await;
        assert_eq!(refused.exits(2), "");
        has(&refused.stderr, "must name one of the options");
    }
    w.finish().await;
}

#[tokio::test]
async fn rstacks_names_for_its_preferences_match_those_in_its_prompts() {
    let w = World::without_chat().await;
    w.write("wishes.yml", "user_preferences:\n  deployment_platform: manual_scripts\n  ci_cd_platform: gitlab_ci\n  cloud_provider: gcp\n");
    w.write(
        "a.txt",
        "CONTAINERIZATION — How is it packed?\n1. ★ Docker Compose\n2. No containers",
    );
    w.write(
        "b.txt",
        "CI/CD PIPELINE — What builds it?\n1. ★ GitHub Actions\n2. GitLab CI/CD",
    );
    w.write(
        "c.txt",
        "CLOUD PROVIDER — Where does it run?\n1. ★ AWS\n2. Google Cloud",
    );
    let script = "yourcall import wishes.yml --run r >&2\nfor name in a b c; do yourcall ask --file $name.txt --run r; done";
    assert_eq!(
        run(&w, script).await.exits(0),
        "No containers\nGitLab CI/CD\nGoogle Cloud\n"
    );
    w.finish().await;
}

#[tokio::test]
async fn a_queue_items_recommendation_gets_a_button() {
    let w = with_samples().await;
    w.write(
        ".rstack/runs/r2/decisions.json",
        &w.read("rstack-real-item.json"),
    );
    run(&w, "yourcall bridge rstack . --once").await.exits(0);
    w.cli(&["answer", "D-1", "1"]).await.exits(0);
    run(&w, "yourcall bridge rstack . --once").await.exits(0);
    let queue: Value = serde_json::from_str(&w.read(".rstack/runs/r2/decisions.json")).unwrap();
    assert_eq!(queue["decisions"][0]["resolution"], "brownfield");
    w.finish().await;
}

#[tokio::test]
async fn snipers_learnings_and_decisions_are_imported_once() {
    let w = with_samples().await;
    w.write("log.yaml", "decisions:\n  - id: D-design-001\n    phase: design\n    context: Session storage — lost on each deploy\n    options_snapshot: [Redis, Cookies]\n    selected_option: 1\n    selected_label: Cookies\n");
    for name in ["old", "another"] {
        run(
            &w,
            &format!("yourcall import sniper-learning.yaml\nyourcall import log.yaml --run {name}"),
        )
        .await
        .exits(0);
    }
    assert_eq!(
        w.cli(&["learnings", "list"])
            .await
            .exits(0)
            .matches("Test the UI too")
            .count(),
        1
    );
    let listed = w.admin().get("/v1/decisions").await.is(200);
    assert_eq!(
        json::items(&listed["decisions"])
            .map(verdict)
            .collect::<Vec<_>>(),
        ["cookies imported"]
    );
    has(w.cli(&["show", "D-1"]).await.exits(0), "imported");
    has(
        w.cli(&["retro", "--run", "old"]).await.exits(0),
        "imported: 1",
    );
    let import = json!({"request": database(), "answers": ["SQLite"]});
    w.pipeline()
        .post("/v1/runs/old/imports", import)
        .await
        .refused(403, "forbidden");
    w.finish().await;
}

#[tokio::test]
async fn snipers_log_keeps_the_reason() {
    let w = World::without_chat().await;
    let id = w.ask(database_with(json!({"run": "r", "recommendation": {"option": "postgresql", "rationale": "It scales"}}))).await;
    let answer = json!({"option": "postgresql", "note": "We know it well"});
    w.admin()
        .post(&format!("/v1/decisions/{id}/answer"), answer)
        .await
        .is(200);
    let log = w.cli(&["export", "--run", "r", "--format", "sniper"]).await;
    has(log.exits(0), "We know it well");
    has(log.exits(0), "It scales");
    w.finish().await;
}

#[tokio::test]
async fn with_exec_the_credentials_are_looked_for_and_the_connection_is_tested() {
    let w = World::without_chat().await;
    let options = json!([
        {"label": "Jira", "needs": ["JIRA_TOKEN"], "command": "touch jira"},
        {"label": "Linear", "needs": ["LINEAR_KEY"], "command": "echo 401 from Linear >&2; false"},
        {"label": "GitHub", "needs": ["LINEAR_KEY"], "command": "touch tested"},
    ]);
    w.write(
        "ask.json",
        &json!({"question": "Which tracker?", "options": options}).to_string(),
    );
    let asking =
        w.shell("LINEAR_KEY=x yourcall ask --file ask.json --exec 'echo $DECISION_OPTION >> used'");
    w.appears("D-1").await;
    for (option, why) in [("jira", "JIRA_TOKEN"), ("linear", "401 from Linear")] {
        w.cli(&["answer", "D-1", option]).await.exits(0);
        eventually(why, async || {
            let decision = w.decision("D-1").await;
            (decision["state"] == "open" && decision.to_string().contains(why)).then_some(())
        })
        .await;
    }
    w.cli(&["answer", "D-1", "github"]).await.exits(0);
    assert_eq!(asking.end().await.exits(0), "GitHub\n");
    assert_eq!(
        (
            w.read("used"),
            w.file("tested").exists(),
            w.file("jira").exists()
        ),
        ("github\n".to_owned(), true, false)
    );
    w.finish().await;
}

scenario! { async fn just_decide_typed_on_a_card_carries_on_for_the_run_once_confirmed(w) {
    let (id, card) = w.posted(database_with(json!({"run": "night"}))).await;
    w.chat.submit(1, &w.open_form(1, &card).await, "Just decide", None).await;
    let offer = w.reply(1).await;
    assert_eq!(w.verdict_of(&id).await, "open");
    w.click_for_reply(1, &offer, offer.labels()[0]).await;
    assert_eq!(verdict(&w.settled(&id).await), "postgresql defaults");
    assert_eq!(verdict(&w.asked(with(database_for(2), json!({"run": "night"}))).await), "postgresql defaults");
}}

#[tokio::test]
async fn just_decide_in_a_terminal_says_how_to_go_on_for_the_run() {
    let w = World::without_chat().await;
    let id = w.ask(database_with(json!({"run": "night"}))).await;
    let answered = w.cli(&["answer", &id, "just decide"]).await;
    has(&answered.stderr, "yourcall runs just-decide night");
    w.finish().await;
}
