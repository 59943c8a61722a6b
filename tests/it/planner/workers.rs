//! A launch, and accepted research, as work for `yourcall worker --exec`.

use super::*;

/// Asks a planned key, and then something that the plan did not foresee.
const AGENT: &str = r#"echo "$YOURCALL_JOB $YOURCALL_RUN" >> started
cp "$YOURCALL_BRIEF" brief.md
yourcall ask 'How big?' -o Small -o Large --key scope > planned
echo "Painted $(yourcall ask 'Which colour?' -o Red -o Blue)"
"#;

async fn launch(w: &World, revision: Value) {
    // Discord takes 50 calls in a second, and an interview in which no time passes comes near that.
    w.clock.advance(1);
    change(w, json!({"launch": {"revision": revision, "when": "now"}}))
        .await
        .is(200);
}

async fn claim(api: &world::Api, claim: &str) -> Value {
    api.post("/v1/work", json!({"worker": "shed", "claim": claim}))
        .await
        .is(200)["work"]
        .clone()
}

async fn report(w: &World, claim: &str, status: u8, output: &str) {
    let end = json!({"claim": claim, "status": status, "output": output});
    w.pipeline().post("/v1/plans/P-1/work", end).await.is(200);
}

/// Launches a plan, has a worker take it under this claim, and then restarts the work.
async fn restart_while_taken(w: &mut World, first_claim: &str) {
    let model = FakeModel::join(w).await;
    launch(w, make_ready(w, &model).await).await;
    claim(&w.pipeline(), first_claim).await;
    change(w, json!({"restart": {"job": 0}})).await.is(200);
}

scenario! { async fn one_of_two_workers_does_the_work_and_the_thread_follows_it(w) {
    let model = FakeModel::join(w).await;
    start(w, json!({"project": "studio"})).await;
    get_ready(w, &model).await;
    change(w, json!({"say": "We take cards"})).await.is(200);
    let needs = json!({"type": "artifact", "name": "Credentials", "text": "STRIPE_SECRET_KEY and MAIL_TOKEN"});
    model.turn("Noted.", json!([needs])).await;
    let revision = plan(w).await["revision"].clone();
    let summary = w.card_saying("P-1", "Ready to launch").await;
    has(&w.in_thread(&summary, "It will need").await.text, "yourcall worker --project 'studio' --exec");

    w.write("agent.sh", AGENT);
    let elsewhere = w.shell("exec yourcall worker --project shop --exec 'touch wrong'");
    let script = "MAIL_TOKEN=hunter2hunter2 exec yourcall worker --project studio --exec 'sh agent.sh'";
    let workers = [w.shell(script), w.shell(script)];
    let review = w.in_thread(&summary, "is listening. ⚠️ It lacks").await;
    has(&review.text, "STRIPE_SECRET_KEY");
    lacks(&review.text, "MAIL_TOKEN");
    lacks(&w.stored().await, "hunter2");

    launch(w, revision).await;
    w.in_thread(&summary, "has started the work").await;
    w.click(1, &w.in_thread(&summary, "Which colour?").await, "2").await;
    has(&w.in_thread(&summary, "has finished the work").await.text, "Painted Blue");
    w.card_saying("P-1", "The work is finished").await;
    assert_eq!(w.read("started"), format!("launch {}\n", json::text(&plan(w).await["run"])));
    assert_eq!(w.read("planned"), "Small\n");
    ["Book a room in two taps.", "non_goals: ", "STRIPE_SECRET_KEY"].iter().for_each(|part| has(&w.read("brief.md"), part));
    assert!(!w.file("wrong").exists());
    for worker in workers.into_iter().chain([elsewhere]) {
        worker.signal("TERM").await;
        worker.end().await.exits(0);
    }
}}

scenario! { async fn work_that_fails_or_is_stopped_says_so(w) {
    let model = FakeModel::join(w).await;
    launch(w, make_ready(w, &model).await).await;
    let summary = w.card_saying("P-1", "It waits for a worker").await;
    let worker = w.shell("exec yourcall worker --exec 'echo Halfway; echo ready >&2; sleep 600'");
    worker.says("ready").await;
    worker.signal("TERM").await;
    worker.end().await.exits(0);
    has(&w.in_thread(&summary, "could not finish the work").await.text, "Halfway");
}}

