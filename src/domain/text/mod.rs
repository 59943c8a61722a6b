//! What happens to text from pipelines and people before it is stored.

pub(super) mod calendar;
mod labels;
pub(super) mod period;
pub(super) mod words;

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

use crate::domain::Refusal;

const MASK: &str = "[masked]";

/// Shapes of credentials. Where a pattern has a group, only the group is the secret.
static CREDENTIAL: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)",
        r"(?-u:\b)(?:xox[a-z]|xapp)-[A-Za-z0-9-]{8,}",
        r"(?-u:\b)(?:(?:gh[pousr]|github\\?_pat|npm|whsec|yc)\\?_|glpat-|pypi-AgE|AIza)[A-Za-z0-9_+/=\\-]{20,}",
        r"(?-u:\b)(?:sk-(?:ant|proj|svcacct|or)-|[sr]k_(?:live|test)_)[A-Za-z0-9_-]{16,}",
        r"(?-u:\b)sk-[A-Za-z0-9]{20,}",
        r"(?-u:\b)(?:AKIA|ASIA)[A-Z0-9]{16}(?-u:\b)",
        r"(?-u:\b)eyJ[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_-]{8,}",
        r"(?-u:\b)[MNO][A-Za-z0-9_-]{23,27}\.[A-Za-z0-9_-]{6}\.[A-Za-z0-9_-]{27,}",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9_/-]{16,})",
        r"://[^ \t\n/:@]*:([^ \t\n/@$<{\[][^ \t\n/@]*)@",
        r"(?i-u:\bbearer) +([A-Za-z0-9_.~+/=-]{20,})",
    ];
    Regex::new(&shapes.join("|")).expect("the patterns are constant")
});

/// A value given to a name that says it is secret.
static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let name = r"(?i-u:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)";
    Regex::new(&format!(
        r#"({name}["']? *[=:] *["']?)([^ \t\n"'`$<{{\[][^ \t\n"'`,;]{{7,}})"#
    ))
    .expect("the pattern is constant")
});

/// Colour codes from pasted logs, control characters, and the marks that reorder text on screen.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\u{202a}-\u{202e}\u{2066}-\u{2069}\u{feff}]")
        .expect("the pattern is constant")
});

/// Replaces whatever looks like a credential.
pub fn mask(text: &str) -> String {
    let masked = CREDENTIAL.replace_all(text, |found: &Captures| {
        let whole = found.get_match();
        let secret = found.iter().skip(1).flatten().next().unwrap_or(whole);
        format!(
            "{}{MASK}{}",
            &text[whole.start()..secret.start()],
            &text[secret.end()..whole.end()]
        )
    });
    // "token: rotation" is prose. A secret has a digit in it.
    let value = |found: &Captures| {
        if found[2].contains(|c: char| c.is_ascii_digit()) {
            MASK
        } else {
            &found[2]
        }
        .to_owned()
    };
    ASSIGNMENT
        .replace_all(&masked, |found: &Captures| {
            found[1].to_owned() + &value(found)
        })
        .into_owned()
}

/// Drops the characters that would act on a terminal or a screen.
pub fn visible(text: &str) -> Cow<'_, str> {
    INVISIBLE.replace_all(text, "")
}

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

/// For comparing keys, whatever their letter case and whether words are joined by spaces, `-` or `_`.
pub fn slug(text: &str) -> String {
    text.trim().to_lowercase().replace([' ', '-'], "_")
}

pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// At most `limit` characters, ending in `…` if some were dropped.
pub fn shorten(text: &str, limit: usize) -> String {
    if text.chars().count() <= limit {
        return text.to_owned();
    }
    text.chars()
        .take(limit.saturating_sub(1))
        .collect::<String>()
        .trim_end()
        .to_owned()
        + "…"
}

/// Has Markdown show the text as it is. Also keeps a line such as `1. SQLite` from starting a list of its own.
pub fn escape_markdown(text: &str) -> String {
    let line = |line: &str| {
        let (digits, rest) = line.split_at(
            line.find(|c: char| !c.is_ascii_digit())
                .unwrap_or(line.len()),
        );
        let opens_list = rest.starts_with(if digits.is_empty() {
            ['-', '+']
        } else {
            ['.', ')']
        });
        let rest: String = rest
            .chars()
            .flat_map(|c| {
                "\\`*_[]<>|#&~"
                    .contains(c)
                    .then_some('\\')
                    .into_iter()
                    .chain([c])
            })
            .collect();
        format!("{digits}{}{rest}", if opens_list { "\\" } else { "" })
    };
    text.split_inclusive('\n').map(line).collect()
}

pub fn within(field: &str, text: &str, limit: usize) -> Result<(), Refusal> {
    match text.chars().count() {
        length if length > limit => Err(Refusal::invalid(
            field,
            format!("{length} characters is over the limit of {limit}"),
        )),
        _ => Ok(()),
    }
}

/// Cleans text that must be kept as it is or not at all, such as an answer or a key.
pub fn exact(field: &str, text: &str, limit: usize) -> Result<String, Refusal> {
    let text = clean(text);
    within(field, &text, limit)?;
    if text.is_empty() {
        return Err(Refusal::invalid(field, "must not be empty"));
    }
    if mask(&text) != text {
        let problem = "this looks like a credential, so it was not stored; say where the secret is kept instead";
        return Err(Refusal::invalid(field, problem));
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_and_their_surroundings_kept() {
        let body = "a1B2".repeat(9);
        for prefix in [
            "xoxb-",
            "xapp-1-",
            "ghp_",
            "github_pat_",
            "sk-",
            "sk-ant-",
            "sk_live_",
            "whsec_",
            "yc_ask_",
        ] {
            assert_eq!(
                mask(&format!("use {prefix}{body} now")),
                "use [masked] now",
                "{prefix}"
            );
        }
        assert_eq!(mask(&format!("id AKIA{}.", "A1".repeat(8))), "id [masked].");
        assert_eq!(
            mask("JWT_SECRET=\"-----BEGIN PRIVATE KEY-----\nAAAA"),
            "JWT_SECRET=\"[masked]"
        );
        assert_eq!(
            mask(&format!("SECRET_KEY={body} ghp\\_{body}")),
            "SECRET_KEY=[masked] [masked]"
        );
        assert_eq!(
            mask("postgres://app:hunter2@db/shop"),
            "postgres://app:[masked]@db/shop"
        );
        assert_eq!(
            mask("DB_PASSWORD=\"correct-h0rse\" make"),
            "DB_PASSWORD=\"[masked]\" make"
        );
        assert_eq!(
            mask(&format!("Authorization: Bearer {body}")),
            "Authorization: Bearer [masked]"
        );
        assert_eq!(
            mask("a -----BEGIN RSA PRIVATE KEY-----\nAAAA\n-----END RSA PRIVATE KEY----- b"),
            "a [masked] b"
        );
    }

    #[test]
    fn talk_about_credentials_is_left_alone() {
        for text in [
            "Refresh token: rotation is required",
            "Set API_KEY=$OPENAI_KEY_2 first",
            "postgres://app:${PASSWORD}@db:5432/shop",
            "https://example.com:8443/a@b",
            "commit 4f2a91c07b1d4e5f6a7b8c9d0e1f2a3b4c5d6e7f in task-scheduler-for-nightly-builds",
            "use sk-learn-compatible-estimators-only",
        ] {
            assert_eq!(mask(text), text);
        }
    }

    #[test]
    fn cleaning_drops_what_a_terminal_would_obey() {
        assert_eq!(
            clean(" \x1b[31mred\x1b[0m\r\nnext\x07\u{202e}\0 "),
            "red\nnext"
        );
    }
}
