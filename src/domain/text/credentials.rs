//! Recognising and masking credentials in text.
//!
//! People approve commands with masks in them. So a mask covers a part of one word, and never a
//! character that means something to a shell.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use leakguard::{Kind, Redactor};
use regex::Regex;

pub const MASK: &str = "[masked]";

/// What follows one of these may be another command, an expansion or a file, so a secret ends there.
const ENDS_A_SECRET: &str = ";&|<>`(){}[]\\'\"";
/// These stay visible, and the secret goes on after them. After `$` it does so only in single quotes.
const WITHIN_A_SECRET: [char; 5] = ['*', '?', '!', '#', '$'];
/// No token of a known vendor is shorter.
const SHORTEST_TOKEN: usize = 15;
/// A full line of a private key has 64 characters or more.
const KEY_LINE: usize = 40;

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constant")
}

static VENDORS: LazyLock<Redactor> = LazyLock::new(|| {
    Redactor::only(&[
        Kind::AwsAccessKey,
        Kind::DiscordToken,
        Kind::GitHubToken,
        Kind::GoogleApiKey,
        Kind::Jwt,
        Kind::OpenAiKey,
        Kind::SlackToken,
        Kind::StripeKey,
        Kind::TelegramToken,
    ])
});

/// The credentials that `leakguard` lacks, or of which it would take more than the secret. The one
/// group that matches is the secret.
static OTHERS: LazyLock<Regex> = LazyLock::new(|| {
    let shapes = [
        r"(?-u:\b)((?:xox[a-z]|xapp)-[A-Za-z0-9-]{8,})",
        r"(?-u:\b)((?:(?:gh[pousr]|whsec|yc)_|glpat-|pypi-AgE|AIza)[A-Za-z0-9_+/=-]{20,})",
        r"(?-u:\b)((?:npm|hf)_[A-Za-z0-9]{30,}|SG\.[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,})",
        // As Markdown writes them.
        r"(?-u:\b)(?:gh[pousr]|pat|npm|whsec|ask|answer|admin)\\_([A-Za-z0-9+/=-]{20,})",
        r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/([A-Za-z0-9_/-]{16,})",
        r"://[^ \t\n/:@]*:([^ \t\n/@]+)@",
        r"(?i-u:\bbearer|\bauthorization: *(?:basic|token)) +([A-Za-z0-9_+][A-Za-z0-9_.~+/=-]{19,})",
    ];
    pattern(&shapes.join("|"))
});

/// A colour code or an escape such as `\n` ends in a letter, which would hide where a token begins.
static SEPARATOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\\[nrt]|\[[0-9;]*m"));

/// The ways in which a value is given to a name or a flag that says it is secret.
static ASSIGNMENTS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    let name = r"(?i-u:password|passwd|passphrase|secret|token|(?:api|access|account|secret|private)[_-]?key(?:_base)?)";
    // In `NAME= word` the value is empty, and the word is a command.
    let sign = r#"(?:\\?["'])?(?:=| +(?::?=|=>) *| *: *)"#;
    let plain = format!("{name}{sign}|--[a-z-]*{name} ");
    let changed_in_a_plan = format!(r#"{name}"? += [^ \n]+ -> "#);
    let short_flags = r#" (?:-u|--user) ["']?[A-Za-z0-9_.@-]+:|(?:mysql|mysqldump)(?: [!-~]+){0,6}? -p|(?:sshpass|login(?: -u [!-~]+)?) -p "#;
    let value = r#"(?<quote>\\?["'])?(?<value>[^ \t\r\n"'`,;]{8,})"#;
    [&plain, &changed_in_a_plan, short_flags]
        .map(|lead| pattern(&format!("(?<lead>{lead}){value}")))
});

/// The words of programming that have digits in them.
static TECHNICAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i-u:b(?:ase)?(?:32|58|64)|sha-?(?:1|256|384|512)|md5|utf-?(?:8|16)|(?:int|float|char|bytes|string|\b[uif])(?:8|16|32|64|128|255|256)|oauth2|x509|(?:ed|x)25519|uuid_?v?[47]|k8s)",
    )
});

/// Such as `config.db1.password` and `env.AUTH0_SECRET`.
static FIELD_OR_CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let constant = r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+";
    let name = format!(r"(?:(?:[A-Za-z_]{{2,}}[0-9]?)+|{constant})");
    pattern(&format!(
        r"^(?:{constant}|{name}(?:(?:\??\.|::){name})+)!?$"
    ))
});

static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?s:.*?))(?:-----END |$)")
});

/// An escaped line break, or a diff's `+`, is no part of the key's line.
static BASE64: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\\n|\n\+)?([A-Za-z0-9+/]+=*)"));

/// Replaces whatever looks like a credential.
pub fn mask(text: &str) -> String {
    masked(text).into_owned()
}