#[tokio::test]
async fn a_job_is_handed_out_once_and_only_its_taker_ends_it() {
    let (mut w, model) = FakeModel::in_world(Setup::default()).await;
    let revision = make_ready(&w, &model).await;
    assert_eq!(claim(&w.pipeline(), "c1").await, Value::Null);
    launch(&w, revision).await;
    let work = claim(&w.pipeline(), "c1").await;
    assert_eq!(work["plan"], "P-1");
    w.restart().await;
    assert_eq!(claim(&w.pipeline(), "c1").await, work);
    assert_eq!(claim(&w.pipeline(), "c2").await, Value::Null);

    let other = w.new_token("default", json!({"role": "ask"})).await;
    assert_eq!(claim(&other, "c1").await, Value::Null);
    let report = json!({"claim": "c1", "status": 0, "output": "Done"});
    other
        .post("/v1/plans/P-1/work", report.clone())
        .await
        .refused(409, "conflict");
    w.pipeline()
        .post("/v1/plans/P-1/work", report)
        .await
        .is(200);
    w.finish().await;
}

#[tokio::test]
async fn accepted_research_comes_back_as_a_finding_and_skipped_research_is_not_done() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    for (key, pick) in [("rivals", "2"), ("prices", "1")] {
        model.turn("Worth a look.", json!([research(key)])).await;
        let id = plan(&w).await["question"]["decision"].clone();
        w.cli(&["answer", json::text(&id), pick]).await.exits(0);
    }
    model.turn("Next.", json!([ask("outcome")])).await;
    plan(&w).await;
    let worker = r#"yourcall worker --once --exec 'cat "$YOURCALL_BRIEF" >> brief.md; echo "$YOURCALL_JOB: Acme is cheapest"'"#;
    w.shell(&format!("{worker}\n{worker}")).end().await.exits(0);
    assert_eq!(w.read("brief.md").matches("Research this").count(), 1);
    let state = model.turn("Acme, then.", json!([])).await;
    assert_eq!(
        json::items(&state["notes"])
            .find(|note| note["kind"] == "finding")
            .unwrap()["text"],
        "Research: Compare prices. research: Acme is cheapest"
    );
    w.finish().await;
}

scenario! { async fn failed_work_shows_its_complaint_without_secrets_and_can_be_run_again(w) {
    let model = FakeModel::join(w).await;
    make_ready(w, &model).await;
    change(w, json!({"say": "We have a database"})).await.is(200);
    model.turn("Noted.", json!([{"type": "artifact", "name": "Credentials", "text": "SHOP_DSN, PGPASSWORD"}])).await;
    let revision = plan(w).await["revision"].clone();
    has(w.admin().get("/v1/plans/P-1?format=text&view=launch").await.is(200).as_str().unwrap(), "PGPASSWORD, SHOP_DSN");
    launch(w, revision).await;
    let secrets = "SHOP_DSN=quiet-harbour PGPASSWORD=plainwords MAIL_KEY=otherwords";
    w.shell(&format!("{secrets} yourcall worker --once --exec 'echo Tried $SHOP_DSN; echo No login for $PGPASSWORD $MAIL_KEY >&2; exit 3'")).end().await.exits(0);
    let summary = w.card_saying("P-1", "run it again").await;
    let failure = w.in_thread(&summary, "No login for").await;
    has(&failure.text, "Tried");
    let stored = w.stored().await;
    ["quiet-harbour", "plainwords", "otherwords"].iter().for_each(|secret| lacks(&stored, secret));

    press(w, &failure, "Run again").await;
    has(&press(w, &failure, "Run again").await.text, "no failed work");
    let worker = "yourcall worker --once --exec 'echo Built >> built; echo Built; echo Warning >&2'";
    w.shell(&format!("{worker}\n{worker}")).end().await.exits(0);
    lacks(&w.in_thread(&summary, "has finished the work").await.text, "Warning");
    assert_eq!((w.read("built").as_str(), launches(w).await.len()), ("Built\n", 1));
}}

scenario! { async fn work_whose_worker_died_is_restarted_once_after_a_warning(w) {
    let model = FakeModel::join(w).await;
    launch(w, make_ready(w, &model).await).await;
    let waiting = w.card_saying("P-1", "It waits for a worker").await;
    assert!(!waiting.labels().contains(&"Restart…"));
    lacks(json::text(&claim(&w.pipeline(), "lost").await["brief"]), "An earlier try");
    let summary = w.card_saying("P-1", "The worker shed is on it").await;

    let warning = press(w, &summary, "Restart…").await;
    has(&warning.text, "only if that worker and its command have stopped");
    has(&warning.text, "the work is done twice");
    has(&warning.text, "Restart P-1?");
    assert_eq!(claim(&w.pipeline(), "too soon").await, Value::Null);
    has(&press(w, &warning, "Restart the work").await.text, "offered to a worker again");
    let second = claim(&w.pipeline(), "second").await;
    assert_eq!(second["plan"], "P-1");
    has(json::text(&second["brief"]), "An earlier try");
    w.in_thread(&summary, "has started the work again").await;
    has(&press(w, &warning, "Restart the work").await.text, "restarted already");
    assert_eq!(claim(&w.pipeline(), "third").await, Value::Null);

    report(w, "lost", 0, "Alive after all").await;
    w.in_thread(&summary, "Alive after all").await;
    report(w, "second", 1, "It is built already").await;
    assert!(w.in_thread(&summary, "It is built already").await.labels().is_empty());
    w.card_saying("P-1", "The work is finished").await;
    change(w, json!({"retry": {}})).await.refused(409, "conflict");
}}

