//! The interview as a conversation in a terminal. Leaving it loses nothing, since the plan is on
//! the server.

use std::time::Duration;

use super::print_plan;
use crate::{
    cli::{
        Exit,
        decisions::{display, inbox::submit},
        keyboard::{Keyboard, is_quit},
    },
    client::{self, Client, RetryPolicy},
    domain::{
        Answer,
        plans::{Change, PlanId, Stage, TurnEnd},
        read_typed,
    },
    wire::{self, Decision, Format, PlanView},
};

const LONG_POLL: Duration = Duration::from_secs(20);
const HOW: &str = "Type an option's number, `custom: your own answer`, \
                   or anything else to talk to the planner. q leaves.";

struct Interview<'a> {
    client: &'a Client,
    id: PlanId,
    keyboard: Keyboard,
    /// The number of the last turn that was printed.
    printed: u32,
}

/// Exits with 75 if the plan is left unfinished, and with 1 if it is left at a failed turn.
pub async fn run(client: &Client, view: wire::Plan) -> anyhow::Result<Exit> {
    let id = view.plan.id;
    let mut interview = Interview {
        client,
        id,
        keyboard: Keyboard::new(),
        printed: view.plan.turns.saturating_sub(1),
    };
    out!("{HOW}");
    loop {
        let view = interview.wait_for_planner().await?;
        interview.print_new_turns().await?;
        if view.plan.state != Stage::Planning {
            return print_plan(client, id, Format::Text, PlanView::Summary).await;
        }
        let open = match &view.plan.question {
            Some(asked) => Some(client.peek(asked.decision).await?),
            None => None,
        };
        interview.say_what_is_next(&view, open.as_ref()).await?;
        match interview.keyboard.prompt(&format!("{id}>")).await? {
            Some(typed) if !is_quit(&typed) => interview.act(typed, &view, open.as_ref()).await?,
            _ => {
                note!("`yourcall plan resume {id}` goes on from here.");
                let has_failed = view.plan.failure.is_some();
                return Ok(if has_failed {
                    Exit::Error
                } else {
                    Exit::StillOpen
                });
            }
        }
    }
}

impl Interview<'_> {
    async fn wait_for_planner(&self) -> client::Result<wire::Plan> {
        let mut retries = RetryPolicy::new(None).in_contact();
        let mut view = retries
            .persist(|| self.client.plan(self.id, Duration::ZERO))
            .await?;
        if view.plan.is_at_work() {
            note!("The planner is working…");
        }
        while view.plan.is_at_work() {
            view = retries
                .persist(|| self.client.plan(self.id, LONG_POLL))
                .await?;
        }
        Ok(view)
    }

    async fn print_new_turns(&mut self) -> anyhow::Result<()> {
        for turn in self.client.turns(self.id, self.printed).await? {
            if turn.ended == TurnEnd::Failed {
                out!("\nThis turn failed, and changed nothing: {}", turn.reply);
            } else {
                out!("\n{}", turn.reply);
            }
            for (title, answer) in &turn.inferred {
                out!("  Settled without asking: {title} → {answer}");
            }
            for line in &turn.reopened {
                out!("  Open again: {line}");
            }
            self.printed = turn.number;
        }
        Ok(())
    }

    async fn say_what_is_next(
        &self,
        view: &wire::Plan,
        open: Option<&Decision>,
    ) -> anyhow::Result<()> {
        let id = self.id;
        if view.ready {
            out!("");
            print_plan(self.client, id, Format::Text, PlanView::Launch).await?;
            out!("\nType `start`, `schedule WHEN` or `park`.");
        }
        if let Some(decision) = open {
            out!("\n{}\n", display::question(decision));
        }
        if view.plan.failure.is_some() {
            out!("Type `retry`, or leave and use `yourcall plan model {id}`.");
        } else if !view.ready && open.is_none() {
            out!(
                "What is left is parked, or depends on what is. \
                 `yourcall plan first {id} ITEM` brings an item back."
            );
        }
        Ok(())
    }

    /// Takes a line as a launch, an answer, a command or, failing those, a message to the planner.
    async fn act(
        &mut self,
        typed: String,
        view: &wire::Plan,
        open: Option<&Decision>,
    ) -> anyhow::Result<()> {
        if typed.is_empty() {
            return Ok(());
        }
        if view.ready
            && let Some(when) = launch_time(&typed)
        {
            return self.launch_if_confirmed(view.plan.revision, when).await;
        }
        if let Some(decision) = open
            && is_an_answer(&typed, decision)
        {
            submit(self.client, decision, &typed).await?;
            return Ok(());
        }
        let change = match typed.to_ascii_lowercase().as_str() {
            "retry" => Change::Retry {},
            "park" => Change::Park {},
            _ => Change::Say(typed),
        };
        self.change(change).await
    }

    async fn launch_if_confirmed(&mut self, revision: u32, when: &str) -> anyhow::Result<()> {
        let prompt = format!("Confirm revision {revision}, {when}? [y/N]");
        let said = self.keyboard.prompt(&prompt).await?.unwrap_or_default();
        if said.starts_with(['y', 'Y']) {
            let when = when.to_owned();
            self.change(Change::Launch { revision, when }).await?;
        }
        Ok(())
    }

    /// A change that is refused does not end the interview.
    async fn change(&self, change: Change) -> anyhow::Result<()> {
        match self.client.change_plan(self.id, &change).await {
            Ok(_) => {}
            Err(error) if error.is_refused_change() => out!("Not done: {error}"),
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }
}

/// Reads `start`, `park` or `schedule WHEN` as the time of a launch.
fn launch_time(typed: &str) -> Option<&str> {
    let (word, rest) = typed.split_once(' ').unwrap_or((typed, ""));
    match (word.to_lowercase().as_str(), rest) {
        ("start", "") => Some("now"),
        ("park", "") => Some("park"),
        ("schedule", when) => Some(when),
        _ => None,
    }
}

fn is_an_answer(typed: &str, decision: &Decision) -> bool {
    typed.to_lowercase().starts_with("custom:")
        || typed.parse::<usize>().is_ok()
        || matches!(
            read_typed(&decision.request, typed),
            Ok(Answer::Option { .. })
        )
}
