//! `team`.

use std::{collections::BTreeMap, str::FromStr};

use clap::Subcommand;

use crate::{
    cli::{
        Exit, Session,
        output::{self, headed_table, join, or_if_empty},
    },
    domain::{Channel, ChannelRef, Deadline, Period, Refusal, Role},
    wire,
};

#[derive(Subcommand)]
pub enum Command {
    /// Create a team, and print its set-up code
    Create { name: String },
    /// Change a team; each flag that is given replaces its whole setting
    Set(Box<SetArgs>),
    /// Print a new set-up code
    Code { name: String },
    /// List the teams, with their channels and owners
    List,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
#[command(group = clap::ArgGroup::new("places").multiple(true))]
pub struct SetArgs {
    name: String,
    /// A channel, such as slack:C123 or discord:456; repeat for each, the home channel first.
    /// `none` removes all
    #[arg(long = "channel", value_name = "ID", groups = ["change", "places"])]
    channels: Vec<String>,
    /// A person (slack:U123, discord:456), a group (slack:S123, discord:role:789) or `anyone`;
    /// repeat for each. `none` removes all
    #[arg(long = "owner", value_name = "ID", group = "change")]
    owners: Vec<String>,
    /// A project's own channel, such as shop=slack:C456; repeat for each, or `none`
    #[arg(long = "project", value_name = "NAME=ID", groups = ["change", "places"])]
    projects: Vec<String>,
    /// The config file's name for the workspace of these channels, if it is not the main one
    #[arg(long, value_name = "NAME", requires = "places")]
    workspace: Option<String>,
    /// Someone who is reminded after the owners, and may then answer; repeat for each, or `none`
    #[arg(long = "backup", value_name = "ID", group = "change")]
    backups: Vec<String>,
    /// A member of the policy group; repeat for each, or `none`
    #[arg(long, value_name = "ID", group = "change")]
    policy: Vec<String>,
    /// Whether an `answer` token made for a permitted person may settle approvals and policy
    /// choices
    #[arg(long, value_name = "true|false", group = "change")]
    policy_tokens: Option<bool>,
    /// Whether the deadline takes the ★ of a question that a hook relays
    #[arg(long, value_name = "true|false", group = "change")]
    hook_defaults: Option<bool>,
    /// Such as key:deploy_target=policy, key:drop_table=irreversible or category:architecture=owner;
    /// repeat for each, or `none`
    #[arg(long = "rule", value_name = "RULE", group = "change")]
    rules: Vec<String>,
    /// When silence takes the ★ by default, such as 8h, or never
    #[arg(long, value_name = "DURATION", group = "change")]
    deadline: Option<Deadline>,
    /// Such as "mon-fri 09:00-17:00 Europe/Berlin", or `none`
    #[arg(long, group = "change")]
    hours: Option<String>,
    /// When its digest is posted, such as "mon-fri 09:00 Europe/Berlin" or "weekly mon 9am UTC", or
    /// `none`
    #[arg(long, value_name = "SCHEDULE", group = "change")]
    digest: Option<String>,
    /// When a second digest of the whole week is posted, such as "fri 16:00 Berlin", or `none`
    #[arg(long, value_name = "SCHEDULE", group = "change")]
    weekly_digest: Option<String>,
    /// How long a tap in chat can be taken back, such as 5s; 0s for not at all
    #[arg(long, value_name = "DURATION", group = "change")]
    undo: Option<Period>,
}

struct ProjectChannel {
    project: String,
    channel: Channel,
}

impl FromStr for ProjectChannel {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (project, channel) = text
            .rsplit_once('=')
            .ok_or("write it like shop=slack:C456")?;
        Ok(Self {
            project: project.to_owned(),
            channel: channel.parse()?,
        })
    }
}

impl SetArgs {
    fn change(&self) -> Result<wire::TeamChange, Refusal> {
        Ok(wire::TeamChange {
            channels: self.channel_refs()?,
            projects: self.project_channels()?,
            owners: parse_list("--owner", &self.owners)?,
            backups: parse_list("--backup", &self.backups)?,
            policy: parse_list("--policy", &self.policy)?,
            policy_tokens: self.policy_tokens,
            hook_defaults: self.hook_defaults,
            rules: parse_list("--rule", &self.rules)?,
            deadline: self.deadline,
            hours: self.hours.clone(),
            digest: self.digest.clone(),
            weekly_digest: self.weekly_digest.clone(),
            undo: self.undo,
        })
    }

    fn channel_refs(&self) -> Result<Option<Vec<ChannelRef>>, Refusal> {
        let Some(channels) = parse_list("--channel", &self.channels)? else {
            return Ok(None);
        };
        let channels = channels
            .into_iter()
            .map(|channel| self.in_workspace(channel));
        Ok(Some(channels.collect()))
    }

