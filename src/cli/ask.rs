//! `ask` and `wait`, which hold a pipeline until its answer comes.

use std::{path::PathBuf, time::Duration};

use anyhow::anyhow;

use super::{
    BadInput, Exit, Session, exec,
    input::read_input,
    output::{self, note},
    parking::{Place, STEP_VARIABLE},
};
use crate::{
    client::{self, Client, LONG_POLL, Patience},
    domain::{
        Authority, Category, Channel, Choice, Confidence, Deadline, DecisionId, Kind, Period, Principal,
        Recommendation, Request, Scope, State, batch, limits, text,
    },
    formats,
    wire::{self, Decision, DeliveryState},
};

/// While a card is on its way, so that a problem with it is reported soon. It doubles each time, or
/// an outage would have the waiters use up the team's request rate.
const SHORT_POLL: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The question
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    question: Option<String>,
    /// Read the request from a JSON or YAML file or a prose prompt, or `-` for standard input; flags override its fields
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// An option; repeat for each. With none, the answer is free text
    #[arg(short, long = "option", value_name = "LABEL", allow_hyphen_values = true)]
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
    /// `owner` keeps a deadline from taking the ★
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

#[derive(clap::Args)]
pub struct WaitArgs {
    id: DecisionId,
    #[command(flatten)]
    limit: Limit,
}

#[derive(clap::Args)]
struct Limit {
    /// Give up after this long, such as 10m, leaving the decision open (exit status 75)
    #[arg(long, value_name = "DURATION")]
    wait: Option<Period>,
    /// Do not wait for the answer
    #[arg(long, conflicts_with = "wait")]
    no_wait: bool,
}

impl Limit {
    /// The time allowed for an answer.
    fn length(&self, session: &Session) -> Option<Duration> {
        if self.no_wait || self.wait.is_none() && Place::enclosing(session).is_some() {
            Some(Duration::ZERO)
        } else {
            self.wait.map(Period::duration)
        }
    }

    /// For the first request, which must get through even where no answer is waited for.
    fn first_request(&self) -> Patience {
        Patience::new(self.wait.map(Period::duration).filter(|length| !length.is_zero()))
    }

    /// Within `yourcall run`, notes what is still open and, unless a flag said how long to wait, ends the script.
    async fn park(&self, session: &Session, decisions: &[Decision]) -> anyhow::Result<()> {
        let open: Vec<&Decision> = decisions.iter().filter(|it| it.state == State::Open).collect();
        let Some(place) = Place::enclosing(session).filter(|_| !open.is_empty()) else { return Ok(()) };
        for decision in open {
            place.wait_for(decision.id)?;
            note(format_args!("{} is open: {}", decision.id, text::one_line(&decision.request.question)));
        }
        if self.no_wait || self.wait.is_some() { Ok(()) } else { place.stop_command().await }
    }
}

/// `shape` has the last word on the request, before it is checked.
pub async fn ask(session: &Session, args: Args, shape: impl Fn(Request) -> Request) -> anyhow::Result<Exit> {
    let given = args
        .file
        .as_ref()
        .map_or(Ok(vec![Request::default()]), |path| read_input(path, limits::BODY_BYTES, formats::read_requests))?;
    let built: Vec<Request> =
        given.into_iter().map(|file| build(session, &args, file, &shape)).collect::<anyhow::Result<_>>()?;
    let mut request = match <[Request; 1]>::try_from(built) {
        Ok([only]) => only,
        Err(several) => return ask_batch(session, &args, batch::checked(several)?).await,
    };
    if args.exec.is_some() {
        request.only_for_choices("used with --exec")?;
    }
    if args.dry_run {
        out!("{}", serde_json::to_string_pretty(&serde_json::json!({"decisions": [request]}))?);
        return Ok(Exit::Done);
    }
    identify(session, std::slice::from_mut(&mut request))?;
    let (client, waiting) = (session.pipeline().await?, || Patience::new(args.limit.length(session)));
    let first_wait = waiting();
    let asked = args.limit.first_request().persist(async || client.ask(&request).await).await?;
    let mut decision = follow(&client, asked, first_wait).await?;
    while let Some(command) =
        args.exec.as_ref().filter(|_| decision.resolution.is_some() && decision.trail.outcome.is_none())
    {
        note(format_args!("{}: trying {}", decision.id, output::standing(&decision)));
        let outcome = exec::attempt(command, &decision)?;
        let reported = Patience::new(None)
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
        Some(place) => place.request_id(&(session.var("YOURCALL_RUN"), &*requests), session.var(STEP_VARIABLE))?,
        None => format!("cli-{:032x}", rand::random::<u128>()),
    };
    for (index, request) in requests.iter_mut().enumerate() {
        request.request_id.get_or_insert(format!("{name}/{index}"));
    }
    Ok(())
}

