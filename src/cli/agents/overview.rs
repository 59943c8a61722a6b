//! `agents`.

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{headed_table, join, time},
    },
    domain::Role,
    wire,
};

#[derive(Subcommand)]
pub enum Command {
    /// List who is waiting, working, finished or gone (the default)
    List,
    /// Send an agent a message, which it gets at its next tool call
    Message { name: String, text: String },
}

pub async fn run(session: &Session, command: Option<Command>) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command.unwrap_or(Command::List) {
        Command::List => session.print(&client.agents().await?, |found| {
            if found.agents.is_empty() {
                return "No agent has checked in.".to_owned();
            }
            let headings = ["NAME", "STATE", "PROJECT", "BRANCH", "SEEN", "TASK"];
            headed_table(&headings, found.agents.iter().map(agent_row))
        }),
        Command::Message { name, text } => session
            .print(&client.send_message(&name, text).await?, |agent| {
                format!("{} gets it at its next tool call.", agent.name)
            }),
    }
}

fn agent_row(agent: &wire::Agent) -> Vec<String> {
    let mut state = agent.state.to_string();
    if !agent.waiting_for.is_empty() {
        state += &format!(" ({})", join(&agent.waiting_for, ", "));
    }
    vec![
        agent.name.clone(),
        state,
        agent.project.clone().unwrap_or_default(),
        agent.branch.clone().unwrap_or_default(),
        time(agent.seen_at),
        agent.task.clone().unwrap_or_default(),
    ]
}
