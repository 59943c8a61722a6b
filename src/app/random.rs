//! Secrets and unguessable ids.

use rand::{RngExt, distr::Alphanumeric, seq::IndexedRandom};
use sha2::{Digest, Sha256};

/// No 0, 1, I, L, O or U, which are misread or mistyped on a phone.
const CODE_ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTVWXYZ";
const CODE_GROUPS: usize = 3;
const CODE_GROUP_LENGTH: usize = 4;
const TAG_LENGTH: usize = 10;

pub fn text(length: usize) -> String {
    rand::rng()
        .sample_iter(Alphanumeric)
        .take(length)
        .map(char::from)
        .collect()
}

/// A tag for a card's buttons to carry, so that they answer no other decision of the same number.
pub fn tag() -> String {
    text(TAG_LENGTH)
}

/// A set-up code, such as `7KQ2-M9XW-4TBD`. It holds about 59 bits.
pub fn code() -> String {
    let groups: Vec<String> = (0..CODE_GROUPS).map(|_| code_group()).collect();
    groups.join("-")
}

fn code_group() -> String {
    let mut rng = rand::rng();
    (0..CODE_GROUP_LENGTH)
        .map(|_| char::from(*CODE_ALPHABET.choose(&mut rng).expect("not empty")))
        .collect()
}

/// The secrets are long and random, so a fast hash is enough.
pub fn hash(secret: &str) -> String {
    hex::encode(Sha256::digest(secret))
}
