//! `ask`: a request from flags and files.

use std::path::PathBuf;

use anyhow::anyhow;

use super::{
    BadInput, Exit, Session, exec,
    input::read_input,
    output::{self, note},
    parking::{Place, STEP_VARIABLE},
    wait::{Limit, finish, finish_batch, follow},
};
use crate::{
    client::RetryPolicy,
    domain::{
        Authority, Category, Channel, ChoiceOption, Confidence, Deadline, Principal,
        Recommendation, Request, Scope, State, batch, limits,
    },
    formats, wire,
};

#[derive(clap::Args)]
pub struct Args {
    /// The question
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    question: Option<String>,
    /// Read the request from a JSON or YAML file or a prose prompt, or `-` for standard input; flags override its fields
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// An option; repeat for each. With none, the answer is free text
    #[arg(
        short,
        long = "option",
        value_name = "LABEL",
        allow_hyphen_values = true
    )]
    options: Vec<String>,
    /// Why it matters, in Markdown
    #[arg(long, allow_hyphen_values = true)]
    context: Option<String>,
    /// Let several options be chosen
    #[arg(long)]
    multiple: bool,
    /// The option that gets the ★
    #[arg(long, value_name = "NUMBER-or-LABEL")]
    recommend: Option<String>,
    /// Why it is recommended
    #[arg(long, requires = "recommend")]
    rationale: Option<String>,
    /// low, medium or high; low shows no ★
    #[arg(long, requires = "recommend")]
    confidence: Option<Confidence>,
    /// general, architecture, platform, credentials or tool_installation
    #[arg(long)]
    category: Option<Category>,
    /// Who may settle it: delegable, owner or policy
    #[arg(long)]
    authority: Option<Authority>,
    /// A name for what is being decided
    #[arg(long)]
    key: Option<String>,
    /// How widely the key applies: run, project, team or none
    #[arg(long)]
    scope: Option<Scope>,
    /// The project [env: YOURCALL_PROJECT]
    #[arg(long)]
    project: Option<String>,
    /// This execution of the pipeline [env: YOURCALL_RUN]
    #[arg(long)]
    run: Option<String>,
    /// The pipeline's phase
    #[arg(long)]
    phase: Option<String>,
    /// The agent that asks
    #[arg(long)]
    agent: Option<String>,
    /// Asking again with the same id returns the same decision
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,
    /// When silence settles it, such as 4h
    #[arg(long, value_name = "DURATION")]
    deadline: Option<Deadline>,
    /// One of the team's channels, such as slack:C123
    #[arg(long)]
    channel: Option<Channel>,
    /// Ask only this one of the team's owners; repeat for each
    #[arg(long = "owner", value_name = "ID")]
    owners: Vec<Principal>,
    /// Put the card in the run's thread
    #[arg(long)]
    thread: bool,
    /// Run this shell command with the answer in DECISION_ANSWER, and ask again while it fails
    #[arg(long, value_name = "COMMAND")]
    exec: Option<String>,
    /// Print the request as it would be sent, without a server
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    limit: Limit,
}

/// `shape` has the last word on the request, before it is checked.
pub async fn ask(
    session: &Session,
    args: Args,
    shape: impl Fn(Request) -> Request,
) -> anyhow::Result<Exit> {
    let given = args
        .file
        .as_ref()
        .map_or(Ok(vec![Request::default()]), |path| {
            read_input(path, limits::BODY_BYTES, formats::read_requests)
        })?;
    let built: Vec<Request> = given
        .into_iter()
        .map(|file| build(session, &args, file, &shape))
        .collect::<anyhow::Result<_>>()?;
    let mut request = match <[Request; 1]>::try_from(built) {
        Ok([only]) => only,
        Err(several) => return ask_batch(session, &args, batch::checked(several)?).await,
    };
    if args.exec.is_some() {
        request.only_for_choices("used with --exec")?;
    }
    if args.dry_run {
        out!(
            "{}",
            serde_json::to_string_pretty(&serde_json::json!({"decisions": [request]}))?
        );
        return Ok(Exit::Done);
    }
    identify(session, std::slice::from_mut(&mut request))?;
    let (client, waiting) = (session.pipeline().await?.without_retries(), || {
        RetryPolicy::new(args.limit.length(session))
    });
    let first_wait = waiting();
    let asked = args
        .limit
        .first_request()
        .persist(async || client.ask(&request).await)
        .await?;
    let mut decision = follow(&client, asked, first_wait).await?;
    while let Some(command) = args
        .exec
        .as_ref()
        .filter(|_| decision.resolution.is_some() && decision.trail.outcome.is_none())
    {
        note(format_args!(
            "{}: trying {}",
            decision.id,
            output::standing(&decision)
        ));
        let outcome = exec::attempt(command, &decision)?;
        let reported = RetryPolicy::new(None)
            .in_contact()
            .persist(async || client.act(decision.id, "outcome", &outcome).await)
            .await?;
        decision = follow(&client, reported, waiting()).await?;
    }
    finish(session, &args.limit, decision).await
}

