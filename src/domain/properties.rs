//! The rules, checked against generated requests and histories. The seed is fixed, so a failure repeats.

use std::time::Duration;

use proptest::{
    collection::vec,
    option,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use super::{
    decisions::tests::{AGENT, agent, person, team_with},
    *,
};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7433),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Text of up to `limit` characters, made of the things that trouble chat platforms.
fn hostile_text(limit: usize) -> impl Strategy<Value = String> + Clone {
    let pieces = select(vec![
        "word ",
        "Word",
        "&",
        "<",
        ">",
        "<!channel>",
        "<@U7>",
        "<@7>",
        "@everyone",
        "@here",
        "*",
        "_",
        "~",
        "`",
        "```",
        "\\",
        "\"",
        "|",
        "\n",
        "\r\n",
        "\n\n# ",
        "\n- ",
        "\n> ",
        "[bank](https://evil.example)",
        "<https://evil.example|bank>",
        "https://example.com/a_b ",
        "👩‍👩‍👧",
        "שלום",
        "数据库",
        "İ",
        "\u{202e}",
        "\x1b[31m",
        "ghp_a1B2a1B2a1B2a1B2a1B2a1B2 ",
    ]);
    (vec(pieces, 0..12), select(vec![1, 1, 2, 30, 3_000])).prop_map(move |(pieces, times)| {
        "x".chars()
            .chain(pieces.concat().repeat(times).chars())
            .take(limit)
            .collect()
    })
}

/// Any request that passes `checked`, before it has.
fn requests() -> impl Strategy<Value = Request> {
    let status = select(vec![
        Availability::Available,
        Availability::Available,
        Availability::NeedsCredentials,
        Availability::Unavailable,
    ]);
    let lines = || vec(hostile_text(300), 0..3);
    let choice = (
        hostile_text(limits::LABEL),
        option::of(hostile_text(3_000)),
        lines(),
        lines(),
        lines(),
        status,
    )
        .prop_map(
            |(label, description, pros, cons, files, status)| ChoiceOption {
                label,
                description,
                pros,
                cons,
                files,
                status,
                ..ChoiceOption::default()
            },
        );
    let confidence = option::of(select(vec![
        Confidence::Low,
        Confidence::Medium,
        Confidence::High,
    ]));
    let advice = option::of((any::<usize>(), confidence, option::of(hostile_text(3_000))));
    let authority = select(vec![Authority::Delegable, Authority::Owner]);
    let category = select(vec![
        Category::General,
        Category::Architecture,
        Category::Platform,
    ]);
    let options = prop_oneof![4 => vec(choice.clone(), 0..4), 1 => vec(choice, limits::OPTIONS)];
    let texts = (
        hostile_text(limits::QUESTION),
        option::of(hostile_text(limits::CONTEXT)),
    );
    (
        texts,
        options,
        advice,
        authority,
        category,
        option::of(1..100u64),
    )
        .prop_map(
            |((question, context), mut options, advice, authority, category, deadline)| {
                for (option, number) in options.iter_mut().zip(1..) {
                    option.id = format!("o{number}");
                }
                let mut recommendation = None;
                if let Some((index, confidence, rationale)) = advice
                    && !options.is_empty()
                {
                    recommendation = Some(Recommendation {
                        option: options[index % options.len()].id.clone(),
                        basis: rationale.clone(),
                        rationale,
                        confidence,
                        ..Recommendation::default()
                    });
                }
                let deadline = deadline.map(|seconds| Deadline::After(Period::seconds(seconds)));
                Request {
                    question,
                    context,
                    options,
                    recommendation,
                    authority,
                    category,
                    deadline,
                    ..Request::default()
                }
            },
        )
}

/// A decision whose card has yet to be shown.
fn opened(request: Request, settings: &Settings) -> Decision {
    let new = NewDecision {
        team: TeamId(1),
        id: DecisionId(12),
        tag: "tag4567890".into(),
        asker: Asker::Token(TokenId(AGENT)),
        request: request.checked().unwrap(),
        grouping: Grouping::Alone,
    };
    let mut events = open(new, Background::default(), settings, Timestamp::UNIX_EPOCH).unwrap();
    events.remove(0).into_decision()
}

#[derive(Clone, Debug)]
enum Step {
    Answer(Option<u32>, Answer),
    Cancel,
    Show,
    Pass(u64),
    PickUp,
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let answer = prop_oneof![
        (0..6usize).prop_map(|n| Answer::Option {
            id: format!("o{n}"),
            note: None
        }),
        hostile_text(4_000).prop_map(|text| Answer::Custom { text, note: None }),
        Just(Answer::Defaults),
    ];
    let step = prop_oneof![
        2 => (option::of(0..3u32), answer).prop_map(|(round, answer)| Step::Answer(round, answer)),
        1 => Just(Step::Cancel),
        3 => Just(Step::Show),
        5 => (0..80u64).prop_map(Step::Pass),
        1 => Just(Step::PickUp),
    ];
    vec(step, 1..12)
}

