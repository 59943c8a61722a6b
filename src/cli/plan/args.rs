//! The subcommands and flags of `plan`.

use std::path::PathBuf;

use clap::Subcommand;

use crate::{
    domain::plans::{PlanId, Provider, Routing, Style},
    wire::Format,
};

#[derive(clap::Args)]
pub struct ModelArgs {
    /// anthropic, openai or openai_compatible
    #[arg(long)]
    provider: Option<Provider>,
    /// An account in the server's config
    #[arg(long)]
    account: Option<String>,
    /// A model that `plan models` lists
    #[arg(long)]
    model: Option<String>,
    /// A reasoning effort that it lists
    #[arg(long)]
    effort: Option<String>,
}

impl From<ModelArgs> for Routing {
    fn from(args: ModelArgs) -> Self {
        Self {
            provider: args.provider,
            account: args.account,
            model: args.model,
            effort: args.effort,
        }
    }
}

#[derive(clap::Args)]
pub struct StartArgs {
    pub goal: String,
    #[arg(long, env = "YOURCALL_PROJECT")]
    pub project: Option<String>,
    /// simple infers the technical choices; expert has you review each
    #[arg(long, default_value = "simple")]
    pub mode: Style,
    /// prototype, product, regulated, or one of the team's [default: product]
    #[arg(long)]
    pub profile: Option<String>,
    /// A document about the project, or a repository's folder; repeat for each
    #[arg(long = "source", value_name = "FILE")]
    pub sources: Vec<PathBuf>,
    #[command(flatten)]
    pub model: ModelArgs,
    /// Print its id, and leave the interview to chat or to `plan resume`
    #[arg(long)]
    pub no_wait: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Start a plan, and its interview
    Start(StartArgs),
    /// Go on with the interview; a parked or scheduled plan goes back to planning
    Resume { id: PlanId },
    /// List the latest plans
    List,
    /// Show a plan's summary
    Show { id: PlanId },
    /// Print the whole plan
    Export {
        id: PlanId,
        /// markdown, json or text
        #[arg(long, default_value = "markdown")]
        format: Format,
    },
    /// List its turns, with the model and the tokens of each
    Turns { id: PlanId },
    /// Write to the planner
    Say { id: PlanId, text: String },
    /// Give it a document about the project, or a repository's README, manifests and docs
    Source { id: PlanId, file: PathBuf },
    /// Add something that must be decided
    Add { id: PlanId, title: String },
    /// Leave an item for after the launch
    Defer { id: PlanId, item: String },
    /// Take a failed turn again, or have a worker run failed work again
    Retry { id: PlanId },
    /// Show which worker has the work or, with --confirm, offer it again as that worker has died
    Restart {
        id: PlanId,
        /// The job that was shown
        #[arg(long, value_name = "JOB")]
        confirm: Option<u32>,
    },
    /// Switch between simple and expert
    Mode { id: PlanId, mode: Style },
    /// Move an item to the front of the agenda
    First { id: PlanId, item: String },
    /// Reopen a settled item, and what depends on it
    Reopen { id: PlanId, item: String },
    /// Park an item or, with none, the plan
    Park { id: PlanId, item: Option<String> },
    /// Preview a change of profile or, with --confirm, make it
    Profile {
        id: PlanId,
        name: String,
        /// The revision that the preview named
        #[arg(long, value_name = "REVISION")]
        confirm: Option<u32>,
    },
    /// List the profiles, or add one of the team's own
    Profiles {
        #[arg(long, value_name = "FILE")]
        add: Option<PathBuf>,
    },
    /// Set a plan's or a project's model; what is left out is inherited
    Model {
        #[arg(required_unless_present = "project", conflicts_with = "project")]
        id: Option<PlanId>,
        #[arg(long)]
        project: Option<String>,
        #[command(flatten)]
        model: ModelArgs,
    },
    /// List each account's models and their efforts
    Models { account: Option<String> },
    /// Show the revision that would start or, with --confirm, start it
    Launch {
        id: PlanId,
        /// now, park, `in 4h`, or `2027-01-20 09:00 Europe/Berlin`
        #[arg(long, default_value = "now")]
        when: String,
        /// The revision that was shown
        #[arg(long, value_name = "REVISION")]
        confirm: Option<u32>,
    },
}
