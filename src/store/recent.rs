//! The decisions written lately, kept in memory so that drawing, awaiting and answering need not each read them back.
//!
//! Only the one writer of a SQLite file can know that they are current, so replicas keep none. Whatever changes a
//! decision's row or a row of its card must tell the `Draft`. A debug build compares what is kept with what is stored.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard},
};

use hashlink::LruCache;

use super::{CardState, Record};
use crate::domain::{Decision, DecisionId, TeamId};

const KEPT: usize = 256;

pub(super) type Key = (TeamId, DecisionId);

/// The records as they were committed.
#[derive(Clone)]
pub(super) struct Recent(Arc<Mutex<LruCache<Key, Arc<Record>>>>);

impl Recent {
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(LruCache::new(KEPT))))
    }

    pub fn get(&self, key: Key) -> Option<Arc<Record>> {
        self.lock().get(&key).cloned()
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<Key, Arc<Record>>> {
        self.0.lock().expect("not poisoned")
    }
}

/// The records as a transaction sees them.
pub(super) struct Draft {
    committed: Option<Recent>,
    changed: HashMap<Key, Arc<Record>>,
}

impl Draft {
    pub fn new(committed: Option<Recent>) -> Self {
        Self {
            committed,
            changed: HashMap::new(),
        }
    }

    pub fn get(&self, key: Key) -> Option<Arc<Record>> {
        self.changed
            .get(&key)
            .cloned()
            .or_else(|| self.committed.as_ref()?.get(key))
    }

    /// One that shares another's card is not kept, so that each card is in one record.
    pub fn keep(&mut self, decision: &Decision, cards: &[CardState]) {
        if self.committed.is_some() && decision.shares.is_none() {
            let record = Record {
                decision: decision.clone(),
                cards: cards.to_vec(),
            };
            self.changed
                .insert((decision.team, decision.id), Arc::new(record));
        }
    }

    /// Readers go to the database until the commit, so that none sees the old state after the new.
    pub fn replace(&mut self, decision: &Decision) {
        let key = (decision.team, decision.id);
        if let Some(old) = self.get(key) {
            self.keep(decision, &old.cards);
            self.committed
                .iter()
                .for_each(|committed| drop(committed.lock().remove(&key)));
        }
    }

    /// For a card's delivery, of which readers may hear a moment after the commit.
    pub fn amend(&mut self, key: Key, change: impl FnOnce(&mut Record)) {
        if let Some(mut record) = self.changed.remove(&key).or_else(|| self.get(key)) {
            change(Arc::make_mut(&mut record));
            self.changed.insert(key, record);
        }
    }

    pub fn forget_all(&mut self) {
        self.changed.clear();
        self.committed
            .iter()
            .for_each(|committed| committed.lock().clear());
    }

    pub fn changed(&self) -> Vec<Arc<Record>> {
        self.changed.values().cloned().collect()
    }

    pub fn publish(&mut self) {
        self.committed
            .iter()
            .for_each(|committed| committed.lock().extend(self.changed.drain()));
    }
}
