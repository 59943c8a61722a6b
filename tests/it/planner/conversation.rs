//! What a founder types, reads and drops in a plan's thread.

use super::*;

/// The summary and the card of a plan's first question.
async fn first_question(w: &World, model: &FakeModel) -> (Shown, Shown) {
    start(w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    let summary = w.card_saying("P-1", "Which outcome?").await;
    let card = w.in_thread(&summary, "Which outcome?").await;
    (summary, card)
}

/// The routes on which the bot hears what is written in threads.
async fn listening_worlds() -> [(World, FakeModel); 2] {
    let on = |route| {
        FakeModel::in_world(Setup {
            route: Some(route),
            ..Setup::default()
        })
    };
    [on(Route::SlackHttp).await, on(Route::DiscordGateway).await]
}

async fn answers(w: &World) -> Vec<String> {
    let text = w.cli(&["plan", "export", "P-1"]).await.stdout;
    text.lines()
        .filter(|line| line.contains('→'))
        .map(str::to_owned)
        .collect()
}

scenario! { async fn a_question_under_custom_goes_to_the_model_and_keeps_the_card_open(w) {
    let model = FakeModel::join(w).await;
    let (summary, card) = first_question(w, &model).await;
    w.chat.submit(1, &w.open_form(1, &card).await, "What does 2 cost?", None).await;
    has(&w.told(1).await, "Saved");
    let state = model.turn("About 40 a month.", json!([])).await;
    assert_eq!(heard(&state), ["What does 2 cost?"]);
    assert_eq!(state["open_question"]["options"], json!(["Small", "Large"]));
    w.in_thread(&summary, "About 40 a month.").await;
    assert_eq!(w.verdict_of("D-1").await, "open");

    w.chat.submit(1, &w.open_form(1, &card).await, "２", None).await;
    let state = model.turn("Next.", json!([ask("scope")])).await;
    assert_eq!(w.verdict_of("D-1").await, "large person");
    assert_eq!((heard(&state).len(), &state["just_answered"][0]["answer"]), (0, &json!("Large")));
    assert_eq!(state["recent_turns"][0]["asked"]["options"], json!(["Small", "Large"]));
}}

#[tokio::test]
async fn a_number_in_the_thread_answers_with_no_model() {
    for (w, model) in listening_worlds().await {
        let (summary, _) = first_question(&w, &model).await;
        w.idle().await;
        w.chat.write_in_thread(3, &summary, "1").await;
        w.chat.write_in_thread(1, &summary, "2").await;
        let state = model.turn("Next.", json!([ask("scope")])).await;
        assert_eq!(
            (heard(&state).len(), w.verdict_of("D-1").await),
            (0, "large person".to_owned())
        );
        w.finish().await;
    }
}

scenario! { async fn several_facts_are_confirmed_on_one_card_and_a_change_says_what_it_reopens(w) {
    let model = FakeModel::join(w).await;
    let (summary, _) = first_question(w, &model).await;
    change(w, json!({"say": "Fewer calls; booking only; no payments"})).await.is(200);
    let facts = [reading("non_goals", "Payments"), reading("outcome", "Fewer calls"), reading("scope", "Booking only")];
    model.turn("Thank you.", json!(facts)).await;
    let card = w.in_thread(&summary, "Has the planner understood you?").await;
    ["Fewer calls", "Booking only", "Payments"].iter().for_each(|part| has(&card.text, part));
    assert_eq!(answers(w).await.len(), 0);
    change(w, json!({"say": "Is that all?"})).await.is(200);
    assert_eq!(model.turn("It is.", json!([])).await["unconfirmed_readings"][0]["answer"], "Fewer calls");
    plan(w).await;
    w.click(1, &card, "1").await;
    model.turn("That is all.", the_rest()).await;
    w.in_thread(&summary, "Preflight").await;
    assert_eq!(answers(w).await.len(), 4);

    change(w, json!({"say": "We also want classes"})).await.is(200);
    let reopen = json!({"type": "reopen", "item": "scope", "why": "you now want classes too"});
    model.turn("That widens it.", json!([reopen, ask("scope")])).await;
    let turn = w.in_thread(&summary, "That widens it.").await;
    for part in ["Open again", "you now want classes too", "What it leaves out", "What it is built with"] {
        has(&turn.text, part);
    }
    assert_eq!(answers(w).await.len(), 1);
}}

#[tokio::test]
async fn refused_readings_settle_nothing() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model
        .turn(
            "From your goal.",
            json!([
                reading("outcome", "Fewer calls"),
                reading("scope", "Booking")
            ]),
        )
        .await;
    plan(&w).await;
    w.cli(&["answer", "D-1", "2"]).await.exits(0);
    assert_eq!(model.call().await.state()["agenda"]["now"], "outcome");
    assert_eq!(answers(&w).await.len(), 0);
    w.finish().await;
}

