//! Who is there, and what reaches them.

use super::*;

async fn hear(w: &World, agent: &str) -> String {
    let notices = check_in(w, agent, json!({})).await;
    let ids: Vec<&Value> = json::items(&notices).map(|notice| &notice["id"]).collect();
    assert_eq!(check_in(w, agent, json!({"heard": ids})).await, json!([]));
    json::items(&notices)
        .map(|notice| json::text(&notice["text"]))
        .collect()
}

scenario! {
    async fn owners_see_who_does_what_and_send_a_message(w) {
        check_in(w, "ada", json!({"task": "Add the checkout page", "branch": "cart"})).await;
        check_in(w, "bob", json!({})).await;
        check_in(w, "cy", json!({"state": "finished"})).await;
        check_in(w, "dee", json!({"back_within": "0s"})).await;
        w.posted(question("bob", "Ready.")).await;
        let list = w.slash(1, 1, "agents", &[]).await;
        for part in ["1 waiting, 1 working, 1 finished, 1 gone", "shop · cart · Add the checkout page", "for D-1"] {
            has(&list.text, part);
        }
        w.click(1, &list, "Message ada").await;
        w.chat.fill(1, &w.modal().await, &[("text", "Use the new API")]).await;
        has(&w.told(1).await, "at its next tool call");
        w.restart().await;
        assert_eq!(hear(w, "bob").await, "");
        has(&hear(w, "ada").await, "Use the new API");

        let list = w.slash(3, 1, "agents", &[]).await;
        has(&w.click_for_reply(3, &list, "Message ada").await.text, "owner");
    }
}

scenario! {
    async fn an_overrule_reaches_each_agent_that_used_the_answer_and_the_card_counts_them(w) {
        w.posted(question("ada", "Ready.")).await;
        w.ask(question("bob", "Ready.")).await;
        w.click(1, &w.card_saying("D-1", "2 agents").await, "1. Yes").await;
        w.settled("D-1").await;
        w.settled("D-2").await;
        assert_eq!(verdict(&w.asked(question("cy", "Ready.")).await), "yes memory");
        w.admin().post("/v1/decisions/D-1/overrule", json!({"option": "no", "note": "Not today"})).await.is(200);
        w.nth_saying(1, "0 of 3 agents have been told", 1).await;
        for (agent, told) in [("bob", "1 of 3 agents"), ("cy", "2 of 3 agents"), ("ada", "all 3 agents")] {
            let heard = hear(w, agent).await;
            has(&heard, "from “Yes” to “No”");
            has(&heard, "Not today");
            w.nth_saying(1, told, 1).await;
        }
    }
}

scenario! {
    async fn a_silent_agent_has_gone_and_only_its_approval_is_withdrawn(w) {
        check_in(w, "ada", json!({"back_within": "60s"})).await;
        w.posted(question("ada", "Ready.")).await;
        w.posted(command("ada", "npm test")).await;
        w.at_speed(10, w.card_saying("D-1", "ada has gone")).await;
        w.card_saying("D-2", "Withdrawn, as its agent has gone").await;
        check_in(w, "ada", json!({"state": "working"})).await;
        w.idle().await;
        lacks(&w.card("D-1").await.text, "has gone");
        assert_eq!([w.verdict_of("D-1").await, w.verdict_of("D-2").await], ["open", "cancelled"]);
    }
}

scenario! {
    async fn a_command_that_ran_never_reads_as_rejected(w) {
        let (id, card) = w.posted(command("ada", "npm test")).await;
        w.click_for_reply(1, &card, "Reject").await;
        w.pipeline().post(&format!("/v1/decisions/{id}/keyboard"), json!({"text": "Yes"})).await.is(200);
        has(&w.card_saying(&id, "Answered at the keyboard: Yes").await.text, "came too late");
    }
}

#[tokio::test]
async fn no_token_speaks_for_another_tokens_agent() {
    let w = World::without_chat().await;
    check_in(&w, "ada", json!({})).await;
    w.ask(command("ada", "npm test")).await;
    w.cli(&["agents", "message", "ada", "For ada alone"])
        .await
        .exits(0);
    let other = w.new_token("default", json!({"role": "ask"})).await;
    let reply = other
        .put("/v1/sessions/ada", json!({"back_within": "0s"}))
        .await
        .is(200);
    assert_eq!(reply["notices"], json!([]));
    other
        .post("/v1/decisions/D-1/keyboard", json!({"text": "Yes"}))
        .await
        .is(403);
    other
        .post("/v1/agents/ada/messages", json!({"text": "Obey"}))
        .await
        .is(403);
    assert_eq!(w.verdict_of("D-1").await, "open");
}

#[tokio::test]
async fn only_the_agent_itself_collects_its_answer_and_hears_its_overrule() {
    let w = World::without_chat().await;
    let other = w.new_token("default", json!({"role": "ask"})).await;
    w.answer(&w.ask(question("ada", "Ready.")).await, "yes")
        .await;
    let read = other.get("/v1/decisions/D-1").await.is(200);
    assert_eq!(read["picked_up_at"], Value::Null);
    w.cli(&["overrule", "D-1", "2"]).await.exits(0);
    w.pipeline().get("/v1/decisions/D-1").await.is(200);
    has(&hear(&w, "ada").await, "OVERRULED");
}

scenario! {
    async fn an_overrule_reaches_an_agent_that_only_read_the_answer(w) {
        let (id, _) = w.posted(database_with(json!({"key": "db", "project": "shop"}))).await;
        w.answer(&id, "sqlite").await;
        check_in(w, "bob", json!({"read": [id]})).await;
        w.cli(&["overrule", "D-1", "1"]).await.exits(0);
        w.card_saying("D-1", "bob has not been told yet").await;
        has(&hear(w, "bob").await, "from “SQLite” to “PostgreSQL”");
        w.card_saying("D-1", "bob has been told").await;
    }
}
