//! One card for the agents of a project that ask the same.

use super::*;

scenario! {
    async fn one_card_shows_each_lead_in_and_memory_needs_the_same_one(w) {
        w.posted(question("ada", "I will rename a column.")).await;
        w.ask(question("bob", "I will drop the table.")).await;
        let card = w.card_saying("D-1", "I will drop the table.").await;
        has(&card.text, "I will rename a column.");
        let (other_project, _) = w.posted(with(question("cy", "I will rename a column."), json!({"project": "blog"}))).await;
        w.click(1, &card, "1. Yes").await;
        assert_eq!(verdict(&w.settled("D-2").await), "yes person");
        assert_eq!(w.verdict_of(&other_project).await, "open");

        assert_eq!(verdict(&w.asked(question("dee", "I will rename a column.")).await), "yes memory");
        for lead_in in ["I will delete the backups.", ""] {
            let (id, card) = w.posted(question("eve", lead_in)).await;
            w.click(1, &card, "1. Yes").await;
            w.settled(&id).await;
        }
        assert_eq!(verdict(&w.asked(question("fay", "")).await), "open");
    }
}

scenario! {
    async fn one_who_joins_after_the_card_was_seen_is_not_answered_by_it(w) {
        let (_, as_seen) = w.posted(question("ada", "I will rename a column.")).await;
        w.ask(question("bob", "I will drop the table.")).await;
        w.card_saying("D-1", "I will drop the table.").await;
        w.click(1, &as_seen, "1. Yes").await;
        w.settled("D-1").await;
        has(&w.live_card("D-2").await.text, "I will drop the table.");
        assert_eq!(w.verdict_of("D-2").await, "open");

        w.ask(question("cy", "I will add an index.")).await;
        let form = w.open_form(1, &w.card_saying("D-2", "I will add an index.").await).await;
        w.ask(question("dee", "I will delete the backups.")).await;
        w.card_saying("D-2", "I will delete the backups.").await;
        w.chat.submit(1, &form, "Go on", None).await;
        assert_eq!(w.settled("D-3").await["resolution"]["custom"], "Go on");
        has(&w.live_card("D-4").await.text, "I will delete the backups.");
    }
}

#[tokio::test]
async fn a_redraw_that_is_stored_during_a_click_adds_nobody_to_its_answer() {
    for undo in [false, true] {
        let w = World::start(Setup {
            undo,
            ..Setup::slack_on(world::Engine::Sqlite)
        })
        .await;
        let (_, as_seen) = w.posted(question("ada", "I will rename a column.")).await;
        w.trouble(Call::Edit, 1, Trouble::Throttle(30));
        w.ask(question("bob", "I will drop the table.")).await;
        w.clock.sleeping_for(30).await;

        // The click and the record of the redraw wait for the same commit.
        let mut holder = w.db().await;
        holder.block_writes().await;
        let redraw = async {
            w.clock.advance(30);
            w.card_saying("D-1", "I will drop the table.").await;
            holder.close().await;
        };
        tokio::join!(w.click(1, &as_seen, "1. Yes"), redraw);

        w.in_time(w.settled("D-1")).await;
        assert_eq!(w.verdict_of("D-2").await, "open");
        has(&w.live_card("D-2").await.text, "I will drop the table.");
    }
}

#[tokio::test]
async fn a_reply_in_the_thread_answers_those_whom_its_offer_listed() {
    let w = World::on(Route::SlackHttp).await;
    let (_, card) = w.posted(question("ada", "I will rename a column.")).await;
    w.ask(question("bob", "I will add an index.")).await;
    w.idle().await;
    w.chat.write_in_thread(1, &card, "yes").await;
    let offer = w.reply(1).await;
    w.ask(question("cy", "I will drop the table.")).await;
    w.idle().await;

    w.click_for_reply(1, &offer, "Answer 1. Yes").await;

    assert_eq!(w.verdict_of("D-3").await, "open");
    assert_eq!(w.verdict_of("D-2").await, "yes person");
    has(&offer.text, "I will add an index.");
    w.finish().await;
}

