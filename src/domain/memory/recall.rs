//! Remembered answers, and when one may be repeated.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{
    Authority, Availability, Decision, DecisionId, Person, Principal, Refusal, Request, Resolution,
    Run, Scope, Settings, Source, Timestamp, text,
};

/// Where an answer is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    pub scope: Scope,
    /// The run or the project. Empty for the team.
    pub within: String,
    pub key: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Memory {
    #[serde(flatten)]
    pub slot: Slot,
    pub decision: DecisionId,
    pub question: String,
    pub resolution: Resolution,
    /// The groups that the person was known to be in. None if the answer did not come from chat.
    pub groups: Option<Vec<Principal>>,
}

/// Short, and equal for equal values.
pub fn fingerprint(parts: &impl Serialize) -> String {
    hex::encode(&Sha256::digest(serde_json::to_vec(parts).expect("plain data"))[..12])
}

impl Request {
    /// What is being decided: its key or, with none, its question and options.
    pub fn topic(&self) -> String {
        let options: Vec<(&str, &str)> = self
            .options
            .iter()
            .map(|choice| (choice.id.as_str(), choice.label.as_str()))
            .collect();
        self.key.as_deref().map_or_else(
            || format!("?{}", fingerprint(&(&self.question, options))),
            text::slug,
        )
    }

    /// Where an earlier answer could be, the narrowest first.
    pub fn slots(&self) -> Vec<Slot> {
        if self.scope == Some(Scope::None) || self.authority == Authority::Policy {
            return Vec::new();
        }
        let places = [
            (Scope::Run, self.run.as_deref()),
            (Scope::Project, self.project.as_deref()),
            (Scope::Team, Some("")),
        ];
        let (places, key) = (places.into_iter(), self.topic());
        places
            .filter_map(|(scope, within)| {
                Some(Slot {
                    scope,
                    within: within?.to_owned(),
                    key: key.clone(),
                })
            })
            .collect()
    }

    /// Where an answer from this source is kept. Only a person's to a question with a key outlives the run.
    pub fn slot_for(&self, source: Source) -> Option<Slot> {
        let scope = if source == Source::Person && self.key.is_some() {
            self.scope?
        } else {
            Scope::Run
        };
        self.slots()
            .into_iter()
            .find(|slot| slot.scope == scope && source != Source::Memory)
    }

    /// Equal for two requests exactly when one card can stand for both.
    pub fn share_key(&self) -> Option<String> {
        let options: Vec<_> = self
            .options
            .iter()
            .map(|choice| (&choice.id, &choice.label, choice.status))
            .collect();
        let question = (self.authority != Authority::Delegable).then_some(&self.question);
        let audience = (
            self.authority,
            self.owners.iter().collect::<BTreeSet<_>>(),
            &self.channel,
        );
        Some(fingerprint(&(
            self.slot_for(Source::Person)?,
            options,
            self.multiple,
            self.default_option().map(|it| it.0),
            audience,
            question,
        )))
    }
}

impl Memory {
    pub fn of(decision: &Decision, actor: Option<&Person>) -> Option<Self> {
        let resolution = decision.resolution.clone()?;
        Some(Self {
            slot: decision.request.slot_for(resolution.source)?,
            decision: decision.id,
            question: decision.request.question.clone(),
            resolution,
            groups: actor.map(|actor| actor.groups.clone()),
        })
    }

