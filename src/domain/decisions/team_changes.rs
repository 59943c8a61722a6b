//! What a change of the team's settings does to an open decision.

use super::{Body, Transition, command::Draft};
use crate::domain::Settings;

impl Draft<'_> {
    pub fn adopt_settings(&mut self, old: &Settings) {
        if !self.decision.is_open() {
            return;
        }
        self.adopt_rules(old);
        if self.adopt_hook_deadline() {
            self.record(Transition::RulesChanged);
        }
        if old.channels != self.settings.channels || old.projects != self.settings.projects {
            self.record(Transition::Rerouted);
        }
    }

    fn adopt_rules(&mut self, old: &Settings) {
        let old_audience = old.audience(&self.decision);
        let old_request = self.decision.request.clone();

        self.settings.raise(&mut self.decision.request);
        self.note_who_may_answer();
        let decision = &mut self.decision;
        let needs_more_authority = decision.request.authority != old_request.authority;
        let has_other_audience = needs_more_authority || decision.could_answer != old_audience;
        if !has_other_audience && decision.request == old_request {
            return;
        }

        if let Body::Approval(approval) = &mut decision.body {
            approval.gate_key = decision.request.gate_key(self.settings);
            if has_other_audience {
                approval.approvers.clear();
            }
        }
        if needs_more_authority || decision.request.reversible != old_request.reversible {
            decision.timer.drop_inherited_deadline();
            self.refresh_share_key();
        }
        self.record(Transition::RulesChanged);
    }
}