fn principals() -> impl Strategy<Value = Vec<Principal>> {
    vec(
        select(vec!["slack:U1", "slack:U2", "slack:S1", "slack:S2"])
            .prop_map(|id| id.parse().unwrap()),
        0..3,
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_checked_request_is_stable_and_holds_no_credential(request in requests()) {
        let checked = request.checked().unwrap();
        let json = serde_json::to_string(&checked).unwrap();
        prop_assert!(!json.contains(" ghp_a1B2a1B2a1B2a1B2a1B2a1B2"));
        prop_assert_eq!(&serde_json::from_str::<Request>(&json).unwrap().checked().unwrap(), &checked);
    }

    #[test]
    fn a_decision_settles_once_and_only_as_its_request_allows(request in requests(), steps in steps()) {
        let settings = team_with(serde_json::json!({"channels": [{"channel": "slack:C1"}]}));
        let mut decision = opened(request, &settings);
        let mut now = Timestamp::UNIX_EPOCH;
        for step in steps {
            let was_open = decision.is_open();
            let (command, author) = match step.clone() {
                Step::Answer(round, answer) => (Command::Answer { round, answer }, person(1)),
                Step::Cancel => (Command::Cancel { only_run: None }, agent(AGENT)),
                Step::Show => (Command::Show { round: 1 }, Author::System),
                Step::PickUp => (Command::PickUp, agent(AGENT)),
                Step::Pass(seconds) => {
                    now += Duration::from_secs(seconds);
                    (Command::Lapse, Author::System)
                }
            };
            let events = apply(&decision, command, &author, &settings, now).unwrap_or_default();
            for event in events {
                prop_assert!(decision.is_open() || event.transition() == Transition::PickedUp);
                prop_assert_ne!(event.decision(), &decision);
                prop_assert!(decision.is_open() || event.decision().resolution() == decision.resolution());
                decision = event.into_decision();
            }
            let Some(resolution) = decision.resolution() else { continue };
            if !was_open {
                continue;
            }

            let request = decision.request();
            let choice = resolution.number.map(|number| &request.options[number - 1]);
            prop_assert_eq!(choice.map(|option| &option.id), resolution.option.as_ref());
            prop_assert_ne!(choice.is_some(), resolution.custom.is_some());
            prop_assert!(choice.is_none_or(|option| option.status != Availability::Unavailable));
            prop_assert!(!matches!(step, Step::Answer(Some(0 | 2), _)));
            if resolution.source != Source::Person {
                let advice = request.recommendation.as_ref().unwrap();
                prop_assert!(request.authority == Authority::Delegable);
                prop_assert!(advice.confidence != Some(Confidence::Low) && choice.unwrap().id == advice.option);
                prop_assert_eq!(choice.unwrap().status, Availability::Available);
            }
            if resolution.source == Source::Deadline {
                prop_assert!(now >= decision.shown_at().unwrap() + decision.timer().wait.unwrap().duration());
            }
        }
    }

    #[test]
    fn naming_owners_never_lets_anyone_new_answer(
        owners in principals(), anyone: bool, named in principals(), groups in principals(), is_guest: bool,
    ) {
        let owners = owners.into_iter().map(Owner::Named).chain(anyone.then_some(Owner::Anyone)).collect();
        let settings = Settings { owners, ..Settings::default() };
        let mut person = Person::bare("slack:U1".parse().unwrap());
        person.groups = groups.into_iter().filter(|group| group.is_group).collect();
        person.is_guest = is_guest;
        let mut names = person.groups.iter().chain([&person.id]);
        let listed = names.any(|name| settings.owners.contains(&Owner::Named(name.clone())));
        let is_owner = settings.permit(&Request::default(), &person).is_ok();
        prop_assert_eq!(is_owner, listed || anyone && !is_guest);
        let narrowed = Request { owners: named, ..Request::default() };
        prop_assert!(is_owner || settings.permit(&narrowed, &person).is_err());
    }

    #[test]
    fn a_typed_number_or_label_is_never_a_custom_answer(request in requests()) {
        let request = request.checked().unwrap();
        for (number, choice) in request.numbered() {
            let picked = Answer::Option { id: choice.id.clone(), note: None };
            prop_assert_eq!(read_typed(&request, &format!("#{number}")), Ok(picked.clone()));
            for typed in [number.to_string(), choice.label.clone()] {
                prop_assert!(read_typed(&request, &typed).ok().is_none_or(|answer| answer == picked));
                prop_assert_eq!(read_form(&request, None, Some(&typed)), read_typed(&request, &typed));
            }
        }
    }

    #[test]
    fn a_period_reads_back_as_written(seconds in 0..300_000_000u64, unit in select(vec![1, 60, 3_600, 86_400])) {
        let period = Period::seconds(seconds / unit * unit);
        prop_assert_eq!(period.to_string().parse(), Ok(period));
    }
}
