//! The entries under `hooks`, which have the same shape for Claude Code and Codex.

use serde_json::{Value, json};

use super::json::Settings;

/// A colleague who has no yourcall gets no error, and is asked at their terminal as ever.
const GUARD: &str = "command -v yourcall >/dev/null || exit 0; exec";
/// The hook gives up an hour before its program would, since that time-out may fail open.
pub const WAIT: &str = "--wait 23h";
pub const WAIT_SECONDS: u32 = 86_400;
const WATCH_SECONDS: u32 = 15;
const RELAY_TURNS: &str = "--relay-turns";

/// One program's hooks in one file.
pub struct Hooks<'a> {
    pub settings: &'a mut Settings,
    /// The program's name on the command line.
    pub host: &'static str,
}

impl Hooks<'_> {
    /// Has the hook watch the event, for every tool or for one.
    pub fn watch(&mut self, event: &str, tool: Option<&str>) -> Option<()> {
        if !self.has(event, tool, "--watch") {
            self.add(event, tool, "--watch", WATCH_SECONDS)?;
        }
        Some(())
    }

    pub fn watch_session(&mut self, relays_turns: bool) -> Option<()> {
        for event in ["SessionStart", "UserPromptSubmit", "PreToolUse"] {
            self.watch(event, None)?;
        }
        if relays_turns && !self.has("Stop", None, RELAY_TURNS) {
            self.remove_from("Stop")?;
            self.add(
                "Stop",
                None,
                &format!("--watch {RELAY_TURNS} {WAIT}"),
                WAIT_SECONDS,
            )?;
        }
        self.watch("Stop", None)
    }

    pub fn add(
        &mut self,
        event: &str,
        tool: Option<&str>,
        flags: &str,
        timeout: u32,
    ) -> Option<()> {
        let command = format!("{GUARD} yourcall hook {} {flags}", self.host);
        let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
        let entry = match tool {
            Some(tool) => json!({"matcher": tool, "hooks": hooks}),
            None => json!({"hooks": hooks}),
        };
        self.settings.list(&["hooks", event])?.push(entry);
        Some(())
    }

    /// Whether one of our hooks runs at the event, for the tool, with this word in its command.
    pub fn has(&self, event: &str, tool: Option<&str>, word: &str) -> bool {
        self.commands(event, tool)
            .any(|command| command.split([' ', ',', '=']).any(|given| given == word))
    }

    /// The commands of our hooks that run at the event for the tool. With no tool, they run for all.
    pub fn commands(&self, event: &str, tool: Option<&str>) -> impl Iterator<Item = &str> {
        let entries = self
            .settings
            .get(&["hooks", event])
            .and_then(Value::as_array);
        let matching = entries.into_iter().flatten().filter(move |entry| {
            let matcher = entry["matcher"].as_str().unwrap_or_default();
            matches!(matcher, "" | "*") || matcher.split('|').any(|matched| Some(matched) == tool)
        });
        let hooks = matching.flat_map(|entry| entry["hooks"].as_array().into_iter().flatten());
        hooks.filter_map(|hook| our_command(hook, self.host))
    }

    pub fn remove_all(&mut self) -> Option<()> {
        let events = self.settings.get(&["hooks"]).and_then(Value::as_object);
        let names: Vec<String> = events
            .into_iter()
            .flat_map(|events| events.keys().cloned())
            .collect();
        for event in names {
            self.remove_from(&event)?;
        }
        Some(())
    }

    /// An entry that has other hooks too keeps those.
    fn remove_from(&mut self, event: &str) -> Option<()> {
        let host = self.host;
        self.settings.retain(&["hooks", event], |entry| {
            let Some(hooks) = entry.get_mut("hooks").and_then(Value::as_array_mut) else {
                return true;
            };
            let before = hooks.len();
            hooks.retain(|hook| our_command(hook, host).is_none());
            !hooks.is_empty() || before == 0
        })
    }
}

fn our_command<'a>(hook: &'a Value, host: &str) -> Option<&'a str> {
    let command = hook["command"].as_str()?;
    if command.contains("yourcall") && command.contains(&format!(" hook {host}")) {
        return Some(command);
    }
    None
}
