//! One app's Socket Mode connection, as the rest of the adapter sees it.

use std::sync::{
    Mutex,
    atomic::{AtomicUsize, Ordering},
};

use super::api::Workspace;
use crate::config::Secret;

pub struct Link {
    pub token: Secret,
    /// The indexes of the workspaces whose payloads it carries.
    pub workspaces: Vec<usize>,
    /// Two while one replaces the other.
    connections: AtomicUsize,
    /// Why there is no connection, while there is none.
    problem: Mutex<String>,
}

impl Link {
    /// Workspaces that have the same app token share a link.
    pub fn for_each_app(workspaces: &[Workspace]) -> Vec<Self> {
        let mut links: Vec<Self> = Vec::new();
        for (index, workspace) in workspaces.iter().enumerate() {
            let Some(token) = workspace.secrets.app_token.clone() else {
                continue;
            };
            match links.iter_mut().find(|link| link.token == token) {
                Some(link) => link.workspaces.push(index),
                None => links.push(Self {
                    token,
                    workspaces: vec![index],
                    connections: AtomicUsize::new(0),
                    problem: Mutex::new("connecting".to_owned()),
                }),
            }
        }
        links
    }

    pub fn outage(&self) -> Option<String> {
        if self.connections.load(Ordering::Relaxed) > 0 {
            return None;
        }
        let problem = self.problem.lock().expect("not poisoned");
        Some(format!("Slack's socket is down: {problem}"))
    }

    pub fn note(&self, problem: &str) {
        problem.clone_into(&mut self.problem.lock().expect("not poisoned"));
    }

    /// Returns how many connections there are now.
    pub fn count_opened(&self) -> usize {
        self.connections.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn count_closed(&self) {
        self.connections.fetch_sub(1, Ordering::Relaxed);
    }
}
