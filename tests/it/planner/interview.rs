//! From a goal to a launch, and what may go wrong on the way.

use super::*;

scenario! { async fn a_goal_becomes_a_run_that_knows_its_answers(w) {
    let model = FakeModel::join(w).await;
    has(&w.slash(3, 1, "plan", &[("goal", "spend your money")]).await.text, "Only the team's owners");
    has(&w.slash(1, 1, "plan", &[("goal", "a booking site for my studio")]).await.text, "P-1 has begun");
    let summary = w.card_saying("P-1", "The planner is working").await;
    let call = model.call().await;
    assert_eq!((call.path.as_str(), &call.body["model"]), ("/v1/messages", &json!("large")));
    assert_eq!(call.body["output_config"]["format"]["type"], "json_schema");
    assert_eq!(call.proposes("We start with the aim.", json!([ask("outcome")]))["goal"], "a booking site for my studio");
    let turn = w.in_thread(&summary, "We start with the aim.").await;
    let first = w.in_thread(&summary, "Which outcome?").await;
    ["The studio is small", "Less to run", "A second site", "★"].iter().for_each(|part| has(&first.text, part));

    let preview = press(w, &press(w, &summary, "Settings").await, "Profile: prototype").await;
    has(&preview.text, "Who it is for");
    has(&press(w, &preview, "Change the profile").await.text, "Saved");

    // The model's reading of an owner's words decides nothing until the owner clicks.
    w.click(1, &turn, "Reply").await;
    w.chat.fill(1, &w.modal().await, &[("say", "fewer phone calls, really")]).await;
    has(&w.told(1).await, "Saved");
    let state = model.turn("Understood.", json!([{"type": "read_answer", "item": "outcome", "answer": "Fewer calls"}])).await;
    assert_eq!(heard(&state), ["fewer phone calls, really"]);
    let reading = w.in_thread(&summary, "how the planner reads").await;
    assert_eq!((verdict(&w.decision("D-1").await), verdict(&w.decision("D-2").await)), ("superseded".into(), "open".into()));
    w.click(1, &reading, "3").await;
    for (item, question) in [("scope", "Which scope?"), ("non_goals", "Which non goals?")] {
        model.turn("Next.", json!([ask(item)])).await;
        w.click(2, &w.in_thread(&summary, question).await, "2").await;
    }
    w.clock.advance(1);
    model.turn("That is all.", the_rest()).await;
    let review = w.in_thread(&summary, "Preflight").await;
    ["Fewer calls", "Rails (inferred)", "Its cost is unknown"].iter().for_each(|part| has(&review.text, part));
    let summary = w.card_saying("P-1", "Ready to launch").await;
    lacks(&summary.text, "model large");
    has(&press(w, &summary, "Details").await.text, "model large (system)");
    has(&press(w, &summary, "All items").await.text, "Rails (inferred");

    let stale = press(w, &review, "Start now").await;
    change(w, json!({"mode": "expert"})).await.is(200);
    has(&press(w, &stale, "Confirm").await.text, "has changed since");
    w.in_thread(&summary, "has been changed since").await;
    let confirm = press(w, &w.in_thread(&summary, "Preflight").await, "Start now").await;
    has(&confirm.text, "No worker is listening");
    for jargon in ["evision", "gate", "phase", "remembered as"] {
        w.stage.state().messages.iter().for_each(|message| lacks(&message.text, jargon));
    }
    w.click(3, &confirm, "Confirm").await;
    has(&w.told(3).await, "Only the team's owners");
    has(&press(w, &confirm, "Confirm").await.text, "Launched");
    has(&press(w, &confirm, "Confirm").await.text, "frozen");
    w.card_saying("P-1", "Launched as the run").await;

    let launched = launches(w).await;
    let run = &launched[0]["data"]["run"];
    assert_eq!(launched.len(), 1);
    let planned = async |key: &str, options: Value| verdict(&w.asked(json!({"question": "Which?", "key": key, "run": run, "options": options})).await);
    assert_eq!(planned("scope", json!(["Tiny", "Large"])).await, "large memory");
    assert_eq!(planned("stack", json!(["Django", "Rails"])).await, "rails memory");
    assert!(model.is_idle());
}}

