//! Tables of cases for likeness, for what may be named, and for what is ticked.

use serde_json::{Value, json};

use crate::domain::{decisions::tests::*, examples::merged, *};

fn asking(question: &str, options: &[&str]) -> Request {
    choice(
        json!({"question": question, "options": options, "recommendation": null, "project": "shop"}),
    )
}

fn precedent(decision: &Decision) -> Precedent {
    Precedent {
        memories: Vec::from_iter(Memory::of(decision, &person(1))),
        decision: decision.clone(),
        is_same: None,
    }
}

fn naming(earlier: &Decision, fields: Value) -> Result<Decision, Refusal> {
    let plain = json!({"question": "Where do orders go?", "project": "shop", "same_as": "D-1"});
    let background = Background {
        precedent: Some(precedent(earlier)),
        ..Background::default()
    };
    try_open(2, OTHER_AGENT, choice(merged(plain, fields)), background)
}

fn in_shop(fields: Value) -> Decision {
    opened(choice(merged(json!({"project": "shop"}), fields)))
}

#[test]
fn wordings_resemble_in_any_script_unless_their_numbers_differ() {
    let cases = [
        ("Deploy to staging?", "STAGING: deploy", true),
        ("Which migrations are pending?", "Run the migration?", true),
        (
            "Какую базу данных выбрать?",
            "Какая база данных нужна?",
            true,
        ),
        ("订单使用哪个数据库？", "数据库选哪一个？", true),
        ("ฐานข้อมูลใดที่ควรใช้", "เลือกฐานข้อมูล", true),
        ("Drop Node 18?", "Drop Node v18 support?", true),
        ("Drop Node 18?", "Drop Node 20?", false),
        (
            "Which should we use for the logo?",
            "Which should we use for the queue?",
            false,
        ),
        ("订单使用哪个数据库？", "图标是什么颜色？", false),
        ("?", "?", false),
    ];
    for (one, other, resembles) in cases {
        let [one_wording, other_wording] = [one, other].map(|text| Wording::of(&asking(text, &[])));
        assert_eq!(
            one_wording.resembles(&other_wording),
            resembles,
            "{one} / {other}"
        );
        assert_eq!(
            other_wording.resembles(&one_wording),
            resembles,
            "{other} / {one}"
        );
    }
}

#[test]
fn a_rare_word_counts_for_more_than_one_that_all_have() {
    let texts = [
        "service colour",
        "service layout",
        "service owners",
        "orders database",
        "",
    ];
    let wordings = texts.map(Wording::of_text);
    let ranked = ranking::by_wording(
        &Wording::of_text("service orders"),
        &Vec::from_iter(&wordings),
    );
    assert_eq!((ranked[0].index, ranked.len()), (3, 4));
}

#[test]
fn two_rankings_are_merged_by_their_places() {
    let vectors = [
        Some(&[0.0, 1.0][..]),
        Some(&[1.0, 1.0]),
        Some(&[2.0, 0.0]),
        None,
    ];
    let by_meaning = ranking::by_meaning(&[1.0, 0.0], &vectors);
    let wordings = ["logo", "orders", "colour", "orders database"].map(Wording::of_text);
    let by_wording = ranking::by_wording(&Wording::of_text("orders"), &Vec::from_iter(&wordings));
    let merged = ranking::merged([by_wording, by_meaning], 4);
    assert_eq!(
        Vec::from_iter(merged.iter().map(|ranked| ranked.index)),
        [1, 2, 3]
    );
}

#[test]
fn same_as_is_refused_with_its_reason_on_either_side() {
    let install =
        json!([{"label": "PostgreSQL", "command": "apt-get install postgresql"}, "SQLite"]);
    let cases = [
        (json!({"authority": "owner"}), "an `owner` choice"),
        (json!({"authority": "policy"}), "a `policy` choice"),
        (json!({"reversible": false}), "irreversible"),
        (
            json!({"category": "tool_installation", "options": [{"id": "postgresql", "label": "Install"}, "Skip"]}),
            "an installation",
        ),
        (json!({"options": install}), "a command"),
        (json!({"scope": "none"}), "scope `none`"),
        (
            json!({"kind": "approval", "options": [], "recommendation": null}),
            "an approval",
        ),
        (
            json!({"question": "Proceed?", "options": ["Yes", "Not yet"], "recommendation": null}),
            "a bare question",
        ),
    ];
    for (fields, reason) in cases {
        let why = naming(&in_shop(json!({})), fields.clone())
            .unwrap_err()
            .to_string();
        assert!(
            why.contains("this request is") && why.contains(reason),
            "{why}"
        );
        let why = naming(&in_shop(fields), json!({})).unwrap_err().to_string();
        assert!(why.contains("D-1 is") && why.contains(reason), "{why}");
    }
}

