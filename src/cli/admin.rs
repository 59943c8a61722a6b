//! `team`, `token` and `webhook`.

use std::{collections::BTreeMap, str::FromStr};

use clap::Subcommand;

use super::{
    Exit, Session,
    output::{self, note, table},
};
use crate::{
    client::Client,
    domain::{Channel, ChannelRef, Deadline, Owner, Refusal, Role, Settings},
    wire::{self, EventKind},
};

#[derive(Subcommand)]
pub enum TeamCommand {
    /// Create a team, and print its set-up code
    Create { name: String },
    /// Change a team; each flag that is given replaces its whole setting
    Set(Box<SetArgs>),
    /// Print a new set-up code
    Code { name: String },
    /// List the teams, with their channels and owners
    List,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("seats").multiple(true))]
pub struct SetArgs {
    name: String,
    /// A channel, such as slack:C123 or discord:456; repeat for each, the home channel first. `none` removes all
    #[arg(long = "channel", value_name = "ID", groups = ["change", "seats"])]
    channels: Vec<String>,
    /// A person (slack:U123, discord:456), a group (slack:S123, discord:role:789) or `anyone`; repeat for each. `none` removes all
    #[arg(long = "owner", value_name = "ID", group = "change")]
    owners: Vec<String>,
    /// A project's own channel, such as shop=slack:C456; repeat for each, or `none`
    #[arg(long = "project", value_name = "NAME=ID", groups = ["change", "seats"])]
    projects: Vec<String>,
    /// The config file's name for the workspace of these channels, if it is not the main one
    #[arg(long, value_name = "NAME", requires = "seats")]
    workspace: Option<String>,
    /// Someone who is reminded after the owners, and may then answer; repeat for each, or `none`
    #[arg(long = "backup", value_name = "ID", group = "change")]
    backups: Vec<String>,
    /// A member of the policy group; repeat for each, or `none`
    #[arg(long, value_name = "ID", group = "change")]
    policy: Vec<String>,
    /// Whether an `answer` token made for a permitted person may settle approvals and policy choices
    #[arg(long, value_name = "true|false", group = "change")]
    policy_tokens: Option<bool>,
    /// Such as key:deploy_target=policy or category:architecture=owner; repeat for each, or `none`
    #[arg(long = "rule", value_name = "RULE", group = "change")]
    rules: Vec<String>,
    /// When silence takes the ★ by default, such as 8h, or never
    #[arg(long, value_name = "DURATION", group = "change")]
    deadline: Option<Deadline>,
    /// Such as "mon-fri 09:00-17:00 Europe/Berlin", or `none`
    #[arg(long, group = "change")]
    hours: Option<String>,
    /// When its digest is posted, such as "mon-fri 09:00 Europe/Berlin" or "weekly mon 9am UTC", or `none`
    #[arg(long, value_name = "SCHEDULE", group = "change")]
    digest: Option<String>,
}

struct ProjectChannel(String, Channel);

impl FromStr for ProjectChannel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, channel) = text
            .rsplit_once('=')
            .ok_or("write it like shop=slack:C456")?;
        Ok(Self(name.to_owned(), channel.parse()?))
    }
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Create a token, and print it; it cannot be shown again
    Create {
        /// ask, answer or admin
        #[arg(long)]
        role: Role,
        /// What it is for, or the person (slack:U123) in whose name it answers
        #[arg(long, visible_alias = "for")]
        name: Option<String>,
    },
    /// List the team's tokens
    List,
    /// Stop a token from working, at once
    Revoke { id: i64 },
}