scenario! { async fn the_platform_shows_that_the_planner_works_and_a_missing_model_makes_no_plan(w) {
    has(&w.slash(1, 1, "plan", &[("goal", "a booking site")]).await.text, "no plan was made");
    assert_eq!(w.admin().get("/v1/plans").await.is(200)["plans"], json!([]));

    let model = FakeModel::join(w).await;
    start(w, json!({})).await;
    let call = model.call().await;
    eventually("a sign of work", async || (w.stage.state().signs_of_work > 0).then_some(())).await;
    assert!(w.stage.state().messages.iter().all(|message| message.thread.is_none()));
    for part in ["Starting freezes the plan", "a button shows only", "\"read_answer\""] {
        has(&call.body["system"].to_string().replace("\\\"", "\""), part);
    }
    assert!(call.proposes("First.", json!([ask("outcome")]))["today"].is_string());
}}

scenario! { async fn people_read_the_brief_and_add_defer_and_reorder_items(w) {
    let model = FakeModel::join(w).await;
    start(w, json!({})).await;
    let brief = json!({"type": "artifact", "name": "Brief", "text": "Book a room in two taps."});
    let risk = json!({"type": "note", "kind": "risk", "text": "Members may not use it"});
    model.turn("First.", json!([brief, risk, ask("outcome")])).await;
    let summary = w.card_saying("P-1", "Which outcome?").await;
    let page = w.click_for_reply(3, &summary, "Read the brief").await;
    has(&page.text, "Book a room in two taps.");
    has(&w.click_for_reply(3, &page, "Next").await.text, "Members may not use it");

    let items = press(w, &press(w, &summary, "All items").await, "Later: Where it runs").await;
    has(&items.text, "left for the release");
    w.click(1, &items, "Add an item").await;
    w.chat.fill(1, &w.modal().await, &[("title", "Which languages")]).await;
    let items = press(w, &w.reply(1).await, "First: Which languages").await;
    has(items.text.lines().find(|line| line.contains("Next ·")).unwrap(), "Which languages");
}}

#[tokio::test]
async fn a_file_dropped_in_the_thread_becomes_a_source() {
    for (w, model) in listening_worlds().await {
        let (summary, _) = first_question(&w, &model).await;
        w.chat
            .drop_in_thread(3, &summary, "theirs.md", b"Not an owner's")
            .await;
        w.chat
            .drop_in_thread(1, &summary, "logo.png", b"\x89PNG\r\n\x1a\n\0\0")
            .await;
        w.in_thread(&summary, "reads only text").await;
        w.chat
            .drop_in_thread(1, &summary, "notes.md", b"\xef\xbb\xbfOpen on Sundays\r\n")
            .await;
        assert_eq!(
            model.turn("Read.", json!([])).await["sources"],
            json!([{"name": "notes.md", "text": "Open on Sundays"}])
        );
        w.finish().await;
    }
}

#[tokio::test]
async fn a_dropped_file_that_slack_withholds_names_the_scope() {
    let [(w, model), _] = listening_worlds().await;
    let (summary, _) = first_question(&w, &model).await;
    w.slack
        .scopes
        .lock()
        .unwrap()
        .retain(|scope| scope != "files:read");
    w.chat
        .drop_in_thread(1, &summary, "notes.md", b"Open on Sundays")
        .await;
    w.in_thread(&summary, "files:read").await;
    w.finish().await;
}

#[tokio::test]
async fn a_repository_gives_its_readme_manifests_and_docs() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    for name in [
        "shop/ReadMe.md",
        "shop/package.json",
        "shop/docs/api.md",
        "shop/.env",
        "shop/src/app.js",
    ] {
        w.write(name, "Some text");
    }
    w.shell("yourcall plan start 'add baskets' --source shop --no-wait")
        .end()
        .await
        .exits(0);
    let state = model.call().await.state();
    let names: Vec<&Value> = json::items(&state["sources"])
        .map(|source| &source["name"])
        .collect();
    assert_eq!(names, ["ReadMe.md", "package.json", "docs/api.md"]);
    w.finish().await;
}

