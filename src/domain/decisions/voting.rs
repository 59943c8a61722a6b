//! Votes on an approval. Only they settle one: no text, mode, memory or deadline does.

use serde::{Deserialize, Serialize};

use super::{Approval, Approver, Body, Resolution, RoundEnd, Source, Transition, command::Draft};
use crate::domain::{
    Author, Principal, Refusal, limits,
    requests::approval::{APPROVE, EDIT_DIRECTLY, REJECT, REQUEST_CHANGES},
    text,
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Vote {
    Approve,
    /// Approves this version of the command or text, in place of the one that was asked.
    Amend(String),
    RequestChanges(String),
    /// The person begins to edit, and the approval waits for `Done`.
    EditDirectly,
    Done,
    Reject(Option<String>),
    Revoke,
}

impl Vote {
    /// The vote that a token names in place of an option.
    pub(super) fn of(option: &str, note: Option<String>) -> Option<Self> {
        match option {
            APPROVE => Some(Self::Approve),
            REQUEST_CHANGES => Some(Self::RequestChanges(note.unwrap_or_default())),
            EDIT_DIRECTLY => Some(Self::EditDirectly),
            REJECT => Some(Self::Reject(note)),
            "amend" => Some(Self::Amend(note.unwrap_or_default())),
            "done" => Some(Self::Done),
            "revoke" => Some(Self::Revoke),
            _ => None,
        }
    }
}

fn conflict(why: &str) -> Refusal {
    Refusal::Conflict(why.to_owned())
}

impl Draft<'_> {
    pub fn vote(&mut self, round: Option<u32>, vote: Vote) -> Result<(), Refusal> {
        // Taking an approval back needs no permission, only to have given it.
        if vote != Vote::Revoke {
            self.require_open_to_author(round)?;
        }
        let voter = self.voter()?;
        let is_being_edited = self.approval_mut()?.editor.is_some();
        match vote {
            Vote::Approve | Vote::Amend(_) if is_being_edited => Err(conflict(
                "It is being edited, so there is nothing settled to approve.",
            )),
            Vote::Approve => self.approve(voter, None),
            Vote::Amend(version) => self.amend(voter, &version),
            Vote::RequestChanges(what) => self.conclude(REQUEST_CHANGES, Some(what), &voter),
            Vote::EditDirectly => self.begin_edit(voter),
            Vote::Done if is_being_edited => self.conclude(EDIT_DIRECTLY, None, &voter),
            Vote::Done => Err(conflict("Nobody is editing this.")),
            Vote::Reject(note) => self.conclude(REJECT, note, &voter),
            Vote::Revoke => self.revoke(&voter),
        }
    }

    /// The person whose vote it is.
    fn voter(&self) -> Result<Principal, Refusal> {
        match self.author {
            Author::Person(person) => Ok(person.id.clone()),
            Author::Token(caller) => self.settings.person_behind(caller),
            Author::System => Err(Refusal::Forbidden("only a person can vote".to_owned())),
        }
    }

    pub fn approval_mut(&mut self) -> Result<&mut Approval, Refusal> {
        match &mut self.decision.body {
            Body::Approval(approval) => Ok(approval),
            Body::Choice(_) => Err(conflict("This is not an approval.")),
        }
    }

    fn has_approved(&self, voter: &Principal) -> bool {
        let approvers = self.decision.approvers();
        approvers
            .iter()
            .any(|approver| self.settings.is_one_person(&approver.by, voter))
    }

    fn has_quorum(&self) -> bool {
        let quorum = self.decision.request.quorum.unwrap_or(1);
        self.settings.headcount(self.decision.approvers()) >= quorum
    }

    fn amend(&mut self, voter: Principal, version: &str) -> Result<(), Refusal> {
        let Some(original) = self.decision.request.amendable_text() else {
            return Err(conflict(
                "This can only be approved as it stands. Request changes instead.",
            ));
        };
        let version = text::exact("amended", version, limits::ANSWER)?;
        if version == original {
            return self.approve(voter, None);
        }
        self.approve(voter, Some(version))
    }

    fn approve(&mut self, voter: Principal, amended: Option<String>) -> Result<(), Refusal> {
        self.drop_unlisted_approvers()?;
        let has_approved = self.has_approved(&voter);
        // A second press counts if accounts that were linked since have completed the quorum.
        if has_approved && !self.has_quorum() {
            return Err(conflict(
                "You have approved this already. It needs someone else too.",
            ));
        }
        self.refuse_requester(&voter)?;
        if !has_approved {
            let approver = Approver {
                by: voter.clone(),
                by_name: self.author.display_name(),
                at: self.now,
            };
            self.approval_mut()?.approvers.push(approver);
        }
        if self.has_quorum() {
            let resolution = Resolution {
                amended,
                ..self.verdict(APPROVE, &voter)
            };
            self.resolve(resolution, Transition::Resolved);
        } else {
            self.record(Transition::Voted);
        }
        Ok(())
    }

    fn refuse_requester(&self, voter: &Principal) -> Result<(), Refusal> {
        let Some(requester) = &self.decision.request.exclude_requester else {
            return Ok(());
        };
        let why = if self.settings.is_one_person(requester, voter) {
            "The requester cannot approve this, and that is you. Someone else has to.".to_owned()
        } else if self.settings.may_be_one_person(requester, voter) {
            let platform = requester.platform.title();
            format!(
                "Its requester is on {platform}, and nothing shows that you are someone else. Approve it \
                 on {platform}, or link your two accounts with `/yourcall link`."
            )
        } else {
            return Ok(());
        };
        Err(Refusal::Forbidden(why))
    }

    /// Version 0.1.0 kept the vote of a backup who was taken off the list, and such rows remain.
    fn drop_unlisted_approvers(&mut self) -> Result<(), Refusal> {
        let audience = self.settings.audience(&self.decision);
        let approvers = &mut self.approval_mut()?.approvers;
        approvers.retain(|approver| audience.iter().any(|owner| owner.may_include(&approver.by)));
        Ok(())
    }

    fn begin_edit(&mut self, editor: Principal) -> Result<(), Refusal> {
        let approval = self.approval_mut()?;
        approval.editor = Some(editor);
        approval.approvers.clear();
        self.record(Transition::Voted);
        Ok(())
    }

    /// Settles the approval with one of its four options.
    fn conclude(
        &mut self,
        option: &str,
        note: Option<String>,
        voter: &Principal,
    ) -> Result<(), Refusal> {
        let mut resolution = self.verdict(option, voter);
        if let Some(note) = note {
            resolution.note = Some(text::exact("note", &note, limits::ANSWER)?);
        }
        self.resolve(resolution, Transition::Resolved);
        Ok(())
    }

    fn verdict(&self, option: &str, voter: &Principal) -> Resolution {
        let chosen = self.decision.request.by_id(option);
        Resolution {
            by_name: self.author.display_name(),
            ..Resolution::of(chosen, Source::Person, Some(&voter.to_string()), self.now)
        }
    }

    fn revoke(&mut self, voter: &Principal) -> Result<(), Refusal> {
        if !self.has_approved(voter) {
            self.require_permission()?;
            let why = "You have not approved this, so there is nothing of yours to revoke.";
            return Err(conflict(why));
        }
        if self.decision.picked_up_at.is_some() {
            return Err(conflict(
                "The pipeline has picked this up, so it is too late to revoke.",
            ));
        }
        if self.decision.approved() == Some(true) {
            self.reopen_approval()?;
        }
        self.decision.require_open()?;
        let settings = self.settings;
        let approvers = &mut self.approval_mut()?.approvers;
        approvers.retain(|approver| !settings.is_one_person(&approver.by, voter));
        self.revoke_where(|standing| standing.by == *voter)?;
        self.record(Transition::Revoked);
        Ok(())
    }

    /// Takes a rejection back. Everyone has to approve afresh.
    pub fn reopen(&mut self, round: Option<u32>) -> Result<(), Refusal> {
        self.require_permission()?;
        self.decision.require_answer_in(round)?;
        if !self.decision.may_be_reopened() {
            return Err(conflict(
                "This can no longer be reopened. It has to be asked again.",
            ));
        }
        self.reopen_approval()?;
        let approval = self.approval_mut()?;
        approval.approvers.clear();
        approval.editor = None;
        self.record(Transition::Reopened);
        Ok(())
    }

    /// Opens a new round under today's rules. Approvals given under other rules no longer count.
    fn reopen_approval(&mut self) -> Result<(), Refusal> {
        self.next_round(RoundEnd::Revoked, None)?;
        self.settings.raise(&mut self.decision.request);
        let gate_key = self.decision.request.gate_key(self.settings);
        let has_other_approvers =
            self.decision.could_answer != self.settings.audience(&self.decision);
        let approval = self.approval_mut()?;
        if has_other_approvers || approval.gate_key != gate_key {
            approval.approvers.clear();
        }
        approval.gate_key = gate_key;

        // A backup's approval may still count, so the backups stay among those who may approve.
        let old_timer = self.decision.timer.clone();
        self.set_timer(None);
        if old_timer.is_escalated() {
            self.decision.timer.reminders_sent = old_timer.reminders_sent;
            self.note_who_may_answer();
        }
        self.decision.timer.start(self.settings, self.now);
        Ok(())
    }
}
