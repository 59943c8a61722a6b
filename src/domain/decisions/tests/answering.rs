use super::*;

#[test]
fn who_may_answer_a_choice() {
    let plain = opened(choice(json!({})));
    let narrowed = opened(choice(json!({"owners": ["slack:U2"]})));
    let policy = opened(choice(json!({"authority": "policy"})));
    let waiting = opened(choice(json!({"authority": "owner"})));
    let to = Person::bare("slack:U7".parse().unwrap());
    let handed = plain.after(Command::Assign { to }, &person(1));
    let cases = [
        ("an owner", &plain, person(1), true),
        ("a stranger", &plain, person(7), false),
        ("the asking token", &plain, agent(AGENT), false),
        ("an answer token", &plain, answer_token("bot"), true),
        ("the system", &plain, Author::System, false),
        ("an owner who is left out", &narrowed, person(1), false),
        ("the owner who is named", &narrowed, person(2), true),
        ("an owner, for policy", &policy, person(1), false),
        ("an admin, for policy", &policy, admin(), false),
        ("the policy group", &policy, person(4), true),
        ("a backup, too early", &waiting, person(3), false),
        (
            "a backup, once reminded",
            &waiting.escalated(),
            person(3),
            true,
        ),
        (
            "a backup, for policy",
            &policy.escalated(),
            person(3),
            false,
        ),
        ("whoever it was handed to", &handed, person(7), true),
    ];
    for (name, decision, author, may) in cases {
        let expected = if may { "sqlite Person" } else { "forbidden" };
        assert_eq!(
            outcome_of(decision, answer("sqlite"), &author),
            expected,
            "{name}"
        );
    }
}

#[test]
fn which_answers_a_choice_takes() {
    let plain = opened(choice(json!({})));
    let several = opened(choice(json!({"multiple": true})));
    let owners = opened(choice(json!({"authority": "owner"})));
    let missing = opened(choice(
        json!({"options": ["PostgreSQL", {"label": "SQLite", "status": "unavailable"}]}),
    ));
    let settled = plain.after(answer("sqlite"), &person(2));
    let reopened = settled.after(failure(1), &agent(AGENT));
    let gate = opened(approval(json!({})));
    let both = || Answer::Several {
        ids: vec!["sqlite".into(), "postgresql".into()],
        note: None,
    };
    let custom = |text: &str| Answer::Custom {
        text: text.into(),
        note: None,
    };
    let cases = [
        (
            "an unknown option",
            &plain,
            picking("oracle"),
            "invalid option",
        ),
        (
            "an unavailable option",
            &missing,
            picking("sqlite"),
            "invalid option",
        ),
        ("two where one is asked", &plain, both(), "invalid options"),
        (
            "two where several may be",
            &several,
            both(),
            "postgresql Person",
        ),
        ("own words", &plain, custom("DuckDB"), "DuckDB Person"),
        ("no words", &plain, custom(" "), "invalid custom"),
        (
            "the default",
            &plain,
            Answer::Defaults,
            "postgresql Defaults",
        ),
        (
            "the default of an owner's",
            &owners,
            Answer::Defaults,
            "invalid defaults",
        ),
        ("a second answer", &settled, picking("sqlite"), "too late"),
        (
            "a past round's answer",
            &reopened,
            picking("sqlite"),
            "stale",
        ),
        (
            "words for an approval",
            &gate,
            custom("yes"),
            "invalid kind",
        ),
        (
            "a choice's button for an approval",
            &gate,
            picking("approve"),
            "invalid kind",
        ),
    ];
    for (name, decision, answer, expected) in cases {
        let command = Command::Answer {
            round: None,
            answer,
        };
        assert_eq!(
            outcome_of(decision, command, &person(1)),
            expected,
            "{name}"
        );
    }
}

