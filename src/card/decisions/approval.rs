//! The parts of an approval's card.

use super::{
    audience::Audience,
    files,
    people::{labelled_reason, settler},
};
use crate::{
    card::layout::{
        Block, Span, bold, code, comma_separated, italic, literal, markdown, mention, plain,
    },
    domain::{Decision, Request, limits, summary, text},
};

/// What is to be approved, and how far the approval has got.
pub fn blocks(decision: &Decision, audience: &Audience) -> Vec<Block> {
    let request = decision.request();
    let mut blocks = vec![Block::title([
        plain("🛂 Approval — "),
        bold(&request.question),
    ])];
    blocks.extend(subject(request));
    if let Some(context) = &request.context {
        if request.tool.is_none()
            && let Some(lines) = summary::of_plan(context)
        {
            blocks.extend(files::summary(plain(""), &lines));
        }
        blocks.push(Block::body(context_spans(request, context)));
    }
    blocks.extend(files::blocks(decision, &audience.files));
    if request.tool.is_some() && !request.attachments.is_empty() {
        let warning = "⚠️ Most of what you would approve is only in the file. Read it first.";
        blocks.push(Block::title([plain(warning)]));
    }
    blocks.extend(files::alterations(decision));
    blocks.push(evidence(request));
    if !decision.reviewed_decisions().is_empty() {
        blocks.push(reviewed_decisions(decision));
    }
    blocks.extend(approvers(decision));
    blocks.push(progress(decision, audience));
    blocks
}

/// Only an agent's plan is drawn as Markdown, which would hide a command's backticks.
fn context_spans(request: &Request, context: &str) -> Vec<Span> {
    match &request.tool {
        Some(tool) if tool.is_a_plan() && markdown::draws_every_word(context) => {
            markdown::spans(context)
        }
        Some(_) => vec![Span::Listing(context.to_owned())],
        None => literal::spans(context),
    }
}

pub fn is_of_a_command(request: &Request) -> bool {
    request
        .tool
        .as_ref()
        .is_some_and(|tool| tool.command.is_some())
}

/// It is a title, since titles are the last to be cut.
pub fn subject(request: &Request) -> Option<Block> {
    let subject = request.subject.as_ref()?;
    Some(Block::title([plain("Subject: "), code(subject)]))
}

/// For a settled card, whose question alone would only name the tool, or not say what was edited.
pub fn command(decision: &Decision) -> Option<Block> {
    if let Some(amended) = decision
        .resolution()
        .and_then(|given| given.amended.as_ref())
    {
        return Some(Block::body([Span::Listing(amended.clone())]));
    }
    let request = decision.request();
    let command = request.tool.as_ref()?.command.as_ref();
    let command = command.or(request.context.as_ref())?;
    Some(Block::body([Span::Listing(text::excerpt(
        command,
        limits::LABEL,
    ))]))
}

fn evidence(request: &Request) -> Block {
    let mut spans = Vec::new();
    for link in &request.evidence {
        let host = link.url.host_str().unwrap_or_default();
        spans.extend([
            plain(format!("🔗 {} (on {host}): ", link.label)),
            markdown::link(link.url.as_str()),
            plain("\n"),
        ]);
    }
    Block::body(spans)
}

fn reviewed_decisions(decision: &Decision) -> Block {
    let mut spans = vec![italic("Decided in this phase:")];
    for reviewed in decision.reviewed_decisions() {
        let answer = reviewed.resolution.brief();
        spans.push(plain(format!(
            "\n{} {} → {answer}, ",
            reviewed.id, reviewed.question
        )));
        spans.extend(settler(&reviewed.resolution));
        if let Some(reason) = &reviewed.reason {
            spans.push(plain(labelled_reason(&reviewed.resolution, reason)));
        }
    }
    Block::body(spans)
}

fn progress(decision: &Decision, audience: &Audience) -> Block {
    let request = decision.request();
    let headcount = audience.headcount;
    let mut spans = Vec::new();
    if let Some(quorum) = request.quorum
        && quorum > 1
    {
        spans.push(bold(format!("{headcount} of {quorum} approvals.")));
        if decision.is_open() && headcount > 0 {
            let missing = quorum.saturating_sub(headcount).max(1);
            spans.push(plain(format!(" Still needed: {missing} more")));
            let asked = audience.asked.spans();
            if asked.is_empty() {
                spans.push(plain(", but nobody is left who may approve. Add an owner"));
            } else {
                spans.push(plain(", from "));
                spans.extend(asked);
            }
            spans.push(plain("."));
        }
        if (headcount as usize) < decision.approvers().len() {
            spans.push(plain(
                " Approvals from Slack and Discord add up only for accounts joined with /yourcall link.",
            ));
        }
    }
    if let Some(requester) = &request.exclude_requester {
        spans.extend([
            plain(" Requested by "),
            mention(requester),
            plain(", who cannot approve."),
        ]);
    }
    if let Some(editor) = decision.editor()
        && decision.is_open()
    {
        spans.extend([
            plain(" ✏️ "),
            mention(editor),
            plain(" is editing. Done has the pipeline check again."),
        ]);
    }
    Block::body(spans)
}

/// Who has approved, where several must.
pub fn approvers(decision: &Decision) -> Option<Block> {
    let needs_several = decision.request().quorum > Some(1);
    if !needs_several || decision.approvers().is_empty() {
        return None;
    }
    let names = decision
        .approvers()
        .iter()
        .map(|approver| Span::Mention(approver.by.clone(), approver.by_name.clone()));
    let lead = if decision.approved() == Some(true) {
        "Approved by "
    } else {
        "Approvals so far: "
    };
    let mut spans = vec![plain(lead)];
    spans.extend(comma_separated(names));
    Some(Block::body(spans))
}
