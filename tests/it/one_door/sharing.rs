//! Who shares a card, and whom an answer on it reaches.

use super::*;

/// Asks both, and checks that a click on the first's card leaves the second on its own card.
async fn each_gets_its_card(w: &World, first: Value, second: Value, only_in_second: &str) {
    let (first, first_card) = w.posted(first).await;
    let second = w.ask(second).await;
    w.click(1, &first_card, "1").await;
    assert_eq!(w.decision(&first).await["state"], "resolved");
    assert_eq!(w.verdict_of(&second).await, "open");

    let second_card = w.live_card(&second).await;
    assert_ne!(second_card.id, first_card.id);
    has(&second_card.text, only_in_second);
    w.click(1, &second_card, "2").await;
    assert_eq!(w.decision(&second).await["resolution"]["number"], 2);
    assert_eq!(w.decision(&first).await["resolution"]["number"], 1);
}

/// Asks two choices under one key, and returns their ids once they share a card.
async fn share(w: &World, first: Value, second: Value) -> (String, String) {
    let (first, _) = w.posted(keyed("engine", first)).await;
    let second = w.asked(keyed("engine", second)).await;
    assert_eq!(second["shares"], first);
    (first, id_of(&second).to_owned())
}

fn architecture() -> Value {
    json!({"category": "architecture"})
}

/// From now on only person 5 settles questions of architecture.
async fn guard_architecture(w: &World) {
    let change = json!({"policy": [w.chat.person(5)], "rules": ["category:architecture=policy"]});
    w.change_team(change).await;
}

async fn overrule(w: &World, id: &str, option: &str) {
    let path = format!("/v1/decisions/{id}/overrule");
    w.admin()
        .post(&path, json!({"option": option}))
        .await
        .is(200);
}

scenario! {
    async fn choices_with_different_commands_each_get_a_card(w) {
        let jq = install("apt-get install jq");
        let docker = install("sudo ./install-docker.sh");
        each_gets_its_card(w, jq, docker, "install-docker.sh").await;
    }
}

scenario! {
    async fn a_key_does_not_put_different_commands_on_one_card(w) {
        let jq = with(install("apt-get install jq"), json!({"key": "tool"}));
        let docker = with(install("sudo ./install-docker.sh"), json!({"key": "tool"}));
        each_gets_its_card(w, jq, docker, "install-docker.sh").await;
    }
}

scenario! {
    async fn owner_choices_with_different_contexts_each_get_a_card(w) {
        let drop_table = |table: &str| json!({
            "question": "Drop the table?", "context": table, "options": ["Drop", "Keep"],
            "key": "drop", "authority": "owner",
        });
        let production = drop_table("customers (production)");
        each_gets_its_card(w, drop_table("tmp_import"), production, "customers").await;
    }
}

scenario! {
    async fn a_keyed_delegable_choice_is_shared_and_recalled_in_any_wording(w) {
        let reworded = json!({"question": "Which engine?", "context": "For the shop."});
        let (first, second) = share(w, json!({}), reworded).await;
        w.click(1, &w.live_card(&first).await, "2").await;
        assert_eq!(w.verdict_of(&second).await, "sqlite person");

        let later = json!({"question": "Where is it stored?", "options": ["SQLite", "PostgreSQL"]});
        assert_eq!(verdict(&w.asked(keyed("engine", later)).await), "sqlite memory");
    }
}

scenario! {
    async fn a_sharers_unseen_wording_is_not_recalled_for_an_owner_choice(w) {
        let payroll = json!({"question": "Which database for payroll?"});
        let (first, second) = share(w, json!({}), payroll.clone()).await;
        w.click(1, &w.live_card(&first).await, "2").await;
        assert_eq!(w.verdict_of(&second).await, "sqlite person");

        let for_an_owner = keyed("engine", with(payroll, json!({"authority": "owner"})));
        assert_eq!(verdict(&w.asked(for_an_owner).await), "open");
    }
}

scenario! {
    async fn a_sharer_raised_to_policy_follows_neither_an_answer_nor_an_overrule(w) {
        let (first, second) = share(w, json!({}), architecture()).await;
        let shared_card = w.live_card(&first).await;
        guard_architecture(w).await;
        w.answer(&first, "sqlite").await;
        assert_eq!(w.verdict_of(&second).await, "open");
        overrule(w, &first, "postgresql").await;
        assert_eq!(w.verdict_of(&second).await, "open");

        let own_card = w.live_card(&second).await;
        assert_ne!(own_card.id, shared_card.id);
        has(&w.click_for_reply(1, &own_card, "2").await.text, "Only this decision's owners");
        w.click(5, &own_card, "2").await;
        assert_eq!(w.verdict_of(&second).await, "sqlite person");
        assert_eq!(w.verdict_of(&first).await, "postgresql person");
    }
}

scenario! {
    async fn raising_the_first_sharer_leaves_the_second_to_the_owners(w) {
        let (first, second) = share(w, architecture(), json!({})).await;
        guard_architecture(w).await;
        w.click(5, &w.live_card(&first).await, "2").await;
        assert_eq!(w.verdict_of(&second).await, "open");

        w.click(1, &w.live_card(&second).await, "1").await;
        assert_eq!(w.verdict_of(&second).await, "postgresql person");
        assert_eq!(w.verdict_of(&first).await, "sqlite person");
    }
}

scenario! {
    async fn answering_the_second_sharer_leaves_a_first_that_was_raised(w) {
        let (first, second) = share(w, architecture(), json!({})).await;
        guard_architecture(w).await;
        w.answer(&second, "sqlite").await;
        assert_eq!(w.verdict_of(&first).await, "open");

        w.click(5, &w.live_card(&first).await, "1").await;
        assert_eq!(w.verdict_of(&first).await, "postgresql person");
    }
}