    /// The decision's answer as a rule for its project or its team, in the name of whoever makes it one.
    pub fn rule(
        decision: &Decision,
        scope: Scope,
        by: String,
        actor: Option<&Person>,
        now: Timestamp,
    ) -> Result<Self, Refusal> {
        decision.request.only_for_choices("made a rule")?;
        let unanswered = || {
            Refusal::Conflict(format!(
                "{} is {}, so it has no answer to remember.",
                decision.id, decision.state
            ))
        };
        let given = decision.resolution.clone().ok_or_else(unanswered)?;
        let slots = decision.request.slots();
        let problem = match scope {
            _ if slots.is_empty() => {
                "a `policy` choice, or one with the scope `none`, is asked every time"
            }
            Scope::Project => "that decision names no project",
            _ => "a rule is for the `project` or the `team`",
        };
        let slot = slots
            .into_iter()
            .find(|slot| slot.scope == scope && scope != Scope::Run);
        let by_name = actor.and_then(Person::display_name);
        Ok(Self {
            slot: slot.ok_or_else(|| Refusal::invalid("scope", problem))?,
            decision: decision.id,
            question: decision.request.question.clone(),
            resolution: Resolution {
                source: Source::Person,
                by: Some(by),
                by_name,
                at: now,
                recalled_from: None,
                ..given
            },
            groups: actor.map(|actor| actor.groups.clone()),
        })
    }

    /// An automatic answer is no answer to a request that needs an owner.
    pub(in crate::domain) fn bears_on(&self, request: &Request) -> bool {
        self.resolution.source == Source::Person || request.authority == Authority::Delegable
    }

    /// The answer as it applies to this request, or why it does not.
    pub fn recall(
        &self,
        request: &Request,
        run: Option<&Run>,
        settings: &Settings,
    ) -> Result<Resolution, String> {
        let earlier = &self.resolution;
        let but = |why: &str| {
            Err(format!(
                "{} chose “{}”, but {why}.",
                self.decision,
                text::shorten(&text::one_line(earlier.text()), 80)
            ))
        };
        let chosen: Option<Vec<_>> = earlier.options.iter().map(|id| request.by_id(id)).collect();
        let Some(chosen) = chosen.filter(|chosen| chosen.len() < 2 || request.multiple) else {
            return but("that is no longer offered");
        };
        let labels: Vec<&str> = chosen
            .iter()
            .map(|(_, choice)| choice.label.as_str())
            .collect();
        match () {
            _ if labels.join(", ") != earlier.label.as_deref().unwrap_or_default() => {
                return but("that option has changed");
            }
            _ if chosen
                .iter()
                .any(|(_, choice)| choice.status != Availability::Available) =>
            {
                return but("that is not available now");
            }
            _ if run.is_some_and(|run| {
                earlier
                    .answers()
                    .any(|answer| run.has_failed(request, answer))
            }) =>
            {
                return but("that failed in this run");
            }
            _ if earlier.source == Source::Person
                && !self.is_by_someone_asked(request, settings) =>
            {
                return but("whoever chose it is not among those asked now");
            }
            _ if request.authority != Authority::Delegable && request.question != self.question => {
                return but("the question was another");
            }
            _ => {}
        }
        let number = chosen.first().map(|(number, _)| *number);
        // What was automatic stays nobody's.
        let by = earlier
            .by
            .clone()
            .filter(|_| earlier.source == Source::Person);
        Ok(Resolution {
            number,
            by,
            source: Source::Memory,
            recalled_from: Some(self.decision),
            ..earlier.clone()
        })
    }

    fn is_by_someone_asked(&self, request: &Request, settings: &Settings) -> bool {
        let person = self
            .resolution
            .by
            .as_deref()
            .and_then(|by| by.parse::<Principal>().ok());
        match (person, &self.groups) {
            (Some(id), Some(groups)) => settings
                .permit(
                    request,
                    &Person {
                        id,
                        name: None,
                        groups: groups.clone(),
                        is_guest: false,
                    },
                )
                .is_ok(),
            // A token that may answer stands for the owners, unless the request names some.
            (person, _) => {
                request.owners.is_empty() || person.is_some_and(|it| request.owners.contains(&it))
            }
        }
    }
}

impl Resolution {
    /// The options' ids, or the custom text.
    pub fn answers(&self) -> impl Iterator<Item = &String> {
        self.options.iter().chain(&self.custom)
    }
}
