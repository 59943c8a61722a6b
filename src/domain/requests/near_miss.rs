//! Whether typed text was probably meant as an option, though it does not name one exactly.

use crate::domain::ChoiceOption;

const CARDINALS: [&str; 10] = [
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
];
const ORDINALS: [&str; 10] = [
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
];
const ORDINAL_SUFFIXES: [&str; 4] = ["st", "nd", "rd", "th"];
/// How alike a typo and its label must be, by the Jaro-Winkler and the edit distance.
const LEAST_JARO_WINKLER: f64 = 0.85;
const LEAST_EDIT_SIMILARITY: f64 = 0.7;
/// Jaro-Winkler rates any text highly that begins like the label, so it is used only for text that
/// is at most this much longer.
const MOST_EXTRA_BYTES: usize = 2;

/// The text without the punctuation, marks or emoji around it.
pub(super) fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Whether the text is a typo of the label, its beginning, or the label or number with more around
/// it.
pub(super) fn resembles(typed: &str, number: usize, option: &ChoiceOption) -> bool {
    let label = bare(&option.label).to_lowercase();
    let typed = bare(typed).to_lowercase();
    let typed = typed
        .trim_start_matches("the ")
        .trim_start_matches("option ")
        .trim_start_matches("number ")
        .trim_start_matches('#');
    if typed.is_empty() {
        return false;
    }
    begins_with_word(typed, &number.to_string())
        || (!label.is_empty() && begins_with_word(typed, &label))
        || spells_out(typed, number)
        || label.starts_with(typed)
        || is_typo(typed, &label)
}

fn begins_with_word(text: &str, word: &str) -> bool {
    text.strip_prefix(word)
        .is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// Whether the text is the number in a form such as `two`, `second one` or `2nd`.
fn spells_out(typed: &str, number: usize) -> bool {
    let word = typed
        .trim_end_matches(" one")
        .trim_end_matches(" option")
        .trim_end_matches(" please");
    CARDINALS.get(number - 1) == Some(&word)
        || ORDINALS.get(number - 1) == Some(&word)
        || ORDINAL_SUFFIXES
            .iter()
            .any(|suffix| word == format!("{number}{suffix}"))
}

fn is_typo(typed: &str, label: &str) -> bool {
    let is_about_as_long = typed.len() <= label.len() + MOST_EXTRA_BYTES;
    (is_about_as_long && strsim::jaro_winkler(typed, label) >= LEAST_JARO_WINKLER)
        || strsim::normalized_damerau_levenshtein(typed, label) >= LEAST_EDIT_SIMILARITY
}
