//! A team's settings, and who may do what in it.

pub(super) mod hours;
pub(super) mod owners;
pub(super) mod rules;
pub(super) mod schedule;
pub(super) mod team;
pub(super) mod token;