/// With an id, sending it again after a lost reply cannot ask twice, and neither can a run that resumes.
fn identify(session: &Session, requests: &mut [Request]) -> anyhow::Result<()> {
    let name = match Place::enclosing(session) {
        Some(place) => place.request_id(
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

async fn ask_batch(
    session: &Session,
    args: &Args,
    mut decisions: Vec<Request>,
) -> anyhow::Result<Exit> {
    if args.exec.is_some() {
        return Err(BadInput(anyhow!("--exec takes one decision, not a batch")).into());
    }
    if args.dry_run {
        out!(
            "{}",
            serde_json::to_string_pretty(&wire::NewBatch { decisions })?
        );
        return Ok(Exit::Done);
    }
    identify(session, &mut decisions)?;
    let (client, new, waiting) = (
        session.pipeline().await?.without_retries(),
        wire::NewBatch { decisions },
        RetryPolicy::new(args.limit.length(session)),
    );
    let batch: wire::Batch = args
        .limit
        .first_request()
        .persist(async || client.post(&["batches"], &new).await)
        .await?;
    if batch
        .decisions
        .iter()
        .any(|member| member.state == State::Open)
    {
        note(format_args!(
            "These are the batch {0}. To answer all at once: yourcall answer {0} 1,2,…",
            batch.id
        ));
    }
    finish_batch(session, &client, &args.limit, batch, waiting).await
}

fn build(
    session: &Session,
    args: &Args,
    file: Request,
    shape: impl Fn(Request) -> Request,
) -> anyhow::Result<Request> {
    let mut request = shape(Request {
        question: args.question.clone().unwrap_or(file.question),
        options: if args.options.is_empty() {
            file.options
        } else {
            args.options
                .iter()
                .map(|label| ChoiceOption::labelled(label))
                .collect()
        },
        owners: if args.owners.is_empty() {
            file.owners
        } else {
            args.owners.clone()
        },
        context: args.context.clone().or(file.context),
        category: args.category.unwrap_or(file.category),
        authority: args.authority.unwrap_or(file.authority),
        key: args.key.clone().or(file.key),
        scope: args.scope.or(file.scope),
        project: args
            .project
            .clone()
            .or(file.project)
            .or(session.var("YOURCALL_PROJECT")),
        run: args
            .run
            .clone()
            .or(file.run)
            .or(session.var("YOURCALL_RUN")),
        phase: args.phase.clone().or(file.phase),
        agent: args.agent.clone().or(file.agent),
        request_id: args.request_id.clone().or(file.request_id),
        deadline: args.deadline.or(file.deadline),
        channel: args.channel.clone().or(file.channel),
        recommendation: file.recommendation.filter(|_| args.recommend.is_none()),
        multiple: args.multiple || file.multiple,
        thread: args.thread || file.thread,
        ..file
    })
    .checked()?;
    if let Some(named) = &args.recommend {
        let (rationale, confidence) = (args.rationale.clone(), args.confidence);
        request.recommendation = Some(Recommendation {
            rationale,
            confidence,
            ..recommendation(&request, named)?
        });
    }
    Ok(request.checked()?)
}

/// A number is always a position here, even where the labels are numbers too.
pub fn recommendation(request: &Request, named: &str) -> anyhow::Result<Recommendation> {
    let by_name = Recommendation {
        option: named.to_owned(),
        ..Recommendation::default()
    };
    Ok(named
        .parse()
        .map_or(Ok(by_name), |number| request.recommending(number))?)
}
