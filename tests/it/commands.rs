//! `/yourcall`, on every platform.

use crate::support::*;

fn about(topic: &str) -> Value {
    with(
        database(),
        json!({"question": format!("Which database for {topic}?"), "deadline": "never"}),
    )
}

fn listed(list: &Shown) -> Vec<&str> {
    list.labels()
        .into_iter()
        .filter_map(|label| label.strip_prefix("Open "))
        .collect()
}

/// A second team, at home in channel 5 and owned by people 1 and 5, with a D-1 of its own.
async fn add_ops(w: &World) -> world::Api {
    w.admin()
        .post("/v1/teams", json!({"name": "ops"}))
        .await
        .is(201);
    w.set_team("ops", &[5], &[w.chat.person(1), w.chat.person(5)])
        .await;
    let ops = w.admin().in_team("ops");
    ops.post("/v1/decisions", about("the pager")).await.is(201);
    ops
}

scenario! {
    async fn pending_ranks_pages_and_is_answered_in_place(w) {
        w.ask(with(about("service 1"), json!({"deadline": "4h"}))).await;
        for service in 2..=6 {
            w.clock.advance(1);
            w.ask(about(&format!("service {service}"))).await;
        }
        w.ask(with(about("someone else"), json!({"owners": [w.chat.person(2)]}))).await;
        let waiting = w.pipeline().poll("/v1/decisions/D-6?wait=600");
        w.clock.sleeping_for(600).await;

        let first = w.slash(1, 1, "pending", &[]).await;
        assert_eq!(listed(&first), ["D-6", "D-2", "D-3", "D-4"]);
        has(&first.text, "6 decisions wait for you (page 1 of 2)");
        has(&first.text, "a pipeline is waiting");
        w.click(1, &first, "Next").await;
        let second = w.reply(1).await;
        assert_eq!((listed(&second), second.replaces), (vec!["D-5", "D-1"], true));

        w.click(1, &second, "2").await;
        let second = w.reply(1).await;
        has(&second.text, "Recorded as your answer to D-5");
        assert_eq!((listed(&second), second.replaces), (vec!["D-1"], true));
        w.card_saying("D-5", "2. SQLite").await;

        w.chat.submit(1, &w.open_form(1, &first).await, "DuckDB", None).await;
        let first = w.reply(1).await;
        assert_eq!((listed(&first), first.replaces), (vec!["D-2", "D-3", "D-4", "D-1"], true));
        assert_eq!(waiting.await.unwrap().is(200)["resolution"]["custom"], "DuckDB");

        w.answer("D-2", "sqlite").await;
        w.click(1, &first, "1").await;
        let refreshed = w.reply(1).await;
        has(&refreshed.text, "D-2 is already settled");
        assert_eq!(listed(&refreshed), ["D-3", "D-4", "D-1"]);
        has(&w.slash(7, 1, "pending", &[]).await.text, "Nothing is waiting for you");
    }
}

scenario! {
    async fn a_decision_with_many_options_is_opened_from_the_list(w) {
        let options: Vec<String> = (1..=20).map(|n| format!("Region {n}")).collect();
        let (id, card) = w.posted(json!({"question": "Which region?", "options": options})).await;
        assert_eq!(card.buttons.len(), 24);
        let list = w.slash(1, 1, "pending", &[]).await;
        assert_eq!(list.labels(), ["Open D-1"]);
        w.click(1, &list, "Open").await;
        w.click(1, &w.reply(1).await, "20").await;
        has(&w.told(1).await, "Nothing is waiting");
        assert_eq!(w.decision(&id).await["resolution"]["label"], "Region 20");
    }
}

scenario! {
    async fn answer_follows_the_rules_of_a_click_and_never_guesses(w) {
        let (id, _) = w.posted(database()).await;
        for (who, id, typed, reply) in [
            (7, "D-1", "1", "Only this decision's owners"),
            (1, "D-1", "postgres", "Did you mean 1. PostgreSQL?"),
            (1, "D-1", "3", "no option 3"),
            (1, "D-1", &credential(), "credential"),
            (1, "D-9", "1", "There is no D-9"),
            (1, "soon", "1", "not a decision id"),
        ] {
            has(&w.slash(who, 1, "answer", &[("id", id), ("answer", typed)]).await.text, reply);
        }
        assert_eq!(w.decision(&id).await["state"], "open");

        has(&w.slash(1, 1, "answer", &[("id", "1"), ("answer", "sqlite: for now")]).await.text, "2. SQLite");
        w.card_saying(&id, "for now").await;
        has(&w.slash(2, 1, "answer", &[("id", "1"), ("answer", "1")]).await.text, &w.chat.mention(1));

        let id = w.ask(database()).await;
        has(&w.slash(1, 1, "answer", &[("id", &id), ("answer", "Use <files> & rsync")]).await.text, "your own answer");
        assert_eq!(w.decision(&id).await["resolution"]["custom"], "Use <files> & rsync");
    }
}

