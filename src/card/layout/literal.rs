//! Text that has to be shown as it was typed, with whatever is code in fixed width.

use std::sync::LazyLock;

use regex::Regex;

use super::model::{Span, plain};

const FENCE: &str = "```";
/// A fence is left out only if nothing but one of these follows it, so that it can hide no word.
const LANGUAGES: [&str; 16] = [
    "", "sh", "bash", "shell", "console", "text", "diff", "json", "yaml", "toml", "hcl", "sql",
    "python", "js", "ts", "rust",
];
/// Prose has none of these.
static SIGN_OF_CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[`{=\t\\]|\$\(|&&|<<| [|<>] | -[-a-zA-Z]|  |\./|/\*")
        .expect("the pattern is constant")
});

pub fn spans(text: &str) -> Vec<Span> {
    let is_fence = |line: &&str| {
        line.strip_prefix(FENCE)
            .is_some_and(|language| LANGUAGES.contains(&language))
    };
    let lines: Vec<&str> = text.split('\n').collect();
    let stretches: Vec<&[&str]> = lines.split(is_fence).collect();
    // An odd number of fences makes no blocks. Amid code, a fence is code too.
    let mut unfenced = stretches.iter().step_by(2).copied().flatten();
    if stretches.len().is_multiple_of(2) || unfenced.any(|line| SIGN_OF_CODE.is_match(line)) {
        return vec![Span::Listing(text.to_owned())];
    }
    let mut spans = Vec::new();
    for (index, stretch) in stretches.into_iter().enumerate() {
        let stretch = stretch.join("\n");
        let is_fenced = index % 2 == 1;
        if stretch.trim().is_empty() {
            continue;
        }
        if !spans.is_empty() {
            spans.push(plain("\n"));
        }
        if is_fenced {
            spans.push(Span::Listing(stretch));
        } else {
            spans.push(plain(stretch));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_is_a_listing_and_prose_is_not() {
        let listing = |text: &str| Span::Listing(text.to_owned());
        assert_eq!(spans("All tests *pass*."), [plain("All tests *pass*.")]);
        for code in [
            "echo built `date`",
            "```reboot\nls\n```",
            "  + create",
            "rm -rf build",
            "cat <<EOF\n```sh\nmake\n```\nEOF",
        ] {
            assert_eq!(spans(code), [listing(code)]);
        }
        assert_eq!(
            spans("It runs:\n```sh\nmake\n```"),
            [plain("It runs:"), plain("\n"), listing("make")]
        );
    }
}
