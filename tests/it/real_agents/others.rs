//! OpenCode and Gemini CLI, headless.

use super::*;

async fn asks_and_hears(w: &World, desk: &Desk, program: Running, tool: &str, name: &str) {
    let turn = desk.turn().await;
    has(&turn.tools(), tool);
    turn.uses("Asking.", tool, with(port(), json!({"task": TASK})));
    let card = w.card("D-1").await;
    for part in ["project shop", "trunk", TASK, name] {
        has(&card.text, part);
    }
    w.click(1, &card, "1. Kiel").await;
    desk.hears("ANSWERED. D-1").await.says("Done.");
    program.end().await.exits(0);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn opencode_asks_after_init() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": format!("{}/v1", desk.script.url), "apiKey": KEY},
        "models": {"scripted": {}},
    });
    let config =
        json!({"model": "script/scripted", "autoupdate": false, "provider": {"script": provider}});
    desk.write_at_home(".config/opencode/opencode.json", &config.to_string());
    desk.run("yourcall init opencode").await;
    let opencode = desk.start("OPENCODE_DISABLE_MODELS_FETCH=1 exec opencode run Go </dev/null");
    asks_and_hears(&w, &desk, opencode, "yourcall_ask", "opencode-").await;
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn gemini_asks_after_init() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    let settings = json!({"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": false}});
    desk.write_at_home(".gemini/settings.json", &settings.to_string());
    desk.run("yourcall init gemini").await;
    let gemini = desk.start(&format!(
        "export GEMINI_CLI_TRUST_WORKSPACE=true GEMINI_API_KEY={KEY} GOOGLE_GEMINI_BASE_URL={}
         exec gemini --model gemini-2.5-flash --prompt Go </dev/null",
        desk.script.url
    ));
    asks_and_hears(&w, &desk, gemini, "mcp_yourcall_ask", "gemini-").await;
}