scenario! {
    async fn show_and_log_tell_what_was_decided_and_why(w) {
        for topic in ["Zürich", "100%", "open"] {
            w.ask(about(topic)).await;
        }
        w.slash(1, 1, "assign", &[("id", "1"), ("person", &w.chat.person(2))]).await;
        w.slash(2, 1, "answer", &[("id", "1"), ("answer", "2: cheaper to run")]).await;
        w.answer("D-2", "postgresql").await;
        w.pipeline().get("/v1/decisions/D-1").await.is(200);

        let shown = w.slash(7, 1, "show", &[("id", "d-1")]).await;
        let (answered, handed) = (format!("answered by {}", w.chat.mention(2)), format!("handed to {}", w.chat.mention(2)));
        for part in ["Zürich", "1. ★ PostgreSQL", "✅ 2. SQLite", &answered, "cheaper to run", "asked by a pipeline", &handed, "picked up"] {
            has(&shown.text, part);
        }
        assert_eq!(shown.labels(), ["Change…", "‹ List"]);

        for (words, found) in [("", "D-2 D-1"), ("ZÜRICH cheaper", "D-1"), ("%", "D-2"), ("label", ""), ("open", "")] {
            let log = w.slash(7, 1, "log", &[("words", words)]).await.text;
            let ids: Vec<&str> = log.split(['*', ' ']).filter(|word| word.starts_with("D-")).collect();
            assert_eq!(ids.join(" "), found, "{words}");
        }
        for _ in 0..8 {
            w.answer(&w.ask(about("bulk: more")).await, "sqlite").await;
        }
        w.click(7, &w.slash(7, 1, "log", &[("words", "database for")]).await, "Next").await;
        let older = w.reply(7).await;
        has(&older.text, "Zürich");
        assert_eq!(older.labels(), ["‹ Previous"]);
    }
}

scenario! {
    async fn a_person_asks_with_a_form_and_hears_of_the_answer(w) {
        w.chat.command(7, 2, "ask", &[("question", "Where do we eat?")]).await;
        let form = w.modal().await;
        w.chat.fill(7, &form, &[("options", "Thai\nThai")]).await;
        has(&w.told(7).await, "Duplicate option");
        w.chat.fill(7, &form, &[("options", "1. Thai\r\n\n2. Pizza\n"), ("recommendation", "first")]).await;
        has(&w.told(7).await, "Your question is D-1");

        w.delivery_is("D-1", "delivered").await;
        let card = w.card_saying("D-1", &format!("asked by {}", w.chat.mention(7))).await;
        assert_eq!((card.channel, card.labels()), (2, vec!["★ 1. Thai", "2. Pizza", "Custom…", "Later", "Ask a colleague"]));
        w.click(1, &card, "1").await;
        assert_eq!(w.in_thread(&card, "1. Thai").await.pinged, [w.chat.person(7)]);
        lacks(&w.card_saying("D-1", "answered by").await.text, "pipeline");
        assert_eq!(w.decision("D-1").await["asked_by"], w.chat.person(7));
    }
}

scenario! {
    async fn an_owner_hands_a_choice_to_someone_else(w) {
        let (id, card) = w.posted(database()).await;
        let to_seven = [("id", id.as_str()), ("person", &w.chat.person(7))];
        has(&w.slash(7, 1, "assign", &to_seven).await.text, "Only an owner");
        has(&w.slash(1, 1, "assign", &to_seven).await.text, "is now with");
        assert!(w.in_thread(&card, "is your call").await.pinged.contains(&w.chat.person(7)));
        w.card_saying(&id, &format!("Handed to {}", w.chat.mention(7))).await;
        assert_eq!(listed(&w.slash(7, 1, "pending", &[]).await), [&id]);

        let (other, other_card) = w.posted(database()).await;
        assert_eq!(listed(&w.slash(1, 1, "pending", &[]).await), [&other, &id]);
        w.click(7, &other_card, "1").await;
        has(&w.told(7).await, "Only this decision's owners");
        w.click(7, &card, "2").await;
        assert_eq!(w.decision(&id).await["resolution"]["by"], w.chat.person(7));
        assert_eq!(w.decision(&other).await["state"], "open");
        assert_eq!(w.admin().get("/v1/events?after=1").await.is(200)["events"][0]["type"], "decision.assigned");
    }
}

