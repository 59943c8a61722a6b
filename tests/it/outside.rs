//! Other people's programs against the real binary. `.ci/run` installs them; without them, these fail.

use std::collections::HashMap;

use crate::{
    manual::commands,
    support::{terminal::Running, world::free_port, *},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[tokio::test]
#[ignore = "needs Python with tests/outside/requirements.txt"]
async fn the_official_mcp_client_works_in_both_revisions_over_both_transports() {
    let w = World::without_chat().await;
    has(
        w.shell(&format!("python '{ROOT}/tests/outside/mcp_client.py'"))
            .end()
            .await
            .exits(0),
        "2026-07-28 works over http",
    );
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs Python with tests/outside/requirements.txt"]
async fn langgraph_resumes_in_a_new_process_from_a_verified_webhook() {
    let env = &[("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.1")];
    let (mut w, port) = (
        World::start(Setup {
            process: true,
            env,
            ..Setup::default()
        })
        .await,
        free_port(),
    );
    let settings = [
        ("YOURCALL_URL", w.url.clone()),
        ("YOURCALL_TOKEN", w.token_file("ask")),
        ("PORT", port.to_string()),
    ];
    w.env
        .extend(settings.map(|(name, value)| (name.to_owned(), value)));
    let script = format!(
        "cp '{ROOT}/deploy/langgraph/graph.py' .\ntrap 'kill $!' EXIT\n{}\nread -r _",
        commands("langgraph")
    );
    let mut page = w.shell(&script);
    page.says("D-1 is open").await;
    w.answer("D-1", "sqlite").await;
    page.says("migrating to SQLite").await;
    let forged = http()
        .post(format!("http://127.0.0.1:{port}"))
        .body("{}")
        .send()
        .await
        .unwrap();
    assert_eq!(forged.status(), 401);
    assert_eq!(
        w.shell("python graph.py advance order-17")
            .end()
            .await
            .exits(0),
        ""
    );
    page.types("\n").await;
    page.end().await.exits(0);
}

/// Runs one of the Action's steps as a runner would, with its inputs' defaults.
fn action_step(w: &World, step: usize, inputs: &[(&str, &str)]) -> Running {
    let action: Value =
        serde_saphyr::from_str(include_str!("../../deploy/action/action.yml")).unwrap();
    let (token, step) = (w.token_file("ask"), &action["runs"]["steps"][step]);
    let given: HashMap<&str, &str> = [
        ("url", w.url.as_str()),
        ("token", &token),
        ("${{ toJSON(matrix)", r#"{"stage": "prod"}"#),
    ]
    .into_iter()
    .chain(inputs.iter().copied())
    .collect();
    let value = |expression: &Value| {
        let name = expression
            .as_str()
            .unwrap()
            .trim_end_matches(" }}")
            .rsplit('.')
            .next()
            .unwrap();
        given
            .get(name)
            .copied()
            .or(action["inputs"][name]["default"].as_str())
            .unwrap()
            .to_owned()
    };
    let mut env: HashMap<String, String> = step["env"]
        .as_object()
        .unwrap()
        .iter()
        .map(|(name, it)| (name.clone(), value(it)))
        .collect();
    let file = |name: &str| {
        w.write(name, "");
        w.file(name).display().to_string()
    };
    env.extend(
        [
            ("PATH", std::env::var("PATH").unwrap()),
            ("GITHUB_ACTION_PATH", format!("{ROOT}/deploy/action")),
            ("GITHUB_OUTPUT", file("output")),
            ("GITHUB_STEP_SUMMARY", file("summary")),
            ("GITHUB_RUN_ID", "42".into()),
            ("GITHUB_SERVER_URL", "https://github.example".into()),
            ("GITHUB_REPOSITORY", "acme/shop".into()),
            ("GITHUB_SHA", "4f2a91c".into()),
            ("GITHUB_JOB", "ship".into()),
            ("GITHUB_WORKFLOW", "Release".into()),
        ]
        .map(|(name, value)| (name.to_owned(), value)),
    );
    Running::start(
        "/bin/bash",
        &["-eo", "pipefail", "-c", step["run"].as_str().unwrap()],
        &env,
    )
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn the_action_reports_a_choice_survives_a_restart_and_is_withdrawn_with_its_job() {
    let mut w = World::without_chat().await;
    let inputs = [
        ("question", "Roll out `how`?"),
        ("options", "Canary\r\n All at once\n"),
        ("recommend", "2"),
    ];
    let cancelled = action_step(&w, 0, &inputs);
    cancelled.says("Waiting for D-1").await;
    cancelled.signal("TERM").await;
    cancelled.end().await.exits(130);
    assert_eq!(verdict(&w.decision("D-1").await), "cancelled");

    let killed = action_step(&w, 0, &[&inputs[..], &[("wait-minutes", "0")]].concat());
    killed.end().await.exits(75);
    assert_eq!(
        w.decision("D-2").await["recommendation"]["option"],
        "all_at_once"
    );
    action_step(&w, 1, &[("id", "D-2")]).end().await.exits(0);

    let rerun = action_step(&w, 0, &inputs);
    rerun.says("Waiting for D-3").await;
    w.restart().await;
    w.admin()
        .post(
            "/v1/decisions/D-3/answer",
            json!({"custom": "<b>$(reboot)\napproved=true\n::error::x"}),
        )
        .await
        .is(200);
    lacks(rerun.end().await.exits(0), "::error");
    let outputs = w.read("output");
    let end = outputs
        .split("answer<<")
        .nth(1)
        .unwrap()
        .lines()
        .next()
        .unwrap();
    has(
        &outputs,
        &format!(
            "approved<<{end}\nfalse\n{end}\nanswer<<{end}\n<b>$(reboot)\napproved=true\n::error::x\n{end}\n"
        ),
    );
    has(
        &w.read("summary"),
        "<td>&lt;b&gt;$(reboot)<br>approved=true",
    );
    has(
        action_step(&w, 0, &inputs).end().await.exits(0),
        "D-3 is answered",
    );
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn the_actions_gate_passes_only_on_approval() {
    let w = World::on(Route::SlackHttp).await;
    for (id, question, button, status) in [
        ("D-1", "Deploy?", "Approve", 0),
        ("D-2", "Drop it?", "Reject", 3),
    ] {
        let inputs = [("question", question), ("kind", "approval")];
        let gate = action_step(&w, 0, &inputs);
        let card = w.card(id).await;
        ["4f2a91c", "phase ship prod"]
            .iter()
            .for_each(|part| has(&card.text, part));
        w.click(1, &card, button).await;
        w.told(1).await;
        gate.end().await.exits(status);
        has(action_step(&w, 0, &inputs).end().await.exits(status), id);
    }
    has(
        action_step(&w, 0, &[("question", "Deploy?"), ("token", "wrong")])
            .end()
            .await
            .exits(1),
        "401",
    );
    w.finish().await;
}

/// Webhook routes get a server of their own, on which no event is ever made, so that nothing is sent to a made-up address.
#[tokio::test]
#[ignore = "needs Python with tests/outside/requirements.txt"]
async fn schemathesis_finds_no_failure_and_no_reply_that_breaks_the_document() {
    let examples = std::env::var("SCHEMATHESIS_EXAMPLES").unwrap_or("10".to_owned());
    for selection in ["--exclude-path-regex", "--include-path-regex"] {
        let w = World::without_chat().await;
        if selection.starts_with("--exclude") {
            w.answer(
                &w.ask(database_with(json!({"key": "db", "run": "r"}))).await,
                "sqlite",
            )
            .await;
            w.admin()
                .post("/v1/learnings", json!({"sentence": "Keep it small."}))
                .await
                .is(201);
            w.admin()
                .post("/v1/plans", json!({"goal": "a booking site"}))
                .await
                .is(201);
        }
        // The team's own admin, which is kept from revoking itself.
        let token = w
            .admin()
            .post("/v1/tokens", json!({"role": "admin"}))
            .await
            .is(201)["token"]
            .clone();
        let checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth";
        let mut run = tokio::process::Command::new("schemathesis");
        run.args([
            "run",
            &format!("{}/openapi.json", w.url),
            "--checks",
            checks,
            "--max-examples",
            &examples,
            "--seed",
            "1",
        ]);
        run.args([
            "--header",
            &format!("Authorization: Bearer {}", json::text(&token)),
            selection,
            "^/v1/webhooks",
        ]);
        run.args(["--header", "Yourcall-Team: default"]);
        run.args([
            "--exclude-name",
            "DELETE /v1/tokens/{id}",
            "--suppress-health-check",
            "all",
            "--phases",
            "examples,coverage,fuzzing",
        ]);
        // So that its long polls end.
        let output = w
            .at_speed(600, run.current_dir(w.folder.path()).output())
            .await
            .unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
        );
        println!("{}", String::from_utf8_lossy(&output.stdout));
    }
}
