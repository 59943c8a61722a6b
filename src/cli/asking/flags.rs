//! The flags that describe a request, and how they combine with a file's fields.

use std::path::PathBuf;

use crate::{
    cli::{Session, input::read_input},
    domain::{
        Authority, Category, Channel, ChoiceOption, Confidence, Deadline, DecisionId, Principal,
        Recommendation, Request, Scope, limits,
    },
    formats,
};

#[derive(clap::Args)]
pub struct RequestFlags {
    /// The question
    #[arg(required_unless_present = "file", conflicts_with = "file")]
    question: Option<String>,
    /// Read the request from a JSON or YAML file or a prose prompt, or `-` for standard input;
    /// flags override its fields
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
    /// It cannot be undone, so only a person settles it
    #[arg(long)]
    irreversible: bool,
    /// Notify its owners outside working hours too
    #[arg(long)]
    urgent: bool,
    /// An earlier decision that is the same; you get its question and its answer
    #[arg(long, value_name = "ID")]
    same_as: Option<DecisionId>,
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
    /// The branch that the asker works on
    #[arg(long)]
    branch: Option<String>,
    /// What the asker is working on
    #[arg(long)]
    task: Option<String>,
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
}

impl RequestFlags {
    /// The checked requests: one, or several if the file holds a batch. `adjust` changes each
    /// before it is checked.
    pub fn requests(
        &self,
        session: &Session,
        adjust: impl Fn(Request) -> Request,
    ) -> anyhow::Result<Vec<Request>> {
        let from_file = match &self.file {
            Some(path) => read_input(path, limits::BODY_BYTES, formats::read_requests)?,
            None => vec![Request::default()],
        };
        let mut requests = Vec::new();
        for file in from_file {
            // The first check gives the options their ids, which a recommendation needs.
            let mut request = adjust(self.laid_over(file, session)).checked()?;
            if let Some(named) = &self.recommend {
                request.recommendation = Some(Recommendation {
                    rationale: self.rationale.clone(),
                    confidence: self.confidence,
                    ..recommendation(&request, named)?
                });
            }
            requests.push(request.checked()?);
        }
        Ok(requests)
    }

    /// A flag beats the file, which beats the environment.
    fn laid_over(&self, mut file: Request, session: &Session) -> Request {
        if !self.options.is_empty() {
            file.options = labelled_options(&self.options);
        }
        if !self.owners.is_empty() {
            file.owners = self.owners.clone();
        }
        if self.recommend.is_some() {
            file.recommendation = None;
        }
        file.urgent |= self.urgent;
        if self.irreversible {
            file.reversible = Some(false);
        }
        Request {
            same_as: self.same_as.or(file.same_as),
            question: self.question.clone().unwrap_or(file.question),
            context: self.context.clone().or(file.context),
            category: self.category.unwrap_or(file.category),
            authority: self.authority.unwrap_or(file.authority),
            key: self.key.clone().or(file.key),
            scope: self.scope.or(file.scope),
            project: self
                .project
                .clone()
                .or(file.project)
                .or(session.var("YOURCALL_PROJECT")),
            run: self
                .run
                .clone()
                .or(file.run)
                .or(session.var("YOURCALL_RUN")),
            phase: self.phase.clone().or(file.phase),
            agent: self.agent.clone().or(file.agent),
            branch: self.branch.clone().or(file.branch),
            task: self.task.clone().or(file.task),
            request_id: self.request_id.clone().or(file.request_id),
            deadline: self.deadline.or(file.deadline),
            channel: self.channel.clone().or(file.channel),
            multiple: self.multiple || file.multiple,
            thread: self.thread || file.thread,
            ..file
        }
    }
}

pub fn labelled_options(labels: &[String]) -> Vec<ChoiceOption> {
    labels
        .iter()
        .map(|label| ChoiceOption::labelled(label))
        .collect()
}

/// Reads `--recommend`. A number is always a position here, even where the labels are numbers too.
pub fn recommendation(request: &Request, named: &str) -> anyhow::Result<Recommendation> {
    match named.parse() {
        Ok(number) => Ok(request.recommending(number)?),
        Err(_) => Ok(Recommendation {
            option: named.to_owned(),
            ..Recommendation::default()
        }),
    }
}