#[derive(Subcommand)]
pub enum WebhookCommand {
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

pub async fn team(session: &Session, command: TeamCommand) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        TeamCommand::Create { name } => {
            let new = wire::NewTeam { name };
            let team: wire::Team = client.post(&["teams"], &new).await?;
            let next = format!(
                "For its pipelines: yourcall token create --team {0} --role ask\nFor a digest each weekday morning: yourcall team set {0} --digest \"mon-fri 09:00 Europe/Berlin\"",
                team.name
            );
            session.print(&code(&client, &team.name).await?, |code| {
                format!(
                    "Created the team {}.\n{}\n{next}",
                    team.name,
                    setup_advice(code)
                )
            })
        }
        TeamCommand::Set(args) => {
            let SetArgs {
                name,
                channels,
                owners,
                projects,
                workspace,
                backups,
                policy,
                policy_tokens,
                rules,
                deadline,
                hours,
                digest,
            } = *args;
            let seat = |channel| ChannelRef {
                channel,
                workspace: workspace.clone(),
            };
            let channels = list("--channel", &channels)?
                .map(|channels| channels.into_iter().map(seat).collect());
            let projects = list("--project", &projects)?.map(|given| {
                let mut projects: BTreeMap<String, Vec<ChannelRef>> = BTreeMap::new();
                for ProjectChannel(name, channel) in given {
                    projects.entry(name).or_default().push(seat(channel));
                }
                projects
            });
            let change = wire::TeamChange {
                channels,
                owners: list::<Owner>("--owner", &owners)?,
                projects,
                backups: list("--backup", &backups)?,
                policy: list("--policy", &policy)?,
                policy_tokens,
                rules: list("--rule", &rules)?,
                deadline,
                hours,
                digest,
            };
            let team = client.patch(&["teams", &name], &change).await?;
            note(format_args!(
                "Saved. `yourcall doctor` checks that the server can reach these."
            ));
            session.print(&team, |team| {
                teams(std::slice::from_ref(team)) + &other_settings(&team.settings)
            })
        }
        TeamCommand::Code { name } => session.print(&code(&client, &name).await?, setup_advice),
        TeamCommand::List => session.print(&client.get(&["teams"]).await?, |all: &wire::Teams| {
            teams(&all.teams)
        }),
    }
}

async fn code(client: &Client, team: &str) -> anyhow::Result<wire::SetupCode> {
    Ok(client
        .post(&["teams", team, "setup-codes"], &wire::Nothing {})
        .await?)
}

pub fn setup_advice(code: &wire::SetupCode) -> String {
    let wire::SetupCode {
        team,
        code,
        expires_at,
    } = code;
    let until = output::time(*expires_at);
    format!(
        "To connect the team {team}, type this in its channel. It works once, until {until}:\n\n    /yourcall setup {code}\n"
    )
}

/// None if the flag was not given.
fn list<T: FromStr<Err = String>>(
    flag: &str,
    values: &[String],
) -> Result<Option<Vec<T>>, Refusal> {
    match values {
        [] => Ok(None),
        [only] if only.eq_ignore_ascii_case("none") => Ok(Some(Vec::new())),
        _ => values
            .iter()
            .map(|value| {
                value
                    .parse()
                    .map_err(|problem| Refusal::invalid(flag, problem))
            })
            .collect::<Result<_, _>>()
            .map(Some),
    }
}

fn listing<T>(heading: &[&str], items: &[T], row: impl Fn(&T) -> Vec<String>) -> String {
    table(
        std::iter::once(heading.iter().map(|&cell| cell.to_owned()).collect())
            .chain(items.iter().map(row)),
    )
}

fn joined(items: impl Iterator<Item = String>, if_empty: &str) -> String {
    Some(items.collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| if_empty.to_owned())
}

/// Those that are set, and that the table of teams leaves out.
fn other_settings(settings: &Settings) -> String {
    fn all<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
        joined(items.into_iter().map(|item| item.to_string()), "")
    }
    let lines = [
        ("Backups", all(&settings.backups)),
        ("Policy group", all(&settings.policy)),
        (
            "Policy tokens",
            all(settings.policy_tokens.then_some("allowed")),
        ),
        ("Rules", all(&settings.rules)),
        ("Deadline", all(settings.deadline)),
        ("Hours", all(&settings.hours)),
    ];
    lines
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| format!("\n{name}: {value}"))
        .collect()
}

