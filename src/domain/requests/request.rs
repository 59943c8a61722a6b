//! What a pipeline asks.

use std::{fmt, str::FromStr};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::domain::{
    Attachment, Channel, DecisionId, Evidence, Period, Principal, Refusal, ToolUse, as_text, words,
};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with a `question`")]
#[schemars(extend("required" = ["question"]))]
pub struct Request {
    /// One sentence. Put the rest in `context`.
    pub question: String,
    /// Markdown: what is being decided, and why it matters.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<String>,
    /// With none, the answer is free text.
    #[serde(deserialize_with = "labels_or_objects")]
    #[schemars(schema_with = "schema_of_options")]
    pub options: Vec<ChoiceOption>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recommendation: Option<Recommendation>,
    /// Whether several options may be chosen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub multiple: bool,
    /// An approval takes no options, and only a person settles it.
    pub kind: Kind,
    /// What an approval is of, such as a commit. It is never cut or altered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quorum: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_for: Option<Period>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// Someone whose approval does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub exclude_requester: Option<Principal>,
    /// With `owner`, silence never takes the recommendation. Use it for what is costly or hard to undo.
    pub authority: Authority,
    /// `credentials` needs an option with `needs` and another with `files`. `tool_installation` needs
    /// one option that installs and one that skips.
    pub category: Category,
    /// A stable name for what is decided, such as database_engine, under which the answer is remembered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// How widely the answer is remembered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// The repository's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<String>,
    /// The name or the role of whoever asks, such as architect.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// Asking again with the same id returns the same decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_id: Option<String>,
    /// When silence settles it, such as 4h, or never.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deadline: Option<Deadline>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<Channel>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<Principal>,
    /// Whether its card goes into its run's thread.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub thread: bool,
    /// The branch that the asker works on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// What the asker is working on, in one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    /// The question's subject in a word or two, shown before it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// What the agent said just before it asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lead_in: Option<String>,
    /// The id under which the agent checks in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// For an approval, the one use of a tool that it is of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<ToolUse>,
    /// The id of a precedent that you judge to be the same decision. You get its question and answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_as: Option<DecisionId>,
    /// Set false if acting on the answer cannot be undone: deleting data, sending, publishing, paying.
    /// Then only a person settles it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reversible: Option<bool>,
    /// Set true only if it is worth waking someone. It then notifies its owners outside working hours too.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub urgent: bool,
    /// Whether the `owner` authority is only a hook's caution. The choice may then name a precedent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub assumed_authority: bool,
    /// Plans, diffs, logs and pictures, each uploaded to `/v1/attachments` first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// For an approval: set true if you can use an edited version of `context`, which then comes back
    /// as `amended`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub amendable: bool,
    /// For an approval, its place among those under its key, such as a build's number. It supersedes
    /// none whose number is the same or higher.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub order: Option<u64>,
    /// For an approval that was masked, a keyed hash of its original text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seal: Option<String>,
}

/// One of a request's options.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Choice")]
pub struct ChoiceOption {
    pub id: String,
    /// A few words.
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    /// A mock-up or a sample of code, shown in fixed width.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preview: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pros: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cons: Vec<String>,
    pub status: Availability,
    /// The files that choosing this would generate.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// What choosing this would run, and how long that takes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub takes: Option<String>,
    /// The names of the credentials that it needs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub configured: bool,
    /// What it would mean downstream.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub impacts: Vec<String>,
    /// Marks the option that always works.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub fallback: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object with an `option`")]
pub struct Recommendation {
    /// An option's label or id.
    pub option: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rationale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// The evidence that it rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub consequences: Option<String>,
    /// What would change the recommendation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub would_change: Option<String>,
}

words! {
    #[derive(Default)]
    Kind { #[default] Choice = "choice", Approval = "approval" }
}

words! {
    /// Who may settle a decision, from the least to the most demanding.
    #[derive(Default)]
    Authority { #[default] Delegable = "delegable", Owner = "owner", Policy = "policy" }
}

words! {
    #[derive(Default)]
    Category {
        #[default] General = "general",
        ToolInstallation = "tool_installation",
        Credentials = "credentials",
        Platform = "platform",
        Architecture = "architecture",
    }
}

words! {
    #[derive(Default)]
    Availability as "Status" {
        #[default] Available = "available",
        Unavailable = "unavailable",
        NeedsCredentials = "needs_credentials",
    }
}

words! {
    Confidence { Low = "low", Medium = "medium", High = "high" }
}

words! {
    Scope { Run = "run", Project = "project", Team = "team", None = "none" }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Deadline {
    Never,
    After(Period),
}

impl fmt::Display for Deadline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Never => f.write_str("never"),
            Self::After(period) => period.fmt(f),
        }
    }
}

impl FromStr for Deadline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().eq_ignore_ascii_case("never") {
            return Ok(Self::Never);
        }
        let period = text.parse()?;
        if period == Period::seconds(0) {
            return Err("a deadline must be at least 1s, or `never`".to_owned());
        }
        Ok(Self::After(period))
    }
}

