//! A card as a Markdown document, or as text for a terminal. Neither has buttons.

use chrono_tz::Tz;

use super::model::{Card, Role, Span};
use crate::domain::text::escape_markdown;

pub fn text(card: &Card, zone: Tz) -> String {
    join(card, |role, _, spans| {
        let text: String = spans.iter().map(|span| literal(span, zone)).collect();
        if role == Role::Body {
            format!("- {}\n", text.trim().replace('\n', "\n  "))
        } else {
            format!("\n{}\n", text.trim())
        }
    })
}

pub fn markdown(card: &Card, zone: Tz) -> String {
    join(card, |role, index, spans| {
        let marked = |span: &Span| match span {
            Span::Bold(text) if role == Role::Body && !text.trim().is_empty() => {
                format!("**{}**", escape_markdown(text.trim()))
            }
            Span::Jump { label, address } => format!("[{}](<{address}>)", escape_markdown(label)),
            other => escape_markdown(&literal(other, zone)),
        };
        let text: String = spans.iter().map(marked).collect();
        match role {
            Role::Title => format!(
                "\n{} {}\n\n",
                if index == 0 { "#" } else { "##" },
                text.trim().replace('\n', " ")
            ),
            Role::Body => format!("- {}\n", text.trim().replace('\n', "\\\n  ")),
            Role::SmallPrint => format!("\n{}\n", text.trim()),
        }
    })
}

fn join(card: &Card, write: impl Fn(Role, usize, &[Span]) -> String) -> String {
    let blocks = card
        .blocks
        .iter()
        .filter(|block| !block.spans.is_empty())
        .enumerate();
    let whole: String = blocks
        .map(|(index, block)| write(block.role, index, &block.spans))
        .collect();
    whole.trim_start().replace("\n\n\n", "\n\n")
}

fn literal(span: &Span, zone: Tz) -> String {
    match span {
        Span::Text(text)
        | Span::Bold(text)
        | Span::Italic(text)
        | Span::Code(text)
        | Span::Listing(text)
        | Span::Link(text) => text.clone(),
        Span::Jump { label, .. } => label.clone(),
        Span::Mention(..) | Span::Channel(_) => span.with_id(),
        Span::Time(time) => time
            .with_timezone(&zone)
            .format("%a %-d %b %Y %H:%M %Z")
            .to_string(),
    }
}
