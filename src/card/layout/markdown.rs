//! A request's Markdown as spans. Whatever has no span of its own, HTML included, stays text.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd, TextMergeWithOffset};
use url::Url;

use super::model::{Span, plain};
use crate::domain::text;

const LONGEST_LINK: usize = 500;
const LONGEST_LANGUAGE: usize = "typescript".len();
const DEEPEST_INDENT: usize = 4;

#[derive(Default)]
struct Writer {
    spans: Vec<Span>,
    bold: u32,
    italic: u32,
    in_listing: bool,
    /// For each open list, its next number.
    lists: Vec<Option<u64>>,
    /// For each open link, its address and where its label began.
    links: Vec<(String, usize)>,
    /// Line breaks owed before the next text.
    breaks: usize,
    at_item_start: bool,
}

pub fn spans(markdown: &str) -> Vec<Span> {
    let mut writer = Writer::default();
    for (event, range) in TextMergeWithOffset::new(Parser::new(markdown).into_offset_iter()) {
        let marks = match event {
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => 1,
            Event::Start(Tag::Strong) | Event::End(TagEnd::Strong) => 2,
            _ => 0,
        };
        if marks > 0 && !is_meant_as_style(markdown, &range) {
            writer.push(plain(&markdown[range][..marks]));
        } else {
            writer.event(event);
        }
    }
    // Neighbouring texts are joined, so that an adapter sees each word in one piece.
    writer.spans.dedup_by(|next, last| match (last, next) {
        (Span::Text(last), Span::Text(next)) => {
            last.push_str(next);
            true
        }
        _ => false,
    });
    if writer.spans.is_empty() {
        vec![plain(markdown)]
    } else {
        writer.spans
    }
}

/// Whether `spans` draws every word. Markdown can hold text that is never drawn, such as a link's title.
pub fn draws_every_word(markdown: &str) -> bool {
    let mut parser = Parser::new(markdown);
    let hides_words = |event: Event| match event {
        Event::Start(Tag::Link { title, .. } | Tag::Image { title, .. }) => !title.is_empty(),
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => {
            language.len() > LONGEST_LANGUAGE
        }
        _ => false,
    };
    parser.reference_definitions().iter().next().is_none() && !parser.any(hides_words)
}

/// Markdown sees emphasis in `build/*.o src/*.o` and in `__init__`. A reader must see those as they were typed.
fn is_meant_as_style(markdown: &str, range: &Range<usize>) -> bool {
    let before = markdown[..range.start].trim_end_matches(['*', '_', '(', '[', '"', '“']);
    let after =
        markdown[range.end..].trim_start_matches(|c: char| c.is_ascii_punctuation() || c == '”');
    let is_in_a_word = |edge: Option<char>| edge.is_some_and(|c| c.is_ascii_graphic());
    !is_in_a_word(before.chars().next_back())
        && !is_in_a_word(after.chars().next())
        && !markdown[range.clone()].starts_with("__")
}

/// Entities and escapes can spell out what was kept out of the stored text.
fn decoded(text: &str) -> String {
    text::mask(&text::visible(text))
}

impl Writer {
    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if self.in_listing => {
                self.push(Span::Listing(text.trim_end().to_owned()))
            }
            // A label is never a link itself, or it could pose as the address.
            Event::Text(text) if !self.links.is_empty() => self.push(plain(decoded(&text))),
            Event::Text(text) => self.prose(&decoded(&text)),
            Event::Code(code) => self.push(Span::Code(code.into_string())),
            Event::Html(text) | Event::InlineHtml(text) => self.push(plain(&*text)),
            Event::SoftBreak | Event::HardBreak => self.gap(1),
            _ => self.gap(2),
        }
    }

    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::Strong => self.bold += 1,
            Tag::Emphasis => self.italic += 1,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.links.push((decoded(&dest_url), self.spans.len()))
            }
            Tag::List(first) => {
                self.gap(1);
                self.lists.push(first);
            }
            Tag::Item => {
                self.gap(1);
                let indent = "    ".repeat(self.lists.len().saturating_sub(1).min(DEEPEST_INDENT));
                let mut bullet = "•".to_owned();
                if let Some(Some(next)) = self.lists.last_mut() {
                    bullet = format!("{next})");
                    *next += 1;
                }
                self.push(plain(format!("{indent}{bullet} ")));
                self.at_item_start = true;
            }
            other => {
                self.gap(if self.lists.is_empty() { 2 } else { 1 });
                if matches!(other, Tag::Heading { .. }) {
                    self.bold += 1;
                }
                self.in_listing = matches!(other, Tag::CodeBlock(_));
            }
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Heading(_) => self.bold -= 1,
            TagEnd::Emphasis => self.italic -= 1,
            TagEnd::CodeBlock => self.in_listing = false,
            TagEnd::List(_) => {
                self.lists.pop();
            }
            TagEnd::Link | TagEnd::Image => {
                let (address, label_from) = self.links.pop().unwrap_or_default();
                if self.spans[label_from..].last() == Some(&plain(&address)) {
                    self.spans.pop();
                    self.push(link(&address));
                } else {
                    self.push(plain(" ("));
                    self.push(link(&address));
                    self.push(plain(")"));
                }
            }
            _ => {}
        }
    }

    /// Text in the current style, with its bare addresses as links.
    fn prose(&mut self, text: &str) {
        let style = if self.bold > 0 {
            Span::Bold
        } else if self.italic > 0 {
            Span::Italic
        } else {
            Span::Text
        };
        let mut run = String::new();
        for word in text.split_inclusive(' ') {
            let address = word.trim_end_matches([' ', '.', ',', ';', ':', ')', '!', '?']);
            match link(address) {
                found @ Span::Link(_) => {
                    self.push(style(run));
                    self.push(found);
                    run = word[address.len()..].to_owned();
                }
                _ => run += word,
            }
        }
        self.push(style(run));
    }

    fn gap(&mut self, breaks: usize) {
        if !self.spans.is_empty() && !self.at_item_start {
            self.breaks = self.breaks.max(breaks);
        }
    }

    fn push(&mut self, span: Span) {
        if self.breaks > 0 {
            self.spans
                .push(plain("\n".repeat(std::mem::take(&mut self.breaks))));
        }
        self.at_item_start = false;
        self.spans.push(span);
    }
}

/// A link if the address is a web address that shows its real host, and otherwise text.
pub fn link(address: &str) -> Span {
    let is_honest = (address.starts_with("https://") || address.starts_with("http://"))
        && address.len() <= LONGEST_LINK
        && address
            .bytes()
            .all(|byte| byte.is_ascii_graphic() && !b"<>|\\`".contains(&byte))
        && Url::parse(address)
            .is_ok_and(|url| url.username().is_empty() && url.password().is_none());
    if is_honest {
        Span::Link(address.to_owned())
    } else {
        plain(address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_inside_words_and_paths_are_kept() {
        for text in [
            "rm build/*.o src/*.o",
            "cost 2*3*4",
            "Edit __init__.py",
            "the __init__ method",
        ] {
            assert_eq!(spans(text), [plain(text)]);
        }
        assert_eq!(
            spans("(**sure**)."),
            [plain("("), Span::Bold("sure".into()), plain(").")]
        );
    }

    #[test]
    fn entities_cannot_spell_a_credential_or_turn_text_around() {
        assert_eq!(
            spans(&format!("&#x202e;ghp&#95;{}", "a1B2".repeat(9))),
            [plain("[masked]")]
        );
    }

    #[test]
    fn deep_lists_grow_with_their_length() {
        assert!(format!("{:?}", spans(&("- ".repeat(9_990) + "x"))).len() < 200_000);
    }
}
