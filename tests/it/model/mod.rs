//! Random interleavings of everything that can happen to decisions, judged after each step by an
//! oracle that keeps its own account of who saw what and who may do what.
//!
//! `dice` picks each `Step`, `game` performs it on a real server, and `oracle` judges the result.
//! A game does not stop at a violation, so that one run reports every kind. Each game's steps are
//! written to `target/tmp/model/`.

mod dice;
mod game;
mod oracle;
mod step;
mod team;

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Write,
    ops::Range,
    path::Path,
};

use dice::Dice;
use game::Game;
use oracle::{Fault, Oracle, Turn};

use crate::support::*;

const STEPS: usize = 100;
const EXAMPLES: usize = 3;
/// The games must get this far, or a server that refused everything would pass.
const MILESTONES: [&str; 15] = [
    "person",
    "memory",
    "express",
    "replay",
    "defaults",
    "deadline",
    "fallback",
    "an answer reached a sharer",
    "an overrule",
    "a batch was answered",
    "a quorum approved",
    "a backup approved",
    "an approval was revoked",
    "an approval was joined",
    "an approval was cancelled",
];

/// What a number of games came to.
#[derive(Default)]
struct Findings {
    violations: BTreeMap<Fault, Vec<String>>,
    milestones: BTreeSet<String>,
}

impl Findings {
    fn report(&self) -> String {
        let mut report = String::new();
        for (fault, cases) in &self.violations {
            writeln!(report, "\n{fault:?}, {} times:", cases.len()).unwrap();
            for case in cases.iter().take(EXAMPLES) {
                writeln!(report, "  {case}").unwrap();
            }
        }
        report
    }
}

async fn play(route: Route, seed: u64, findings: &mut Findings) {
    let name = format!("{route:?}-{seed}");
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("model");
    std::fs::create_dir_all(&folder).unwrap();
    let mut log = std::fs::File::create(folder.join(format!("{name}.log"))).unwrap();

    let mut game = Game::start(route).await;
    let mut dice = Dice::new(seed, game.people());
    let mut oracle = Oracle::new(game.people());
    let mut before = game.look().await;
    for number in 1..=STEPS {
        let step = dice.next_step(&before, oracle.team());
        write_line(&mut log, &format!("{number}. {step}"));
        let reply = game.perform(&step).await;
        let after = game.look().await;
        let turn = Turn {
            step: &step,
            reply: reply.as_ref(),
            before: &before,
            after: &after,
        };
        write_line(&mut log, &format!("    {}", turn.summary()));
        for (fault, explanation) in oracle.judge(&turn) {
            write_line(&mut log, &format!("    {fault:?}: {explanation}"));
            let case = format!("{name}, step {number}: {step}\n    {explanation}");
            findings.violations.entry(fault).or_default().push(case);
        }
        before = after;
    }
    findings.milestones.extend(oracle.milestones);
    game.finish().await;
}

fn write_line(log: &mut impl std::io::Write, line: &str) {
    writeln!(log, "{line}").unwrap();
}

async fn the_promises_hold(route: Route, seeds: Range<u64>) {
    let mut findings = Findings::default();
    for seed in seeds {
        play(route, seed, &mut findings).await;
    }
    let mut missed = MILESTONES.to_vec();
    missed.retain(|&milestone| !findings.milestones.contains(milestone));
    assert!(
        findings.violations.is_empty() && missed.is_empty(),
        "{}\nMilestones that no game reached: {missed:?}",
        findings.report()
    );
}

#[tokio::test]
async fn on_slack() {
    the_promises_hold(Route::SlackHttp, 0..8).await;
}

#[tokio::test]
async fn on_discord() {
    the_promises_hold(Route::DiscordGateway, 8..16).await;
}
