//! Decisions that take another's answer: those on its card, and those that recalled it.
//!
//! Sharing a card promises nothing by itself. Each follower checks that the author may settle it,
//! and that what the author saw covers it.

use super::{
    Body, Decision, Placement, Remark, Resolution, Source, Transition, Vote, command::Draft,
};
use crate::domain::{Memory, Refusal, Run};

/// The round under which a newcomer to a card lists the remarks of rounds that it had no part in.
const BEFORE_JOINING: u32 = 0;

impl Decision {
    /// By which a later request finds its card. None if the card is never shared.
    pub fn share_key(&self) -> Option<String> {
        match &self.body {
            Body::Choice(choice) => choice.share_key.clone(),
            Body::Approval(_) => self.request.share_key(),
        }
    }

    /// Whether other decisions may be on its card, batches aside.
    pub fn may_share_card(&self) -> bool {
        let has_key = match &self.body {
            Body::Choice(choice) => choice.share_key.is_some() || choice.has_joiners,
            Body::Approval(_) => self.request.is_for_a_projects_agents(),
        };
        has_key || matches!(self.placement, Placement::Shared { .. })
    }

    pub fn is_unseen(&self) -> bool {
        self.is_unseen
    }

    /// Whether it takes the card's answer only once the card has shown its lead-in. A joiner need
    /// not, as it takes no answer in the person's name.
    fn must_be_listed(&self) -> bool {
        self.request.depends_on_lead_in() && !self.is_joiner()
    }

    /// Whether someone who takes the other's ★ has thereby taken this one's.
    pub fn has_default_of(&self, shown: &Decision) -> bool {
        let number = |decision: &Decision| Some(decision.deadline_option()?.0);
        !self.is_joiner()
            && self.request.asks_the_same_as(&shown.request)
            && number(self) == number(shown)
    }

    /// Whether it has the answer that an overrule has just taken from the other.
    pub fn has_overruled_answer_of(&self, overruled: &Decision) -> bool {
        let old = overruled
            .past_rounds
            .last()
            .and_then(|past| past.resolution.as_ref());
        match (self.resolution(), old) {
            // Those that quote a precedent follow only that precedent.
            (Some(own), _) if own.source == Source::Precedent => false,
            (Some(_), _) if self.is_joiner() || overruled.is_joiner() => false,
            (Some(own), Some(old)) => own.answers().eq(old.answers()),
            _ => false,
        }
    }
}

