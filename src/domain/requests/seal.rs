//! An approval is shown with its secrets masked and its invisible characters written out. Its seal
//! binds it to the original, so that two requests which only look the same are not the same.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::domain::{Kind, Refusal, Request, fingerprint, limits, text};

/// The asker's bearer token. It is never stored, so nobody who reads the database can test guesses
/// at a short password.
#[derive(Clone, Default)]
pub struct SealKey(pub String);

impl SealKey {
    pub fn sign(&self, original: &[u8]) -> String {
        let mut hash =
            Hmac::<Sha256>::new_from_slice(self.0.as_bytes()).expect("any length of key will do");
        hash.update(original);
        hex::encode(hash.finalize().into_bytes())
    }
}

impl Request {
    /// Makes an approval's texts fit to show. If that alters any, `seal` gets a hash of the originals.
    pub(super) fn make_showable(&mut self) -> Result<(), Refusal> {
        let keeps_colours = self.tool.is_some();
        let mut texts = vec![&mut self.question];
        texts.extend(&mut self.context);
        texts.extend(&mut self.subject);
        if let Some(tool) = &mut self.tool {
            texts.extend(&mut tool.command);
            texts.extend(&mut tool.folder);
            texts.extend(&mut tool.rule);
        }
        let mut originals = Vec::new();
        let mut is_altered = false;
        for given in texts {
            // An editor may put a byte-order mark at the start of a file.
            let mut original = given.trim_start_matches('\u{feff}').replace("\r\n", "\n");
            if !keeps_colours {
                original = text::uncoloured(&original).into_owned();
            }
            *given = text::mask(&text::revealed(&original));
            is_altered |= *given != original;
            originals.push(original);
        }
        if is_altered {
            self.seal = Some(fingerprint(&(&self.seal, originals)));
        }
        text::within(
            "seal",
            self.seal.as_deref().unwrap_or_default(),
            limits::NAME,
        )
    }

    /// The checked request as the server may store it.
    pub fn sealed_with(self, key: &SealKey) -> Self {
        let seal = self.seal.as_ref().map(|hash| key.sign(hash.as_bytes()));
        Self { seal, ..self }
    }

    /// Whether the approval was altered to be shown, and has this sign of it.
    pub fn was_altered_with(&self, sign: &str) -> bool {
        let mut texts = [&self.question]
            .into_iter()
            .chain(&self.context)
            .chain(&self.subject);
        self.kind == Kind::Approval
            && self.seal.is_some()
            && texts.any(|shown| shown.contains(sign))
    }
}
