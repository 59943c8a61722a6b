//! Teams and tokens, which every request needs and which seldom change, kept in memory.
//!
//! A commit that changes either empties the cache before it is acknowledged. A replica would hear
//! of another's commit too late, so it keeps nothing.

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

struct Cache<K, V>(RwLock<Entries<K, V>>);

struct Entries<K, V> {
    values: HashMap<K, Arc<V>>,
    /// How often the cache has been emptied.
    generation: u64,
}

impl<K, V> Default for Cache<K, V> {
    fn default() -> Self {
        Self(RwLock::new(Entries {
            values: HashMap::new(),
            generation: 0,
        }))
    }
}

impl<K: Hash + Eq + Clone, V> Cache<K, V> {
    fn clear(&self) {
        let mut entries = self.0.write().expect("not poisoned");
        entries.values.clear();
        entries.generation += 1;
    }

    async fn get<F>(&self, app: &App, key: &K, load: impl FnOnce() -> F) -> Result<Option<Arc<V>>>
    where
        F: Future<Output = store::Result<Option<V>>>,
    {
        let generation_before = {
            let entries = self.0.read().expect("not poisoned");
            if let Some(value) = entries.values.get(key) {
                return Ok(Some(value.clone()));
            }
            entries.generation
        };
        // Boxed, so that the rare load does not enlarge the future of every request.
        let Some(loaded) = Box::pin(load()).await? else {
            return Ok(None);
        };
        let value = Arc::new(loaded);
        let mut entries = self.0.write().expect("not poisoned");
        // What was read before a change must not be kept after it.
        if entries.generation == generation_before && !app.is_replica() {
            entries.values.insert(key.clone(), value.clone());
        }
        Ok(Some(value))
    }
}

impl App {
    pub(in crate::app) async fn live_token(&self, hash: &String) -> Result<Option<Arc<Token>>> {
        let cache = &self.signals.directory.tokens;
        cache.get(self, hash, || self.store.live_token(hash)).await
    }

    pub async fn team_by_id(&self, id: TeamId) -> Result<Arc<Team>> {
        let cache = &self.signals.directory.by_id;
        let team = cache.get(self, &id, || self.store.team(id)).await?;
        Ok(team.ok_or_else(|| Refusal::NotFound("That team has been erased.".to_owned()))?)
    }

    pub(in crate::app) async fn team_by_name(&self, name: &str) -> Result<Arc<Team>> {
        let cache = &self.signals.directory.by_name;
        let load = || self.store.team_named(name);
        let team = cache.get(self, &name.to_owned(), load).await?;
        Ok(team.ok_or_else(|| Refusal::NotFound(format!("there is no team `{name}`")))?)
    }

    pub(in crate::app) async fn all_teams(&self) -> Result<Arc<Vec<Arc<Team>>>> {
        let cache = &self.signals.directory.all;
        let load = || async {
            let teams = self.store.teams().await?;
            Ok(Some(teams.into_iter().map(Arc::new).collect()))
        };
        Ok(cache.get(self, &(), load).await?.unwrap_or_default())
    }

    /// The team that has this channel, in this workspace.
    pub(in crate::app) async fn team_at(
        &self,
        channel_ref: &ChannelRef,
    ) -> Result<Option<Arc<Team>>> {
        let cache = &self.signals.directory.by_channel;
        let channel = &channel_ref.channel;
        let team = cache
            .get(self, channel, || self.store.team_in(channel))
            .await?;
        Ok(team.filter(|team| team.settings.has(channel_ref)))
    }
}
