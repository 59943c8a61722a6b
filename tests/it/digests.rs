//! Digests: when they come, and what can be done from them.

use reqwest::Method;

use crate::support::*;

/// A weekly one has it too.
const DIGEST: &str = "igest for the team";
const DAY: u64 = 86_400;

fn about(what: &str, fields: Value) -> Value {
    with(
        database_with(
            json!({"question": format!("Which database for {what}?"), "deadline": "never"}),
        ),
        fields,
    )
}

async fn post(w: &World) -> Shown {
    let before = w.saying(1, DIGEST).len();
    assert_eq!(
        w.admin().post("/v1/digest", json!({})).await.is(200)["posted"],
        true
    );
    w.nth_saying(1, DIGEST, before + 1).await
}

/// Every day at the hour after the clock's start.
async fn schedule(w: &World) {
    w.admin()
        .send(
            Method::PATCH,
            "/v1/teams/default",
            json!({"digest": "daily 09:00 UTC"}).to_string(),
        )
        .await
        .is(200);
}

async fn answered(w: &World, digest: &Shown) -> String {
    w.click_for_reply(1, digest, "Answered").await.text
}

fn ids(section: &Value) -> Vec<&str> {
    section
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["id"].as_str().unwrap())
        .collect()
}

scenario! {
    async fn the_nights_questions_are_cleared_from_the_digest(w) {
        w.posted(about("billing", json!({}))).await;
        w.posted(about("search", json!({"key": "search", "scope": "team"}))).await;
        w.ask(about("search", json!({"key": "search", "scope": "team"}))).await;
        w.posted(about("audit", json!({"authority": "owner"}))).await;
        w.posted(about("mail", json!({"deadline": "2h"}))).await;
        w.posted(json!({"question": "Deploy?", "kind": "approval"})).await;
        let digest = post(w).await;
        let order = ["for search", "for billing", "for audit", "for mail", "Deploy?", "silence takes the ★ on 1"];
        assert!(order.map(|part| digest.text.find(part).expect(part)).is_sorted(), "{}", digest.text);
        assert_eq!(digest.labels(), ["Start answering", "See the list", "Accept ★s…"]);
        has(&w.click_for_reply(3, &digest, "Start").await.text, "Nothing is waiting for you");
        has(&w.click_for_reply(3, &digest, "Accept").await.text, "No other choice");

        w.slash(1, 1, "answer", &[("id", "D-1"), ("answer", "DuckDB")]).await;
        let digest = w.nth_saying(1, "4 decisions wait for you", 1).await;
        lacks(&digest.text, "for billing");

        let stale = w.click_for_reply(1, &digest, "Accept").await;
        ["audit", "Deploy", "billing"].iter().for_each(|other| lacks(&stale.text, other));
        w.answer("D-5", "sqlite").await;
        let fresh = w.click_for_reply(1, &stale, "Accept 2").await;
        has(&fresh.text, "nothing was recorded");
        assert_eq!(verdict(&w.decision("D-2").await), "open");
        has(&w.click_for_reply(1, &fresh, "Accept 1").await.text, "taken on D-2");
        for (id, expected) in [("D-2", "postgresql defaults"), ("D-3", "postgresql defaults"), ("D-4", "open"), ("D-6", "open")] {
            assert_eq!(verdict(&w.decision(id).await), expected);
        }
        w.click(2, &digest, "See the list").await;
        has(&w.told(2).await, "2 decisions wait for you");

        post(w).await;
        assert_eq!(w.nth_saying(1, "The newer digest", 1).await.labels(), ["Start answering", "See the list"]);
    }
}

