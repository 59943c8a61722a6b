//! Holding a pipeline until its answer comes.

use std::time::Duration;

use super::{
    Exit, Session,
    decisions::Asked,
    output::{self, note},
    parking::Place,
};
use crate::{
    client::{self, Client, LONG_POLL, RetryPolicy},
    domain::{Kind, Period, State, text},
    wire::{self, Decision, DeliveryState},
};

/// While a card is on its way, so that a problem with it is reported soon. It doubles each time, or
/// an outage would have the waiters use up the team's request rate.
const SHORT_POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// A decision, or a batch
    id: Asked,
    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args)]
pub struct Limit {
    /// Give up after this long, such as 10m, leaving the decision open (exit status 75)
    #[arg(long, value_name = "DURATION")]
    wait: Option<Period>,
    /// Do not wait for the answer
    #[arg(long, conflicts_with = "wait")]
    no_wait: bool,
}

impl Limit {
    /// The time allowed for an answer.
    pub fn length(&self, session: &Session) -> Option<Duration> {
        if self.no_wait || self.wait.is_none() && Place::enclosing(session).is_some() {
            Some(Duration::ZERO)
        } else {
            self.wait.map(Period::duration)
        }
    }

    /// For the first request, which must get through even where no answer is waited for.
    pub fn first_request(&self) -> RetryPolicy {
        RetryPolicy::new(
            self.wait
                .map(Period::duration)
                .filter(|length| !length.is_zero()),
        )
    }

    /// Within `yourcall run`, notes what is still open and, unless a flag said how long to wait, ends the script.
    async fn park(&self, session: &Session, decisions: &[Decision]) -> anyhow::Result<()> {
        let open: Vec<&Decision> = decisions
            .iter()
            .filter(|it| it.state == State::Open)
            .collect();
        let Some(place) = Place::enclosing(session).filter(|_| !open.is_empty()) else {
            return Ok(());
        };
        for decision in open {
            place.wait_for(decision.id)?;
            note(format_args!(
                "{} is open: {}",
                decision.id,
                text::one_line(&decision.request.question)
            ));
        }
        if self.no_wait || self.wait.is_some() {
            Ok(())
        } else {
            place.stop_command().await
        }
    }
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let (client, waiting) = (
        session.pipeline().await?.without_retries(),
        RetryPolicy::new(args.limit.length(session)),
    );
    let mut first_request = args.limit.first_request();
    match args.id {
        Asked::One(id) => {
            let decision = first_request
                .persist(async || client.read(id, wire::ReadQuery::default()).await)
                .await?;
            finish(
                session,
                &args.limit,
                follow(&client, decision, waiting).await?,
            )
            .await
        }
        Asked::Batch(id) => {
            let batch = first_request
                .persist(async || client.batch(id).await)
                .await?;
            finish_batch(session, &client, &args.limit, batch, waiting).await
        }
    }
}

/// Waits until the decision is settled or time is up, saying on standard error what it waits for.
pub async fn follow(
    client: &Client,
    mut decision: Decision,
    patience: RetryPolicy,
) -> anyhow::Result<Decision> {
    let mut patience = patience.in_contact();
    let (id, asked_at) = (decision.id, decision.created_at);
    let (mut said, mut short_poll) = (Vec::new(), SHORT_POLL);
    if decision.state == State::Open && patience.time_left() != Some(Duration::ZERO) {
        note(format_args!(
            "Waiting for {id}: {}",
            text::one_line(&decision.request.question)
        ));
    }
    while decision.state == State::Open {
        let news = [
            output::delivery(&decision),
            output::pending_question(&decision).into_iter().collect(),
        ]
        .concat();
        news.iter()
            .filter(|line| !said.contains(*line))
            .for_each(|line| note(format_args!("{line}")));
        said = news;
        let delivered = decision
            .delivery
            .iter()
            .all(|delivery| delivery.state == DeliveryState::Delivered);
        let poll = if delivered { LONG_POLL } else { short_poll };
        short_poll = LONG_POLL.min(short_poll * 2);
        let wait = match patience.time_left() {
            Some(Duration::ZERO) => break,
            Some(left) => left.min(poll).as_secs_f64().ceil() as u64,
            None => poll.as_secs(),
        };
        // The server's wait starts afresh after each retry, so the limit is kept here too.
        let cutoff = patience
            .time_left()
            .map_or(Duration::MAX, |left| left + SHORT_POLL * 2);
        let remarks = Some(decision.trail.discussion.len());
        let read = patience.persist(async || {
            client
                .read(
                    id,
                    wire::ReadQuery {
                        wait,
                        peek: false,
                        remarks,
                    },
                )
                .await
        });
        match tokio::time::timeout(cutoff, read).await {
            Ok(Ok(current)) if current.created_at == asked_at => decision = current,
            Ok(Ok(_)) => return Err(client::Error::Replaced(id).into()),
            Ok(Err(error)) if !client::Error::is_transient(&error) => return Err(error.into()),
            _ => break,
        }
    }
    Ok(decision)
}

/// Prints the answer, and nothing else, on standard output.
pub async fn finish(session: &Session, limit: &Limit, decision: Decision) -> anyhow::Result<Exit> {
    limit.park(session, std::slice::from_ref(&decision)).await?;
    let (id, decision) = (decision.id, &decision);
    session.print(decision, |decision| {
        decision
            .resolution
            .as_ref()
            .map(|it| it.text().to_owned())
            .unwrap_or_default()
    })?;
    if decision.state == State::Open {
        note(format_args!(
            "{id} is still open. `yourcall wait {id}` goes on waiting."
        ));
        return Ok(Exit::StillOpen);
    }
    note(format_args!("{id}: {}", output::standing(decision)));
    if let Some(text) = decision
        .resolution
        .as_ref()
        .and_then(|resolution| resolution.note.as_ref())
    {
        note(format_args!("Note: {text}"));
    }
    Ok(match decision.resolution {
        None => Exit::Unanswered,
        Some(_) if decision.request.kind == Kind::Approval && decision.approved != Some(true) => {
            Exit::NotApproved
        }
        Some(_) => Exit::Done,
    })
}

/// Prints one line for each member, in order, and only once all are answered.
pub async fn finish_batch(
    session: &Session,
    client: &Client,
    limit: &Limit,
    mut batch: wire::Batch,
    waiting: RetryPolicy,
) -> anyhow::Result<Exit> {
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for member in &mut batch.decisions {
            *member = follow(client, member.clone(), waiting.clone()).await?;
            note(format_args!("{}: {}", member.id, output::standing(member)));
        }
        // An early answer may have been overruled while the later ones were awaited.
        for member in &mut batch.decisions {
            let read = async || client.read(member.id, wire::ReadQuery::default()).await;
            let latest = limit.first_request().persist(read).await?;
            has_changed |= (latest.round, latest.state) != (member.round, member.state);
            *member = latest;
        }
    }
    limit.park(session, &batch.decisions).await?;
    let lines: Option<Vec<String>> = batch
        .decisions
        .iter()
        .map(|it| Some(text::one_line(it.resolution.as_ref()?.text())))
        .collect();
    let is_open = batch
        .decisions
        .iter()
        .any(|member| member.state == State::Open);
    let exit = if is_open {
        Exit::StillOpen
    } else if lines.is_some() {
        Exit::Done
    } else {
        Exit::Unanswered
    };
    session
        .print(&batch, |_| lines.unwrap_or_default().join("\n"))
        .map(|_| exit)
}
