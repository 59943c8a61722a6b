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
/// An option in a placeholder, which lists them all.
const LISTED_PICK: usize = 20;

const GREY: u32 = 0x0080_848e;
const AMBER: u32 = 0x00f0_b232;
const GREEN: u32 = 0x0023_a55a;

/// Discord counts code points, or perhaps UTF-16 units; these are safe either way.
fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Shortens a text to at most `limit` units.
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
    let (mut pieces, cut) = card::fit(card, BUDGET);
    let content = content(card, &pinged, &mut pieces);
    let mut body = embedded(card, &pieces, footer);
    body["content"] = content.into();
    body["allowed_mentions"] = allowed_mentions(&pinged);
    (body, cut)
}

fn allowed_mentions(pinged: &[&Principal]) -> Value {
    let ids = |is_group: bool| {
        let of_kind = pinged
            .iter()
            .filter(move |principal| principal.is_group == is_group);
        of_kind.filter_map(|principal| principal.id.parse::<u64>().ok())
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
    allowed
}

/// The text above the embed, which is all that a notification shows.
///
/// A mention in an embed notifies nobody, and a phone may show it as a bare id. So the small print
/// that names the people is moved here from its piece, if it fits.
fn content(card: &Card, pinged: &[&Principal], pieces: &mut [Piece]) -> String {
    let mut content = String::new();
    if !pinged.is_empty() || card.tone == Tone::Waiting {
        let summary = text::shorten(&text::one_line(&card.summary), SUMMARY);
        markup::escape(&summary, &mut content);
    }
    let mentions: Vec<String> = pinged.iter().copied().map(markup::mention).collect();
    let is_mention = |span: &Span| matches!(span, Span::Mention(..));
    let naming_people = card
        .blocks
        .iter()
        .position(|block| block.role == Role::SmallPrint && block.spans.iter().any(is_mention));
    if let Some(small_print) = naming_people.map(|index| &mut pieces[index].text)
        && mentions.iter().all(|mention| small_print.contains(mention))
        && units(&no_previews(&format!("{content}{small_print}"))) < CONTENT
    {
        content += &format!("\n-# {}", std::mem::take(small_print));
    } else {
        content += &format!(" {}", mentions.join(" "));
    }
    no_previews(content.trim())
}

/// Outside an embed, an invite's address is previewed even with no scheme.
fn no_previews(content: &str) -> String {
    content.replace('/', "\\/")
}

/// A message that notifies nobody.
pub fn private(card: &Card) -> Value {
    let (pieces, _) = card::fit(card, BUDGET);
    embedded(card, &pieces, None)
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
            Tone::Plain => GREY,
            Tone::Waiting => AMBER,
            Tone::Done => GREEN,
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
    let mut intro = form.intro.as_deref();
    let mut rows = Vec::new();
    for field in &form.fields {
        // Only the first field shows the intro.
        rows.push(CreateActionRow::InputText(input(field, intro.take())));
    }
    let modal = CreateModal::new(form.id.to_string(), clip(&form.title, MODAL_TITLE));
    value(modal.components(rows))
}

fn input(field: &Field, intro: Option<&str>) -> CreateInputText {
    let mut input = CreateInputText::new(InputTextStyle::Short, field.label, field.id)
        .required(field.required)
        .max_length(PLACEHOLDER as u16);
    let hint = match &field.input {
        Input::Text {
            multiline,
            limit,
            initial,
        } => {
            input = input.max_length(*limit as u16);
            if *multiline {
                input = input.style(InputTextStyle::Paragraph);
            }
            if !initial.is_empty() {
                input = input.value(initial);
            }
            text::one_line(intro.unwrap_or(field.hint))
        }
        Input::Pick(picks) => format!("Its number, or 0 for none: {}", listed(picks)),
        Input::PickSeveral(picks) => format!("Numbers with commas, or all: {}", listed(picks)),
    };
    if !hint.is_empty() {
        input = input.placeholder(clip(&hint, PLACEHOLDER));
    }
    input
}

/// The first pick is left out, since it is "My own answer".
fn listed(picks: &[(usize, String)]) -> String {
    let labels: Vec<String> = picks
        .iter()
        .skip(1)
        .map(|(_, label)| text::shorten(label, LISTED_PICK))
        .collect();
    labels.join(", ")
}
