//! Files that come with a request: plans, diffs, logs and pictures.

mod diff;
pub mod summary;
mod terraform;
#[cfg(test)]
mod tests;

use std::{borrow::Cow, collections::HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{Refusal, Request, SealKey, limits, text, words};

/// How PNG, JPEG and GIF files begin. Both platforms show these.
const PICTURE_STARTS: [&[u8]; 4] = [b"\x89PNG\r\n\x1a\n", b"\xff\xd8\xff", b"GIF87a", b"GIF89a"];
const ID_LENGTH: usize = 64;
/// Each takes a dozen bytes when it is written out.
const MOST_UNSEEN: usize = 100_000;

/// A request gives `id` and `name`. The server fills in the rest.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(extend("required" = ["id", "name"]))]
pub struct Attachment {
    /// The file's SHA-256 or, if a secret was masked in it, a keyed hash.
    pub id: String,
    pub name: String,
    /// Its size as it is stored.
    pub bytes: usize,
    pub kind: AttachmentKind,
    /// What a reviewer needs first: a line of totals, and then details.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub summary: Vec<String>,
    /// Whether something that may be a secret was masked in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub masked: bool,
    /// Whether invisible characters were written out in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub revealed: bool,
}

words! {
    #[derive(Default)]
    AttachmentKind { #[default] Text = "text", Diff = "diff", Plan = "plan", Picture = "picture" }
}

/// A file as it is stored and shown.
#[derive(Debug)]
pub struct Upload {
    pub attachment: Attachment,
    pub content: Vec<u8>,
}

impl Upload {
    pub fn read(name: &str, original: Vec<u8>, key: &SealKey) -> Result<Self, Refusal> {
        let mut attachment = Attachment {
            id: hex::encode(Sha256::digest(&original)),
            name: checked_name(name)?,
            ..Attachment::default()
        };
        let content = if is_a_picture(&original) {
            attachment.kind = AttachmentKind::Picture;
            original
        } else {
            let shown = showable_text(original, &mut attachment)?;
            (attachment.kind, attachment.summary) = summary::of(&shown);
            shown.into_bytes()
        };
        if attachment.masked {
            attachment.id = key.sign(attachment.id.as_bytes());
        }
        attachment.bytes = content.len();
        Attachment::check_totals(1, content.len())?;
        Ok(Self {
            attachment,
            content,
        })
    }
}

fn is_a_picture(content: &[u8]) -> bool {
    // A text may begin as a GIF does.
    content.contains(&0)
        && PICTURE_STARTS
            .iter()
            .any(|start| content.starts_with(start))
}

/// Each step's result goes back into the original's buffer. The allocator is slow to reuse a large
/// one that is freed, so a new one for each step would add up.
fn showable_text(mut original: Vec<u8>, attachment: &mut Attachment) -> Result<String, Refusal> {
    // A diff may hold a few bytes in another encoding, and they show as U+FFFD.
    let decoded = encoding_rs::UTF_8.decode(&original).0.into_owned();
    original.clear();
    let mut shown = String::from_utf8(original).expect("it is empty");
    refill(&mut shown, decoded);
    if shown.contains('\0') {
        let problem = format!(
            "{} is neither text nor a PNG, JPEG or GIF picture; convert it or, if it is a \
             Terraform plan, attach what `terraform show` prints",
            attachment.name
        );
        return Err(Refusal::invalid("attachments", problem));
    }
    if let Cow::Owned(changed) = text::uncoloured(&shown) {
        refill(&mut shown, changed);
    }
    // A progress bar in a log ends its lines so. In a diff, that could fake a line.
    if shown.contains('\r') && diff::summary(&shown).is_none() {
        for line_end in ["\r\n", "\r"] {
            let changed = shown.replace(line_end, "\n");
            refill(&mut shown, changed);
        }
    }
    if text::has_more_unseen_than(&shown, MOST_UNSEEN) {
        let problem = format!(
            "{} has over {MOST_UNSEEN} invisible characters, so it is no text that a person could read",
            attachment.name
        );
        return Err(Refusal::invalid("attachments", problem));
    }
    if let Cow::Owned(changed) = text::revealed(&shown) {
        refill(&mut shown, changed);
    }
    attachment.revealed = shown.contains(text::REVEALED);
    if let Cow::Owned(changed) = text::masked(&shown) {
        attachment.masked = true;
        refill(&mut shown, changed);
    }
    // The platforms take no empty file, though an empty diff is worth asking about.
    if shown.is_empty() {
        shown.push('\n');
    }
    Ok(shown)
}

fn refill(buffer: &mut String, text: String) {
    text.as_str().clone_into(buffer);
}

fn checked_name(name: &str) -> Result<String, Refusal> {
    let name = text::name("attachments.name", &text::revealed(name))?;
    if name.contains(['/', '\\']) {
        return Err(Refusal::invalid(
            "attachments.name",
            "must be a file's name, without its folder",
        ));
    }
    Ok(name)
}

impl Attachment {
    /// Refuses more files, or more bytes, than one request may have.
    pub fn check_totals(count: usize, bytes: usize) -> Result<(), Refusal> {
        if count > limits::ATTACHMENTS {
            let problem = format!("{count} files is over the limit of {}", limits::ATTACHMENTS);
            return Err(Refusal::invalid("attachments", problem));
        }
        if bytes > limits::ATTACHED_BYTES {
            let problem = format!(
                "over the limit of {} MiB for a request",
                limits::ATTACHED_BYTES >> 20
            );
            return Err(Refusal::invalid("attachments", problem));
        }
        Ok(())
    }

    pub fn is_picture(&self) -> bool {
        self.kind == AttachmentKind::Picture
    }

    /// Such as `150 KB`.
    pub fn size(&self) -> String {
        match self.bytes {
            ..=1 => "empty".to_owned(),
            2..1_000 => format!("{} bytes", self.bytes),
            1_000..1_000_000 => format!("{} KB", self.bytes / 1_000),
            _ => format!("{:.1} MB", self.bytes as f64 / 1e6),
        }
    }
}

impl Request {
    pub(in crate::domain) fn check_attachments(&mut self) -> Result<(), Refusal> {
        let sizes = self.attachments.iter().map(|attachment| attachment.bytes);
        Attachment::check_totals(self.attachments.len(), sizes.fold(0, usize::saturating_add))?;
        let mut names = HashSet::new();
        for attachment in &mut self.attachments {
            attachment.name = checked_name(&attachment.name)?;
            if !names.insert(attachment.name.clone()) {
                let problem = format!(
                    "two files are named {}; rename one, so that people can tell them apart",
                    attachment.name
                );
                return Err(Refusal::invalid("attachments.name", problem));
            }
            if attachment.id.len() != ID_LENGTH || hex::decode(&attachment.id).is_err() {
                let problem = "must be the `id` that POST /v1/attachments gave";
                return Err(Refusal::invalid("attachments.id", problem));
            }
        }
        Ok(())
    }
}
