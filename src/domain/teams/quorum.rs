//! Counting people, when one person may have an account on each platform.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::domain::{Approver, Authority, Person, Platform, Principal, Refusal, Request, Settings};

/// Someone's claim to an account on another platform. It counts once that account claims them back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Link {
    pub from: Principal,
    pub to: Principal,
}

impl Settings {
    /// The person's account on the platform: their own, or one that is linked from both sides.
    pub fn account_on<'a>(
        &'a self,
        platform: Platform,
        person: &'a Principal,
    ) -> Option<&'a Principal> {
        if person.platform == platform {
            return Some(person);
        }
        let other = self.claimed_by(person)?;
        if other.platform == platform && self.claimed_by(other) == Some(person) {
            return Some(other);
        }
        None
    }

    fn claimed_by(&self, person: &Principal) -> Option<&Principal> {
        let link = self.links.iter().find(|link| link.from == *person)?;
        Some(&link.to)
    }

    /// Whether the two accounts are known to be one person's.
    pub fn is_one_person(&self, one: &Principal, other: &Principal) -> bool {
        self.account_on(other.platform, one) == Some(other)
    }

    /// Two accounts are known to be two people only if both can be placed on one platform.
    pub fn may_be_one_person(&self, one: &Principal, other: &Principal) -> bool {
        let differ_on = |platform: Platform| match (
            self.account_on(platform, one),
            self.account_on(platform, other),
        ) {
            (Some(one), Some(other)) => one != other,
            _ => false,
        };
        !differ_on(one.platform) && !differ_on(other.platform)
    }

    /// How many distinct people have approved, at the least: the most that one platform can tell apart.
    pub fn headcount(&self, approvers: &[Approver]) -> u32 {
        let count_on = |platform: Platform| {
            let accounts = approvers
                .iter()
                .filter_map(|approver| self.account_on(platform, &approver.by));
            accounts.collect::<BTreeSet<_>>().len() as u32
        };
        approvers
            .iter()
            .map(|approver| count_on(approver.by.platform))
            .max()
            .unwrap_or(0)
    }

    /// Records the person's claim to an account on another platform.
    pub fn link(&mut self, person: &Person, to: Principal) -> Result<(), Refusal> {
        let from = person.id.clone();
        // Otherwise a spare account that may not approve would add to the count on its platform.
        if !self.may_ever_approve(person) {
            let why = "Only an account that may approve can be linked.";
            return Err(Refusal::Forbidden(why.to_owned()));
        }
        if to.is_group || to.platform == from.platform {
            return Err(Refusal::invalid(
                "account",
                "name your own account on the other platform",
            ));
        }
        // A link that could be undone would let one person count as two.
        if self
            .account_on(to.platform, &from)
            .is_some_and(|linked| *linked != to)
        {
            let why = "Your account is linked to another one already.";
            return Err(Refusal::Conflict(why.to_owned()));
        }
        self.links.retain(|link| link.from != from);
        self.links.push(Link { from, to });
        Ok(())
    }

    fn may_ever_approve(&self, person: &Person) -> bool {
        let has = |authority: Authority| {
            self.permit(
                &Request {
                    authority,
                    ..Request::default()
                },
                person,
            )
            .is_ok()
        };
        has(Authority::Owner) || has(Authority::Policy) || self.backups.contains(&person.id)
    }
}
