//! A digest: its message, its chart, and the private pages that its buttons open.

mod chart;
mod figures;
mod lines;
mod message;
pub mod pages;
mod view;

pub use chart::chart;
pub use message::{card, listed, title};
pub use view::{DigestView, Medium, Sheet};

pub use crate::card::buttons::Section;
