//! The GitHub Action's script, run as a runner would run it.

use std::collections::HashMap;

use super::*;
use crate::support::terminal::Running;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// What is left of the matrix's expression when it is read like an input's.
const MATRIX: &str = "${{ toJSON(matrix)";
const GATE: [(&str, &str); 4] = [
    ("question", "Deploy?"),
    ("kind", "approval"),
    ("key", "deploy"),
    ("wait-minutes", "0"),
];

async fn gate_ends_open(w: &World, inputs: &[(&str, &str)]) -> String {
    action_step(w, 0, &[&GATE[..], inputs].concat())
        .end()
        .await
        .exits(75)
        .to_owned()
}

/// Runs one of the Action's steps as a runner would, with its inputs' defaults. `inputs` may set the
/// runner's variables too.
fn action_step(w: &World, step: usize, inputs: &[(&str, &str)]) -> Running {
    let action: Value =
        serde_saphyr::from_str(include_str!("../../../deploy/action/action.yml")).unwrap();
    let (token, step) = (w.token_file("ask"), &action["runs"]["steps"][step]);
    let given: HashMap<&str, &str> = [
        ("url", w.url.as_str()),
        ("token", &token),
        (MATRIX, r#"{"stage": "prod"}"#),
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
            ("GITHUB_ACTOR", "someone".into()),
            (
                "GITHUB_EVENT_PATH",
                w.file("event.json").display().to_string(),
            ),
        ]
        .map(|(name, value)| (name.to_owned(), value)),
    );
    let variables = inputs
        .iter()
        .filter(|(name, _)| name.starts_with("GITHUB_"));
    env.extend(variables.map(|(name, value)| (name.to_string(), value.to_string())));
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

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn it_sends_evidence_and_files_and_keeps_the_author_from_approving() {
    let w = World::without_chat().await;
    w.write("my plan.txt", &plan());
    w.write(
        "event.json",
        r#"{"head_commit": {"author": {"username": "OctoCat"}}}"#,
    );
    let path = format!("\r\n{}\r\n", w.file("my plan.txt").display());
    let inputs = [
        ("attachments", path.as_str()),
        ("evidence", "Staging = https://staging.example/?a=b\n"),
        (
            "people",
            "# Our team\nsomeone=slack:U1\r\n\n@octocat: slack:U2",
        ),
    ];
    gate_ends_open(&w, &inputs).await;
    let gate = w.decision("D-1").await;
    assert_eq!(gate["exclude_requester"], "slack:U2");
    assert_eq!(
        gate["evidence"][1],
        json!({"label": "Staging", "url": "https://staging.example/?a=b"})
    );
    assert_eq!(gate["attachments"][0]["name"], "my plan.txt");
    assert_eq!(gate["attachments"][0]["kind"], "plan");
    has(&gate_ends_open(&w, &inputs).await, "D-1 is still open");
    for bad in [
        ("attachments", "missing.txt"),
        ("people", "octocat"),
        ("evidence", "a link"),
    ] {
        let step = action_step(&w, 0, &[&GATE[..], &[bad]].concat());
        has(step.end().await.exits(2), bad.0);
    }
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn each_job_of_a_matrix_gets_its_own_answer() {
    let w = World::without_chat().await;
    for (matrix, key, id) in [
        (r#"{"stage": "test"}"#, "rollout", "D-1"),
        (r#"{"stage": "prod"}"#, "rollout", "D-2"),
        ("null", "", "D-3"),
    ] {
        let inputs = [
            ("question", "How?"),
            ("options", "Canary\nAll"),
            ("key", key),
            ("wait-minutes", "0"),
            (MATRIX, matrix),
        ];
        action_step(&w, 0, &inputs).end().await.exits(75);
        w.answer(id, "all").await;
    }
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn rerunning_an_old_commits_job_leaves_the_newer_gate_open() {
    let w = World::without_chat().await;
    gate_ends_open(&w, &[]).await;
    gate_ends_open(&w, &[("GITHUB_RUN_ID", "43"), ("GITHUB_SHA", "9e8d7c6")]).await;
    assert_eq!(w.verdict_of("D-1").await, "superseded");
    has(&gate_ends_open(&w, &[]).await, "D-3");
    assert_eq!(w.verdict_of("D-2").await, "open");
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn the_wait_ends_before_the_job_does() {
    let w = World::without_chat().await;
    w.shell("touch -d '359 minutes ago' set_output_of_the_first_step")
        .end()
        .await
        .exits(0);
    gate_ends_open(&w, &[("wait-minutes", "350")]).await;
    w.finish().await;
}

#[tokio::test]
#[ignore = "needs bash, curl, jq and git"]
async fn the_job_ends_at_once_and_passes_when_the_server_has_rerun_it() {
    let mut w = World::on(Route::SlackHttp).await;
    let github = reruns::with_github(&mut w, "default").await;
    has(
        &gate_ends_open(&w, &[("wait-minutes", "350")]).await,
        "will be re-run",
    );
    github.run().conclusion = Some("failure");
    w.click_for_reply(1, &w.card("D-1").await, "Approve").await;
    w.card_saying("D-1", "was re-run").await;
    action_step(&w, 0, &[&GATE[..], &[("GITHUB_RUN_ATTEMPT", "2")]].concat())
        .end()
        .await
        .exits(0);
    w.finish().await;
}
