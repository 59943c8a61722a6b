//! Teams and tokens, which every request needs and which seldom change, kept in memory.
//! A commit that changes either empties the cache before it is acknowledged. A replica would hear of it too
//! late, so it keeps nothing.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, RwLock},
};

use crate::app::{App, Result};
use crate::{
    domain::{Channel, ChannelRef, Refusal, Team, TeamId, Token},
    store,
};

#[derive(Default)]
pub struct Directory {
    tokens: Cache<String, Token>,
    all: Cache<(), Vec<Arc<Team>>>,
    by_id: Cache<TeamId, Team>,
    by_name: Cache<String, Team>,
    by_channel: Cache<Channel, Team>,
}

impl Directory {
    pub fn forget(&self) {
        self.tokens.clear();
        self.all.clear();
        self.by_id.clear();
        self.by_name.clear();
        self.by_channel.clear();
    }
}

/// The entries, and how often they have been cleared.
struct Cache<K, V>(RwLock<(HashMap<K, Arc<V>>, u64)>);

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq + Clone, V> Cache<K, V> {
    fn clear(&self) {
        let (entries, generation) = &mut *self.0.write().expect("not poisoned");
        entries.clear();
        *generation += 1;
    }

    async fn get<F>(&self, app: &App, key: &K, load: impl FnOnce() -> F) -> Result<Option<Arc<V>>>
    where
        F: Future<Output = store::Result<Option<V>>>,
    {
        let before = match &*self.0.read().expect("not poisoned") {
            (entries, _) if entries.contains_key(key) => return Ok(entries.get(key).cloned()),
            (_, generation) => *generation,
        };
        let loaded = Box::pin(load()).await?.map(Arc::new);
        let (entries, generation) = &mut *self.0.write().expect("not poisoned");
        // What was read before a change must not be kept after it.
        if let Some(value) = loaded
            .as_ref()
            .filter(|_| *generation == before && !app.is_replica())
        {
            entries.insert(key.clone(), value.clone());
        }
        Ok(loaded)
    }
}

impl App {
    pub(in crate::app) async fn live_token(&self, hash: &String) -> Result<Option<Arc<Token>>> {
        self.signals
            .directory
            .tokens
            .get(self, hash, || self.store.live_token(hash))
            .await
    }

    pub async fn team_by_id(&self, id: TeamId) -> Result<Arc<Team>> {
        let team = self
            .signals
            .directory
            .by_id
            .get(self, &id, || self.store.team(id))
            .await?;
        Ok(team.ok_or_else(|| Refusal::NotFound("That team has been erased.".to_owned()))?)
    }

    pub(in crate::app) async fn team_by_name(&self, name: &str) -> Result<Arc<Team>> {
        let team = self
            .signals
            .directory
            .by_name
            .get(self, &name.to_owned(), || self.store.team_named(name))
            .await?;
        Ok(team.ok_or_else(|| Refusal::NotFound(format!("there is no team `{name}`")))?)
    }

    pub(in crate::app) async fn all_teams(&self) -> Result<Arc<Vec<Arc<Team>>>> {
        let load = || async {
            Ok(Some(
                self.store
                    .teams()
                    .await?
                    .into_iter()
                    .map(Arc::new)
                    .collect(),
            ))
        };
        Ok(self
            .signals
            .directory
            .all
            .get(self, &(), load)
            .await?
            .unwrap_or_default())
    }

    /// The team that has this channel, in this workspace.
    pub(in crate::app) async fn team_at(&self, seat: &ChannelRef) -> Result<Option<Arc<Team>>> {
        let team = self
            .signals
            .directory
            .by_channel
            .get(self, &seat.channel, || self.store.team_in(&seat.channel))
            .await?;
        Ok(team.filter(|team| team.settings.has(seat)))
    }
}
