//! `list` and `show`.

use super::{DecisionOrBatch, display};
use crate::{
    cli::{Exit, Session, output::join},
    domain::{Role, State},
    wire,
};

#[derive(clap::Args)]
pub struct Args {
    /// open, resolved, expired, cancelled or superseded
    #[arg(long)]
    state: Option<State>,
    /// Only this run's
    #[arg(long)]
    run: Option<String>,
    /// Only this project's
    #[arg(long)]
    project: Option<String>,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let query = wire::ListQuery {
        state: args.state,
        run: args.run,
        project: args.project,
        ..Default::default()
    };
    let decisions = session.client(Role::Admin)?.decisions(query).await?;
    if decisions.is_empty() {
        note!("No decisions.");
    }
    let page = wire::DecisionPage {
        decisions,
        next: None,
    };
    session.print(&page, |page| display::log(&page.decisions))
}

pub async fn show(session: &Session, id: DecisionOrBatch) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match id {
        DecisionOrBatch::Decision(id) => session.print(&client.peek(id).await?, display::details),
        DecisionOrBatch::Batch(id) => session.print(&client.batch(id).await?, |batch| {
            join(batch.decisions.iter().map(display::details), "\n\n")
        }),
    }
}
