//! A request's attachments: what the card shows of them, and their messages in its thread.

use crate::{
    card::layout::{Block, Span, Thumbnail, bold, italic, plain},
    domain::{Attachment, Decision, text},
};

/// How far the attachments have got on their way to the card's thread.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// One for each attachment. Those that are missing at the end are on their way.
    pub states: Vec<FileState>,
    /// For a view other than the card, the address of the card.
    pub card_url: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FileState {
    OnItsWay,
    /// Holds the problem, with its remedy.
    Failed(String),
    /// Holds the platform's name for it, if it is a picture to be shown.
    Posted(Option<String>),
}

impl Files {
    /// The index of the first attachment that is not in the thread.
    pub fn first_missing(&self, decision: &Decision) -> Option<usize> {
        let mut indexes = 0..decision.request().attachments.len();
        indexes.find(|&index| !matches!(self.states.get(index), Some(FileState::Posted(_))))
    }
}

/// What stands beside an attachment in the thread.
pub fn title(decision: &Decision, attachment: &Attachment) -> String {
    format!("{} for {}", attachment.name, decision.id())
}

pub(super) fn blocks(decision: &Decision, files: &Files) -> Vec<Block> {
    let attachments = &decision.request().attachments;
    let mut blocks = Vec::new();
    let mut names = Vec::new();
    let mut pictures = Vec::new();
    for (index, attachment) in attachments.iter().enumerate() {
        if !attachment.is_picture() {
            let name = format!("📎 {} · {}\n", attachment.name, attachment.size());
            blocks.extend(summary(plain(name), &attachment.summary));
            continue;
        }
        names.push(attachment.name.as_str());
        if let Some(FileState::Posted(Some(source))) = files.states.get(index) {
            pictures.push(Thumbnail {
                name: attachment.name.clone(),
                source: source.clone(),
            });
        }
    }
    if !names.is_empty() {
        let caption = Block::title([plain(format!("🖼️ {}", names.join(", then ")))]);
        blocks.push(Block {
            pictures,
            ..caption
        });
    }
    if !attachments.is_empty() && decision.is_open() {
        blocks.push(Block::title(whereabouts(decision, files)));
    }
    blocks
}

/// The totals are a title, since titles are the last to be cut.
pub(super) fn summary(lead: Span, lines: &[String]) -> Vec<Block> {
    let Some((totals, details)) = lines.split_first() else {
        return Vec::new();
    };
    vec![
        Block::title([lead, bold(totals)]),
        Block::body([Span::Listing(details.join("\n"))]),
    ]
}

fn whereabouts(decision: &Decision, files: &Files) -> Vec<Span> {
    let attachments = &decision.request().attachments;
    let wait = if decision.is_approval() {
        " Approve appears once all is there."
    } else {
        ""
    };
    let missing = files.first_missing(decision);
    let mut spans = match missing.map(|index| (&attachments[index].name, files.states.get(index))) {
        Some((name, Some(FileState::Failed(problem)))) => vec![plain(format!(
            "⚠️ {name} could not be put in the thread: {problem}. It is tried again by itself.{wait}"
        ))],
        Some(_) => vec![italic(format!("On its way to the thread.{wait}"))],
        None if attachments.len() == 1 => vec![italic("The whole file is in the thread.")],
        None => vec![italic("The whole files are in the thread.")],
    };
    if let Some(address) = files.card_url.clone() {
        let label = "Open the card".to_owned();
        spans.extend([plain(" "), Span::Jump { label, address }]);
    }
    spans
}

/// Says so if an approval or a file is not shown just as it was sent.
pub(super) fn alterations(decision: &Decision) -> Option<Block> {
    let request = decision.request();
    let mut files = request.attachments.iter();
    let mut lines = Vec::new();
    if request.was_altered_with(text::MASK) || files.clone().any(|file| file.masked) {
        lines.push("🔒 [masked] stands for one value that may be a secret. The asker still has the real one.");
    }
    if request.was_altered_with(text::REVEALED) || files.any(|file| file.revealed) {
        lines.push("👁️ Each ⟨U+…⟩ is a character that would be invisible. Check why it is there.");
    }
    (!lines.is_empty()).then(|| Block::title([plain(lines.join("\n"))]))
}

/// For a settled card.
pub(super) fn names(decision: &Decision) -> Option<Block> {
    let attachments = decision.request().attachments.iter();
    let names: Vec<&str> = attachments.map(|file| file.name.as_str()).collect();
    (!names.is_empty()).then(|| Block::small_print([plain(format!("📎 {}", names.join(", ")))]))
}
