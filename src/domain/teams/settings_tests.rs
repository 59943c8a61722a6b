use serde_json::{Value, json};

use crate::domain::{
    Authority, Refusal, Roster, Rule, Settings, SettingsChange,
    examples::{from_json, merged, request},
};

fn settings(fields: Value) -> Settings {
    let base = json!({
        "channels": [{"channel": "slack:C1"}, {"channel": "slack:C2"}, {"channel": "discord:1"}],
        "projects": {"Shop": [{"channel": "slack:C3"}]},
        "owners": ["slack:U1"],
    });
    from_json(merged(base, fields))
}

/// The field that a refusal names, or None if there was no refusal.
fn field_at_fault<T>(result: Result<T, Refusal>) -> Option<String> {
    match result.err()? {
        Refusal::Invalid { field, .. } => Some(field),
        other => panic!("{other}"),
    }
}

#[test]
fn a_card_goes_to_one_channel_on_each_platform() {
    let cases = [
        ("home", json!({}), "slack:C1 discord:1"),
        (
            "its project's",
            json!({"project": "shop"}),
            "slack:C3 discord:1",
        ),
        (
            "an unrouted project",
            json!({"project": "blog"}),
            "slack:C1 discord:1",
        ),
        (
            "the named one",
            json!({"project": "shop", "channel": "slack:C2"}),
            "slack:C2 discord:1",
        ),
        (
            "one that the team lost",
            json!({"channel": "slack:C9"}),
            "slack:C1 discord:1",
        ),
    ];
    let settings = settings(json!({}));
    for (name, fields, expected) in cases {
        let channels: Vec<String> = settings
            .destinations(&request(fields))
            .iter()
            .map(|destination| destination.channel.to_string())
            .collect();
        assert_eq!(channels.join(" "), expected, "{name}");
    }
}

#[test]
fn a_request_cannot_reach_beyond_the_team() {
    let with_policy = || json!({"policy": ["slack:U9"]});
    let anyone = || json!({"owners": ["anyone"]});
    let cases = [
        (
            "a project's channel",
            json!({}),
            json!({"channel": "slack:C3"}),
            None,
        ),
        (
            "a foreign channel",
            json!({}),
            json!({"channel": "slack:C9"}),
            Some("channel"),
        ),
        ("an owner", json!({}), json!({"owners": ["slack:U1"]}), None),
        (
            "a stranger",
            json!({}),
            json!({"owners": ["slack:U2"]}),
            Some("owners"),
        ),
        (
            "a person, where anyone may answer",
            anyone(),
            json!({"owners": ["slack:U2"]}),
            None,
        ),
        (
            "a group, where anyone may",
            anyone(),
            json!({"owners": ["slack:S2"]}),
            Some("owners"),
        ),
        (
            "policy with no group",
            json!({}),
            json!({"authority": "policy"}),
            Some("authority"),
        ),
        (
            "policy with a group",
            with_policy(),
            json!({"authority": "policy"}),
            None,
        ),
        (
            "policy for an owner outside the group",
            with_policy(),
            json!({"authority": "policy", "owners": ["slack:U1"]}),
            Some("owners"),
        ),
    ];
    for (name, team, fields, fault) in cases {
        let admitted = settings(team).admit(&request(fields));
        assert_eq!(field_at_fault(admitted).as_deref(), fault, "{name}");
    }
}

#[test]
fn a_rule_raises_authority_and_never_lowers_it() {
    let cases = [
        (
            "key:main-db=owner",
            json!({"key": "Main DB"}),
            Authority::Owner,
        ),
        (
            "key:main-db=owner",
            json!({"key": "cache"}),
            Authority::Delegable,
        ),
        ("key:main-db=owner", json!({}), Authority::Delegable),
        (
            "key:db=owner",
            json!({"key": "db", "authority": "policy"}),
            Authority::Policy,
        ),
        (
            "category:architecture=policy",
            json!({"category": "architecture"}),
            Authority::Policy,
        ),
        (
            "category:architecture=policy",
            json!({}),
            Authority::Delegable,
        ),
    ];
    for (rule, fields, authority) in cases {
        let name = format!("{rule} on {fields}");
        let mut asked = request(fields);
        settings(json!({"rules": [rule]})).raise(&mut asked);
        assert_eq!(asked.authority, authority, "{name}");
    }
}

