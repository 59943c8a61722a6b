//! The headings and labels of requests and learnings, which cards and the terminal share.

use crate::domain::{Category, Confidence, Habit, Reach, Recommendation, Request, Source, text};

const ANSWER_IN_A_HABIT: usize = 80;
const KEY: usize = 60;

impl Category {
    /// Its emoji and its name.
    pub fn heading(self) -> (&'static str, &'static str) {
        match self {
            Self::General => ("❓", "Decision"),
            Self::ToolInstallation => ("🔧", "Tool installation"),
            Self::Credentials => ("🔑", "Credentials"),
            Self::Platform => ("🧭", "Platform"),
            Self::Architecture => ("🏗️", "Architecture"),
        }
    }
}

impl Request {
    /// What goes before the recommended option.
    pub fn advice_lead(&self) -> &'static str {
        let confidence = self
            .recommendation
            .as_ref()
            .and_then(|advice| advice.confidence);
        match (self.star(), confidence) {
            (Some(_), _) => "★ Recommended:",
            (None, Some(Confidence::Low)) => "No firm recommendation. Leaning to",
            (None, _) => "Would be recommended, if it were available:",
        }
    }

    /// An option's number, its ★ if it has one, and its label.
    pub fn option_line(&self, number: usize) -> String {
        let star = if self.star().is_some_and(|(starred, _)| starred == number) {
            "★ "
        } else {
            ""
        };
        format!(
            "{number}. {star}{}",
            self.by_number(number).map_or("", |option| &option.label)
        )
    }

    /// The question in one line, for a list. All uses of a tool have the same question, so there the
    /// input follows it.
    pub fn headline(&self) -> String {
        let Some(tool) = &self.tool else {
            return text::one_line(&self.question);
        };
        let input = tool.command.as_ref().or(self.context.as_ref());
        text::one_line(&format!(
            "{} {}",
            self.question,
            input.map_or("", String::as_str)
        ))
    }

    /// Under which key, and how widely, a person's answer is kept. Whatever takes an answer must
    /// show this, since the answer is then given to later requests in that person's name.
    pub fn key_reach(&self) -> Option<String> {
        let key = text::shorten(self.key.as_ref()?, KEY);
        let scope = self.slot_for(Source::Person)?.scope;
        Some(format!("remembered as {key} for the {scope}"))
    }

    /// Where it comes from, as far as it says.
    pub fn origin(&self) -> impl Iterator<Item = (&'static str, &str)> {
        // A run that is only the agent's session has a long id for a name, which tells a reader nothing.
        let run = if self.is_run_its_session() {
            &None
        } else {
            &self.run
        };
        given([
            ("project", &self.project),
            ("branch", &self.branch),
            ("run", run),
            ("phase", &self.phase),
            ("asked by", &self.agent),
            ("task:", &self.task),
        ])
    }
}

impl Recommendation {
    pub fn details(&self) -> impl Iterator<Item = (&'static str, &str)> {
        given([
            ("Basis:", &self.basis),
            ("Consequences:", &self.consequences),
            ("What would change it:", &self.would_change),
        ])
    }
}

impl Habit {
    pub fn sentence(&self) -> String {
        let answer = text::shorten(&text::one_line(&self.answer), ANSWER_IN_A_HABIT);
        match (self.chosen, self.of) {
            (_, 0 | 1) => format!(
                "This team has noted a preference for {answer} ({})",
                self.learning
            ),
            (chosen, of) => format!("This team chose {answer} {chosen} of the last {of} times"),
        }
    }
}

impl Reach {
    pub fn describe(&self) -> String {
        let mut parts = Vec::new();
        if let Some(project) = &self.project {
            parts.push(format!("project {project}"));
        }
        for (what, names) in [("agents", &self.agents), ("phases", &self.phases)] {
            let names: Vec<&str> = names.iter().map(String::as_str).collect();
            if !names.is_empty() {
                parts.push(format!("{what} {}", names.join(", ")));
            }
        }
        if parts.is_empty() {
            return "everywhere".to_owned();
        }
        parts.join(" · ")
    }
}

/// The parts that have a text, each with its label.
fn given<'a, const N: usize>(
    parts: [(&'static str, &'a Option<String>); N],
) -> impl Iterator<Item = (&'static str, &'a str)> {
    parts
        .into_iter()
        .filter_map(|(label, text)| Some((label, text.as_deref()?)))
}
