//! `erase`.

use super::{Exit, Session};
use crate::{
    domain::{DecisionId, Principal, Role},
    wire,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Delete a team with all its records and tokens
    Team {
        name: String,
        #[command(flatten)]
        sure: Sure,
    },
    /// Erase a person's typed answers, notes, remarks and questions from one team's records
    Person {
        /// Such as slack:U123 or discord:456
        id: Principal,
        #[command(flatten)]
        sure: Sure,
    },
}

#[derive(clap::Args)]
pub struct Sure {
    /// Required, since it cannot be undone
    #[arg(long, required = true)]
    yes: bool,
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?.for_slow_work();
    match command {
        Command::Team { name, .. } => session.print(
            &client.delete(&["teams", &name]).await?,
            |_: &wire::ErasedTeam| {
                format!("Erased the team {name}. Its messages in chat are still there.")
            },
        ),
        Command::Person { id, .. } => {
            let erased = client
                .post(&["erasures"], &wire::NewErasure { person: id.clone() })
                .await?;
            session.print(&erased, |erased: &wire::ErasedWords| {
                let line = |(what, ids): (&str, &Vec<DecisionId>)| {
                    let ids: Vec<String> = ids.iter().map(ToString::to_string).collect();
                    format!(
                        "\n{what}: {}",
                        if ids.is_empty() {
                            "none".to_owned()
                        } else {
                            ids.join(", ")
                        }
                    )
                };
                let lists = [
                    ("Changed", &erased.changed),
                    ("Cancelled, as their answers are gone", &erased.cancelled),
                    ("Deleted, as they asked them", &erased.deleted),
                ];
                format!(
                    "Erased what {id} wrote in this team.{}",
                    lists.map(line).concat()
                )
            })
        }
    }
}
