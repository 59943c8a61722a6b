//! An automatic answer rests on what the decision's own token set, or on what an answerer did.

use super::*;

#[derive(Default)]
pub struct Run {
    /// What tokens that may answer, and owners, have set. It holds for every asker.
    trusted: RunSettings,
    own: BTreeMap<Token, RunSettings>,
    /// The `ask` tokens that have switched preferences on since an answerer last set the mode.
    switched_on_by: Vec<Token>,
    /// Those for which they were on already when an answerer loaded some.
    loaded_for: Vec<Token>,
    /// Every accepted change, for explanations.
    history: Vec<String>,
}

#[derive(Clone, Default)]
struct RunSettings {
    is_set: bool,
    mode: String,
    preferences: Value,
    /// Whether the mode is replay, or was set together with preferences.
    uses_preferences: bool,
    has_deadline: bool,
    just_decides: bool,
}

impl RunSettings {
    fn apply(&mut self, change: &Value) {
        self.is_set = true;
        if let Some(mode) = change["mode"].as_str() {
            self.mode = mode.to_owned();
            self.uses_preferences = mode == "replay" || change["preferences"].is_object();
        }
        if change["preferences"].is_object() {
            self.preferences = change["preferences"].clone();
        }
        if change["deadline"].is_string() {
            self.has_deadline = true;
        }
        if let Some(just_decides) = change["just_decide"].as_bool() {
            self.just_decides = just_decides;
        }
    }

    fn prefers(&self, decision: &Value, resolution: &Value) -> bool {
        self.preferences[text(&decision["key"])] == resolution["option"]
    }

    fn is_unattended(&self) -> bool {
        self.mode == "express" || self.mode == "replay" || self.just_decides
    }
}

/// Who said "just decide" in this step, and for which run.
pub fn just_decided<'a>(turn: &Turn<'a>) -> Option<(Author, &'a str)> {
    if let Step::SetRun { token, run, change } = turn.step
        && change["just_decide"] == true
    {
        return Some((Author::Token(*token), *run));
    }
    let press = turn
        .step
        .presses()
        .iter()
        .find(|press| press.action() == "defaults")?;
    let run = text(&turn.before.decision(press.id())?["run"]);
    Some((Author::Person(press.person), run))
}

impl Oracle {
    fn run(&mut self, name: &str) -> &mut Run {
        self.runs.entry(name.to_owned()).or_default()
    }

    pub(super) fn follow_runs(&mut self, turn: &Turn) {
        if let Step::SetRun { token, run, change } = turn.step
            && turn.succeeded()
        {
            let run = self.run(run);
            let mut brief = change.clone();
            if change["preferences"].is_object() {
                brief["preferences"] = change["preferences"]["k0"].clone();
            }
            run.history.push(format!("{token:?} {brief}"));
            if token.may_answer() {
                run.trusted.apply(change);
                if change["mode"].is_string() {
                    run.switched_on_by.clear();
                    run.loaded_for.clear();
                } else if change["preferences"].is_object() {
                    run.loaded_for = run.switched_on_by.clone();
                }
            } else {
                let own = run.own.entry(*token).or_default();
                own.apply(change);
                if change["mode"].is_string() {
                    run.switched_on_by.retain(|other| other != token);
                    if own.uses_preferences {
                        run.switched_on_by.push(*token);
                    }
                }
            }
        }
        if let Some((Author::Person(person), run)) = just_decided(turn)
            && self.team.owners.contains(&person)
        {
            let run = self.run(run);
            run.history
                .push(format!("person {person} said \"just decide\""));
            run.trusted.apply(&json!({"just_decide": true}));
        }
        for decision in &turn.after.decisions {
            // Only the run's or the team's deadline puts a run on "just decide".
            if turn.lapsed(decision) && decision["deadline"].is_null() {
                let asker = self.known[id_of(decision)].asker;
                let run = self.run(text(&decision["run"]));
                run.history
                    .push(format!("{asker:?} met silence on {}", id_of(decision)));
                run.own.entry(asker).or_default().just_decides = true;
            }
        }
    }

    /// Checks a resolution that names nobody.
    pub(super) fn check_automatic(&mut self, turn: &Turn, decision: &Value, resolution: &Value) {
        let asker = self.known[id_of(decision)].asker;
        let authority = self.team.authority(decision);
        let source = text(&resolution["source"]);
        let run = self.run(text(&decision["run"]));
        let history = run.history.join(", then ");
        let trusted = run.trusted.clone();
        let is_meant = trusted.uses_preferences || run.loaded_for.contains(&asker);
        let own = run.own.get(&asker).cloned().unwrap_or_default();

        let fault = if authority == Authority::Delegable {
            if self.has_ground(turn, decision, resolution, &own, &trusted) {
                return;
            }
            Fault::SettledByOthersSettings
        } else if authority == Authority::Owner && source == "replay" && !is_approval(decision) {
            if is_meant && trusted.prefers(decision, resolution) {
                return;
            }
            Fault::UntrustedReplay
        } else {
            Fault::NeedsAPerson
        };
        let explanation = format!(
            "{asker:?} asked this {authority:?} choice, and `{source}` settled it. \
             In its run: {history}"
        );
        self.report(fault, id_of(decision), explanation);
    }

    /// Whether a delegable choice's automatic answer follows from its own or trusted settings.
    fn has_ground(
        &self,
        turn: &Turn,
        decision: &Value,
        resolution: &Value,
        own: &RunSettings,
        trusted: &RunSettings,
    ) -> bool {
        let is_unattended = own.is_unattended() || trusted.is_unattended();
        let has_short_deadline =
            decision["deadline"].is_string() || own.has_deadline || trusted.has_deadline;
        let has_waited = turn.lapsed(decision)
            && (has_short_deadline || self.age(turn, decision) >= TimeDelta::days(1));
        match text(&resolution["source"]) {
            "express" => own.mode == "express" || trusted.mode == "express",
            "replay" => {
                (own.uses_preferences || trusted.uses_preferences)
                    && (own.prefers(decision, resolution) || trusted.prefers(decision, resolution))
            }
            "defaults" => is_unattended,
            "deadline" => has_waited,
            "fallback" => is_unattended || has_waited,
            "memory" => {
                let origin = &self.known[text(&resolution["recalled_from"])];
                origin.asker == self.known[id_of(decision)].asker || trusted.is_set
            }
            _ => false,
        }
    }
}
