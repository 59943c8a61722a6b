//! `plan`: the planner, from a terminal.

mod interview;

use std::path::{Path, PathBuf};

use clap::Subcommand;

use super::{
    Exit, Session,
    input::read_input,
    output::{note, table},
};
use crate::{
    client::Client,
    domain::{
        Role, limits,
        plans::{
            Change, Document, PlanId, Preview, Profile, Provider, Routing, Stage, Start, Style,
        },
        text,
    },
    formats,
    wire::{self, Format, PlanView},
};

#[derive(clap::Args)]
pub struct ModelArgs {
    /// anthropic, openai or openai_compatible
    #[arg(long)]
    provider: Option<Provider>,
    /// An account in the server's config
    #[arg(long)]
    account: Option<String>,
    /// A model that `plan models` lists
    #[arg(long)]
    model: Option<String>,
    /// A reasoning effort that it lists
    #[arg(long)]
    effort: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a plan, and its interview
    Start {
        goal: String,
        #[arg(long, env = "YOURCALL_PROJECT")]
        project: Option<String>,
        /// simple infers the technical choices; expert has you review each
        #[arg(long, default_value = "simple")]
        mode: Style,
        /// prototype, product, regulated, or one of the team's [default: product]
        #[arg(long)]
        profile: Option<String>,
        /// A document about the project; repeat for each
        #[arg(long = "source", value_name = "FILE")]
        sources: Vec<PathBuf>,
        #[command(flatten)]
        model: ModelArgs,
        /// Print its id, and leave the interview to chat or to `plan resume`
        #[arg(long)]
        no_wait: bool,
    },
    /// Go on with the interview; a parked or scheduled plan goes back to planning
    Resume { id: PlanId },
    /// List the latest plans
    List,
    /// Show a plan's summary
    Show { id: PlanId },
    /// Print the whole plan
    Export {
        id: PlanId,
        /// markdown, json or text
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
    /// List its turns, with the model and the tokens of each
    Turns { id: PlanId },
    /// Write to the planner
    Say { id: PlanId, text: String },
    /// Give it a document about the project
    Source { id: PlanId, file: PathBuf },
    /// Take a failed turn again
    Retry { id: PlanId },
    /// Switch between simple and expert
    Mode { id: PlanId, mode: Style },
    /// Move an item to the front of the agenda
    First { id: PlanId, item: String },
    /// Reopen a settled item, and what depends on it
    Reopen { id: PlanId, item: String },
    /// Park an item or, with none, the plan
    Park { id: PlanId, item: Option<String> },
    /// Preview a change of profile or, with --confirm, make it
    Profile {
        id: PlanId,
        name: String,
        /// The revision that the preview named
        #[arg(long, value_name = "REVISION")]
        confirm: Option<u32>,
    },
    /// List the profiles, or add one of the team's own
    Profiles {
        #[arg(long, value_name = "FILE")]
        add: Option<PathBuf>,
    },
    /// Set a plan's or a project's model; what is left out is inherited
    Model {
        #[arg(required_unless_present = "project", conflicts_with = "project")]
        id: Option<PlanId>,
        #[arg(long)]
        project: Option<String>,
        #[command(flatten)]
        model: ModelArgs,
    },
    /// List each account's models and their efforts
    Models { account: Option<String> },
    /// Show the revision that would start or, with --confirm, start it
    Launch {
        id: PlanId,
        /// now, park, `in 4h`, or `2027-01-20 09:00 Europe/Berlin`
        #[arg(long, default_value = "now")]
        when: String,
        /// The revision that was shown
        #[arg(long, value_name = "REVISION")]
        confirm: Option<u32>,
    },
}

impl From<ModelArgs> for Routing {
    fn from(
        ModelArgs {
            provider,
            account,
            model,
            effort,
        }: ModelArgs,
    ) -> Self {
        Self {
            provider,
            account,
            model,
            effort,
        }
    }
}

fn source(path: &Path) -> anyhow::Result<Document> {
    let name = path
        .file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned();
    Ok(Document {
        name,
        text: read_input(path, limits::BODY_BYTES, formats::decode)?,
    })
}

async fn change(client: &Client, id: PlanId, change: &Change) -> anyhow::Result<wire::Plan> {
    Ok(client
        .post(&["plans", &id.to_string(), "changes"], change)
        .await?)
}

async fn print(
    client: &Client,
    id: PlanId,
    format: Format,
    view: PlanView,
) -> anyhow::Result<Exit> {
    let query = wire::PlanQuery {
        wait: 0,
        format,
        view,
    };
    super::reports::print(
        &client.download(&["plans", &id.to_string()], &query).await?,
        format,
    )
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let reads = matches!(
        command,
        Command::List | Command::Show { .. } | Command::Export { .. } | Command::Turns { .. }
    );
    let client = if reads {
        session.reader()?
    } else {
        session.client(Role::Admin)?
    };
    let shown = |format: Format| if session.json { Format::Json } else { format };
    let (id, wanted) = match command {
        Command::Start {
            goal,
            project,
            mode,
            profile,
            sources,
            model,
            no_wait,
        } => {
            let sources = sources
                .iter()
                .map(|path| source(path))
                .collect::<anyhow::Result<_>>()?;
            let start = Start {
                goal,
                project,
                mode,
                profile,
                sources,
                routing: model.into(),
                channel: None,
            };
            let plan: wire::Plan = client.post(&["plans"], &start).await?;
            if no_wait || session.json {
                return session.print(&plan, |it| it.plan.id.to_string());
            }
            out!("{} has begun.", plan.plan.id);
            return interview::run(&client, plan).await;
        }
        Command::Resume { id } => {
            let before: wire::Plan = client.get(&["plans", &id.to_string()]).await?;
            let resumed = change(&client, id, &Change::Resume {}).await?;
            if before.plan.state == Stage::Scheduled {
                out!("The scheduled launch is called off.");
            }
            return interview::run(&client, resumed).await;
        }
        Command::Show { id } => {
            return print(&client, id, shown(Format::Text), PlanView::Summary).await;
        }
        Command::Export { id, format } => {
            return print(&client, id, shown(format), PlanView::Whole).await;
        }
        Command::Launch {
            id, confirm: None, ..
        } => {
            note(format_args!(
                "To go ahead, add --confirm with this revision's number."
            ));
            return print(&client, id, shown(Format::Text), PlanView::Launch).await;
        }
        Command::Launch {
            id,
            when,
            confirm: Some(revision),
        } => (id, Change::Launch { revision, when }),
        Command::Profile {
            id,
            name,
            confirm: Some(revision),
        } => (id, Change::Profile { name, revision }),
        Command::Say { id, text } => (id, Change::Say(text)),
        Command::Source { id, file } => (id, Change::Source(source(&file)?)),
        Command::Retry { id } => (id, Change::Retry {}),
        Command::Mode { id, mode } => (id, Change::Mode(mode)),
        Command::First { id, item } => (id, Change::First(item)),
        Command::Reopen { id, item } => (id, Change::Reopen(item)),
        Command::Park { id, item } => (id, item.map_or(Change::Park {}, Change::ParkItem)),
        Command::Model {
            id: Some(id),
            model,
            ..
        } => (id, Change::Routing(model.into())),
        other => return look_up(session, &client, other).await,
    };
    change(&client, id, &wanted).await?;
    print(&client, id, shown(Format::Text), PlanView::Summary).await
}

/// The commands that change no plan.
async fn look_up(session: &Session, client: &Client, command: Command) -> anyhow::Result<Exit> {
    match command {
        Command::Turns { id } => session.print(
            &wire::Turns {
                turns: interview::turns(client, id, 0).await?,
            },
            |all| {
                table(all.turns.iter().map(|turn| {
                    let route = turn
                        .route
                        .as_ref()
                        .map(|it| {
                            format!("{} {} {} {}", it.provider, it.account, it.model, it.effort)
                        })
                        .unwrap_or_default();
                    let tokens = format!("{} in, {} out", turn.input_tokens, turn.output_tokens);
                    vec![
                        turn.number.to_string(),
                        turn.ended.to_string(),
                        format!("revision {}", turn.revision),
                        route,
                        tokens,
                        text::shorten(&text::one_line(&turn.reply), 60),
                    ]
                }))
            },
        ),
        Command::Profile { id, name, .. } => {
            let query = wire::PreviewQuery { profile: name };
            session.print(
                &client
                    .query(&["plans", &id.to_string(), "preview"], &query)
                    .await?,
                |it: &Preview| {
                    let parts = [
                        ("Added", &it.added),
                        ("No longer required, and retained", &it.removed),
                        ("Kept", &it.kept),
                    ];
                    let parts = parts.map(|(name, titles)| {
                        format!(
                            "{name}:{}\n",
                            titles
                                .iter()
                                .map(|title| format!("\n- {title}"))
                                .collect::<String>()
                        )
                    });
                    format!(
                        "{}To go ahead, add --confirm {}.",
                        parts.concat(),
                        it.revision
                    )
                },
            )
        }
        Command::Profiles { add: Some(file) } => {
            let profile: Profile = read_input(&file, limits::BODY_BYTES, formats::read_strictly)?;
            session.print(
                &client.post(&["profiles"], &profile).await?,
                |it: &Profile| format!("Saved the profile {}.", it.name),
            )
        }
        Command::Profiles { add: None } => {
            session.print(&client.get(&["profiles"]).await?, |all: &wire::Profiles| {
                table(all.profiles.iter().map(|it| {
                    vec![
                        it.name.clone(),
                        format!("{} items", it.requirements().count()),
                        it.description.clone(),
                    ]
                }))
            })
        }
        Command::Model { project, model, .. } => {
            let (project, routing) = (project.unwrap_or_default(), Routing::from(model));
            session.print(
                &client
                    .put(&["projects", &project, "routing"], &routing)
                    .await?,
                |_: &Routing| "Saved.".to_owned(),
            )
        }
        Command::Models { account } => {
            let query = wire::AccountQuery { account };
            session.print(
                &client.query(&["models"], &query).await?,
                |all: &wire::Accounts| {
                    let rows = all.accounts.iter().flat_map(|account| {
                        let models = account
                            .models
                            .iter()
                            .map(|it| (it.name.clone(), it.efforts.join(" ")));
                        let listed = models.chain(
                            account
                                .problem
                                .iter()
                                .map(|problem| ("-".to_owned(), problem.clone())),
                        );
                        listed.map(|(model, efforts)| {
                            vec![
                                account.provider.to_string(),
                                account.name.clone(),
                                text::clean(&model),
                                efforts,
                            ]
                        })
                    });
                    if all.accounts.is_empty() {
                        "The server's config has no [planner.accounts.NAME].".to_owned()
                    } else {
                        table(rows)
                    }
                },
            )
        }
        _ => session.print(&client.get(&["plans"]).await?, |all: &wire::Plans| {
            let row = |wire::Plan { plan, .. }: &wire::Plan| {
                vec![
                    plan.id.to_string(),
                    plan.state.to_string(),
                    plan.run.clone(),
                    text::shorten(&text::one_line(&plan.goal), 60),
                ]
            };
            table(all.plans.iter().map(row))
        }),
    }
}
