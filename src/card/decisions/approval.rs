//! The parts of an approval's card.

use super::people::{labelled_reason, settler};
use crate::{
    card::layout::{Block, Span, bold, code, comma_separated, italic, markdown, mention, plain},
    domain::{Decision, Request, limits, text},
};

/// What is to be approved, and how far the approval has got. `headcount` people have approved.
pub fn blocks(decision: &Decision, headcount: u32) -> Vec<Block> {
    let request = decision.request();
    let mut blocks = vec![Block::title([
        plain("🛂 Approval — "),
        bold(&request.question),
    ])];
    blocks.extend(subject(request));
    // The context is shown as it was typed, since Markdown can hold text that is never drawn, such as a link's title.
    if let Some(context) = &request.context {
        // A listing cannot show a backtick as it is.
        if is_of_a_command(request) && !context.contains('`') {
            blocks.push(Block::body([Span::Listing(context.clone())]));
        } else {
            blocks.push(Block::body([plain(context)]));
        }
    }
    blocks.push(evidence(request));
    if !decision.reviewed_decisions().is_empty() {
        blocks.push(reviewed_decisions(decision));
    }
    blocks.push(progress(decision, headcount));
    blocks.extend(approvers(decision));
    blocks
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

/// For a settled card, whose question alone would only name the tool.
pub fn command(request: &Request) -> Option<Block> {
    let command = request.tool.as_ref()?.command.as_ref()?;
    let line = text::shorten(&text::one_line(command), limits::LABEL);
    Some(Block::body([code(line)]))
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

fn progress(decision: &Decision, headcount: u32) -> Block {
    let request = decision.request();
    let mut spans = Vec::new();
    if let Some(quorum) = request.quorum
        && quorum > 1
    {
        spans.push(bold(format!("{headcount} of {quorum} approvals.")));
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
        .map(|approver| mention(&approver.by));
    let mut spans = vec![plain("Approvals so far: ")];
    spans.extend(comma_separated(names));
    Some(Block::body(spans))
}
