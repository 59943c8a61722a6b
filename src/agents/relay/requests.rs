//! Turns a call into requests: a choice for each of its questions, or one approval.

use anyhow::ensure;

use super::{Call, QUESTION_TOOL, approval, precedents, questions};
use crate::{
    agents::{Agent, asking::fit},
    client::NewFile,
    domain::{Authority, Deadline, Request, Scope, limits},
    wire::Decision,
};

const ID_PREFIX: &str = "claude/";

/// `attempt` counts how often the same use has had to be asked afresh. If a file comes with the
/// requests, there is only one of them, and the file is to be attached to it.
pub fn of(
    call: &Call,
    agent: &Agent,
    attempt: u32,
) -> anyhow::Result<(Vec<Request>, Option<NewFile>)> {
    let identity = &agent.identity;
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
    let mut file = None;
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
    } else {
        let (request, attached) = approval::of(call, identity, common)?;
        requests.push(request);
        file = attached;
    }
    ensure!(
        (1..=limits::BATCH).contains(&requests.len()),
        "there must be 1 to {} `questions`",
        limits::BATCH
    );
    let unknown = || format!("{:024x}", rand::random::<u64>());
    let call_id = call.id(agent).unwrap_or_else(unknown);
    let mut checked = Vec::new();
    for (index, mut request) in requests.into_iter().enumerate() {
        request.request_id = Some(request_id(&call_id, index, attempt));
        checked.push(fit(identity.sign(request)).checked()?);
    }
    Ok((checked, file))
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
