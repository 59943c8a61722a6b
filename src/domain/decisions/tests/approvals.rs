use super::*;

fn vote(vote: Vote) -> Command<'static> {
    Command::Vote { round: None, vote }
}

fn approve() -> Command<'static> {
    vote(Vote::Approve)
}

#[test]
fn what_each_vote_does() {
    let single = opened(approval(json!({})));
    let half = opened(approval(json!({"quorum": 2}))).after(approve(), &person(1));
    let edited = half.after(vote(Vote::EditDirectly), &person(2));
    let own = opened(approval(json!({"exclude_requester": "slack:U1"})));
    let changes = Vote::RequestChanges("Less".to_owned());
    let cases = [
        (
            "an owner approves",
            &single,
            Vote::Approve,
            person(1),
            "approve Person",
        ),
        ("a stranger", &single, Vote::Approve, person(7), "forbidden"),
        (
            "an admin token",
            &single,
            Vote::Approve,
            admin(),
            "forbidden",
        ),
        (
            "a token, without the team's leave",
            &single,
            Vote::Approve,
            answer_token("slack:U1"),
            "forbidden",
        ),
        (
            "the system",
            &single,
            Vote::Approve,
            Author::System,
            "forbidden",
        ),
        ("the requester", &own, Vote::Approve, person(1), "forbidden"),
        (
            "the same person twice",
            &half,
            Vote::Approve,
            person(1),
            "conflict",
        ),
        (
            "a second person",
            &half,
            Vote::Approve,
            person(2),
            "approve Person",
        ),
        (
            "a rejection, whoever approved",
            &half,
            Vote::Reject(None),
            person(2),
            "reject Person",
        ),
        (
            "changes",
            &single,
            changes,
            person(1),
            "request_changes Person",
        ),
        (
            "approving during an edit",
            &edited,
            Vote::Approve,
            person(1),
            "conflict",
        ),
        (
            "done, after an edit",
            &edited,
            Vote::Done,
            person(2),
            "edit_directly Person",
        ),
        (
            "done, with no edit",
            &single,
            Vote::Done,
            person(1),
            "conflict",
        ),
    ];
    for (name, decision, cast, author, expected) in cases {
        assert_eq!(
            outcome_of(decision, vote(cast), &author),
            expected,
            "{name}"
        );
    }
    assert!(edited.approvers().is_empty());
}

#[test]
fn who_may_revoke() {
    let by_owner = opened(approval(json!({}))).after(approve(), &person(1));
    let by_backup = opened(approval(json!({})))
        .escalated()
        .after(approve(), &person(3));
    let collected = by_owner.after(Command::PickUp, &agent(AGENT));
    let cases = [
        ("whoever approved", &by_owner, person(1), "open"),
        ("a backup who approved", &by_backup, person(3), "open"),
        ("another owner", &by_owner, person(2), "conflict"),
        ("a stranger", &by_owner, person(7), "forbidden"),
        (
            "whoever approved, after the pick-up",
            &collected,
            person(1),
            "conflict",
        ),
    ];
    for (name, decision, author, expected) in cases {
        assert_eq!(
            outcome_of(decision, vote(Vote::Revoke), &author),
            expected,
            "{name}"
        );
    }
}

#[test]
fn which_changes_of_settings_clear_approvals() {
    let asked = opened(approval(json!({"quorum": 2})));
    let by_owner = asked.after(approve(), &person(1));
    let by_backup = asked.escalated().after(approve(), &person(3));
    // The owner's vote completed the quorum, and was then taken back.
    let reopened = by_backup
        .after(approve(), &person(1))
        .after(vote(Vote::Revoke), &person(1));
    let cases = [
        (&by_owner, json!({"owners": ["slack:U1"]}), 0),
        (&by_owner, json!({"rules": ["key:deploy=policy"]}), 0),
        (&by_owner, json!({"rules": ["key:deploy=owner+3"]}), 1),
        (&by_owner, json!({"deadline": "1h"}), 1),
        (&by_owner, json!({"backups": []}), 1),
        (&by_backup, json!({"backups": []}), 0),
        (&reopened, json!({}), 1),
        (&reopened, json!({"backups": []}), 0),
    ];
    for (decision, change, left) in cases {
        assert_eq!(
            decision.under(&team_with(change.clone())).approvers().len(),
            left,
            "{change}"
        );
    }
}

#[test]
fn how_people_are_counted() {
    let one_way = json!([{"from": "slack:U1", "to": "discord:1"}]);
    let both_ways =
        json!([{"from": "slack:U1", "to": "discord:1"}, {"from": "discord:1", "to": "slack:U1"}]);
    let cases = [
        (vec![], json!([]), 0),
        (vec!["slack:U1", "slack:U2"], json!([]), 2),
        (vec!["discord:1", "discord:2"], json!([]), 2),
        (vec!["slack:U1", "discord:2"], json!([]), 1),
        (vec!["slack:U1", "discord:2"], one_way, 1),
        (vec!["slack:U1", "discord:2"], both_ways.clone(), 2),
        (vec!["slack:U1", "discord:1"], both_ways, 1),
    ];
    for (accounts, links, expected) in cases {
        let approvers: Vec<Approver> = accounts
            .iter()
            .map(|account| Approver {
                by_name: None,
                by: account.parse().unwrap(),
                at: START,
            })
            .collect();
        let settings = team_with(json!({"links": links}));
        assert_eq!(
            settings.headcount(&approvers),
            expected,
            "{accounts:?} with {links}"
        );
    }
}

