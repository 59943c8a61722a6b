use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::read;
use crate::domain::Request;

/// Each decision as `question: label, ★label`.
fn cards(prompt: &str) -> String {
    match read(prompt) {
        Ok(requests) => requests.iter().map(card).collect::<Vec<_>>().join(" | "),
        Err(problem) => problem.to_string(),
    }
}

fn card(request: &Request) -> String {
    let starred = request.recommendation.as_ref().map(|advice| &advice.option);
    let mut labels = Vec::new();
    for option in &request.options {
        let star = if starred == Some(&option.id) {
            "★"
        } else {
            ""
        };
        labels.push(format!("{star}{}", option.label));
    }
    format!("{}: {}", request.question, labels.join(", "))
}

#[test]
fn prompts_are_read_as_agents_print_them() {
    for (prompt, expected) in [
        (
            "Decision needed: Cache\n\nWe have none.\n\n1. Redis — fast, but it\n   needs a server.\n2. None\n★ Recommended: Option 2 — it is\n  early.\n\n3. Custom response / discuss further",
            "Cache: Redis, ★None",
        ),
        (
            "Architect: Decision needed — Cache\n**A.** Redis (Recommended)\n**B.** Disk\n**C.** Other — specify",
            "Cache: ★Redis, Disk",
        ),
        (
            "> ## Which cache?\n> Option 1: Redis\n> Option 2 (Recommended): Disk\n> Option 3: Something else",
            "Which cache?: Redis, ★Disk",
        ),
        (
            "[planner] Which cache?\n[planner] 1) Redis\n[planner] 2) Disk (not recommended)",
            "Which cache?: Redis, Disk",
        ),
        (
            "Which cache?\n- ★ Recommended: Redis — fast\n- Disk — simple",
            "Which cache?: ★Redis, Disk",
        ),
        (
            "Which cache?\n- Redis\n- Disk\n★ Recommended: Disk, as it is simple",
            "Which cache?: Redis, ★Disk",
        ),
        (
            "🧰 CACHE\n1. Redis\n2. Disk\nWhich option? (1/★2)",
            "CACHE: Redis, ★Disk",
        ),
        (
            "🧰 CACHE\n1. Redis\n2. Disk\nWhich option? (★ = recommended)",
            "CACHE: Redis, Disk",
        ),
        (
            "Which cache?\n1. Redis\n2. Disk\n\nRecommendation: Redis is too heavy here.",
            "Which cache?: Redis, Disk",
        ),
        (
            "Which cache?\n1. Redis\n   ★ Recommended\n2. Disk",
            "Which cache?: ★Redis, Disk",
        ),
        (
            "I found:\n1. Slow reads\n2. No index\n\nWhich fix?\n1. Add one\n2. ★ Cache\n   a. in memory\n   b. on disk",
            "Which fix?: Add one, ★Cache",
        ),
        (
            "Two ways are open.\n1. Redis (hosted)\n2. Redis (ours)\nWhich Redis do we run?",
            "Which Redis do we run?: Redis (hosted), Redis (ours)",
        ),
        (
            "Which cache?\n1. Redis\n2. Disk\n\nRecommendation: Option 1 is too heavy, so go with Option 2.",
            "Which cache?: Redis, Disk",
        ),
        (
            "Which cache?\n1. Redis\n2. Disk\n   ★ Recommended: keep it fast",
            "Which cache?: Redis, Disk",
        ),
        (
            "Which cache?\n1. Redis — its (recommended) mode is slow\n2. Disk",
            "Which cache?: Redis, Disk",
        ),
        (
            "Which login?\n1. Hosted\n2. Custom — build our own\n3. None of the above — tell me",
            "Which login?: Hosted, Custom",
        ),
        (
            "Which way?\n1. Script\n```sh\n# 2. optional\n```\n2. By hand",
            "Which way?: Script, By hand",
        ),
        (
            "Certificates?\n1. Custom certificates — mine\n2. Other providers",
            "Certificates?: Custom certificates, Other providers",
        ),
        (
            "The plan:\n1. Stop it\n2. Migrate\nShall I go on? (yes/no)",
            "Shall I go on?: Yes, No",
        ),
        (
            "SET-UP\n\n🧰 CACHE\n 1. Redis\n 2. Disk\n\n🗃 STORE: SQLite, as before\n\n📮 MAIL\n 1. SMTP\n 2. ★ None\n\nWhich options? (1, 2)",
            "CACHE: Redis, Disk | MAIL: SMTP, ★None",
        ),
        (
            "Decision needed: Cache\nWhy.\n1. Redis\n2. Disk\n3. Other\n\nDecision needed: Mail\nWhy.\n1. SMTP\n2. None\n3. Other",
            "Cache: Redis, Disk | Mail: SMTP, None",
        ),
    ] {
        assert_eq!(cards(prompt), expected, "{prompt}");
    }
}

