//! Relays Claude Code's questions and permission requests. Whatever goes wrong, the verdict is a denial with its reason.

use std::{path::Path, time::Duration};

use anyhow::{Context, ensure};
use futures_util::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::Instant;

use super::Agent;
use crate::{
    domain::{
        Authority, ChoiceOption, Deadline, Kind, Recommendation, Request, Scope, State,
        fingerprint, limits, text,
    },
    wire::Decision,
};

pub const QUESTION_TOOL: &str = "AskUserQuestion";
pub const PLAN_TOOL: &str = "ExitPlanMode";
const SUFFIX: &str = "(recommended)";
/// How long a server that is restarting is given to take the request.
const FIRST_CONTACT: Duration = Duration::from_secs(20);
const WITHDRAWAL: Duration = Duration::from_secs(3);

/// One use of a tool.
pub struct Call {
    pub tool: String,
    pub input: Value,
    /// The same each time that this very use is relayed.
    pub id: String,
    pub session: String,
    pub folder: Option<String>,
    pub agent: Option<String>,
}

pub enum Permission {
    Allow { input: Value, context: String },
    Deny(String),
}

impl Permission {
    pub fn failed(error: &anyhow::Error) -> Self {
        Self::Deny(format!(
            "yourcall could not get an answer, so nothing was decided or approved: {}",
            text::mask(&format!("{error:#}"))
        ))
    }

    /// As a permission tool returns it, and as the `PermissionRequest` hook holds it.
    pub fn behavior(self) -> Value {
        match self {
            Self::Allow { input, .. } => json!({"behavior": "allow", "updatedInput": input}),
            Self::Deny(reason) => json!({"behavior": "deny", "message": reason}),
        }
    }

