//! `cancel`.

use super::{DecisionOrBatch, display};
use crate::{
    cli::{Exit, Session},
    client::{self, Client},
    domain::{BatchId, State},
    wire::{self, ErrorCode},
};

pub async fn run(session: &Session, id: DecisionOrBatch) -> anyhow::Result<Exit> {
    // The admin token may cancel anything. A pipeline that has only the ask token cancels its own.
    let client = session.admin_or_asker()?;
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
