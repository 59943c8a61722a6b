//! Cards drawn from arbitrary valid requests. The fakes refuse whatever breaks a platform's limits.

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::support::*;

const CASES: usize = 60;

/// Up to `limit` characters, and often exactly that many.
fn text(limit: usize) -> impl Strategy<Value = String> + Clone {
    let pieces = select(vec![
        "word ",
        "&",
        "<",
        "> ",
        "<!channel>",
        "<!subteam^S9>",
        "<@U7>",
        "<@207>",
        "<@&307>",
        "@everyone",
        "@here",
        "*",
        "_",
        "~~",
        "`",
        "```\n",
        "\\",
        "\"",
        "||",
        "\n",
        "\n\n# ",
        "\n- ",
        "[bank](https://evil.example)",
        "[bank]",
        "(https://evil.example)",
        "<https://evil.example|bank>",
        "https://example.com/a_b ",
        "👩‍👩‍👧",
        "🚀",
        "שלום ",
        "مرحبا",
        "数据库",
        "\u{202e}",
        "&#64;everyone",
    ]);
    (vec(pieces, 0..8), select(vec![1, 1, 3, 20_000])).prop_map(move |(pieces, times)| {
        "x".chars()
            .chain(pieces.concat().repeat(times).chars())
            .take(limit)
            .collect()
    })
}

fn requests() -> impl Strategy<Value = Value> {
    let status = select(vec![
        "available",
        "available",
        "needs_credentials",
        "unavailable",
    ]);
    let option = (text(200), option::of(text(400)), vec(text(80), 0..2), status)
        .prop_map(|(label, description, lines, status)| json!({"label": label, "description": description, "pros": lines, "files": lines, "status": status}));
    let options = prop_oneof![vec(option.clone(), 0..9), vec(option, 20)];
    let context = prop_oneof![4 => text(1_500), 1 => text(20_000)];
    (text(500), option::of(context), options, option::of(text(1_000)), text(200)).prop_map(|(question, context, mut options, advice, name)| {
        options.iter_mut().zip(1..).for_each(|(option, n)| option["id"] = format!("o{n}").into());
        let advice = advice.filter(|_| !options.is_empty()).map(|why| json!({"option": "o1", "rationale": why, "basis": why}));
        json!({"question": question, "context": context, "options": options, "recommendation": advice, "run": name, "agent": name, "scope": "none"})
    })
}

async fn every_card_fits_keeps_its_buttons_and_pings_only_the_owners(route: Route) {
    let w = World::on(route).await;
    let owners: Vec<String> = (10..60).map(|who| w.chat.person(who)).collect();
    w.set_team("default", &[1], &owners).await;
    let mut runner = TestRunner::new(Config {
        rng_seed: RngSeed::Fixed(7433),
        ..Config::default()
    });
    for _ in 0..CASES {
        let (request, answer) = (requests(), text(3_000))
            .new_tree(&mut runner)
            .unwrap()
            .current();
        let (id, card) = w.in_time(w.posted(request.clone())).await;
        let offered = request["options"]
            .as_array()
            .unwrap()
            .iter()
            .zip(1..)
            .filter(|(option, _)| option["status"] != "unavailable");
        let expected: Vec<String> = offered
            .map(|(_, number)| number.to_string())
            .chain(["Custom…", "Discuss", "Later", "Ask a colleague"].map(String::from))
            .collect();
        let labels: Vec<&str> = card
            .labels()
            .iter()
            .map(|label| label.trim_start_matches("★ ").split('.').next().unwrap())
            .collect();
        assert_eq!(
            labels
                .into_iter()
                .filter(|&label| label != "Just decide…")
                .collect::<Vec<_>>(),
            expected,
            "{request}"
        );
        assert_eq!(card.pinged, owners, "{request}");

        w.open_form(10, &card).await;
        let mut private = vec![
            w.slash(10, 1, "pending", &[]).await,
            w.slash(10, 1, "show", &[("id", &id)]).await,
        ];
        w.admin()
            .post(
                &format!("/v1/decisions/{id}/answer"),
                json!({"custom": answer, "note": answer}),
            )
            .await
            .is(200);
        w.in_time(w.card_saying(&id, "answered by")).await;
        private.extend([
            w.slash(10, 1, "log", &[]).await,
            w.slash(10, 1, "show", &[("id", &id)]).await,
        ]);
        let posted = w.stage.state().messages.clone();
        assert!(
            posted
                .iter()
                .all(|message| message.thread.is_none() || message.pinged.is_empty()),
            "{request}"
        );
        for shown in posted.iter().rev().take(20).chain(&private).chain([&card]) {
            assert!(!w.chat.is_live(shown, "evil.example"), "{}", shown.text);
        }
    }
    w.finish().await;
}

#[tokio::test]
async fn on_slack() {
    every_card_fits_keeps_its_buttons_and_pings_only_the_owners(Route::SlackSocket).await;
}

#[tokio::test]
async fn on_discord() {
    every_card_fits_keeps_its_buttons_and_pings_only_the_owners(Route::DiscordGateway).await;
}
