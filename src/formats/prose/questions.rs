//! Finds a question that no card would ask, so that the prompt is refused and none is lost.

use super::{
    Pattern, Problem,
    lines::{Line, written},
    phrases::{
        QUESTION_MARKS, YES_OR_NO, is_closing, is_english, is_question, is_specific_question,
    },
};

/// Words by which a closing question points back at the options.
static POINTS_BACK: Pattern = pattern!(
    r"(?i-u:\bwhich (?:one|do|would|should|shall|is|of|way)\b|\b(?:prefer\w*|think|thoughts|proceed|continue|go ahead|go with|options?|approach\w*|choice|choose|pick|sounds?|works? for you|these|those|that|direction|instead|me to do)\b)"
);
static ADDS: Pattern =
    pattern!(r"^(?i-u:also|and|additionally|separately|one more|finally|second)(?-u:\b)");
static OFFERS_ANOTHER_WAY: Pattern = pattern!(r"^(?i-u:or|alternatively)(?-u:\b)");

/// Refuses a question that stands right above the one that is `asked`. With text between them, it
/// only leads into that text.
pub fn check_above(before: &[Line], asked: &Line) -> Result<(), Problem> {
    let mut upwards = written(before)
        .rev()
        .skip_while(|line| line.number != asked.number);
    match upwards.nth(1) {
        Some(above) if is_specific_question(&above.text) && !above.is_heading => Err(second(above)),
        _ => Ok(()),
    }
}

/// Refuses a question below the options that neither is the one `asked` nor only asks for a pick.
pub fn check_below(after: &[Line], asked: Option<&Line>) -> Result<(), Problem> {
    let mut is_first = true;
    for line in written(after) {
        let text = YES_OR_NO.replace(&line.text, "");
        if !is_question(&text) && !line.text.contains("? ") {
            continue;
        }
        // All of that line is on the card.
        let is_asked = asked.is_some_and(|asked| asked.number == line.number);
        for sentence in text
            .split_inclusive(QUESTION_MARKS)
            .filter(|part| part.ends_with(QUESTION_MARKS))
        {
            let question = sentence.rsplit(". ").next().unwrap_or_default().trim();
            let asks_for_a_pick =
                is_closing(question) || POINTS_BACK.is_match(question) || !is_english(question);
            let is_the_same = if is_first {
                is_asked || asks_for_a_pick
            } else {
                is_closing(question)
            };
            let is_aside = OFFERS_ANOTHER_WAY.is_match(question) || question.starts_with("Why");
            if !is_aside && (!is_the_same || (ADDS.is_match(question) && !is_asked)) {
                return Err(second(line));
            }
            is_first = false;
        }
    }
    Ok(())
}

pub fn second(line: &Line) -> Problem {
    Problem::at(
        line,
        "this is a second question, with no options of its own; ask it by itself",
    )
}