impl Draft<'_> {
    pub fn can_join(&self, partner: &Decision) -> bool {
        let request = &self.decision.request;
        // With no chat, nothing would ever show a second lead-in.
        let can_be_shown = !request.depends_on_lead_in()
            || request.lead_in == partner.request.lead_in
            || self.has_chat();
        self.decision.may_share_card()
            && partner.may_share_card()
            && partner.is_open()
            && partner.editor().is_none()
            && can_be_shown
            && self.decision.reviewed_decisions() == partner.reviewed_decisions()
            && self.decision.has_default_of(partner)
            && request.fits_card_of(&partner.request)
    }

    fn has_chat(&self) -> bool {
        !self
            .settings
            .destinations(&self.decision.request)
            .is_empty()
    }

    /// Puts it on the card of an open decision, with all that has happened on that card.
    pub fn join_card_of(&mut self, partner: &Decision) {
        self.decision.is_unseen = self.decision.must_be_listed() && self.has_chat();
        let decision = &mut self.decision;
        decision.discussion.clear();
        decision.placement = Placement::Shared {
            holder: partner.card_holder(),
        };
        if let Body::Choice(choice) = &mut decision.body {
            choice.assignments = partner.assignments().to_vec();
        }
        // The thread's remarks must have the same numbers for all who share it.
        for remark in &partner.discussion {
            let round = if remark.round == partner.round {
                decision.round
            } else {
                BEFORE_JOINING
            };
            decision.discussion.push(Remark {
                round,
                ..remark.clone()
            });
        }
        if decision.is_held() {
            decision.timer.hold(self.now);
        } else if partner.timer.shown_at.is_some() && !decision.is_unseen {
            decision.timer.start(self.settings, self.now);
        }
        self.note_who_may_answer();
    }

    pub fn list(&mut self) {
        if self.decision.is_open() && self.decision.is_unseen {
            self.decision.is_unseen = false;
            if self.decision.timer.shown_at.is_none() {
                self.decision.timer.start(self.settings, self.now);
            }
            self.record(Transition::Listed);
        }
    }

    pub fn unlist(&mut self) {
        let has_joined = self.decision.shares().is_some() && self.decision.must_be_listed();
        if self.decision.is_open() && has_joined && !self.decision.is_unseen {
            self.decision.is_unseen = true;
            self.record(Transition::Listed);
        }
    }

    /// Has later requests find the card by what it shows now.
    pub fn refresh_share_key(&mut self) {
        // The key is never removed, since `may_share_card` goes by it.
        if self.decision.batch().is_none()
            && let Some(key) = self.decision.request.share_key()
            && let Body::Choice(choice) = &mut self.decision.body
            && choice.plan.is_none()
            && choice.joined.is_none()
        {
            choice.share_key = Some(key);
        }
    }

    pub fn check_sharing(&mut self, shown: &Decision) {
        if self.decision.is_joiner() {
            return self.check_joined(shown);
        }
        let own = self.settings.raised(&self.decision.request);
        if !own.fits_card_of(&self.settings.raised(&shown.request)) {
            self.leave_card(None);
        }
    }

    /// Takes it to the card of another that has just left, if it fits there, or else to its own.
    ///
    /// The holder of a card stays on it, and the card shows it for as long as it is open.
    pub fn leave_card(&mut self, moved: Option<&Decision>) {
        if !self.decision.is_open() || !matches!(self.decision.placement, Placement::Shared { .. })
        {
            return;
        }
        self.decision.placement = Placement::Own;
        self.decision.is_unseen = false;
        let id = self.decision.id;
        self.decision.tap.take_if(|tap| tap.on != id);
        if let Body::Choice(choice) = &mut self.decision.body {
            choice.has_left_a_card = true;
            choice.joined = None;
        }
        self.refresh_share_key();
        if !self.decision.holds_its_deadline() {
            self.decision.timer.wait_for_new_card();
            self.start_clock_if_no_card();
        }
        match moved {
            Some(moved) if self.can_join(moved) => {
                self.join_card_of(moved);
                self.record(Transition::MovedToOtherCard);
            }
            _ => self.record(Transition::MovedToOwnCard),
        }
    }

    pub fn follow(
        &mut self,
        leader: &Decision,
        transition: Transition,
        run: Option<&Run>,
        moved: Option<&Decision>,
    ) -> Result<(), Refusal> {
        self.events.mark_as_followers();
        match transition {
            Transition::Resolved => self.follow_answer(leader, moved),
            // The question that it took for its own is no longer the one on the card.
            Transition::Revised if self.decision.is_joiner() => self.leave_card(None),
            Transition::Revoked => self.vote(None, Vote::Revoke)?,
            Transition::Reopened => self.reopen(Some(self.decision.round))?,
            Transition::Tapped => self.follow_tap(leader),
            Transition::Undone => self.follow_undo(leader),
            Transition::StandingRevoked => self.revoke_standing()?,
            Transition::Overruled => self.follow_overrule(leader, run)?,
            // A person's question goes to all who share the card, and a reply from any answers it.
            Transition::Discussed | Transition::Replied => {
                if let Some(remark) = leader.discussion.last() {
                    self.add_remark(remark.clone())?;
                }
            }
            Transition::Assigned => {
                self.author
                    .may_assign(self.settings, &self.decision.request)?;
                if let Some(assignment) = leader.assignments().last() {
                    self.add_assignment(assignment.clone())?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn follow_answer(&mut self, leader: &Decision, moved: Option<&Decision>) {
        let is_a_persons = leader
            .resolution()
            .is_some_and(|given| given.source == Source::Person);
        // An answer to a joiner's own question is for that joiner alone.
        if !is_a_persons || !self.decision.is_open() || leader.is_joiner() {
            return;
        }
        // Someone had answered this one by itself before.
        if self.decision.tap().is_some_and(|tap| tap.on != leader.id) {
            return;
        }
        if self.decision.is_joiner() {
            return self.follow_precedent(leader);
        }
        let Some(resolution) = self.shared_answer(leader) else {
            self.leave_card(moved);
            return;
        };
        let may_stand = self.decision.offered_coverage().is_some();
        if let Body::Approval(approval) = &mut self.decision.body {
            approval.approvers = leader.approvers().to_vec();
            if may_stand {
                let given = leader.standing_approvals().iter();
                approval
                    .standing
                    .extend(given.filter(|standing| standing.stands(self.now)).cloned());
            }
        }
        self.resolve(resolution, Transition::Resolved);
    }

    fn follow_overrule(&mut self, leader: &Decision, run: Option<&Run>) -> Result<(), Refusal> {
        let Some(old) = self.decision.resolution() else {
            return Ok(());
        };
        let new = match old.recalled_from {
            // Whatever the rules say by now, its agent acts on the old answer, and must hear of the new.
            Some(named) if old.source == Source::Precedent => leader.quoted(named),
            Some(_) => self.recalled_answer(leader, run),
            None => self.shared_answer(leader),
        };
        match new {
            Some(resolution) => self.replace_answer(resolution),
            None => Ok(()),
        }
    }

    /// The leader's answer, if the author could have given it to this decision.
    pub fn shared_answer(&self, leader: &Decision) -> Option<Resolution> {
        if self.decision.is_unseen || self.require_permission().is_err() {
            return None;
        }
        let own = self.settings.raised(&self.decision.request);
        if !own.asks_the_same_as(&leader.request) {
            return None;
        }
        leader.resolution().cloned()
    }

    /// The leader's answer as memory would give it to this decision today.
    fn recalled_answer(&self, leader: &Decision, run: Option<&Run>) -> Option<Resolution> {
        if self.require_permission().is_err() {
            return None;
        }
        let own = self.settings.raised(&self.decision.request);
        let run = run.map(|run| run.for_decision(&self.decision));
        Memory::of(leader, self.author)?
            .recall(&own, run, self.settings)
            .ok()
    }
}
