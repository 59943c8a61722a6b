//! The one measure of how alike two questions are: the short runs of letters that they share. It
//! needs no dictionary, so it works in any language, and it knows nothing of meaning.

use std::{
    cmp::Ordering,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use crate::domain::Request;

/// A gram is so many letters of a word, or so many characters of a script that has no letters.
const LETTERS_PER_GRAM: usize = 4;
const CHARACTERS_PER_GRAM: usize = 2;
/// From this character on come the Chinese, Japanese and Korean scripts.
const FIRST_DENSE_CHARACTER: char = '\u{2e80}';
/// A description may be a whole mock-up, which would drown the question.
const DESCRIPTION_READ: usize = 200;
/// From this likeness on, a person is shown the two questions together.
const RESEMBLES_FROM: f32 = 0.18;

/// A text's grams, as short hashes in order.
#[derive(Clone, Debug)]
pub struct Wording {
    grams: Box<[u16]>,
    /// Those that only its header has. They help to rank it, but a header such as "Approach"
    /// makes no two questions look-alikes.
    header: Box<[u16]>,
    /// The numbers that the question names.
    numbers: Box<[u64]>,
}

impl Request {
    /// The question and its options, as they are compared.
    pub fn compared_text(&self) -> String {
        match &self.header {
            Some(header) => format!("{header}\n{}", self.text_below_header()),
            None => self.text_below_header(),
        }
    }

    fn text_below_header(&self) -> String {
        let mut text = self.question.clone();
        if let Some(key) = &self.key {
            text += "\n";
            text += key;
        }
        for option in &self.options {
            text += "\n";
            text += &option.label;
            if let Some(description) = &option.description {
                text += ": ";
                text.extend(description.chars().take(DESCRIPTION_READ));
            }
        }
        text
    }
}

impl Wording {
    pub fn of(request: &Request) -> Self {
        let grams = grams_in(&request.text_below_header());
        let mut header = grams_in(request.header.as_deref().unwrap_or_default());
        header.retain(|gram| !grams.contains(gram));
        Self {
            grams: grams.into(),
            header: header.into(),
            numbers: numbers_in(&request.question),
        }
    }

    pub fn of_text(text: &str) -> Self {
        Self {
            grams: grams_in(text).into(),
            header: Box::default(),
            numbers: Box::default(),
        }
    }

    pub(super) fn all_grams(&self) -> impl Iterator<Item = u16> {
        self.grams.iter().chain(&self.header).copied()
    }

    /// From 0, for nothing in common, to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        let mut shared = 0;
        let mut ours = 0;
        let mut theirs = 0;
        while ours < self.grams.len() && theirs < other.grams.len() {
            match self.grams[ours].cmp(&other.grams[theirs]) {
                Ordering::Less => ours += 1,
                Ordering::Greater => theirs += 1,
                Ordering::Equal => {
                    shared += 1;
                    ours += 1;
                    theirs += 1;
                }
            }
        }
        if shared == 0 {
            return 0.0;
        }
        shared as f32 / ((self.grams.len() * other.grams.len()) as f32).sqrt()
    }

    /// Questions that each name a number of their own, such as 2023 and 2024, are about different
    /// things, however alike the rest is.
    pub fn resembles(&self, other: &Self) -> bool {
        let differ_in_numbers = self.has_number_not_in(other) && other.has_number_not_in(self);
        !differ_in_numbers && self.likeness(other) >= RESEMBLES_FROM
    }

    fn has_number_not_in(&self, other: &Self) -> bool {
        self.numbers
            .iter()
            .any(|number| !other.numbers.contains(number))
    }
}

fn grams_in(text: &str) -> Vec<u16> {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let mut grams = Vec::with_capacity(text.len());
    let mut letters = Vec::new();
    for word in telling_words(text) {
        letters.clear();
        letters.extend(word.chars());
        let length = if word.starts_with(is_dense) {
            CHARACTERS_PER_GRAM
        } else {
            // The spaces make a word's start and end count.
            letters.insert(0, ' ');
            letters.push(' ');
            LETTERS_PER_GRAM
        };
        for gram in letters.windows(length.min(letters.len())) {
            grams.push(hasher.hash_one(gram) as u16);
        }
    }
    grams.sort_unstable();
    grams.dedup();
    grams
}

fn is_dense(character: char) -> bool {
    character >= FIRST_DENSE_CHARACTER
}

fn numbers_in(text: &str) -> Box<[u64]> {
    let runs = text.split(|character: char| !character.is_ascii_digit());
    runs.filter_map(|digits| digits.parse().ok()).collect()
}

/// The text's words in lower case, without those that any question has. A change of script ends a
/// word, since some scripts have no spaces.
pub(in crate::domain) fn telling_words(text: &str) -> Vec<String> {
    let letters: Vec<char> = text.to_lowercase().chars().collect();
    let runs = letters.split(|letter| !letter.is_alphanumeric());
    runs.flat_map(|run| run.chunk_by(|one, next| is_dense(*one) == is_dense(*next)))
        .map(String::from_iter)
        .filter(|word| !is_common(word))
        .collect()
}

/// In other languages, the ranking learns such words from how often they occur.
#[rustfmt::skip]
fn is_common(word: &str) -> bool {
    matches!(
        word,
        "a" | "ahead" | "an" | "and" | "are" | "as" | "at" | "be" | "by" | "can" | "continue"
        | "could" | "do" | "does" | "for" | "from" | "go" | "how" | "i" | "if" | "in" | "into"
        | "is" | "it" | "its" | "may" | "me" | "my" | "no" | "of" | "ok" | "okay" | "on" | "or"
        | "our" | "prefer" | "proceed" | "recommended" | "shall" | "should" | "so" | "that"
        | "the" | "their" | "them" | "there" | "these" | "they" | "this" | "to" | "us" | "use"
        | "want" | "we" | "what" | "when" | "where" | "which" | "who" | "why" | "will" | "with"
        | "would" | "yes" | "you" | "your"
    )
}
