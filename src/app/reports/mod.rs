//! What people read: digests, retros, their queue and the Home tab.

mod digest_report;
pub(super) mod digest_views;
pub(super) mod digests;
pub(super) mod homes;
pub(super) mod period;
pub(super) mod queue;
pub(super) mod retro;