scenario! {
    async fn what_needs_an_owners_authority_goes_only_to_an_owner(w) {
        w.stage.state().groups.insert(1, vec![6]);
        w.set_team("default", &[1], &[w.chat.person(1), w.chat.group(1)]).await;
        let (id, card) = w.posted(with(database(), json!({"authority": "owner", "owners": [w.chat.person(1)]}))).await;
        has(&w.slash(1, 1, "assign", &[("id", &id), ("person", &w.chat.person(7))]).await.text, "only to another owner");
        has(&w.slash(6, 1, "assign", &[("id", &id), ("person", &w.chat.person(6))]).await.text, "Only an owner who was asked");
        has(&w.slash(1, 1, "assign", &[("id", &id), ("person", &w.chat.person(6))]).await.text, "is now with");
        w.click(6, &card, "1").await;
        assert_eq!(w.decision(&id).await["resolution"]["by"], w.chat.person(6));
    }
}

scenario! {
    async fn an_owner_withdraws_a_decision(w) {
        let (id, _) = w.posted(database()).await;
        let waiting = w.pipeline().poll(&format!("/v1/decisions/{id}?wait=600"));
        has(&w.slash(7, 1, "cancel", &[("id", &id)]).await.text, "Only an owner");
        has(&w.slash(2, 1, "cancel", &[("id", &id)]).await.text, "D-1 is withdrawn");
        assert_eq!(waiting.await.unwrap().is(200)["cancelled_by"], w.chat.person(2));
        w.card_saying(&id, &format!("withdrawn by {}", w.chat.mention(2))).await;
    }
}

scenario! {
    async fn owners_manage_the_team_from_chat(w) {
        add_ops(w).await;
        let settings = async |who: u32, args: &[(&str, &str)]| w.slash(who, 1, "settings", args).await.text;
        has(&settings(7, &[("add_owner", &w.chat.person(7))]).await, "Only the team's named owners");
        has(&settings(1, &[("project", "shop"), ("channel", &w.chat.channel(5))]).await, "belongs to another team");
        has(&settings(1, &[("add_owner", &w.chat.group(1)), ("remove_owner", &w.chat.person(9))]).await, "not on the list");
        let foreign = w.slash(2, 9, "settings", &[("project", "shop"), ("channel", &w.chat.channel(8))]).await;
        lacks(&foreign.text, "Saved");
        has(&settings(1, &[("remove_owner", &w.chat.person(2))]).await, "Saved");
        has(&settings(1, &[("remove_owner", &w.chat.person(1))]).await, "last owner");
        w.stage.state().groups.insert(1, vec![6]);
        settings(1, &[("add_owner", &w.chat.group(1))]).await;
        has(&settings(6, &[("project", "Shop"), ("channel", &w.chat.channel(8))]).await, "Project Shop");
        assert_eq!(w.admin().get("/v1/teams/default").await.is(200)["owners"], json!([w.chat.person(1), w.chat.group(1)]));

        let id = w.ask(with(about("the shop"), json!({"project": "shop"}))).await;
        assert_eq!(w.delivery_is(&id, "delivered").await["channel"], w.chat.channel(8));
        lacks(&settings(1, &[("remove_project", "shop")]).await, "Shop");
        let at_home = || w.copies(&id).iter().any(|card| card.channel == 1 && card.text.contains("the shop"));
        eventually("the card to move home", async || at_home().then_some(())).await;
    }
}

