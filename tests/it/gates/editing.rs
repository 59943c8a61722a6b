//! Editing what is to be approved, and what a gate says of who is needed.

use super::*;

scenario! {
    with Setup { undo: true, ..Setup::default() };
    async fn an_edited_version_reaches_an_asker_that_can_take_one(w) {
        let gate = w.spawn(&["approve", "Clean up?", "--context", "rm -rf build", "--amendable"]);
        w.click(1, &w.card("D-1").await, "Edit…").await;
        let form = w.modal().await;
        has(&form.raw.to_string(), "rm -rf build");
        w.chat.fill(1, &form, &[("amended", "rm -rf build/tmp")]).await;
        has(&w.told(1).await, "Approved as edited");
        assert_eq!(w.verdict_of("D-1").await, "open");
        assert_eq!(w.in_time(gate.end()).await.exits(0), "rm -rf build/tmp\n");
        has(&w.card_saying("D-1", "✅").await.text, "```\nrm -rf build/tmp\n```");

        // An asker that could not use the edit does not get that verdict.
        w.cli(&["approve", "Clean up?", "--context", "rm -rf build", "--no-wait"]).await.exits(75);
        w.cli(&["erase", "person", &w.chat.person(1), "--yes"]).await.exits(0);
        lacks(&w.stored().await, "build/tmp");
        w.cli(&["wait", "D-1"]).await.exits(4);
    }
}

scenario! {
    async fn a_card_says_who_is_needed_and_an_edit_warns_before_it_clears_approvals(w) {
        w.set_team("default", &[1], &[1, 2, 3].map(|who| w.chat.person(who))).await;
        let (id, card) = w.posted(deploy(json!({"quorum": 2, "amendable": true, "exclude_requester": w.chat.person(3)}))).await;
        has(&w.click_for_reply(3, &card, "Approve").await.text, "that is you");
        w.click_for_reply(1, &card, "Approve").await;
        let card = w.card_saying(&id, &format!("Still needed: 1 more, from {}.", w.chat.mention(2))).await;
        for (who, is_listed) in [(1, false), (2, true), (3, false)] {
            assert_eq!(w.slash(who, 1, "pending", &[]).await.text.contains("Deploy?"), is_listed, "{who}");
        }
        w.clock.advance(3_600);
        assert_eq!(w.in_thread(&card, "still waiting").await.pinged, [w.chat.person(2)]);

        let warning = w.click_for_reply(2, &card, "Edit directly").await;
        has(&warning.text, &format!("clears the approval of {}", w.chat.mention(1)));
        assert_eq!(json::count(&w.decision(&id).await["approvals"]), 1);
        has(&w.click_for_reply(2, &warning, "Edit, and clear").await.text, "press Done");
        assert_eq!(w.decision(&id).await["approvals"], Value::Null);
    }
}

scenario! {
    async fn a_superseded_card_leads_to_its_successor_and_the_record_names_the_approvers(w) {
        let (_, old) = w.posted(deploy(json!({}))).await;
        let id = w.ask(deploy(json!({"subject": "9e8d7c6", "quorum": 2}))).await;
        let url = w.delivery_is(&id, "delivered").await["url"].clone();
        has(&w.card_saying("D-1", json::text(&url)).await.text, "Superseded by D-2");
        has(&w.click_for_reply(1, &old, "Approve").await.text, "superseded by D-2");

        let card = w.live_card(&id).await;
        for who in [1, 2] {
            w.click_for_reply(who, &card, "Approve").await;
        }
        let approvals = w.decision(&id).await["approvals"].clone();
        let names = [0, 1].map(|index| json::text(&approvals[index]["by_name"]).to_owned());
        assert!(!names[0].is_empty() && names[0] != names[1]);
        has(w.cli(&["export", "--format", "csv"]).await.exits(0), &names.join(" | "));
        has(w.cli(&["digest"]).await.exits(0), &format!("Approved by {}", names[0]));
    }
}

#[tokio::test]
async fn an_edit_does_not_silently_clear_an_approval_that_is_given_at_the_same_time() {
    let w = World::on(Route::SlackHttp).await;
    let (id, card) = w.posted(deploy(json!({"quorum": 2}))).await;

    // Both clicks are read before either is stored.
    let mut holder = w.db().await;
    holder.block_writes().await;
    let let_through = async {
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        holder.close().await;
    };
    tokio::join!(
        w.click(2, &card, "Approve"),
        w.click(1, &card, "Edit directly"),
        let_through
    );

    let was_recorded = w.told(2).await.contains("Recorded");
    let editor_is_told = w.told(1).await;
    let approvals = &w.decision(&id).await["approvals"];
    assert_eq!(approvals.is_array(), was_recorded, "{editor_is_told}");
    assert_eq!(editor_is_told.contains("clears the approval"), was_recorded);
    w.finish().await;
}
