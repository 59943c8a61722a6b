//! The members of user groups. Slack lists only about twenty groups a minute.

use std::{collections::HashMap, sync::Mutex, time::Duration};

use serde::Deserialize;
use tokio::time::Instant;

use super::api::Workspace;
use crate::chat::fault::Fault;

/// For reading, and while Slack throttles, a list this recent is used.
const OLDEST_LIST: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Groups(Mutex<Known>);

#[derive(Default)]
struct Known {
    lists: HashMap<String, (Instant, Vec<String>)>,
    throttled: Option<(Instant, Fault)>,
}

#[derive(Deserialize)]
struct Listed {
    users: Vec<String>,
}

impl Groups {
    pub async fn members(
        &self,
        workspace: &Workspace,
        group: &str,
        fresh: bool,
    ) -> Result<Vec<String>, Fault> {
        let known = || self.0.lock().expect("not poisoned");
        let recent = || {
            known()
                .lists
                .get(group)
                .filter(|(at, _)| at.elapsed() < OLDEST_LIST)
                .map(|(_, users)| users.clone())
        };
        if let Some(users) = recent().filter(|_| !fresh) {
            return Ok(users);
        }
        let throttled = known()
            .throttled
            .clone()
            .filter(|(until, _)| Instant::now() < *until);
        let fault = match throttled {
            Some((_, fault)) => fault,
            None => match workspace
                .get::<Listed>("usergroups.users.list", vec![("usergroup", Some(group))])
                .await
            {
                Ok(Listed { users }) => {
                    known()
                        .lists
                        .insert(group.to_owned(), (Instant::now(), users.clone()));
                    return Ok(users);
                }
                Err(fault) => {
                    let wait = fault.asked_wait().ok_or_else(|| fault.clone())?;
                    known().throttled = Some((Instant::now() + wait, fault.clone()));
                    fault
                }
            },
        };
        recent().ok_or(fault)
    }
}
