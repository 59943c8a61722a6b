//! What each category shows and demands, and choosing several options.

use crate::support::*;

scenario! {
    async fn each_category_shows_what_it_is_about_and_refuses_what_breaks_its_rule(w) {
        w.pipeline().put("/v1/runs/r", json!({"mode": "express"})).await.is(200);
        let install = json!({"id": "a", "label": "Get jq", "command": "apt install jq", "takes": "a minute"});
        let jira = json!({"id": "a", "label": "Jira", "status": "needs_credentials", "needs": ["JIRA_TOKEN"]});
        for (category, first, second, shown, rule) in [
            ("tool_installation", install, json!("Skip it"), &["apt install jq", "Takes a minute"][..], "both to install"),
            ("credentials", jira, json!({"label": "CSV", "files": ["tickets.csv"]}), &["JIRA_TOKEN", "test the connection"], "file-based alternative"),
        ] {
            let request = |options: Value| json!({"question": "Which?", "run": "r", "category": category, "options": options, "recommendation": {"option": "a"}});
            has(&w.pipeline().post("/v1/decisions", request(json!([first, "Other"]))).await.refused(422, "invalid"), rule);
            let (_, card) = w.posted(request(json!([first, second]))).await;
            shown.iter().for_each(|part| has(&card.text, part));
        }
        let queue = json!({"question": "Which?", "category": "architecture", "options": [{"label": "Queue", "impacts": ["Billing goes async"]}]});
        has(&w.posted(queue).await.1.text, "Billing goes async");
    }
}

scenario! {
    async fn several_or_all_platforms_can_be_chosen_and_are_remembered(w) {
        let options = json!([{"label": "Jira", "configured": true}, "GitHub", "Linear", {"label": "Trac", "status": "unavailable"}]);
        let request = |key: &str| json!({"question": "Where?", "category": "platform", "key": key, "options": options});
        let (id, card) = w.posted(request("a")).await;
        has(&card.text, "already configured");
        w.chat.fill(1, &w.open_form(1, &card).await, &[("option", "3, 1")]).await;
        assert_eq!(w.cli(&["wait", &id]).await.exits(0), "Jira, Linear\n");
        assert_eq!(w.asked(request("a")).await["resolution"]["options"], json!(["jira", "linear"]));

        let (id, card) = w.posted(request("b")).await;
        has(&w.slash(1, 1, "answer", &[("id", &id), ("answer", "1, 4")]).await.text, "not available");
        w.click(1, &card, "All").await;
        assert_eq!(w.decision(&id).await["resolution"]["options"], json!(["jira", "github", "linear"]));
    }
}