    pub fn hook_output(self, event: &str) -> Value {
        let output = match self {
            _ if event == "PermissionRequest" => {
                json!({"hookEventName": event, "decision": self.behavior()})
            }
            Self::Allow { input, context } => {
                json!({"hookEventName": "PreToolUse", "permissionDecision": "allow", "updatedInput": input, "additionalContext": context})
            }
            Self::Deny(reason) => {
                json!({"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason})
            }
        };
        json!({"hookSpecificOutput": output})
    }
}

impl Call {
    /// From a hook's input, or a permission tool's arguments. `session` stands in where they name none.
    pub fn read(given: &Value, session: &str) -> anyhow::Result<Self> {
        let text = |name: &str| {
            given[name]
                .as_str()
                .filter(|it| !it.is_empty())
                .map(str::to_owned)
        };
        let input = given
            .get("tool_input")
            .or(given.get("input"))
            .filter(|it| it.is_object());
        let session = text("session_id").unwrap_or(session.to_owned());
        Ok(Self {
            tool: text("tool_name").context("the input has no `tool_name`")?,
            id: fingerprint(&(
                &session,
                text("tool_use_id").unwrap_or_else(|| rand::random::<u128>().to_string()),
                input,
            )),
            input: input
                .context("the input holds no object for the tool")?
                .clone(),
            session,
            folder: text("cwd"),
            agent: text("agent_type"),
        })
    }

    fn questions(&self) -> impl Iterator<Item = &Value> {
        self.input["questions"].as_array().into_iter().flatten()
    }

    fn requests(&self, agent: &Agent) -> anyhow::Result<Vec<Request>> {
        let folder = self
            .folder
            .as_deref()
            .and_then(|path| Some(Path::new(path).file_name()?.to_str()?.to_owned()));
        // Only a person settles these, and each is asked by itself.
        let common = Request {
            authority: Authority::Owner,
            scope: Some(Scope::None),
            deadline: Some(Deadline::Never),
            thread: true,
            run: Some(
                agent
                    .run
                    .clone()
                    .unwrap_or(format!("claude-{}", self.session)),
            ),
            project: agent.project.clone().or(folder),
            agent: Some(self.agent.clone().unwrap_or("Claude Code".to_owned())),
            ..Request::default()
        };
        let requests: Vec<Request> = match self.tool.as_str() {
            QUESTION_TOOL => self
                .questions()
                .map(|question| choice(question, common.clone()))
                .collect::<anyhow::Result<_>>()?,
            _ => vec![self.approval(common)?],
        };
        ensure!(
            (1..=limits::BATCH).contains(&requests.len()),
            "there must be 1 to {} `questions`",
            limits::BATCH
        );
        let identified = |(index, request): (usize, Request)| {
            Request {
                request_id: Some(format!("claude/{}/{index}", self.id)),
                ..request
            }
            .checked()
        };
        Ok(requests
            .into_iter()
            .enumerate()
            .map(identified)
            .collect::<Result<_, _>>()?)
    }

    fn approval(&self, common: Request) -> anyhow::Result<Request> {
        let shown = |(name, value): (&String, &Value)| match value.as_str() {
            Some(text) => format!(
                "{name}: {}",
                text.replace("\r\n", "\n").replace('\n', "\n│ ")
            ),
            None => format!("{name}: {value}"),
        };
        let fields = self.input.as_object().into_iter().flatten().map(shown);
        let (question, context) = match self.input["plan"]
            .as_str()
            .filter(|_| self.tool == PLAN_TOOL)
        {
            Some(plan) => (
                "May Claude Code carry out this plan?".to_owned(),
                fields
                    .filter(|it| !it.starts_with("plan: "))
                    .fold(plan.replace("\r\n", "\n"), |all, it| all + "\n" + &it),
            ),
            None => {
                let place = self.folder.iter().map(|folder| format!("In {folder}"));
                (
                    format!("May Claude Code use {}?", self.tool),
                    place.chain(fields).collect::<Vec<_>>().join("\n"),
                )
            }
        };
        ensure!(
            text::visible(&context) == context,
            "it holds characters that a person could not see"
        );
        // With a subject of its own, no earlier approval of the same command can stand for this one.
        let subject = Some(format!("{} {}", self.tool, self.id));
        Ok(Request {
            kind: Kind::Approval,
            question,
            context: Some(context),
            subject,
            ..common
        })
    }

    fn verdict(&self, decisions: &[Decision]) -> Permission {
        if let Some((id, remark)) = decisions
            .iter()
            .find_map(|it| Some((it.id, it.question_back()?)))
        {
            return Permission::Deny(format!(
                "Nothing was decided. About {id}, a person asks: {}\nAsk again, with your reply in the request.",
                remark.text
            ));
        }
        let Some(answers) = decisions
            .iter()
            .map(|it| it.resolution.as_ref())
            .collect::<Option<Vec<_>>>()
        else {
            let unanswered = decisions.iter().filter(|it| it.resolution.is_none());
            let said: Vec<String> = unanswered
                .map(|it| {
                    format!(
                        "{} {}",
                        it.id,
                        if it.state == State::Open {
                            "got no answer in time"
                        } else {
                            it.state.as_str()
                        }
                    )
                })
                .collect();
            let given: String = decisions
                .iter()
                .filter_map(|it| {
                    Some(format!(
                        " “{}” was answered: {}.",
                        it.request.question,
                        it.resolution.as_ref()?.text()
                    ))
                })
                .collect();
            return Permission::Deny(format!(
                "{}. That is not consent: do not assume an answer.{given}",
                said.join("; ")
            ));
        };
        let by = |it: &Decision| {
            it.resolution
                .as_ref()
                .and_then(|it| it.by_name.clone().or(it.by.clone()))
                .unwrap_or("replay".to_owned())
        };
        let context = decisions
            .iter()
            .map(|it| format!("Decided by {} in yourcall ({}).", by(it), it.id))
            .collect::<Vec<_>>()
            .join(" ");
        let mut input = self.input.clone();
        if self.tool != QUESTION_TOOL {
            let why = answers[0]
                .note
                .as_ref()
                .map(|note| format!("\n{note}"))
                .unwrap_or_default();
            return match decisions[0].approved {
                Some(true) => Permission::Allow { input, context },
                _ => Permission::Deny(format!(
                    "Not approved: {}. {context}{why}",
                    answers[0].text()
                )),
            };
        }
        (input["answers"], input["annotations"]) = (
            json!({}),
            json!(
                input["annotations"]
                    .as_object()
                    .cloned()
                    .unwrap_or_default()
            ),
        );
        for (question, answer) in self.questions().zip(answers) {
            let label = |id: &String| {
                question["options"].get(id.parse::<usize>().ok()?.checked_sub(1)?)?["label"]
                    .as_str()
            };
            let (asked, labels) = (
                question["question"].as_str().unwrap_or_default(),
                answer.options.iter().filter_map(label),
            );
            input["answers"][asked] = json!(
                answer
                    .custom
                    .clone()
                    .unwrap_or(labels.collect::<Vec<_>>().join(", "))
            );
            if let Some(note) = &answer.note {
                input["annotations"][asked] = json!({"notes": note});
            }
        }
        if let Some(fields) = input
            .as_object_mut()
            .filter(|it| it["annotations"] == json!({}))
        {
            fields.shift_remove("annotations");
        }
        Permission::Allow { input, context }
    }

    /// Waits for the answers until `until` or `interrupted`. Cards that are left open are withdrawn, as nothing waits for them.
    pub async fn relay(
        &self,
        agent: &Agent,
        until: Instant,
        interrupted: impl Future<Output = ()>,
    ) -> Permission {
        let mut asked: Vec<Decision> = Vec::new();
        let answered = async {
            for request in self.requests(agent)? {
                asked.push(
                    agent
                        .ask(&request, FIRST_CONTACT.min(until - Instant::now()))
                        .await?,
                );
            }
            let one = async |decision: &Decision| match agent.wait(decision.clone(), until).await? {
                it if it.resolution.is_some() => anyhow::Ok(it),
                _ => Err(Unanswered.into()),
            };
            try_join_all(asked.iter().map(one)).await
        };
        let error = tokio::select! {
            result = answered => match result {
                Ok(decisions) => return self.verdict(&decisions),
                Err(error) => error,
            },
            () = interrupted => anyhow::anyhow!("the wait was interrupted"),
        };
        let withdraw = async |decision: &Decision| {
            let last = agent.client.read(decision.id, Default::default()).await?;
            if last.state == State::Open {
                agent.client.cancel(last.id).await.map(|_| last)
            } else {
                Ok(last)
            }
        };
        match tokio::time::timeout(WITHDRAWAL, try_join_all(asked.iter().map(withdraw))).await {
            Ok(Ok(decisions)) if error.is::<Unanswered>() => self.verdict(&decisions),
            _ => Permission::failed(&error),
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("no answer came")]
struct Unanswered;

/// An option's id is its position, which finds the label to hand back exactly as it came.
fn choice(question: &Value, common: Request) -> anyhow::Result<Request> {
    let text = question["question"]
        .as_str()
        .context("a question has no `question`")?;
    let offered = question["options"].as_array().into_iter().flatten();
    let labels: Vec<&str> = offered
        .clone()
        .map(|it| {
            it["label"]
                .as_str()
                .map(str::trim)
                .context("an option has no `label`")
        })
        .collect::<anyhow::Result<_>>()?;
    let starred: Vec<usize> = (0..labels.len())
        .filter(|&at| {
            labels[at].len() > SUFFIX.len() && labels[at].to_ascii_lowercase().ends_with(SUFFIX)
        })
        .collect();
    // A card has one ★, so where several are recommended their labels go on saying so.
    let star = <[usize; 1]>::try_from(starred).ok().map(|[only]| only);
    let option = |(index, option): (usize, &Value)| {
        let label = &labels[index]
            [..labels[index].len() - if star == Some(index) { SUFFIX.len() } else { 0 }];
        let description: Vec<&str> = ["description", "preview"]
            .iter()
            .filter_map(|name| option[name].as_str())
            .collect();
        ChoiceOption {
            id: (index + 1).to_string(),
            description: Some(description.join("\n")),
            ..ChoiceOption::labelled(&text::shorten(label, limits::LABEL))
        }
    };
    Ok(Request {
        question: text::shorten(text, limits::QUESTION),
        context: (text.chars().count() > limits::QUESTION).then(|| text.to_owned()),
        options: offered.enumerate().map(option).collect(),
        recommendation: star.map(|index| Recommendation {
            option: (index + 1).to_string(),
            ..Recommendation::default()
        }),
        multiple: question["multiSelect"] == true,
        ..common
    })
}
