//! Gates, and the order in which what is left gets taken up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Contents, Impact, Item, ItemState, LAUNCH, Nature, Plan};

/// How many items the agenda lists as next.
const NEXT: usize = 3;

/// Keys. Later also holds what is parked or deferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Agenda {
    pub now: Option<String>,
    pub next: Vec<String>,
    pub later: Vec<String>,
}

/// Why an item is pressing, from the most to the least. The model is told the number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Priority {
    /// An item that the current gate requires depends on it.
    Blocking = 1,
    HighImpact,
    Risk,
    ForThisGate,
    SetupOrResearch,
    /// It has little impact, and several items depend on it.
    QuickUnblock,
    Other,
}

impl Contents {
    pub(super) fn position(&self, gate: &str) -> Option<usize> {
        self.gates.iter().position(|name| name == gate)
    }

    /// The items that this one depends on, except research, which holds nothing up.
    fn dependencies<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        item.requirement
            .depends_on
            .iter()
            .filter_map(|key| self.item(key))
            .filter(|dependency| !dependency.is_research())
    }

    /// Whether a gate depends on the item, directly or through another item.
    pub(super) fn matters(&self, item: &Item) -> bool {
        let mut needed: Vec<&Item> = self.items.iter().filter(|item| item.required).collect();
        let mut next = 0;
        while let Some(&dependant) = needed.get(next) {
            for dependency in self.dependencies(dependant) {
                if needed.iter().all(|known| known.key() != dependency.key()) {
                    needed.push(dependency);
                }
            }
            next += 1;
        }
        needed.iter().any(|known| known.key() == item.key())
    }

    /// Whether the item's sources disagree, and a gate waits for a person to say which is right.
    pub(super) fn has_blocking_conflict(&self, item: &Item) -> bool {
        item.is_in_conflict() && self.matters(item)
    }

    /// Whether nothing more is wanted of the item, even at the gate that it may be deferred to.
    pub(super) fn is_done(&self, item: &Item) -> bool {
        item.state == ItemState::Retained
            || (item.standing_answer().is_some() && !self.has_blocking_conflict(item))
    }

    /// The position of the gate by which the item is wanted.
    fn due(&self, item: &Item) -> Option<usize> {
        match &item.deferral {
            Some(deferral) if item.state == ItemState::Deferred => self.position(&deferral.gate),
            _ => self.position(&item.gate),
        }
    }

    /// The first gate that has not been passed. None once the launch gate has.
    pub fn current_gate(&self) -> Option<&str> {
        let first = self
            .items
            .iter()
            .filter(|item| !self.is_done(item) && self.matters(item))
            .filter_map(|item| self.due(item))
            .min()?;
        if first > self.position(LAUNCH)? {
            return None;
        }
        Some(&self.gates[first])
    }

    /// The dependencies that keep the item from being taken up. A deferred one does not.
    pub(super) fn blockers<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        self.dependencies(item).filter(|dependency| {
            !self.is_done(dependency) && dependency.state != ItemState::Deferred
        })
    }

    /// Whether the item is to be worked on. An optional one is dropped once its gate is passed,
    /// unless a person brings it back.
    pub(super) fn is_wanted(&self, item: &Item) -> bool {
        if item.state == ItemState::Parked || self.is_done(item) {
            return false;
        }
        let current = self.current_gate().and_then(|gate| self.position(gate));
        if item.state == ItemState::Deferred {
            return current.is_some() && self.due(item) <= current;
        }
        let gate_is_ahead = current.is_some() && self.due(item) >= current;
        gate_is_ahead || self.matters(item) || self.is_pinned(item.key())
    }

    pub fn priority(&self, item: &Item) -> Priority {
        let gate = self.current_gate();
        let is_for_this_gate = |item: &Item| item.required && Some(item.gate.as_str()) == gate;
        let waiting: Vec<&Item> = self
            .items
            .iter()
            .filter(|other| other.depends_on(item.key()) && !self.is_done(other))
            .collect();
        let nature = item.requirement.nature;
        let impact = item.requirement.impact;
        if waiting.iter().any(|other| is_for_this_gate(other)) {
            Priority::Blocking
        } else if nature == Nature::Decision && impact == Impact::High {
            Priority::HighImpact
        } else if nature == Nature::Risk {
            Priority::Risk
        } else if is_for_this_gate(item) {
            Priority::ForThisGate
        } else if matches!(nature, Nature::Setup | Nature::Research) {
            Priority::SetupOrResearch
        } else if impact == Impact::Low && waiting.len() > 1 {
            Priority::QuickUnblock
        } else {
            Priority::Other
        }
    }

    /// The items that can be taken up: first those that people pinned, and then by priority.
    pub(super) fn available(&self) -> Vec<&Item> {
        let mut items: Vec<&Item> = self
            .items
            .iter()
            .filter(|item| self.is_wanted(item) && self.blockers(item).next().is_none())
            .collect();
        items.sort_by_cached_key(|item| {
            let pinned = self.order.iter().position(|key| key == item.key());
            (
                pinned.unwrap_or(usize::MAX),
                self.priority(item),
                self.due(item),
            )
        });
        items
    }
}

impl Plan {
    pub fn agenda(&self) -> Agenda {
        let mut ready: Vec<String> = Vec::new();
        if let Some(open) = &self.question {
            ready.push(open.item.clone());
        }
        for item in self.contents.available() {
            if !ready.contains(&item.requirement.key) {
                ready.push(item.key().to_owned());
            }
        }
        let mut held = Vec::new();
        for item in &self.contents.items {
            let is_set_aside = matches!(item.state, ItemState::Parked | ItemState::Deferred);
            if !ready.contains(&item.requirement.key)
                && (is_set_aside || self.contents.is_wanted(item))
            {
                held.push(item.key().to_owned());
            }
        }
        let mut ready = ready.into_iter();
        Agenda {
            now: ready.next(),
            next: ready.by_ref().take(NEXT).collect(),
            later: ready.chain(held).collect(),
        }
    }
}