scenario! {
    async fn the_channel_decides_the_team_and_elsewhere_ownership_does(w) {
        w.ask(about("orders")).await;
        let ops = add_ops(w).await;
        let in_ops = w.slash(1, 5, "pending", &[]).await;
        has(&in_ops.text, "the pager");
        lacks(&in_ops.text, "orders");
        assert_eq!(listed(&w.slash(1, 9, "pending", &[]).await), ["default/D-1", "ops/D-1"]);
        lacks(&w.slash(5, 9, "pending", &[]).await.text, "orders");
        has(&w.slash(5, 9, "show", &[("id", "default/D-1")]).await.text, "no team of that name");
        has(&w.slash(1, 1, "show", &[("id", "ops/D-1")]).await.text, "no team of that name");

        has(&w.slash(1, 9, "answer", &[("id", "1"), ("answer", "2")]).await.text, "ops/D-1");
        has(&w.slash(1, 9, "ask", &[]).await.text, "several teams");
        w.slash(1, 9, "answer", &[("id", "ops/1"), ("answer", "2")]).await;
        assert_eq!(ops.get("/v1/decisions/D-1").await.is(200)["state"], "resolved");
        assert_eq!(w.decision("D-1").await["state"], "open");

        // `anyone` opens the team's channel, and nothing beyond it.
        let elsewhere = w.slash(2, 9, "pending", &[]).await;
        w.set_team("default", &[1], &["anyone".to_owned()]).await;
        for (name, args) in [("pending", &[][..]), ("log", &[]), ("show", &[("id", "1")]), ("cancel", &[("id", "1")]), ("settings", &[]), ("ask", &[])] {
            has(&w.slash(7, 9, name, args).await.text, "you own no team");
        }
        has(&w.slash(7, 1, "settings", &[]).await.text, "Only the team's named owners");
        for button in ["Open", "1"] {
            w.click(2, &elsewhere, button).await;
            lacks(&w.told(2).await, "orders");
        }
        assert_eq!(w.decision("D-1").await["state"], "open");
    }
}

scenario! {
    async fn help_lists_every_command(w) {
        let help = w.slash(7, 9, "help", &[]).await.text;
        for command in ["pending", "answer ID ANSWER", "show ID", "log [words]", "ask", "assign ID PERSON", "cancel ID", "settings", "setup CODE"] {
            has(&help, &format!("`/yourcall {command}"));
        }
    }
}

#[tokio::test]
async fn slack_forgives_phone_typing_and_names_the_nearest_command() {
    let w = World::on(Route::SlackSocket).await;
    w.ask(database()).await;
    for (typed, reply) in [
        ("pendng", "Did you mean `/yourcall pending`?"),
        ("decide", "Did you mean `/yourcall answer`?"),
        ("help answer", "`/yourcall answer ID ANSWER`"),
        ("?", "`/yourcall help`"),
        (
            "answer 1",
            "The answer is missing. Write `/yourcall answer ID ANSWER`",
        ),
        ("cancel 1 2", "was not understood, so nothing was done"),
        ("assign 1 ana", "Type @ and pick"),
        ("  Answer  d–1   “SQLite” ", "2. SQLite"),
    ] {
        w.slack.typed(1, 1, typed).await;
        has(&w.told(1).await, reply);
    }
    w.finish().await;
}

#[tokio::test]
async fn discord_suggests_only_what_the_person_may_see() {
    let w = World::on(Route::DiscordGateway).await;
    w.answer(&w.ask(about("billing")).await, "sqlite").await;
    w.ask(about("orders")).await;
    w.ask(about(&"🚀".repeat(300))).await;
    add_ops(&w).await;
    let values = async |who: u32, channel: u32, name: &str, args: &[(&str, &str)]| {
        w.discord
            .suggestions(who, channel, name, args)
            .await
            .into_iter()
            .map(|(_, value)| value)
            .collect::<Vec<_>>()
    };
    assert_eq!(values(1, 1, "answer", &[("id", "")]).await, ["D-2", "D-3"]);
    assert_eq!(values(1, 1, "show", &[("id", "BILL")]).await, ["D-1"]);
    assert_eq!(
        values(1, 9, "cancel", &[("id", "pager")]).await,
        ["ops/D-1"]
    );
    assert_eq!(values(5, 9, "show", &[("id", "")]).await, ["D-1"]);
    assert!(values(7, 9, "show", &[("id", "")]).await.is_empty());
    assert!(
        values(5, 9, "answer", &[("id", "D-2"), ("answer", "")])
            .await
            .is_empty()
    );

    let offered = w
        .discord
        .suggestions(1, 1, "answer", &[("id", "D-2"), ("answer", "sqli")])
        .await;
    assert_eq!(offered, [("2. SQLite".to_owned(), "#2".to_owned())]);
    has(
        &w.slash(
            1,
            1,
            "answer",
            &[("id", "D-2 · Which database for orders?"), ("answer", "#2")],
        )
        .await
        .text,
        "2. SQLite",
    );
    w.finish().await;
}
