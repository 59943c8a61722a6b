use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};

use super::*;

/// Each decision as `question: label, ★label`.
fn cards(prompt: &str) -> String {
    let card = |request: &Request| {
        let star = |choice: &ChoiceOption| {
            if request
                .recommendation
                .as_ref()
                .is_some_and(|it| it.option == choice.id)
            {
                "★"
            } else {
                ""
            }
        };
        let labels: Vec<String> = request
            .options
            .iter()
            .map(|choice| format!("{}{}", star(choice), choice.label))
            .collect();
        format!("{}: {}", request.question, labels.join(", "))
    };
    read(prompt).map_or_else(
        |problem| problem.to_string(),
        |all| all.iter().map(card).collect::<Vec<_>>().join(" | "),
    )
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

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(6), failure_persistence: None, cases: 1_000, ..Config::default() })]

    #[test]
    fn any_way_of_printing_a_choice_gives_that_choice(
        labels in prop::collection::btree_set("Z[a-z]{2,9}( [a-z]{2,9})?", 2..8),
        star in prop::option::of(0..8usize),
        (marker, starring, closing, wrapper) in (0..4usize, 0..3usize, 0..4usize, 0..4usize),
        (has_custom, is_described) in any::<(bool, bool)>(),
    ) {
        let (labels, mut lines) = (Vec::from_iter(labels), vec!["Decision needed: Which store?".to_owned(), String::new()]);
        let star = star.filter(|&star| star < labels.len());
        let mark = |n: usize| [format!("{}.", n + 1), format!("  {})", n + 1), format!("Option {}:", n + 1), format!("**{}.**", char::from(b'A' + n as u8))][marker].clone();
        for (index, label) in labels.iter().enumerate() {
            let label = match (star == Some(index), starring) {
                (true, 0) => format!("★ {label}"),
                (true, 1) => format!("{label} (Recommended)"),
                _ => label.clone(),
            };
            lines.push(format!("{} {label}{}", mark(index), if is_described { " — a way to\n       do it\n       ✅ Good" } else { "" }));
        }
        lines.extend(star.filter(|_| starring == 2).map(|star| format!("★ Recommended: Option {} — it fits", star + 1)));
        lines.extend(has_custom.then(|| format!("\n{} Custom response / discuss further", mark(labels.len()))));
        lines.push(["", "\nWhich option would you prefer? (1/2)", "Select an option (1-4):", "Which option?"][closing].to_owned());
        let wrap = |line: &str| [format!("{line}\n"), format!("{line}\r\n"), format!("> {line}\n"), format!("│ {line:60} │\n")][wrapper].clone();
        let prompt: String = lines.join("\n").lines().map(wrap).collect();
        let expected = labels.iter().enumerate().map(|(index, label)| format!("{}{label}", if star == Some(index) { "★" } else { "" }));
        prop_assert_eq!(cards(&prompt), format!("Which store?: {}", expected.collect::<Vec<_>>().join(", ")), "{}", prompt);
    }

    #[test]
    fn any_text_gives_valid_requests_with_no_invented_star_or_a_line_that_exists(pieces in prop::collection::vec(prop::sample::select(&PIECES[..]), 0..40)) {
        let prompt = pieces.concat();
        match read(&prompt) {
            Err(problem) => prop_assert!((1..=prompt.lines().count().max(1)).contains(&problem.line)),
            Ok(requests) => for request in requests {
                prop_assert!(request.recommendation.is_none() || prompt.contains('★') || prompt.contains("Recommended"));
                prop_assert!(!request.options.is_empty() && request.checked().is_ok());
            },
        }
    }
}
