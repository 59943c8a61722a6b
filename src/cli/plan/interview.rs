//! The interview as a conversation in a terminal. Leaving it loses nothing, since the plan is on the server.

use super::{change, print};
use crate::{
    cli::{
        Exit,
        inbox::{Keyboard, submit},
        output::{self, note},
    },
    client::{self, Client, RetryPolicy},
    domain::{
        Answer,
        plans::{Change, PlanId, Stage, Turn, TurnEnd},
        read_typed,
    },
    wire::{self, Format, PlanView},
};

const LONG_POLL: u64 = 20;
const HOW: &str = "Type an option's number, `custom: your own answer`, or anything else to talk to the planner. q leaves.";

pub async fn turns(client: &Client, id: PlanId, after: u32) -> anyhow::Result<Vec<Turn>> {
    let mut all: Vec<Turn> = Vec::new();
    loop {
        let query = wire::TurnQuery {
            after: all.last().map_or(after, |turn| turn.number),
        };
        let page: wire::Turns = client
            .query(&["plans", &id.to_string(), "turns"], &query)
            .await?;
        if page.turns.is_empty() {
            return Ok(all);
        }
        all.extend(page.turns);
    }
}

async fn at_rest(client: &Client, id: PlanId) -> anyhow::Result<wire::Plan> {
    let (path, mut query) = (["plans", &id.to_string()], wire::PlanQuery::default());
    loop {
        let view: wire::Plan = RetryPolicy::new(None)
            .in_contact()
            .persist(|| client.query(&path, &query))
            .await?;
        if !view.plan.is_at_work() {
            return Ok(view);
        }
        if std::mem::replace(&mut query.wait, LONG_POLL) == 0 {
            note(format_args!("The planner is working…"));
        }
    }
}

/// Exits with 75 if the plan is left unfinished, and with 1 if it is left at a failed turn.
pub async fn run(client: &Client, view: wire::Plan) -> anyhow::Result<Exit> {
    let (id, mut printed, mut keyboard) = (
        view.plan.id,
        view.plan.turns.saturating_sub(1),
        Keyboard::new(),
    );
    out!("{HOW}");
    loop {
        let wire::Plan { plan, ready, .. } = at_rest(client, id).await?;
        for turn in turns(client, id, printed).await? {
            out!(
                "\n{}{}",
                if turn.ended == TurnEnd::Failed {
                    "This turn failed, and changed nothing: "
                } else {
                    ""
                },
                turn.reply
            );
            for (title, answer) in &turn.inferred {
                out!("  Settled without asking: {title} → {answer}");
            }
            printed = turn.number;
        }
        if plan.state != Stage::Planning {
            return print(client, id, Format::Text, PlanView::Summary).await;
        }
        let open = match &plan.question {
            Some(asked) => Some(client.peek(asked.decision).await?),
            None => None,
        };
        if ready {
            out!("");
            print(client, id, Format::Text, PlanView::Launch).await?;
            out!("\nType `start`, `schedule WHEN` or `park`.");
        }
        if let Some(decision) = &open {
            out!("\n{}\n", output::question(decision));
        }
        if plan.failure.is_some() {
            out!("Type `retry`, or leave and use `yourcall plan model {id}`.");
        } else if !ready && open.is_none() {
            out!(
                "What is left is parked, or depends on what is. `yourcall plan first {id} ITEM` brings an item back."
            );
        }
        let typed = keyboard
            .prompt(&format!("{id}>"))
            .await?
            .filter(|it| !["q", "quit", "exit"].contains(&it.to_lowercase().as_str()));
        let Some(typed) = typed else {
            note(format_args!(
                "`yourcall plan resume {id}` goes on from here."
            ));
            return Ok(if plan.failure.is_some() {
                Exit::Error
            } else {
                Exit::StillOpen
            });
        };
        let when = match typed
            .split_once(' ')
            .map_or((typed.to_lowercase(), ""), |(first, rest)| {
                (first.to_lowercase(), rest)
            }) {
            (word, "") if word == "start" => Some("now"),
            (word, "") if word == "park" => Some("park"),
            (word, when) => (word == "schedule").then_some(when),
        };
        let is_an_answer = |decision: &&wire::Decision| {
            typed.to_lowercase().starts_with("custom:")
                || typed.parse::<usize>().is_ok()
                || matches!(
                    read_typed(&decision.request, &typed),
                    Ok(Answer::Option { .. })
                )
        };
        let wanted = match (when.filter(|_| ready), open.as_ref().filter(is_an_answer)) {
            _ if typed.is_empty() => continue,
            (Some(when), _) => {
                match keyboard
                    .prompt(&format!(
                        "Confirm revision {}, {when}? [y/N]",
                        plan.revision
                    ))
                    .await?
                {
                    Some(said) if said.to_lowercase().starts_with('y') => Change::Launch {
                        revision: plan.revision,
                        when: when.to_owned(),
                    },
                    _ => continue,
                }
            }
            (_, Some(decision)) => {
                submit(client, decision, &typed).await?;
                continue;
            }
            _ if typed.eq_ignore_ascii_case("retry") => Change::Retry {},
            _ if typed.eq_ignore_ascii_case("park") => Change::Park {},
            _ => Change::Say(typed),
        };
        match change(client, id, &wanted).await {
            Err(error)
                if matches!(
                    error.downcast_ref(),
                    Some(client::Error::Api {
                        status: 409 | 422,
                        ..
                    })
                ) =>
            {
                out!("Not done: {error}")
            }
            other => drop(other?),
        }
    }
}
