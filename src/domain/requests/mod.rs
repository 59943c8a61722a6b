//! What is asked, how it is checked, and how typed answers to it are read.

pub(super) mod categories;
pub(super) mod check;
pub(super) mod request;
pub(super) mod typed;
