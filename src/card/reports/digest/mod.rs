//! A digest: its message, its chart, the private pages that its buttons open, and the document that has it all.

mod chart;
pub mod document;
mod figures;
mod lines;
pub mod message;
pub mod pages;
mod view;

pub use chart::chart;
pub use view::{DigestView, Sheet, title};

pub use crate::card::buttons::Section;