/// Prints one line for each member, in order, and only once all are answered.
async fn ask_batch(session: &Session, args: &Args, mut decisions: Vec<Request>) -> anyhow::Result<Exit> {
    if args.exec.is_some() {
        return Err(BadInput(anyhow!("--exec takes one decision, not a batch")).into());
    }
    if args.dry_run {
        out!("{}", serde_json::to_string_pretty(&wire::NewBatch { decisions })?);
        return Ok(Exit::Done);
    }
    identify(session, &mut decisions)?;
    let (client, new, waiting) =
        (session.pipeline().await?, wire::NewBatch { decisions }, Patience::new(args.limit.length(session)));
    let mut batch: wire::Batch =
        args.limit.first_request().persist(async || client.post(&["batches"], &new).await).await?;
    if batch.decisions.iter().any(|member| member.state == State::Open) {
        note(format_args!("These are the batch {0}. To answer all at once: yourcall answer {0} 1,2,…", batch.id));
    }
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for member in &mut batch.decisions {
            *member = follow(&client, member.clone(), waiting.clone()).await?;
            note(format_args!("{}: {}", member.id, output::standing(member)));
        }
        // An early answer may have been overruled while the later ones were awaited.
        for member in &mut batch.decisions {
            let read = async || client.read(member.id, wire::ReadQuery::default()).await;
            let latest = args.limit.first_request().persist(read).await?;
            has_changed |= (latest.round, latest.state) != (member.round, member.state);
            *member = latest;
        }
    }
    args.limit.park(session, &batch.decisions).await?;
    let lines: Option<Vec<String>> =
        batch.decisions.iter().map(|it| Some(text::one_line(it.resolution.as_ref()?.text()))).collect();
    let is_open = batch.decisions.iter().any(|member| member.state == State::Open);
    let exit = if is_open {
        Exit::StillOpen
    } else if lines.is_some() {
        Exit::Done
    } else {
        Exit::Unanswered
    };
    session.print(&batch, |_| lines.unwrap_or_default().join("\n")).map(|_| exit)
}

pub async fn wait(session: &Session, args: WaitArgs) -> anyhow::Result<Exit> {
    let (client, waiting) = (session.pipeline().await?, Patience::new(args.limit.length(session)));
    let decision =
        args.limit.first_request().persist(async || client.read(args.id, wire::ReadQuery::default()).await).await?;
    finish(session, &args.limit, follow(&client, decision, waiting).await?).await
}

fn build(session: &Session, args: &Args, file: Request, shape: impl Fn(Request) -> Request) -> anyhow::Result<Request> {
    let mut request = shape(Request {
        question: args.question.clone().unwrap_or(file.question),
        options: if args.options.is_empty() {
            file.options
        } else {
            args.options.iter().map(|label| Choice::labelled(label)).collect()
        },
        owners: if args.owners.is_empty() { file.owners } else { args.owners.clone() },
        context: args.context.clone().or(file.context),
        category: args.category.unwrap_or(file.category),
        authority: args.authority.unwrap_or(file.authority),
        key: args.key.clone().or(file.key),
        scope: args.scope.or(file.scope),
        project: args.project.clone().or(file.project).or(session.var("YOURCALL_PROJECT")),
        run: args.run.clone().or(file.run).or(session.var("YOURCALL_RUN")),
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
        request.recommendation = Some(Recommendation { rationale, confidence, ..recommendation(&request, named)? });
    }
    Ok(request.checked()?)
}

/// A number is always a position here, even where the labels are numbers too.
pub fn recommendation(request: &Request, named: &str) -> anyhow::Result<Recommendation> {
    let by_name = Recommendation { option: named.to_owned(), ..Recommendation::default() };
    Ok(named.parse().map_or(Ok(by_name), |number| request.recommending(number))?)
}

/// Waits until the decision is settled or time is up, saying on standard error what it waits for.
async fn follow(client: &Client, mut decision: Decision, patience: Patience) -> anyhow::Result<Decision> {
    let mut patience = patience.in_contact();
    let (id, asked_at) = (decision.id, decision.created_at);
    let (mut said, mut short_poll) = (Vec::new(), SHORT_POLL);
    if decision.state == State::Open && patience.time_left() != Some(Duration::ZERO) {
        note(format_args!("Waiting for {id}: {}", text::one_line(&decision.request.question)));
    }
    while decision.state == State::Open {
        let news = [output::delivery(&decision), output::pending_question(&decision).into_iter().collect()].concat();
        news.iter().filter(|line| !said.contains(*line)).for_each(|line| note(format_args!("{line}")));
        said = news;
        let delivered = decision.delivery.iter().all(|delivery| delivery.state == DeliveryState::Delivered);
        let poll = if delivered { LONG_POLL } else { short_poll };
        short_poll = LONG_POLL.min(short_poll * 2);
        let wait = match patience.time_left() {
            Some(Duration::ZERO) => break,
            Some(left) => left.min(poll).as_secs_f64().ceil() as u64,
            None => poll.as_secs(),
        };
        // The server's wait starts afresh after each retry, so the limit is kept here too.
        let cutoff = patience.time_left().map_or(Duration::MAX, |left| left + SHORT_POLL * 2);
        let remarks = Some(decision.trail.discussion.len());
        let read = patience.persist(async || client.read(id, wire::ReadQuery { wait, peek: false, remarks }).await);
        match tokio::time::timeout(cutoff, read).await {
            Ok(Ok(current)) if current.created_at == asked_at => decision = current,
            Ok(Ok(_)) => return Err(client::Error::Replaced(id).into()),
            Ok(Err(error)) if !client::Error::is_transient(&error) => return Err(error.into()),
            _ => break,
        }
    }
    Ok(decision)
}

/// Prints the answer, and nothing else, on standard output.
async fn finish(session: &Session, limit: &Limit, decision: Decision) -> anyhow::Result<Exit> {
    limit.park(session, std::slice::from_ref(&decision)).await?;
    let (id, decision) = (decision.id, &decision);
    session
        .print(decision, |decision| decision.resolution.as_ref().map(|it| it.text().to_owned()).unwrap_or_default())?;
    if decision.state == State::Open {
        note(format_args!("{id} is still open. `yourcall wait {id}` goes on waiting."));
        return Ok(Exit::StillOpen);
    }
    note(format_args!("{id}: {}", output::standing(decision)));
    if let Some(text) = decision.resolution.as_ref().and_then(|resolution| resolution.note.as_ref()) {
        note(format_args!("Note: {text}"));
    }
    Ok(match decision.resolution {
        None => Exit::Unanswered,
        Some(_) if decision.request.kind == Kind::Approval && decision.approved != Some(true) => Exit::NotApproved,
        Some(_) => Exit::Done,
    })
}
