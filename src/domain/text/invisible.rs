//! Characters that a reader cannot see.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

/// How a character that has been made visible begins.
pub const REVEALED: &str = "⟨U+";

/// Colour codes from pasted logs, control characters, and the marks that reorder text on screen.
static ACTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let colour_codes = r"\x1b\[[0-9;?]*[A-Za-z]";
    let controls = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}\u{feff}]";
    Regex::new(&format!("{colour_codes}|{controls}")).expect("the patterns are constant")
});

/// A `;` in one is followed by a digit, so that no command can begin there.
static COLOUR_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[(?:[0-9]+(?:;[0-9]+)*)?[mK]").expect("the pattern is constant")
});

static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    let controls = r"\x00-\x08\x0b-\x1f\x7f-\x9f";
    let directions = r"\u{61c}\u{200e}\u{200f}\u{202a}-\u{202e}\u{2066}-\u{2069}";
    let of_no_width = r"\u{ad}\u{34f}\u{180e}\u{200b}-\u{200d}\u{2060}-\u{2064}\u{feff}";
    let blanks = r"\u{115f}\u{1160}\u{2028}\u{2029}\u{3164}\u{ffa0}\u{e0000}-\u{e01ef}";
    Regex::new(&format!("[{controls}{directions}{of_no_width}{blanks}]"))
        .expect("the pattern is constant")
});

/// Drops the characters that would act on a terminal or a screen.
pub fn visible(text: &str) -> Cow<'_, str> {
    ACTIVE.replace_all(text, "")
}

pub fn uncoloured(text: &str) -> Cow<'_, str> {
    COLOUR_CODE.replace_all(text, "")
}

pub fn has_more_unseen_than(text: &str, most: usize) -> bool {
    let mut unseen = UNSEEN
        .find_iter(text)
        .filter(|found| !text[found.start()..].starts_with("\r\n"));
    unseen.nth(most).is_some()
}

/// Writes each character that cannot be seen by its number, as in `⟨U+202E⟩`. Line ends become `\n`.
pub fn revealed(text: &str) -> Cow<'_, str> {
    UNSEEN.replace_all(text, |found: &Captures| {
        let found = found.get_match();
        let letter = found.as_str().chars().next().unwrap_or_default();
        let before = text[..found.start()].chars().next_back();
        let after = text[found.end()..].chars().next();
        // Emoji and several scripts are spelt with joiners.
        let is_spelling = matches!(letter, '\u{200c}' | '\u{200d}')
            && [before, after]
                .iter()
                .all(|next| next.is_some_and(|c| !c.is_ascii()));
        if letter == '\r' && after == Some('\n') {
            String::new()
        } else if is_spelling {
            letter.to_string()
        } else {
            format!("{REVEALED}{:04X}⟩", u32::from(letter))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_cannot_be_seen_is_written_out_unless_it_is_spelling() {
        let cases = [
            ("rm\u{200b} a\u{202e}b\0", "rm⟨U+200B⟩ a⟨U+202E⟩b⟨U+0000⟩"),
            ("a\rb\r\n\tc", "a⟨U+000D⟩b\n\tc"),
            ("ad\u{200d}min", "ad⟨U+200D⟩min"),
            ("👩\u{200d}💻", "👩\u{200d}💻"),
        ];
        for (text, expected) in cases {
            assert_eq!(revealed(text), expected);
        }
        assert_eq!(
            uncoloured("\x1b[1;31mred\x1b[0m\x1b[;mv a b"),
            "red\x1b[;mv a b"
        );
    }
}
