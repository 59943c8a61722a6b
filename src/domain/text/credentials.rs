//! Recognising and masking credentials in text.

use std::sync::LazyLock;

use regex::{Captures, Regex};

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
    let masked = ASSIGNMENT.replace_all(&masked, |found: &Captures| {
        let name = &found[1];
        let value = &found[2];
        // A secret has a digit in it, whereas "token: rotation" is prose.
        if value.contains(|c: char| c.is_ascii_digit()) {
            format!("{name}{MASK}")
        } else {
            format!("{name}{value}")
        }
    });
    masked.into_owned()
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
}
