//! What a card shows.

use crate::support::*;

pub fn full_request() -> Value {
    json!({
        "question": "Which database should the orders service use?",
        "category": "architecture",
        "context": "Orders must be **auditable for seven years**. See [the brief](https://example.com/brief).",
        "options": [
            {"label": "PostgreSQL", "description": "A server beside the service", "pros": ["Point-in-time recovery"],
             "cons": ["One more thing to operate"], "files": ["compose.yaml"]},
            {"label": "SQLite", "description": "One file, with no server", "cons": ["Tied to one machine"], "fallback": true},
            {"label": "Aurora", "status": "needs_credentials"},
            {"label": "Oracle", "status": "unavailable"},
        ],
        "recommendation": {
            "option": "postgresql", "rationale": "The audit trail has to outlive any one machine.", "confidence": "high",
            "basis": "The retention policy", "consequences": "A container and nightly backups",
            "would_change": "Dropping the audit requirement",
        },
        "project": "shop", "run": "build-17", "agent": "architect", "deadline": "4h",
    })
}

/// The message without what differs from run to run.
fn stable(card: &Shown) -> String {
    format!("{}\n\n[{}]", card.text, card.labels().join("] ["))
}

scenario! {
    async fn a_card_shows_the_whole_request_and_shrinks_once_settled(w) {
        let platform = w.chat.person(1).split(':').next().unwrap().to_owned();
        let (id, card) = w.posted(full_request()).await;
        w.click(1, &card, "3").await;
        let settled = w.card_saying(&id, "answered by").await;
        insta::allow_duplicates! {
            insta::assert_snapshot!(platform.as_str(), format!("{}\n\n{}", stable(&card), stable(&settled)), "an open card, then settled");
        }
    }
}

scenario! {
    async fn weak_or_missing_advice_gets_no_star(w) {
        let weak = json!({"recommendation": {"option": "sqlite", "confidence": "low", "rationale": "A hunch"}});
        let unavailable = json!({"options": [{"label": "PostgreSQL", "status": "unavailable"}, "SQLite"]});
        for request in [with(database(), weak), with(database(), unavailable), json!({"question": "Which?", "options": ["A", "B"]})] {
            lacks(&w.posted(request).await.1.raw.to_string(), "★");
        }
        has(&w.card("D-1").await.text, "A hunch");
    }
}

scenario! {
    async fn text_never_pings_or_disguises_a_link(w) {
        let hostile = "<!channel> <@U7> <@7> @everyone <https://evil.example|bank> [bank](https://evil.example) &lt;!here&gt;";
        let request = json!({
            "question": hostile, "context": hostile, "run": "<!here>",
            "options": [{"label": "<!channel>", "description": hostile, "pros": [hostile], "files": [hostile]}],
            "recommendation": {"option": "<!channel>", "rationale": hostile},
        });
        let (id, card) = w.posted(request).await;
        assert_eq!(card.pinged, [w.chat.person(1), w.chat.person(2)]);
        w.chat.submit(1, &w.open_form(1, &card).await, hostile, Some(0)).await;
        for shown in [card, w.card_saying(&id, "Custom answer").await] {
            has(&shown.text, "evil.example");
            assert!(!w.chat.is_live(&shown, "evil.example"), "{}", shown.text);
        }
    }
}

scenario! {
    async fn long_text_is_cut_around_the_buttons_and_goes_whole_into_the_thread(w) {
        let words = |stem: &str, count: usize| (0..count).map(|n| format!("{stem}x{n}")).collect::<Vec<_>>();
        let options: Vec<Value> = (0..20)
            .map(|n| json!({"label": format!("{n}{}", "&".repeat(198)), "description": words(&format!("o{n}"), 150).join(" <é> ")}))
            .collect();
        let request = json!({"question": "<".repeat(500), "context": words("c", 2000).join(" & "), "options": options});
        let (_, card) = w.posted(request).await;
        assert_eq!(card.buttons.len(), 24);
        has(&card.text, "whole text is in the thread");

        let thread = eventually("the last page", async || {
            let messages = w.stage.state().messages.clone();
            let pages: Vec<&Shown> = messages.iter().filter(|page| page.thread.as_ref() == Some(&card.id)).collect();
            assert!(pages.iter().all(|page| page.pinged.is_empty()));
            Some(pages.iter().map(|page| page.text.as_str()).collect::<Vec<_>>().join("\n")).filter(|all| all.contains("o19x149"))
        })
        .await;
        let seen: Vec<&str> = thread.split_whitespace().filter(|word| word.starts_with(['c', 'o']) && word.contains('x')).collect();
        let expected: Vec<String> = words("c", 2000).into_iter().chain((0..20).flat_map(|n| words(&format!("o{n}"), 150))).collect();
        assert_eq!(seen, expected);
    }
}

scenario! {
    async fn a_long_answer_goes_whole_into_the_thread(w) {
        let (id, card) = w.posted(database()).await;
        w.chat.submit(1, &w.open_form(1, &card).await, &format!("{} the end", "🚀🚀🚀 ".repeat(740)), None).await;
        let cut = w.card_saying(&id, "whole text is in the thread").await.text;
        assert!(cut.contains("the end") && cut.matches('🚀').count() < 3 * 740);
        w.in_thread(&card, "the end").await;
    }
}

scenario! {
    async fn a_credential_reaches_neither_chat_nor_the_disk(w) {
        let secret = credential();
        let request = json!({"question": format!("Use {secret}?"), "context": secret, "options": [format!("Yes, {secret}"), "No"]});
        let (id, card) = w.posted(request).await;
        has(&card.text, "masked");
        lacks(&card.raw.to_string().to_lowercase(), &secret.to_lowercase());
        assert_eq!(w.decision(&id).await["options"][0]["id"], "yes,_[masked]");
        let stored = w.stored().await;
        has(&stored, "Use [masked]?");
        assert!(!stored.to_lowercase().contains(&secret.to_lowercase()));
    }
}
