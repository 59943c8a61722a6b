//! `cancel`.

use super::{DecisionOrBatch, display};
use crate::{
    cli::{Exit, Session},
    client::{self, Client},
    domain::{BatchId, State},
    wire::{self, ErrorCode},
};

#[derive(clap::Args)]
#[group(required = true, multiple = true)]
pub struct Args {
    #[arg(conflicts_with_all = ["token_id", "agent", "project"])]
    id: Option<DecisionOrBatch>,
    /// All that this token has open; `yourcall token list` has the ids
    #[arg(long, value_name = "ID")]
    token_id: Option<i64>,
    /// All that this agent has open
    #[arg(long)]
    agent: Option<String>,
    /// All that this project has open
    #[arg(long)]
    project: Option<String>,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    // The admin token may cancel anything. A pipeline that has only the ask token cancels its own.
    let client = session.admin_or_asker()?;
    let Some(id) = args.id else {
        let which = wire::Selection {
            token_id: args.token_id,
            agent: args.agent,
            project: args.project,
        };
        let reply = client.cancel_many(&which).await?;
        return session.print(&reply, |reply| {
            format!("Cancelled: {}", reply.cancelled.len())
        });
    };
    match id {
        DecisionOrBatch::Decision(id) => session.print(&client.cancel(id).await?, display::summary),
        DecisionOrBatch::Batch(id) => {
            let batch = cancel_open_members(&client, id).await?;
            session.print(&batch, |batch| display::log(&batch.decisions))
        }
    }
}

async fn cancel_open_members(client: &Client, id: BatchId) -> client::Result<wire::Batch> {
    let mut batch = client.batch(id).await?;
    for member in &mut batch.decisions {
        if member.state != State::Open {
            continue;
        }
        *member = match client.cancel(member.id).await {
            Ok(cancelled) => cancelled,
            Err(error) if error.has_code(ErrorCode::AlreadySettled) => {
                client.peek(member.id).await?
            }
            Err(error) => return Err(error),
        };
    }
    Ok(batch)
}
