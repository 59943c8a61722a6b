//! What happens to text from pipelines and people before it is stored.

pub mod calendar;
mod credentials;
mod invisible;
mod labels;
pub(super) mod period;
pub(super) mod words;

pub use credentials::{MASK, mask, masked};
pub use invisible::{REVEALED, has_more_unseen_than, revealed, uncoloured, visible};

use crate::domain::{Refusal, limits};

/// The characters that mean something in Markdown wherever they stand.
const MARKDOWN_MARKS: &str = "\\`*_[]<>|#&~";

/// Trims, unifies line ends, and keeps what is `visible`.
pub fn clean(text: &str) -> String {
    visible(&text.replace("\r\n", "\n").replace('\r', "\n"))
        .trim()
        .to_owned()
}

/// Cleaned and masked.
pub fn safe(text: &str) -> String {
    mask(&clean(text))
}

/// Equal but for letter case.
pub fn same(a: &str, b: &str) -> bool {
    a.to_lowercase() == b.to_lowercase()
}

/// For comparing keys, whatever their letter case and whether words are joined by spaces, `-` or
/// `_`.
pub fn slug(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_")
}

/// The words that are written like an environment variable, such as `JIRA_TOKEN` or `PGPASSWORD`.
pub fn variable_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| {
        word.starts_with(|c: char| c.is_ascii_uppercase())
            && (word.contains('_') || names_a_secret(&word[1..]))
            && !word.contains(char::is_lowercase)
    })
}

/// Whether the name of an environment variable says that its value is secret.
pub fn names_a_secret(name: &str) -> bool {
    let endings = ["PASSWORD", "TOKEN", "KEY", "SECRET"];
    endings.iter().any(|ending| name.ends_with(ending))
}

pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}

/// At most `limit` characters, ending in `…` if some were dropped.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// At most `limit` characters: the start and the end, with `…` for what was dropped between them.
pub fn excerpt(text: &str, limit: usize) -> String {
    let count = text.chars().count();
    if count <= limit {
        return text.to_owned();
    }
    let end = limit / 3;
    let kept: String = text.chars().skip(count - end).collect();
    shorten(text, limit - end) + &kept
}

/// Shortens a text to at most `limit` UTF-16 units, in which the platforms may count.
pub fn clip(text: &str, limit: usize) -> String {
    (1..=limit)
        .rev()
        .map(|length| shorten(text, length))
        .find(|short| short.encode_utf16().count() <= limit)
        .unwrap_or_default()
}

/// The last `limit` characters at most, after `…` if some were dropped.
pub fn ending(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let kept: String = text.chars().skip(length + 1 - limit).collect();
    format!("…{}", kept.trim_start())
}

/// Has Markdown show the text as it is. Also keeps a line such as `1. SQLite` from starting a list.
pub fn escape_markdown(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &line[..line.len() - rest.len()];
        let list_marks = if digits.is_empty() {
            ['-', '+']
        } else {
            ['.', ')']
        };
        escaped.push_str(digits);
        if rest.starts_with(list_marks) {
            escaped.push('\\');
        }
        for character in rest.chars() {
            if MARKDOWN_MARKS.contains(character) {
                escaped.push('\\');
            }
            escaped.push(character);
        }
    }
    escaped
}

/// Refuses text of more than `limit` characters.
pub fn within(field: &str, text: &str, limit: usize) -> Result<(), Refusal> {
    let length = text.chars().count();
    if length > limit {
        let problem = format!("{length} characters is over the limit of {limit}");
        return Err(Refusal::invalid(field, problem));
    }
    Ok(())
}

/// Cleans text that must be kept as it is or not at all, such as an answer or a key.
pub fn exact(field: &str, text: &str, limit: usize) -> Result<String, Refusal> {
    let text = clean(text);
    within(field, &text, limit)?;
    if text.is_empty() {
        return Err(Refusal::invalid(field, "must not be empty"));
    }
    if mask(&text) != text {
        let problem = "this looks like a credential, so it was not stored; \
                       say where the secret is kept instead";
        return Err(Refusal::invalid(field, problem));
    }
    Ok(text)
}

/// As `exact`, for a name such as a project's, which is also put on one line.
pub fn name(field: &str, text: &str) -> Result<String, Refusal> {
    exact(field, &one_line(text), limits::NAME)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cleaning_drops_what_a_terminal_would_obey() {
        assert_eq!(
            clean(" \x1b[31mred\x1b[0m\r\nnext\x07\u{202e}\0 "),
            "red\nnext"
        );
    }

    #[test]
    fn shortening_counts_characters_and_the_ellipsis() {
        let cases = [
            ("at the limit", "abcde", "abcde"),
            ("over it", "abcdef", "abcd…"),
            ("a space at the cut", "abc def", "abc…"),
            ("wide characters", "日本語日本語", "日本語日…"),
        ];
        for (name, text, expected) in cases {
            assert_eq!(shorten(text, 5), expected, "{name}");
        }
    }

    #[test]
    fn markdown_is_escaped_where_it_would_take_effect() {
        let cases = [
            ("emphasis", "*a* _b_", r"\*a\* \_b\_"),
            ("a link", "[a](b)", r"\[a\](b)"),
            ("a numbered list", "12. SQLite", r"12\. SQLite"),
            ("a list on a later line", "a\n- b", "a\n\\- b"),
            ("a dash or a stop elsewhere", "2 - a. b", "2 - a. b"),
        ];
        for (name, text, expected) in cases {
            assert_eq!(escape_markdown(text), expected, "{name}");
        }
    }

    #[test]
    fn exact_text_is_kept_whole_or_refused() {
        let cases = [
            ("trimmed", " a b\n", Ok("a b")),
            ("empty", " \x07 ", Err("must not be empty")),
            (
                "too long",
                "this is over twenty characters",
                Err("over the limit of 20"),
            ),
            (
                "a credential",
                "token=abcdefg123",
                Err("looks like a credential"),
            ),
        ];
        for (name, text, expected) in cases {
            match (exact("field", text, 20), expected) {
                (Ok(kept), Ok(expected)) => assert_eq!(kept, expected, "{name}"),
                (Err(refusal), Err(reason)) => {
                    assert!(refusal.to_string().contains(reason), "{name}")
                }
                (result, _) => panic!("{name}: {result:?}"),
            }
        }
    }
}
