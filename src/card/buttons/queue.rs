//! Where a person is in their queue, as a button carries it.

use std::fmt;

use crate::domain::{DecisionId, Request, fingerprint};

/// A page of the queue, counted from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spot {
    pub page: u32,
    pub filter: Option<QueueFilter>,
}

/// Stands for the name of a project, a run or an agent, which might not fit in a button.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueFilter(u32);

/// A page of the choices whose ★ can be accepted together, and which of them are ticked.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stars {
    pub filter: Option<QueueFilter>,
    /// The page begins after this decision.
    pub after: Option<DecisionId>,
    /// Stands for the very choices that were shown. Empty if none has been yet.
    pub stamp: String,
    /// A bit for each choice on the page.
    unticked: u16,
}

impl QueueFilter {
    pub fn of(name: &str) -> Self {
        let digits = fingerprint(&name.trim().to_lowercase());
        Self(u32::from_str_radix(&digits[..8], 16).expect("a fingerprint is hexadecimal"))
    }

    /// The request's project, run or agent that this stands for, if any.
    pub fn name_in(self, request: &Request) -> Option<&str> {
        let mut names = [&request.project, &request.run, &request.agent]
            .into_iter()
            .flatten();
        names
            .find(|name| Self::of(name) == self)
            .map(String::as_str)
    }
}

impl Spot {
    pub const START: Self = Self::first(None);

    pub const fn first(filter: Option<QueueFilter>) -> Self {
        Self { page: 0, filter }
    }

    /// Reads what `Display` wrote.
    pub(super) fn read(text: &str) -> Option<Self> {
        let (page, filter) = match text.split_once('~') {
            Some((page, filter)) => (
                page,
                Some(QueueFilter(u32::from_str_radix(filter, 16).ok()?)),
            ),
            None => (text, None),
        };
        let page = page.parse::<u16>().ok()?.into();
        Some(Self { page, filter })
    }
}

impl fmt::Display for Spot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.filter {
            Some(QueueFilter(filter)) => write!(f, "{}~{filter:x}", self.page),
            None => write!(f, "{}", self.page),
        }
    }
}

impl Stars {
    /// A page that has not been shown yet, with all of it ticked.
    pub fn page(filter: Option<QueueFilter>, after: Option<DecisionId>) -> Self {
        Self {
            filter,
            after,
            ..Self::default()
        }
    }

    pub fn is_ticked(&self, index: usize) -> bool {
        self.unticked & (1 << index) == 0
    }

    pub fn toggled(&self, index: usize) -> Self {
        Self {
            unticked: self.unticked ^ (1 << index),
            ..self.clone()
        }
    }

    /// Reads what `Display` wrote, split at its colons.
    pub(super) fn read(parts: &[&str]) -> Option<Self> {
        let [spot, after, stamp, unticked] = *parts else {
            return None;
        };
        Some(Self {
            filter: Spot::read(spot)?.filter,
            after: after.parse().ok(),
            stamp: stamp.to_owned(),
            unticked: unticked.parse().ok()?,
        })
    }
}

impl fmt::Display for Stars {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let after = self.after.map(|id| id.to_string()).unwrap_or_default();
        write!(
            f,
            "{}:{after}:{}:{}",
            Spot::first(self.filter),
            self.stamp,
            self.unticked
        )
    }
}