as_text!(Deadline, "examples": ["4h"]);

impl Deadline {
    pub fn period(self) -> Option<Period> {
        if let Self::After(period) = self {
            Some(period)
        } else {
            None
        }
    }
}

impl ChoiceOption {
    pub fn labelled(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..Self::default()
        }
    }

    /// A person may choose an option that needs credentials, since they can supply them.
    pub fn can_be_chosen(&self) -> bool {
        self.status != Availability::Unavailable
    }
}

impl Request {
    /// The options with the numbers that people see.
    pub fn numbered(&self) -> impl Iterator<Item = (usize, &ChoiceOption)> {
        (1..).zip(&self.options)
    }

    pub fn by_id(&self, id: &str) -> Option<(usize, &ChoiceOption)> {
        self.numbered().find(|(_, option)| option.id == id)
    }

    /// The options that can be chosen, with their numbers.
    pub fn offered(&self) -> impl Iterator<Item = (usize, &ChoiceOption)> {
        self.numbered().filter(|(_, option)| option.can_be_chosen())
    }

    pub fn by_number(&self, number: usize) -> Option<&ChoiceOption> {
        self.options.get(number.checked_sub(1)?)
    }

    pub fn recommending(&self, number: usize) -> Result<Recommendation, Refusal> {
        let option = self.by_number(number).ok_or_else(|| {
            Refusal::invalid("recommendation", format!("there is no option {number}"))
        })?;
        Ok(Recommendation {
            option: option.id.clone(),
            ..Recommendation::default()
        })
    }

    /// The option that carries the ★. Weak evidence earns none, nor does an option that cannot be
    /// chosen.
    pub fn star(&self) -> Option<(usize, &ChoiceOption)> {
        let recommendation = self
            .recommendation
            .as_ref()
            .filter(|recommendation| recommendation.confidence != Some(Confidence::Low))?;
        self.by_id(&recommendation.option)
            .filter(|(_, option)| option.can_be_chosen())
    }

    /// The option that may be taken without a person, if there is one.
    pub fn default_option(&self) -> Option<(usize, &ChoiceOption)> {
        if !self.is_delegable() {
            return None;
        }
        self.available_star()
    }

    pub(in crate::domain) fn available_star(&self) -> Option<(usize, &ChoiceOption)> {
        self.star()
            .filter(|(_, option)| option.status == Availability::Available)
    }

    pub fn is_reversible(&self) -> bool {
        self.reversible != Some(false)
    }

    /// Whether anything but a person's answer to this very request may settle it.
    pub(in crate::domain) fn is_delegable(&self) -> bool {
        self.authority == Authority::Delegable && self.is_reversible()
    }

    /// The request with all that a rule may have demanded of the `stored` one.
    pub(in crate::domain) fn raised_like(self, stored: &Request) -> Self {
        let reversible = if stored.is_reversible() {
            self.reversible
        } else {
            stored.reversible
        };
        Self {
            authority: self.authority.max(stored.authority),
            assumed_authority: self.assumed_authority && stored.assumed_authority,
            quorum: self.quorum.max(stored.quorum),
            reversible,
            ..self
        }
    }
}

/// Reads options that are each a label or an object. An untagged enum would do the same, but its
/// errors would not name the field at fault.
pub(in crate::domain) fn labels_or_objects<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Vec<ChoiceOption>, D::Error> {
    struct Either(ChoiceOption);
    struct LabelOrObject;

    impl<'de> de::Visitor<'de> for LabelOrObject {
        type Value = ChoiceOption;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a label in quotes, or an object with a `label`")
        }

        fn visit_str<E: de::Error>(self, label: &str) -> Result<ChoiceOption, E> {
            Ok(ChoiceOption::labelled(label))
        }

        fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<ChoiceOption, A::Error> {
            ChoiceOption::deserialize(de::value::MapAccessDeserializer::new(map))
        }
    }

    impl<'de> Deserialize<'de> for Either {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            deserializer.deserialize_any(LabelOrObject).map(Self)
        }
    }

    Ok(Vec::<Either>::deserialize(deserializer)?
        .into_iter()
        .map(|either| either.0)
        .collect())
}

pub(in crate::domain) fn schema_of_options(generator: &mut SchemaGenerator) -> Schema {
    let option = generator.subschema_for::<ChoiceOption>();
    let item = if generator.contract().is_serialize() {
        option
    } else {
        json_schema!({"anyOf": [{"type": "string"}, option]})
    };
    json_schema!({"type": "array", "items": item})
}
