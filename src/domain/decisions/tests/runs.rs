use super::*;

fn mode(mode: Mode) -> RunChange {
    RunChange {
        mode: Some(mode),
        ..RunChange::default()
    }
}

fn load(mode: Option<Mode>) -> RunChange {
    let preferences = Some([("db".to_owned(), json!("sqlite"))].into());
    RunChange {
        mode,
        preferences,
        ..RunChange::default()
    }
}

fn asked_in(run: &Run, token: i64, authority: &str) -> String {
    let request = choice(json!({"key": "db", "run": "a", "authority": authority}));
    told(try_open(
        2,
        token,
        request,
        Background {
            run: Some(run.clone()),
            ..Background::default()
        },
    ))
}

#[test]
fn whose_settings_hold_for_whom() {
    let agent = &caller(AGENT, Role::Ask, "ask");
    let admin = &caller(9, Role::Admin, "admin");
    let replay = Some(Mode::Replay);
    // The changes, and then what becomes of the creator's delegable choice, of its `owner`
    // choice, and of another token's delegable choice.
    let cases = [
        (
            vec![(agent, mode(Mode::Express))],
            ["postgresql Express", "open", "open"],
        ),
        (
            vec![(admin, mode(Mode::Express))],
            ["postgresql Express", "open", "postgresql Express"],
        ),
        (
            vec![(agent, load(replay))],
            ["sqlite Replay", "invalid key", "open"],
        ),
        (vec![(admin, load(replay))], ["sqlite Replay"; 3]),
        (
            vec![(admin, load(replay)), (agent, mode(Mode::Replay))],
            ["sqlite Replay"; 3],
        ),
        (
            vec![(agent, mode(Mode::Replay)), (admin, load(None))],
            ["sqlite Replay", "sqlite Replay", "open"],
        ),
        (
            vec![(admin, load(None)), (agent, mode(Mode::Replay))],
            ["sqlite Replay", "open", "open"],
        ),
        (
            vec![
                (admin, load(replay)),
                (admin, mode(Mode::Interactive)),
                (agent, mode(Mode::Replay)),
            ],
            ["sqlite Replay", "open", "open"],
        ),
        (
            vec![(admin, load(replay)), (agent, mode(Mode::Interactive))],
            ["open", "open", "sqlite Replay"],
        ),
        (
            vec![
                (agent, mode(Mode::Express)),
                (admin, mode(Mode::Interactive)),
            ],
            ["open"; 3],
        ),
    ];
    for (number, (changes, expected)) in cases.into_iter().enumerate() {
        let mut run = Run::new("a", TokenId(AGENT), START);
        for (by, change) in changes {
            run.change(&change, by, START).unwrap();
        }
        let results = [
            asked_in(&run, AGENT, "delegable"),
            asked_in(&run, AGENT, "owner"),
            asked_in(&run, OTHER_AGENT, "delegable"),
        ];
        assert_eq!(results, expected, "case {number}");
    }
}

#[test]
fn who_may_change_a_run() {
    let just_decide = || RunChange {
        just_decide: Some(true),
        ..RunChange::default()
    };
    let cases = [
        (AGENT, Role::Ask, mode(Mode::Express), true),
        (OTHER_AGENT, Role::Ask, mode(Mode::Express), false),
        (AGENT, Role::Ask, just_decide(), false),
        (OTHER_AGENT, Role::Answer, just_decide(), true),
    ];
    for (token, role, change, expected) in cases {
        let mut run = Run::new("a", TokenId(AGENT), START);
        let changed = run.change(&change, &caller(token, role, "token"), START);
        assert_eq!(
            changed.is_ok(),
            expected,
            "token {token} as {role}: {change:?}"
        );
    }
}

#[test]
fn one_askers_silence_failure_and_defaults_are_its_own() {
    let first = opened(choice(json!({"key": "db", "run": "a"})));

    let mut silent = Run::default();
    silent.note_silence(&first);
    assert_eq!(asked_in(&silent, AGENT, "delegable"), "postgresql Defaults");
    assert_eq!(asked_in(&silent, OTHER_AGENT, "delegable"), "open");

    let mut failed = Run {
        just_decide: true,
        ..Run::default()
    };
    let answered = first.after(answer("postgresql"), &person(1));
    failed.note(&apply(&answered, failure(1), &agent(AGENT), &team(), START).unwrap()[0]);
    assert_eq!(asked_in(&failed, AGENT, "delegable"), "open");
    assert_eq!(
        asked_in(&failed, OTHER_AGENT, "delegable"),
        "postgresql Defaults"
    );

    let lapsed = first
        .try_after(Command::Lapse, &Author::System, &team(), START + 24 * HOUR)
        .unwrap();
    for (token, expected) in [(AGENT, "postgresql Memory"), (OTHER_AGENT, "open")] {
        let memories = Vec::from_iter(Memory::of(&lapsed, &Author::System));
        let background = Background {
            memories,
            ..Background::default()
        };
        assert_eq!(
            told(try_open(2, token, first.request().clone(), background)),
            expected
        );
    }
}