#[test]
fn only_an_open_or_a_persons_decision_of_the_project_or_the_team_is_named() {
    let open = in_shop(json!({}));
    let answered = |fields| in_shop(fields).after(answer("sqlite"), &person(1));
    let lapsed = open.try_after(Command::Lapse, &Author::System, &team(), START + 48 * HOUR);
    let cancelled = open.after(Command::Cancel { only_run: None }, &agent(AGENT));
    let quoted = "D-1 asked “Which database?” The answer was: SQLite Precedent";
    let for_u2 = json!({"owners": ["slack:U2"]});
    let hooks = json!({"authority": "owner", "assumed_authority": true});
    let cases = [
        (open.clone(), json!({}), "open"),
        (answered(json!({})), json!({}), quoted),
        (answered(hooks.clone()), hooks, quoted),
        (
            answered(json!({"project": "blog", "scope": "team"})),
            json!({}),
            quoted,
        ),
        (
            answered(json!({"project": "blog"})),
            json!({}),
            "invalid same_as",
        ),
        (answered(json!({})), for_u2.clone(), "invalid same_as"),
        (open.clone(), for_u2, "invalid same_as"),
        (lapsed.unwrap(), json!({}), "invalid same_as"),
        (cancelled, json!({}), "invalid same_as"),
    ];
    for (number, (earlier, fields, expected)) in cases.into_iter().enumerate() {
        assert_eq!(told(naming(&earlier, fields)), expected, "case {number}");
    }
}

#[test]
fn an_option_is_ticked_only_where_that_is_plain() {
    let databases = ["PostgreSQL", "SQLite"];
    let cases = [
        (
            "Which database should we use?",
            &databases[..],
            "which database do you want to use",
            &["SQLite", "postgresql"][..],
            Some((2, false)),
        ),
        (
            "Which database should we use?",
            &databases,
            "which database do I use",
            &databases,
            Some((1, true)),
        ),
        (
            "Which database do we migrate from?",
            &databases,
            "Which database do we migrate to?",
            &databases,
            Some((1, false)),
        ),
        (
            "Welche Datenbank verwenden?",
            &databases,
            "Welche Datenbank nicht verwenden?",
            &databases,
            Some((1, false)),
        ),
        (
            "Which database?",
            &databases,
            "Which database?",
            &["Mongo", "Postgres in Docker"],
            Some((2, false)),
        ),
        (
            "Which database for orders?",
            &databases,
            "Which database for users?",
            &databases,
            Some((1, false)),
        ),
        (
            "Which database to keep?",
            &databases,
            "Which database not to keep?",
            &databases,
            Some((1, false)),
        ),
        (
            "Allow weekend bookings?",
            &["Yes", "No"],
            "Block weekend bookings?",
            &["Yes", "No"],
            None,
        ),
        (
            "Delete the logs?",
            &["Yes", "No"],
            "Delete the logs' backups?",
            &["Yes", "No"],
            None,
        ),
        (
            "Which database?",
            &databases,
            "Which database?",
            &["Mongo", "Redis"],
            None,
        ),
    ];
    for (question, options, other, other_options, expected) in cases {
        let request = asking(question, options);
        let first = request.options[0].id.clone();
        let answered = opened(request).after(answer(&first), &person(1));
        let suggest = |is_paired| {
            Suggestion::from_answer(&answered, &asking(other, other_options), is_paired)
        };
        assert_eq!(
            suggest(false).map(|found| (found.number, found.is_plain)),
            expected,
            "{other}"
        );
        assert!(suggest(true).is_none_or(|found| found.is_plain), "{other}");
    }
}

#[test]
fn the_same_words_about_another_thing_are_not_ticked() {
    let answered = in_shop(json!({"context": "For orders"})).after(answer("sqlite"), &person(1));
    for (context, is_plain) in [("For orders", true), ("For analytics", false)] {
        let open = choice(json!({"project": "shop", "context": context}));
        assert_eq!(
            Suggestion::from_answer(&answered, &open, true)
                .unwrap()
                .is_plain,
            is_plain
        );
    }
}

#[test]
fn precedents_are_offered_once_and_never_in_a_loop() {
    let mut offers = Offers::default();
    let mut call = |id: &str, question: &str| {
        let request = choice(
            json!({"question": question, "options": [], "recommendation": null, "request_id": id}),
        );
        offers.consider(&request, true)
    };
    assert!(call("1", "Which database for orders?"));
    assert!(
        call("1", "Which database for orders?"),
        "the same call, relayed twice"
    );
    assert!(!call("2", "Which database for orders?"));
    assert!(!call("3", "Which database for orders?"));
    assert!(call("4", "Which test runner?"));
    assert!(
        !call("5", "Which test runner, for the backend?"),
        "reworded"
    );
    let wild = [
        "Logo colour?",
        "Font size?",
        "Time zone?",
        "Port number?",
        "Queue name?",
    ];
    assert_eq!(
        wild.map(|question| call(question, question)),
        [true, true, true, true, false]
    );
}

#[test]
fn a_rule_can_make_a_choice_irreversible() {
    for written in [
        "key:drop=irreversible",
        "category:general=owner+irreversible",
        "key:drop=owner+2+irreversible",
    ] {
        let rule: Rule = written.parse().unwrap();
        assert_eq!(rule.to_string(), written);
        let mut request = choice(json!({"key": "drop"}));
        rule.raise(&mut request);
        assert!(!request.is_reversible() && request.default_option().is_none());
    }
    assert!(
        "key:drop=final"
            .parse::<Rule>()
            .unwrap_err()
            .contains("irreversible")
    );
}

#[test]
fn a_shared_header_helps_the_ranking_and_makes_no_look_alike() {
    let [one, other] = ["Pick a mascot?", "Which database?"].map(|question| {
        Wording::of(&Request {
            header: Some("Approach".to_owned()),
            ..asking(question, &[])
        })
    });
    assert!(!one.resembles(&other));
    assert_eq!(ranking::by_wording(&one, &[&other]).len(), 1);
}
