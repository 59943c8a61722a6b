//! Splits a private list into pages.

use super::model::Button;
use crate::card::buttons::ButtonId;

/// One page of a list.
pub struct Page<'a, T> {
    pub items: &'a [T],
    /// Counted from 0.
    pub number: u32,
    /// Previous and Next, where there is such a page.
    pub buttons: Vec<Button>,
}

impl<'a, T> Page<'a, T> {
    /// The wanted page, or the last one if the list has shrunk. `link` gives the id of a button to a page.
    pub fn of(all: &'a [T], size: usize, wanted: u32, link: impl Fn(u32) -> ButtonId) -> Self {
        let last = (all.len().saturating_sub(1) / size) as u32;
        let number = wanted.min(last);
        let mut buttons = Vec::new();
        if number > 0 {
            buttons.push(Button::new("‹ Previous", link(number - 1)));
        }
        if number < last {
            buttons.push(Button::new("Next ›", link(number + 1)));
        }
        Self {
            items: all.chunks(size).nth(number as usize).unwrap_or_default(),
            number,
            buttons,
        }
    }
}
