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

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!(
        "{}/tests/samples/prompts/{name}",
        env!("CARGO_MANIFEST_DIR")
    ))
    .unwrap()
}

#[test]
fn prompts_are_read_by_their_structure() {
    for (name, expected) in [
        (
            "en-table.md",
            "How long should an unpaid basket be kept? (REQ-12): One day, ★One week, For ever",
        ),
        (
            "en-options-with-steps.md",
            "You have two options: Add an alias, Start a new list",
        ),
        (
            "pt-closing-question.md",
            "Qual delas você prefere?: Amostra, Tudo, Adiar",
        ),
        (
            "zh-headings.md",
            "你选哪一种？: 分页导出（最简单）, 后台任务, 每晚预先生成",
        ),
        (
            "zh-starred.md",
            "接下来怎么做？: ★先回滚, 直接修复, 再观察一天",
        ),
        ("alert-marker.md", "Hosting: Fly, Render"),
        ("star-with-reason.txt", "Which host?: ★Fly, Render"),
        (
            "question-with-colon.txt",
            "Should we deploy on: Each merge, Each tag",
        ),
        (
            "second-prompt-swallowed.txt",
            "Which host?: Fly, Render | Should we deploy on: Each merge, Each tag",
        ),
        (
            "colon-in-brackets.txt",
            "Where is the input?: ★Local files [FOUND: a.txt, b.txt], Paste it",
        ),
        (
            "status-line-as-question.txt",
            "Would you like me to also: ★Start the containers, Skip",
        ),
    ] {
        for prompt in [sample(name), sample(name).replace('\n', "\r\n")] {
            assert!(
                cards(&prompt).ends_with(expected),
                "{name}: {}",
                cards(&prompt)
            );
        }
    }
    for (prompt, expected) in [
        (
            "Which store?\n\n| Name | Cost |\n|---|---|\n| Redis (Recommended) | High |\n| Disk | Low |",
            "Which store?: ★Redis, Disk",
        ),
        (
            "Есть два пути.\n\nВариант 1: Откатить\nВариант 2: Исправить\n\nЧто выбираем?",
            "Что выбираем?: Откатить, Исправить",
        ),
        (
            "案は二つです。\n1. 戻す（推奨）\n2. 直す\nよろしいのは？",
            "よろしいのは？: ★戻す, 直す",
        ),
        (
            "Plan\nStep 1: Back up\nStep 2: Migrate\nWhat now?",
            "no list",
        ),
        (
            "Which host?\n1. Fly\n2. Render\n\nShould I follow this plan?\n1. Back up\n2. Migrate",
            "a second question",
        ),
    ] {
        assert!(
            cards(prompt).contains(expected),
            "{prompt}\n{}",
            cards(prompt)
        );
    }
}

#[test]
fn an_offer_to_install_needs_an_owner_and_names_its_command_time_and_credentials() {
    let request = read(&sample("install-without-heading.txt"))
        .unwrap()
        .remove(0);
    let install = &request.options[0];
    assert_eq!(request.authority, crate::domain::Authority::Owner);
    assert_eq!(
        [install.command.as_deref(), install.takes.as_deref()],
        [Some("brew install terraform"), Some("~2 min")]
    );
    let request = read("Which?\n1. Jira\n   ⚠️ Requires: JIRA_URL, JIRA_TOKEN\n2. Files")
        .unwrap()
        .remove(0);
    assert_eq!(request.options[0].needs, ["JIRA_URL", "JIRA_TOKEN"]);
}

