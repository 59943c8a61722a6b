//! `mcp`.

use std::path::PathBuf;

use super::surroundings;
use crate::{
    agents::mcp::{self, Tools},
    cli::{Exit, Session, signals},
    domain::Period,
};

#[derive(clap::Args)]
pub struct Args {
    /// How long `ask` and `wait` wait, unless a call says otherwise [default: 45s]
    #[arg(long, value_name = "DURATION")]
    wait: Option<Period>,
    /// Where the agent works [default: the current folder]
    #[arg(long)]
    folder: Option<PathBuf>,
    /// Tell the agent the project's standing decisions, and have `ask` first hand it those that look
    /// like its question
    #[arg(long)]
    precedents: bool,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let session = session.clone().without_placeholders();
    let wait = args.wait.map_or(mcp::USUAL_WAIT, Period::duration);
    let folder = args.folder.filter(|folder| folder.is_dir());
    let mut tools = Tools::new(
        session.pipeline().await?,
        surroundings(&session, folder),
        wait,
    );
    if args.precedents {
        tools = tools.offering_precedents().briefed().await;
    }
    mcp::serve(tools, signals::stop()).await?;
    Ok(Exit::Done)
}
