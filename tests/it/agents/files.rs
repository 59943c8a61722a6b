//! What the hook shows of a use of a tool, and the files that an agent attaches.

use super::{mcp::Mcp, *};

fn asks_to_use(w: &World, tool: &str, input: Value) -> Running {
    hook(
        w,
        &format!("--approve {tool}"),
        "PermissionRequest",
        tool,
        input,
    )
}

async fn approve(w: &World, card: &Shown, asking: Running) -> Value {
    w.click_for_reply(1, card, "Approve").await;
    output(asking).await["decision"]["updatedInput"].clone()
}

scenario! {
    async fn an_edit_is_a_diff_a_plan_a_document_and_a_large_file_an_attachment(w) {
        let edit = json!({"file_path": "/a.py", "old_string": "def f():\n    pass", "new_string": "def f():\n    return `1`", "replace_all": true});
        let asking = asks_to_use(w, "Edit", edit.clone());
        let card = w.nth_saying(1, "D-1 · project shop", 1).await;
        has(&card.text, "```\nreplace_all: true\n--- /a.py\n+++ /a.py\n@@ -1,2 +1,2 @@\n def f():\n-    pass\n+    return `1`\n```");
        assert_eq!(approve(w, &card, asking).await, edit);

        for (id, plan, shown) in [("D-2", "# Steps\n\n- Build", "• Build"), ("D-3", "[Build](a \"and drop the table\")", "and drop the table")] {
            let asking = asks_to_use(w, "ExitPlanMode", json!({"plan": plan}));
            let card = w.nth_saying(1, &format!("{id} · project shop"), 1).await;
            has(&card.text, shown);
            approve(w, &card, asking).await;
        }

        let write = json!({"file_path": "/big.txt", "content": format!("{}key={}\n", "a line\n".repeat(5_000), credential())});
        let asking = asks_to_use(w, "Write", write.clone());
        let card = w.nth_saying(1, "The whole file is in the thread", 1).await;
        has(&card.text, "+5001 −0 /big.txt");
        has(w.cli(&["attachment", "D-4", "changes.diff"]).await.exits(0), "+a line\n+key=[masked]\n");
        assert_eq!(approve(w, &card, asking).await, write);
    }
}

#[tokio::test]
async fn a_command_with_a_secret_runs_as_it_was_and_an_edited_one_as_it_was_edited() {
    let w = World::on(Route::SlackHttp).await;
    let command = json!({"command": format!("GH_TOKEN={} gh pr list\u{202e}", credential())});
    let asking = asks_to_use(&w, "Bash", command.clone());
    let card = w
        .nth_saying(1, "GH_TOKEN=[masked] gh pr list⟨U+202E⟩", 1)
        .await;
    assert_eq!(approve(&w, &card, asking).await, command);
    lacks(&w.stored().await, &credential());

    let asking = asks_to_use(
        &w,
        "Bash",
        json!({"command": "cd build\nrm -rf .", "timeout": 5}),
    );
    w.click(1, &w.nth_saying(1, "D-2 · project shop", 1).await, "Edit…")
        .await;
    w.chat
        .fill(1, &w.modal().await, &[("amended", "make clean")])
        .await;
    w.told(1).await;
    assert_eq!(
        output(asking).await["decision"]["updatedInput"],
        json!({"command": "make clean", "timeout": 5})
    );
    has(
        &check_in(&w, "s1", json!({})).await.to_string(),
        "This ran in its place:\\nmake clean",
    );
    for command in [&["show", "D-2"][..], &["list", "--state", "resolved"]] {
        has(w.cli(command).await.exits(0), "as edited: make clean");
    }
    w.finish().await;
}

#[tokio::test]
async fn an_agent_attaches_its_work_but_not_hidden_files_or_those_from_elsewhere() {
    let w = World::without_chat().await;
    w.write("build.log", "it failed");
    w.write(".env", "A=1");
    let mut mcp = Mcp::started_by(&w, "exec yourcall mcp", "test").await;
    let files = json!(["build.log", {"name": "note.md", "text": "Why"}]);
    for id in [1, 2] {
        has(
            &mcp.call(id, "ask", database_with(json!({"attachments": files})))
                .await,
            "D-1 is open",
        );
    }
    assert_eq!(
        w.cli(&["attachment", "D-1", "build.log"]).await.exits(0),
        "it failed"
    );
    assert_eq!(
        w.cli(&["attachment", "D-1", "note.md"]).await.exits(0),
        "Why"
    );
    for (id, path) in [(3, ".env"), (4, "../admin.token")] {
        has(
            &mcp.call(id, "ask", database_with(json!({"attachments": path})))
                .await,
            "copy it there first",
        );
    }
    w.finish().await;
}
