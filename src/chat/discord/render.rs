//! Cards as messages of Components V2, which a reader's settings cannot hide as they can an embed.
//! The limits are those of Discord's component reference.

use std::collections::{BTreeSet, HashSet};

use serde_json::{Value, json};

use super::markup;
use crate::{
    card::{self, Budget, Button, Card, Piece, Role, Span, Tone},
    chat::outbound::File,
    domain::{Platform, Principal, text::clip},
};

/// A message holds 4,000 in all. The rest is for what stands between the blocks.
const BUDGET: Budget = Budget {
    size,
    per_block: 3_400,
    total: 3_750,
};
const BUTTONS_PER_ROW: usize = 5;
const BUTTON_LABEL: usize = 80;
/// On a phone, a longer text is too narrow to read beside a button.
const BESIDE_A_BUTTON: usize = 300;
pub const SUGGESTION: usize = 100;
pub const IMAGE: &str = "chart.png";

// The flags of a message.
pub const EPHEMERAL: u64 = 1 << 6;
const SILENT: u64 = 1 << 12;
const COMPONENTS_V2: u64 = 1 << 15;

// The types of component.
const ROW: u8 = 1;
const BUTTON: u8 = 2;
const SECTION: u8 = 9;
const TEXT: u8 = 10;
const GALLERY: u8 = 12;
const CONTAINER: u8 = 17;

// The styles of a button.
const PRIMARY: u8 = 1;
const SECONDARY: u8 = 2;

const GREY: u32 = 0x0080_848e;
const AMBER: u32 = 0x00f0_b232;
const GREEN: u32 = 0x0023_a55a;

/// Discord counts code points, or perhaps UTF-16 units; these are safe either way.
fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Discord also limits a message's bytes, which binds first in scripts of three bytes a letter.
fn size(span: &Span) -> usize {
    let drawn = markup::drawn(std::slice::from_ref(span));
    units(&drawn).max(drawn.len() * 2 / 5)
}

pub fn pages(card: &Card) -> Vec<Card> {
    card::paginate(card, BUDGET)
}

/// A new message, and whether anything was cut. `mark` becomes the id of its container.
pub fn post(card: &Card, mark: u32) -> (Value, bool) {
    let (mut body, cut) = message(card);
    body["components"][0]["id"] = mark.into();
    if card.is_silent {
        body["flags"] = (COMPONENTS_V2 | SILENT).into();
    }
    if let Some(image) = &card.image {
        body["attachments"] = json!([{"id": "0", "filename": IMAGE, "description": image.alt}]);
    }
    (body, cut)
}

/// A message for a file. It has no components, since only then does Discord preview a text.
pub fn file(file: &File) -> Value {
    json!({
        "content": markup::drawn(&[Span::Text(format!("📎 {}", file.title))]),
        "flags": SILENT,
        "allowed_mentions": {"parse": []},
        "attachments": [{"id": "0", "filename": file.name, "description": file.alt}],
    })
}

/// What takes a message's place. That may be an embed of version 0.1.0, which must be cleared.
pub fn edit(card: &Card) -> (Value, bool) {
    let (mut body, cut) = message(card);
    body["content"] = Value::Null;
    body["embeds"] = json!([]);
    (body, cut)
}

pub fn private(card: &Card) -> Value {
    let (mut body, _) = message(card);
    body["flags"] = (COMPONENTS_V2 | EPHEMERAL).into();
    body
}

/// Discord does not remember `allowed_mentions`, so an edit carries it too.
fn message(card: &Card) -> (Value, bool) {
    let pinged: BTreeSet<&Principal> = card
        .ping
        .iter()
        .filter(|principal| principal.platform == Platform::Discord)
        .collect();
    // Only a mention in the text notifies.
    let mut calls = Vec::new();
    for &principal in &pinged {
        let mut spans = card.blocks.iter().flat_map(|block| &block.spans);
        if !spans.any(|span| matches!(span, Span::Mention(named, _) if named == principal)) {
            calls.extend([
                Span::Mention(principal.clone(), None),
                Span::Text(" ".to_owned()),
            ]);
        }
    }
    let total = BUDGET.total - calls.iter().map(size).sum::<usize>();
    let (mut pieces, cut) = card::fit(card, Budget { total, ..BUDGET });
    pieces.push(Piece {
        role: Role::SmallPrint,
        spans: card::trimmed(calls),
        pictures: &[],
        buttons: Vec::new(),
    });

    let mut components = components(pieces);
    if let Some(image) = &card.image {
        let media = json!({"url": format!("attachment://{IMAGE}")});
        components
            .push(json!({"type": GALLERY, "items": [{"media": media, "description": image.alt}]}));
    }
    let colour = match card.tone {
        Tone::Plain => GREY,
        Tone::Waiting => AMBER,
        Tone::Done => GREEN,
    };
    let ids = |is_group: bool| -> Vec<&str> {
        let of_kind = pinged
            .iter()
            .filter(|principal| principal.is_group == is_group);
        of_kind.map(|principal| principal.id.as_str()).collect()
    };
    let body = json!({
        "flags": COMPONENTS_V2,
        "components": [{"type": CONTAINER, "accent_color": colour, "components": components}],
        "allowed_mentions": {"parse": [], "users": ids(false), "roles": ids(true)},
    });
    (body, cut)
}

/// A message holds only 40 components, so texts with no buttons between them become one.
fn components(pieces: Vec<Piece>) -> Vec<Value> {
    let mut components = Vec::new();
    let mut ids = HashSet::new();
    let mut above = String::new();
    for mut piece in pieces {
        // Discord refuses a message in which two buttons have one id.
        piece
            .buttons
            .retain(|button| ids.insert(button.id.to_string()));
        let text = text_of(&piece);
        if let [only] = piece.buttons[..]
            && (1..=BESIDE_A_BUTTON).contains(&units(&text))
        {
            flush(&mut above, &mut components);
            components.push(json!({"type": SECTION, "components": [text_display(&text)], "accessory": button(only)}));
            continue;
        }
        if !above.is_empty() && !text.is_empty() {
            above += if piece.role == Role::SmallPrint {
                "\n"
            } else {
                "\n\n"
            };
        }
        above += &text;
        if !piece.pictures.is_empty() {
            flush(&mut above, &mut components);
            let items = piece.pictures.iter().map(
                |picture| json!({"media": {"url": picture.source}, "description": picture.name}),
            );
            components.push(json!({"type": GALLERY, "items": Vec::from_iter(items)}));
        }
        for row in piece.buttons.chunks(BUTTONS_PER_ROW) {
            flush(&mut above, &mut components);
            let buttons: Vec<Value> = row.iter().copied().map(button).collect();
            components.push(json!({"type": ROW, "components": buttons}));
        }
    }
    flush(&mut above, &mut components);
    components
}

fn flush(text: &mut String, components: &mut Vec<Value>) {
    if !text.is_empty() {
        components.push(text_display(&std::mem::take(text)));
    }
}

fn text_of(piece: &Piece) -> String {
    let text = markup::drawn(&piece.spans);
    if piece.role != Role::SmallPrint {
        return text;
    }
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    Vec::from_iter(lines.map(|line| format!("-# {line}"))).join("\n")
}

pub fn text_display(markdown: &str) -> Value {
    json!({"type": TEXT, "content": markdown})
}

fn button(button: &Button) -> Value {
    json!({
        "type": BUTTON,
        "style": if button.primary { PRIMARY } else { SECONDARY },
        "label": clip(&button.label, BUTTON_LABEL),
        "custom_id": button.id.to_string(),
    })
}
