//! Checks a request against the limits, masks credentials in it, and fills in its defaults.

use crate::domain::{
    Authority, ChoiceOption, Kind, Recommendation, Refusal, Request, Scope, limits, text,
};

/// For text that only the size of the whole request limits.
const UNLIMITED: usize = usize::MAX;

impl Request {
    /// The request as it is stored and shown. Checking the result again changes nothing.
    pub fn checked(mut self) -> Result<Self, Refusal> {
        self.check_approval()?;
        self.question = required("question", &self.question, limits::QUESTION)?;
        optional("context", &mut self.context, limits::CONTEXT).map_err(suggest_attaching)?;
        self.check_attachments()?;
        optional("lead_in", &mut self.lead_in, limits::LEAD_IN)?;
        for (field, line) in [("task", &mut self.task), ("header", &mut self.header)] {
            *line = line.as_deref().map(text::one_line);
            optional(field, line, limits::NAME)?;
        }
        self.check_options()?;
        if let Some(recommendation) = &mut self.recommendation {
            recommendation.check(&self.options)?;
        }
        for (field, name) in [
            ("key", &mut self.key),
            ("project", &mut self.project),
            ("run", &mut self.run),
            ("phase", &mut self.phase),
            ("agent", &mut self.agent),
            ("branch", &mut self.branch),
            ("session", &mut self.session),
            ("request_id", &mut self.request_id),
        ] {
            if let Some(name) = name {
                *name = checked_name(field, name)?;
            }
        }
        self.scope = Some(self.checked_scope()?);
        self.check_category()?;
        if self.assumed_authority && (self.kind, self.authority) != (Kind::Choice, Authority::Owner)
        {
            return Err(Refusal::invalid(
                "assumed_authority",
                "is only for an `owner` choice",
            ));
        }
        if self.thread && self.run.is_none() {
            return Err(Refusal::invalid("thread", "needs a `run`"));
        }
        if self.owners.len() > limits::OWNERS {
            return Err(Refusal::over_limit("owners", limits::OWNERS));
        }
        Ok(self)
    }

    fn check_options(&mut self) -> Result<(), Refusal> {
        if self.options.len() > limits::OPTIONS {
            let problem = format!(
                "{} options is over the limit of {}",
                self.options.len(),
                limits::OPTIONS
            );
            return Err(Refusal::invalid("options", problem));
        }
        for index in 0..self.options.len() {
            let field = format!("options[{index}]");
            self.options[index].check(&field)?;
            let earlier = &self.options[..index];
            let option = &self.options[index];
            if earlier.iter().any(|other| other.id == option.id) {
                return Err(Refusal::invalid(
                    field + ".id",
                    format!(
                        "duplicate option id `{}`; no two options may be the same",
                        option.id
                    ),
                ));
            }
            if option.fallback && earlier.iter().any(|other| other.fallback) {
                return Err(Refusal::invalid(
                    field + ".fallback",
                    "only one option can be the fallback",
                ));
            }
        }
        Ok(())
    }

    fn checked_scope(&self) -> Result<Scope, Refusal> {
        match self.scope {
            Some(Scope::Run) if self.run.is_none() => {
                Err(Refusal::invalid("scope", "`run` needs a `run`"))
            }
            Some(Scope::Project) if self.project.is_none() => {
                Err(Refusal::invalid("scope", "`project` needs a `project`"))
            }
            Some(scope) => Ok(scope),
            None if self.run.is_some() => Ok(Scope::Run),
            None if self.project.is_some() => Ok(Scope::Project),
            None => Ok(Scope::Team),
        }
    }
}

impl ChoiceOption {
    fn check(&mut self, field: &str) -> Result<(), Refusal> {
        self.label = required(
            &format!("{field}.label"),
            &text::one_line(&text::clean(&self.label)),
            limits::LABEL,
        )?;
        self.id = match self.id.as_str() {
            "" => default_id(&self.label),
            id => checked_name(&format!("{field}.id"), id)?,
        };
        for part in [&mut self.description, &mut self.command, &mut self.takes] {
            optional(field, part, UNLIMITED)?;
        }
        // The spaces at the start of a mock-up are part of the picture.
        self.preview = self.preview.take().and_then(|given| {
            let shown = text::mask(&text::visible(&given));
            let shown = shown.trim_start_matches('\n').trim_end();
            (!shown.is_empty()).then(|| shown.to_owned())
        });
        for lines in [
            &mut self.pros,
            &mut self.cons,
            &mut self.files,
            &mut self.needs,
            &mut self.impacts,
        ] {
            *lines = lines
                .iter()
                .map(|line| text::safe(line))
                .filter(|line| !line.is_empty())
                .collect();
        }
        Ok(())
    }
}

impl Recommendation {
    fn check(&mut self, options: &[ChoiceOption]) -> Result<(), Refusal> {
        let named = required("recommendation.option", &self.option, limits::NAME)?;
        let by_label = || {
            options
                .iter()
                .find(|option| default_id(&option.label) == default_id(&named))
        };
        let Some(option) = options
            .iter()
            .find(|option| option.id == named)
            .or_else(by_label)
        else {
            let ids: Vec<&str> = options.iter().map(|option| option.id.as_str()).collect();
            let problem = format!("`{named}` is not among the options [{}]", ids.join(", "));
            return Err(Refusal::invalid("recommendation.option", problem));
        };
        self.option = option.id.clone();
        for part in [
            &mut self.rationale,
            &mut self.basis,
            &mut self.consequences,
            &mut self.would_change,
        ] {
            optional("recommendation", part, UNLIMITED)?;
        }
        Ok(())
    }
}

fn suggest_attaching(refusal: Refusal) -> Refusal {
    match refusal {
        Refusal::Invalid { field, problem } => {
            Refusal::invalid(field, problem + "; send a longer text as an attachment")
        }
        other => other,
    }
}

fn default_id(label: &str) -> String {
    let id = label
        .to_lowercase()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join("_");
    // Joining words can form the shape of a credential, and lower case can be longer.
    text::mask(&id).chars().take(limits::NAME).collect()
}

/// Masking could make two names equal, so a credential in one is refused.
fn checked_name(field: &str, name: &str) -> Result<String, Refusal> {
    text::name(field, &text::clean(name))
}

/// Cleans and masks text that is only shown.
fn limited(field: &str, raw: &str, limit: usize) -> Result<String, Refusal> {
    let cleaned = text::clean(raw);
    text::within(field, &cleaned, limit)?;
    // The mask can be longer than a short password.
    Ok(text::shorten(&text::mask(&cleaned), limit))
}

fn required(field: &str, raw: &str, limit: usize) -> Result<String, Refusal> {
    let text = limited(field, raw, limit)?;
    if text.is_empty() {
        return Err(Refusal::invalid(
            field,
            "is required, and must not be empty",
        ));
    }
    Ok(text)
}

/// Text that turns out to be empty is dropped.
fn optional(field: &str, value: &mut Option<String>, limit: usize) -> Result<(), Refusal> {
    if let Some(raw) = value.take() {
        let text = limited(field, &raw, limit)?;
        if !text.is_empty() {
            *value = Some(text);
        }
    }
    Ok(())
}
