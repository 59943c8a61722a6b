//! Who has the app's Home tab open, and what it shows them.
//!
//! This is kept in memory, since the platform says so again whenever the tab is opened.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use tokio::sync::mpsc;

use crate::app::{App, ChatContext, Origin, Result, Surface};
use crate::{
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

impl Homes {
    pub fn new(wake: mpsc::UnboundedSender<HomeKey>) -> Self {
        Self {
            open: Mutex::default(),
            wake,
        }
    }

    /// Has the tabs that show the team drawn again or, with none, all of them.
    pub fn refresh(&self, team: Option<TeamId>) {
        for (key, home) in self.open.lock().expect("not poisoned").iter() {
            if team.is_none_or(|team| home.teams.contains(&team)) {
                self.wake.send(key.clone()).ok();
            }
        }
    }
}

impl App {
    pub fn show_home(&self, origin: &Origin, view: View, banner: Option<Card>) {
        let (homes, key) = (
            &self.signals.homes,
            (origin.workspace.clone(), origin.actor.id.clone()),
        );
        let mut origin = Origin {
            channels: Vec::new(),
            surface: Surface::Home,
            ..origin.clone()
        };
        origin.actor.groups.clear();
        let home = Home {
            origin,
            view,
            banner,
            opened_at: self.clock.now(),
            teams: Vec::new(),
        };
        homes
            .open
            .lock()
            .expect("not poisoned")
            .insert(key.clone(), home);
        homes.wake.send(key).ok();
    }

    /// None once the tab counts as closed.
    pub fn home(&self, key: &HomeKey) -> Option<Home> {
        let mut open = self.signals.homes.open.lock().expect("not poisoned");
        if open.get(key)?.opened_at + OPEN_FOR < self.clock.now() {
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
        // Subscribe, then read.
        if let Some(open) = self
            .signals
            .homes
            .open
            .lock()
            .expect("not poisoned")
            .get_mut(key)
        {
            open.teams = context.teams().map(|team| team.id).collect();
        }
        let card = match self.view(context, &home.view).await {
            Err(crate::app::Error::Refused(_)) => notice::empty_home(),
            card => card?,
        };
        Ok(card.under(
            home.banner
                .clone()
                .filter(|_| self.clock.now() < home.opened_at + BANNER_LASTS),
        ))
    }
}
