//! Model catalogues and calls. Each goes to the account's own address with the account's own key,
//! and nowhere else.

mod account;
mod catalogue;
mod completion;
mod embeddings;
pub mod prompt;
mod schema;

pub use completion::{CallError, Completion, Terms};

use crate::{
    config::{self, Account},
    domain::{plans::Route, text},
};

/// The length at which an error cuts the name of an unknown account.
const NAME_LENGTH: usize = 60;

pub struct Models {
    pub settings: config::Planner,
}

/// What a model is sent: the instructions, and then the user's and its own messages in turn.
pub struct Conversation {
    pub system: String,
    pub messages: Vec<String>,
}

impl Models {
    pub fn account(&self, name: &str) -> Result<&Account, String> {
        let accounts = &self.settings.accounts;
        if let Some(account) = accounts.get(name) {
            return Ok(account);
        }
        let mut known: Vec<&str> = accounts.keys().map(String::as_str).collect();
        if known.is_empty() {
            known.push("none");
        }
        Err(format!(
            "configuration required: the server's config has no [planner.accounts.{}]; it has {}",
            text::shorten(name, NAME_LENGTH),
            known.join(", ")
        ))
    }

    /// The route's account, if it can be called as the route says.
    pub fn account_for(&self, route: &Route) -> Result<&Account, String> {
        let account = self.account(&route.account)?;
        if account.provider != route.provider {
            return Err(format!(
                "configuration required: the account `{}` is with {}, \
                 but the provider is set to {}",
                route.account, account.provider, route.provider
            ));
        }
        account.key()?;
        Ok(account)
    }
}
