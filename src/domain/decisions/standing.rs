//! Standing approvals: a person approves a command, and its later uses too.
//!
//! One is kept with the decision on whose card it was given, and is known by that decision's id.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Approver, Decision, Resolution, Source, Transition, Vote, command::Draft};
use crate::domain::{
    Coverage, Person, Principal, Refusal, Scope, Settings, Timestamp, requests::approval::APPROVE,
};

/// A run's name may be used again night after night, so its standing approval ends too.
const FOR_A_RUN: Duration = Duration::from_hours(24);
const MOST_HOURS: u32 = 7 * 24;
const MOST_PER_DECISION: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandingApproval {
    pub covers: Coverage,
    /// The decision's run, or its project.
    pub scope: Scope,
    pub by: Principal,
    pub by_name: Option<String>,
    /// The groups that the person was known to be in.
    pub groups: Vec<Principal>,
    pub at: Timestamp,
    pub until: Timestamp,
    pub revocation: Option<Revocation>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revocation {
    pub by: String,
    pub at: Timestamp,
}

impl StandingApproval {
    fn new(covers: Coverage, scope: Scope, by: &Person, at: Timestamp, lasts: Duration) -> Self {
        Self {
            covers,
            scope,
            by: by.id.clone(),
            by_name: by.display_name(),
            groups: by.groups.clone(),
            at,
            until: at + lasts,
            revocation: None,
        }
    }

    pub fn stands(&self, now: Timestamp) -> bool {
        self.revocation.is_none() && now < self.until
    }

    /// Whether it approves the `later` decision, having been given on `origin`.
    fn reaches(&self, origin: &Decision, later: &Decision, settings: &Settings) -> bool {
        let old = &origin.request;
        let new = &later.request;
        let (Some(old_use), Some(new_use)) = (&old.tool, &new.tool) else {
            return false;
        };
        let is_same_kind_of_use = old.question == new.question
            && old_use.name == new_use.name
            && old_use.folder == new_use.folder;
        let is_within = old.project == new.project
            && (self.scope == Scope::Project
                || (old.run == new.run && origin.asker == later.asker));
        let giver = Person {
            groups: self.groups.clone(),
            ..Person::bare(self.by.clone())
        };
        let command = new_use.command.as_deref();
        is_same_kind_of_use
            && is_within
            && command.is_some_and(|command| self.covers.includes(command))
            && later.may_be_approved_in_advance()
            && settings.permit(new, &giver).is_ok()
    }
}

impl Decision {
    pub fn standing_approvals(&self) -> &[StandingApproval] {
        self.as_approval()
            .map_or(&[], |approval| &approval.standing)
    }

    /// When the last of its standing approvals that are not revoked runs out.
    pub fn stands_until(&self) -> Option<Timestamp> {
        let all = self.standing_approvals().iter();
        let unrevoked = all.filter(|standing| standing.revocation.is_none());
        unrevoked.map(|standing| standing.until).max()
    }

    /// What "Allow for this run" would cover. None where that is not offered.
    pub fn offered_coverage(&self) -> Option<Coverage> {
        if !self.may_be_approved_in_advance() || self.request.run.is_none() {
            return None;
        }
        self.request.tool.as_ref()?.coverage()
    }

    /// A key or a subject makes it a gate for something particular, whatever its command. Of a
    /// command with a mask in it, nobody has seen the whole.
    fn may_be_approved_in_advance(&self) -> bool {
        let request = &self.request;
        request.needs_one_approval()
            && request.key.is_none()
            && request.subject.is_none()
            && request.seal.is_none()
            && request.attachments.is_empty()
    }
}

impl Draft<'_> {
    /// A backup may approve one use, but only those who are asked may approve later ones.
    fn giver(&self) -> Result<Person, Refusal> {
        let Some(person) = self.author.person() else {
            let why = "only a person in chat can give a standing approval";
            return Err(Refusal::Forbidden(why.to_owned()));
        };
        self.settings
            .permit(&self.settings.raised(&self.decision.request), person)?;
        Ok(person.clone())
    }

    pub fn allow_for_run(&mut self, round: Option<u32>) -> Result<(), Refusal> {
        self.require_open_to_author(round)?;
        let giver = self.giver()?;
        let Some(covers) = self.decision.offered_coverage() else {
            let why = "This can only be approved one use at a time. Press Approve.";
            return Err(Refusal::Conflict(why.to_owned()));
        };
        let standing = StandingApproval::new(covers, Scope::Run, &giver, self.now, FOR_A_RUN);
        self.approval_mut()?.standing.push(standing);
        self.vote(round, Vote::Approve)?;
        self.record(Transition::StandingGiven);
        Ok(())
    }

    /// Widens what was allowed for the run to its project.
    pub fn allow_for_project(&mut self, hours: u32) -> Result<(), Refusal> {
        let giver = self.giver()?;
        let given = self.decision.standing_approvals();
        let Some(earlier) = given.iter().rfind(|standing| standing.stands(self.now)) else {
            let why = "That standing approval has ended. Allow the command when it is next asked.";
            return Err(Refusal::Conflict(why.to_owned()));
        };
        if self.decision.request.project.is_none() {
            return Err(Refusal::invalid("project", "that decision names none"));
        }
        if !(1..=MOST_HOURS).contains(&hours) {
            return Err(Refusal::over_limit("hours", MOST_HOURS as usize));
        }
        if given.len() >= MOST_PER_DECISION {
            return Err(Refusal::over_limit("standing approvals", MOST_PER_DECISION));
        }
        let lasts = Duration::from_hours(hours.into());
        let covers = earlier.covers.clone();
        let standing = StandingApproval::new(covers, Scope::Project, &giver, self.now, lasts);
        // The new time takes the place of an earlier one, even if it is shorter.
        self.revoke_where(|earlier| earlier.scope == Scope::Project)?;
        self.approval_mut()?.standing.push(standing);
        self.record(Transition::StandingGiven);
        Ok(())
    }

    pub fn revoke_standing(&mut self) -> Result<(), Refusal> {
        let is_the_giver = self.author.person().is_some_and(|person| {
            let mut given = self.decision.standing_approvals().iter();
            given.any(|standing| standing.by == person.id)
        });
        if !is_the_giver {
            let why = "Only an owner may revoke a standing approval.";
            self.author.require_owner(self.settings, why)?;
        }
        if self.revoke_where(|_| true)? {
            self.record(Transition::StandingRevoked);
        }
        Ok(())
    }

    /// Returns whether any was revoked.
    pub fn revoke_where(
        &mut self,
        picks: impl Fn(&StandingApproval) -> bool,
    ) -> Result<bool, Refusal> {
        let revocation = Revocation {
            by: self.author.name(),
            at: self.now,
        };
        let mut has_revoked = false;
        for standing in &mut self.approval_mut()?.standing {
            if standing.stands(revocation.at) && picks(standing) {
                standing.revocation = Some(revocation.clone());
                has_revoked = true;
            }
        }
        Ok(has_revoked)
    }

    /// The standing approval, given on `origin`, that covers this decision.
    pub fn standing_from<'o>(&self, origin: &'o Decision) -> Option<&'o StandingApproval> {
        origin.standing_approvals().iter().find(|standing| {
            standing.stands(self.now) && standing.reaches(origin, &self.decision, self.settings)
        })
    }

    pub fn use_standing(&mut self, origin: &Decision) {
        // Someone who is editing it, or has asked about it, wants a look at this one.
        if !self.decision.needs_an_answer()
            || self.decision.editor().is_some()
            || self.decision.is_held()
        {
            return;
        }
        let Some(standing) = self.standing_from(origin) else {
            return;
        };
        let approve = self.decision.request.by_id(APPROVE);
        let by = standing.by.to_string();
        let resolution = Resolution {
            by_name: standing.by_name.clone(),
            recalled_from: Some(origin.id),
            ..Resolution::of(approve, Source::Standing, Some(&by), self.now)
        };
        if let Ok(approval) = self.approval_mut() {
            approval.approvers = vec![Approver {
                by: standing.by.clone(),
                by_name: standing.by_name.clone(),
                at: standing.at,
            }];
        }
        self.resolve(resolution, Transition::Resolved);
    }
}
