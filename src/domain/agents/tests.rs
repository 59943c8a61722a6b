use super::{agent::*, tools::*};
use crate::domain::{Period, Timestamp, TokenId, nickname};

fn at(seconds: i64) -> Timestamp {
    Timestamp::from_timestamp(seconds, 0).unwrap()
}

#[test]
fn a_session_keeps_its_name_in_every_release() {
    assert_eq!(nickname("s1"), "merry-walrus");
}

#[test]
fn a_rule_is_offered_only_if_it_covers_the_command_itself() {
    let prefix = |words: &str| Some(Coverage::Prefix(words.to_owned()));
    let exactly = |line: &str| Some(Coverage::Command(line.to_owned()));
    let cases = [
        (
            "npm install jq",
            Some("npm install *"),
            prefix("npm install"),
        ),
        (
            "npm install jq",
            Some("npm install:*"),
            prefix("npm install"),
        ),
        ("npm install jq", None, exactly("npm install jq")),
        ("npm install jq", Some("*"), exactly("npm install jq")),
        ("npm install jq", Some("rm *"), exactly("npm install jq")),
        (
            "npm test && ls",
            Some("npm test *"),
            exactly("npm test && ls"),
        ),
        ("echo `date`", None, None),
    ];
    for (command, rule, expected) in cases {
        let tool = ToolUse {
            name: "Bash".to_owned(),
            command: Some(command.to_owned()),
            folder: None,
            rule: rule.map(str::to_owned),
        };
        assert_eq!(tool.coverage(), expected, "{command} with {rule:?}");
    }
}

#[test]
fn a_prefix_covers_only_one_plain_command() {
    let coverage = Coverage::Prefix("npm test".to_owned());
    for command in ["npm test", "npm test -- --watch 'a b'"] {
        assert!(coverage.includes(command), "{command}");
    }
    for command in [
        "npm tests",
        "npm test; ls",
        "npm test | sh",
        "npm test $(ls)",
        "npm test > a",
        "npm test\nls",
        "sudo npm test",
    ] {
        assert!(!coverage.includes(command), "{command}");
    }
}

#[test]
fn check_ins_move_an_agent_between_its_states() {
    use AgentState::*;
    let says = |state| CheckIn {
        state: Some(state),
        ..CheckIn::default()
    };
    let back_within = |seconds| CheckIn {
        back_within: Some(Period::seconds(seconds)),
        ..CheckIn::default()
    };
    // The check-ins, then the state and whether it has left.
    let cases = [
        (vec![says(Finished)], Finished, false),
        (vec![says(Finished), says(Working)], Working, false),
        (vec![back_within(0)], Gone, true),
        (vec![says(Finished), back_within(0)], Finished, true),
        (
            vec![says(Finished), back_within(0), back_within(60)],
            Finished,
            true,
        ),
        (vec![says(Finished), says(Gone)], Finished, false),
        (vec![back_within(0), back_within(60)], Working, false),
        (vec![back_within(0), says(Working)], Working, false),
    ];
    for (check_ins, state, has_left) in cases {
        let mut agent = Agent::new(TokenId(1), "s1", at(0));
        for check_in in &check_ins {
            agent = agent.after(check_in, at(1)).unwrap();
        }
        assert_eq!(
            (agent.state, agent.has_left()),
            (state, has_left),
            "{check_ins:?}"
        );
    }
}
