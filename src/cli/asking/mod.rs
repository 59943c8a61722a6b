//! The commands of a pipeline: asking, waiting, and saying how the answer worked out.

pub mod approve;
pub mod ask;
mod exec;
mod flags;
mod limit;
pub mod rounds;
pub mod wait;
