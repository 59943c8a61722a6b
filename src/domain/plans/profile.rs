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
        let key = checked_key(&self.key)?;
        if known.contains(&key.as_str()) {
            return Err(Refusal::invalid(
                "key",
                format!("there is an item `{key}` already"),
            ));
        }
        if known.len() >= limits::ITEMS {
            return Err(Refusal::over_limit("items", limits::ITEMS));
        }
        let mut depends_on: Vec<String> =
            self.depends_on.iter().map(|key| text::slug(key)).collect();
        depends_on.sort();
        depends_on.dedup();
        if let Some(unknown) = depends_on.iter().find(|key| !known.contains(&key.as_str())) {
            let unknown = text::shorten(unknown, limits::KEY);
            let problem = format!("`{key}` depends on `{unknown}`, which does not come before it");
            return Err(Refusal::invalid("depends_on", problem));
        }
        Ok(Self {
            title: text::exact("title", &text::one_line(&self.title), limits::TITLE)?,
            key,
            depends_on,
            ..self
        })
    }

    /// As `checked`, for a profile's item. `gates` are its own and those after it.
    fn checked_in_profile(self, known: &[String], gates: &[String]) -> Result<Self, Refusal> {
        let known: Vec<&str> = known.iter().map(String::as_str).collect();
        let mut item = self.checked(&known)?;
        item.defer_until = item.defer_until.as_deref().map(text::slug);
        let defers_backwards = item
            .defer_until
            .as_ref()
            .is_some_and(|gate| !gates.contains(gate));
        if defers_backwards || item.nature == Nature::Research {
            let problem = format!(
                "`{}` can be deferred only to a later gate, and cannot be research, \
                 which is never required",
                item.key
            );
            return Err(Refusal::invalid("items", problem));
        }
        Ok(item)
    }
}

fn checked_key(written: &str) -> Result<String, Refusal> {
    let key = text::slug(written);
    let is_plain = key
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if !is_plain || !(1..=limits::KEY).contains(&key.len()) {
        let written = text::shorten(&text::one_line(written), limits::TITLE);
        let problem = format!(
            "`{written}` must be 1 to {} letters, digits or `_`",
            limits::KEY
        );
        return Err(Refusal::invalid("key", problem));
    }
    Ok(key)
}

impl Profile {
    /// Each requirement, with the name of its gate.
    pub fn requirements(&self) -> impl Iterator<Item = (&str, &Requirement)> {
        self.gates
            .iter()
            .flat_map(|gate| gate.items.iter().map(|item| (gate.name.as_str(), item)))
    }

    pub(super) fn requires(&self, key: &str) -> bool {
        self.requirements()
            .any(|(_, requirement)| requirement.key == key)
    }

    pub fn checked(mut self) -> Result<Self, Refusal> {
        self.name = self.name.trim().to_lowercase();
        check_name("name", &self.name)?;
        text::within("name", &self.name, limits::KEY)?;
        text::within("description", &self.description, limits::NOTE)?;
        self.description = text::mask(&text::one_line(&text::clean(&self.description)));
        self.check_gates()?;
        Ok(self)
    }

    fn check_gates(&mut self) -> Result<(), Refusal> {
        let names: Vec<String> = self
            .gates
            .iter()
            .map(|gate| text::slug(&gate.name))
            .collect();
        let launch = match names.iter().position(|name| name == LAUNCH) {
            Some(position) if names.len() <= MOST_GATES => position,
            _ => {
                let problem =
                    format!("there may be up to {MOST_GATES}, and one must be named `{LAUNCH}`");
                return Err(Refusal::invalid("gates", problem));
            }
        };
        let mut keys: Vec<String> = Vec::new();
        for (index, gate) in self.gates.iter_mut().enumerate() {
            gate.name.clone_from(&names[index]);
            check_name("gates.name", &gate.name)?;
            let is_repeated = names[..index].contains(&gate.name);
            if is_repeated || (index > launch && !gate.items.is_empty()) {
                let problem = format!(
                    "`{}` is named twice, or has items though it comes after `{LAUNCH}`",
                    gate.name
                );
                return Err(Refusal::invalid("gates", problem));
            }
            for item in &mut gate.items {
                *item = item.clone().checked_in_profile(&keys, &names[index..])?;
                keys.push(item.key.clone());
            }
        }
        Ok(())
    }
}

impl Settings {
    /// The shipped profiles, and then the team's.
    pub fn all_profiles(&self) -> impl Iterator<Item = &Profile> {
        SHIPPED.iter().chain(&self.profiles)
    }

    /// The named profile, if this team can use it.
    pub fn profile(&self, name: &str) -> Result<&Profile, Refusal> {
        let is_named = |profile: &&Profile| text::same(&profile.name, name.trim());
        let Some(profile) = self.all_profiles().find(is_named) else {
            let names: Vec<&str> = self
                .all_profiles()
                .map(|profile| profile.name.as_str())
                .collect();
            let problem = format!("there is no such profile; there are {}", names.join(", "));
            return Err(Refusal::invalid("profile", problem));
        };
        let needs_policy = profile
            .requirements()
            .any(|(_, item)| item.authority == Authority::Policy);
        if needs_policy && self.policy.is_empty() {
            let problem = format!(
                "`{}` needs a policy group, and this team has none",
                profile.name
            );
            return Err(Refusal::invalid("profile", problem));
        }
        Ok(profile)
    }

    /// Replaces the team's profile of that name. Plans that use it keep the items that they have.
    pub fn add_profile(&mut self, profile: Profile) -> Result<(), Refusal> {
        self.profiles.retain(|other| other.name != profile.name);
        let is_shipped = SHIPPED.iter().any(|shipped| shipped.name == profile.name);
        if is_shipped || self.profiles.len() >= MOST_PER_TEAM {
            let problem = format!(
                "a team may have {MOST_PER_TEAM} profiles of its own, \
                 under names that yourcall's do not have"
            );
            return Err(Refusal::invalid("name", problem));
        }
        self.profiles.push(profile);
        Ok(())
    }
}
