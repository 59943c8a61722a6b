//! Cards and forms as messages and modals. The limits are those of Discord's message and component references.

use serde::Serialize;
use serde_json::{Value, json};
use serenity::{
    builder::{
        CreateActionRow, CreateAllowedMentions, CreateButton, CreateEmbed, CreateEmbedFooter,
        CreateInputText, CreateModal,
    },
    model::application::{ButtonStyle, InputTextStyle},
};

use super::markup;
use crate::{
    card::{self, Budget, Button, Card, Field, Form, Input, Piece, Role, Span, Tone},
    domain::{Platform, Principal, text},
};

/// An embed's description holds 4,096. The rest is for what stands between the blocks.
const BUDGET: Budget = Budget {
    markup: markup::write,
    measure: units,
    per_block: 3_500,
    total: 3_900,
};
const BUTTONS_PER_ROW: usize = 5;
/// In characters, before escaping. With the mentions of 50 owners, it stays within `content`'s 2,000.
const SUMMARY: usize = 140;
/// Of the 2,000 that it holds.
const CONTENT: usize = 1_990;
const BUTTON_LABEL: usize = 80;
const MODAL_TITLE: usize = 45;
const PLACEHOLDER: usize = 100;
pub const SUGGESTION: usize = 100;

/// Discord counts code points, or perhaps UTF-16 units; these are safe either way.
fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

pub fn clip(text: &str, limit: usize) -> String {
    (1..=limit)
        .rev()
        .map(|length| text::shorten(text, length))
        .find(|short| units(short) <= limit)
        .unwrap_or_default()
}

fn value(built: impl Serialize) -> Value {
    serde_json::to_value(built).expect("serenity's builders are plain data")
}

/// A message that others see, and whether anything was cut. Discord does not remember `allowed_mentions`,
/// so an edit carries it too.
pub fn message(card: &Card, footer: Option<&str>) -> (Value, bool) {
    let pinged: Vec<&Principal> = card
        .ping
        .iter()
        .filter(|principal| principal.platform == Platform::Discord)
        .collect();
    let ids = |groups: bool| {
        pinged
            .iter()
            .filter(move |it| it.is_group == groups)
            .filter_map(|it| it.id.parse::<u64>().ok())
    };
    let mut allowed = value(
        CreateAllowedMentions::new()
            .users(ids(false))
            .roles(ids(true)),
    );
    for kind in ["users", "roles"] {
        if let Some(list) = allowed[kind].as_array_mut() {
            list.sort_by_key(ToString::to_string);
            list.dedup();
        }
    }
    let mut content = String::new();
    if !pinged.is_empty() || card.tone == Tone::Waiting {
        // A notification shows only the content.
        markup::escape(
            &text::shorten(&text::one_line(&card.summary), SUMMARY),
            &mut content,
        );
    }
    // A mention in an embed notifies nobody, and a phone may show it as a bare id.
    let (mut pieces, cut) = card::fit(card, BUDGET);
    let mentions: Vec<String> = pinged
        .iter()
        .map(|principal| markup::mention(principal))
        .collect();
    let people = card
        .blocks
        .iter()
        .position(|block| {
            block.role == Role::SmallPrint
                && block
                    .spans
                    .iter()
                    .any(|span| matches!(span, Span::Mention(..)))
        })
        .map(|index| &mut pieces[index]);
    let names_all = |text: &str| mentions.iter().all(|mention| text.contains(mention));
    match people.filter(|piece| {
        names_all(&piece.text) && units(&no_previews(&format!("{content}{}", piece.text))) < CONTENT
    }) {
        Some(piece) => content += &format!("\n-# {}", std::mem::take(&mut piece.text)),
        None => content += &format!(" {}", mentions.join(" ")),
    }
    let mut body = embedded(card, &pieces, footer);
    (body["content"], body["allowed_mentions"]) = (no_previews(content.trim()).into(), allowed);
    (body, cut)
}

/// Outside an embed, an invite's address is previewed even with no scheme.
fn no_previews(content: &str) -> String {
    content.replace('/', "\\/")
}

/// A message that notifies nobody.
pub fn private(card: &Card) -> Value {
    embedded(card, &card::fit(card, BUDGET).0, None)
}

fn embedded(card: &Card, pieces: &[Piece], footer: Option<&str>) -> Value {
    let texts: Vec<&str> = pieces
        .iter()
        .map(|piece| piece.text.as_str())
        .filter(|text| !text.is_empty())
        .collect();
    let description = texts.join("\n\n");
    let mut embed = CreateEmbed::new()
        .description(description)
        .colour(match card.tone {
            Tone::Plain => 0x0080_848e,
            Tone::Waiting => 0x00f0_b232,
            Tone::Done => 0x0023_a55a,
        });
    if let Some(footer) = footer {
        embed = embed.footer(CreateEmbedFooter::new(footer));
    }
    let rows = pieces
        .iter()
        .flat_map(|piece| piece.buttons.chunks(BUTTONS_PER_ROW));
    let rows: Vec<CreateActionRow> = rows
        .map(|row| CreateActionRow::Buttons(row.iter().copied().map(button).collect()))
        .collect();
    json!({"embeds": [embed], "components": rows, "allowed_mentions": CreateAllowedMentions::new()})
}

pub fn pages(card: &Card) -> Vec<Card> {
    card::paginate(card, BUDGET)
}

fn button(button: &Button) -> CreateButton {
    let style = if button.primary {
        ButtonStyle::Primary
    } else {
        ButtonStyle::Secondary
    };
    CreateButton::new(button.id.to_string())
        .label(clip(&button.label, BUTTON_LABEL))
        .style(style)
}

/// Text inputs in rows are the only kind that serenity can build, so there is no room for the question
/// but in a placeholder, and an option is typed by its number.
pub fn modal(form: &Form) -> Value {
    let input = |(index, field): (usize, &Field)| {
        let (style, limit, initial, hint) = match &field.input {
            Input::Text {
                multiline,
                limit,
                initial,
            } => {
                let style = if *multiline {
                    InputTextStyle::Paragraph
                } else {
                    InputTextStyle::Short
                };
                let intro = form.intro.as_deref().filter(|_| index == 0);
                (
                    style,
                    *limit,
                    initial.as_str(),
                    text::one_line(intro.unwrap_or(field.hint)),
                )
            }
            Input::Pick(picks) | Input::PickSeveral(picks) => {
                let listed: Vec<String> = picks
                    .iter()
                    .skip(1)
                    .map(|(_, label)| text::shorten(label, 20))
                    .collect();
                let how = if matches!(field.input, Input::Pick(_)) {
                    "Its number, or 0 for none"
                } else {
                    "Numbers with commas, or all"
                };
                (
                    InputTextStyle::Short,
                    PLACEHOLDER,
                    "",
                    format!("{how}: {}", listed.join(", ")),
                )
            }
        };
        let mut input = CreateInputText::new(style, field.label, field.id)
            .required(field.required)
            .max_length(limit as u16);
        if !hint.is_empty() {
            input = input.placeholder(clip(&hint, PLACEHOLDER));
        }
        if !initial.is_empty() {
            input = input.value(initial);
        }
        CreateActionRow::InputText(input)
    };
    let modal = CreateModal::new(form.id.to_string(), clip(&form.title, MODAL_TITLE));
    value(modal.components(form.fields.iter().enumerate().map(input).collect()))
}