scenario! {
    async fn an_automatic_answer_is_overruled_and_a_repeated_one_made_a_rule(w) {
        w.pipeline().put("/v1/runs/night", json!({"mode": "express"})).await.is(200);
        w.ask(about("logs", json!({"run": "night"}))).await;
        let repeated = |run: &str| about("tests", json!({"run": run, "project": "shop"}));
        for run in ["a", "b", "c"] {
            w.answer(&w.ask(repeated(run)).await, "postgresql").await;
        }
        let digest = post(w).await;
        let automatic = w.click_for_reply(1, &digest, "Decided without you").await;
        let lessons = w.click_for_reply(1, &digest, "Figures").await;
        has(&lessons.text, "3 times in a row");
        for (who, expected) in [(3, "owners may answer"), (1, "D-1 is now")] {
            w.click(who, &automatic, "Change D-1").await;
            w.chat.submit(who, &w.modal().await, "", Some(2)).await;
            has(&w.told(who).await, expected);
        }
        has(&w.nth_saying(1, "SQLite", 1).await.text, DIGEST);
        has(&w.click_for_reply(1, &digest, "Decided without you").await.text, "overrules 1. PostgreSQL");

        w.click(3, &lessons, "Make this a rule").await;
        has(&w.told(3).await, "owners may answer");
        w.click(2, &lessons, "Make this a rule").await;
        let offer = w.reply(2).await;
        w.click(3, &offer, "For the project").await;
        has(&w.told(3).await, "owners may answer");
        w.click(2, &offer, "For the project").await;
        has(&w.told(2).await, "Remembered for the project");
        let recalled = w.asked(repeated("d")).await;
        assert_eq!((verdict(&recalled), &recalled["resolution"]["by"]), ("postgresql memory".to_owned(), &json!(w.chat.person(2))));
        assert_eq!(verdict(&w.asked(with(repeated("e"), json!({"project": "blog"}))).await), "open");
        assert_eq!(w.admin().get("/v1/digest?period=day").await.is(200)["keeps_being_asked"], json!([]));
        w.admin().post("/v1/decisions/D-4/overrule", json!({"option": "sqlite"})).await.is(200);
        assert_eq!(verdict(&w.asked(repeated("f")).await), "sqlite memory");
    }
}

scenario! {
    async fn an_owner_gets_a_direct_message_holding_only_theirs(w) {
        w.stage.state().groups.insert(1, vec![4]);
        w.set_team("default", &[1], &[w.chat.person(1), w.chat.group(1)]).await;
        has(&w.slash(3, 1, "dm", &[]).await.text, "named owners");
        w.stage.state().closed.insert(DIRECT + 1);
        has(&w.slash(1, 1, "dm", &[]).await.text, "could not write to you");
        has(&w.slash(4, 1, "dm", &[("switch", "on")]).await.text, "no schedule yet");
        schedule(w).await;
        w.posted(about("billing", json!({"owners": [w.chat.person(1)]}))).await;
        w.posted(about("search", json!({}))).await;
        w.answer(&w.ask(about("audit", json!({"owners": [w.chat.person(1)]}))).await, "sqlite").await;
        w.clock.advance(3_600);
        let own = w.nth_saying(DIRECT + 4, "Your digest for the team", 1).await;
        has(&own.text, "for search");
        ["billing", "audit"].iter().for_each(|other| lacks(&own.text, other));

        let opened = w.click_for_reply(4, &own, "Start answering").await;
        w.stage.state().groups.insert(1, vec![]);
        w.click(4, &opened, "2").await;
        has(&w.told(4).await, "nothing was recorded");
        w.stage.state().groups.insert(1, vec![4]);
        w.click(4, &opened, "2").await;
        has(&w.told(4).await, "Recorded");
        assert_eq!(verdict(&w.decision("D-2").await), "sqlite person");

        has(&w.slash(4, 1, "dm", &[("switch", "off")]).await.text, "no digest of your own");
        w.clock.advance(DAY);
        w.nth_saying(1, DIGEST, 2).await;
        assert_eq!(w.saying(DIRECT + 4, "Your digest for the team").len(), 1);
    }
}

scenario! {
    with Setup { bare: true, ..Setup::default() };
    async fn a_new_team_is_offered_a_weekday_digest(w) {
        let code = w.admin().post("/v1/teams/default/setup-codes", json!({})).await.is(201);
        let welcome = w.slash(1, 1, "setup", &[("code", code["code"].as_str().unwrap())]).await;
        w.click(1, &welcome, "Schedule").await;
        let form = w.modal().await;
        w.chat.fill(1, &form, &[("zone", "Berlin")]).await;
        has(&w.told(1).await, "mon-fri 09:00 Europe/Berlin");
        w.chat.fill(1, &form, &[("zone", "asia/tokyo")]).await;
        has(&w.told(1).await, "mon-fri 09:00 Asia/Tokyo");
    }
}

