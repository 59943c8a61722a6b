//! `init` and `doctor`, on settings as people keep them.

use super::*;

const PROGRAMS: [(&str, &str); 5] = [
    ("claude-code", ".claude/settings.json"),
    ("codex", "codex/hooks.json"),
    ("opencode", "opencode.jsonc"),
    ("gemini", ".gemini/settings.json"),
    ("cursor", ".cursor/mcp.json"),
];

async fn project() -> World {
    let mut w = World::prepare(Setup::default()).await;
    w.env.insert(
        "CODEX_HOME".to_owned(),
        w.file("codex").display().to_string(),
    );
    w
}

async fn init(w: &World, arguments: &str) -> String {
    let ended = w.shell(&format!("yourcall init {arguments}")).end().await;
    ended.exits(0);
    ended.stderr
}

fn read_json(w: &World, name: &str) -> Value {
    serde_json::from_str(&w.read(name)).unwrap()
}

#[tokio::test]
async fn each_program_is_set_up_once_and_undone_to_the_byte() {
    let w = project().await;
    let theirs = "{\r\n\t// Ours.\r\n\t\"model\": \"big\" /* slow */\r\n}\r\n";
    let toml =
        "# Ours.\r\nmodel = \"big\"\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\" # slow\r\n";
    w.write("codex/config.toml", toml);
    for (program, file) in PROGRAMS {
        w.write(file, theirs);
        init(&w, program).await;
        let set_up = w.read(file);
        has(&set_up, "yourcall");
        has(&set_up, "\t// Ours.\r\n");
        lacks(&set_up.replace("\r\n", ""), "\n");
        has(&init(&w, program).await, "set up already");
        init(&w, &format!("{program} --undo")).await;
        assert_eq!(w.read(file), theirs, "{program}");
        has(
            &init(&w, &format!("{program} --undo")).await,
            "nothing to undo",
        );
    }
    assert_eq!(w.read("codex/config.toml"), toml);
}

#[tokio::test]
async fn undo_leaves_no_file_that_init_made() {
    let w = project().await;
    for (program, _) in PROGRAMS {
        init(&w, program).await;
        init(&w, &format!("{program} --undo")).await;
    }
    assert_eq!(w.shell("find . -type f").end().await.exits(0), "");
}

#[tokio::test]
async fn it_keeps_other_hooks_and_leaves_a_broken_project_alone() {
    let w = project().await;
    let theirs = json!({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}, "permissions": {"allow": ["Read"]}});
    w.write(".claude/settings.json", &format!("\u{feff}{theirs}\r\n"));
    for (broken, cause) in [
        ("{\n,}", "line 2"),
        ("[]", "not a JSON object"),
        (r#"{"mcpServers": 3}"#, "shape"),
    ] {
        w.write(".mcp.json", broken);
        let ended = w.shell("yourcall init claude-code").end().await;
        ended.exits(2);
        has(&ended.stderr, cause);
        lacks(&w.read(".claude/settings.json"), "yourcall");
    }

    w.write(
        ".mcp.json",
        r#"{"mcpServers": {"other": {"command": "x"}}}"#,
    );
    init(&w, "claude-code --approve Bash").await;
    init(&w, "claude-code --relay-turns").await;
    has(&init(&w, "claude-code").await, "set up already");
    let settings = read_json(&w, ".claude/settings.json");
    let matchers: Vec<&Value> = json::items(&settings["hooks"]["PermissionRequest"])
        .map(|entry| &entry["matcher"])
        .collect();
    assert_eq!(matchers, ["AskUserQuestion", "Bash"]);
    assert_eq!(json::count(&settings["hooks"]["Stop"]), 1);
    has(&settings["hooks"]["Stop"].to_string(), "--relay-turns");
    assert_eq!(
        settings["permissions"]["allow"],
        json!(["Read", "mcp__yourcall"])
    );
    assert_eq!(
        read_json(&w, ".mcp.json")["mcpServers"],
        json!({"other": {"command": "x"}, "yourcall": {"command": "yourcall", "args": ["mcp", "--precedents"]}})
    );
    init(&w, "claude-code --undo").await;
    assert_eq!(read_json(&w, ".claude/settings.json"), theirs);
}

#[tokio::test]
async fn the_first_releases_entries_are_upgraded_and_keep_their_tools() {
    let w = project().await;
    init(&w, "claude-code --approve Bash").await;
    let fresh = read_json(&w, ".claude/settings.json");
    w.write(".claude/settings.json", &released_settings().to_string());
    w.write(
        ".mcp.json",
        r#"{"mcpServers": {"yourcall": {"command": "yourcall", "args": ["mcp"]}}}"#,
    );
    init(&w, "claude-code").await;
    assert_eq!(read_json(&w, ".claude/settings.json"), fresh);
    has(&w.read(".mcp.json"), "--precedents");
}

#[tokio::test]
async fn doctor_with_an_ask_token_checks_the_agents_side() {
    let mut w = World::on(Route::SlackHttp).await;
    w.env.insert(
        "CODEX_HOME".to_owned(),
        w.file("codex").display().to_string(),
    );
    w.env
        .insert("YOURCALL_TOKEN".to_owned(), w.token_file("ask"));
    w.write(".claude/settings.json", &released_settings().to_string());
    has(
        w.shell("yourcall doctor").end().await.exits(0),
        "`yourcall init claude-code` adds the rest",
    );
    init(&w, "claude-code").await;
    let report = w.shell("yourcall doctor").end().await;
    for part in ["may ask", "connected", "2 listed", "Claude Code"] {
        has(report.exits(0), part);
    }
    lacks(&report.stdout, "adds the rest");
    let off_the_path = "binary=$(command -v yourcall); PATH=/usr/bin $binary doctor";
    has(w.shell(off_the_path).end().await.exits(1), "PATH");
    has(
        w.shell("YOURCALL_TOKEN=wrong yourcall doctor")
            .end()
            .await
            .exits(1),
        "token",
    );
}

#[tokio::test]
async fn a_gate_that_was_moved_to_cover_every_use_stays_there() {
    let w = project().await;
    let gate = released_settings()["hooks"]["PermissionRequest"].clone();
    w.write(
        ".claude/settings.json",
        &json!({"hooks": {"PreToolUse": gate}}).to_string(),
    );
    init(&w, "claude-code").await;
    assert_eq!(
        read_json(&w, ".claude/settings.json")["hooks"]["PreToolUse"][0],
        gate[0]
    );
}

#[tokio::test]
async fn undo_leaves_a_server_that_somebody_else_wrote() {
    let w = project().await;
    for (program, file, theirs) in [
        (
            "claude-code",
            ".mcp.json",
            r#"{"mcpServers": {"yourcall": {"type": "http", "url": "https://example.org/mcp"}}}"#,
        ),
        (
            "codex",
            "codex/config.toml",
            "[mcp_servers.yourcall]\nurl = \"https://example.org/mcp\"\n",
        ),
    ] {
        w.write(file, theirs);
        init(&w, program).await;
        has(
            &init(&w, &format!("{program} --undo")).await,
            "init did not write",
        );
        assert_eq!(w.read(file), theirs);
    }
}

#[tokio::test]
async fn in_a_subfolder_it_says_where_the_top_is() {
    let w = project().await;
    w.shell("git init -q shop; mkdir shop/src")
        .end()
        .await
        .exits(0);
    has(
        &init(&w, "claude-code shop/src").await,
        "This is a subfolder",
    );
    lacks(&init(&w, "claude-code shop").await, "This is a subfolder");
}
