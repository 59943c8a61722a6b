use super::*;

fn running(command: &str) -> Value {
    json!([{"label": "PostgreSQL", "command": command}, "SQLite"])
}

/// Fields that both requests have, what the second changes, and whether one answer does for both.
fn pairs() -> Vec<(Value, Value, bool)> {
    let keyed = json!({"key": "db"});
    let keyless = json!({"run": "a"});
    let owners = json!({"key": "db", "authority": "owner"});
    let installing = json!({"key": "db", "options": running("apt-get install postgresql")});
    let described = json!([{"label": "PostgreSQL", "description": "Costs more"}, "SQLite"]);
    vec![
        (keyed.clone(), json!({}), true),
        (
            keyed.clone(),
            json!({"question": "What store?", "context": "Other"}),
            true,
        ),
        (keyed.clone(), json!({"key": "cache"}), false),
        (keyed.clone(), json!({"scope": "none"}), false),
        (keyed.clone(), json!({"authority": "policy"}), false),
        (
            keyed.clone(),
            json!({"authority": "owner", "context": "Other"}),
            false,
        ),
        (keyed.clone(), json!({"owners": ["slack:U2"]}), false),
        (keyed, json!({"options": running("rm -r /")}), false),
        (installing.clone(), json!({"question": "What store?"}), true),
        (
            installing.clone(),
            json!({"options": running("rm -r /")}),
            false,
        ),
        (
            installing,
            json!({"options": ["PostgreSQL", "SQLite"]}),
            false,
        ),
        (keyless.clone(), json!({}), true),
        (keyless.clone(), json!({"context": "Other"}), false),
        (keyless, json!({"run": "b"}), false),
        (json!({}), json!({}), false),
        (owners.clone(), json!({}), true),
        (owners.clone(), json!({"question": "What store?"}), false),
        (owners.clone(), json!({"context": "Other"}), false),
        (owners, json!({"options": described}), false),
        (
            json!({"key": "db", "authority": "policy"}),
            json!({}),
            false,
        ),
    ]
}

#[test]
fn which_requests_share_a_card() {
    for (both, change, expected) in pairs() {
        let partner = Some(opened(choice(both.clone())));
        let request = choice(merged(both.clone(), change.clone()));
        let second = try_open(
            2,
            AGENT,
            request,
            Background {
                partner,
                ..Background::default()
            },
        )
        .unwrap();
        assert_eq!(
            second.shares().is_some(),
            expected,
            "{both} and then {change}"
        );
    }
}

#[test]
fn which_requests_recall_an_answer() {
    for (both, change, expected) in pairs() {
        let first = opened(choice(both.clone()));
        let author = person(if first.request().authority == Authority::Policy {
            4
        } else {
            1
        });
        let first = first.after(answer("sqlite"), &author);
        let request = choice(merged(both.clone(), change.clone()));
        let mut memories = Vec::from_iter(Memory::of(&first, &author));
        memories.retain(|memory| request.slots().contains(&memory.slot));
        let second = try_open(
            2,
            AGENT,
            request,
            Background {
                memories,
                ..Background::default()
            },
        );
        let expected = if expected { "sqlite Memory" } else { "open" };
        assert_eq!(told(second), expected, "{both} and then {change}");
    }
}

/// D-2 on D-1's card, however it came to be there.
fn on_card_of_first(fields: Value) -> Decision {
    let mut sharer = try_open(2, AGENT, choice(fields), Background::default()).unwrap();
    sharer.placement = Placement::Shared {
        holder: DecisionId(1),
    };
    sharer
}

#[test]
fn a_sharer_takes_only_an_answer_that_covers_it() {
    for (both, change, expected) in pairs() {
        let first = opened(choice(both.clone()));
        let author = person(if first.request().authority == Authority::Policy {
            4
        } else {
            1
        });
        let leader = first.after(answer("sqlite"), &author);
        let follow = Command::Follow {
            moved: None,
            leader: &leader,
            transition: Transition::Resolved,
            run: None,
        };
        let second = on_card_of_first(merged(both.clone(), change.clone())).after(follow, &author);
        assert_eq!(
            second.resolution().is_some(),
            expected,
            "{both} and then {change}"
        );
        assert_eq!(
            second.placement() == Placement::Own,
            !expected,
            "{both} and then {change}"
        );
    }
}

#[test]
fn a_follower_checks_the_author_for_itself() {
    let fields = json!({"key": "db", "authority": "owner", "category": "architecture"});
    let first = opened(choice(merged(
        fields.clone(),
        json!({"category": "general"}),
    )));
    let sharer = on_card_of_first(fields);
    let raised = team_with(json!({"rules": ["category:architecture=policy"]}));

    let by_backup = first.escalated().after(answer("sqlite"), &person(3));
    let answered = first.after(answer("sqlite"), &admin());
    let overrule = Command::Overrule {
        round: None,
        answer: picking("postgresql"),
    };
    let overruled = answered.after(overrule, &admin());
    let follow = |leader, transition| Command::Follow {
        moved: None,
        leader,
        transition,
        run: None,
    };
    let followed = sharer.after(follow(&answered, Transition::Resolved), &admin());
    let cases = [
        (
            "a backup, before its own reminder",
            &sharer,
            follow(&by_backup, Transition::Resolved),
            person(3),
            team(),
            "open",
        ),
        (
            "an answer, after a rule",
            &sharer,
            follow(&answered, Transition::Resolved),
            admin(),
            raised.clone(),
            "open",
        ),
        (
            "an overrule",
            &followed,
            follow(&overruled, Transition::Overruled),
            admin(),
            team(),
            "postgresql Person",
        ),
        (
            "an overrule, after a rule",
            &followed,
            follow(&overruled, Transition::Overruled),
            admin(),
            raised,
            "sqlite Person",
        ),
        (
            "an overrule, while it is open",
            &sharer,
            follow(&overruled, Transition::Overruled),
            admin(),
            team(),
            "open",
        ),
    ];
    for (name, follower, command, author, settings, expected) in cases {
        assert_eq!(
            told(follower.try_after(command, &author, &settings, START)),
            expected,
            "{name}"
        );
    }
}

#[test]
fn which_rules_part_a_shared_card() {
    let shown = opened(choice(
        json!({"key": "db", "category": "platform", "multiple": true}),
    ));
    let sharer =
        on_card_of_first(json!({"key": "db", "category": "architecture", "multiple": true}));
    let cases = [
        ("key:other=policy", false),
        ("key:db=owner", false),
        ("key:db=policy", true),
        ("category:architecture=owner", true),
        ("category:platform=policy", true),
    ];
    for (rule, parts) in cases {
        let settings = team_with(json!({"rules": [rule]}));
        let command = Command::CheckSharing { shown: &shown };
        let checked = sharer
            .try_after(command, &Author::System, &settings, START)
            .unwrap();
        assert_eq!(checked.placement() == Placement::Own, parts, "{rule}");
    }
}
