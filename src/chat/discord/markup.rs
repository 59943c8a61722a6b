//! Spans as Discord's Markdown.

use crate::{
    card::Span,
    domain::{Platform, Principal},
};

const ZERO_WIDTH_SPACE: char = '\u{200b}';

pub fn drawn(spans: &[Span]) -> String {
    let mut out = String::new();
    for span in spans {
        write(span, &mut out);
    }
    out
}

fn write(span: &Span, out: &mut String) {
    match span {
        Span::Text(text) => escape(text, out),
        Span::Bold(text) => styled("**", text, out),
        Span::Italic(text) => styled("*", text, out),
        // Nothing is special in code but the backtick that would end it.
        Span::Code(text) if text.contains(['`', '\n']) || text.trim().is_empty() => {
            escape(text, out)
        }
        Span::Code(text) => out.push_str(&format!("`{}`", defused(text))),
        Span::Listing(text) => out.push_str(&format!("```\n{}\n```", unfenced(&defused(text)))),
        // The brackets keep it from being previewed.
        Span::Link(address) => out.push_str(&format!("<{address}>")),
        Span::Jump { label, address } => out.push_str(&format!("[{label}](<{address}>)")),
        Span::Mention(principal, _) if principal.platform == Platform::Discord => {
            out.push_str(&mention(principal))
        }
        Span::Channel(channel) if channel.platform == Platform::Discord => {
            out.push_str(&format!("<#{}>", channel.id))
        }
        Span::Mention(..) | Span::Channel(_) => escape(&span.as_foreign(), out),
        Span::Time(time) => out.push_str(&format!("<t:{}:f>", time.timestamp())),
    }
}

fn mention(Principal { id, is_group, .. }: &Principal) -> String {
    if *is_group {
        format!("<@&{id}>")
    } else {
        format!("<@{id}>")
    }
}

/// A stray backtick in a neighbouring text is escaped, but clients differ on where code then ends. So
/// even code holds nothing that would be live outside it.
fn defused(text: &str) -> String {
    if !text.contains("://") {
        return text.to_owned();
    }
    text.replace("](", &format!("]{ZERO_WIDTH_SPACE}("))
}

/// Only three backticks in a row end a listing, so only those get something invisible between them.
fn unfenced(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter == '`' && out.ends_with("``") {
            out.push(ZERO_WIDTH_SPACE);
        }
        out.push(letter);
    }
    out
}

/// `allowed_mentions` is what keeps a text from pinging. This keeps it from looking like a mention, a link
/// or a heading.
fn escape(text: &str, out: &mut String) {
    for (index, letter) in text.char_indices() {
        let rest = &text[index + letter.len_utf8()..];
        let starts_line = |marks: fn(char) -> bool| {
            out.trim_end_matches(marks)
                .trim_end_matches(' ')
                .chars()
                .next_back()
                .is_none_or(|c| c == '\n')
        };
        let is_special = match letter {
            '\\' | '*' | '_' | '~' | '|' | '`' | '[' | ']' | '<' => true,
            '>' | '#' | '-' => starts_line(|_| false),
            // Discord numbers a list by itself, and would show option 3 as 2 where 2 is left out.
            '.' => {
                rest.starts_with(' ')
                    && out.ends_with(|c: char| c.is_ascii_digit())
                    && starts_line(|c| c.is_ascii_digit())
            }
            // An address that is not a `Link` may hide its host.
            ':' => rest.starts_with("//"),
            _ => false,
        };
        if is_special {
            out.push('\\');
        }
        out.push(letter);
        if letter == '@' && (rest.starts_with("everyone") || rest.starts_with("here")) {
            out.push(ZERO_WIDTH_SPACE);
        }
    }
}

/// A style takes no space inside its marks.
fn styled(marks: &str, text: &str, out: &mut String) {
    let rest = text.trim_start();
    let core = text.trim();
    out.push_str(&text[..text.len() - rest.len()]);
    if !core.is_empty() {
        out.push_str(marks);
        escape(core, out);
        out.push_str(marks);
    }
    out.push_str(&rest[core.len()..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_discord_would_act_on_is_escaped() {
        let mut out = String::new();
        escape("# D-12 > v1. a_b\n 3. [x](https://y)\n- z", &mut out);
        assert_eq!(
            out,
            "\\# D-12 > v1. a\\_b\n 3\\. \\[x\\](https\\://y)\n\\- z"
        );
    }
}
