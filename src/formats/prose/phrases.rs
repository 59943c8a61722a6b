//! The turns of phrase by which a line is known as a question, an offer or advice.

use super::Pattern;

/// A line that only asks for the reader's pick.
static GENERIC: Pattern = pattern!(
    r"^[^A-Za-z0-9]*(?i-u:(?:please )?(?:which (?:option|one|of these)s?|which (?:would|do) you|(?:select|choose|pick|enter|reply with|type) (?:an? |one|your |the )|select all|your (?:choice|call)|what would you like|how would you like to proceed))"
);
/// Asks for a pick from each of several lists.
pub static FOR_SEVERAL: Pattern =
    pattern!(r#"(?i-u:which options|comma-separated|for each)|[("][0-9]+, *[0-9]+"#);
/// Allows several picks from one list.
pub static ANY_OF: Pattern = pattern!(r"(?i-u:all that apply|one or more)");
/// An ending such as `(y/n)`.
pub static YES_OR_NO: Pattern = pattern!(r" *[(\[](?i-u:y(?:es)? ?/ ?no?)[)\]][?:]? *$");
/// `Decision needed`. It captures the title that may follow.
pub static NEEDED: Pattern = pattern!(r"(?i-u:decision (?:needed|required)) *(?:[:—–-] *(.*))?$");
/// Introduces a list as options.
pub static OFFERS: Pattern = pattern!(
    r"(?i-u:\b(?:options|choices|alternatives|approaches|choose|pick|select)\b)[^.]*:$|^(?i-u:options)$"
);
/// The start of a question that wants a reason, or yes or no.
static NOT_PICKING: Pattern = pattern!(
    r"^[^A-Za-z]*(?i-u:(?:so |but |and )?(?:why|shall|should|can|could|may|is|are|do|does|did|would|will|want|ok|ready|proceed|what went|what happened)\b)"
);
/// A bare heading such as `Options:`, which says nothing worth keeping.
pub static ONLY_OFFERS: Pattern =
    pattern!(r"^(?i-u:(?:available |your |the )?(?:options|choices)):?$");
/// A line such as `★ Recommended: …`. It captures what follows.
pub static ADVICE: Pattern = pattern!(
    r"^(?:[-*•] +)?(?:[★⭐]\u{fe0f}? *(?i-u:(?:my |i )?recommend(?:ed|ation)?(?: option)?) *[:—–-]?|(?i-u:(?:my )?recommend(?:ed|ation)(?: option)?) *[:—–]|(?i-u:i recommend) ) *(.*)$"
);

pub const STARS: [char; 2] = ['★', '⭐'];
pub const QUESTION_MARKS: [char; 2] = ['?', '？'];

/// Whether the line only asks for the reader's pick, as "Which option?" does.
pub fn is_closing(text: &str) -> bool {
    GENERIC.is_match(text)
}

/// Whether the line ends in a question mark, perhaps followed by a hint such as `(1-3)`.
pub fn is_question(text: &str) -> bool {
    if text.ends_with([')', ':'])
        && let Some((before_brackets, _)) = text.rsplit_once(" (")
    {
        return before_brackets.ends_with(QUESTION_MARKS);
    }
    text.ends_with(QUESTION_MARKS)
}

/// Whether it is a question that options can answer, unlike "Why is it full?" or "Shall I go on?".
pub fn asks_to_pick(text: &str) -> bool {
    let sentence = last_sentence(text);
    is_question(text) && (!NOT_PICKING.is_match(sentence) || sentence.contains(" or "))
}

/// Whether it is a question that says what is being decided, and so can head a card.
pub fn is_specific_question(text: &str) -> bool {
    let is_rhetorical = last_sentence(text).starts_with("Why ");
    is_question(text) && !is_rhetorical && !is_closing(text) && !YES_OR_NO.is_match(text)
}

/// The title in a line such as `Decision needed: Cache`. It is empty if nothing follows the colon.
pub fn needed_title(text: &str) -> Option<&str> {
    Some(NEEDED.captures(text)?.get(1)?.as_str())
}

fn last_sentence(text: &str) -> &str {
    text.rsplit(". ").next().unwrap_or_default()
}
