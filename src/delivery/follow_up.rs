//! What a thread needs once a message is drawn. A card is followed by its attachments and, if it was
//! cut, by its whole text, each a page at a time.

use crate::app::Part;

/// A message that has just been drawn.
#[derive(Clone, Copy, Debug)]
pub enum Shown {
    /// A decision's card. `missing_file` is the first of its attachments that is not in its thread.
    Card {
        is_open: bool,
        is_cut: bool,
        is_approval: bool,
        missing_file: Option<u32>,
    },
    /// One of `count` attachments, or pages of a card's whole text. They are numbered from 0.
    Page {
        part: Part,
        number: u32,
        count: usize,
    },
    /// A notice or a bulletin.
    Other,
}

/// The parts and the numbers of the pages to post next.
pub fn next_pages(shown: Shown) -> Vec<(Part, u32)> {
    let mut pages = Vec::new();
    match shown {
        Shown::Card {
            is_open: true,
            is_cut,
            is_approval,
            missing_file,
        } => {
            pages.extend(missing_file.map(|index| (Part::File, index)));
            // An approval's whole text ends with Approve, so it waits for the files.
            if is_cut && !(is_approval && missing_file.is_some()) {
                pages.push((Part::Question, 0));
            }
        }
        Shown::Card { is_cut: true, .. } => pages.push((Part::Answer, 0)),
        Shown::Page {
            part,
            number,
            count,
        } if (number as usize) + 1 < count => pages.push((part, number + 1)),
        Shown::Card { .. } | Shown::Page { .. } | Shown::Other => {}
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_was_cut_is_followed_by_each_of_its_pages() {
        let card = |is_open, is_cut| Shown::Card {
            is_open,
            is_cut,
            is_approval: false,
            missing_file: None,
        };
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
            assert_eq!(next_pages(shown), Vec::from_iter(expected), "{shown:?}");
        }
    }

    #[test]
    fn only_an_approvals_text_waits_for_its_files() {
        let card = |is_approval| Shown::Card {
            is_open: true,
            is_cut: true,
            is_approval,
            missing_file: Some(1),
        };
        assert_eq!(next_pages(card(true)), [(Part::File, 1)]);
        assert_eq!(
            next_pages(card(false)),
            [(Part::File, 1), (Part::Question, 0)]
        );
    }
}