scenario! { async fn words_beside_an_option_or_under_change_go_to_the_model_too(w) {
    let model = FakeModel::join(w).await;
    let (summary, card) = first_question(w, &model).await;
    for (words, picked, read) in [("2: what does it cost?", None, "2: what does it cost?"), ("Is it dear?", Some(2), "Large: Is it dear?")] {
        w.chat.submit(1, &w.open_form(1, &card).await, words, picked).await;
        has(&w.told(1).await, "Saved");
        assert_eq!(heard(&model.turn("About 40.", json!([])).await), [read]);
        plan(w).await;
        assert_eq!(w.verdict_of("D-1").await, "open");
    }
    w.answer("D-1", "small").await;
    model.turn("Next.", json!([ask("scope")])).await;
    w.in_thread(&summary, "Which scope?").await;
    has(&w.slash(1, 1, "overrule", &[("id", "D-1"), ("answer", "Can I change this later?")]).await.text, "Saved");
    assert_eq!(heard(&model.turn("Yes.", json!([])).await), ["About “Which outcome?”: Can I change this later?"]);
    assert_eq!(w.verdict_of("D-1").await, "small person");
}}

#[tokio::test]
async fn a_number_answers_while_the_model_reads_an_earlier_message() {
    for (w, model) in listening_worlds().await {
        let (summary, _) = first_question(&w, &model).await;
        w.idle().await;
        w.chat
            .write_in_thread(1, &summary, "What does 2 cost?")
            .await;
        let slow = model.call().await;
        lacks(&slow.state()["input"].to_string(), "slack:");
        w.chat.write_in_thread(1, &summary, "2").await;
        assert_eq!(verdict(&w.settled("D-1").await), "large person");
        w.finish().await;
    }
}

#[tokio::test]
async fn a_new_source_can_be_read_for_answers() {
    let (w, model) = FakeModel::in_world(Setup::default()).await;
    start(&w, json!({})).await;
    model.turn("First.", json!([ask("outcome")])).await;
    plan(&w).await;
    change(
        &w,
        json!({"source": {"name": "Notes", "text": "We want fewer calls"}}),
    )
    .await
    .is(200);
    model
        .turn(
            "From your notes.",
            json!([reading("outcome", "Fewer calls")]),
        )
        .await;
    assert_eq!(
        plan(&w).await["question"]["options"],
        json!(["Small", "Large", "Fewer calls"])
    );
    w.finish().await;
}

scenario! { async fn what_is_settled_again_at_once_is_not_called_open(w) {
    let model = FakeModel::join(w).await;
    make_ready(w, &model).await;
    w.clock.advance(1);
    w.cli(&["overrule", "D-2", "large"]).await.exits(0);
    model.turn("Rails still fits.", json!([infer("stack", "Rails"), ask("non_goals")])).await;
    let turn = w.in_thread(&w.card_saying("P-1", "Which non goals?").await, "Rails still fits.").await;
    has(&turn.text, "What it leaves out: it depends on");
    lacks(&turn.text, "What it is built with: it depends on");
}}

scenario! { async fn putting_a_question_off_and_changing_the_mode_say_what_follows(w) {
    let model = FakeModel::join(w).await;
    let (summary, card) = first_question(w, &model).await;
    has(&press(w, &card, "Later").await.text, "The plan waits for it");
    let settings = press(w, &press(w, &summary, "Settings").await, "Use expert mode").await;
    has(&settings.text, "expert. Simple infers");
}}

scenario! {
    async fn a_number_in_the_reply_form_answers_only_the_question_that_the_form_showed(w) {
        let model = FakeModel::join(w).await;
        start(w, json!({})).await;
        model.turn("First.", json!([ask("outcome")])).await;
        let summary = w.card_saying("P-1", "Which outcome?").await;
        w.click(1, &summary, "Reply").await;
        let stale = w.modal().await;
        w.answer("D-1", "small").await;
        model.turn("Next.", json!([ask("scope")])).await;
        w.in_thread(&summary, "Which scope?").await;
        w.idle().await;

        w.chat.fill(1, &stale, &[("say", "2")]).await;
        has(&w.told(1).await, "another question");
        assert_eq!(w.verdict_of("D-2").await, "open");

        w.click(1, &summary, "Reply").await;
        w.chat.fill(1, &w.modal().await, &[("say", "2")]).await;
        has(&w.told(1).await, "Saved");
        assert_eq!(w.verdict_of("D-2").await, "large person");
    }
}
