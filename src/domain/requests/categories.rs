//! What each category demands of a request.

use crate::domain::{Authority, Availability, Category, ChoiceOption, Kind, Refusal, Request};

impl Request {
    pub(in crate::domain) fn check_category(&mut self) -> Result<(), Refusal> {
        let is_name = |name: &String| {
            name.bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
        };
        if !self
            .options
            .iter()
            .flat_map(|choice| &choice.needs)
            .all(is_name)
        {
            return Err(Refusal::invalid(
                "options",
                "`needs` lists the names of credentials, such as JIRA_TOKEN, and never a value",
            ));
        }
        let offers = |test: fn(&ChoiceOption) -> bool| {
            self.options
                .iter()
                .any(|choice| choice.can_be_chosen() && test(choice))
        };
        let broken = match self.category {
            _ if self.kind == Kind::Approval => None,
            Category::ToolInstallation if !offers(installs) || !offers(skips) => Some(
                "a `tool_installation` choice must offer both to install (an option with a `command`, or labelled \
                 Install…) and to skip (the `fallback` option, or one labelled Skip…)",
            ),
            Category::Credentials if !offers(|choice| !choice.needs.is_empty()) => Some(
                "a `credentials` choice must list the names of the credentials, in an option's `needs`",
            ),
            Category::Credentials if !offers(works_from_files) => Some(
                "a `credentials` choice must offer a file-based alternative: an available option with `files`, that `needs` nothing",
            ),
            _ => None,
        };
        if let Some(rule) = broken {
            return Err(Refusal::invalid("options", rule));
        }
        self.multiple |= self.category == Category::Platform
            && self.kind == Kind::Choice
            && self.options.len() > 1;
        if self.category == Category::ToolInstallation {
            if self.multiple {
                return Err(Refusal::invalid(
                    "multiple",
                    "a `tool_installation` choice takes one answer",
                ));
            }
            self.authority = self.authority.max(Authority::Owner);
        }
        Ok(())
    }
}

fn installs(choice: &ChoiceOption) -> bool {
    choice.command.is_some() || choice.label.to_lowercase().starts_with("install")
}

fn skips(choice: &ChoiceOption) -> bool {
    !installs(choice) && (choice.fallback || choice.label.to_lowercase().starts_with("skip"))
}

fn works_from_files(choice: &ChoiceOption) -> bool {
    choice.status == Availability::Available && choice.needs.is_empty() && !choice.files.is_empty()
}
