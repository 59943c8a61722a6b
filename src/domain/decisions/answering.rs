//! Answering a choice, taking its ★, and overruling its answer.

use super::{Answer, Resolution, RoundEnd, Source, Transition, Vote, command::Draft};
use crate::domain::{Author, ChoiceOption, Refusal, Request, limits, text};

impl Draft<'_> {
    pub fn answer(&mut self, round: Option<u32>, answer: Answer) -> Result<(), Refusal> {
        if self.decision.is_approval()
            && let Author::Token(_) = self.author
            && let Answer::Option { id, note } = &answer
            && let Some(vote) = Vote::of(id, note.clone())
        {
            return self.vote(round, vote);
        }
        self.require_open_to_author(round)?;
        self.decision.choice_mut("answered with text")?;
        let resolution = self.authors_resolution(&answer)?;
        self.resolve(resolution, Transition::Resolved);
        Ok(())
    }

    pub fn overrule(&mut self, round: Option<u32>, answer: &Answer) -> Result<(), Refusal> {
        self.require_permission()?;
        if *answer == Answer::Defaults {
            return Err(Refusal::invalid("defaults", "an overrule names its answer"));
        }
        self.decision.choice_mut("overruled")?;
        self.decision.require_answer_in(round)?;
        let resolution = self.authors_resolution(answer)?;
        self.replace_answer(resolution)
    }

    /// Keeps the old answer as a past round, and settles the next round with the new one.
    pub fn replace_answer(&mut self, resolution: Resolution) -> Result<(), Refusal> {
        self.next_round(RoundEnd::Overruled, None)?;
        self.resolve(resolution, Transition::Overruled);
        Ok(())
    }

    pub fn just_decide(&mut self) {
        if self.require_permission().is_ok() {
            self.take_default(Source::Defaults, Some(&self.author.name()));
        }
    }

    /// Takes the ★ of an open choice that has a default, and otherwise does nothing.
    pub fn take_default(&mut self, source: Source, by: Option<&str>) {
        if !self.decision.needs_an_answer() {
            return;
        }
        let star = match source {
            Source::Deadline => self.decision.deadline_option(),
            _ => self.decision.default_option(),
        };
        let Some(star) = star else {
            return;
        };
        let source = if self.decision.last_failure().is_some() {
            Source::Fallback
        } else {
            source
        };
        let resolution = Resolution::of(Some(star), source, by, self.now);
        self.resolve(resolution, Transition::Resolved);
    }

    /// The answer as it is recorded in the author's name, if the request allows it.
    pub fn authors_resolution(&self, answer: &Answer) -> Result<Resolution, Refusal> {
        let request = &self.decision.request;
        let name = self.author.name();
        let by = Some(name.as_str());
        let mut resolution = match answer {
            Answer::Option { id, .. } => {
                Resolution::of(Some(offered(request, id)?), Source::Person, by, self.now)
            }
            Answer::Several { ids, .. } => {
                Resolution::of_several(all_offered(request, ids)?, Source::Person, by, self.now)
            }
            Answer::Custom { text, .. } => Resolution {
                custom: Some(text::exact("custom", text, limits::ANSWER)?),
                ..Resolution::of(None, Source::Person, by, self.now)
            },
            Answer::Defaults => {
                let Some(star) = request.default_option() else {
                    let problem =
                        "only a delegable, reversible choice with an available ★ has a default";
                    return Err(Refusal::invalid("defaults", problem));
                };
                Resolution::of(Some(star), Source::Defaults, by, self.now)
            }
        };
        resolution.note = checked_note(answer)?;
        resolution.by_name = self.author.display_name();
        Ok(resolution)
    }
}

fn checked_note(answer: &Answer) -> Result<Option<String>, Refusal> {
    let note = match answer {
        Answer::Option { note, .. }
        | Answer::Several { note, .. }
        | Answer::Custom { note, .. } => note.as_deref().unwrap_or_default(),
        Answer::Defaults => "",
    };
    if note.trim().is_empty() {
        return Ok(None);
    }
    text::exact("note", note, limits::ANSWER).map(Some)
}

fn offered<'a>(request: &'a Request, id: &str) -> Result<(usize, &'a ChoiceOption), Refusal> {
    let Some((number, option)) = request.by_id(id) else {
        let ids: Vec<&str> = request
            .options
            .iter()
            .map(|option| option.id.as_str())
            .collect();
        let problem = format!("`{id}` is not among the options [{}]", ids.join(", "));
        return Err(Refusal::invalid("option", problem));
    };
    if !option.can_be_chosen() {
        let problem = format!("{number}. {} is not available", option.label);
        return Err(Refusal::invalid("option", problem));
    }
    Ok((number, option))
}

fn all_offered<'a>(
    request: &'a Request,
    ids: &[String],
) -> Result<Vec<(usize, &'a ChoiceOption)>, Refusal> {
    if ids.is_empty() || (ids.len() > 1 && !request.multiple) {
        let count = if request.multiple {
            "at least"
        } else {
            "exactly"
        };
        let problem = format!("this decision takes {count} one option");
        return Err(Refusal::invalid("options", problem));
    }
    ids.iter().map(|id| offered(request, id)).collect()
}
