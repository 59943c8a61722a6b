//! A team's settings, and who may do what in it.

pub(super) mod absence;
pub(super) mod author;
pub(super) mod changes;
pub(super) mod fairness;
pub(super) mod hours;
pub(super) mod owners;
pub(super) mod quorum;
pub(super) mod rules;
pub(super) mod schedule;
#[cfg(test)]
mod settings_tests;
pub(super) mod team;
pub(super) mod token;
