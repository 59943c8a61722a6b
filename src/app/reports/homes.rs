//! Who has the app's Home tab open, and what it shows them.
//!
//! This is kept in memory, since the platform says so again whenever the tab is opened.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
    time::Duration,
};

use tokio::sync::mpsc;

use crate::{
    app::{App, ChatContext, Error, Origin, Result, Surface},
    card::{Card, View, notice},
    domain::{Principal, TeamId, Timestamp},
};

/// The platform does not say when a tab is closed.
const OPEN_FOR: Duration = Duration::from_secs(24 * 3_600);

const BANNER_LASTS: Duration = Duration::from_secs(30);

/// A workspace, and a person in it.
pub type HomeKey = (Option<String>, Principal);

#[derive(Clone)]
pub struct Home {
    pub origin: Origin,
    view: View,
    banner: Option<Card>,
    pub opened_at: Timestamp,
    teams: Vec<TeamId>,
}

pub struct Homes {
    open: Mutex<HashMap<HomeKey, Home>>,
    wake: mpsc::UnboundedSender<HomeKey>,
}

impl Home {
    pub fn closes_at(&self) -> Timestamp {
        self.opened_at + OPEN_FOR
    }
}

impl Homes {
    pub fn new(wake: mpsc::UnboundedSender<HomeKey>) -> Self {
        Self {
            open: Mutex::default(),
            wake,
        }
    }

    fn open_tabs(&self) -> MutexGuard<'_, HashMap<HomeKey, Home>> {
        self.open.lock().expect("not poisoned")
    }

    /// Has the tabs that show the team drawn again or, with none, all of them.
    pub fn refresh(&self, team: Option<TeamId>) {
        for (key, home) in self.open_tabs().iter() {
            if team.is_none_or(|team| home.teams.contains(&team)) {
                self.wake.send(key.clone()).ok();
            }
        }
    }
}

impl App {
    pub fn show_home(&self, origin: &Origin, view: View, banner: Option<Card>) {
        let homes = &self.signals.homes;
        let key = (origin.workspace.clone(), origin.person.id.clone());
        let mut origin = Origin {
            channels: Vec::new(),
            surface: Surface::Home,
            ..origin.clone()
        };
        // The groups are looked up each time the tab is drawn.
        origin.person.groups.clear();
        let home = Home {
            origin,
            view,
            banner,
            opened_at: self.clock.now(),
            teams: Vec::new(),
        };
        homes.open_tabs().insert(key.clone(), home);
        homes.wake.send(key).ok();
    }

    /// None once the tab counts as closed.
    pub fn home(&self, key: &HomeKey) -> Option<Home> {
        let mut open = self.signals.homes.open_tabs();
        if open.get(key)?.closes_at() <= self.clock.now() {
            open.remove(key);
        }
        open.get(key).cloned()
    }

    pub async fn home_picture(
        &self,
        key: &HomeKey,
        home: &Home,
        context: &ChatContext,
    ) -> Result<Card> {
        // The tab is tied to its teams before they are read, so that a change in between refreshes it.
        if let Some(open) = self.signals.homes.open_tabs().get_mut(key) {
            open.teams = context.teams().map(|team| team.id).collect();
        }
        let card = match self.view(context, &home.view).await {
            Err(Error::Refused(_)) => notice::empty_home(),
            card => card?,
        };
        if self.clock.now() < home.opened_at + BANNER_LASTS {
            return Ok(card.under(home.banner.clone()));
        }
        Ok(card)
    }
}
