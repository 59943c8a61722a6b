use super::*;

fn lapsed(decision: &Decision, hours: u32) -> Decision {
    let now = START + hours * HOUR;
    decision
        .try_after(Command::Lapse, &Author::System, &team(), now)
        .unwrap()
}

#[test]
fn what_silence_does() {
    let plain = opened(choice(json!({})));
    let discussed = plain.after(
        Command::Discuss {
            round: None,
            text: "Why?".to_owned(),
        },
        &person(1),
    );
    let replied = discussed.after(
        Command::Reply {
            text: "Because".to_owned(),
        },
        &agent(AGENT),
    );
    let raised =
        opened(choice(json!({"key": "db"}))).under(&team_with(json!({"rules": ["key:db=owner"]})));
    let mut unseen = opened(choice(json!({"deadline": "1h"})));
    unseen.timer.wait_for_new_card();
    let cases = [
        ("before the team's deadline", &plain, 23, "open"),
        ("at the team's deadline", &plain, 24, "postgresql Deadline"),
        (
            "at its own deadline",
            &opened(choice(json!({"deadline": "1h"}))),
            1,
            "postgresql Deadline",
        ),
        (
            "with no deadline",
            &opened(choice(json!({"deadline": "never"}))),
            999,
            "open",
        ),
        (
            "with no ★",
            &opened(choice(json!({"recommendation": null}))),
            999,
            "open",
        ),
        (
            "an owner's",
            &opened(choice(json!({"authority": "owner"}))),
            999,
            "open",
        ),
        (
            "an owner's, at its own deadline",
            &opened(choice(json!({"authority": "owner", "deadline": "1h"}))),
            1,
            "expired",
        ),
        (
            "an approval",
            &opened(approval(json!({"deadline": "1h"}))),
            1,
            "expired",
        ),
        ("what nobody saw", &unseen, 1, "expired"),
        ("what a rule has raised", &raised, 999, "open"),
        ("while it is discussed", &discussed, 999, "open"),
        ("after the reply", &replied, 24, "postgresql Deadline"),
    ];
    for (name, decision, hours, expected) in cases {
        assert_eq!(told(Ok(lapsed(decision, hours))), expected, "{name}");
    }
}

#[test]
fn when_reminders_fall() {
    let cases = [
        (json!({}), vec![12, 18]),
        (json!({"deadline": "8h"}), vec![4, 6]),
        (json!({"authority": "owner"}), vec![24, 36]),
        (json!({"deadline": "9m"}), vec![]),
    ];
    for (fields, expected) in cases {
        let mut decision = opened(choice(fields.clone()));
        let mut hours = Vec::new();
        while let Some(time) = decision.timer().remind_at {
            hours.push((time - START).num_hours());
            decision = lapsed(&decision, (time - START).num_hours() as u32);
        }
        assert_eq!(hours, expected, "{fields}");
    }
}

#[test]
fn which_choices_follow_a_lapse_in_their_run() {
    let lapsed = lapsed(&opened(choice(json!({"run": "a"}))), 24);
    let cases = [
        (AGENT, json!({"run": "a"}), "postgresql Defaults"),
        (OTHER_AGENT, json!({"run": "a"}), "open"),
        (AGENT, json!({"run": "a", "deadline": "99h"}), "open"),
        (AGENT, json!({"run": "a", "authority": "owner"}), "open"),
    ];
    for (token, fields, expected) in cases {
        let other = try_open(2, token, choice(fields.clone()), Background::default()).unwrap();
        let command = Command::FollowSilence { lapsed: &lapsed };
        assert_eq!(
            outcome_of(&other, command, &Author::System),
            expected,
            "token {token}: {fields}"
        );
    }
}
