//! What an option's words say that it installs, takes and needs.

use super::Pattern;
use crate::domain::{ChoiceOption, text};

/// The start of a command that installs something.
static INSTALLER: Pattern = pattern!(
    r"(?:sudo )?(?-u:\b)(?:(?:brew|apt|apt-get|dnf|yum|zypper|pip3?|pipx|npm|pnpm|yarn|bun|cargo|gem|go|winget|choco|scoop|snap|apk|conda|mise|nvm|uv tool|npx [a-z-]+) (?:-y )?(?:install|add|i)|pacman -Sy?|curl -[a-zA-Z]+ https?:[^ ]+ \|)(?-u:\b)?"
);
/// The verb, in several languages.
static INSTALLS: Pattern = pattern!(
    r"(?i-u:\b(?:install|instal(?:ar|e)|install(?:er|are|ieren))\b)|安装|安裝|インストール|설치|[Уу]станови"
);
static DECLINES: Pattern = pattern!(r"(?i-u:\b(?:skip|no|not|don't|without)\b)");
/// A word at which a sentence goes on after a command.
const SENTENCE_WORDS: [&str; 12] = [
    "and", "then", "if", "to", "for", "or", "which", "so", "now", "first", "in", "on",
];
/// A length of time such as `~2 min`.
static DURATION: Pattern =
    pattern!(r"~? ?[0-9]+(?:[-–][0-9]+)? ?(?i-u:sec(?:ond)?s?|min(?:ute)?s?|hours?)(?-u:\b)");
static REQUIRES: Pattern = pattern!(r"(?i-u:\b(?:requires?|needs?)\b)");

/// Whether the words propose to install something, and do not decline to.
pub fn speaks_of_installing(words: &str) -> bool {
    let sentence = words.rsplit(". ").next().unwrap_or_default();
    let verb = INSTALLS.find(sentence);
    verb.is_some_and(|verb| !DECLINES.is_match(&sentence[..verb.start()]))
}

pub fn installs(option: &ChoiceOption) -> bool {
    let description = option.description.as_deref().unwrap_or_default();
    let first_line = description.lines().next().unwrap_or_default();
    let said = [option.label.as_str(), first_line];
    option.command.is_some()
        || said
            .iter()
            .any(|words| speaks_of_installing(words) || command_in(words).is_some())
}

/// `said` is all that the prompt says of the option.
pub fn fill_in(option: &mut ChoiceOption, said: &str) {
    let lines = said.lines().filter(|line| REQUIRES.is_match(line));
    option.needs = lines
        .flat_map(text::variable_names)
        .map(str::to_owned)
        .collect();
    // `--exec` runs the command of an option that has needs, and words from prose must never run.
    if option.needs.is_empty() {
        option.command = command_in(said);
    }
    if installs(option) {
        option.takes = DURATION
            .find(said)
            .map(|found| found.as_str().trim().to_owned());
    }
}

/// The first command that installs something, up to where the sentence goes on.
fn command_in(said: &str) -> Option<String> {
    let start = INSTALLER.find(said)?;
    let rest = said[start.end()..]
        .split(['`', '(', '\n', '—', '–', ','])
        .next()?;
    if !rest.is_empty() && !rest.starts_with(' ') {
        return None;
    }
    let rest = rest.split(". ").next()?.trim_end_matches(['.', '?', ' ']);
    let arguments = rest
        .split_whitespace()
        .take_while(|word| !SENTENCE_WORDS.contains(word));
    Some(
        [start.as_str()]
            .into_iter()
            .chain(arguments)
            .collect::<Vec<_>>()
            .join(" "),
    )
}
