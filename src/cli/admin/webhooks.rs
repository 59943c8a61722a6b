//! `webhook`.

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{headed_table, or_if_empty, time},
    },
    domain::Role,
    wire::{self, EventKind},
};

#[derive(Subcommand)]
pub enum Command {
    /// Add an endpoint, and print its signing secret; it cannot be shown again
    Add {
        #[arg(value_name = "URL")]
        endpoint: String,
        /// Send only this event, such as decision.resolved; repeat for each
        #[arg(long = "event", value_name = "TYPE")]
        events: Vec<EventKind>,
    },
    /// List the team's endpoints
    List,
    /// Remove an endpoint
    Remove { id: i64 },
    /// Show an endpoint's latest attempts
    Attempts { id: i64 },
    /// Send every undelivered event again, and switch a disabled endpoint back on
    Resend {
        id: i64,
        /// Send just this event, delivered or not
        #[arg(long, value_name = "SEQ")]
        event: Option<i64>,
    },
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        Command::Add { endpoint, events } => {
            let new = wire::NewWebhook {
                url: endpoint,
                events,
            };
            let webhook = client.add_webhook(&new).await?;
            note!(
                "Added webhook {}. Keep its signing secret, which is shown only now.",
                webhook.id
            );
            session.print(&webhook, |webhook| {
                webhook.secret.clone().unwrap_or_default()
            })
        }
        Command::List => session.print(&client.webhooks().await?, |all| {
            let headings = ["ID", "STATE", "EVENTS", "URL"];
            headed_table(&headings, all.webhooks.iter().map(webhook_row))
        }),
        Command::Remove { id } => session.print(&client.remove_webhook(id).await?, |_| {
            format!("Removed webhook {id}.")
        }),
        Command::Attempts { id } => session.print(&client.webhook_attempts(id).await?, |log| {
            let headings = ["EVENT", "AT", "NEXT TRY", "RESULT"];
            headed_table(&headings, log.attempts.iter().map(attempt_row))
        }),
        Command::Resend { id, event } => {
            let resent = client.resend_events(id, event).await?;
            session.print(&resent, |resent| {
                format!("Events queued: {}.", resent.queued)
            })
        }
    }
}

fn webhook_row(webhook: &wire::Webhook) -> Vec<String> {
    let state = if webhook.enabled {
        "enabled"
    } else {
        "disabled"
    };
    vec![
        webhook.id.to_string(),
        state.to_owned(),
        or_if_empty(webhook.events.join(" "), "all"),
        webhook.url.clone(),
    ]
}

fn attempt_row(attempt: &wire::Attempt) -> Vec<String> {
    let result = match &attempt.error {
        Some(error) => error.clone(),
        None => format!("delivered (HTTP {})", attempt.status.unwrap_or_default()),
    };
    vec![
        attempt.event.to_string(),
        time(attempt.at),
        attempt.retry_at.map(time).unwrap_or_default(),
        result,
    ]
}
