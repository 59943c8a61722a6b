//! `discuss`, `reply`, `revise` and `outcome`.

use std::path::PathBuf;

use super::{Exit, Session, ask::recommendation, decisions::summary, input::read_input};
use crate::{
    domain::{ChoiceOption, DecisionId, Outcome, OutcomeResult, Request, Revision, Role},
    formats, wire,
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
    /// The round whose answer was tried, required after the first. A report on a past round changes nothing
    #[arg(long)]
    round: Option<u32>,
}

pub async fn remark(
    session: &Session,
    role: Role,
    action: &str,
    id: DecisionId,
    text: String,
) -> anyhow::Result<Exit> {
    let (client, body) = (session.client(role)?, wire::Text { text });
    session.print(&client.act(id, action, &body).await?, summary)
}

pub async fn revise(session: &Session, args: ReviseArgs) -> anyhow::Result<Exit> {
    let revision = match &args.file {
        Some(path) => {
            let Request {
                question,
                context,
                options,
                recommendation,
                ..
            } = read_input(
                path,
                crate::domain::limits::BODY_BYTES,
                formats::read_request,
            )?;
            Revision {
                question: Some(question).filter(|it| !it.is_empty()),
                context,
                options,
                recommendation,
            }
        }
        None => {
            let options = args
                .options
                .iter()
                .map(|label| ChoiceOption::labelled(label))
                .collect();
            // Checked as a request, so that the options have their ids.
            let request = Request {
                question: args.id.to_string(),
                options,
                ..Request::default()
            }
            .checked()?;
            let recommendation = args
                .recommend
                .map(|named| recommendation(&request, &named))
                .transpose()?;
            Revision {
                options: request.options,
                recommendation,
                ..Revision::default()
            }
        }
    };
    let client = session.client(Role::Ask)?;
    session.print(&client.act(args.id, "revise", &revision).await?, summary)
}

pub async fn outcome(
    session: &Session,
    OutcomeArgs {
        id,
        result,
        detail,
        round,
    }: OutcomeArgs,
) -> anyhow::Result<Exit> {
    let client = session.client(Role::Ask)?;
    let outcome = Outcome {
        round: client.round_tried(id, round).await??,
        result,
        detail,
    };
    session.print(&client.act(id, "outcome", &outcome).await?, summary)
}
