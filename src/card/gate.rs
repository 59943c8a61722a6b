//! The parts of an approval's card.

use super::{
    Action, Block, Button, ButtonId, Role, Span, Target, decision::settler, markdown, mention,
    plain,
};
use crate::domain::{Decision, Request, Resolution};

pub fn blocks(decision: &Decision, headcount: u32) -> Vec<Block> {
    let request = &decision.request;
    let mut blocks = vec![Block::new(
        Role::Title,
        [
            plain("🛂 Approval — "),
            Span::Bold(request.question.clone()),
        ],
    )];
    blocks.extend(subject(request));
    // Markdown can hold text that is never drawn, such as a link's title.
    blocks.extend(
        request
            .context
            .as_deref()
            .map(|context| Block::new(Role::Body, [plain(context)])),
    );
    let evidence = request.evidence.iter().flat_map(|it| {
        [
            plain(format!(
                "🔗 {} (on {}): ",
                it.label,
                it.url.host_str().unwrap_or_default()
            )),
            markdown::link(it.url.as_str()),
            plain("\n"),
        ]
    });
    blocks.push(Block::new(Role::Body, evidence.collect::<Vec<_>>()));
    let reviewed = decision.trail.reviewed.iter().flat_map(|it| {
        let reason = it
            .reason
            .as_ref()
            .map(|reason| plain(format!(". Why: {reason}")));
        [plain(format!(
            "\n{} {} → {}, ",
            it.id,
            it.question,
            it.resolution.brief()
        ))]
        .into_iter()
        .chain(settler(&it.resolution))
        .chain(reason)
    });
    if !decision.trail.reviewed.is_empty() {
        blocks.push(Block::new(
            Role::Body,
            [Span::Italic("Decided in this phase:".to_owned())]
                .into_iter()
                .chain(reviewed)
                .collect::<Vec<_>>(),
        ));
    }

    let mut status = Vec::new();
    if let Some(quorum) = request.quorum.filter(|&quorum| quorum > 1) {
        status.push(Span::Bold(format!("{headcount} of {quorum} approvals.")));
        let is_short = (headcount as usize) < decision.trail.approvals.len();
        status.extend(
            is_short.then(|| {
                plain(" Approvals from Slack and Discord add up only for accounts joined with /yourcall link.")
            }),
        );
    }
    status.extend(request.exclude_requester.iter().flat_map(|who| {
        [
            plain(" Requested by "),
            mention(who),
            plain(", who cannot approve."),
        ]
    }));
    let editor = decision.trail.editing.iter().filter(|_| decision.is_open());
    status.extend(editor.flat_map(|who| {
        [
            plain(" ✏️ "),
            mention(who),
            plain(" is editing. Done has the pipeline check again."),
        ]
    }));
    blocks.push(Block::new(Role::Body, status));
    blocks.extend(approvers(decision));
    blocks
}

/// As a title, which is never the part that gives way.
pub fn subject(request: &Request) -> Option<Block> {
    request
        .subject
        .clone()
        .map(|subject| Block::new(Role::Title, [plain("Subject: "), Span::Code(subject)]))
}

pub fn approvers(decision: &Decision) -> Option<Block> {
    let approvals = &decision.trail.approvals;
    let names = approvals
        .iter()
        .flat_map(|it| [plain(", "), mention(&it.by)])
        .skip(1);
    let matters = !approvals.is_empty() && decision.request.quorum > Some(1);
    matters.then(|| {
        Block::new(
            Role::Body,
            [plain("Approvals so far: ")]
                .into_iter()
                .chain(names)
                .collect::<Vec<_>>(),
        )
    })
}

pub fn buttons(decision: &Decision, page: u32) -> Vec<Button> {
    let offered: &[(&str, Action)] = match decision.trail.editing {
        Some(_) => &[("Done", Action::Done), ("Reject", Action::Reject)],
        None => &[
            ("Approve", Action::Approve),
            ("Request changes", Action::RequestChanges),
            ("Edit directly", Action::EditDirectly),
            ("Reject", Action::Reject),
        ],
    };
    let button = |&(label, action): &(&str, Action)| Button {
        primary: matches!(action, Action::Approve | Action::Done),
        ..Button::new(
            label,
            ButtonId::Act {
                target: Target::of(decision),
                action,
                page,
            },
        )
    };
    offered.iter().map(button).collect()
}

pub fn is_revocable(decision: &Decision) -> bool {
    !decision.trail.approvals.is_empty()
        && (decision.is_open()
            || decision.approved() == Some(true) && decision.picked_up_at.is_none())
}

pub fn verdict(resolution: &Resolution) -> (&'static str, String) {
    let (emoji, words) = match resolution.option.as_deref() {
        Some("approve") => ("✅", "Approved"),
        Some("request_changes") => ("✏️", "Not approved: changes requested"),
        Some("edit_directly") => ("✏️", "Not approved: edited, to be checked again"),
        _ => ("⛔", "Rejected"),
    };
    (emoji, words.to_owned())
}