#[test]
fn tables_headings_and_other_languages_give_their_options_and_star() {
    for (name, expected) in [
        (
            "table-after-findings.md",
            "How should I fix it?: Add the index only, Rewrite the query too",
        ),
        (
            "table-option-prefix.md",
            "migration?: Roll back, ★Patch forward",
        ),
        (
            "table-proscons.md",
            "uploads?: Local disk, ★S3, Database blobs",
        ),
        ("table-star-column.md", "add?: In-memory LRU, ★Redis, CDN"),
        ("table-transposed.md", "compare: Prisma, Drizzle"),
        (
            "table-two.md",
            "kept?: One hour, One day | Q2: Who may invite users?: Admins only, Everyone",
        ),
        (
            "two-list-then-table.md",
            "database?: PostgreSQL, SQLite | Which host?: Fly, Render",
        ),
        (
            "two-headings.md",
            "★PostgreSQL, SQLite | Question 2: Which host?: Fly, Render",
        ),
        (
            "headings-approach.md",
            "flaky test: ★Mock the clock, Raise the timeout",
        ),
        (
            "headings-bare.md",
            "Keep the REST API and add pagination., Move to GraphQL.",
        ),
        ("headings-emoji.md", "the fix?: Hotfix today, Next release"),
        (
            "headings-numbered.md",
            "implement?: Use a webhook, Poll every minute",
        ),
        ("headings-paragraphs.md", "monolith?: ★By domain, By layer"),
        (
            "rec-closing.md",
            "deprecated: ★Switch to date-fns, Switch to Luxon, Keep moment",
        ),
        ("rec-inline.md", "runner?: ★Vitest, Jest"),
        (
            "es.md",
            "continuar?: ★Subir la memoria a 2 GB, Reducir los workers a 2",
        ),
        (
            "el.md",
            "προτιμάτε;: Μεγαλύτερος δίσκος, Διαγραφή παλιών αρχείων",
        ),
        ("hi.md", "चुनेंगे?: डिस्क बढ़ाएँ, पुराने लॉग हटाएँ"),
        ("zh-dun.md", "你想用哪个？: 本地缓存, ★Redis"),
        ("ja-no-mark.md", ": JWT, セッション"),
    ] {
        let found = cards(&sample(name));
        assert!(found.ends_with(expected), "{name}: {found}");
    }
    let drawn = "Which store?\n┌───────┬──────────┐\n│ Name  │ Cost     │\n├───────┼──────────┤\n│ Redis │ 9 a week │\n├───────┼──────────┤\n│ Disk  │ Nothing  │\n└───────┴──────────┘";
    assert_eq!(cards(drawn), "Which store?: Redis, Disk");
    let last = read(&sample("headings-code.md"))
        .unwrap()
        .remove(0)
        .options
        .remove(1);
    assert_eq!(last.cons, ["no security fixes"]);
}

#[test]
fn no_question_is_dropped() {
    for name in [
        "two-batch-tail.md",
        "two-same-line.md",
        "two-trailing.md",
        "two-list-yn.md",
        "two-free-first.md",
    ] {
        assert!(cards(&sample(name)).contains("a second question"), "{name}");
    }
    assert!(read(&sample("two-nested.md")).is_err());
    for closing in [
        "What do you think?",
        "Which do you prefer? Or something else?",
        "Shall I go ahead with 1?",
    ] {
        assert_eq!(
            cards(&format!("Which host?\n1. Fly\n2. Render\n\n{closing}")),
            "Which host?: Fly, Render"
        );
    }
}

#[test]
fn any_offer_to_install_needs_an_owner_and_its_command_ends_with_the_command() {
    use crate::domain::Authority::{Delegable, Owner};
    for (name, authority, command) in [
        ("install-download.md", Owner, None),
        ("install-second-word.md", Owner, None),
        ("install-zh.md", Owner, None),
        ("install-pacman.md", Owner, Some("sudo pacman -S jq")),
        ("install-prose.md", Owner, Some("brew install jq")),
        (
            "install-question.md",
            Owner,
            Some("npx playwright install --with-deps"),
        ),
        ("install-yn.md", Owner, Some("brew install terraform")),
        // `--exec` would run it, since the option has needs.
        ("exec-prose.md", Owner, None),
        ("false-install.md", Delegable, None),
    ] {
        let request = read(&sample(name)).unwrap().remove(0);
        assert_eq!(
            (request.authority, request.options[0].command.as_deref()),
            (authority, command),
            "{name}"
        );
    }
}