scenario! {
    async fn each_period_is_posted_once_and_no_decision_is_missed_or_repeated(w) {
        schedule(w).await;
        let decide = async |w: &World, what: &str| {
            let id = w.ask(about(what, json!({}))).await;
            w.answer(&id, "postgresql").await;
            w.pipeline().get(&format!("/v1/decisions/{id}")).await.is(200);
        };
        decide(w, "first").await;
        w.clock.set("01-15T09:00");
        w.nth_saying(1, DIGEST, 1).await;
        w.idle().await;
        // The clock is set back, to before the digest that was just posted.
        w.clock.set("01-15T08:30");
        decide(w, "second").await;
        w.restart().await;
        w.clock.set("01-15T09:30");
        decide(w, "third").await;
        w.stop().await;
        w.clock.set("01-19T12:00");
        w.restart().await;
        let catch_up = answered(w, &w.nth_saying(1, DIGEST, 2).await).await;
        assert_eq!(["first", "second", "third"].map(|it| catch_up.contains(it)), [false, true, true]);
        w.idle().await;

        w.clock.set("01-20T09:00");
        eventually("the empty period to pass", async || {
            (w.admin().get("/v1/digest").await.body["from"] == "2027-01-20T09:00:00Z").then_some(())
        }).await;
        has(&w.cli(&["digest", "--post"]).await.stderr, "nothing is posted");
        decide(w, "fourth").await;
        w.clock.set("01-21T09:00");
        has(&answered(w, &w.nth_saying(1, DIGEST, 3).await).await, "fourth");
    }
}

scenario! {
    async fn a_post_whose_reply_is_lost_is_not_repeated_and_its_chart_follows(w) {
        w.answer(&w.posted(database()).await.0, "sqlite").await;
        w.trouble(Call::Post, 1, Trouble::FailAfter);
        w.admin().post("/v1/digest", json!({"period": "week"})).await.is(200);
        w.in_time(eventually("the chart", async || w.saying(1, "").pop()?.image)).await;
        assert_eq!(w.saying(1, DIGEST).len(), 1);
    }
}

async fn five_thousand_decisions_fit(route: Route) {
    let env = &[("YOURCALL_LIMITS__OPEN_DECISIONS", "9999")];
    let w = World::start(Setup {
        route: Some(route),
        bare: true,
        env,
        ..Setup::default()
    })
    .await;
    let (pipeline, admin) = (w.pipeline(), w.admin());
    pipeline
        .put("/v1/runs/night", json!({"mode": "express"}))
        .await
        .is(200);
    let nasty = |n: usize| {
        format!(
            "{n} <!channel> @everyone [x](https://evil.example) {}",
            "*_&<🎲".repeat(25)
        )
    };
    let request = |n: usize, run: &str| {
        json!({"question": nasty(n), "run": run, "options": [nasty(1), nasty(2), nasty(3), {"id": "d", "label": nasty(4)}],
               "recommendation": {"option": "d", "rationale": nasty(5)}})
    };
    for batch in 0..500 {
        let members: Vec<Value> = (0..10)
            .map(|n| request(batch * 10 + n, if batch < 494 { "night" } else { "day" }))
            .collect();
        let id = pipeline
            .post("/v1/batches", json!({"decisions": members}))
            .await
            .is(201)["id"]
            .clone();
        if batch >= 497 {
            admin
                .post(
                    &format!("/v1/batches/{}/answer", id.as_str().unwrap()),
                    json!({"answers": "#1 ".repeat(10)}),
                )
                .await
                .is(200);
        }
    }
    w.set_team("default", &[1], &[w.chat.person(1)]).await;
    let digest = post(&w).await;
    has(&digest.text, "30 decisions wait");
    assert!(!w.chat.is_live(&digest, "evil.example"));
    let page = w
        .click_for_reply(1, &digest, "Decided without you · 4940")
        .await;
    let page = w.click_for_reply(1, &page, "Next").await;
    has(&page.text, "7 to 12 of 4940");
    assert_eq!(
        page.labels()
            .iter()
            .filter(|label| label.starts_with("Change"))
            .count(),
        6
    );
    has(
        &w.click_for_reply(1, &page, "Answered · 30").await.text,
        "1 to 6 of 30",
    );
    has(
        &w.click_for_reply(1, &page, "Figures").await.text,
        "4970 settled: 30 answered, 4940 decided without you",
    );
    for label in ["Accept", "See the list"] {
        lacks(
            &w.click_for_reply(1, &digest, label).await.text,
            "Cut to fit",
        );
    }
    w.finish().await;
}

#[tokio::test]
async fn five_thousand_decisions_fit_slack() {
    five_thousand_decisions_fit(Route::SlackHttp).await;
}

#[tokio::test]
async fn five_thousand_decisions_fit_discord() {
    five_thousand_decisions_fit(Route::DiscordHttp).await;
}

