//! What a reviewer needs first of a long text: a line of totals, and then details.

use super::{AttachmentKind, diff};
use crate::domain::text;

pub use super::terraform::summary as of_plan;

pub(super) const MOST_DETAILS: usize = 12;
const LONGEST_LINE: usize = 100;
/// A log says how it ended in its last lines.
const LAST_LINES: usize = 4;

pub(super) fn of(whole: &str) -> (AttachmentKind, Vec<String>) {
    match (of_plan(whole), diff::summary(whole)) {
        (Some(mut plan), Some(diff)) => {
            plan.extend(diff.into_iter().take(1));
            (AttachmentKind::Plan, plan)
        }
        (Some(plan), None) => (AttachmentKind::Plan, plan),
        (None, Some(diff)) => (AttachmentKind::Diff, diff),
        (None, None) => (AttachmentKind::Text, of_text(whole)),
    }
}

fn of_text(whole: &str) -> Vec<String> {
    let filled = || whole.lines().filter(|line| !line.trim().is_empty());
    let count = filled().count();
    if count == 0 {
        return vec!["Empty".to_owned()];
    }
    let mut shown = Vec::from_iter(filled().take(1));
    if count > LAST_LINES + 1 {
        shown.push("…");
    }
    shown.extend(filled().skip(count.saturating_sub(LAST_LINES).max(1)));
    let details = shown.into_iter().map(str::to_owned).collect();
    with_details(counted(whole.lines().count(), "line"), details)
}

pub(super) fn with_details(totals: String, details: Vec<String>) -> Vec<String> {
    let mut lines = vec![totals];
    let shown = details.iter().take(MOST_DETAILS);
    lines.extend(shown.map(|line| text::excerpt(line, LONGEST_LINE)));
    if details.len() > MOST_DETAILS {
        lines.push(format!("… and {} more", details.len() - MOST_DETAILS));
    }
    lines
}

pub(super) fn counted(count: usize, noun: &str) -> String {
    let plural = if count == 1 { "" } else { "s" };
    format!("{count} {noun}{plural}")
}
