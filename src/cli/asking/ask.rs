//! `ask`: sends a request or a batch, and waits for the answers.

use std::path::PathBuf;

use anyhow::anyhow;

use super::{
    exec,
    flags::RequestFlags,
    limit::WaitLimit,
    wait::{finish, finish_batch, follow},
};
use crate::{
    cli::{
        BadInput, Exit, Session,
        decisions::display,
        parking::{RunFolder, STEP_VARIABLE},
    },
    client::{NewFile, RetryPolicy},
    domain::{Kind, Refusal, Request, SealKey, State, Upload, batch},
    wire,
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    request: RequestFlags,
    /// A plan, diff, log or picture; repeat for each, up to ten files and 10 MiB
    #[arg(long, value_name = "FILE")]
    attach: Vec<PathBuf>,
    /// Run this shell command with the answer in DECISION_ANSWER, and ask again while it fails
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// Print the request as it would be sent, without a server
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    limit: WaitLimit,
}

pub async fn run(session: &Session, args: Args) -> anyhow::Result<Exit> {
    run_adjusted(session, args, |request| request).await
}

/// `adjust` changes each request before it is checked.
pub async fn run_adjusted(
    session: &Session,
    args: Args,
    adjust: impl Fn(Request) -> Request,
) -> anyhow::Result<Exit> {
    let mut requests = args.request.requests(session, adjust)?;
    if requests.len() == 1 {
        ask_one(session, &args, requests.remove(0)).await
    } else {
        ask_batch(session, &args, batch::checked(requests)?).await
    }
}

async fn ask_one(session: &Session, args: &Args, mut request: Request) -> anyhow::Result<Exit> {
    if args.exec.is_some() && request.kind == Kind::Approval {
        return Err(Refusal::not_for_approvals("used with --exec").into());
    }
    let files = NewFile::read_all(&args.attach, |path| NewFile::read(path)).map_err(BadInput)?;
    if args.dry_run {
        for NewFile { name, content } in files {
            request
                .attachments
                .push(Upload::read(&name, content, &SealKey::default())?.attachment);
        }
        return print_requests(vec![request]);
    }
    let client = session
        .pipeline()
        .await?
        .without_retries()
        .in_run(request.run.clone());
    let waiting = args.limit.for_answer(session);
    request.attachments.extend(
        client
            .upload_all(&files, args.limit.for_first_request())
            .await?,
    );
    drop(files);
    give_request_ids(session, std::slice::from_mut(&mut request))?;
    let asked = args
        .limit
        .for_first_request()
        .persist(|| client.ask(&request))
        .await?;
    let mut decision = follow(&client, asked, waiting).await?;
    if let Some(command) = &args.exec {
        // A failure opens the next round, whose answer is tried in its turn.
        while decision.resolution.is_some() && decision.history.outcome.is_none() {
            note!("{}: trying {}", decision.id, display::standing(&decision));
            let outcome = exec::attempt(command, &decision, &request.clone().checked()?, session)?;
            let reported = RetryPolicy::new(None)
                .in_contact()
                .persist(|| client.report_outcome(decision.id, &outcome))
                .await?;
            decision = follow(&client, reported, args.limit.for_answer(session)).await?;
        }
    }
    finish(session, &args.limit, decision).await
}

async fn ask_batch(
    session: &Session,
    args: &Args,
    mut decisions: Vec<Request>,
) -> anyhow::Result<Exit> {
    for (flag, is_given) in [
        ("--exec", args.exec.is_some()),
        ("--attach", !args.attach.is_empty()),
    ] {
        if is_given {
            return Err(BadInput(anyhow!("{flag} takes one decision, not a batch")).into());
        }
    }
    if args.dry_run {
        return print_requests(decisions);
    }
    give_request_ids(session, &mut decisions)?;
    let new = wire::NewBatch { decisions };
    let client = session.pipeline().await?.without_retries();
    let waiting = args.limit.for_answer(session);
    let batch = args
        .limit
        .for_first_request()
        .persist(|| client.ask_batch(&new))
        .await?;
    if batch
        .decisions
        .iter()
        .any(|member| member.state == State::Open)
    {
        let id = batch.id;
        note!("These are the batch {id}. To answer all at once: yourcall answer {id} 1,2,…");
    }
    finish_batch(session, &client, &args.limit, batch, waiting).await
}

fn print_requests(decisions: Vec<Request>) -> anyhow::Result<Exit> {
    let requests = wire::NewBatch { decisions };
    out!("{}", serde_json::to_string_pretty(&requests)?);
    Ok(Exit::Done)
}

/// A request with an id is asked only once, even if it is sent again after a lost reply or by a
/// resumed run.
fn give_request_ids(session: &Session, requests: &mut [Request]) -> anyhow::Result<()> {
    let name = match RunFolder::enclosing(session) {
        Some(folder) => folder.request_id(
            &(session.var("YOURCALL_RUN"), &*requests),
            session.var(STEP_VARIABLE),
        )?,
        None => format!("cli-{:032x}", rand::random::<u128>()),
    };
    for (index, request) in requests.iter_mut().enumerate() {
        request.request_id.get_or_insert(format!("{name}/{index}"));
    }
    Ok(())
}
