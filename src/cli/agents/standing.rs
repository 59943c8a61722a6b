//! `allowed`: the standing approvals.

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{headed_table, time},
    },
    domain::{DecisionId, Role},
    wire,
};

#[derive(Subcommand)]
pub enum Command {
    /// List what agents may run without asking (the default)
    List,
    /// End the standing approvals that were given on a decision's card
    Revoke { id: DecisionId },
}

pub async fn run(session: &Session, command: Option<Command>) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command.unwrap_or(Command::List) {
        Command::List => session.print(&client.standing_approvals().await?, |found| {
            if found.standing_approvals.is_empty() {
                return "Nothing is allowed in advance.".to_owned();
            }
            let headings = ["GIVEN ON", "FOR", "BY", "UNTIL", "COVERS"];
            headed_table(&headings, found.standing_approvals.iter().map(standing_row))
        }),
        Command::Revoke { id } => session.print(&client.revoke_standing(id).await?, |_| {
            format!("Revoked. What {id} allowed is asked again.")
        }),
    }
}

fn standing_row(standing: &wire::StandingApproval) -> Vec<String> {
    let mut covers = standing.covers.clone();
    if let Some(folder) = &standing.folder {
        covers += &format!(", in {folder}");
    }
    vec![
        standing.decision.to_string(),
        format!("{} {}", standing.scope, standing.within),
        standing.by_name.clone().unwrap_or(standing.by.to_string()),
        time(standing.until),
        covers,
    ]
}