scenario! { async fn a_failed_turn_offers_retry_and_another_model(w) {
    let model = FakeModel::join(w).await;
    start(w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    let summary = w.card_saying("P-1", "Which outcome?").await;
    w.answer("D-1", "small").await;
    let before = model.call().await;
    let revision = before.state()["revision"].clone();
    before.fails(500, &format!("Overloaded for {KEY}"));
    let failed = w.in_thread(&summary, "Overloaded").await;
    lacks(&(failed.text.clone() + &w.stored().await), KEY);
    has(&press(w, &failed, "Retry").await.text, "working");
    for _ in 0..3 {
        model.call().await.writes("I would rather chat.");
    }
    let mut page = press(w, &w.in_thread(&summary, "nothing usable in 3 tries").await, "Change model").await;
    assert_eq!(plan(w).await["revision"], revision);
    for label in ["spare", "small", "low"] {
        page = press(w, &page, label).await;
    }
    let call = model.call().await;
    assert_eq!((call.path.as_str(), &call.body["reasoning_effort"]), ("/v1/chat/completions", &json!("low")));
    assert_eq!(call.body["response_format"]["json_schema"]["strict"], true);
    call.proposes("Back.", json!([ask("scope")]));
    has(&press(w, &w.card_saying("P-1", "Which scope?").await, "Details").await.text, "model small (plan)");
    let kept: Vec<Value> = json::items(&turns(w).await).map(|it| json!([it["ended"], it["route"]["model"], it["input_tokens"]])).collect();
    assert_eq!(json!(kept), json!([["applied", "large", 100], ["failed", "large", 0], ["failed", "large", 300], ["applied", "small", 70]]));
}}

#[tokio::test]
async fn an_owners_messages_in_the_thread_are_heard_once_and_queue_during_a_call() {
    for route in [Route::SlackSocket, Route::DiscordGateway] {
        let (w, model) = FakeModel::in_world(Setup {
            route: Some(route),
            ..Setup::default()
        })
        .await;
        start(&w, json!({})).await;
        let (call, summary) = (model.call().await, w.card("P-1").await);
        // The server knows the thread once it has recorded the summary's post.
        w.idle().await;
        w.chat.write_in_thread(3, &summary, "not an owner").await;
        for (who, id, text) in [(1, "72", "keep it cheap"), (1, "72", "keep it cheap")] {
            match route {
                Route::SlackSocket => w.slack.event(json!({"type": "message", "user": format!("U{who}"), "channel": "C1", "thread_ts": summary.id, "ts": id, "text": text})).await,
                _ => w.discord.gateway.dispatch("MESSAGE_CREATE", json!({"id": id, "channel_id": summary.id, "content": text, "member": {"roles": []}, "author": {"id": (200 + who).to_string(), "username": "ana"}})),
            }
        }
        eventually("the message", async || {
            let plan = w.admin().get("/v1/plans/P-1").await.is(200);
            (plan["inputs"] != json!([])).then_some(())
        })
        .await;
        assert_eq!(
            call.proposes("First.", json!([ask("outcome")]))["input"],
            json!([])
        );
        assert_eq!(
            heard(&model.turn("Noted.", json!([])).await),
            ["keep it cheap"]
        );
        w.in_thread(&summary, "keep it cheap").await;
        assert_eq!(plan(&w).await["inputs"], json!([]));
        w.finish().await;
    }
}

#[tokio::test]
async fn a_refused_turn_stores_nothing_and_the_model_is_told_why() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model.turn("Done.", json!([{"type": "note", "kind": "finding", "text": "Lost"}, infer("outcome", "Profit")])).await;
    let repair = model.call().await;
    has(repair.said()[1], "only a person settles it");
    change(&w, json!({"mode": "expert"})).await.is(200);
    repair.proposes("Too late.", json!([ask("outcome")]));
    assert_eq!(
        model.turn("In time.", json!([ask("outcome")])).await["mode"],
        "expert"
    );
    let plan = plan(&w).await;
    assert_eq!(
        (&plan["notes"], &plan["question"]["decision"]),
        (&json!([]), &json!("D-1"))
    );
    assert_eq!(turns(&w).await[0]["ended"], "stale");
    has(
        &change(
            &w,
            json!({"launch": {"revision": plan["revision"], "when": "now"}}),
        )
        .await
        .refused(409, "conflict"),
        "not ready",
    );
    w.finish().await;
}

