//! Claude Code in a terminal, where a person can answer too.

use super::*;

struct Terminal<'a>(&'a Desk);

impl<'a> Terminal<'a> {
    async fn open(desk: &'a Desk) -> Self {
        let trusted = json!({"hasTrustDialogAccepted": true});
        let state = json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [&KEY[KEY.len() - 20..]]},
            "projects": {desk.folder.to_str().unwrap(): trusted},
        });
        desk.write_at_home(".claude.json", &state.to_string());
        let terminal = Self(desk);
        terminal.tmux(&format!("new-session -d -x 120 -y 50 \"claude --permission-mode manual '{TASK}'\" >/dev/null 2>&1")).await;
        terminal
    }

    async fn tmux(&self, command: &str) -> String {
        self.0
            .run(&format!("tmux -S \"$HOME/tmux\" {command}"))
            .await
    }

    async fn shows(&self, part: &str) {
        slowly(part, async || self.tmux("capture-pane -p").await.find(part)).await;
    }

    /// A dialog ignores keys for a moment after it opens, so the key is pressed until it has closed.
    async fn answer(&self, dialog: &str, key: &str) {
        self.shows(dialog).await;
        slowly("the dialog to close", async || {
            self.tmux(&format!("send-keys {key}")).await;
            tokio::time::sleep(Duration::from_millis(500)).await;
            (!self.tmux("capture-pane -p").await.contains(dialog)).then_some(())
        })
        .await;
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        let mut tmux = std::process::Command::new("tmux");
        tmux.arg("-S").arg(self.0.home.path().join("tmux"));
        if std::thread::panicking() {
            tmux.args(["capture-pane", "-p", ";"]);
        }
        tmux.arg("kill-server").status().ok();
    }
}

const PERMISSION_DIALOG: &str = "Do you want to proceed?";
const QUESTION_DIALOG: &str = "enter to select";

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn the_first_answer_counts_from_the_keyboard_or_from_chat() {
    let w = World::on(Route::SlackHttp).await;
    let desk = Desk::new(&w, "shop").await;
    desk.run("yourcall init claude-code --approve Bash").await;
    let terminal = Terminal::open(&desk).await;

    // The command runs until the test lets it end, so the card must close before that.
    let long = "touch one; while [ ! -e go ]; do sleep 0.1; done";
    desk.turn().await.uses("", "Bash", json!({"command": long}));
    let card = w.nth_saying(1, "command: touch one", 1).await;
    terminal.answer(PERMISSION_DIALOG, "Enter").await;
    w.nth_saying(1, "Answered at the keyboard: Yes", 1).await;
    w.click(1, &card, "Reject").await;
    w.told(1).await;
    assert!(w.saying(1, "Rejected").is_empty());
    desk.run("touch go").await;

    desk.turn()
        .await
        .uses("", "Bash", json!({"command": "touch two"}));
    terminal.shows(PERMISSION_DIALOG).await;
    w.click(
        1,
        &w.nth_saying(1, "command: touch two", 1).await,
        "Approve",
    )
    .await;
    w.told(1).await;

    desk.turn()
        .await
        .uses("First the port.", "AskUserQuestion", own_question());
    w.nth_saying(1, "First the port.", 1).await;
    terminal.answer(QUESTION_DIALOG, "Enter").await;
    w.nth_saying(1, "Answered at the keyboard: Kiel", 1).await;

    desk.hears("\"Kiel\"")
        .await
        .uses("Now the way back.", "AskUserQuestion", own_question());
    terminal.shows(QUESTION_DIALOG).await;
    w.click(1, &w.nth_saying(1, "Now the way back.", 1).await, "2. Hull")
        .await;

    desk.hears("\"Hull\"")
        .await
        .uses("", "Bash", json!({"command": "touch three"}));
    w.nth_saying(1, "command: touch three", 1).await;
    terminal.answer(PERMISSION_DIALOG, "Escape").await;
    w.nth_saying(1, "Answered at the keyboard: No", 1).await;

    assert_eq!(
        ["one", "two", "three"].map(|name| desk.has_file(name)),
        [true, true, false]
    );
    assert_eq!(w.saying(1, "Answered at the keyboard").len(), 3);
    assert_eq!(decision_count(&w).await, 5);
}

#[tokio::test]
#[ignore = "needs the agent programs"]
async fn a_colleague_who_has_no_yourcall_is_asked_at_the_terminal() {
    let w = World::without_chat().await;
    let mut desk = Desk::new(&w, "shop").await;
    desk.run("yourcall init claude-code --approve Bash --relay-turns")
        .await;
    let (_own, others) = desk.env["PATH"].split_once(':').unwrap();
    desk.env.insert("PATH".to_owned(), others.to_owned());
    desk.run("! command -v yourcall").await;
    let terminal = Terminal::open(&desk).await;
    desk.turn()
        .await
        .uses("", "AskUserQuestion", own_question());
    terminal.answer(QUESTION_DIALOG, "Enter").await;
    desk.hears("\"Kiel\"").await.says("All settled.");
    terminal.shows("All settled.").await;
    lacks(&terminal.tmux("capture-pane -p").await, "hook error");
    assert_eq!(decision_count(&w).await, 0);
}
