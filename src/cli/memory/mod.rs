//! What spares people a question: runs and their modes, remembered answers, and learnings.

pub mod answers;
pub mod learnings;
pub mod runs;