#[tokio::test]
async fn a_kill_in_mid_turn_loses_no_input_and_resumes_at_the_item() {
    let (mut w, model) = FakeModel::in_world(Setup {
        process: true,
        ..Setup::default()
    })
    .await;
    start(&w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    plan(&w).await;
    change(&w, json!({"say": "Think of evenings"}))
        .await
        .is(200);
    let cut_short = model.call().await;
    w.signal("KILL").await;
    w.boot().await;
    let state = model.turn("I will.", json!([])).await;
    assert_eq!(
        (&state, &state["input"][0]["text"]),
        (&cut_short.state(), &json!("Think of evenings"))
    );
    let plan = plan(&w).await;
    assert_eq!(
        (&plan["turns"], &plan["question"]["decision"]),
        (&json!(2), &json!("D-1"))
    );
}

#[tokio::test]
async fn routing_is_layered_checked_and_never_assumed() {
    let mut w = World::without_chat().await;
    start(&w, json!({"project": "studio"})).await;
    has(
        plan(&w).await["failure"].as_str().unwrap(),
        "configuration required: nothing sets the provider, account, model, effort",
    );
    let model = FakeModel::join(&mut w).await;
    for (routing, why) in [
        (json!({"account": "spare"}), "is with openai"),
        (json!({"model": "huge"}), "lists no model"),
        (json!({"effort": "max"}), "default, low, high"),
    ] {
        has(
            &change(&w, json!({"routing": routing}))
                .await
                .refused(422, "invalid"),
            why,
        );
    }
    w.cli(&[
        "plan",
        "model",
        "--project",
        "studio",
        "--provider",
        "openai",
        "--account",
        "spare",
        "--model",
        "small",
    ])
    .await
    .exits(0);
    let changed = w.cli(&["plan", "model", "P-1", "--effort", "low"]).await;
    has(
        changed.exits(0),
        "account spare (project) · model small (project) · effort low (plan)",
    );
    assert_eq!(model.call().await.body["model"], "small");
    has(
        w.cli(&["plan", "models"]).await.exits(0),
        "default low high",
    );
    w.pipeline()
        .post("/v1/plans", json!({"goal": "spend"}))
        .await
        .is(403);
    w.pipeline()
        .post("/v1/plans/P-1/changes", json!({"say": "spend"}))
        .await
        .is(403);
    w.finish().await;
}

#[tokio::test]
async fn a_time_out_and_the_daily_cap_each_fail_the_turn() {
    let env = &[
        ("YOURCALL_PLANNER__DAILY_CALLS", "1"),
        ("YOURCALL_PLANNER__TIMEOUT", "1s"),
    ];
    let (w, model) = FakeModel::in_world(Setup {
        env,
        ..Setup::default()
    })
    .await;
    start(&w, json!({})).await;
    let _unanswered = model.call().await;
    has(
        plan(&w).await["failure"].as_str().unwrap(),
        "did not reply in time",
    );
    change(&w, json!({"retry": {}})).await.is(200);
    has(
        plan(&w).await["failure"].as_str().unwrap(),
        "its 1 model calls for today",
    );
    assert!(model.is_idle());
    w.clock.advance(86_400);
    change(&w, json!({"retry": {}})).await.is(200);
    model.call().await;
    w.finish().await;
}

#[tokio::test]
async fn a_parked_plan_resumes_and_a_scheduled_one_starts_once_after_a_restart() {
    let (mut w, model) = FakeModel::in_world(Setup::default()).await;
    let revision = make_ready(&w, &model).await;
    let launch = |when: &str| json!({"launch": {"revision": revision, "when": when}});
    has(
        &change(&w, launch("2001-01-01 09:00"))
            .await
            .refused(422, "invalid"),
        "in 4h",
    );
    assert_eq!(change(&w, launch("park")).await.is(200)["state"], "parked");
    assert_eq!(
        change(&w, json!({"resume": {}})).await.is(200)["state"],
        "planning"
    );
    assert_eq!(
        change(&w, launch("in 4h")).await.is(200)["state"],
        "scheduled"
    );
    w.restart().await;
    w.clock.sleeping_for(4 * 3_600).await;
    assert_eq!(launches(&w).await.len(), 0);
    w.clock.advance(4 * 3_600);
    eventually("the launch", async || {
        (plan(&w).await["state"] == "launched").then_some(())
    })
    .await;
    w.restart().await;
    assert_eq!(launches(&w).await.len(), 1);
    w.finish().await;
}

#[tokio::test]
async fn overruling_an_inference_calls_a_scheduled_launch_off() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let revision = make_ready(&w, &model).await;
    change(
        &w,
        json!({"launch": {"revision": revision, "when": "in 4h"}}),
    )
    .await
    .is(200);
    assert_eq!(verdict(&w.decision("D-4").await), "rails planner");
    w.admin()
        .post("/v1/decisions/D-4/overrule", json!({"option": "django"}))
        .await
        .is(200);
    let state = model.turn("Django, then.", json!([])).await;
    assert_eq!(
        (&state["items"][3]["answer"], &plan(&w).await["state"]),
        (&json!("Django"), &json!("planning"))
    );
    w.finish().await;
}

