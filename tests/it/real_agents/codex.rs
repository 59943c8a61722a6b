//! `codex exec`.

use super::*;

pub const ASK: &str = "mcp__yourcall.ask";
/// Stands for a person's having trusted the hooks with /hooks.
const TRUSTED: &str = "--dangerously-bypass-hook-trust";

impl Desk {
    pub async fn init_codex(&self, flags: &str) {
        let config = format!(
            r#"
            model = "scripted"
            model_provider = "script"
            check_for_update_on_startup = false
            analytics.enabled = false

            [model_providers.script]
            name = "script"
            base_url = "{}/v1"
            env_key = "ANTHROPIC_API_KEY"
            wire_api = "responses"
            "#,
            self.script.url
        );
        self.write_at_home(".codex/config.toml", &config);
        self.run(&format!("yourcall init codex {flags}")).await;
    }

    pub fn codex(&self, flags: &str) -> Running {
        self.start(&format!("exec codex exec {flags} '{TASK}' </dev/null"))
    }
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn after_init_it_asks_by_name_and_finds_its_card_when_resumed() {
    let w = World::on(Route::DiscordHttp).await;
    let desk = Desk::new(&w, "shop").await;
    desk.init_codex("").await;
    let codex = desk.codex("");
    desk.turn().await.uses(
        "Both ports have room.",
        ASK,
        with(port(), json!({"wait_seconds": "0"})),
    );
    desk.hears("NOT ANSWERED. D-1")
        .await
        .says("I will come back.");
    codex.end().await.exits(0);
    let card = w.card("D-1").await;
    for part in [
        "Both ports have room.",
        "project shop",
        "trunk",
        TASK,
        "codex-",
    ] {
        has(&card.text, part);
    }

    let codex = desk.codex("resume --last");
    desk.turn().await.uses("Both ports have room.", ASK, port());
    only_agent_is(&w, "waiting").await;
    w.click(1, &card, "1. Kiel").await;
    let turn = desk.hears("ANSWERED. D-1").await;
    w.admin()
        .post(
            "/v1/decisions/D-1/overrule",
            json!({"option": "hull", "note": "Kiel is shut"}),
        )
        .await
        .is(200);
    turn.uses("", "mcp__yourcall.recall", json!({}));
    desk.hears("Kiel is shut").await.says("Done.");
    codex.end().await.exits(0);
    assert_eq!(decision_count(&w).await, 1);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn with_its_hooks_trusted_it_hears_at_any_tool_call_and_its_closing_question_is_a_card() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    desk.init_codex("--relay-turns").await;
    let codex = desk.codex(TRUSTED);
    desk.turn().await.uses("", ASK, port());
    w.click(1, &w.card("D-1").await, "1. Kiel").await;
    let turn = desk.hears("ANSWERED. D-1").await;
    w.admin()
        .post(
            "/v1/decisions/D-1/overrule",
            json!({"option": "hull", "note": "Kiel is shut"}),
        )
        .await
        .is(200);
    turn.uses("", "exec_command", json!({"cmd": "true"}));
    desk.hears("Kiel is shut")
        .await
        .says("Hull it is. Shall I push?\n- Yes\n- Not yet");
    w.card_saying("D-1", "has been told").await;
    w.click(1, &w.nth_saying(1, "Shall I push?", 1).await, "2. Not yet")
        .await;
    desk.hears("(D-2): Not yet").await.says("I stopped.");
    codex.end().await.exits(0);
    only_agent_is(&w, "finished").await;
}
