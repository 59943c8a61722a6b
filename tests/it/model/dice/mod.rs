//! Picks the next step.

mod moves;
mod requests;
mod steps;

use std::collections::VecDeque;

use rand::{
    RngExt, SeedableRng,
    rngs::StdRng,
    seq::{IndexedRandom, SliceRandom},
};

use self::{
    moves::{EPISODES, Move},
    requests::{APPROVAL_RULES, CHOICE_RULES, OPTIONS, RUNS, pick},
};
use super::{
    game::Scene,
    step::{Press, Step},
    team::{Author, BACKUP, People, STRANGER, Team, Token},
};
use crate::support::{
    json::{items, text},
    *,
};

const HOUR: u64 = 3_600;
const PAST_EVERY_REMINDER: u64 = 37 * HOUR;
/// The first is past a short deadline, and the second past the reminders of a day's deadline.
const WAITS: [u64; 3] = [600, 19 * HOUR, PAST_EVERY_REMINDER];
/// How likely a step is to act on each of the three latest that fit, the newest first.
const RECENT_DECISIONS: [u32; 3] = [5, 4, 1];
const RECENT_CARDS: [u32; 3] = [7, 2, 1];

pub struct Dice {
    random: StdRng,
    /// The episodes still to come. Each is played once before any is repeated.
    deck: Vec<&'static [Move]>,
    /// What is left of the present episode, and the run in which it plays.
    episode: VecDeque<Move>,
    run: &'static str,
    people: People,
    last_choice: Option<Value>,
    last_approval: Option<Value>,
    /// Cards as they once were, which a slow client may still show.
    old_cards: Vec<Shown>,
}

fn is_open_choice(decision: &Value) -> bool {
    decision["kind"] == "choice" && decision["state"] == "open"
}

fn is_answered_choice(decision: &Value) -> bool {
    decision["kind"] == "choice" && decision["state"] == "resolved"
}

fn id_of(decision: &Value) -> String {
    text(&decision["id"]).to_owned()
}

/// The id of the card's button for an action such as `2` or `approve`.
pub fn button_for(card: &Shown, action: &str) -> Option<String> {
    let ending = format!(":{action}");
    let mut ids = card.buttons.iter().map(|(_, id)| id);
    ids.find(|id| id.starts_with("D-") && id.ends_with(&ending))
        .cloned()
}

impl Dice {
    pub fn new(seed: u64, people: People) -> Self {
        Self {
            random: StdRng::seed_from_u64(seed),
            deck: Vec::new(),
            episode: VecDeque::new(),
            run: RUNS[0],
            people,
            last_choice: None,
            last_approval: None,
            old_cards: Vec::new(),
        }
    }

    pub fn next_step(&mut self, scene: &Scene, team: &Team) -> Step {
        if let Some(card) = scene.cards.choose(&mut self.random) {
            self.old_cards.push(card.clone());
        }
        loop {
            let chosen = self.next_move();
            if let Some(step) = self.step_for(chosen, scene, team) {
                return step;
            }
        }
    }

    fn next_move(&mut self) -> Move {
        if self.random.random_ratio(1, 8) {
            let any_episode = self.pick(EPISODES);
            return self.pick(any_episode);
        }
        if self.deck.is_empty() {
            self.deck = EPISODES.to_vec();
            self.deck.shuffle(&mut self.random);
        }
        if self.episode.is_empty() {
            self.episode.extend(self.deck.pop().unwrap());
            self.run = self.pick(&RUNS);
        }
        self.episode.pop_front().unwrap()
    }

