//! Gates, and the order in which what is left gets taken up.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Contents, Impact, Item, ItemState, LAUNCH, Nature, Plan};

/// How many items are Next.
const NEXT: usize = 3;

/// Keys. Later also holds what is parked or deferred.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Agenda {
    pub now: Option<String>,
    pub next: Vec<String>,
    pub later: Vec<String>,
}

impl Contents {
    pub(super) fn position(&self, gate: &str) -> Option<usize> {
        self.gates.iter().position(|name| name == gate)
    }

    fn dependants<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        self.items.iter().filter(|other| {
            other
                .requirement
                .depends_on
                .iter()
                .any(|key| key == item.key())
        })
    }

    /// Whether a gate depends on it, directly or through an item that does.
    pub(super) fn matters(&self, item: &Item) -> bool {
        let mut needed: Vec<&Item> = self.items.iter().filter(|it| it.required).collect();
        let mut next = 0;
        while let Some(&dependant) = needed.get(next) {
            for dependency in dependant
                .requirement
                .depends_on
                .iter()
                .filter_map(|key| self.item(key))
            {
                let is_new = dependency.requirement.nature != Nature::Research
                    && needed.iter().all(|it| it.key() != dependency.key());
                needed.extend(is_new.then_some(dependency));
            }
            next += 1;
        }
        needed.iter().any(|it| it.key() == item.key())
    }

    /// Whether nothing more is wanted of it, even at the gate that it may be deferred to.
    pub(super) fn is_done(&self, item: &Item) -> bool {
        item.state == ItemState::Retained
            || item.standing_answer().is_some() && !(item.is_in_conflict() && self.matters(item))
    }

    /// The gate by which it is wanted.
    fn due(&self, item: &Item) -> Option<usize> {
        let deferral = item
            .deferral
            .as_ref()
            .filter(|_| item.state == ItemState::Deferred);
        self.position(deferral.map_or(&item.gate, |it| &it.gate))
    }

    /// The first gate that has not been passed. None once the launch gate has.
    pub fn current_gate(&self) -> Option<&str> {
        let blocking = self
            .items
            .iter()
            .filter(|item| !self.is_done(item) && self.matters(item));
        let first = blocking
            .filter_map(|item| self.due(item))
            .min()
            .filter(|&gate| Some(gate) <= self.position(LAUNCH));
        first.map(|gate| self.gates[gate].as_str())
    }

    /// The dependencies that keep it from being taken up. Research holds nothing up, and neither does what is deferred.
    pub(super) fn blockers<'a>(&'a self, item: &'a Item) -> impl Iterator<Item = &'a Item> {
        let dependencies = item
            .requirement
            .depends_on
            .iter()
            .filter_map(|key| self.item(key));
        dependencies.filter(|it| {
            !self.is_done(it)
                && it.state != ItemState::Deferred
                && it.requirement.nature != Nature::Research
        })
    }

    /// Whether it is to be worked on. What is optional stops being so once its gate is passed, unless a person brings it back.
    pub(super) fn is_wanted(&self, item: &Item) -> bool {
        let current = self.current_gate().and_then(|gate| self.position(gate));
        let is_timely = match item.state {
            ItemState::Deferred => current.is_some() && self.due(item) <= current,
            _ => {
                self.matters(item)
                    || current.is_some() && self.due(item) >= current
                    || self.order.iter().any(|key| key == item.key())
            }
        };
        is_timely && item.state != ItemState::Parked && !self.is_done(item)
    }

    /// From 1, the most pressing, to 7 for what has no priority.
    pub fn priority(&self, item: &Item) -> u8 {
        let waiting: Vec<&Item> = self
            .dependants(item)
            .filter(|it| !self.is_done(it))
            .collect();
        let is_for_this_gate =
            |it: &Item| it.required && Some(it.gate.as_str()) == self.current_gate();
        match (item.requirement.nature, item.requirement.impact) {
            _ if waiting.iter().any(|it| is_for_this_gate(it)) => 1,
            (Nature::Decision, Impact::High) => 2,
            (Nature::Risk, _) => 3,
            _ if is_for_this_gate(item) => 4,
            (Nature::Setup | Nature::Research, _) => 5,
            (_, Impact::Low) if waiting.len() > 1 => 6,
            _ => 7,
        }
    }

    /// What can be taken up, the foremost first: what people moved there, and then by priority.
    pub(super) fn available(&self) -> Vec<&Item> {
        let mut items: Vec<&Item> = self
            .items
            .iter()
            .filter(|it| self.is_wanted(it) && self.blockers(it).next().is_none())
            .collect();
        let pinned = |item: &Item| {
            self.order
                .iter()
                .position(|key| key == item.key())
                .unwrap_or(usize::MAX)
        };
        items.sort_by_cached_key(|item| (pinned(item), self.priority(item), self.due(item)));
        items
    }
}

impl Plan {
    /// Whether every gate up to the launch is passed, and no question but one of research is open.
    pub fn is_ready(&self) -> bool {
        let is_research = |key: &str| {
            self.contents
                .item(key)
                .is_some_and(|it| it.requirement.nature == Nature::Research)
        };
        self.contents.current_gate().is_none()
            && self
                .question
                .as_ref()
                .is_none_or(|it| is_research(&it.item))
    }

    pub fn agenda(&self) -> Agenda {
        let contents = &self.contents;
        let mut keys: Vec<&str> = self.question.iter().map(|it| it.item.as_str()).collect();
        let available: Vec<&str> = contents
            .available()
            .into_iter()
            .map(Item::key)
            .filter(|key| !keys.contains(key))
            .collect();
        keys.extend(available);
        let waits = |item: &&Item| {
            !keys.contains(&item.key())
                && (contents.is_wanted(item)
                    || matches!(item.state, ItemState::Parked | ItemState::Deferred))
        };
        let rest: Vec<&str> = contents.items.iter().filter(waits).map(Item::key).collect();
        let mut keys = keys.into_iter().map(str::to_owned);
        Agenda {
            now: keys.next(),
            next: keys.by_ref().take(NEXT).collect(),
            later: keys.chain(rest.into_iter().map(str::to_owned)).collect(),
        }
    }
}
