//! `plan`: the planner, from a terminal.

mod args;
mod display;
mod interview;
mod sources;
mod tail;
pub mod work;

use std::{path::Path, time::Duration};

pub use args::Command;
use args::StartArgs;

use super::{Exit, Session, input::read_input, output};
use crate::{
    client::Client,
    domain::{
        Role, limits,
        plans::{Change, Job, PlanId, RESTART_RISK, Stage, Start},
    },
    formats,
    wire::{self, Format, PlanView},
};

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let only_reads = matches!(
        command,
        Command::List | Command::Show { .. } | Command::Export { .. } | Command::Turns { .. }
    );
    let client = if only_reads {
        session.admin_or_asker()?
    } else {
        session.client(Role::Admin)?
    };
    let show = async |id, format, view| print_plan(&client, id, session.format(format), view).await;
    let change = async |id, change| {
        client.change_plan(id, &change).await?;
        show(id, Format::Text, PlanView::Summary).await
    };
    match command {
        Command::Start(args) => start(session, &client, args).await,
        Command::Resume { id } => resume(&client, id).await,
        Command::List => session.print(&client.plans().await?, display::plans),
        Command::Show { id } => show(id, Format::Text, PlanView::Summary).await,
        Command::Export { id, format } => show(id, format, PlanView::Whole).await,
        Command::Turns { id } => {
            let turns = client.turns(id, 0).await?;
            session.print(&wire::Turns { turns }, display::turns)
        }
        Command::Say { id, text } => change(id, Change::Say(text)).await,
        Command::Source { id, file } => {
            for source in sources::read(&file)? {
                client.change_plan(id, &Change::Source(source)).await?;
            }
            show(id, Format::Text, PlanView::Summary).await
        }
        Command::Add { id, title } => change(id, Change::Add(title)).await,
        Command::Defer { id, item } => change(id, Change::Defer(item)).await,
        Command::Retry { id } => change(id, Change::Retry {}).await,
        Command::Restart { id, confirm } => match confirm {
            Some(job) => change(id, Change::Restart { job }).await,
            None => offer_restart(&client, id).await,
        },
        Command::Mode { id, mode } => change(id, Change::Mode(mode)).await,
        Command::First { id, item } => change(id, Change::First(item)).await,
        Command::Reopen { id, item } => change(id, Change::Reopen(item)).await,
        Command::Park { id, item } => match item {
            Some(item) => change(id, Change::ParkItem(item)).await,
            None => change(id, Change::Park {}).await,
        },
        Command::Profile { id, name, confirm } => match confirm {
            Some(revision) => change(id, Change::Profile { name, revision }).await,
            None => session.print(&client.preview_profile(id, name).await?, display::preview),
        },
        Command::Profiles { add } => match add {
            Some(file) => add_profile(session, &client, &file).await,
            None => session.print(&client.profiles().await?, display::profiles),
        },
        Command::Model { id, project, model } => match id {
            Some(id) => change(id, Change::Routing(model.into())).await,
            None => {
                let project = project.unwrap_or_default();
                let saved = client.set_project_routing(&project, &model.into()).await?;
                session.print(&saved, |_| "Saved.".to_owned())
            }
        },
        Command::Models { account } => {
            session.print(&client.models(account).await?, display::models)
        }
        Command::Launch { id, when, confirm } => match confirm {
            Some(revision) => change(id, Change::Launch { revision, when }).await,
            None => {
                note!("To go ahead, add --confirm with this revision's number.");
                show(id, Format::Text, PlanView::Launch).await
            }
        },
    }
}

async fn start(session: &Session, client: &Client, args: StartArgs) -> anyhow::Result<Exit> {
    let mut sources = Vec::new();
    for path in &args.sources {
        sources.extend(sources::read(path)?);
    }
    let start = Start {
        goal: args.goal,
        project: args.project,
        mode: args.mode,
        profile: args.profile,
        sources,
        routing: args.model.into(),
        channel: None,
    };
    let started = client.start_plan(&start).await?;
    if args.no_wait || session.json {
        return session.print(&started, |started| started.plan.id.to_string());
    }
    out!("{} has begun.", started.plan.id);
    interview::run(client, started).await
}

async fn resume(client: &Client, id: PlanId) -> anyhow::Result<Exit> {
    let before = client.plan(id, Duration::ZERO).await?;
    let resumed = client.change_plan(id, &Change::Resume {}).await?;
    if before.plan.state == Stage::Scheduled {
        out!("The scheduled launch is called off.");
    }
    interview::run(client, resumed).await
}

async fn offer_restart(client: &Client, id: PlanId) -> anyhow::Result<Exit> {
    let jobs = client.plan(id, Duration::ZERO).await?.plan.jobs;
    let Some((job, taken)) = Job::running_launch(&jobs) else {
        anyhow::bail!("{id} has no launched work running");
    };
    out!(
        "The worker {} has not reported back. {RESTART_RISK}",
        taken.worker
    );
    out!("To go ahead, add --confirm {job}.");
    Ok(Exit::Done)
}

async fn add_profile(session: &Session, client: &Client, file: &Path) -> anyhow::Result<Exit> {
    let profile = read_input(file, limits::BODY_BYTES, formats::read_strictly)?;
    session.print(&client.add_profile(&profile).await?, |saved| {
        format!("Saved the profile {}.", saved.name)
    })
}

async fn print_plan(
    client: &Client,
    id: PlanId,
    format: Format,
    view: PlanView,
) -> anyhow::Result<Exit> {
    output::report(&client.plan_report(id, format, view).await?, format)
}
