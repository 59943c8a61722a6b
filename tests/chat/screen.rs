//! All that the chat has shown, each with a number by which a command can name it.

use std::time::Duration;

use crate::support::{DIRECT, Shown, Value, World, chat::Modal};

/// The server counts as done once it has made no call for this long.
const QUIET: Duration = Duration::from_millis(400);

enum Item {
    Posted(Shown),
    Private(u32, Shown),
    Form(Modal),
}

#[derive(Default)]
pub struct Screen {
    items: Vec<Item>,
}

impl Screen {
    fn item(&self, number: usize) -> &Item {
        let found = self.items.get(number.wrapping_sub(1));
        found.unwrap_or_else(|| panic!("there is no #{number}"))
    }

    pub fn message(&self, number: usize) -> &Shown {
        match self.item(number) {
            Item::Posted(message) | Item::Private(_, message) => message,
            Item::Form(_) => panic!("#{number} is a form"),
        }
    }

    pub fn form(&self, number: usize) -> &Modal {
        match self.item(number) {
            Item::Form(form) => form,
            _ => panic!("#{number} is no form"),
        }
    }

    pub fn payload(&self, number: usize) -> &Value {
        match self.item(number) {
            Item::Posted(message) | Item::Private(_, message) => &message.raw,
            Item::Form(form) => &form.raw,
        }
    }

    pub fn show(&self, number: Option<usize>) -> String {
        match number {
            Some(number) => self.describe(number),
            None => (1..=self.items.len())
                .map(|number| self.describe(number))
                .collect(),
        }
    }

    /// Waits for the server, and describes what is new or has changed.
    pub async fn news(&mut self, world: &World) -> String {
        loop {
            let calls = world.stage.state().calls.len();
            tokio::time::sleep(QUIET).await;
            if world.stage.state().calls.len() == calls {
                break;
            }
        }
        let mut state = world.stage.state();
        let mut news = String::new();
        for message in &state.messages {
            match self.number_of(&message.id) {
                Some(number) if self.message(number).raw == message.raw => {}
                Some(number) => {
                    self.items[number - 1] = Item::Posted(message.clone());
                    news += &format!("Edited: {}", self.describe(number));
                }
                None => news += &self.add(Item::Posted(message.clone())),
            }
        }
        for (who, message) in state.private.drain(..) {
            news += &self.add(Item::Private(who, message));
        }
        for form in state.modals.drain(..) {
            news += &self.add(Item::Form(form));
        }
        for violation in state.violations.drain(..) {
            news += &format!("The bot broke a rule of the platform: {violation}\n");
        }
        news
    }

    fn add(&mut self, item: Item) -> String {
        self.items.push(item);
        self.describe(self.items.len())
    }

    fn number_of(&self, id: &str) -> Option<usize> {
        let is_it = |item: &Item| matches!(item, Item::Posted(message) if message.id == id);
        Some(self.items.iter().position(is_it)? + 1)
    }

    fn describe(&self, number: usize) -> String {
        let (audience, message) = match self.item(number) {
            Item::Form(form) => return format!("#{number}, a form\n{}\n\n", form.raw),
            Item::Private(who, message) if message.replaces => (
                format!("only for person {who}, in the place of the last"),
                message,
            ),
            Item::Private(who, message) => (format!("only for person {who}"), message),
            Item::Posted(message) if message.channel > DIRECT => {
                (format!("to person {}", message.channel - DIRECT), message)
            }
            Item::Posted(message) => (format!("in channel {}", message.channel), message),
        };
        let mut text = format!("#{number}, {audience}");
        if let Some(parent) = message.thread.as_ref().and_then(|id| self.number_of(id)) {
            text += &format!(", in the thread of #{parent}");
        }
        if !message.pinged.is_empty() {
            text += &format!(", notified {}", message.pinged.join(" "));
        }
        if message.is_silent {
            text += ", without a sound";
        }
        text += &format!("\n{}\n", message.text);
        for label in message.labels() {
            text += &format!("[{label}] ");
        }
        text + "\n\n"
    }
}
