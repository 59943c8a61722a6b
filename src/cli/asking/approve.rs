//! `approve`: like `ask`, but the request is an approval.

use super::ask;
use crate::{
    cli::{Exit, Session},
    domain::{Evidence, Kind, Period, Principal, Request},
};

/// The flags of `ask` that mean nothing for an approval.
const CHOICE_FLAGS: [&str; 8] = [
    "irreversible",
    "same_as",
    "options",
    "multiple",
    "recommend",
    "rationale",
    "confidence",
    "exec",
];

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// What is approved, such as a commit. A newer one under the same --key supersedes it
    #[arg(long)]
    subject: Option<String>,
    /// How many distinct people must approve
    #[arg(long)]
    quorum: Option<u32>,
    /// How long the identical request gets the same verdict [default: 24h]
    #[arg(long, value_name = "DURATION")]
    valid_for: Option<Period>,
    /// A link for the approvers; repeat for each
    #[arg(long, value_name = "LABEL=URL", value_parser = parse_evidence)]
    evidence: Vec<Evidence>,
    /// The person who asked for this, and so may not approve it
    #[arg(long, value_name = "ID")]
    exclude_requester: Option<Principal>,
    /// Let the approver edit the --context. If they do, their version is printed, and only that is approved
    #[arg(long)]
    amendable: bool,
    /// A number that grows, such as a build's. It supersedes no approval with the same or a higher one
    #[arg(long, value_name = "NUMBER")]
    order: Option<u64>,
    #[command(flatten)]
    ask: ask::Args,
}

fn parse_evidence(written: &str) -> Result<Evidence, String> {
    let (label, url) = written
        .split_once('=')
        .ok_or("write it like diff=https://example.com/pull/7")?;
    Ok(Evidence {
        label: label.to_owned(),
        url: url
            .parse()
            .map_err(|error: url::ParseError| error.to_string())?,
    })
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    let Args {
        subject,
        quorum,
        valid_for,
        evidence,
        exclude_requester,
        amendable,
        order,
        ask,
    } = args;
    let as_approval = |given: Request| Request {
        kind: Kind::Approval,
        subject: subject.clone().or(given.subject),
        quorum: quorum.or(given.quorum),
        valid_for: valid_for.or(given.valid_for),
        evidence: [given.evidence, evidence.clone()].concat(),
        exclude_requester: exclude_requester.clone().or(given.exclude_requester),
        amendable: amendable || given.amendable,
        order: order.or(given.order),
        ..given
    };
    ask::run_adjusted(session, ask, as_approval).await
}

pub fn hide_if_for_choices(flag: clap::Arg) -> clap::Arg {
    let is_for_choices = CHOICE_FLAGS.contains(&flag.get_id().as_str());
    flag.hide(is_for_choices)
}
