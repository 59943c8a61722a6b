//! An agent's use of a tool, and which commands an approval in advance covers.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Refusal, limits, text};

/// With any of these, a command line can do more than run one program on its arguments.
const SHELL_SYNTAX: &str = ";&|<>$`(){}\\!\n";
/// A longer command is approved one use at a time, since lists must show all that is covered.
const LONGEST_COVERED: usize = 300;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolUse {
    pub name: String,
    /// The command line, if running it is all that the use does. A person can allow it in advance.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// Where it runs, if not at the top of the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// What the agent suggests allowing in advance, such as `npm install *`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
}

/// The commands that a standing approval covers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Coverage {
    Command(String),
    /// Every plain command that starts with these words.
    Prefix(String),
}

impl ToolUse {
    /// The tool with which Claude Code asks to carry out a plan, which is written in Markdown.
    pub const PLAN: &str = "ExitPlanMode";

    pub fn is_a_plan(&self) -> bool {
        self.name == Self::PLAN
    }

    pub(in crate::domain) fn check(&self) -> Result<(), Refusal> {
        text::exact("tool.name", &self.name, limits::NAME)?;
        for (field, given) in [
            ("tool.command", &self.command),
            ("tool.folder", &self.folder),
            ("tool.rule", &self.rule),
        ] {
            if let Some(given) = given
                && text::exact(field, given, limits::CONTEXT)? != *given
            {
                let problem = "must have no space at either end";
                return Err(Refusal::invalid(field, problem));
            }
        }
        Ok(())
    }

    /// The suggested rule if that covers this very command, or else the command alone.
    pub fn coverage(&self) -> Option<Coverage> {
        let command = self.command.as_ref()?;
        // Neither platform can show these exactly within a line of code.
        if command.chars().count() > LONGEST_COVERED || command.contains(['\n', '`']) {
            return None;
        }
        if let Some(rule) = &self.rule
            && let Some(prefix) = rule.strip_suffix(" *").or(rule.strip_suffix(":*"))
        {
            let coverage = Coverage::Prefix(prefix.to_owned());
            if !prefix.is_empty() && coverage.includes(command) {
                return Some(coverage);
            }
        }
        Some(Coverage::Command(command.clone()))
    }
}

impl Coverage {
    pub fn includes(&self, command: &str) -> bool {
        match self {
            Self::Command(exact) => command == exact,
            Self::Prefix(prefix) => {
                let Some(arguments) = command.strip_prefix(prefix.as_str()) else {
                    return false;
                };
                let is_plain = !command.contains(|letter| SHELL_SYNTAX.contains(letter));
                is_plain && (arguments.is_empty() || arguments.starts_with(' '))
            }
        }
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Command(command) => write!(f, "exactly `{command}`"),
            Self::Prefix(prefix) => write!(f, "any single command that starts with `{prefix}`"),
        }
    }
}
