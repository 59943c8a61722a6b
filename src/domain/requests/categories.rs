//! What each category demands of a request.

use crate::domain::{Authority, Availability, Category, ChoiceOption, Kind, Refusal, Request};

impl Request {
    pub(in crate::domain) fn check_category(&mut self) -> Result<(), Refusal> {
        let mut needs = self.options.iter().flat_map(|option| &option.needs);
        if !needs.all(|need| is_a_name(need)) {
            let problem =
                "`needs` lists the names of credentials, such as JIRA_TOKEN, and never a value";
            return Err(Refusal::invalid("options", problem));
        }
        if let Some(problem) = self.missing_option() {
            return Err(Refusal::invalid("options", problem));
        }
        match self.category {
            Category::Platform if self.kind == Kind::Choice && self.options.len() > 1 => {
                self.multiple = true;
            }
            Category::ToolInstallation if self.multiple => {
                let problem = "a `tool_installation` choice takes one answer";
                return Err(Refusal::invalid("multiple", problem));
            }
            Category::ToolInstallation => self.authority = self.authority.max(Authority::Owner),
            _ => {}
        }
        Ok(())
    }

    /// Describes an option that the category demands and the request lacks.
    fn missing_option(&self) -> Option<&'static str> {
        if self.kind == Kind::Approval {
            return None;
        }
        let offers =
            |test: fn(&ChoiceOption) -> bool| self.offered().any(|(_, option)| test(option));
        match self.category {
            Category::ToolInstallation if !offers(installs) || !offers(skips) => Some(
                "a `tool_installation` choice must offer both to install (an option with a \
                 `command`, or labelled Install…) and to skip (the `fallback` option, or one \
                 labelled Skip…)",
            ),
            Category::Credentials if !offers(|option| !option.needs.is_empty()) => Some(
                "a `credentials` choice must list the names of the credentials, \
                 in an option's `needs`",
            ),
            Category::Credentials if !offers(works_from_files) => Some(
                "a `credentials` choice must offer a file-based alternative: \
                 an available option with `files`, that `needs` nothing",
            ),
            _ => None,
        }
    }
}

fn is_a_name(text: &str) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
}

fn installs(option: &ChoiceOption) -> bool {
    option.command.is_some() || option.label.to_lowercase().starts_with("install")
}

fn skips(option: &ChoiceOption) -> bool {
    !installs(option) && (option.fallback || option.label.to_lowercase().starts_with("skip"))
}

fn works_from_files(option: &ChoiceOption) -> bool {
    option.status == Availability::Available && option.needs.is_empty() && !option.files.is_empty()
}