scenario! {
    async fn a_digest_on_demand_names_what_needs_attention(w) {
        let (failed, _) = w.posted(about("billing", json!({}))).await;
        w.answer(&failed, "postgresql").await;
        let report = json!({"round": 1, "result": "failed", "detail": "port in use"});
        w.pipeline().post(&format!("/v1/decisions/{failed}/outcome"), report).await.is(200);
        w.answer(&w.posted(about("<b>search</b>", json!({}))).await.0, "sqlite").await;
        w.posted(about("audit", json!({"authority": "owner", "deadline": "1m"}))).await;
        w.clock.advance(60);
        w.settled("D-3").await;
        w.stage.state().closed.insert(2);
        w.delivery_is(&w.ask(about("mail", json!({"channel": w.chat.channel(2)}))).await, "failed").await;

        let digest = w.pipeline().get("/v1/digest?period=2h").await.is(200);
        assert_eq!(ids(&digest["needs_attention"]), ["D-1", "D-4", "D-3", "D-2"]);
        let concerns = digest["needs_attention"].as_array().unwrap().iter().map(|it| it["concern"].as_str().unwrap());
        assert_eq!(Vec::from_iter(concerns), ["failed", "undelivered", "expired", "not_picked_up"]);
        assert_eq!((ids(&digest["waiting"]), &digest["decided"][0]["reception"]), (vec!["D-1", "D-4"], &json!("overridden")));
        assert_eq!(w.decision("D-2").await["picked_up_at"], Value::Null);

        let markdown = w.cli(&["digest", "--format", "markdown"]).await;
        let url = digest["decided"][0]["delivery"][0]["url"].as_str().unwrap();
        has(markdown.exits(0), &format!("- [D-2](<{url}>) Which database for \\<b\\>search\\</b\\>? → **2\\. SQLite**"));
        has(w.cli(&["digest", "week"]).await.exits(0), "1. PostgreSQL failed: port in use");

        let private = w.slash(1, 1, "digest", &[("period", "day")]).await;
        has(&private.text, "wait for you");
        w.click(1, &private, "Needs attention").await;
        has(&w.told(1).await, "Needs attention · 1 to 4 of 4");
        lacks(&w.slash(3, 1, "digest", &[]).await.text, "wait for you");
        w.admin().post("/v1/teams", json!({"name": "ops"})).await.is(201);
        w.set_team("ops", &[3], &[w.chat.person(5)]).await;
        w.click(5, &Shown { channel: 3, ..private }, "Needs attention").await;
        lacks(&w.told(5).await, "database");
        assert!(w.saying(1, DIGEST).is_empty());
    }
}

#[tokio::test]
async fn a_bad_schedule_or_period_is_refused_with_an_example() {
    let w = World::without_chat().await;
    for (schedule, cause) in [
        (
            "mon-fri 09:00 Mars/Olympus",
            "`Mars/Olympus` is not a known time zone",
        ),
        ("mon-fri 09:00", "a time zone are needed"),
        ("someday 09:00 UTC", "`someday`"),
        ("daily 25:00 UTC", "`25:00`"),
        ("weekly mon,tue 9 UTC", "one day"),
    ] {
        let ended = w
            .cli(&["team", "set", "default", "--digest", schedule])
            .await;
        ended.exits(2);
        [cause, "`mon-fri 09:00 Europe/Berlin`"]
            .iter()
            .for_each(|part| has(&ended.stderr, part));
    }
    has(
        &w.admin()
            .get("/v1/digest?period=2y")
            .await
            .refused(422, "invalid"),
        "up to 92d",
    );
    w.pipeline()
        .post("/v1/digest", json!({}))
        .await
        .refused(403, "forbidden");
    has(
        &w.admin()
            .post("/v1/digest", json!({}))
            .await
            .refused(409, "conflict"),
        "no channel",
    );
    w.finish().await;
}

scenario! {
    async fn a_digest_that_could_not_be_posted_follows_its_team_and_counts_a_shared_answer_once(w) {
        w.stage.state().closed.insert(1);
        let shared = about("billing", json!({"key": "billing"}));
        let (first, _) = (w.ask(shared.clone()).await, w.ask(shared).await);
        w.delivery_is(&first, "failed").await;
        w.answer(&first, "sqlite").await;
        let digest = w.admin().post("/v1/digest", json!({})).await.is(200);
        assert_eq!((ids(&digest["decided"]).len(), &digest["figures"]["recommended"], &digest["figures"]["decided"]), (1, &json!(1), &json!(2)));
        w.set_team("default", &[2], &[w.chat.person(1)]).await;
        has(&w.nth_saying(2, DIGEST, 1).await.text, "billing");
    }
}