#[tokio::test]
async fn what_the_team_has_settled_is_in_the_prompt_and_is_not_asked_again() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let options =
        ["Small", "Large"].map(|label| json!({"label": label, "description": "It has a price"}));
    let id = w.ask(json!({"question": "Which outcome?", "key": "outcome", "scope": "team", "authority": "owner", "options": options})).await;
    w.answer(&id, "large").await;
    start(&w, json!({})).await;
    assert_eq!(
        model.turn("First.", json!([ask("outcome")])).await["memory"][0]["answer"],
        "Large"
    );
    assert_eq!(
        model.turn("Next.", json!([ask("scope")])).await["items"][0]["answer"],
        "Large"
    );
    assert_eq!(verdict(&w.decision("D-2").await), "large memory");
    w.finish().await;
}

#[tokio::test]
async fn an_owners_answer_to_another_card_is_put_to_them_again() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let id = w.ask(json!({"question": "Which outcome?", "key": "outcome", "scope": "team", "authority": "owner", "options": ["Small", "Large"]})).await;
    w.answer(&id, "large").await;
    start(&w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    let asked = w.appears("D-2").await;
    assert_eq!(verdict(&asked), "open");
    has(asked["asked_again"].as_str().unwrap(), "D-1 chose “Large”");
    w.finish().await;
}

#[tokio::test]
async fn the_prompt_does_not_grow_with_the_interview() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    let mut sizes = Vec::new();
    for _ in 0..12 {
        plan(&w).await;
        change(&w, json!({"say": "Tell me more"})).await.is(200);
        sizes.push(
            model
                .turn("Here is more.", json!([]))
                .await
                .to_string()
                .len(),
        );
    }
    assert_eq!(sizes[5], sizes[11]);
    w.finish().await;
}

