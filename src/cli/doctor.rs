//! `doctor`.

use std::sync::Arc;

use super::{Exit, Session, output::table};
use crate::{
    clock::SystemClock,
    domain::Role,
    server,
    wire::{self, Check, CheckResult},
};

pub async fn run(session: &Session) -> anyhow::Result<Exit> {
    let config = session.config();
    let mut checks = vec![Check::new(
        "settings",
        config
            .as_ref()
            .map(|_| "valid".to_owned())
            .map_err(ToString::to_string),
    )];
    match (ask_server(session).await, config) {
        (Ok((origin, found)), _) => {
            checks.push(Check::new("server", Ok(format!("answers at {origin}"))));
            checks.extend(found.checks);
        }
        (Err(error), Ok(config)) => {
            checks.push(Check::new("asking the server", Err(format!("{error:#}"))));
            // The tokens in this environment can still be checked, though not the teams' channels.
            match server::Platforms::new(&config, Arc::new(SystemClock))?.chats {
                chats if chats.is_empty() => checks.push(Check::note("chat", "not checked")),
                chats => checks.extend(chats.diagnose(&[]).await),
            }
        }
        (Err(_), Err(_)) => {}
    }
    let failed = checks
        .iter()
        .any(|check| check.verdict == CheckResult::Failed);
    session.print(&wire::Checks { checks }, |all| {
        let mark = |verdict: CheckResult| {
            if verdict == CheckResult::Failed {
                "FAILED".to_owned()
            } else {
                verdict.to_string()
            }
        };
        table(all.checks.iter().map(|check| {
            vec![
                mark(check.verdict),
                check.subject.clone(),
                check.detail.clone(),
            ]
        }))
    })?;
    Ok(if failed { Exit::Error } else { Exit::Done })
}

/// The running server checks the tokens that it really uses.
async fn ask_server(session: &Session) -> anyhow::Result<(String, wire::Checks)> {
    let client = session.client(Role::Admin)?;
    Ok((client.origin(), client.get(&["doctor"]).await?))
}
