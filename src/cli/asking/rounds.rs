//! `discuss`, `reply`, `revise` and `outcome`.

use std::path::{Path, PathBuf};

use super::flags::{labelled_options, recommendation};
use crate::{
    cli::{Exit, Session, decisions::display::summary, input::read_input},
    domain::{DecisionId, Outcome, OutcomeResult, Request, Revision, Role, limits},
    formats,
};

#[derive(clap::Args)]
pub struct ReviseArgs {
    id: DecisionId,
    /// Take the question, context, options and recommendation from a JSON or YAML file
    #[arg(
        short,
        long,
        required_unless_present = "options",
        conflicts_with = "options"
    )]
    file: Option<PathBuf>,
    /// A new option; repeat for each. They replace the old ones
    #[arg(short, long = "option", value_name = "LABEL")]
    options: Vec<String>,
    /// The option that gets the ★
    #[arg(long, value_name = "NUMBER-or-LABEL", requires = "options")]
    recommend: Option<String>,
}

#[derive(clap::Args)]
pub struct OutcomeArgs {
    id: DecisionId,
    /// ok or failed
    result: OutcomeResult,
    /// The specific error
    #[arg(long, allow_hyphen_values = true)]
    detail: Option<String>,
    /// The round whose answer was tried, required after the first. A report on a past round changes
    /// nothing
    #[arg(long)]
    round: Option<u32>,
}

pub async fn split(session: &Session, id: DecisionId) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    session.print(&client.split_off(id).await?, summary)
}

pub async fn discuss(session: &Session, id: DecisionId, text: String) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    session.print(&client.discuss(id, text).await?, summary)
}

pub async fn reply(session: &Session, id: DecisionId, text: String) -> anyhow::Result<Exit> {
    let client = session.client(Role::Ask)?;
    session.print(&client.reply(id, text).await?, summary)
}

pub async fn revise(session: &Session, args: ReviseArgs) -> anyhow::Result<Exit> {
    let revision = match &args.file {
        Some(path) => revision_from_file(path)?,
        None => revision_from_flags(&args)?,
    };
    let client = session.client(Role::Ask)?;
    session.print(&client.revise(args.id, &revision).await?, summary)
}

fn revision_from_file(path: &Path) -> anyhow::Result<Revision> {
    let request = read_input(path, limits::BODY_BYTES, formats::read_request)?;
    let question = if request.question.is_empty() {
        None
    } else {
        Some(request.question)
    };
    Ok(Revision {
        question,
        context: request.context,
        options: request.options,
        recommendation: request.recommendation,
    })
}

fn revision_from_flags(args: &ReviseArgs) -> anyhow::Result<Revision> {
    // The options are checked as part of a request, which gives them their ids.
    let request = Request {
        question: args.id.to_string(),
        options: labelled_options(&args.options),
        ..Request::default()
    }
    .checked()?;
    let recommendation = match &args.recommend {
        Some(named) => Some(recommendation(&request, named)?),
        None => None,
    };
    Ok(Revision {
        options: request.options,
        recommendation,
        ..Revision::default()
    })
}

pub async fn outcome(session: &Session, args: OutcomeArgs) -> anyhow::Result<Exit> {
    let client = session.client(Role::Ask)?;
    let outcome = Outcome {
        round: client.round_tried(args.id, args.round).await?,
        result: args.result,
        detail: args.detail,
    };
    session.print(&client.report_outcome(args.id, &outcome).await?, summary)
}