scenario! { async fn a_late_success_calls_off_a_restart_that_no_worker_has_taken(w) {
    restart_while_taken(w, "slow").await;
    report(w, "slow", 0, "Deployed").await;
    assert_eq!(claim(&w.pipeline(), "second").await, Value::Null);
    let summary = w.card_saying("P-1", "The work is finished").await;
    w.in_thread(&summary, "Deployed").await;
}}

scenario! { async fn the_failure_of_a_replaced_try_leaves_the_new_one_running(w) {
    restart_while_taken(w, "slow").await;
    report(w, "slow", 1, "Out of disk").await;
    assert_eq!(claim(&w.pipeline(), "second").await["plan"], "P-1");
    let summary = w.card_saying("P-1", "The worker shed is on it").await;
    assert!(w.in_thread(&summary, "Out of disk").await.labels().is_empty());
}}

#[tokio::test]
async fn only_running_work_is_restarted_from_the_terminal_and_not_by_an_asker() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let revision = make_ready(&w, &model).await;
    let restart = json!({"restart": {"job": 0}});
    change(&w, restart.clone()).await.refused(409, "conflict");
    launch(&w, revision).await;
    change(&w, restart.clone()).await.refused(409, "conflict");

    claim(&w.pipeline(), "lost").await;
    let by_asker = w.pipeline().post("/v1/plans/P-1/changes", restart).await;
    by_asker.refused(403, "forbidden");
    let warning = w.cli(&["plan", "restart", "P-1"]).await;
    has(warning.exits(0), "the work is done twice");
    has(&warning.stdout, "--confirm 0");
    assert_eq!(claim(&w.pipeline(), "too soon").await, Value::Null);

    let confirmed = ["plan", "restart", "P-1", "--confirm", "0"];
    w.cli(&confirmed).await.exits(0);
    claim(&w.pipeline(), "lost too").await;
    has(&w.cli(&confirmed).await.stderr, "restarted already");
    w.cli(&["plan", "restart", "P-1", "--confirm", "1"])
        .await
        .exits(0);
    w.shell("yourcall worker --once --exec 'echo Built >> built'")
        .end()
        .await
        .exits(0);
    assert_eq!(w.read("built"), "Built\n");
    change(&w, json!({"restart": {"job": 2}}))
        .await
        .refused(409, "conflict");
    let finished = w.cli(&["plan", "restart", "P-1"]).await;
    has(&finished.stderr, "no launched work running");
    w.finish().await;
}

#[tokio::test]
async fn research_that_nobody_has_begun_becomes_a_part_of_the_launch() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model
        .turn("Worth a look.", json!([research("prices")]))
        .await;
    plan(&w).await;
    w.cli(&["answer", "D-1", "1"]).await.exits(0);
    launch(&w, get_ready(&w, &model).await).await;
    let work = claim(&w.pipeline(), "c1").await;
    assert_eq!(work["is_research"], false);
    has(
        json::text(&work["brief"]),
        "before you build: Compare prices",
    );
    assert_eq!(claim(&w.pipeline(), "c2").await, Value::Null);
    w.finish().await;
}

#[tokio::test]
async fn a_reading_of_words_about_research_says_whether_a_worker_would_start() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model
        .turn("Worth a look.", json!([research("prices")]))
        .await;
    for answer in ["Only in Leeds", "skip the research"] {
        plan(&w).await;
        change(&w, json!({"say": answer})).await.is(200);
        model
            .turn("Understood.", json!([reading("prices", answer)]))
            .await;
    }
    let asked = plan(&w).await["question"].clone();
    assert_eq!(
        asked["options"],
        json!([
            "Accept the research",
            "Skip it",
            "Research this: Only in Leeds"
        ])
    );
    w.cli(&["answer", json::text(&asked["decision"]), "2"])
        .await
        .exits(0);
    has(
        &model.call().await.state()["notes"].to_string(),
        "You may overpay",
    );
    assert_eq!(claim(&w.pipeline(), "c1").await, Value::Null);
    w.finish().await;
}
