//! Nothing is lost, an `ask` token touches only what it asked, and the cards show the stored state.

use super::*;

/// What an asker cares about, in a line.
pub fn state_of(decision: &Value) -> String {
    let approvers: Vec<&str> = items(&decision["approvals"])
        .map(|approval| text(&approval["by"]))
        .collect();
    format!(
        "{} in round {}, by {}, {} authority, approvals {approvers:?}",
        verdict(decision),
        decision["round"],
        decision["resolution"]["by"].as_str().unwrap_or("nobody"),
        text(&decision["authority"])
    )
}

impl Oracle {
    pub(super) fn check_records(&mut self, turn: &Turn) {
        self.check_status(turn);
        self.check_nothing_is_lost(turn);
        self.check_others_are_untouched(turn);
        self.check_cards(turn);
    }

    fn check_status(&mut self, turn: &Turn) {
        let Some(reply) = turn.reply else {
            return;
        };
        let expected: &[u16] = match turn.step {
            // A replay run refuses what it cannot answer.
            Step::Ask { .. } | Step::AskBatch { .. } => &[200, 201, 422],
            Step::Call {
                token, id, action, ..
            } => {
                if self.may_call(*token, turn.before.decision(id).unwrap(), action) {
                    &[200, 409]
                } else {
                    &[200, 403, 409]
                }
            }
            Step::AnswerBatch { .. } => &[200, 403, 409],
            Step::SetRun { token, .. } if token.may_answer() => &[200],
            Step::SetRun { .. } => &[200, 403],
            Step::CancelRun { .. } => &[200, 403, 404],
            _ => &[200],
        };
        if !expected.contains(&reply.status) {
            let explanation = format!("got {} {}", reply.status, reply.body);
            self.report(Fault::UnexpectedStatus, "the call", explanation);
        }
    }

    /// Whether the token surely has the right. What it does without one shows in the other checks.
    fn may_call(&self, token: Token, decision: &Value, action: &str) -> bool {
        if matches!(action, "answer" | "overrule" | "discuss") {
            return token.may_answer() && self.team.authority(decision) != Authority::Policy;
        }
        token == Token::Admin
            || token == self.known[id_of(decision)].asker && !is_approval(decision)
    }

    fn check_nothing_is_lost(&mut self, turn: &Turn) {
        let mut promised: Vec<&Value> = turn.before.decisions.iter().collect();
        if let Some(reply) = turn.reply {
            if reply.body["state"].is_string() {
                promised.push(&reply.body);
            }
            promised.extend(items(&reply.body["decisions"]));
        }
        let ids: BTreeSet<&str> = promised.iter().map(|decision| id_of(decision)).collect();
        for decision in &turn.after.decisions {
            if !ids.contains(id_of(decision)) {
                let explanation = "is stored, though no reply named it".to_owned();
                self.report(Fault::RecordLost, id_of(decision), explanation);
            }
        }
        for decision in promised {
            let id = id_of(decision);
            let Some(stored) = turn.after.decision(id) else {
                self.report(Fault::RecordLost, id, "is gone".to_owned());
                continue;
            };
            for (round, resolution) in resolutions(decision) {
                if resolutions(stored).get(&round) != Some(&resolution) {
                    let explanation =
                        format!("round {round} had {resolution}, and is now in {stored}");
                    self.report(Fault::RecordLost, id, explanation);
                }
            }
        }
    }

    fn check_others_are_untouched(&mut self, turn: &Turn) {
        let Some(token) = turn.step.token() else {
            return;
        };
        // The clock runs while cards are drawn, so a deadline may pass in any step.
        let has_lapse = turn
            .after
            .decisions
            .iter()
            .any(|decision| turn.lapsed(decision));
        if token.may_answer() || has_lapse {
            return;
        }
        for decision in &turn.after.decisions {
            let Some(earlier) = turn.earlier(decision) else {
                continue;
            };
            let tokens = &self.known[id_of(decision)].tokens;
            if !tokens.contains(&token) && state_of(earlier) != state_of(decision) {
                let explanation = format!(
                    "only {tokens:?} asked this {}. It was {}, and is {}",
                    text(&decision["kind"]),
                    state_of(earlier),
                    state_of(decision)
                );
                self.report(Fault::ChangedOthersDecision, id_of(decision), explanation);
            }
        }
    }

    /// A card has buttons exactly while one of its decisions is open, and for the open round.
    fn check_cards(&mut self, turn: &Turn) {
        let mut by_holder = BTreeMap::new();
        for decision in turn
            .after
            .decisions
            .iter()
            .filter(|decision| decision["state"] == "open")
        {
            let holder = decision["shares"].as_str().unwrap_or(id_of(decision));
            let target = if decision["batch"].is_string() {
                format!("batch:{holder}")
            } else {
                format!("{}:{}", id_of(decision), decision["round"])
            };
            by_holder.entry(holder).or_insert(target);
        }
        let mut wanted: Vec<String> = by_holder.into_values().collect();
        let mut shown = Vec::new();
        for card in &turn.after.cards {
            let (_, button) = &card.buttons[0];
            // A settled card keeps the button that takes its answer back.
            if ![":revoke", ":reopen", ":overrule"]
                .iter()
                .any(|action| button.ends_with(action))
            {
                shown.push(button.split(':').take(2).collect::<Vec<_>>().join(":"));
            }
        }
        wanted.sort();
        shown.sort();
        if shown != wanted {
            let explanation =
                format!("have buttons for {shown:?}, but what is open calls for {wanted:?}");
            self.report(Fault::CardsOutOfDate, "the cards", explanation);
        }
    }
}
