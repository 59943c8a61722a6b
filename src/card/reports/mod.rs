//! Reports on a period or a run.

pub mod digest;
pub mod retro;
