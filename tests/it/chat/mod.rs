//! The chat as a tired person uses it: undo, quiet nights, the queue, threads and forms.

mod later;
mod platforms;
mod queue;
mod quiet;
mod settings;
mod threads;
mod undo;

use crate::support::*;

/// The manual clock starts on a Friday at 08:00 UTC, which is within these hours.
const HOURS: &str = "mon-fri 08:00-17:00 UTC";
const SATURDAY_NIGHT: &str = "01-16T02:00";
const MONDAY_MORNING: &str = "01-18T08:00";

fn with_undo() -> Setup {
    Setup {
        undo: true,
        ..Setup::default()
    }
}

fn colour() -> Value {
    json!({"question": "Which colour?", "options": ["Red", "Blue"], "recommendation": {"option": "red"}})
}

fn deploy() -> Value {
    json!({"kind": "approval", "question": "Deploy?", "key": "deploy", "subject": "4f2a91c"})
}

impl World {
    /// The types of the team's events so far.
    async fn event_types(&self) -> Vec<String> {
        let feed = self.admin().get("/v1/events").await.is(200);
        json::items(&feed["events"])
            .map(|event| json::text(&event["type"]).to_owned())
            .collect()
    }

    /// Opens a form, fills it in, and returns the private reply.
    async fn fill_in(&self, who: u32, from: &Shown, label: &str, fields: &[(&str, &str)]) -> Shown {
        self.click(who, from, label).await;
        self.chat.fill(who, &self.modal().await, fields).await;
        self.reply(who).await
    }

    /// The messages that have notified someone.
    fn calls_to_people(&self) -> Vec<Shown> {
        let mut messages = self.stage.state().messages.clone();
        messages.retain(|message| !message.pinged.is_empty());
        messages
    }
}
