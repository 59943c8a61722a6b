//! What taking a profile does to a plan's items.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, ItemState, LAUNCH, Plan, Profile, Requirement, Settled, limits};
use crate::domain::{Authority, Refusal};

/// A change of profile deletes nothing, so a plan may hold more items than one profile can.
const MOST_ITEMS: usize = 2 * limits::ITEMS;

/// What a change of profile would do to the required items, by title.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Preview {
    pub profile: String,
    pub revision: u32,
    pub added: Vec<String>,
    pub removed: Vec<String>,
    pub kept: Vec<String>,
}

impl Plan {
    pub fn preview(&self, profile: &Profile) -> Preview {
        let is_required = |item: &Item| item.from_profile && item.required;
        let mut preview = Preview {
            profile: profile.name.clone(),
            revision: self.revision,
            ..Preview::default()
        };
        for (_, requirement) in profile.requirements() {
            if self
                .contents
                .item(&requirement.key)
                .is_some_and(is_required)
            {
                preview.kept.push(requirement.title.clone());
            } else {
                preview.added.push(requirement.title.clone());
            }
        }
        for item in &self.contents.items {
            if is_required(item) && !profile.requires(item.key()) {
                preview.removed.push(item.requirement.title.clone());
            }
        }
        preview
    }

    /// Takes the profile's gates and items. An item that is no longer required is retained.
    pub(super) fn adopt(&mut self, profile: &Profile) -> Result<(), Refusal> {
        let contents = &mut self.contents;
        contents.profile = profile.name.clone();
        contents.gates = profile.gates.iter().map(|gate| gate.name.clone()).collect();
        for item in &mut contents.items {
            if item.from_profile && !profile.requires(item.key()) {
                item.retain();
            }
            item.fit_to_gates(&contents.gates);
        }
        for (gate, requirement) in profile.requirements() {
            match contents.item_mut(&requirement.key) {
                Some(item) => item.require(requirement, gate),
                None => contents.items.push(Item::new(requirement.clone(), gate)),
            }
        }
        if let Some(open) = &self.question
            && let Some(item) = contents.item(&open.item)
            && matches!(item.state, ItemState::Retained | ItemState::Unresolved)
        {
            self.question = None;
        }
        if contents.items.len() > MOST_ITEMS {
            let problem = format!("the plan would have over {MOST_ITEMS} items");
            return Err(Refusal::invalid("profile", problem));
        }
        Ok(())
    }
}

impl Item {
    /// Keeps the item and its standing answer for the record only.
    fn retain(&mut self) {
        self.answer = self.standing_answer().cloned();
        self.state = ItemState::Retained;
        self.required = false;
    }

    /// Mends whatever names a gate that the plan no longer has.
    fn fit_to_gates(&mut self, gates: &[String]) {
        if !gates.contains(&self.gate) {
            self.gate = LAUNCH.to_owned();
        }
        if self.state == ItemState::Deferred
            && let Some(deferral) = &self.deferral
            && !gates.contains(&deferral.gate)
        {
            self.state = ItemState::Unresolved;
        }
        if !self.from_profile {
            self.requirement.defer_until = gates.last().cloned();
        }
    }

    /// Takes a profile's terms. A settled item stays so, unless it now needs more authority.
    fn require(&mut self, requirement: &Requirement, gate: &str) {
        if self.state == ItemState::Retained {
            self.state = self
                .answer
                .as_ref()
                .map_or(ItemState::Unresolved, Settled::state);
        }
        let old = &self.requirement;
        let must_reopen = match self.state {
            ItemState::Inferred => requirement.authority > Authority::Delegable,
            ItemState::Accepted => {
                requirement.authority == Authority::Policy && old.authority != Authority::Policy
            }
            ItemState::Asked => requirement.authority > old.authority,
            ItemState::Deferred => requirement.defer_until != old.defer_until,
            ItemState::Unresolved | ItemState::Parked | ItemState::Retained => false,
        };
        if must_reopen {
            self.state = ItemState::Unresolved;
        }
        self.requirement = requirement.clone();
        self.gate = gate.to_owned();
        self.required = true;
        self.from_profile = true;
    }
}
