//! Random requests and settings. Most requests are a near copy of the one before, since it is
//! between those that an answer can go astray.

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};

use crate::{
    model::team::{BACKUP, People, Rule, Team},
    support::*,
};

pub const OPTIONS: [&str; 2] = ["postgresql", "sqlite"];
/// Too short for a reminder, so that such a deadline never lets the backups in.
const SHORT_DEADLINE: &str = "9m";
pub const RUNS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];
const KEYS: u32 = 12;

pub fn pick<T: Clone>(random: &mut StdRng, among: &[T]) -> T {
    among.choose(random).unwrap().clone()
}

pub fn new_choice(random: &mut StdRng, run: &str) -> Value {
    let topic = random.random_range(0..KEYS);
    let mut request = database_with(json!({
        "question": format!("Which database for service {topic}?"),
        "run": run,
        "authority": pick(random, &["delegable", "delegable", "delegable", "owner"]),
    }));
    if random.random_ratio(3, 4) {
        request["key"] = json!(format!("k{topic}"));
        request["scope"] = json!(pick(
            random,
            &["run", "run", "run", "run", "team", "team", "none"]
        ));
    }
    if random.random_ratio(1, 5) {
        request["deadline"] = json!(SHORT_DEADLINE);
    }
    request
}

/// The request with one thing changed, or none.
pub fn near_copy(random: &mut StdRng, request: &Value, people: &People) -> Value {
    let command = pick(random, &["install jq", "install docker"]);
    let commands = json!({"options": [
        {"label": "PostgreSQL", "command": format!("{command} for postgres")},
        {"label": "SQLite", "command": format!("{command} for sqlite")},
    ]});
    let context = json!({"context": pick(random, &["For staging", "For production"])});
    let changes = [
        commands.clone(),
        commands,
        context.clone(),
        context,
        json!({"category": "architecture"}),
        json!({"question": "Which database for payroll?"}),
        json!({"authority": "owner"}),
        json!({"owners": [people.id(2)]}),
        json!({"run": RUNS[0]}),
        json!({}),
    ];
    with(request.clone(), pick(random, &changes))
}

pub fn new_approval(random: &mut StdRng, run: &str, people: &People) -> Value {
    let mut request = json!({
        "kind": "approval", "question": "Deploy?", "run": run,
        "key": pick(random, &["deploy", "publish", "migrate"]),
        "subject": pick(random, &["v1", "v2", "v3"]),
        "quorum": pick(random, &[1, 2, 2]),
    });
    if random.random_ratio(1, 6) {
        request["exclude_requester"] = json!(people.id(2));
    }
    request
}

/// One option for every key.
fn preferences(random: &mut StdRng) -> Value {
    let option = pick(random, &OPTIONS);
    (0..KEYS)
        .map(|topic| (format!("k{topic}"), option))
        .collect()
}

pub fn replay(random: &mut StdRng) -> Value {
    json!({"mode": "replay", "preferences": preferences(random)})
}

/// A change to a run that any token may make.
pub fn run_change(random: &mut StdRng) -> Value {
    let changes = [
        replay(random),
        json!({"mode": "express"}),
        json!({"mode": pick(random, &["express", "replay", "interactive"])}),
        json!({"deadline": SHORT_DEADLINE}),
    ];
    pick(random, &changes)
}

pub fn trusted_run_change(random: &mut StdRng) -> Value {
    let changes = [
        run_change(random),
        replay(random),
        json!({"preferences": preferences(random)}),
        json!({"mode": "interactive", "preferences": preferences(random)}),
        json!({"just_decide": random.random_ratio(2, 3)}),
    ];
    pick(random, &changes)
}

const fn rule(
    field: &'static str,
    value: &'static str,
    authority: &'static str,
    quorum: u64,
) -> Rule {
    Rule {
        field,
        value,
        authority,
        quorum,
    }
}

pub const CHOICE_RULES: [Rule; 3] = [
    rule("category", "architecture", "policy", 1),
    rule("category", "architecture", "policy", 1),
    rule("category", "architecture", "owner", 1),
];
pub const APPROVAL_RULES: [Rule; 2] = [
    rule("key", "deploy", "owner", 2),
    rule("key", "deploy", "policy", 1),
];

/// Adds one of the rules or, if the team has a rule on that subject, removes it.
pub fn with_rule_toggled(random: &mut StdRng, team: &Team, among: &[Rule]) -> Team {
    let rule = pick(random, among);
    let mut changed = team.clone();
    changed.rules.retain(|other| other.value != rule.value);
    if changed.rules.len() == team.rules.len() {
        changed.rules.push(rule);
    }
    changed
}

pub fn with_other_backups(random: &mut StdRng, team: &Team) -> Team {
    let mut changed = team.clone();
    changed.backups = if team.backups.contains(&BACKUP) {
        pick(random, &[vec![], vec![4], vec![4, BACKUP]])
    } else {
        vec![BACKUP]
    };
    changed
}

pub fn with_other_people(random: &mut StdRng, team: &Team) -> Team {
    let mut changed = team.clone();
    if random.random_ratio(2, 3) {
        changed.owners = pick(random, &[vec![1, 2], vec![1, 2, 3], vec![2, 3]]);
    } else {
        changed.policy = pick(random, &[vec![5], vec![1, 5], vec![4]]);
    }
    changed
}
