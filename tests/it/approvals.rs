//! Approvals and review gates.

use crate::support::{chat::FakeChat, *};

const DEPLOY: [&str; 6] = [
    "approve",
    "Deploy?",
    "--key",
    "deploy",
    "--subject",
    "4f2a91c",
];

fn deploy(fields: Value) -> Value {
    with(
        json!({"kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "4f2a91c"}),
        fields,
    )
}

/// Presses a button, and returns the private reply.
async fn vote(w: &World, who: u32, card: &Shown, label: &str) -> String {
    w.click(who, card, label).await;
    w.told(who).await
}

scenario! {
    async fn only_approve_exits_0_and_the_identical_request_gets_its_verdict(w) {
        w.pipeline().put("/v1/runs/r", json!({"mode": "express"})).await.is(200);
        let gate = w.spawn(&[&DEPLOY[..], &["--run", "r"]].concat());
        let card = w.card_saying("D-1", "4f2a91c").await;
        assert_eq!(card.labels(), ["Approve", "Request changes", "Edit directly, then recheck", "Reject", "Discuss", "Later"]);
        w.admin().post("/v1/decisions/D-1/answer", json!({"option": "approve"})).await.refused(403, "forbidden");
        has(&w.slash(1, 1, "answer", &[("id", "1"), ("answer", "approve")]).await.text, "use the buttons");
        has(&vote(w, 7, &card, "Approve").await, "Only this decision's owners");
        has(&vote(w, 1, &card, "Approve").await, "Approved");
        gate.end().await.exits(0);

        w.cli(&DEPLOY).await.exits(0);
        for other in [json!({"question": "Deploy to production?"}), json!({"quorum": 2}), json!({"owners": [w.chat.person(2)]})] {
            assert_eq!(w.asked(deploy(other)).await["approved"], false);
        }
        w.clock.advance(86_400);
        let (id, card) = w.posted(deploy(json!({}))).await;
        vote(w, 2, &card, "Reject").await;
        w.cli(&DEPLOY).await.exits(3);
        w.cli(&["overrule", &id, "1"]).await.exits(1);
        w.cli(&["wait", &id]).await.exits(3);
    }
}

scenario! {
    async fn a_quorum_counts_distinct_people_and_an_approval_is_revocable_until_picked_up(w) {
        w.set_team("default", &[1], &[1, 2, 3].map(|who| w.chat.person(who))).await;
        w.cli(&["team", "set", "default", "--rule", "key:deploy=owner+2"]).await.exits(0);
        let (id, card) = w.posted(deploy(json!({"exclude_requester": w.chat.person(3)}))).await;
        has(&vote(w, 3, &card, "Approve").await, "requester cannot approve");
        has(&vote(w, 1, &card, "Approve").await, "still open");
        has(&vote(w, 1, &card, "Approve").await, "approved this already");
        w.card_saying(&id, "1 of 2").await;
        vote(w, 2, &card, "Approve").await;
        assert_eq!(w.decision(&id).await["approved"], true);

        let approved = w.card_saying(&id, "Approved").await;
        has(&vote(w, 3, &approved, "Revoke").await, "nothing of yours");
        vote(w, 1, &approved, "Revoke").await;
        assert_eq!(w.pipeline().get(&format!("/v1/decisions/{id}")).await.is(200)["approved"], false);
        vote(w, 1, &w.card_saying(&id, "1 of 2").await, "Approve").await;
        w.cli(&["wait", &id]).await.exits(0);
        has(&vote(w, 2, &approved, "Revoke").await, "too late");
        assert!(w.card_saying(&id, "picked up by the pipeline").await.buttons.is_empty());
    }
}

scenario! {
    async fn a_newer_subject_supersedes_and_ends_an_older_verdict(w) {
        let (_, first) = w.posted(deploy(json!({}))).await;
        vote(w, 1, &first, "Approve").await;
        let (second, stale) = w.posted(deploy(json!({"subject": "bbbbbbb"}))).await;
        let elsewhere = w.ask(deploy(json!({"subject": "ccccccc", "project": "other"}))).await;
        assert_eq!(verdict(&w.asked(deploy(json!({}))).await), "open");
        w.cli(&["wait", &second]).await.exits(4);
        has(&vote(w, 1, &stale, "Approve").await, "already superseded");
        assert_eq!(verdict(&w.decision(&elsewhere).await), "open");
    }
}

scenario! {
    async fn a_gate_shows_its_evidence_and_its_phase_and_can_be_sent_back(w) {
        let phase = json!({"run": "r", "phase": "design"});
        w.admin().post(&format!("/v1/decisions/{}/answer", w.ask(database_with(phase.clone())).await), json!({"option": "sqlite", "note": "cheap"})).await.is(200);
        let request = with(deploy(json!({"evidence": [{"label": "The diff", "url": "https://git.example/7"}]})), phase);
        let id = w.ask(request.clone()).await;
        let card = w.card_saying(&id, "The diff (on git.example)").await;
        has(&card.text, "D-1 Which database? → 2. SQLite, answered by admin");
        has(&card.text, "Their note: cheap");

        vote(w, 1, &card, "Edit directly").await;
        has(&vote(w, 2, &card, "Approve").await, "being edited");
        vote(w, 1, &w.card_saying(&id, "is editing").await, "Done").await;
        w.cli(&["wait", &id]).await.exits(3);

        let (again, card) = w.posted(request).await;
        w.click(1, &card, "Request changes").await;
        w.chat.fill(1, &w.modal().await, &[("what", "Add an index"), ("why", "It scans")]).await;
        has(&w.told(1).await, "changes requested");
        assert_eq!(w.decision(&again).await["resolution"]["note"], "Add an index\nWhy: It scans");
    }
}

scenario! {
    async fn a_person_approves_only_what_they_can_see_whole(w) {
        for fields in [json!({"subject": "a\nb"}), json!({"options": ["Yes"]}), json!({"quorum": 0}), json!({"exclude_requester": "slack:S1"})] {
            w.pipeline().post("/v1/decisions", deploy(fields)).await.refused(422, "invalid");
        }
        let (id, card) = w.posted(deploy(json!({"context": "word ".repeat(1_500) + "the end"}))).await;
        has(&card.text, "4f2a91c");
        for cut in [&card, &w.slash(1, 1, "show", &[("id", &id)]).await] {
            assert!(cut.labels().contains(&"Reject") && !cut.labels().contains(&"Approve"));
        }
        has(&vote(w, 1, &w.in_thread(&card, "the end").await, "Approve").await, "Approved");
    }
}

#[tokio::test]
async fn approvals_from_two_platforms_add_up_only_once_accounts_are_linked_from_both() {
    let mut w = World::on(Route::SlackSocket).await;
    w.env.extend(w.discord.connect(&w.url));
    w.restart().await;
    let flags = [
        "--channel",
        "slack:C1",
        "--channel",
        "discord:103",
        "--owner",
        "anyone",
    ];
    w.cli(&[&["team", "set", "default"], &flags[..]].concat())
        .await
        .exits(0);
    let approve_on_both = async |subject: &str, on_discord: u32| {
        let id = w
            .ask(deploy(json!({"quorum": 2, "subject": subject})))
            .await;
        let in_channel = |channel: u32| {
            w.copies(&id)
                .into_iter()
                .find(|card| card.channel == channel)
        };
        let (slack, discord) =
            eventually("both cards", async || in_channel(1).zip(in_channel(3))).await;
        vote(&w, 1, &slack, "Approve").await;
        w.discord
            .press(on_discord, &discord, &discord.button("Approve"))
            .await;
        w.told(on_discord).await;
        w.decision(&id).await["approved"] == true
    };
    has(
        &w.slash(1, 1, "link", &[("account", "discord:201")])
            .await
            .text,
        "/yourcall link slack:U1",
    );
    assert!(!approve_on_both("a", 2).await);
    w.discord
        .command(1, 3, "link", &[("account", "slack:U1")])
        .await;
    has(&w.told(1).await, "count as one person");
    assert!(!approve_on_both("b", 1).await);
    assert!(approve_on_both("c", 2).await);
    w.finish().await;
}

#[tokio::test]
async fn a_token_approves_only_for_a_permitted_person_where_the_team_allows_it() {
    let w = World::without_chat().await;
    w.set_team("default", &[], &["slack:U1".to_owned()]).await;
    let path = format!("/v1/decisions/{}/answer", w.ask(deploy(json!({}))).await);
    let token = async |role: &str, name: &str| {
        w.new_token("default", json!({"role": role, "name": name}))
            .await
    };
    let (theirs, approve) = (
        token("answer", "slack:U1").await,
        json!({"option": "approve"}),
    );
    theirs
        .post(&path, approve.clone())
        .await
        .refused(403, "forbidden");
    w.cli(&["team", "set", "default", "--policy-tokens", "true"])
        .await
        .exits(0);
    for other in [
        token("admin", "slack:U1").await,
        token("answer", "slack:U7").await,
        w.pipeline(),
    ] {
        other
            .post(&path, approve.clone())
            .await
            .refused(403, "forbidden");
    }
    theirs
        .post(&path, json!({"custom": "approve"}))
        .await
        .refused(422, "invalid");
    assert_eq!(theirs.post(&path, approve).await.is(200)["approved"], true);
    w.finish().await;
}

scenario! {
    async fn approvals_stop_counting_when_the_approvers_change(w) {
        w.set_team("default", &[1], &[1, 2].map(|who| w.chat.person(who))).await;
        let (id, card) = w.posted(deploy(json!({"quorum": 2}))).await;
        vote(w, 1, &card, "Approve").await;
        w.set_team("default", &[1], &[2, 3].map(|who| w.chat.person(who))).await;
        has(&vote(w, 2, &card, "Approve").await, "still open");
        vote(w, 3, &card, "Approve").await;
        assert_eq!(w.decision(&id).await["approved"], true);
        has(&w.slash(7, 1, "link", &[("account", "discord:201")]).await.text, "account that may approve");

        w.set_team("default", &[1], &[1, 2].map(|who| w.chat.person(who))).await;
        assert_eq!(verdict(&w.asked(deploy(json!({"quorum": 2}))).await), "open");
    }
}

scenario! {
    async fn a_revoked_gate_reopens_under_the_present_rules_and_subject(w) {
        let (id, card) = w.posted(deploy(json!({}))).await;
        vote(w, 1, &card, "Approve").await;
        let approved = w.card_saying(&id, "Approved").await;
        w.cli(&["team", "set", "default", "--rule", "key:deploy=owner+2"]).await.exits(0);
        vote(w, 1, &approved, "Revoke").await;
        let card = w.card_saying(&id, "0 of 2").await;
        vote(w, 1, &card, "Approve").await;
        vote(w, 2, &card, "Approve").await;

        let approved = w.card_saying(&id, "Approved").await;
        w.ask(deploy(json!({"subject": "bbbbbbb"}))).await;
        vote(w, 1, &approved, "Revoke").await;
        w.cli(&["wait", &id]).await.exits(4);
    }
}

scenario! {
    async fn an_approval_is_not_reused_for_an_unseen_answer_or_after_a_rejection(w) {
        let in_run = |run: &str| json!({"run": run, "phase": "design"});
        let (_, card) = w.posted(deploy(in_run("a"))).await;
        vote(w, 1, &card, "Approve").await;
        assert_eq!(w.pipeline().post("/v1/decisions", deploy(in_run("b"))).await.is(200)["approved"], true);
        let choice = w.ask(database_with(in_run("b"))).await;
        w.admin().post(&format!("/v1/decisions/{choice}/answer"), json!({"option": "sqlite"})).await.is(200);
        let (_, card) = w.posted(deploy(in_run("b"))).await;
        vote(w, 1, &card, "Approve").await;

        let (_, card) = w.posted(deploy(json!({"context": "[x]: drops-a-table"}))).await;
        has(&card.text, "drops-a-table");
        vote(w, 2, &card, "Reject").await;
        assert_eq!(verdict(&w.asked(deploy(in_run("b"))).await), "open");
    }
}