#[tokio::test]
async fn one_whom_the_card_has_no_room_for_is_listed_when_it_is_opened() {
    let w = World::on(Route::SlackHttp).await;
    for number in 1..=14 {
        let lead_in = format!("I will drop table {number}.");
        w.ask(question(&format!("agent-{number}"), &lead_in)).await;
    }
    w.idle().await;

    let opened = w.slash(1, 1, "show", &[("id", "D-14")]).await;
    w.click_for_reply(1, &opened, "1. Yes").await;

    has(&opened.text, "I will drop table 14.");
    has(&opened.text, "these 13 agents");
    assert_eq!(w.verdict_of("D-14").await, "yes person");
    lacks(&opened.text, "I will drop table 13.");
    assert_eq!(w.verdict_of("D-13").await, "open");
    w.finish().await;
}

scenario! {
    async fn a_command_is_approved_once_for_all_and_stays_open_while_any_agent_waits(w) {
        for agent in ["ada", "bob", "cy"] {
            check_in(w, agent, json!({})).await;
            w.ask(command(agent, "npm test")).await;
        }
        w.card_saying("D-1", "3 agents ask this").await;
        check_in(w, "ada", json!({"back_within": "0s"})).await;
        let card = w.nth_saying(1, "2 agents ask this", 1).await;
        w.click_for_reply(1, &card, "Approve").await;
        assert_eq!(w.settled("D-2").await["approved"], true);
        assert_eq!(w.settled("D-3").await["approved"], true);
        assert_eq!(w.verdict_of("D-1").await, "cancelled");
        assert_eq!(verdict(&w.asked(command("bob", "npm test")).await), "open");
    }
}

#[tokio::test]
async fn the_second_of_two_options_with_one_label_is_the_one_remembered() {
    let w = World::without_chat().await;
    let options = json!([{"id": "a", "label": "Cache", "description": "In memory"}, {"id": "b", "label": "Cache", "description": "On disk"}]);
    let request = |agent| with(question(agent, "It is slow."), json!({"options": options}));
    w.ask(request("ada")).await;
    w.cli(&["answer", "D-1", "2"]).await.exits(0);
    assert_eq!(w.asked(request("bob")).await["resolution"]["number"], 2);
}

#[tokio::test]
async fn a_bare_approval_is_never_given_from_another_agents() {
    let w = World::on(Route::SlackHttp).await;
    let bare = |agent: &str| json!({"kind": "approval", "question": "Proceed?", "project": "shop", "session": agent});
    let (id, card) = w.posted(bare("ada")).await;
    w.click_for_reply(1, &card, "Approve").await;
    w.settled(&id).await;
    assert_eq!(verdict(&w.asked(bare("bob")).await), "open");
}

scenario! {
    async fn a_long_approval_can_still_be_approved_once_its_first_agent_has_gone(w) {
        let long = json!({"context": "Step.\n".repeat(1_500)});
        for agent in ["ada", "bob"] {
            check_in(w, agent, json!({})).await;
            w.ask(with(command(agent, "npm test"), long.clone())).await;
            w.idle().await;
        }
        check_in(w, "ada", json!({"back_within": "0s"})).await;
        w.click_for_reply(1, &w.live_card("D-2").await, "Approve").await;
        assert_eq!(w.settled("D-2").await["approved"], true);
    }
}

scenario! {
    async fn a_late_keyboard_answer_does_not_speak_for_the_others_on_the_card(w) {
        w.posted(command("ada", "npm test")).await;
        w.ask(command("bob", "npm test")).await;
        w.click_for_reply(1, &w.card_saying("D-1", "2 agents").await, "Approve").await;
        w.pipeline().post("/v1/decisions/D-1/keyboard", json!({"text": "No"})).await.is(200);
        let card = w.nth_saying(1, "ada was answered at its keyboard first: No", 1).await;
        has(&card.text, "Approved");
    }
}

scenario! {
    async fn lists_name_the_command_and_the_thread_names_who_replies(w) {
        let (_, card) = w.posted(command("ada", "rm -rf build")).await;
        has(&w.slash(1, 1, "pending", &[]).await.text, "May it use Bash? rm -rf build");
        has(w.cli(&["list"]).await.exits(0), "rm -rf build");
        w.pipeline().post("/v1/decisions/D-1/reply", json!({"text": "It is stale."})).await.is(200);
        has(&w.in_thread(&card, "It is stale.").await.text, "ada replies");
    }
}
