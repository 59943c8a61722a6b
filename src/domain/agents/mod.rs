//! The AI agents that ask: who they are, what they are told, and their uses of tools.

pub mod agent;
pub mod names;
pub mod notices;
mod requests;
#[cfg(test)]
mod tests;
pub mod tools;
