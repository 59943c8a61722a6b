//! Which decisions are found.

use super::{night::*, replay, *};

#[tokio::test]
async fn the_night_costs_few_cards_and_nobody_gets_a_wrong_answer() {
    let env = &[("YOURCALL_LIMITS__REQUESTS_PER_SECOND", "100000")];
    for owner in [Owner::AnswersInTheMorning, Owner::AnswersAtOnce] {
        let w = World::start(Setup {
            env,
            ..Setup::default()
        })
        .await;
        let tally = replay(&w, owner, str::to_owned).await;
        assert!((36..=MOST_CARDS).contains(&tally.cards), "{tally:?}");
        assert_eq!((tally.stranded, tally.wrong), (0, 0));
    }
}

#[tokio::test]
async fn open_and_standing_decisions_of_the_project_and_the_team_are_found_also_after_a_restart() {
    let mut w = World::without_chat().await;
    let ask = async |words: &str, fields: Value| {
        let question = json!({"question": format!("Which database for orders, {words}?")});
        w.ask(with(with(orders(), question), fields)).await
    };
    let open = ask("open", json!({})).await;
    let answered = ask("answered", json!({})).await;
    let of_team = ask("of the team", json!({"project": "blog", "scope": "team"})).await;
    let made_a_rule = ask("a rule", json!({"project": "blog"})).await;
    let forgotten = ask("forgotten", json!({"key": "db"})).await;
    for id in [&answered, &made_a_rule, &forgotten] {
        w.answer(id, "sqlite").await;
    }
    w.cli(&["memory", "keep", &made_a_rule, "--scope", "team"])
        .await
        .exits(0);
    w.cli(&["memory", "forget", "db"]).await.exits(0);
    ask("elsewhere", json!({"project": "blog"})).await;
    ask("unscoped", json!({"scope": "none"})).await;
    w.cli(&["cancel", &ask("cancelled", json!({})).await])
        .await
        .exits(0);
    w.pipeline()
        .put("/v1/runs/fast", json!({"mode": "express"}))
        .await
        .is(200);
    ask(
        "automatic",
        json!({"run": "fast", "recommendation": {"option": "sqlite"}}),
    )
    .await;
    w.ask(json!({"question": "Logo colour?", "options": ["Red", "Blue"], "project": "shop"}))
        .await;

    for _ in 0..2 {
        let mut found = precedents(&w, storage(json!({}))).await;
        found.sort();
        assert_eq!(found, [&*open, &answered, &of_team, &made_a_rule]);
        w.restart().await;
    }
    w.admin().get("/v1/decisions/D-11").await.is(404);
    w.cli(&["team", "create", "other"]).await.exits(0);
    let other = w.new_token("other", json!({"role": "ask"})).await;
    assert_eq!(
        other.post("/v1/precedents", orders()).await.is(200),
        json!({"precedents": []})
    );
}

#[tokio::test]
async fn at_most_five_come_the_likeliest_first_and_a_joiners_words_lead_to_its_card() {
    let w = World::without_chat().await;
    for part in [
        "cart", "users", "search", "orders", "mail", "prices", "stock",
    ] {
        w.ask(with(
            orders(),
            json!({"question": format!("Which database for {part}?")}),
        ))
        .await;
    }
    let found = precedents(&w, orders()).await;
    assert_eq!((found.len(), found[0].as_str()), (5, "D-4"));

    let in_chinese = |question: &str| json!({"question": question, "project": "shop"});
    assert!(
        precedents(&w, in_chinese("订单数据库选哪一个？"))
            .await
            .is_empty()
    );
    w.ask(with(
        in_chinese("订单使用哪个数据库？"),
        json!({"same_as": "D-4"}),
    ))
    .await;
    assert_eq!(
        precedents(&w, in_chinese("订单数据库选哪一个？")).await,
        ["D-4"]
    );
}

scenario! {
    async fn a_card_says_what_was_chosen_for_a_decision_like_it(w) {
        let (_, card) = w.posted(orders()).await;
        w.click(1, &card, "1. PostgreSQL").await;
        w.settled("D-1").await;
        w.ask(storage(json!({}))).await;
        let card = w.live_card("D-2").await;
        has(&card.text, "You chose PostgreSQL for D-1, “Which database should the orders service use?”");
        has(&card.text, "See it");
        w.ask(storage(json!({"project": "blog"}))).await;
        lacks(&w.live_card("D-3").await.text, "You chose");
    }
}
