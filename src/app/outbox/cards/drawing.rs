//! Draws a decision's messages, and says whom each calls.

use super::{picture::FIRST_REMINDER, quiet::Quiet};
use crate::{
    app::{CardJob, Part},
    card::{self, Audience, Called, Card, thread},
    domain::{Decision, Owner, Platform, Principal, Settings, Timestamp},
};

/// For which team, on which platform and when a message is drawn.
pub(super) struct Drawing<'a> {
    pub settings: &'a Settings,
    pub platform: Platform,
    pub planner: Option<Principal>,
    pub quiet: Quiet,
    pub now: Timestamp,
}

/// The owners on the platform, since the others have a card of their own. If there are none, all of them.
pub(super) fn on_platform(mut owners: Vec<Owner>, platform: Platform) -> Vec<Owner> {
    let is_here = |owner: &Owner| {
        owner
            .principal()
            .is_none_or(|principal| principal.platform == platform)
    };
    if owners.iter().any(is_here) {
        owners.retain(is_here);
    }
    owners
}

impl Drawing<'_> {
    fn call(&self, owners: Vec<Owner>) -> Called {
        self.quiet.call(on_platform(owners, self.platform))
    }

    /// Those who are asked, and their stand-ins.
    fn asked(&self, decision: &Decision) -> Vec<Owner> {
        let mut asked = self.settings.asked(decision.request());
        for stand_in in self.settings.stand_ins(decision.request()) {
            if !asked.contains(&stand_in) {
                asked.push(stand_in);
            }
        }
        self.settings.still_needed(decision, asked)
    }

    fn backups(&self, decision: &Decision) -> Vec<Owner> {
        self.settings
            .still_needed(decision, self.settings.backups_for(decision))
    }

    /// A plan's question calls only whoever is planning, though the other owners may answer it too.
    fn call_to_card(&self, decision: &Decision) -> Called {
        let mut asked = self.asked(decision);
        if let Some(planner) = &self.planner
            && self.settings.absence_of(planner).is_none()
            && !decision.timer().is_escalated()
            && asked.iter().any(|owner| owner.may_include(planner))
        {
            let planner = Owner::Named(planner.clone());
            let has_others = asked.iter().any(|owner| *owner != planner);
            let mut called = self.quiet.call(vec![planner]);
            called.has_unnamed |= has_others;
            return called;
        }
        asked.extend(self.backups(decision));
        self.call(asked)
    }

    pub fn batch(&self, members: &[Decision]) -> Card {
        let members: Vec<Decision> = members
            .iter()
            .map(|member| member.as_shown_at(self.settings, self.now))
            .collect();
        let mut asked: Vec<Owner> = Vec::new();
        for member in members.iter().filter(|member| member.is_open()) {
            let mut owners = self.asked(member);
            owners.extend(self.settings.backups_for(member));
            for owner in owners {
                if !asked.contains(&owner) {
                    asked.push(owner);
                }
            }
        }
        card::batch::card(&members, &self.call(asked))
    }

    /// A decision's card, or a message in its thread. None if that is no longer worth posting.
    pub fn message(&self, job: &CardJob, stored: &Decision, audience: Audience) -> Option<Card> {
        // An open card names its deadline, which starts only once the card is posted.
        let decision = if stored.is_open() {
            &stored.as_shown_at(self.settings, self.now)
        } else {
            stored
        };
        let audience = Audience {
            asked: self.call_to_card(decision),
            headcount: self.settings.headcount(decision.approvers()),
            ..audience
        };
        let number = job.page as usize;
        let is_of_a_past_round = job.round != decision.round();
        match job.part {
            Part::Card => Some(card::decision(decision, &audience)),
            Part::Question | Part::Answer if is_of_a_past_round => None,
            Part::Question => Some(card::question(decision, &audience)),
            Part::Answer => Some(card::outcome(decision, &audience)),
            Part::Assignment => {
                thread::handed(decision, number, |person| self.quiet.spares(person))
            }
            Part::Verdict => Some(thread::verdict(decision)),
            Part::Remark => thread::remark(decision, number),
            Part::Round | Part::Reminder | Part::Snooze | Part::Lapsed
                if is_of_a_past_round || !decision.needs_an_answer() =>
            {
                None
            }
            Part::Round => Some(thread::new_round(
                decision,
                &self.call(self.asked(decision)),
            )),
            Part::Lapsed => Some(thread::lapsed(decision, &self.call(self.asked(decision)))),
            Part::Reminder if decision.is_run_finished() => None,
            Part::Reminder if number == FIRST_REMINDER => {
                let reminded = match decision.assignee() {
                    Some(assignee) => vec![Owner::Named(assignee.clone())],
                    None => self.asked(decision),
                };
                thread::reminder(decision, &self.call(reminded))
            }
            Part::Reminder => thread::escalation(decision, &self.call(self.backups(decision))),
            Part::Snooze => {
                let person = decision.snoozes().get(number)?.by.clone();
                Some(thread::snooze_ended(
                    decision,
                    &self.call(vec![Owner::Named(person)]),
                ))
            }
            Part::Chase | Part::HoldEnded => {
                let person = decision.discussion().last()?.by.parse().ok();
                let called = self.call(Vec::from_iter(person.map(Owner::Named)));
                thread::unanswered(decision, job.part == Part::HoldEnded, &called)
            }
            // A file is no card, and only bulletins have the other parts.
            Part::File
            | Part::Chart
            | Part::Turn
            | Part::Launch
            | Part::JobTaken
            | Part::JobEnded => None,
        }
    }
}
