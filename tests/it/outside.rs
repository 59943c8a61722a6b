//! Other people's programs against the real binary. `.ci/run` installs them; without them, these fail.

use crate::{
    manual::commands,
    support::{world::free_port, *},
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