#[test]
fn what_is_no_choice_or_has_two_readings_is_refused_at_its_line() {
    for (prompt, line, reason) in [
        ("", 1, "no list"),
        ("Done.\nAll tests pass.", 2, "no list"),
        ("I did this:\n1. Built it\n2. Tested it", 2, "nothing marks"),
        (
            "Tell me:\n1. Users: ____\n2. Size: ____\nWhich option?",
            2,
            "a form",
        ),
        (
            "Decision needed\n1. Which store?\n2. Which region?",
            2,
            "separate questions",
        ),
        ("Which?\n1. ★ Redis\n2. ★ Disk", 3, "line 2 another"),
        (
            "Which?\n1. ★ Redis\n2. Disk\n★ Recommended: Option 2",
            4,
            "line 2 another",
        ),
        (
            "Which?\n1. Redis\n2. Disk\n★ Recommended: Option 5",
            4,
            "not listed",
        ),
        (
            "Which?\n1. Redis\n2. Disk\nRecommended: Option 1 or 2",
            4,
            "two options",
        ),
        (
            "Which?\n1. Redis\n2. Disk\nRecommended: Option 1 — Disk",
            4,
            "different options",
        ),
        (
            "I will:\n1. Back up\n2. Drop the tables\nWhich environment should I use?",
            2,
            "nothing marks",
        ),
        (
            "Should I follow this plan?\n1. Back up\n2. Migrate",
            2,
            "nothing marks",
        ),
        (
            "Which?\n1. Redis\n2. Disk\nRecommended: Redis, only if it is hosted; otherwise Disk",
            4,
            "on a condition",
        ),
        (
            "Which?\n1. Store\n   a. X\n   b. Y\n2. Cache\n   a. Z\n   b. W",
            2,
            "list of its own",
        ),
        ("Which?\n1. Redis\n3. Disk", 3, "2 is due"),
        ("Which?\n1. Redis", 2, "two entries"),
        (
            "Options:\n1. Redis\n2. Disk\nMore options:\n1. SMTP\n2. None",
            2,
            "could each be",
        ),
    ] {
        let problem = read(prompt).expect_err(prompt);
        assert!(
            problem.line == line && problem.reason.contains(reason),
            "{prompt}\n{problem}"
        );
    }
}

#[test]
fn details_go_to_their_option() {
    let prompt = "📋 TICKETS — Where?\n\nWe made 9.\n\nAvailable options:\n 1. Jira — by API [STATUS: requires credentials]\n    ✅ Known\n    ⚠️ Costs\n       money\n \
                  2. gh\n    [STATUS: not installed]\n 3. Files (always works)\n    📁 a.json + b.md\n    [STATUS: available ✓ / not available]\n\nWhich option? (1-3)";
    let expected = serde_json::json!([
        {"id": "jira", "label": "Jira", "description": "by API", "pros": ["Known"], "cons": ["Costs money"], "status": "needs_credentials"},
        {"id": "gh", "label": "gh", "status": "unavailable"},
        {"id": "files", "label": "Files", "description": "always works", "status": "available", "files": ["a.json", "b.md"], "fallback": true},
    ]);
    let request = read(prompt).unwrap().remove(0);
    assert_eq!(
        (
            serde_json::to_value(request.options).unwrap(),
            request.context.as_deref()
        ),
        (expected, Some("We made 9."))
    );
}

