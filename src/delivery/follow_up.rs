//! What a thread needs once a message is drawn. The whole text of a card that was cut follows it, page by page.

use crate::app::Part;

/// A message that has just been drawn.
#[derive(Clone, Copy, Debug)]
pub enum Shown {
    /// A decision's card.
    Card { is_open: bool, is_cut: bool },
    /// One of the `count` pages of a card's whole text. They are numbered from 0.
    Page {
        part: Part,
        number: u32,
        count: usize,
    },
    /// A notice or a bulletin.
    Other,
}

/// The part and the number of the page to post next, if any.
pub fn next_page(shown: Shown) -> Option<(Part, u32)> {
    match shown {
        Shown::Card { is_cut: false, .. } | Shown::Other => None,
        Shown::Card { is_open: true, .. } => Some((Part::Question, 0)),
        Shown::Card { is_open: false, .. } => Some((Part::Answer, 0)),
        Shown::Page {
            part,
            number,
            count,
        } if (number as usize) + 1 < count => Some((part, number + 1)),
        Shown::Page { .. } => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_was_cut_is_followed_by_each_of_its_pages() {
        let card = |is_open, is_cut| Shown::Card { is_open, is_cut };
        let page = |part, number, count| Shown::Page {
            part,
            number,
            count,
        };
        let cases = [
            (card(true, false), None),
            (card(false, false), None),
            (card(true, true), Some((Part::Question, 0))),
            (card(false, true), Some((Part::Answer, 0))),
            (page(Part::Question, 0, 3), Some((Part::Question, 1))),
            (page(Part::Answer, 1, 3), Some((Part::Answer, 2))),
            (page(Part::Question, 2, 3), None),
            // The text has shrunk since the page was queued.
            (page(Part::Question, 4, 3), None),
            (Shown::Other, None),
        ];
        for (shown, expected) in cases {
            assert_eq!(next_page(shown), expected, "{shown:?}");
        }
    }
}