scenario! {
    async fn an_overrule_spares_what_a_later_rule_guards(w) {
        let (first, sharer) = share(w, json!({}), architecture()).await;
        w.click(1, &w.live_card(&first).await, "2").await;
        let recalled = w.ask(keyed("engine", architecture())).await;
        guard_architecture(w).await;

        overrule(w, &first, "postgresql").await;
        assert_eq!(w.verdict_of(&first).await, "postgresql person");
        assert_eq!(w.verdict_of(&sharer).await, "sqlite person");
        assert_eq!(w.verdict_of(&recalled).await, "sqlite memory");
    }
}

scenario! {
    async fn a_backup_settles_only_the_sharer_that_was_escalated(w) {
        w.change_team(json!({"backups": [w.chat.person(6)], "deadline": "never"})).await;
        let (first, shared_card) = w.posted(keyed("engine", json!({}))).await;
        escalate(w).await;
        let second = w.ask(keyed("engine", json!({}))).await;
        w.click(6, &shared_card, "2").await;
        assert_eq!(w.verdict_of(&first).await, "sqlite person");
        assert_eq!(w.verdict_of(&second).await, "open");

        let own_card = w.live_card(&second).await;
        assert_ne!(own_card.id, shared_card.id);
        w.click(1, &own_card, "1").await;
        assert_eq!(w.verdict_of(&second).await, "postgresql person");
    }
}

scenario! {
    async fn handing_a_shared_card_on_covers_all_who_share_it(w) {
        let (first, second) = share(w, json!({}), json!({})).await;
        let colleague = w.chat.person(7);
        let reply = w.slash(1, 1, "assign", &[("id", &first), ("person", &colleague)]).await;
        has(&reply.text, "is now with");
        w.click(7, &w.live_card(&first).await, "2").await;
        for id in [first, second] {
            assert_eq!(w.decision(&id).await["resolution"]["by"], colleague, "{id}");
        }
    }
}

scenario! {
    async fn just_decide_does_not_name_an_owner_on_a_choice_that_leaves_them_out(w) {
        let (theirs, card) = w.posted(keyed("a", json!({}))).await;
        let (not_theirs, _) = w.posted(keyed("b", json!({"owners": [w.chat.person(2)]}))).await;
        w.click_for_reply(1, &w.click_for_reply(1, &card, "Just decide").await, "Yes").await;
        assert_eq!(w.decision(&theirs).await["resolution"]["by"], w.chat.person(1));
        assert_ne!(w.decision(&not_theirs).await["resolution"]["by"], w.chat.person(1));
    }
}

scenario! {
    async fn the_queue_offers_an_option_only_beside_all_that_it_means(w) {
        w.posted(install("sudo ./install-docker.sh")).await;
        w.posted(database_with(json!({"context": "It holds every order. ".repeat(20)}))).await;
        w.posted(keyed("drop", json!({"context": "customers (production)"}))).await;
        let queue = w.slash(1, 1, "pending", &[]).await;
        let options: Vec<_> = queue.buttons.iter().filter(|(label, _)| label.contains("1. ")).collect();
        assert!(options.len() == 1 && options[0].1.starts_with("D-3:"), "{options:?}");
        has(&queue.text, "customers (production)");
        has(&queue.text, "remembered as drop for the run");
        has(w.cli(&["show", "D-3"]).await.exits(0), "remembered as drop for the run");
    }
}

#[tokio::test]
async fn another_askers_reply_does_not_let_silence_decide() {
    let w = World::without_chat().await;
    let other = other_asker(&w).await;
    let own = w.ask(keyed("db", json!({"deadline": "1h"}))).await;
    let sharer = ask_as(&other, keyed("db", json!({}))).await;
    let question = json!({"text": "How big?"});
    let path = format!("/v1/decisions/{own}/discuss");
    w.admin().post(&path, question).await.is(200);
    let path = format!("/v1/decisions/{}/reply", id_of(&sharer));
    other.post(&path, json!({"text": "Small"})).await.is(200);
    w.clock.advance(2 * HOUR);
    w.idle().await;
    assert_eq!(w.verdict_of(&own).await, "open");
    w.finish().await;
}

#[tokio::test]
async fn a_choice_joins_no_card_that_shows_another_default() {
    let w = World::without_chat().await;
    let first = w.ask(keyed("db", json!({}))).await;
    w.answer(&first, "postgresql").await;
    let failure = json!({"round": 1, "result": "failed"});
    let path = format!("/v1/decisions/{first}/outcome");
    w.pipeline().post(&path, failure).await.is(200);
    let forget = w.cli(&["memory", "forget", "db"]).await;
    forget.exits(0);
    let second = ask_as(&other_asker(&w).await, keyed("db", json!({}))).await;
    assert_eq!(
        json!([second["state"], second["shares"]]),
        json!(["open", null])
    );
    w.finish().await;
}

#[tokio::test]
async fn silence_spares_a_command_that_the_first_release_hid_on_a_shared_card() {
    let w = World::on(Route::SlackHttp).await;
    let starred = json!({"recommendation": {"option": "install"}, "deadline": "1h"});
    w.posted(with(
        install("apt-get install jq"),
        json!({"deadline": "never"}),
    ))
    .await;
    w.posted(with(install("sudo ./install-docker.sh"), starred))
        .await;
    let mut db = w.db().await;
    db.run("DELETE FROM cards WHERE number = 2").await;
    db.run("UPDATE decisions SET shares = 1 WHERE number = 2")
        .await;
    db.close().await;
    w.clock.advance(HOUR);
    w.idle().await;
    assert_ne!(w.verdict_of("D-2").await, "install deadline");
    w.finish().await;
}
