//! "Allow for this run", and for the project.

use super::*;

async fn is_allowed(w: &World, request: Value) -> bool {
    let decision = w.asked(request).await;
    if decision["state"] == "open" {
        let path = format!("/v1/decisions/{}/cancel", json::text(&decision["id"]));
        w.pipeline().post(&path, json!({})).await.is(200);
        return false;
    }
    assert_eq!(verdict(&decision), "approve standing");
    true
}

scenario! {
    async fn it_covers_what_the_card_said_for_the_run_then_the_project_until_revoked(w) {
        w.change_team(json!({"policy": [w.chat.person(1)]})).await;
        let (_, card) = w.posted(command("ada", "npm test -- cart")).await;
        has(&card.text, "any single command that starts with");
        has(&w.click_for_reply(3, &card, "Allow for this run").await.text, "owner");
        let receipt = w.click_for_reply(1, &card, "Allow for this run").await;
        assert_eq!(w.settled("D-1").await["approved"], true);

        assert!(is_allowed(w, command("ada", "npm test")).await);
        assert_eq!(w.decision("D-2").await["resolution"]["by"], w.chat.person(1));
        for uncovered in [
            command("ada", "npm test; rm -rf ."),
            command("ada", "npm publish"),
            command("bob", "npm test"),
            with(command("ada", "npm test"), json!({"project": "blog"})),
            with(command("ada", "npm test"), json!({"authority": "policy"})),
            with(command("ada", "npm test"), json!({"quorum": 2})),
        ] {
            assert!(!is_allowed(w, uncovered.clone()).await, "{uncovered}");
        }

        w.click_for_reply(1, &receipt, "Allow for 1 hour").await;
        assert!(is_allowed(w, command("bob", "npm test")).await);
        w.clock.advance(3_600);
        assert!(!is_allowed(w, command("bob", "npm test")).await);

        let list = w.slash(2, 1, "allowed", &[]).await;
        has(&list.text, "npm test");
        has(&w.click_for_reply(2, &list, "Revoke D-1").await.text, "revoked");
        assert!(!is_allowed(w, command("ada", "npm test")).await);
    }
}

#[tokio::test]
async fn it_is_never_offered_for_policy_or_a_quorum() {
    let w = World::on(Route::SlackHttp).await;
    w.change_team(json!({"policy": [w.chat.person(1)]})).await;
    let (_, plain) = w.posted(command("ada", "make")).await;
    has(&plain.text, "exactly");
    for stricter in [json!({"authority": "policy"}), json!({"quorum": 2})] {
        let (id, card) = w.posted(with(command("bob", "make all"), stricter)).await;
        assert!(
            !card.labels().iter().any(|label| label.contains("Allow")),
            "{card:?}"
        );
        let forged = card.button("Approve").replace(":approve", ":allow");
        w.chat.press(1, &card, &forged).await;
        has(&w.told(1).await, "one use at a time");
        assert_eq!(w.verdict_of(&id).await, "open");
    }
}

#[tokio::test]
async fn it_is_listed_and_audited_under_its_giver_and_ends_with_their_ownership() {
    let w = World::on(Route::SlackHttp).await;
    let (_, card) = w.posted(command("ada", "npm test")).await;
    w.click_for_reply(1, &card, "Allow for this run").await;
    assert!(is_allowed(&w, command("ada", "npm test")).await);
    has(w.cli(&["allowed"]).await.exits(0), "starts with `npm test`");
    let audit = w.cli(&["export", "--format", "jsonl"]).await;
    let records: Vec<&str> = audit.exits(0).lines().collect();
    assert_eq!(records.len(), 3);
    has(records[1], r#""kind":"standing_approval""#);
    has(records[2], r#""source":"standing""#);
    for record in records {
        has(record, &format!(r#""by":"{}""#, w.chat.person(1)));
    }

    w.change_team(json!({"owners": [w.chat.person(2)]})).await;
    assert!(!is_allowed(&w, command("ada", "npm test")).await);
    w.cli(&["allowed", "revoke", "D-1"]).await.exits(0);
    has(w.cli(&["allowed"]).await.exits(0), "Nothing is allowed");
}

scenario! {
    with Setup { undo: true, ..Setup::default() };
    async fn allowing_more_from_an_undone_receipt_is_refused_and_counts_no_later_tap(w) {
        let (id, card) = w.posted(command("ada", "npm test")).await;
        let receipt = w.click_for_reply(1, &card, "Allow for this run").await;
        w.click_for_reply(1, &w.live_card(&id).await, "Undo").await;
        w.click_for_reply(1, &w.live_card(&id).await, "Reject").await;

        has(&w.click_for_reply(1, &receipt, "Allow for 1 hour").await.text, "has ended");

        assert_eq!(w.verdict_of(&id).await, "open");
    }
}