    fn project_channels(&self) -> Result<Option<BTreeMap<String, Vec<ChannelRef>>>, Refusal> {
        let Some(given) = parse_list("--project", &self.projects)? else {
            return Ok(None);
        };
        let mut projects: BTreeMap<String, Vec<ChannelRef>> = BTreeMap::new();
        for ProjectChannel { project, channel } in given {
            projects
                .entry(project)
                .or_default()
                .push(self.in_workspace(channel));
        }
        Ok(Some(projects))
    }

    fn in_workspace(&self, channel: Channel) -> ChannelRef {
        ChannelRef {
            channel,
            workspace: self.workspace.clone(),
        }
    }
}

/// The values of a repeated flag: `None` if it was not given, and an empty list for the word
/// `none`.
fn parse_list<T: FromStr<Err = String>>(
    flag: &str,
    values: &[String],
) -> Result<Option<Vec<T>>, Refusal> {
    match values {
        [] => Ok(None),
        [only] if only.eq_ignore_ascii_case("none") => Ok(Some(Vec::new())),
        _ => {
            let parsed: Result<Vec<T>, String> = values.iter().map(|value| value.parse()).collect();
            Ok(Some(
                parsed.map_err(|problem| Refusal::invalid(flag, problem))?,
            ))
        }
    }
}

pub async fn run(session: &Session, command: Command) -> anyhow::Result<Exit> {
    let client = session.client(Role::Admin)?;
    match command {
        Command::Create { name } => {
            let team = client.create_team(name).await?;
            session.print(&client.create_setup_code(&team.name).await?, first_steps)
        }
        Command::Set(args) => {
            let team = client.change_team(&args.name, &args.change()?).await?;
            note!("Saved. `yourcall doctor` checks that the server can reach these.");
            session.print(&team, |team| {
                team_table(std::slice::from_ref(team)) + &other_settings(&team.settings)
            })
        }
        Command::Code { name } => {
            session.print(&client.create_setup_code(&name).await?, setup_advice)
        }
        Command::List => session.print(&client.teams().await?, |all| team_table(&all.teams)),
    }
}

fn first_steps(code: &wire::SetupCode) -> String {
    let team = &code.team;
    let advice = setup_advice(code);
    format!(
        "Created the team {team}.\n{advice}\n\
         For its pipelines: yourcall token create --team {team} --role ask\n\
         For a digest each weekday morning: \
         yourcall team set {team} --digest \"mon-fri 09:00 Europe/Berlin\""
    )
}

pub fn setup_advice(code: &wire::SetupCode) -> String {
    let wire::SetupCode {
        team,
        code,
        expires_at,
    } = code;
    let until = output::time(*expires_at);
    format!(
        "To connect the team {team}, type this in its channel. It works once, until {until}:\
         \n\n    /yourcall setup {code}\n"
    )
}

fn team_table(teams: &[wire::Team]) -> String {
    headed_table(
        &["TEAM", "OWNERS", "CHANNELS", "DIGEST"],
        teams.iter().map(team_row),
    )
}

fn team_row(team: &wire::Team) -> Vec<String> {
    let settings = &team.settings;
    let mut channels: Vec<String> = settings.channels.iter().map(channel_name).collect();
    for (project, project_channels) in &settings.projects {
        for channel_ref in project_channels {
            channels.push(format!("{project}={}", channel_name(channel_ref)));
        }
    }
    vec![
        team.name.clone(),
        or_if_empty(join(&settings.owners, " "), "none"),
        or_if_empty(channels.join(" "), "none"),
        or_if_empty(join(&settings.digest, " "), "none"),
    ]
}

fn channel_name(channel_ref: &ChannelRef) -> String {
    match &channel_ref.workspace {
        Some(workspace) => format!("{} ({workspace})", channel_ref.channel),
        None => channel_ref.channel.to_string(),
    }
}

/// A line for each setting that has a value and is not in the table of teams.
fn other_settings(settings: &wire::TeamSettings) -> String {
    let allowed = |is_allowed: bool| if is_allowed { "allowed" } else { "" }.to_owned();
    let values = [
        ("Backups", join(&settings.backups, " ")),
        ("Policy group", join(&settings.policy, " ")),
        ("Policy tokens", allowed(settings.policy_tokens)),
        ("Hook defaults", allowed(settings.hook_defaults)),
        ("Rules", join(&settings.rules, " ")),
        ("Deadline", join(settings.deadline, " ")),
        ("Hours", join(&settings.hours, " ")),
        ("Weekly digest", join(&settings.weekly_digest, " ")),
        ("Undo", join(settings.undo, " ")),
    ];
    let mut lines = String::new();
    for (name, value) in values {
        if !value.is_empty() {
            lines += &format!("\n{name}: {value}");
        }
    }
    lines
}
