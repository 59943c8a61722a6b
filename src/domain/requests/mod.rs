//! What is asked, how it is checked, and how typed answers to it are read.

pub(super) mod approval;
pub(super) mod categories;
pub(super) mod check;
mod near_miss;
pub(super) mod request;
pub(super) mod seal;
pub(super) mod typed;

#[cfg(test)]
mod tests;
