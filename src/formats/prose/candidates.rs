//! Tells a list of options from a list of findings or steps, by the text around it.

use super::{
    Problem,
    lines::{Line, unwrap_sentences, written},
    lists::{Entry, List, numbered},
    phrases::{
        COLONS, NEEDED, OF_CHOOSING, OFFERS, ONLY_OFFERS, QUESTION_MARKS, STARS, YES_OR_NO,
        asks_to_pick, is_closing, is_english, is_open_question, is_question,
    },
};

/// A list, with the text on either side of it.
pub struct Candidate<'a> {
    pub list: &'a List,
    pub lead: Vec<Line>,
    /// The line after it, if that asks for a pick and does not head the next list.
    pub closing: Option<Line>,
}

/// `tail` is the text after the last list.
pub fn of<'a>(lists: &'a [List], tail: &[Line]) -> Vec<Candidate<'a>> {
    let mut candidates: Vec<Candidate> = Vec::new();
    for list in lists {
        let mut lead = unwrap_sentences(&list.lead);
        if let Some(previous) = candidates.last_mut()
            && let Some(closing) = closing_between_lists(&lead)
        {
            lead.retain(|line| line.number > closing.number);
            previous.closing = Some(closing);
        }
        candidates.push(Candidate {
            list,
            lead,
            closing: None,
        });
    }
    if let Some(last) = candidates.last_mut() {
        let closes = |text: &str| {
            is_closing(text)
                || is_question(text)
                || YES_OR_NO.is_match(text)
                || (!is_english(text) && OF_CHOOSING.is_match(text))
        };
        last.closing = written(tail).find(|line| closes(&line.text)).cloned();
    }
    candidates
}

/// The first line after a list closes it only if another line is left to head the next list.
fn closing_between_lists(between: &[Line]) -> Option<Line> {
    let mut lines = written(between);
    let first = lines.next()?;
    if lines.next().is_some() && is_closing(&first.text) {
        Some(first.clone())
    } else {
        None
    }
}

impl Candidate<'_> {
    /// The last line above the list that says anything.
    pub fn heading(&self) -> Option<&Line> {
        written(&self.lead).rfind(|line| !ONLY_OFFERS.is_match(&line.text))
    }

    /// Whether its heading names it, as `CACHE` does, and is not a sentence that leads into it.
    pub fn has_a_title(&self) -> bool {
        self.heading().is_some_and(|line| {
            !line.text.ends_with(':') || !line.text.contains(char::is_lowercase)
        })
    }

    /// Whether it would be a prompt even without the other lists.
    pub fn is_whole_prompt(&self) -> bool {
        self.closing.is_some() || self.lead.iter().any(|line| NEEDED.is_match(&line.text))
    }

    /// Whether anything marks it as options, and not as findings or steps.
    pub fn is_offer(&self, is_alone: bool) -> bool {
        let above = written(&self.lead)
            .next_back()
            .map_or("", |line| &line.text);
        let below = self.closing.as_ref().map_or("", |line| &line.text);
        if self.has_marks_of_options() || is_closing(below) || OFFERS.is_match(above) {
            return true;
        }
        if is_open_question(above) {
            return true;
        }
        let is_set_apart = self.list.first_line().is_set_apart;
        if is_set_apart && (OF_CHOOSING.is_match(below) || !self.list.advice.is_empty()) {
            return true;
        }
        let is_asked = asks_to_pick(below) || self.lead.iter().any(|line| asks_to_pick(&line.text));
        if is_asked && (is_set_apart || OF_CHOOSING.is_match(below) || OF_CHOOSING.is_match(above))
        {
            return true;
        }
        // A line such as "I will do this:" says that the list is something else.
        if above.ends_with(COLONS) && !NEEDED.is_match(above) {
            return false;
        }
        if below.to_lowercase().starts_with("which") || (is_question(below) && !is_english(below)) {
            return true;
        }
        // A list that is to be confirmed as a whole is a plan.
        if YES_OR_NO.is_match(below) {
            return false;
        }
        let asks = |line: &Line| asks_to_pick(&line.text) || NEEDED.is_match(&line.text);
        let heading_asks = self.heading().is_some_and(|line| asks_to_pick(&line.text));
        heading_asks || (is_alone && self.lead.iter().any(asks))
    }

    /// Whether the list itself has a ★, advice about an option, or an entry such as "Other".
    fn has_marks_of_options(&self) -> bool {
        let is_marked = |entry: &Entry| entry.is_starred() || entry.is_custom();
        let is_about_options =
            |text: &str| text.contains(STARS) || text.to_lowercase().contains("option");
        self.list.entries.iter().any(is_marked)
            || self
                .list
                .advice
                .iter()
                .any(|advice| is_about_options(&advice.line.text))
    }

    /// Refuses a list that looks like options but asks for something else.
    pub fn check(&self) -> Result<(), Problem> {
        let List { entries, whole, .. } = self.list;
        if let Some(blank) = whole.iter().find(|line| line.text.contains("___")) {
            return Err(Problem::at(
                blank,
                "this is a form to fill in, not a choice; ask each of its questions by itself",
            ));
        }
        if !self.list.first_line().is_set_apart && entries.iter().all(has_its_own_list) {
            return Err(Problem::at(
                self.list.first_line(),
                "each entry has a list of its own, so either could be the options; \
         give each list a heading with no number",
            ));
        }
        let questions: Vec<&Line> = entries
            .iter()
            .map(|entry| &entry.line)
            .filter(|line| line.text.contains(QUESTION_MARKS))
            .collect();
        let most_are_questions = questions.len() > entries.len() / 2;
        if most_are_questions && !entries.iter().any(Entry::is_starred) {
            return Err(Problem::at(
                questions[0],
                "these entries are separate questions, not options; ask each by itself",
            ));
        }
        Ok(())
    }
}

fn has_its_own_list(entry: &Entry) -> bool {
    let details = entry.details.iter();
    details.filter_map(|line| numbered(&line.text)).count() > 1
}