/// As `mask`, but a text with no credential is borrowed.
pub fn masked(text: &str) -> Cow<'_, str> {
    let mut secrets = Vec::new();
    let mut start = 0;
    for separator in SEPARATOR.find_iter(text) {
        secrets.extend(tokens(text, start..separator.start()));
        start = separator.end();
    }
    secrets.extend(tokens(text, start..text.len()));
    secrets.extend(assigned_values(text));
    secrets.extend(lines_of_keys(text));
    let mut hidden: Vec<Range<usize>> = secrets
        .into_iter()
        .flat_map(|secret| harmless_parts(text, secret))
        .collect();
    if hidden.is_empty() {
        return Cow::Borrowed(text);
    }
    hidden.sort_by_key(|part| part.start);
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for part in hidden {
        if part.start >= done {
            result += &text[done..part.start];
            result += MASK;
        }
        done = done.max(part.end);
    }
    result += &text[done..];
    Cow::Owned(result)
}

fn tokens(whole: &str, stretch: Range<usize>) -> Vec<Range<usize>> {
    let offset = stretch.start;
    let text = &whole[stretch];
    let mut found = Vec::new();
    if text.len() >= SHORTEST_TOKEN {
        for token in VENDORS.find(text) {
            // A name such as `sk-learn-compatible-estimators` has the shape of OpenAI's keys.
            let mut words = token.text(text).split('-');
            let is_a_name = words.all(|word| word.len() < SHORTEST_TOKEN);
            if token.kind != Kind::OpenAiKey || !is_a_name {
                found.push(offset + token.start..offset + token.end);
            }
        }
    }
    for token in OTHERS.captures_iter(text) {
        let groups = token.iter().skip(1).flatten();
        found.extend(groups.map(|secret| offset + secret.start()..offset + secret.end()));
    }
    found
}

fn assigned_values(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for assignment in ASSIGNMENTS.iter().flat_map(|form| form.captures_iter(text)) {
        let lead = assignment.name("lead").expect("it is not optional");
        let value = assignment.name("value").expect("it is not optional");
        let word = value.as_str();
        let is_a_variable = lead.as_str().ends_with('=')
            && !lead
                .as_str()
                .contains(|c: char| c == ' ' || c.is_lowercase());
        let is_code = assignment.name("quote").is_none() && !is_a_variable && is_code(word);
        // In `MODE=token: word`, the word is a command.
        let before =
            text[..lead.start()].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
        let is_a_command = before.ends_with('=') && lead.as_str().ends_with(' ');
        // A secret has a digit in it, whereas "token: rotation" is prose.
        let has_digit = TECHNICAL
            .replace_all(word, "")
            .contains(|c: char| c.is_ascii_digit());
        if !is_path(word)
            && !is_code
            && !is_a_command
            && !word.starts_with("--")
            && (has_digit || looks_random(word, 20))
        {
            found.push(value.range());
        }
    }
    found
}

fn is_path(word: &str) -> bool {
    // A key in Base64 may begin with a slash too.
    let is_base64 = word.len() >= KEY_LINE && !word.contains(['.', '_', '-']);
    (word.starts_with(['/', '.', '~']) && !is_base64)
        || word.contains("../")
        || word.contains("://")
}

/// Whether the word is a call, an index, a generic type, a field or a constant.
fn is_code(word: &str) -> bool {
    let (name, rest) = word.split_at(word.find(ends_a_secret).unwrap_or(word.len()));
    let is_name = name
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "_.:!?".contains(c));
    let is_called = is_name && rest.starts_with(['(', '[', '<', '{']);
    is_called || FIELD_OR_CONSTANT.is_match(name)
}

/// Names have few capitals, or nothing else. In random letters, about half are capitals.
fn looks_random(word: &str, shortest: usize) -> bool {
    let capitals = word.bytes().filter(u8::is_ascii_uppercase).count();
    let small = word.bytes().filter(u8::is_ascii_lowercase).count();
    word.len() >= shortest && capitals.min(small) * 4 >= word.len()
}

/// Anything else between a key's first and last line stays, as it could be a command.
fn lines_of_keys(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for key in PRIVATE_KEY.captures_iter(text) {
        let body = key.get(1).expect("it is not optional");
        for run in BASE64.captures_iter(body.as_str()) {
            let run = run.get(1).expect("it is not optional");
            let word = run.as_str();
            let is_full = word.len() >= KEY_LINE && word.contains(|c: char| c.is_ascii_uppercase());
            let is_last = word.ends_with('=') && word.len() % 4 == 0;
            if is_full || is_last || looks_random(word, 12) {
                found.push(body.start() + run.start()..body.start() + run.end());
            }
        }
    }
    found
}

fn ends_a_secret(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || letter == '⟨' || ENDS_A_SECRET.contains(letter)
}

/// The parts of a secret that can be hidden without hiding what a shell would do.
fn harmless_parts(text: &str, secret: Range<usize>) -> Vec<Range<usize>> {
    let mut start = secret.start;
    let is_quoted = text[..start].ends_with('\'') && !text[start..].starts_with('$');
    let mut words = text[secret].split(|c| ends_a_secret(c) || (c == '$' && !is_quoted));
    let word = words.next().unwrap_or_default();
    let mut parts = Vec::new();
    for part in word.split(WITHIN_A_SECRET) {
        if !part.is_empty() {
            parts.push(start..start + part.len());
        }
        start += part.len() + 1;
    }
    parts
}

#[cfg(test)]
mod tests;