const PIECES: [&str; 24] = [
    "1. ",
    "2. ",
    "3. ",
    "A. ",
    "b) ",
    "- ",
    "★ ",
    "Recommended: ",
    "Option 2",
    " — ",
    "Redis",
    "É",
    "?",
    "\n",
    "\n\n",
    "   ",
    "(",
    ")",
    "Which option",
    "Decision needed: ",
    "[STATUS: ",
    "Other",
    "**",
    "│",
];

/// One of the ways in which agents print a choice. Each number picks a variant in `print`.
#[derive(Debug)]
struct Style {
    marker: usize,
    starring: usize,
    closing: usize,
    wrapper: usize,
    has_custom: bool,
    is_described: bool,
}

impl Style {
    fn mark(&self, index: usize) -> String {
        let number = index + 1;
        match self.marker {
            0 => format!("{number}."),
            1 => format!("  {number})"),
            2 => format!("Option {number}:"),
            _ => format!("**{}.**", char::from(b'A' + index as u8)),
        }
    }

    fn wrap(&self, line: &str) -> String {
        match self.wrapper {
            0 => format!("{line}\n"),
            1 => format!("{line}\r\n"),
            2 => format!("> {line}\n"),
            _ => format!("│ {line:60} │\n"),
        }
    }

    fn print(&self, labels: &[String], star: Option<usize>) -> String {
        let mut lines = vec!["Decision needed: Which store?".to_owned(), String::new()];
        for (index, label) in labels.iter().enumerate() {
            let mut entry = match (star == Some(index), self.starring) {
                (true, 0) => format!("★ {label}"),
                (true, 1) => format!("{label} (Recommended)"),
                _ => label.clone(),
            };
            if self.is_described {
                entry += " — a way to\n       do it\n       ✅ Good";
            }
            lines.push(format!("{} {entry}", self.mark(index)));
        }
        if self.starring == 2
            && let Some(star) = star
        {
            lines.push(format!("★ Recommended: Option {} — it fits", star + 1));
        }
        if self.has_custom {
            let mark = self.mark(labels.len());
            lines.push(format!("\n{mark} Custom response / discuss further"));
        }
        let closings = [
            "",
            "\nWhich option would you prefer? (1/2)",
            "Select an option (1-4):",
            "Which option?",
        ];
        lines.push(closings[self.closing].to_owned());
        lines
            .join("\n")
            .lines()
            .map(|line| self.wrap(line))
            .collect()
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        cases: 1_000,
        ..Config::default()
    })]

    #[test]
    fn any_way_of_printing_a_choice_gives_that_choice(
        labels in prop::collection::btree_set("Z[a-z]{2,9}( [a-z]{2,9})?", 2..8),
        star in prop::option::of(0..8usize),
        (marker, starring, closing, wrapper) in (0..4usize, 0..3usize, 0..4usize, 0..4usize),
        (has_custom, is_described) in any::<(bool, bool)>(),
    ) {
        let style = Style { marker, starring, closing, wrapper, has_custom, is_described };
        let mut labels = Vec::from_iter(labels);
        let star = star.filter(|&star| star < labels.len());
        let prompt = style.print(&labels, star);
        if let Some(star) = star {
            labels[star].insert(0, '★');
        }
        let expected = format!("Which store?: {}", labels.join(", "));
        prop_assert_eq!(cards(&prompt), expected, "{}", prompt);
    }

    #[test]
    fn any_text_gives_valid_requests_with_no_invented_star_or_a_line_that_exists(
        pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40),
    ) {
        let prompt = pieces.concat();
        let last_line = prompt.lines().count().max(1);
        let has_advice = prompt.contains('★') || prompt.contains("Recommended");
        match read(&prompt) {
            Err(problem) => prop_assert!((1..=last_line).contains(&problem.line)),
            Ok(requests) => for request in requests {
                prop_assert!(request.recommendation.is_none() || has_advice);
                prop_assert!(!request.options.is_empty() && request.checked().is_ok());
            },
        }
    }
}