#[tokio::test]
async fn an_expert_plans_in_a_terminal_with_the_teams_own_profile_and_a_source() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/planner.md")).unwrap();
    w.write(
        "tool.yaml",
        page.split("```yaml\n")
            .nth(1)
            .unwrap()
            .split_once("```")
            .unwrap()
            .0,
    );
    w.write("brief.txt", "We know Rails.\r\n");
    let script = "yourcall plan profiles --add tool.yaml
        printf '2\\n1\\nstart\\ny\\n' | yourcall plan start 'a rota tool' --profile tool --mode expert --source brief.txt
        yourcall plan export P-1";
    let interview = w.shell(script);
    let state = model.turn("First.", json!([ask("outcome")])).await;
    assert_eq!(
        state["sources"],
        json!([{"name": "brief.txt", "text": "We know Rails."}])
    );
    model
        .turn("Review this.", json!([infer("stack", "Rails")]))
        .await;
    model
        .turn(
            "Ready.",
            json!([{"type": "artifact", "name": "Brief", "text": "One page."}]),
        )
        .await;
    let ended = interview.end().await;
    for part in [
        "Which outcome?",
        "Laravel",
        "Launched as the run",
        "→ Large (accepted",
        "→ Rails (accepted",
        "One page.",
    ] {
        has(ended.exits(0), part);
    }
    w.finish().await;
}

scenario! { async fn an_expert_is_offered_the_recommendation_first(w) {
    let model = FakeModel::join(w).await;
    let profile = json!({"name": "tiny", "gates": [{"name": "launch", "items": [{"key": "stack", "title": "Stack"}]}]});
    w.admin().post("/v1/profiles", profile).await.is(200);
    start(w, json!({"profile": "tiny", "mode": "expert"})).await;
    model.turn("Review this.", json!([infer("stack", "Rails")])).await;
    let card = w.in_thread(&w.card("P-1").await, "Laravel").await;
    has(card.labels()[0], "Accept recommendation");
}}

fn stack_in(run: &Value) -> Value {
    json!({"question": "Which stack?", "key": "stack", "run": run, "options": ["Rails", "Django"]})
}

#[tokio::test]
async fn a_draft_answer_reaches_no_pipeline_and_a_dropped_one_cannot_be_overruled() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    make_ready(&w, &model).await;
    assert_eq!(
        verdict(&w.asked(stack_in(&plan(&w).await["run"])).await),
        "open"
    );
    change(&w, json!({"reopen": "scope"})).await.is(200);
    has(
        &w.admin()
            .post("/v1/decisions/D-4/overrule", json!({"option": "django"}))
            .await
            .refused(409, "conflict"),
        "no longer rests on",
    );
    w.finish().await;
}

#[tokio::test]
async fn an_unread_message_holds_the_launch_and_a_later_overrule_reaches_the_run() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    let launch = json!({"launch": {"revision": make_ready(&w, &model).await, "when": "now"}});
    change(&w, json!({"say": "Wait, take no payments"}))
        .await
        .is(200);
    model.call().await.fails(500, "Down");
    let run = plan(&w).await["run"].clone();
    has(
        &change(&w, launch.clone()).await.refused(409, "conflict"),
        "not read the last message",
    );
    change(&w, json!({"retry": {}})).await.is(200);
    model.turn("It takes none.", json!([])).await;
    plan(&w).await;
    change(&w, launch).await.is(200);
    w.admin()
        .post("/v1/decisions/D-2/overrule", json!({"option": "large"}))
        .await
        .is(200);
    let scope =
        json!({"question": "How big?", "key": "scope", "run": run, "options": ["Small", "Large"]});
    assert_eq!(
        (
            verdict(&w.asked(scope).await),
            verdict(&w.asked(stack_in(&run)).await)
        ),
        ("large memory".into(), "open".into())
    );
    w.finish().await;
}

#[tokio::test]
async fn an_inference_falls_when_memory_changes_what_it_rests_on() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    w.answer(
        &w.ask(with(stack_in(&json!("earlier")), json!({"scope": "team"})))
            .await,
        "django",
    )
    .await;
    let items = json!([{"key": "stack", "title": "Stack"}, {"key": "hosting", "title": "Hosting", "depends_on": ["stack"]}]);
    w.admin()
        .post(
            "/v1/profiles",
            json!({"name": "tiny", "gates": [{"name": "launch", "items": items}]}),
        )
        .await
        .is(200);
    start(&w, json!({"profile": "tiny"})).await;
    model
        .turn(
            "Both.",
            json!([infer("stack", "Rails"), infer("hosting", "A Rails host")]),
        )
        .await;
    let state = model.call().await.state();
    assert_eq!(
        (&state["items"][0]["answer"], &state["agenda"]["now"]),
        (&json!("Django"), &json!("hosting"))
    );
    w.finish().await;
}

