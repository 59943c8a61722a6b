//! `token`.

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{headed_table, time},
    },
    domain::Role,
    wire,
};

#[derive(Subcommand)]
pub enum Command {
    /// Create a token, and print it; it cannot be shown again
    Create {
        /// ask, answer or admin
        #[arg(long)]
        role: Role,
        /// What it is for, or the person (slack:U123) in whose name it answers
        #[arg(long, visible_alias = "for")]
        name: Option<String>,
    },
    /// List the team's tokens
    List,
    /// Stop a token from working, at once; `cancel --token-id` withdraws what it has asked
    Revoke { id: i64 },
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        Command::Create { role, name } => {
            let created = client.create_token(&wire::NewToken { role, name }).await?;
            session.print(&created, |created| {
                created.token.clone().unwrap_or_default()
            })
        }
        Command::List => session.print(&client.tokens().await?, |all| {
            let headings = ["ID", "ROLE", "NAME", "CREATED", "REVOKED"];
            headed_table(&headings, all.tokens.iter().map(token_row))
        }),
        Command::Revoke { id } => session.print(&client.revoke_token(id).await?, |token| {
            format!("Revoked token {id} ({}).", token.name)
        }),
    }
}

fn token_row(token: &wire::Token) -> Vec<String> {
    let mut role = token.role.to_string();
    if token.all_teams {
        role += " (all teams)";
    }
    vec![
        token.id.0.to_string(),
        role,
        token.name.clone(),
        time(token.created_at),
        token.revoked_at.map(time).unwrap_or_default(),
    ]
}
