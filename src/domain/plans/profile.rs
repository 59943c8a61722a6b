//! Profiles: the items that each gate requires.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Impact, LAUNCH, Nature, Section, limits};
use crate::domain::{Authority, Refusal, Settings, check_name, text};

static SHIPPED: LazyLock<[Profile; 3]> = LazyLock::new(|| {
    [
        include_str!("profiles/prototype.yaml"),
        include_str!("profiles/product.yaml"),
        include_str!("profiles/regulated.yaml"),
    ]
    .map(|file| serde_saphyr::from_str(file).expect("the files are constant"))
});
const MOST_PER_TEAM: usize = 10;
const MOST_GATES: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Requirement {
    pub key: String,
    pub title: String,
    pub authority: Authority,
    pub impact: Impact,
    pub nature: Nature,
    pub section: Section,
    pub depends_on: Vec<String>,
    /// The last gate that it may be deferred to. By default, its own.
    pub defer_until: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Gate {
    pub name: String,
    pub items: Vec<Requirement>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Profile {
    pub name: String,
    pub description: String,
    pub gates: Vec<Gate>,
}

impl Requirement {
    /// It may depend only on `known` keys, which rules out cycles.
    pub(super) fn checked(self, known: &[&str]) -> Result<Self, Refusal> {
        let key = text::slug(&self.key);
        if !(1..=limits::KEY).contains(&key.len())
            || !key
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Err(Refusal::invalid(
                "key",
                format!(
                    "`{}` must be 1 to {} letters, digits or `_`",
                    text::shorten(&text::one_line(&self.key), limits::TITLE),
                    limits::KEY
                ),
            ));
        }
        if known.contains(&key.as_str()) {
            return Err(Refusal::invalid(
                "key",
                format!("there is an item `{key}` already"),
            ));
        }
        if known.len() >= limits::ITEMS {
            return Err(Refusal::invalid(
                "items",
                format!("over the limit of {}", limits::ITEMS),
            ));
        }
        let mut depends_on: Vec<String> = self.depends_on.iter().map(|it| text::slug(it)).collect();
        depends_on.sort();
        depends_on.dedup();
        if let Some(unknown) = depends_on.iter().find(|it| !known.contains(&it.as_str())) {
            return Err(Refusal::invalid(
                "depends_on",
                format!(
                    "`{key}` depends on `{}`, which does not come before it",
                    text::shorten(unknown, limits::KEY)
                ),
            ));
        }
        Ok(Self {
            title: text::exact("title", &text::one_line(&self.title), limits::TITLE)?,
            key,
            depends_on,
            ..self
        })
    }
}

impl Profile {
    pub fn requirements(&self) -> impl Iterator<Item = (&str, &Requirement)> {
        self.gates
            .iter()
            .flat_map(|gate| gate.items.iter().map(|item| (gate.name.as_str(), item)))
    }

    pub fn checked(mut self) -> Result<Self, Refusal> {
        self.name = self.name.trim().to_lowercase();
        check_name("name", &self.name)?;
        text::within("name", &self.name, limits::KEY)?;
        text::within("description", &self.description, limits::NOTE)?;
        self.description = text::mask(&text::one_line(&text::clean(&self.description)));
        let names: Vec<String> = self
            .gates
            .iter()
            .map(|gate| text::slug(&gate.name))
            .collect();
        let launch = names
            .iter()
            .position(|name| name == LAUNCH)
            .filter(|_| names.len() <= MOST_GATES);
        let launch = launch.ok_or_else(|| {
            Refusal::invalid(
                "gates",
                format!("there may be up to {MOST_GATES}, and one must be named `{LAUNCH}`"),
            )
        })?;
        let mut keys: Vec<String> = Vec::new();
        for (index, gate) in self.gates.iter_mut().enumerate() {
            gate.name.clone_from(&names[index]);
            check_name("gates.name", &gate.name)?;
            if names[..index].contains(&gate.name) || index > launch && !gate.items.is_empty() {
                return Err(Refusal::invalid(
                    "gates",
                    format!(
                        "`{}` is named twice, or has items though it comes after `{LAUNCH}`",
                        gate.name
                    ),
                ));
            }
            for item in &mut gate.items {
                *item = item
                    .clone()
                    .checked(&keys.iter().map(String::as_str).collect::<Vec<_>>())?;
                item.defer_until = item.defer_until.as_deref().map(text::slug);
                if item
                    .defer_until
                    .as_ref()
                    .is_some_and(|until| !names[index..].contains(until))
                    || item.nature == Nature::Research
                {
                    return Err(Refusal::invalid(
                        "items",
                        format!(
                            "`{}` can be deferred only to a later gate, and cannot be research, which is never required",
                            item.key
                        ),
                    ));
                }
                keys.push(item.key.clone());
            }
        }
        Ok(self)
    }
}

impl Settings {
    /// The shipped ones, and then the team's.
    pub fn all_profiles(&self) -> impl Iterator<Item = &Profile> {
        SHIPPED.iter().chain(&self.profiles)
    }

    /// The profile, if this team can use it.
    pub fn profile(&self, name: &str) -> Result<&Profile, Refusal> {
        let Some(profile) = self
            .all_profiles()
            .find(|it| text::same(&it.name, name.trim()))
        else {
            let names: Vec<&str> = self.all_profiles().map(|it| it.name.as_str()).collect();
            return Err(Refusal::invalid(
                "profile",
                format!("there is no such profile; there are {}", names.join(", ")),
            ));
        };
        if self.policy.is_empty()
            && profile
                .requirements()
                .any(|(_, it)| it.authority == Authority::Policy)
        {
            return Err(Refusal::invalid(
                "profile",
                format!(
                    "`{}` needs a policy group, and this team has none",
                    profile.name
                ),
            ));
        }
        Ok(profile)
    }

    /// Replaces the team's profile of that name. Plans that use it keep the items that they have.
    pub fn add_profile(&mut self, profile: Profile) -> Result<(), Refusal> {
        self.profiles.retain(|other| other.name != profile.name);
        if SHIPPED.iter().any(|it| it.name == profile.name) || self.profiles.len() >= MOST_PER_TEAM
        {
            return Err(Refusal::invalid(
                "name",
                format!(
                    "a team may have {MOST_PER_TEAM} profiles of its own, under names that yourcall's do not have"
                ),
            ));
        }
        self.profiles.push(profile);
        Ok(())
    }
}
