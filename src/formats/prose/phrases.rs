//! The turns of phrase by which a line is known as a question, an offer or advice.

use super::Pattern;

/// A line that only asks for the reader's pick.
static GENERIC: Pattern = pattern!(
    r"^[^A-Za-z0-9]*(?i-u:(?:please )?(?:which (?:option|one|of these)s?|which (?:would|do) you|(?:select|choose|pick|enter|reply with|type) (?:an? |one|your |the )|select all|(?:let me know|tell me) which|your (?:choice|call)|what would you like|how would you like to proceed))"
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
    r"^(?:[-*•] +)?(?:[★⭐]\u{fe0f}? *(?i-u:(?:my |i )?recommend(?:ed|ation)?(?: option)?) *[:—–-]?|(?i-u:(?:my )?recommend(?:ed|ation)(?: option)?) *[:—–]|(?i-u:i(?:'d| would)? (?:recommend|suggest)(?: going with)?|i(?:'d| would) go with|recom(?:ie|e)ndo|je recommande|ich empfehle) |Рекомендую |我?(?:推荐|建议)选?[:：]?|おすすめは) *(.*)$"
);

/// A question that its list completes, as in "Should we deploy on:".
static OPEN_QUESTION: Pattern = pattern!(
    r"^[^A-Za-z]*(?i-u:which|what|where|when|how|(?:should|shall|would|do) (?:i|we|you)) .*:$"
);
/// Says that a list is to be taken as a whole.
static AS_A_WHOLE: Pattern =
    pattern!(r"(?i-u:\b(?:following|these|this|plan|steps|i did|happened|changed|found)\b)");
/// "Which" and "options" in other languages.
pub static OF_CHOOSING: Pattern = pattern!(
    r"(?i-u:\b(?:qual|quais|quale|quel|quelle|lequel|laquelle|welche[rs]?|welke|hangi\w*|opciones|optionen|opzioni|opties)\b)|[Cc]uál|[Oo]pções|[Kk]tór|[Кк]ак(?:ой|ую|ое)|[Вв]ариант|哪|选项|方案|どれ|どちら|どの|選択肢|어느|कौन|Ποι[αοό]|어떤|옵션"
);

static ENGLISH: Pattern = pattern!(
    r"(?i-u:\b(?:the|you|your|we|is|are|it|this|that|which|what|where|when|who|how|should|shall|may|can|want|proceed|ready|ok)\b)"
);

/// "How" and "what" in languages that may be written in the same letters as English.
static OTHER_QUESTION_WORD: Pattern =
    pattern!(r"(?i-u:\b(?:wie|was|wat|hoe|come|cosa|como|que|comment|quoi|jak|apa|mana)\b)|¿");

pub const STARS: [char; 2] = ['★', '⭐'];
pub const QUESTION_MARKS: [char; 3] = ['?', '？', '؟'];
pub const COLONS: [char; 2] = [':', '：'];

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
    // Greek ends a question with a semicolon, and formal Japanese with a particle.
    let is_greek = text.ends_with([';', '\u{37e}']) && text.contains(|c| ('α'..='ω').contains(&c));
    text.ends_with(QUESTION_MARKS) || is_greek || text.ends_with("か。")
}

/// Only in English can a question's words be judged.
pub fn is_english(text: &str) -> bool {
    let has_other_letters = text.contains(|c: char| c.is_alphabetic() && !c.is_ascii());
    let is_foreign =
        has_other_letters || OTHER_QUESTION_WORD.is_match(text) || OF_CHOOSING.is_match(text);
    !is_foreign || ENGLISH.is_match(text)
}

pub fn is_open_question(text: &str) -> bool {
    OPEN_QUESTION.is_match(text) && !AS_A_WHOLE.is_match(text)
}

/// Whether it is a question that options can answer, unlike "Why is it full?" or "Shall I go on?".
pub fn asks_to_pick(text: &str) -> bool {
    let sentence = last_sentence(text);
    is_question(text) && (!NOT_PICKING.is_match(sentence) || sentence.contains(" or "))
}

/// Whether it is a question that says what is being decided, and so can head a card.
pub fn is_specific_question(text: &str) -> bool {
    let is_rhetorical = last_sentence(text).starts_with("Why ");
    (is_question(text) || is_open_question(text))
        && !is_rhetorical
        && !is_closing(text)
        && !YES_OR_NO.is_match(text)
}

/// The title in a line such as `Decision needed: Cache`. It is empty if nothing follows the colon.
pub fn needed_title(text: &str) -> Option<&str> {
    Some(NEEDED.captures(text)?.get(1)?.as_str())
}

fn last_sentence(text: &str) -> &str {
    text.rsplit(". ").next().unwrap_or_default()
}
