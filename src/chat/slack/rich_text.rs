//! Spans as `rich_text`, in which text is literal and needs no escaping.

use serde::Serialize;

use super::markup::{DATE_FORMAT, date_fallback};
use crate::{card::Span, domain::Platform};

#[derive(Serialize)]
#[serde(tag = "type")]
pub enum Part {
    #[serde(rename = "rich_text_section")]
    Section { elements: Vec<Element> },
    #[serde(rename = "rich_text_preformatted")]
    Preformatted { elements: [Element; 1] },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Element {
    Text {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        style: Option<Style>,
    },
    Link {
        url: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<String>,
    },
    User {
        user_id: String,
    },
    Usergroup {
        usergroup_id: String,
    },
    Channel {
        channel_id: String,
    },
    Date {
        timestamp: i64,
        format: &'static str,
        fallback: String,
    },
}

/// Written as `{"bold": true}`.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    Bold(bool),
    Italic(bool),
    Code(bool),
}

pub fn parts(spans: &[Span]) -> Vec<Part> {
    let mut parts = Vec::new();
    let is_listing = |span: &Span| matches!(span, Span::Listing(_));
    for run in spans.chunk_by(|one, next| !is_listing(one) && !is_listing(next)) {
        if is_listing(&run[0]) {
            parts.push(Part::Preformatted {
                elements: [element(&run[0])],
            });
            continue;
        }
        // A listing stands on lines of its own already.
        let elements = section(&crate::card::trimmed(run.to_vec()));
        if !elements.is_empty() {
            parts.push(Part::Section { elements });
        }
    }
    parts
}

/// Plain texts that follow each other become one.
fn section(spans: &[Span]) -> Vec<Element> {
    let mut elements = Vec::new();
    for span in spans {
        match (elements.last_mut(), element(span)) {
            (
                Some(Element::Text { text, style: None }),
                Element::Text {
                    text: more,
                    style: None,
                },
            ) => text.push_str(&more),
            (_, next) => elements.push(next),
        }
    }
    elements
}

pub fn element(span: &Span) -> Element {
    let styled = |text: &str, style| Element::Text {
        text: text.to_owned(),
        style,
    };
    match span {
        Span::Text(text) | Span::Listing(text) => styled(text, None),
        Span::Bold(text) => styled(text, Some(Style::Bold(true))),
        Span::Italic(text) => styled(text, Some(Style::Italic(true))),
        Span::Code(text) => styled(text, Some(Style::Code(true))),
        Span::Link(address) => Element::Link {
            url: address.clone(),
            text: None,
        },
        Span::Jump { label, address } => Element::Link {
            url: address.clone(),
            text: Some(label.clone()),
        },
        Span::Mention(who, _) if who.platform == Platform::Slack && who.is_group => {
            Element::Usergroup {
                usergroup_id: who.id.clone(),
            }
        }
        Span::Mention(who, _) if who.platform == Platform::Slack => Element::User {
            user_id: who.id.clone(),
        },
        Span::Channel(channel) if channel.platform == Platform::Slack => Element::Channel {
            channel_id: channel.id.clone(),
        },
        Span::Mention(..) | Span::Channel(_) => styled(&span.as_foreign(), None),
        Span::Time(time) => Element::Date {
            timestamp: time.timestamp(),
            format: DATE_FORMAT,
            fallback: date_fallback(*time),
        },
    }
}
