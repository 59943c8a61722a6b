//! `doctor`.

use crate::{
    cli::{Exit, Session, agents, output::table, server},
    wire::{self, Check, CheckResult},
};

pub async fn run(session: &Session, tries_the_model: bool) -> anyhow::Result<Exit> {
    let config = session.config();
    let settings = match &config {
        Ok(_) => Ok("valid".to_owned()),
        Err(error) => Err(error.to_string()),
    };
    let mut checks = vec![Check::new("settings", settings)];
    match (ask_server(session).await, config) {
        (Ok(found), _) => checks.extend(found),
        (Err(error), Ok(config)) => {
            checks.push(Check::new("asking the server", Err(format!("{error:#}"))));
            checks.extend(server::check_chats(&config).await?);
        }
        // The bad settings are reported already, and are the likely reason.
        (Err(_), Err(_)) => {}
    }
    if tries_the_model {
        checks.push(session.admin_or_asker()?.try_model().await?);
    }
    checks.extend(agents::checks::of_this_project(session));
    let failed = checks
        .iter()
        .any(|check| check.verdict == CheckResult::Failed);
    session.print(&wire::Checks { checks }, |all| {
        table(all.checks.iter().map(check_row))
    })?;
    Ok(if failed { Exit::Error } else { Exit::Done })
}

/// Asks the running server, since only it knows which tokens it really uses.
async fn ask_server(session: &Session) -> anyhow::Result<Vec<Check>> {
    let client = session.admin_or_asker()?;
    let found = match client.doctor().await {
        // A token that may only ask learns whether its questions would reach a person.
        Err(error) if error.is_about_the_token() => client.doctor_for_asking().await?,
        found => found?,
    };
    let reached = format!("answers at {}", client.origin());
    let mut checks = vec![Check::new("server", Ok(reached))];
    checks.extend(found.checks);
    Ok(checks)
}

fn check_row(check: &Check) -> Vec<String> {
    let mark = match check.verdict {
        CheckResult::Failed => "FAILED".to_owned(),
        result => result.to_string(),
    };
    vec![mark, check.subject.clone(), check.detail.clone()]
}
