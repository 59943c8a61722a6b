//! `answer`, `show`, `list` and `cancel`.

use std::str::FromStr;

use super::{Exit, Session, output};
use crate::{
    client::Client,
    domain::{Answer, BatchId, DecisionId, Refusal, Role, State, read_typed},
    wire::{self, Decision},
};

#[derive(Clone, Copy)]
pub enum Asked {
    One(DecisionId),
    Batch(BatchId),
}

impl FromStr for Asked {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse()
            .map(Self::Batch)
            .or_else(|_| text.parse().map(Self::One))
    }
}

#[derive(clap::Args)]
pub struct AnswerArgs {
    /// A decision or, for `answer` alone, a whole batch, as in `B-12 1,3,2`
    id: Asked,
    /// An option's number or label, or your own words
    #[arg(required_unless_present = "custom", conflicts_with = "custom")]
    answer: Vec<String>,
    /// Your own words, even if they look like an option
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    custom: Option<String>,
    /// A note to go with the answer
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    note: Option<String>,
}

#[derive(clap::Args)]
pub struct ListArgs {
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

/// `action` is `answer` or `overrule`.
pub async fn answer(session: &Session, action: &str, args: AnswerArgs) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    let id = match args.id {
        Asked::One(id) => id,
        Asked::Batch(_) if action != "answer" || args.note.is_some() || args.custom.is_some() => {
            return Err(Refusal::invalid(
                "ID",
                "`overrule`, --note and --custom go with one decision (D-…), not a batch",
            )
            .into());
        }
        Asked::Batch(id) => {
            let body = wire::BatchAnswers {
                answers: args.answer.join(" "),
            };
            return session.print(
                &client
                    .post(&["batches", &id.to_string(), action], &body)
                    .await?,
                members,
            );
        }
    };
    let decision = client.peek(id).await?;
    let mut answer = match args.custom {
        Some(text) => Answer::Custom { text, note: None },
        None => read_typed(&decision.request, &args.answer.join(" "))?,
    };
    if let (
        Answer::Option { note, .. } | Answer::Several { note, .. } | Answer::Custom { note, .. },
        Some(given),
    ) = (&mut answer, args.note)
    {
        *note = Some(
            note.take()
                .map_or(given.clone(), |typed| format!("{typed}\n{given}")),
        );
    }
    let body = wire::AnswerBody::new(answer, decision.round);
    session.print(&client.act(decision.id, action, &body).await?, summary)
}

pub async fn show(session: &Session, id: Asked) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match id {
        Asked::One(id) => session.print(&client.peek(id).await?, output::details),
        Asked::Batch(id) => session.print(&client.batch(id).await?, |batch| {
            batch
                .decisions
                .iter()
                .map(output::details)
                .collect::<Vec<_>>()
                .join("\n\n")
        }),
    }
}

pub async fn cancel(session: &Session, id: Asked) -> anyhow::Result<Exit> {
    // The operator's token may cancel anything. A pipeline that can read only the other cancels its own.
    let client = session.reader()?;
    let mut batch = match id {
        Asked::One(id) => return session.print(&client.cancel(id).await?, summary),
        Asked::Batch(id) => client.batch(id).await?,
    };
    for member in batch
        .decisions
        .iter_mut()
        .filter(|member| member.state == State::Open)
    {
        *member = match client.cancel(member.id).await {
            Err(refusal) if refusal.has_code(wire::ErrorCode::AlreadySettled) => {
                client.peek(member.id).await?
            }
            other => other?,
        };
    }
    session.print(&batch, members)
}

fn members(batch: &wire::Batch) -> String {
    output::log(&batch.decisions)
}

pub async fn list(session: &Session, args: ListArgs) -> anyhow::Result<Exit> {
    let query = wire::ListQuery {
        state: args.state,
        run: args.run,
        project: args.project,
        ..Default::default()
    };
    let page = wire::DecisionPage {
        decisions: all(&session.client(Role::Admin)?, query).await?,
        next: None,
    };
    if page.decisions.is_empty() {
        output::note(format_args!("No decisions."));
    }
    session.print(&page, |page| output::log(&page.decisions))
}

/// Goes through a listing, holding one page at a time.
pub async fn each(
    client: &Client,
    mut query: wire::ListQuery,
    mut take: impl FnMut(Decision) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    loop {
        let page = client.list(&query).await?;
        page.decisions.into_iter().try_for_each(&mut take)?;
        query.after = page.next;
        if query.after.is_none() {
            return Ok(());
        }
    }
}

pub async fn all(client: &Client, query: wire::ListQuery) -> anyhow::Result<Vec<Decision>> {
    let mut decisions = Vec::new();
    let keep = |decision: Decision| {
        decisions.push(decision);
        Ok(())
    };
    each(client, query, keep).await.map(|()| decisions)
}

pub fn summary(decision: &Decision) -> String {
    format!("{}: {}", decision.id, output::standing(decision))
}
