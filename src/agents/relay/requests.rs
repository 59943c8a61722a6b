//! Turns a call into requests: a choice for each of its questions, or one approval.

use anyhow::{Context, ensure};
use serde_json::Value;

use super::{Call, PLAN_TOOL, QUESTION_TOOL, precedents, questions};
use crate::{
    agents::{
        Identity,
        asking::{fit, followed_by},
    },
    domain::{Authority, Deadline, Kind, Request, Scope, ToolUse, limits, text},
    wire::Decision,
};

const ID_PREFIX: &str = "claude/";
/// The fields of a `Bash` use that change nothing about what it may do.
const PLAIN_COMMAND: [&str; 4] = ["command", "description", "timeout", "run_in_background"];

/// `attempt` counts how often the same use has had to be asked afresh.
pub fn of(call: &Call, identity: &Identity, attempt: u32) -> anyhow::Result<Vec<Request>> {
    let mut common = Request {
        lead_in: call.lead_in.clone(),
        ..for_a_person()
    };
    if let Some(kind) = &call.subagent {
        common.agent = Some(format!("{kind} of {}", identity.name));
    }
    if identity.project.is_none() {
        common.scope = Some(Scope::None);
    }
    let mut requests = Vec::new();
    if call.tool == QUESTION_TOOL {
        for question in call.questions() {
            let mut request = questions::choice(&question, common.clone())?;
            request.assumed_authority = true;
            if calls_itself_irreversible(&request) {
                request.reversible = Some(false);
            }
            if call.offers_precedents
                && let Some((question, id)) = precedents::split_mark(&request.question)
            {
                request.question = question.to_owned();
                request.same_as = Some(id);
            }
            requests.push(request);
        }
    } else if call.tool == PLAN_TOOL {
        requests.push(plan_approval(call, common)?);
    } else {
        requests.push(tool_approval(call, identity, common)?);
    }
    ensure!(
        (1..=limits::BATCH).contains(&requests.len()),
        "there must be 1 to {} `questions`",
        limits::BATCH
    );
    let unknown = || format!("{:024x}", rand::random::<u64>());
    let call_id = call.id(&identity.session).unwrap_or_else(unknown);
    let mut checked = Vec::new();
    for (index, mut request) in requests.into_iter().enumerate() {
        request.request_id = Some(request_id(&call_id, index, attempt));
        checked.push(fit(identity.sign(request)).checked()?);
    }
    Ok(checked)
}

/// The tool has no field for this, so the agent can only say it.
fn calls_itself_irreversible(request: &Request) -> bool {
    let words = request.compared_text().to_lowercase();
    let phrases = ["irreversible", "cannot be undone", "can't be undone"];
    phrases.iter().any(|phrase| words.contains(phrase))
}

pub fn request_id(call_id: &str, index: usize, attempt: u32) -> String {
    match attempt {
        0 => format!("{ID_PREFIX}{call_id}/{index}"),
        _ => format!("{ID_PREFIX}{call_id}/{index}/{attempt}"),
    }
}

pub fn is_relayed(decision: &Decision) -> bool {
    let request_id = decision.request.request_id.as_deref();
    request_id.is_some_and(|id| id.starts_with(ID_PREFIX))
}

/// The agent meant to ask a person, so no mode settles the request, and no deadline unless the team
/// says so.
pub fn for_a_person() -> Request {
    Request {
        authority: Authority::Owner,
        deadline: Some(Deadline::Never),
        thread: true,
        ..Request::default()
    }
}

fn plan_approval(call: &Call, common: Request) -> anyhow::Result<Request> {
    let plan = call.input["plan"]
        .as_str()
        .filter(|plan| !plan.trim().is_empty());
    let plan = plan.context(
        "the call holds no plan that a person could read; write the plan, and then call it again",
    )?;
    let mut lines = vec![plan.replace("\r\n", "\n")];
    lines.extend(field_lines(&call.input, &["plan", "planFilePath"]));
    let tool = ToolUse {
        name: call.tool.clone(),
        command: None,
        folder: None,
        rule: None,
    };
    approval(
        "May Claude Code carry out this plan?".to_owned(),
        &lines,
        tool,
        common,
    )
}

fn tool_approval(call: &Call, identity: &Identity, mut common: Request) -> anyhow::Result<Request> {
    let mut lines = Vec::new();
    if let Some(folder) = &identity.folder {
        lines.push(format!("In {folder}"));
    }
    // A command's description is the agent's own account of it, and agents word that differently.
    if call.tool == "Bash"
        && let Some(description) = call.input["description"].as_str()
    {
        common.lead_in = Some(match common.lead_in {
            Some(said) => followed_by(said, Some(description.to_owned())),
            None => description.to_owned(),
        });
        lines.extend(field_lines(&call.input, &["description"]));
    } else {
        lines.extend(field_lines(&call.input, &[]));
    }
    // A command is allowed in advance only for one folder, so that has to be known.
    let mut command = None;
    if identity.is_located {
        command = plain_command(call);
    }
    let mut rule = None;
    if command.is_some() {
        rule = call.rule.clone().filter(|rule| !rule.is_empty());
    }
    let tool = ToolUse {
        name: call.tool.clone(),
        command,
        folder: identity.folder.clone(),
        rule,
    };
    approval(
        format!("May Claude Code use {}?", call.tool),
        &lines,
        tool,
        common,
    )
}

fn approval(
    question: String,
    lines: &[String],
    tool: ToolUse,
    common: Request,
) -> anyhow::Result<Request> {
    let context = lines.join("\n");
    ensure!(
        text::visible(&context) == context,
        "it holds characters that a person could not see"
    );
    Ok(Request {
        kind: Kind::Approval,
        question,
        context: Some(context),
        tool: Some(tool),
        ..common
    })
}

/// The command line, if the use does nothing but run one line.
fn plain_command(call: &Call) -> Option<String> {
    let mut fields = call.input.as_object()?.keys();
    let command = call.input["command"].as_str()?.trim_ascii();
    let is_one_line = !command.is_empty() && !command.contains('\n') && command == command.trim();
    if call.tool != "Bash"
        || !is_one_line
        || !fields.all(|name| PLAIN_COMMAND.contains(&name.as_str()))
    {
        return None;
    }
    Some(command.to_owned())
}

/// A line for each field. A value's further lines are marked, so that they cannot pass for other fields.
fn field_lines(input: &Value, left_out: &[&str]) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in input.as_object().into_iter().flatten() {
        if left_out.contains(&name.as_str()) {
            continue;
        }
        let shown = match value.as_str() {
            Some(text) => text.replace("\r\n", "\n").replace('\n', "\n│ "),
            None => value.to_string(),
        };
        lines.push(format!("{name}: {shown}"));
    }
    lines
}