#[test]
fn who_may_overrule() {
    let asked = opened(choice(json!({"key": "db", "authority": "owner"})));
    let settled = asked.escalated().after(answer("postgresql"), &person(3));
    let raised = team_with(json!({"rules": ["key:db=policy"]}));
    let cases = [
        ("an owner", &settled, person(1), team(), "sqlite Person"),
        ("an admin", &settled, admin(), team(), "sqlite Person"),
        (
            "the backup who answered",
            &settled,
            person(3),
            team(),
            "forbidden",
        ),
        (
            "an owner, after a new rule",
            &settled,
            person(1),
            raised.clone(),
            "forbidden",
        ),
        (
            "an admin, after a new rule",
            &settled,
            admin(),
            raised.clone(),
            "forbidden",
        ),
        (
            "the policy group, after it",
            &settled,
            person(4),
            raised,
            "sqlite Person",
        ),
        (
            "an owner, while it is open",
            &asked,
            person(1),
            team(),
            "conflict",
        ),
    ];
    for (name, decision, author, settings, expected) in cases {
        let command = Command::Overrule {
            round: None,
            answer: picking("sqlite"),
        };
        assert_eq!(
            told(decision.try_after(command, &author, &settings, START)),
            expected,
            "{name}"
        );
    }
}

#[test]
fn just_decide_takes_only_a_default_that_its_author_could_have() {
    let cases = [
        (json!({}), "postgresql Defaults"),
        (json!({"owners": ["slack:U2"]}), "open"),
        (json!({"authority": "owner"}), "open"),
        (json!({"recommendation": null}), "open"),
    ];
    for (fields, expected) in cases {
        let decision = opened(choice(fields.clone()));
        assert_eq!(
            outcome_of(&decision, Command::JustDecide, &person(1)),
            expected,
            "{fields}"
        );
    }
}

#[test]
fn who_may_cancel_a_choice() {
    let decision = opened(choice(json!({"run": "a"})));
    let by_id = || Command::Cancel { only_run: None };
    let with_run = |name| Command::CancelRun { name };
    let cases = [
        ("its asker", by_id(), agent(AGENT), "cancelled"),
        ("another agent", by_id(), agent(OTHER_AGENT), "forbidden"),
        ("an answer token", by_id(), answer_token("bot"), "forbidden"),
        ("an admin", by_id(), admin(), "cancelled"),
        ("an owner", by_id(), person(1), "cancelled"),
        ("a stranger", by_id(), person(7), "forbidden"),
        (
            "its asker, with the run",
            with_run("a"),
            agent(AGENT),
            "cancelled",
        ),
        (
            "its asker, with another run",
            with_run("b"),
            agent(AGENT),
            "open",
        ),
        (
            "another agent, with the run",
            with_run("a"),
            agent(OTHER_AGENT),
            "open",
        ),
        (
            "an answer token, with the run",
            with_run("a"),
            answer_token("bot"),
            "cancelled",
        ),
    ];
    for (name, command, author, expected) in cases {
        assert_eq!(outcome_of(&decision, command, &author), expected, "{name}");
    }
}

#[test]
fn to_whom_a_choice_may_be_handed() {
    let cases = [
        ("delegable", 1, "slack:U7", "open"),
        ("delegable", 7, "slack:U2", "forbidden"),
        ("delegable", 1, "slack:S1", "invalid person"),
        ("owner", 1, "slack:U7", "invalid person"),
        ("owner", 1, "slack:U2", "open"),
    ];
    for (authority, by, to, expected) in cases {
        let decision = opened(choice(json!({"authority": authority})));
        let command = Command::Assign {
            to: Person::bare(to.parse().unwrap()),
        };
        assert_eq!(
            outcome_of(&decision, command, &person(by)),
            expected,
            "{authority} from U{by} to {to}"
        );
    }
}