#[tokio::test]
async fn another_team_reaches_nothing_of_a_plan() {
    let w = World::without_chat().await;
    start(&w, json!({})).await;
    w.cli(&["team", "create", "ops"]).await.exits(0);
    let other = w.new_token("ops", json!({"role": "admin"})).await;
    for path in ["", "/turns", "/preview?profile=product"] {
        other.get(&format!("/v1/plans/P-1{path}")).await.is(404);
    }
    other
        .post("/v1/plans/P-1/changes", json!({"park": {}}))
        .await
        .is(404);
    assert_eq!(other.get("/v1/plans").await.is(200)["plans"], json!([]));
    w.finish().await;
}

scenario! {
    with Setup { env: &[("YOURCALL_WEBHOOKS__ALLOW_PRIVATE", "127.0.0.0/8")], ..Setup::default() };
    async fn an_owner_pastes_a_source_and_schedules_the_launch(w) {
        let (model, receiver) = (FakeModel::join(w).await, receiver::Receiver::start(&[]).await);
        w.cli(&["webhook", "add", &receiver.url, "--event", "plan.launched"]).await.exits(0);
        make_ready(w, &model).await;
        let summary = w.card_saying("P-1", "Ready to launch").await;
        w.click(1, &press(w, &summary, "Settings").await, "Add a source").await;
        w.chat.fill(1, &w.modal().await, &[("name", "Notes"), ("text", "Open on Sundays")]).await;
        has(&w.told(1).await, "Saved");
        assert_eq!(model.turn("Read.", json!([])).await["sources"], json!([{"name": "Notes", "text": "Open on Sundays"}]));
        plan(w).await;

        w.click(1, &press(w, &summary, "Launch").await, "Schedule").await;
        w.chat.fill(1, &w.modal().await, &[("when", "in 4 hours")]).await;
        has(&press(w, &w.reply(1).await, "Confirm").await.text, "It starts");
        w.clock.advance(4 * 3_600);
        let hook = receiver.hook(1).await.json();
        assert_eq!((&hook["type"], &hook["data"]["id"]), (&json!("plan.launched"), &json!("P-1")));
    }
}

#[tokio::test]
async fn discord_hears_a_mention_and_asks_for_the_privileged_intent_only_when_told_to() {
    let (mut w, model) = FakeModel::in_world(Setup {
        route: Some(Route::DiscordGateway),
        ..Setup::default()
    })
    .await;
    start(&w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    let summary = w.card_saying("P-1", "Which outcome?").await;
    w.in_thread(&summary, "First.").await;
    let mention = json!({"id": "71", "channel_id": summary.id, "content": "<@901> keep it cheap", "member": {"roles": []}, "author": {"id": "201", "username": "ana"}});
    w.discord.gateway.dispatch("MESSAGE_CREATE", mention);
    assert_eq!(
        heard(&model.turn("Noted.", json!([])).await),
        ["keep it cheap"]
    );
    assert!(w.stage.state().violations.is_empty());

    w.env.insert(
        "YOURCALL_DISCORD__MESSAGE_CONTENT".to_owned(),
        "true".to_owned(),
    );
    w.restart().await;
    assert_eq!(w.stage.state().violations, ["a privileged intent"]);
}

#[tokio::test]
async fn the_doctor_looks_for_the_default_model_in_its_catalogue() {
    let (mut w, _model) = FakeModel::in_world(Setup::default()).await;
    has(
        &w.cli(&["doctor"]).await.stdout,
        "`large` is in its account's catalogue",
    );
    w.env
        .insert("YOURCALL_PLANNER__DEFAULT__MODEL".into(), "huge".into());
    w.restart().await;
    has(w.cli(&["doctor"]).await.exits(1), "lists no model `huge`");
    w.finish().await;
}
