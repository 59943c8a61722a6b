//! Sharing a team's open decisions and its channels among those who ask.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::domain::{Asker, Channel, Decision, Request, Settings, Timestamp, TokenId};

/// One who asks: a token, a person or the planner, then a slash, and then the request's agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct AskerKey(pub String);

/// How many decisions each asker has open.
#[derive(Debug, Default)]
pub struct OpenCounts(pub BTreeMap<AskerKey, i64>);

/// A measure against an asker that asks too much.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Curb {
    pub asker: AskerKey,
    pub measure: Measure,
    pub until: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    /// What it asks is refused, and its client tries again.
    Pause,
    /// In this channel, one message stands for its approvals and urgent cards, or for its others.
    Fold { channel: Channel, is_pressing: bool },
}

impl Curb {
    /// So that an asker is not forgotten for good.
    pub const LONGEST: Duration = Duration::from_hours(24);
}

impl AskerKey {
    pub fn new(asker: &Asker, request: &Request) -> Self {
        Self(format!(
            "{asker}/{}",
            request.agent.as_deref().unwrap_or_default()
        ))
    }

    /// The token, the person or the planner.
    pub fn account(&self) -> &str {
        self.0.split('/').next().unwrap_or_default()
    }

    pub fn token(&self) -> Option<TokenId> {
        self.account().parse().ok().map(TokenId)
    }

    pub fn agent(&self) -> Option<&str> {
        let (_, agent) = self.0.split_once('/')?;
        Some(agent).filter(|name| !name.is_empty())
    }
}

impl Decision {
    pub fn asker_key(&self) -> AskerKey {
        AskerKey::new(self.asker(), self.request())
    }
}

impl OpenCounts {
    pub fn total(&self) -> i64 {
        self.0.values().sum()
    }

    /// Whether a team that is at its limit still takes `more` from this asker. The limit is divided
    /// among the accounts, and an account's share among its agents.
    pub fn has_share_left(mut self, asker: &AskerKey, more: i64, limit: i64) -> bool {
        *self.0.entry(asker.clone()).or_default() += more;
        let accounts: BTreeSet<&str> = self.0.keys().map(AskerKey::account).collect();
        let share = limit / accounts.len() as i64;
        self.0.retain(|other, _| other.account() == asker.account());
        // The ceiling stops a loop that takes a new agent's name each time.
        let is_below_ceiling = self.total() <= 2 * limit;
        let is_modest = self.0[asker] <= share / self.0.len() as i64;
        self.total() <= share || (is_modest && is_below_ceiling)
    }

    /// How many of each asker's to take, so that there are no more than `most` and none is crowded out.
    pub fn fair_sample(&self, most: i64) -> Vec<(&AskerKey, i64)> {
        let mut askers: Vec<(&AskerKey, i64)> = self
            .0
            .iter()
            .map(|(asker, count)| (asker, *count))
            .collect();
        askers.sort_by_key(|(_, count)| *count);
        let mut room = most;
        let mut askers_left = askers.len() as i64;
        for (_, count) in &mut askers {
            *count = (*count).min((room / askers_left).max(1)).min(room);
            room -= *count;
            askers_left -= 1;
        }
        askers.retain(|(_, count)| *count > 0);
        askers
    }
}

impl Settings {
    /// When the measure against the asker ends. None if it is not in force.
    pub fn curbed_until(
        &self,
        asker: &AskerKey,
        measure: &Measure,
        now: Timestamp,
    ) -> Option<Timestamp> {
        let mut curbs = self.curbs.iter();
        let curb = curbs.find(|curb| curb.asker == *asker && curb.measure == *measure)?;
        // One that ends later was set while the date was wrong.
        (now < curb.until && curb.until <= now + Curb::LONGEST).then_some(curb.until)
    }

    /// Sets the curb in place of any like it, and forgets those that have ended.
    pub fn with_curb(&self, new: Curb, now: Timestamp) -> Self {
        let mut settings = self.clone();
        settings
            .curbs
            .retain(|old| old.asker != new.asker || old.measure != new.measure);
        settings.curbs.push(new);
        settings.curbs.retain(|curb| now < curb.until);
        settings
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts(open: &[(&str, i64)]) -> OpenCounts {
        OpenCounts(
            open.iter()
                .map(|(asker, count)| (AskerKey((*asker).to_owned()), *count))
                .collect(),
        )
    }

    #[test]
    fn at_the_limit_only_whoever_has_its_share_is_refused() {
        let cases = [
            (&[("1/loop", 100)][..], "1/loop", false),
            (&[("1/loop", 100)], "1/other", true),
            (&[("1/loop", 100)], "2/", true),
            (&[("1/loop", 100), ("2/", 50)], "2/", false),
            (&[("1/a", 100), ("1/b", 100)], "1/c", false),
            (&[("1/a", 100), ("1/b", 100)], "2/", true),
        ];
        for (open, asker, expected) in cases {
            let asker = AskerKey(asker.to_owned());
            assert_eq!(
                counts(open).has_share_left(&asker, 1, 100),
                expected,
                "{asker:?} beside {open:?}"
            );
        }
    }

    #[test]
    fn a_sample_has_all_of_a_modest_asker() {
        let open = counts(&[("1/", 500), ("2/", 3), ("3/", 40)]);
        let taken: Vec<i64> = open
            .fair_sample(23)
            .iter()
            .map(|(_, count)| *count)
            .collect();
        assert_eq!(taken, [3, 10, 10]);
    }
}