#[test]
fn where_the_star_goes_after_a_failure() {
    let with_fallback = json!(["PostgreSQL", {"label": "Files", "fallback": true}, "SQLite"]);
    let cases = [
        ("to the next", json!({}), "postgresql", Some("sqlite")),
        (
            "nowhere, if another failed",
            json!({}),
            "sqlite",
            Some("postgresql"),
        ),
        (
            "to the fallback last",
            json!({"options": with_fallback}),
            "postgresql",
            Some("sqlite"),
        ),
        (
            "to none, if there was none",
            json!({"recommendation": null}),
            "postgresql",
            None,
        ),
        (
            "or else only to the fallback",
            json!({"options": with_fallback, "recommendation": null}),
            "postgresql",
            Some("files"),
        ),
    ];
    for (name, fields, tried, expected) in cases {
        let answered = opened(choice(fields)).after(answer(tried), &person(1));
        let reopened = answered.after(failure(1), &agent(AGENT));
        assert_eq!(
            reopened.request().star().map(|(_, star)| star.id.as_str()),
            expected,
            "{name}"
        );
        assert_eq!(
            reopened.past_rounds()[0].resolution.as_ref(),
            answered.resolution()
        );
    }
}

#[test]
fn only_the_asker_or_an_admin_speaks_for_the_pipeline() {
    let open = opened(choice(json!({})));
    let settled = open.after(answer("sqlite"), &person(1));
    let cases = [
        (agent(AGENT), "open"),
        (admin(), "open"),
        (agent(OTHER_AGENT), "forbidden"),
        (person(1), "forbidden"),
    ];
    for (author, expected) in cases {
        let revision = Revision {
            context: Some("More".to_owned()),
            ..Revision::default()
        };
        let revise = Command::Revise {
            revision,
            sharers: &[],
            run: None,
        };
        let reply = Command::Reply {
            text: "Because".to_owned(),
        };
        assert_eq!(outcome_of(&open, revise, &author), expected, "{author:?}");
        assert_eq!(outcome_of(&open, reply, &author), expected, "{author:?}");
        assert_eq!(
            outcome_of(&settled, failure(1), &author),
            expected,
            "{author:?}"
        );
    }
}

#[test]
fn nobody_else_gives_the_systems_commands() {
    let decision = opened(choice(json!({})));
    let settings = team();
    for command in [
        Command::Lapse,
        Command::Show { round: 1 },
        Command::DropFromPlan,
        Command::FollowSilence { lapsed: &decision },
        Command::AdoptSettings { old: &settings },
        Command::CheckSharing { shown: &decision },
    ] {
        assert_eq!(outcome_of(&decision, command, &admin()), "forbidden");
    }
}

#[test]
fn a_batch_is_answered_whole_or_not_at_all() {
    let member = |id, fields| try_open(id, AGENT, choice(fields), Background::default()).unwrap();
    let plain = [member(1, json!({})), member(2, json!({}))];
    let mixed = [
        member(1, json!({})),
        member(2, json!({"authority": "policy"})),
    ];
    let typed = |text: &str| Picking::TypedAndConfirmed(text.to_owned());
    let cases = [
        (&plain, typed("2, 1"), "sqlite Person; postgresql Person"),
        (&plain, typed("2"), "invalid answers"),
        (&plain, typed("2, 1, 1"), "invalid answers"),
        (&plain, typed("2, 3"), "invalid answers"),
        (&plain, Picking::Typed("2 1".to_owned()), "open; open"),
        (
            &plain,
            Picking::Confirm {
                seen: "never picked".to_owned(),
                mark: "mark".to_owned(),
            },
            "conflict",
        ),
        (&mixed, typed("2, 1"), "forbidden"),
    ];
    for (members, picking, expected) in cases {
        let results = match batch::step(members, &picking, &person(1), &team(), START) {
            Ok(events) => events
                .into_iter()
                .flatten()
                .map(|event| told(Ok(event.into_decision())))
                .collect(),
            Err(refusal) => vec![told(Err(refusal))],
        };
        assert_eq!(results.join("; "), expected, "{picking:?}");
    }
}
