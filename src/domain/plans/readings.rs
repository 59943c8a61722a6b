//! What the planner takes an owner's words to mean. Nothing of it counts until the owner confirms it.

use super::{
    Plan, Question, Settled,
    proposal::Reading,
    prose,
    questions::{SKIP, SKIP_LABEL},
    refuse,
};
use crate::domain::{self, ChoiceOption, Recommendation, Refusal, Request, Scope, Settings, text};

/// Stands for the item of a question that confirms several readings. No item can have this key.
pub(super) const SEVERAL: &str = "(several)";
const YES: &str = "yes";

impl Plan {
    /// The one card for all of a turn's readings.
    pub(super) fn read_answers(
        &mut self,
        readings: &[Reading],
        has_input: bool,
        settings: &Settings,
    ) -> Result<Question, Refusal> {
        // At the start, the goal and the sources are what was written.
        let is_the_start = self.question.is_none() && self.answers().is_empty();
        if !has_input && !self.has_new_source && !is_the_start {
            return refuse("nobody wrote anything in this turn, so there is no answer to read");
        }
        let mut checked: Vec<Reading> = Vec::new();
        for reading in readings {
            let item = self.known(&reading.item)?.key().to_owned();
            if checked.iter().any(|other| other.item == item) {
                return refuse(format!("`{item}` is read twice; give it one answer"));
            }
            let answer = prose(
                "answer",
                &text::one_line(&reading.answer),
                domain::limits::LABEL,
            )?;
            checked.push(Reading { item, answer });
        }
        if let [only] = &checked[..] {
            return self.read_one(only, settings);
        }
        // An item comes after those that it depends on, and must be settled after them too.
        checked.sort_by_key(|reading| {
            self.contents
                .items
                .iter()
                .position(|item| item.key() == reading.item)
        });
        let question = self.read_several(&checked, settings)?;
        self.readings = checked;
        Ok(question)
    }

    /// The options of the open question keep their numbers, and the reading has the ★.
    fn read_one(&self, reading: &Reading, settings: &Settings) -> Result<Question, Refusal> {
        let item = self.known(&reading.item)?;
        let mut wording = &item.requirement.title;
        let mut labels = Vec::new();
        if let Some(open) = &self.question
            && open.item == item.key()
        {
            wording = &open.question;
            labels.extend(
                open.options
                    .iter()
                    .take(domain::limits::OPTIONS - 1)
                    .cloned(),
            );
        }
        let mut answer = reading.answer.clone();
        if item.is_research() {
            if !labels.iter().any(|label| label == SKIP_LABEL) {
                labels.push(SKIP_LABEL.to_owned());
            }
            answer = research_label(&answer, &labels);
        }
        if labels.iter().all(|label| !text::same(label, &answer)) {
            labels.push(answer.clone());
        }
        let mut draft = Request {
            question: wording.clone(),
            recommendation: Some(Recommendation {
                option: answer,
                rationale: Some("This is how the planner reads what you wrote. Nothing is decided until you choose.".to_owned()),
                ..Recommendation::default()
            }),
            ..Request::default()
        };
        for label in labels {
            let mut option = ChoiceOption::labelled(&label);
            if item.is_research() && label == SKIP_LABEL {
                option.id = SKIP.to_owned();
            }
            draft.options.push(option);
        }
        Ok(self.complete(item, draft, settings)?.asked_afresh())
    }

    /// The readings on the open card, if that is one for several.
    pub fn unconfirmed_readings(&self) -> &[Reading] {
        match &self.question {
            Some(open) if open.item == SEVERAL => &self.readings,
            _ => &[],
        }
    }

    fn read_several(&self, readings: &[Reading], settings: &Settings) -> Result<Question, Refusal> {
        let mut lines = Vec::new();
        let mut most_guarded = self.known(&readings[0].item)?;
        for reading in readings {
            let item = self.known(&reading.item)?;
            if item.is_research() || item.is_in_conflict() {
                return refuse(format!(
                    "`{}` needs a card of its own, so read it in a turn by itself",
                    item.key()
                ));
            }
            if item.requirement.authority > most_guarded.requirement.authority {
                most_guarded = item;
            }
            let [title, answer] =
                [&item.requirement.title, &reading.answer].map(|said| text::escape_markdown(said));
            lines.push(format!("- **{title}:** {answer}"));
        }
        let yes = ChoiceOption {
            id: YES.to_owned(),
            ..ChoiceOption::labelled("Yes, all of it")
        };
        let draft = Request {
            question: "Has the planner understood you?".to_owned(),
            context: Some(format!(
                "{}\n\nIf a part is wrong, press **Custom…** and say so.",
                lines.join("\n")
            )),
            options: vec![yes, ChoiceOption::labelled("No, ask me each")],
            ..Request::default()
        };
        let mut question = self.complete(most_guarded, draft, settings)?.asked_afresh();
        question.request.key = Some(SEVERAL.to_owned());
        question.request.scope = Some(Scope::None);
        Ok(question)
    }

    /// Takes the answer to a card of several readings, or an overrule of it.
    pub(super) fn settle_several(&mut self, settled: &Settled) {
        let was_open = self
            .question
            .take_if(|open| open.decision == settled.decision)
            .is_some();
        if settled.resolution.option.as_deref() != Some(YES) {
            for key in self.keys_resting_on(settled.decision) {
                self.reopen(&key, "its reading was taken back");
            }
        } else if was_open {
            for Reading { item, answer } in std::mem::take(&mut self.readings) {
                let mut own = settled.clone();
                own.resolution.put_in_own_words(answer);
                self.settle(&item, own);
            }
        }
    }
}

/// Every option but "Skip it" sets a worker going, so a new one says that it does.
fn research_label(reading: &str, labels: &[String]) -> String {
    if reading.to_lowercase().starts_with(SKIP) {
        SKIP_LABEL.to_owned()
    } else if labels.iter().any(|label| text::same(label, reading)) {
        reading.to_owned()
    } else {
        text::shorten(&format!("Research this: {reading}"), domain::limits::LABEL)
    }
}