fn teams(teams: &[wire::Team]) -> String {
    let seat = |seat: &ChannelRef| {
        seat.workspace
            .as_ref()
            .map_or(seat.channel.to_string(), |name| {
                format!("{} ({name})", seat.channel)
            })
    };
    listing(&["TEAM", "OWNERS", "CHANNELS", "DIGEST"], teams, |team| {
        let owners = joined(team.settings.owners.iter().map(ToString::to_string), "none");
        let projects =
            team.settings.projects.iter().flat_map(|(name, seats)| {
                seats.iter().map(move |it| format!("{name}={}", seat(it)))
            });
        vec![
            team.name.clone(),
            owners,
            joined(
                team.settings.channels.iter().map(seat).chain(projects),
                "none",
            ),
            joined(team.settings.digest.iter().map(ToString::to_string), "none"),
        ]
    })
}

pub async fn token(session: &Session, command: TokenCommand) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        TokenCommand::Create { role, name } => {
            let new = wire::NewToken { role, name };
            let token = client.post(&["tokens"], &new).await?;
            session.print(&token, |token: &wire::Token| {
                token.token.clone().unwrap_or_default()
            })
        }
        TokenCommand::List => {
            session.print(&client.get(&["tokens"]).await?, |all: &wire::Tokens| {
                listing(
                    &["ID", "ROLE", "NAME", "CREATED", "REVOKED"],
                    &all.tokens,
                    |token| {
                        let role = format!(
                            "{}{}",
                            token.role,
                            if token.all_teams { " (all teams)" } else { "" }
                        );
                        let revoked = token.revoked_at.map(output::time).unwrap_or_default();
                        vec![
                            token.id.0.to_string(),
                            role,
                            token.name.clone(),
                            output::time(token.created_at),
                            revoked,
                        ]
                    },
                )
            })
        }
        TokenCommand::Revoke { id } => {
            let token = client.delete(&["tokens", &id.to_string()]).await?;
            session.print(&token, |token: &wire::Token| {
                format!("Revoked token {id} ({}).", token.name)
            })
        }
    }
}

pub async fn webhook(session: &Session, command: WebhookCommand) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        WebhookCommand::Add { endpoint, events } => {
            let new = wire::NewWebhook {
                url: endpoint,
                events,
            };
            let webhook: wire::Webhook = client.post(&["webhooks"], &new).await?;
            note(format_args!(
                "Added webhook {}. Keep its signing secret, which is shown only now.",
                webhook.id
            ));
            session.print(&webhook, |webhook| {
                webhook.secret.clone().unwrap_or_default()
            })
        }
        WebhookCommand::List => {
            session.print(&client.get(&["webhooks"]).await?, |all: &wire::Webhooks| {
                listing(
                    &["ID", "STATE", "EVENTS", "URL"],
                    &all.webhooks,
                    |webhook| {
                        let state = if webhook.enabled {
                            "enabled"
                        } else {
                            "disabled"
                        };
                        vec![
                            webhook.id.to_string(),
                            state.to_owned(),
                            joined(webhook.events.iter().cloned(), "all"),
                            webhook.url.clone(),
                        ]
                    },
                )
            })
        }
        WebhookCommand::Remove { id } => {
            let webhook = client.delete(&["webhooks", &id.to_string()]).await?;
            session.print(&webhook, |_: &wire::Webhook| {
                format!("Removed webhook {id}.")
            })
        }
        WebhookCommand::Attempts { id } => {
            let log = client
                .get(&["webhooks", &id.to_string(), "attempts"])
                .await?;
            session.print(&log, |log: &wire::Attempts| {
                listing(
                    &["EVENT", "AT", "NEXT TRY", "RESULT"],
                    &log.attempts,
                    |attempt| {
                        let result = attempt.error.clone().unwrap_or_else(|| {
                            format!("delivered (HTTP {})", attempt.status.unwrap_or_default())
                        });
                        vec![
                            attempt.event.to_string(),
                            output::time(attempt.at),
                            attempt.retry_at.map(output::time).unwrap_or_default(),
                            result,
                        ]
                    },
                )
            })
        }
        WebhookCommand::Resend { id, event } => {
            let queued = client
                .post(
                    &["webhooks", &id.to_string(), "resend"],
                    &wire::Resend { event },
                )
                .await?;
            session.print(&queued, |it: &wire::Queued| {
                format!("Events queued: {}.", it.queued)
            })
        }
    }
}
