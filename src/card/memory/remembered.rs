//! The list of remembered answers.

use crate::{
    card::{
        decisions::settler,
        layout::{Block, Card, code, plain, say},
    },
    domain::{Memory, Slot, text},
};

const LISTED: usize = 15;
const QUESTION: usize = 60;

/// The widest and latest of what is remembered.
pub fn list(memories: &[Memory], pairings: usize) -> Card {
    let mut blocks: Vec<Block> = memories.iter().take(LISTED).map(item).collect();
    if memories.len() > LISTED {
        blocks.extend(say("There are more. `/yourcall memory KEY` shows one key's.").blocks);
    }
    if pairings > 0 {
        blocks.push(super::pairings::link(pairings));
    }
    if memories.is_empty() {
        return Card::titled("Nothing is remembered.", blocks);
    }
    Card::titled("Remembered answers", blocks)
}

fn item(memory: &Memory) -> Block {
    let Slot { scope, within, key } = &memory.slot;
    let answer = format!(
        " for the {scope} {within}\n{} {} → {}, ",
        memory.decision,
        text::excerpt(&memory.question, QUESTION),
        memory.resolution.brief()
    );
    let name = if memory.slot.has_a_key() {
        code(key)
    } else {
        plain("An answer")
    };
    let mut spans = vec![name, plain(answer)];
    spans.extend(settler(&memory.resolution));
    Block::body(spans)
}