    /// None if the scene has nothing for the move to act on.
    fn step_for(&mut self, chosen: Move, scene: &Scene, team: &Team) -> Option<Step> {
        let random = &mut self.random;
        let run = self.run;
        Some(match chosen {
            Move::AskChoice => self.ask_choice(json!({})),
            Move::AskOwnerChoice => self.ask_choice(json!({"authority": "owner"})),
            Move::AskNearCopy => {
                let request = requests::near_copy(random, self.last_choice.as_ref()?, &self.people);
                self.ask(request)
            }
            Move::AskAsArchitecture => self.ask(with(
                self.last_choice.clone()?,
                json!({"category": "architecture"}),
            )),
            Move::AskBatch => self.ask_batch(),
            Move::AskApproval => self.ask_approval(),
            Move::JoinApproval => {
                let run = self.pick(&[Some(run), Some(RUNS[0]), Some(RUNS[1]), None]);
                self.ask(with(self.last_approval.clone()?, json!({"run": run})))
            }
            Move::Click => self.click(scene)?,
            Move::JustDecide => self.press(scene, "defaults", &[1, 1, 2, STRANGER])?,
            Move::Answer => self.answer(scene)?,
            Move::AnswerBatch => self.answer_batch(scene)?,
            Move::Overrule => self.overrule(scene)?,
            Move::Report => self.report(scene)?,
            Move::Revise => self.revise(scene)?,
            Move::Discuss => self.discuss(scene)?,
            Move::Cancel => self.cancel(scene)?,
            Move::Vote => self.vote(scene)?,
            Move::VoteAsBackup => self.press(scene, "approve", &[BACKUP])?,
            Move::Revoke => self.revoke(scene)?,
            Move::PickUp => self.pick_up(scene)?,
            Move::SetOwnRun => {
                let change = requests::run_change(random);
                Step::SetRun {
                    token: self.asker(),
                    run,
                    change,
                }
            }
            Move::SetOwnReplay => Step::SetRun {
                token: self.asker(),
                run,
                change: json!({"mode": "replay"}),
            },
            Move::SetTrustedRun => {
                let change = requests::trusted_run_change(random);
                self.set_trusted(change)
            }
            Move::LoadTrustedReplay => {
                let change = requests::replay(random);
                self.set_trusted(change)
            }
            Move::StopTrustedReplay => self.set_trusted(json!({"mode": "interactive"})),
            Move::CancelRun => Step::CancelRun {
                token: self.any_token(),
                run: self.pick(&[run, run, run, RUNS[0]]),
            },
            Move::ToggleChoiceRule => {
                Step::ChangeTeam(requests::with_rule_toggled(random, team, &CHOICE_RULES))
            }
            Move::ToggleApprovalRule => {
                Step::ChangeTeam(requests::with_rule_toggled(random, team, &APPROVAL_RULES))
            }
            Move::DropRules if team.rules.is_empty() => return None,
            Move::DropRules => Step::ChangeTeam(Team {
                rules: Vec::new(),
                ..team.clone()
            }),
            Move::RestoreBackup if team.backups.contains(&BACKUP) => return None,
            Move::ChangeBackups | Move::RestoreBackup => {
                Step::ChangeTeam(requests::with_other_backups(random, team))
            }
            Move::ChangeRosters => Step::ChangeTeam(requests::with_other_people(random, team)),
            Move::Wait => Step::Wait {
                seconds: self.pick(&WAITS),
            },
            Move::WaitForBackups => Step::Wait {
                seconds: PAST_EVERY_REMINDER,
            },
            Move::Restart => Step::Restart,
        })
    }

    fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        pick(&mut self.random, among)
    }

    fn asker(&mut self) -> Token {
        self.pick(&[Token::FirstAsker, Token::FirstAsker, Token::SecondAsker])
    }

    fn answerer(&mut self) -> Token {
        self.pick(&[Token::Answerer, Token::Admin])
    }

    fn any_token(&mut self) -> Token {
        if self.random.random_ratio(3, 4) {
            self.asker()
        } else {
            self.answerer()
        }
    }

    /// One of the latest decisions that fit.
    fn recent<'a>(&mut self, scene: &'a Scene, fits: fn(&Value) -> bool) -> Option<&'a Value> {
        let fitting = scene
            .decisions
            .iter()
            .rev()
            .filter(|decision| fits(decision));
        self.weighted(fitting, RECENT_DECISIONS)
    }

    /// One of the first few, each as likely as its weight says.
    fn weighted<T: Copy>(
        &mut self,
        among: impl Iterator<Item = T>,
        weights: [u32; 3],
    ) -> Option<T> {
        let weighted: Vec<(T, u32)> = among.zip(weights).collect();
        let chosen = weighted.choose_weighted(&mut self.random, |(_, weight)| *weight);
        Some(chosen.ok()?.0)
    }

    /// Mostly a choice that fits, and at times any choice, for the server to refuse.
    fn choice<'a>(&mut self, scene: &'a Scene, fits: fn(&Value) -> bool) -> Option<&'a Value> {
        if self.random.random_ratio(1, 10) {
            return self.recent(scene, |decision| decision["kind"] == "choice");
        }
        self.recent(scene, fits)
    }

    /// Mostly the present round, and at times the one before.
    fn round(&mut self, decision: &Value) -> u64 {
        let round = decision["round"].as_u64().unwrap();
        if self.random.random_ratio(1, 10) {
            round - 1
        } else {
            round
        }
    }

    /// One of the latest cards that has a button for the action or, at times, an old one.
    fn card(&mut self, scene: &Scene, action: &str) -> Option<Shown> {
        let has_button = |card: &&Shown| button_for(card, action).is_some();
        if self.random.random_ratio(1, 10) {
            let old: Vec<&Shown> = self.old_cards.iter().filter(has_button).collect();
            return old.choose(&mut self.random).copied().cloned();
        }
        self.weighted(scene.cards.iter().rev().filter(has_button), RECENT_CARDS)
            .cloned()
    }
}
