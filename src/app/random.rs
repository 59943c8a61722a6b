//! Secrets and unguessable ids.

use rand::{RngExt, distr::Alphanumeric, seq::IndexedRandom};
use sha2::{Digest, Sha256};

/// No 0, 1, I, L, O or U, which are misread or mistyped on a phone.
const CODE_ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";

pub fn text(length: usize) -> String {
    rand::rng()
        .sample_iter(Alphanumeric)
        .take(length)
        .map(char::from)
        .collect()
}

/// For buttons to carry.
pub fn tag() -> String {
    text(10)
}

/// Three groups of four: about 59 bits.
pub fn code() -> String {
    let letter = |_| char::from(*CODE_ALPHABET.choose(&mut rand::rng()).expect("not empty"));
    [(); 3]
        .map(|()| (0..4).map(letter).collect::<String>())
        .join("-")
}

/// The secrets are long and random, so a fast hash is enough.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
