//! When an answer to one request may stand for another, on a shared card or from memory.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::domain::{Authority, Kind, Request, Scope, Source, text};

/// Where an answer is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Slot {
    pub scope: Scope,
    /// The run or the project. Empty for the team.
    pub within: String,
    pub key: String,
}

impl Slot {
    /// Whether its request named the key. Otherwise that is a fingerprint, which means nothing to a reader.
    pub fn has_a_key(&self) -> bool {
        !self.key.starts_with('?')
    }
}

/// Fingerprints of what a card showed.
#[derive(Clone, Debug, PartialEq)]
pub struct Seen {
    /// The question, the context, and the options with all their details.
    pub whole: String,
    /// The options' commands, and the attachments. None if there are none of either.
    pub commands: Option<String>,
}

/// Short, and equal for equal values.
pub fn fingerprint(parts: &impl Serialize) -> String {
    let json = serde_json::to_vec(parts).expect("plain data always serialises");
    hex::encode(&Sha256::digest(json)[..12])
}

impl Request {
    /// What is being decided: its key or, with none, its question and options.
    pub fn topic(&self) -> String {
        if let Some(key) = &self.key {
            return text::slug(key);
        }
        let options: Vec<_> = self
            .options
            .iter()
            .map(|option| (&option.id, &option.label))
            .collect();
        format!("?{}", fingerprint(&(&self.question, options)))
    }

    /// Where an earlier answer could be, the narrowest first.
    pub fn slots(&self) -> Vec<Slot> {
        if self.scope == Some(Scope::None) || self.authority == Authority::Policy {
            return Vec::new();
        }
        let key = self.topic();
        let mut slots = Vec::new();
        for (scope, within) in [
            (Scope::Run, self.run.as_deref()),
            (Scope::Project, self.project.as_deref()),
            (Scope::Team, Some("")),
        ] {
            if let Some(within) = within {
                slots.push(Slot {
                    scope,
                    within: within.to_owned(),
                    key: key.clone(),
                });
            }
        }
        slots
    }

    /// Where an answer from this source is kept. Only a person's outlives the run, and only under a
    /// key or for a project's agents.
    pub fn slot_for(&self, source: Source) -> Option<Slot> {
        let scope = match source {
            Source::Memory | Source::Standing | Source::Precedent => return None,
            Source::Person if self.key.is_some() || self.is_for_a_projects_agents() => self.scope?,
            _ if self.run.is_none() => return None,
            _ => Scope::Run,
        };
        self.slots().into_iter().find(|slot| slot.scope == scope)
    }

    pub fn seen(&self) -> Seen {
        Seen {
            whole: self.whole_fingerprint(),
            commands: self.commands_fingerprint(),
        }
    }

    fn whole_fingerprint(&self) -> String {
        let shown = (&self.question, &self.context, &self.options, self.multiple);
        let whole = match &self.header {
            Some(header) => fingerprint(&(header, shown)),
            None => fingerprint(&shown),
        };
        // The card of an irreversible choice says so.
        if self.is_reversible() {
            whole
        } else {
            fingerprint(&whole)
        }
    }

    fn commands_fingerprint(&self) -> Option<String> {
        let commands: BTreeSet<_> = self
            .options
            .iter()
            .filter_map(|option| Some((&option.id, option.command.as_ref()?)))
            .collect();
        if !self.attachments.is_empty() {
            let files = self.attachments.iter().map(|file| (&file.id, &file.name));
            return Some(fingerprint(&(commands, Vec::from_iter(files))));
        }
        if commands.is_empty() {
            return None;
        }
        Some(fingerprint(&commands))
    }

    /// Says why an answer to what was `seen` is no answer to this request, if it is not.
    ///
    /// `is_named` says that the answer was given under a key or a rule that covers this request.
    /// That lets a delegable choice be worded anew. Nothing lets a command or an attachment differ.
    pub(in crate::domain) fn require_covered_by(
        &self,
        seen: Option<&Seen>,
        is_named: bool,
    ) -> Result<(), &'static str> {
        if self.authority == Authority::Policy {
            return Err("a `policy` choice is asked every time");
        }
        let seen_commands = seen.and_then(|seen| seen.commands.as_ref());
        if self.commands_fingerprint().as_ref() != seen_commands {
            return Err(if self.attachments.is_empty() {
                "the command was different"
            } else {
                "the attachments or the command were different"
            });
        }
        let may_be_reworded = is_named && self.is_delegable();
        if may_be_reworded || seen.is_some_and(|seen| seen.whole == self.whole_fingerprint()) {
            return Ok(());
        }
        Err("the question or its details were different")
    }

    /// Whether an answer to the `shown` request is, as it stands, an answer to this one.
    pub fn asks_the_same_as(&self, shown: &Request) -> bool {
        if self.kind == Kind::Approval {
            let key = self.approval_share_key();
            let are_simple = self.needs_one_approval() && shown.needs_one_approval();
            return are_simple && key.is_some() && key == shown.approval_share_key();
        }
        let slot = self.slot_for(Source::Person);
        slot.is_some()
            && self.depends_on_lead_in() == shown.depends_on_lead_in()
            && slot == shown.slot_for(Source::Person)
            && self.multiple == shown.multiple
            && self.offers() == shown.offers()
            && self
                .require_covered_by(Some(&shown.seen()), self.key.is_some())
                .is_ok()
    }

    /// Whether the other's card can stand for this request: it asks the same, of the same people.
    pub fn fits_card_of(&self, shown: &Request) -> bool {
        self.asks_the_same_as(shown)
            && self.audience() == shown.audience()
            && self.is_reversible() == shown.is_reversible()
            // The other's card may have woken nobody.
            && (shown.urgent || !self.urgent)
    }

    fn offers(&self) -> impl Serialize + PartialEq {
        let offers = self
            .options
            .iter()
            .map(|option| (&option.id, &option.label, option.status));
        offers.collect::<Vec<_>>()
    }

    fn audience(&self) -> impl Serialize + PartialEq {
        (
            self.authority,
            self.owners.iter().collect::<BTreeSet<_>>(),
            &self.channel,
        )
    }

    /// By which a later request finds this one's card. `fits_card_of` has the last word.
    pub fn share_key(&self) -> Option<String> {
        if self.kind == Kind::Approval {
            return self.approval_share_key();
        }
        let broad = self.broad_share_key()?;
        let detail = if self.key.is_some() && self.is_delegable() {
            self.commands_fingerprint()
        } else {
            Some(self.whole_fingerprint())
        };
        match detail {
            Some(detail) => Some(format!("{broad}/{detail}")),
            None => Some(broad),
        }
    }

    /// The share key without the context and the commands. Version 0.1.0 stored only this.
    pub fn broad_share_key(&self) -> Option<String> {
        let slot = self.slot_for(Source::Person)?;
        let default = self.default_option().map(|(number, _)| number);
        let question = match self.authority {
            Authority::Delegable => None,
            _ => Some(&self.question),
        };
        Some(fingerprint(&(
            slot,
            self.offers(),
            self.multiple,
            default,
            self.audience(),
            question,
        )))
    }
}
