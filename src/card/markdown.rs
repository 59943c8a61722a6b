//! A request's Markdown as spans. Whatever has no span of its own, HTML included, stays text.

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};
use url::Url;

use super::{Span, plain};

const LONGEST_LINK: usize = 500;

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
    TextMergeStream::new(Parser::new(markdown)).for_each(|event| writer.event(event));
    if writer.spans.is_empty() { vec![plain(markdown)] } else { writer.spans }
}

impl Writer {
    fn event(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) if self.in_listing => self.push(Span::Listing(text.trim_end().to_owned())),
            // A label is never a link itself, or it could pose as the address.
            Event::Text(text) if !self.links.is_empty() => self.push(plain(&*text)),
            Event::Text(text) => self.prose(&text),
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
                self.links.push((dest_url.into_string(), self.spans.len()))
            }
            Tag::List(first) => {
                self.gap(1);
                self.lists.push(first);
            }
            Tag::Item => {
                self.gap(1);
                let indent = "    ".repeat(self.lists.len().saturating_sub(1));
                let number =
                    self.lists.last_mut().and_then(|list| list.as_mut()).map(|next| std::mem::replace(next, *next + 1));
                self.push(plain(number.map_or(format!("{indent}• "), |number| format!("{indent}{number}) "))));
                self.at_item_start = true;
            }
            other => {
                self.gap(if self.lists.is_empty() { 2 } else { 1 });
                self.bold += u32::from(matches!(other, Tag::Heading { .. }));
                self.in_listing = matches!(other, Tag::CodeBlock(_));
            }
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Strong | TagEnd::Heading(_) => self.bold -= 1,
            TagEnd::Emphasis => self.italic -= 1,
            TagEnd::CodeBlock => self.in_listing = false,
            TagEnd::List(_) => drop(self.lists.pop()),
            TagEnd::Link | TagEnd::Image => {
                let (address, label_from) = self.links.pop().unwrap_or_default();
                if self.spans[label_from..].last() == Some(&plain(&address)) {
                    self.spans.pop();
                    self.push(link(&address));
                } else {
                    [plain(" ("), link(&address), plain(")")].into_iter().for_each(|span| self.push(span));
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
                    self.push(style(std::mem::replace(&mut run, word[address.len()..].to_owned())));
                    self.push(found);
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
            self.spans.push(plain("\n".repeat(std::mem::take(&mut self.breaks))));
        }
        self.at_item_start = false;
        self.spans.push(span);
    }
}

/// A link if the address is a web address that shows its real host, and otherwise text.
fn link(address: &str) -> Span {
    let honest = (address.starts_with("https://") || address.starts_with("http://"))
        && address.len() <= LONGEST_LINK
        && address.bytes().all(|byte| byte.is_ascii_graphic() && !b"<>|\\`".contains(&byte))
        && Url::parse(address).is_ok_and(|url| url.username().is_empty() && url.password().is_none());
    if honest { Span::Link(address.to_owned()) } else { plain(address) }
}
