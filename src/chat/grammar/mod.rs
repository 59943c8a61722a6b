//! The one grammar of `/yourcall`. Discord registers it as typed subcommands, and Slack's text is parsed by it.

mod invocation;
mod table;
mod typed;

pub use invocation::Invocation;
pub use table::{GRAMMAR, Kind, Param, Spec, Topic};
pub use typed::parse;