#[test]
fn when_the_identical_request_gets_the_same_approval() {
    let open = opened(approval(json!({})));
    let approved = open.after(approve(), &person(1));
    let by_backup = open.escalated().after(approve(), &person(3));
    let edited = open
        .after(vote(Vote::EditDirectly), &person(1))
        .after(vote(Vote::Done), &person(1));
    let cancelled = open.after(Command::Cancel { only_run: None }, &admin());
    let rejected = open.after(vote(Vote::Reject(None)), &person(1));
    let newer = opened(approval(json!({"subject": "v2"})));
    let no_backups = team_with(json!({"backups": []}));
    let cases = [
        ("open", &open, None, team(), 99, true),
        ("approved", &approved, None, team(), 23, true),
        ("rejected", &rejected, None, team(), 23, true),
        ("approved too long ago", &approved, None, team(), 24, false),
        ("edited", &edited, None, team(), 0, false),
        ("cancelled", &cancelled, None, team(), 0, false),
        (
            "a newer subject since",
            &approved,
            Some(&newer),
            team(),
            0,
            false,
        ),
        (
            "refused since",
            &approved,
            Some(&rejected),
            team(),
            0,
            false,
        ),
        ("by a backup", &by_backup, None, team(), 0, true),
        (
            "by a backup since removed",
            &by_backup,
            None,
            no_backups,
            0,
            false,
        ),
    ];
    for (name, decision, later, settings, hours, expected) in cases {
        let later = Vec::from_iter(later.cloned());
        assert_eq!(
            decision.still_stands(&later, &[], &settings, START + hours * HOUR),
            expected,
            "{name}"
        );
    }
    let answered = opened(choice(json!({}))).after(answer("sqlite"), &person(1));
    let grown_phase = Reviewed::of_phase(open.request(), [&answered]);
    assert!(!approved.still_stands(&[], &grown_phase, &team(), START));
}

#[test]
fn an_approval_stays_open_while_anyone_waits() {
    let alone = opened(approval(json!({"run": "a"})));
    let two_runs = alone.after(
        Command::Join {
            run: Some("b"),
            session: None,
        },
        &agent(AGENT),
    );
    let two_tokens = alone.after(
        Command::Join {
            run: Some("a"),
            session: None,
        },
        &agent(OTHER_AGENT),
    );
    let only_b = two_runs.after(Command::CancelRun { name: "a" }, &agent(AGENT));
    let cancel = |only_run| Command::Cancel { only_run };
    let cancel_run = |name| Command::CancelRun { name };
    let newer_of = |token| {
        try_open(
            2,
            token,
            approval(json!({"subject": "v2"})),
            Background::default(),
        )
        .unwrap()
    };
    let own_newer = newer_of(AGENT);
    let others_newer = newer_of(OTHER_AGENT);
    let outdate = |newer| Command::Outdate { newer };
    let cases = [
        (
            "its only run",
            &alone,
            cancel_run("a"),
            agent(AGENT),
            "cancelled",
        ),
        (
            "one of two runs",
            &two_runs,
            cancel_run("a"),
            agent(AGENT),
            "open",
        ),
        (
            "one of two runs, by an admin",
            &two_runs,
            cancel_run("a"),
            admin(),
            "open",
        ),
        (
            "one of two runs, by id",
            &two_runs,
            cancel(Some("b")),
            agent(AGENT),
            "open",
        ),
        (
            "all of a token's runs",
            &two_runs,
            cancel(None),
            agent(AGENT),
            "cancelled",
        ),
        (
            "the last run, which only joined",
            &only_b,
            cancel_run("b"),
            agent(AGENT),
            "cancelled",
        ),
        (
            "one of two tokens",
            &two_tokens,
            cancel(None),
            agent(AGENT),
            "open",
        ),
        (
            "one of two tokens in a run",
            &two_tokens,
            cancel_run("a"),
            agent(AGENT),
            "open",
        ),
        (
            "a token that never waited",
            &alone,
            cancel(None),
            agent(OTHER_AGENT),
            "forbidden",
        ),
        ("an admin", &two_tokens, cancel(None), admin(), "cancelled"),
        (
            "an owner",
            &two_tokens,
            cancel(None),
            person(1),
            "cancelled",
        ),
        (
            "its token's newer subject",
            &two_runs,
            outdate(&own_newer),
            agent(AGENT),
            "superseded",
        ),
        (
            "another token's newer subject",
            &alone,
            outdate(&others_newer),
            agent(OTHER_AGENT),
            "open",
        ),
        (
            "an admin's newer subject",
            &two_tokens,
            outdate(&others_newer),
            admin(),
            "superseded",
        ),
    ];
    for (name, decision, command, author, expected) in cases {
        assert_eq!(outcome_of(decision, command, &author), expected, "{name}");
    }
    let asker = caller(AGENT, Role::Ask, "ask");
    assert!(only_b.withdrawal_of(&asker, Some("a")).is_some());
    assert!(only_b.withdrawal_of(&asker, Some("b")).is_none());
}
