//! `erase`.

use crate::{
    cli::{
        Exit, Session,
        output::{join, or_if_empty},
    },
    domain::{Principal, Role},
    wire,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Delete a team with all its records and tokens
    Team {
        name: String,
        #[command(flatten)]
        confirmation: Confirmation,
    },
    /// Erase a person's typed answers, notes, remarks and questions from one team's records
    Person {
        /// Such as slack:U123 or discord:456
        id: Principal,
        #[command(flatten)]
        confirmation: Confirmation,
    },
}

#[derive(clap::Args)]
pub struct Confirmation {
    /// Required, since it cannot be undone
    #[arg(long, required = true)]
    yes: bool,
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?.for_slow_work();
    match command {
        Command::Team { name, .. } => session.print(&client.erase_team(&name).await?, |_| {
            format!("Erased the team {name}. Its messages in chat are still there.")
        }),
        Command::Person { id, .. } => {
            let erased = client.erase_person(id.clone()).await?;
            session.print(&erased, |erased| describe(&id, erased))
        }
    }
}

fn describe(person: &Principal, erased: &wire::ErasedWords) -> String {
    let mut text = format!("Erased what {person} wrote in this team.");
    for (what, ids) in [
        ("Changed", &erased.changed),
        ("Cancelled, as their answers are gone", &erased.cancelled),
        ("Deleted, as they asked them", &erased.deleted),
    ] {
        text += &format!("\n{what}: {}", or_if_empty(join(ids, ", "), "none"));
    }
    text
}
