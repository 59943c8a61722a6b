//! mrkdwn, which small print is written in, and in which Slack hands on what people type.

use crate::{
    card::Span,
    domain::{Platform, Principal, Timestamp},
};

const MARKS: [char; 3] = ['*', '_', '~'];

pub const DATE_FORMAT: &str = "{date_short_pretty} at {time}";

/// For a client that cannot show the reader's own time.
pub fn date_fallback(time: Timestamp) -> String {
    time.format("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn drawn(spans: &[Span]) -> String {
    let mut out = String::new();
    for span in spans {
        write(span, &mut out);
    }
    out
}

fn write(span: &Span, out: &mut String) {
    match span {
        Span::Text(text) => literal(text, out),
        Span::Bold(text) => styled('*', text, out),
        Span::Italic(text) => styled('_', text, out),
        Span::Code(text) => styled('`', text, out),
        Span::Listing(text) => {
            out.push_str("```\n");
            escape(&text.replace("```", "`\u{200b}`\u{200b}`"), out);
            out.push_str("\n```");
        }
        Span::Link(address) => {
            out.push('<');
            escape(address, out);
            out.push('>');
        }
        Span::Jump { label, address } => {
            out.push('<');
            escape(&format!("{address}|{label}"), out);
            out.push('>');
        }
        Span::Mention(principal, _) if principal.platform == Platform::Slack => {
            out.push_str(&mention(principal))
        }
        Span::Channel(channel) if channel.platform == Platform::Slack => {
            out.push_str(&format!("<#{}>", channel.id))
        }
        Span::Mention(..) | Span::Channel(_) => literal(&span.as_foreign(), out),
        Span::Time(time) => {
            let fallback = date_fallback(*time);
            out.push_str(&format!(
                "<!date^{}^{DATE_FORMAT}|{fallback}>",
                time.timestamp()
            ));
        }
    }
}

pub fn mention(Principal { id, is_group, .. }: &Principal) -> String {
    if *is_group {
        format!("<!subteam^{id}>")
    } else {
        format!("<@{id}>")
    }
}

/// What a person typed after the slash command, with people and channels written as in the API.
pub fn read(text: &str) -> String {
    let mut pieces = text.split('<');
    let mut typed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let Some((token, after)) = piece.split_once('>') else {
            typed += &format!("<{piece}");
            continue;
        };
        let (address, label) = token.split_once('|').unwrap_or((token, token));
        match address
            .strip_prefix(['@', '#'])
            .or(address.strip_prefix("!subteam^"))
        {
            Some(id) => typed += &format!("slack:{id}"),
            // Slack makes a link of a bare host or an e-mail address by itself.
            None if address.ends_with(label) => typed += label,
            None => typed += &format!("{label} ({address})"),
        }
        typed += after;
    }
    typed
        .replace("&lt;", "<")
        .replace("&gt;", ">")
        .replace("&amp;", "&")
}

/// With these three escaped and `verbatim` set, text cannot mention anyone or carry a link.
pub fn escape(text: &str, out: &mut String) {
    let mut rest = text;
    while let Some(at) = rest
        .bytes()
        .position(|byte| matches!(byte, b'&' | b'<' | b'>'))
    {
        let entity = match rest.as_bytes()[at] {
            b'&' => "&amp;",
            b'<' => "&lt;",
            _ => "&gt;",
        };
        out.extend([&rest[..at], entity]);
        rest = &rest[at + 1..];
    }
    out.push_str(rest);
}

/// mrkdwn has no escape for its marks, and would show `__init__.py` without them. A word that could
/// open or close a style is set as code, where marks are kept.
fn literal(text: &str, out: &mut String) {
    let paired: Vec<char> = MARKS
        .into_iter()
        .filter(|&mark| text.matches(mark).count() > 1)
        .collect();
    if paired.is_empty() || text.contains('`') {
        return escape(text, out);
    }
    for piece in text.split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let mut parts = word.split(paired.as_slice());
        let is_inside_a_word = |part: &str| {
            part.starts_with(char::is_alphanumeric) && part.ends_with(char::is_alphanumeric)
        };
        if word.len() > 1 && word.contains(paired.as_slice()) && !parts.all(is_inside_a_word) {
            styled('`', piece, out);
        } else {
            escape(piece, out);
        }
    }
}

/// A style holds only within a line, with no space inside its marks, and no mark of its own kind.
fn styled(mark: char, text: &str, out: &mut String) {
    if text.contains(mark) {
        return literal(text, out);
    }
    for line in text.split_inclusive('\n') {
        let rest = line.trim_start();
        let core = line.trim();
        out.push_str(&line[..line.len() - rest.len()]);
        if !core.is_empty() {
            out.push(mark);
            if mark == '`' {
                escape(core, out)
            } else {
                literal(core, out)
            }
            out.push(mark);
        }
        out.push_str(&rest[core.len()..]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(span: Span) -> String {
        super::drawn(&[span])
    }

    #[test]
    fn marks_in_text_survive() {
        assert_eq!(
            drawn(Span::Text("keep __init__.py and max_open_files".into())),
            "keep `__init__.py` and max_open_files"
        );
        assert_eq!(
            drawn(Span::Bold("rm *.tmp *.log".into())),
            "rm `*.tmp` `*.log`"
        );
        assert_eq!(
            drawn(Span::Bold(" a <b>\nc ".into())),
            " *a &lt;b&gt;*\n*c* "
        );
    }
}
