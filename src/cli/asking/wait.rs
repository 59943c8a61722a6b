//! `wait`: holding a pipeline until its answer comes.

use std::time::Duration;

use super::limit::WaitLimit;
use crate::{
    cli::{
        Exit, Session,
        decisions::{DecisionOrBatch, display},
    },
    client::{self, Client, LONG_POLL, RetryPolicy},
    domain::{Kind, State, text},
    wire::{self, Decision, DeliveryState},
};

/// The first poll while a card is on its way, so that a problem with the card is reported soon. It
/// doubles each time, or during an outage the waiters would use up the team's request rate.
const SHORT_POLL: Duration = Duration::from_secs(1);
/// How long past the limit the last poll's reply may take.
const LAST_REPLY: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// A decision, or a batch
    id: DecisionOrBatch,
    #[command(flatten)]
    limit: WaitLimit,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let client = session
        .pipeline()
        .await?
        .without_retries()
        .in_run(session.var("YOURCALL_RUN"));
    let waiting = args.limit.for_answer(session);
    let mut first_request = args.limit.for_first_request();
    match args.id {
        DecisionOrBatch::Decision(id) => {
            let decision = first_request.persist(|| client.pick_up(id)).await?;
            let decision = follow(&client, decision, waiting).await?;
            finish(session, &args.limit, decision).await
        }
        DecisionOrBatch::Batch(id) => {
            let batch = first_request.persist(|| client.batch(id)).await?;
            finish_batch(session, &client, &args.limit, batch, waiting).await
        }
    }
}

/// Waits until the decision is settled or time is up, saying on standard error what it waits for.
pub async fn follow(
    client: &Client,
    mut decision: Decision,
    waiting: RetryPolicy,
) -> anyhow::Result<Decision> {
    let mut waiting = waiting.in_contact();
    if decision.state == State::Open && waiting.time_left() != Some(Duration::ZERO) {
        let question = text::one_line(&decision.request.question);
        note!("Waiting for {}: {question}", decision.id);
    }
    let mut said = Vec::new();
    let mut short_poll = SHORT_POLL;
    while decision.state == State::Open {
        said = say_what_is_new(&decision, &said);
        let is_delivered = decision
            .delivery
            .iter()
            .all(|delivery| delivery.state == DeliveryState::Delivered);
        let length = if is_delivered { LONG_POLL } else { short_poll };
        short_poll = LONG_POLL.min(short_poll * 2);
        match poll(client, &decision, length, &mut waiting).await? {
            Some(current) => decision = current,
            None => break,
        }
    }
    Ok(decision)
}

/// Returns all that there is to say of an open decision, after printing what has not been `said`.
fn say_what_is_new(decision: &Decision, said: &[String]) -> Vec<String> {
    let mut lines = display::delivery(decision);
    if let Some(question) = display::pending_question(decision) {
        lines.push(question);
    }
    for line in &lines {
        if !said.contains(line) {
            note!("{line}");
        }
    }
    lines
}

/// Makes one long poll. Returns `None` once time is up.
async fn poll(
    client: &Client,
    known: &Decision,
    length: Duration,
    waiting: &mut RetryPolicy,
) -> client::Result<Option<Decision>> {
    let time_left = waiting.time_left().unwrap_or(Duration::MAX);
    if time_left.is_zero() {
        return Ok(None);
    }
    let query = wire::ReadQuery {
        wait: length.min(time_left).as_secs_f64().ceil() as u64,
        remarks: Some(known.history.discussion.len()),
        ..wire::ReadQuery::default()
    };
    let read = waiting.persist(|| client.decision(known.id, &query));
    // The server's wait starts afresh after each retry, so the limit is kept here too.
    let Ok(result) = tokio::time::timeout(time_left.saturating_add(LAST_REPLY), read).await else {
        return Ok(None);
    };
    match result {
        Ok(current) if current.created_at == known.created_at => Ok(Some(current)),
        Ok(_) => Err(client::Error::Replaced(known.id)),
        Err(error) if error.is_transient() => Ok(None),
        Err(error) => Err(error),
    }
}

/// Prints the answer, and nothing else, on standard output.
pub async fn finish(
    session: &Session,
    limit: &WaitLimit,
    decision: Decision,
) -> anyhow::Result<Exit> {
    limit.park(session, std::slice::from_ref(&decision)).await?;
    session.print(&decision, |decision| answer(decision).to_owned())?;
    if decision.state == State::Open {
        let id = decision.id;
        note!("{id} is still open. `yourcall wait {id}` goes on waiting.");
        return Ok(Exit::StillOpen);
    }
    note!("{}", display::summary(&decision));
    let Some(resolution) = &decision.resolution else {
        return Ok(Exit::Unanswered);
    };
    if let Some(text) = &resolution.note {
        note!("Note: {text}");
    }
    if decision.request.kind == Kind::Approval && decision.approved != Some(true) {
        return Ok(Exit::NotApproved);
    }
    Ok(Exit::Done)
}

/// An asker that takes an edited version gets only that. If it was approved as it stood, the asker's
/// own text is the one to use, since the stored one may have a mask in it.
fn answer(decision: &Decision) -> &str {
    let Some(resolution) = &decision.resolution else {
        return "";
    };
    if decision.request.amendable {
        return resolution.amended.as_deref().unwrap_or_default();
    }
    resolution.text()
}

/// Prints one line for each member, in order, and only once all are answered.
pub async fn finish_batch(
    session: &Session,
    client: &Client,
    limit: &WaitLimit,
    mut batch: wire::Batch,
    waiting: RetryPolicy,
) -> anyhow::Result<Exit> {
    loop {
        for member in &mut batch.decisions {
            *member = follow(client, member.clone(), waiting.clone()).await?;
            note!("{}", display::summary(member));
        }
        // An early answer may have been overruled while the later ones were awaited.
        let mut has_changed = false;
        for member in &mut batch.decisions {
            let latest = limit
                .for_first_request()
                .persist(|| client.pick_up(member.id))
                .await?;
            has_changed |= latest.round != member.round || latest.state != member.state;
            *member = latest;
        }
        if !has_changed {
            break;
        }
    }
    limit.park(session, &batch.decisions).await?;
    let answers: Option<Vec<String>> = batch
        .decisions
        .iter()
        .map(|member| Some(text::one_line(member.resolution.as_ref()?.text())))
        .collect();
    let is_open = batch
        .decisions
        .iter()
        .any(|member| member.state == State::Open);
    let exit = if is_open {
        Exit::StillOpen
    } else if answers.is_some() {
        Exit::Done
    } else {
        Exit::Unanswered
    };
    session.print(&batch, |_| answers.unwrap_or_default().join("\n"))?;
    Ok(exit)
}
