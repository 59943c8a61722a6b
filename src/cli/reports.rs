//! `digest` and `retro`.

use super::{Exit, Session, output};
use crate::{
    domain::Role,
    wire::{self, Format},
};

#[derive(clap::Args)]
pub struct DigestArgs {
    /// day, week, month, or one like 12h [default: since the last digest]
    period: Option<String>,
    /// Also post it in the team's channel. With no period, the next digest begins where this one
    /// ends
    #[arg(long)]
    post: bool,
    /// text, markdown, json, or png for the chart
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(clap::Args)]
pub struct RetroArgs {
    /// day, week, month, or one like 14d [default: all of a run or project, and otherwise 30d]
    period: Option<String>,
    /// Only this run's decisions
    #[arg(long)]
    run: Option<String>,
    /// Only this project's
    #[arg(long)]
    project: Option<String>,
    /// text, markdown or json
    #[arg(long, default_value = "text")]
    format: Format,
}

pub async fn digest(session: &Session, args: DigestArgs) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    let query = wire::DigestQuery {
        period: args.period,
        format: session.format(args.format),
    };
    if !args.post {
        return output::report(&client.digest_report(&query).await?, query.format);
    }
    let digest = client.post_digest(&query).await?;
    if digest.was_posted {
        note!("The digest is on its way.");
    } else {
        note!("The period is empty, so nothing is posted.");
    }
    output::report(&digest.report, query.format)
}

pub async fn retro(session: &Session, args: RetroArgs) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    let query = wire::RetroQuery {
        run: args.run,
        project: args.project,
        period: args.period,
        format: session.format(args.format),
    };
    output::report(&client.retro_report(&query).await?, query.format)
}