#[test]
fn a_rule_raises_only_an_approvals_quorum() {
    let approval =
        |quorum: u32| json!({"key": "ship", "kind": "approval", "options": [], "quorum": quorum});
    let cases = [
        ("a lower quorum", approval(1), Some(2)),
        ("a higher quorum", approval(3), Some(3)),
        ("a choice", json!({"key": "ship"}), None),
    ];
    for (name, fields, quorum) in cases {
        let mut asked = request(fields);
        settings(json!({"rules": ["key:ship=owner+2"]})).raise(&mut asked);
        assert_eq!(asked.quorum, quorum, "{name}");
    }
}

#[test]
fn a_rule_is_read_as_people_write_it() {
    let cases = [
        ("Key:Main DB=Owner", Some("key:main_db=owner")),
        ("key:a=b=policy", Some("key:a=b=policy")),
        (
            "category:tool-installation=owner+2",
            Some("category:tool_installation=owner+2"),
        ),
        ("key:db=owner+1", Some("key:db=owner")),
        ("key:db=owner+0", None),
        ("key:db=owner+51", None),
        ("key:=owner", None),
        ("key:db", None),
        ("agent:planner=owner", None),
        ("category:cooking=owner", None),
    ];
    for (written, meant) in cases {
        let read = written.parse::<Rule>().ok().map(|rule| rule.to_string());
        assert_eq!(read.as_deref(), meant, "{written}");
    }
}

#[test]
fn checking_settings_drops_repeats_and_rules_that_do_nothing() {
    let given = settings(json!({
        "channels": [{"channel": "slack:C1", "workspace": "eu"}, {"channel": "slack:C1"}],
        "projects": {"shop": [{"channel": "slack:C1"}], "blog": []},
        "owners": ["slack:U2", "slack:U1", "slack:U2"],
        "rules": ["key:db=delegable", "key:ship=delegable+2"],
    }));
    let expected = settings(json!({
        "channels": [{"channel": "slack:C1", "workspace": "eu"}],
        "projects": {"shop": [{"channel": "slack:C1", "workspace": "eu"}]},
        "owners": ["slack:U2", "slack:U1"],
        "rules": ["key:ship=delegable+2"],
    }));
    assert_eq!(given.checked(), Ok(expected));
}

#[test]
fn a_change_of_settings_is_refused_if_it_names_nothing_or_leaves_no_owner() {
    let person = |id: &str| id.parse().unwrap();
    let unroute = |project: &str| SettingsChange::Unroute(project.to_owned());
    let cases = [
        (
            "the last named owner",
            SettingsChange::RemoveOwner(person("slack:U1")),
            Some("owner"),
        ),
        (
            "no owner",
            SettingsChange::RemoveOwner(person("slack:U2")),
            Some("owner"),
        ),
        (
            "a backup",
            SettingsChange::Dismiss(Roster::Backups, person("slack:U3")),
            None,
        ),
        (
            "no member",
            SettingsChange::Dismiss(Roster::Policy, person("slack:U3")),
            Some("name"),
        ),
        ("a project in another case", unroute("SHOP"), None),
        ("an unrouted project", unroute("blog"), Some("project")),
    ];
    for (name, change, fault) in cases {
        let team = settings(json!({"owners": ["anyone", "slack:U1"], "backups": ["slack:U3"]}));
        assert_eq!(
            field_at_fault(team.changed(change)).as_deref(),
            fault,
            "{name}"
        );
    }
}
