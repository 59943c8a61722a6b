use serde_json::{Value, json};

use super::{agenda::Priority, *};
use crate::domain::{
    DecisionId, Settings, TeamId, Timestamp,
    examples::{from_json, merged, picked},
};

fn settings() -> Settings {
    Settings {
        policy: vec!["slack:U9".parse().unwrap()],
        ..Settings::default()
    }
}

fn plan(profile: &str) -> Plan {
    let source = Document {
        name: "brief".to_owned(),
        text: "Use Go.".to_owned(),
    };
    let start = Start {
        goal: "a site".to_owned(),
        profile: Some(profile.to_owned()),
        sources: vec![source],
        ..Start::default()
    };
    Plan::start(
        TeamId(1),
        PlanId(1),
        "abcdefgh".to_owned(),
        start,
        "ana",
        &settings(),
        Timestamp::UNIX_EPOCH,
    )
    .unwrap()
}

fn answer(plan: &mut Plan, key: &str, label: &str) {
    let resolution = picked(label);
    plan.settle(
        key,
        Settled {
            decision: DecisionId(1),
            resolution,
            reason: None,
        },
    );
}

/// With its first gate passed.
fn framed(profile: &str) -> Plan {
    let mut plan = plan(profile);
    for item in plan
        .contents
        .items
        .clone()
        .iter()
        .filter(|item| item.gate == "frame")
    {
        answer(&mut plan, item.key(), "yes");
    }
    plan
}

fn ask(item: &str) -> Value {
    json!({
        "type": "ask",
        "item": item,
        "question": "Which?",
        "options": [],
        "recommendation": null,
    })
}

fn infer(item: &str, confidence: &str) -> Value {
    let advice = json!({
        "label": "A",
        "confidence": confidence,
        "basis": "b",
        "consequences": "c",
        "would_change": "w",
    });
    let alternatives = ["B", "C"].map(|label| json!({"label": label, "consequence": "c"}));
    json!({
        "type": "infer",
        "item": item,
        "question": "Which?",
        "recommendation": advice,
        "alternatives": alternatives,
    })
}

fn defer(item: &str, gate: &str) -> Value {
    json!({"type": "defer", "item": item, "gate": gate, "risk": "It may cost more"})
}

fn consider(plan: &Plan, fields: Value) -> Result<proposal::Accepted, String> {
    let empty = json!({"revision": plan.revision, "reply": "Next.", "effects": []});
    plan.consider(&from_json(merged(empty, fields)), false, &settings())
        .map_err(|reasons| reasons.join("\n"))
}

fn after(plan: &Plan, effects: Value) -> Plan {
    consider(plan, json!({"effects": effects})).unwrap().plan
}

fn changed(plan: &Plan, change: Change) -> Plan {
    plan.changed(change, "ana", &settings(), plan.created_at)
        .unwrap()
}

fn state(plan: &Plan, key: &str) -> ItemState {
    plan.contents.item(key).unwrap().state
}

#[test]
fn the_shipped_profiles_pass_their_own_checks() {
    for profile in settings().all_profiles() {
        assert_eq!(profile.clone().checked().as_ref(), Ok(profile));
    }
    assert!(
        Settings::default()
            .profile("regulated")
            .unwrap_err()
            .to_string()
            .contains("policy group")
    );
}

#[test]
fn each_refusal_gives_its_reason() {
    let plan = framed("regulated");
    let reading = json!({"type": "read_answer", "item": "budget", "answer": "Any"});
    let invented = json!({
        "type": "conflict",
        "item": "stack",
        "claims": [{"source": "wiki", "says": "Go"}, {"source": "owner", "says": "C"}],
    });
    for (proposal, reason) in [
        (
            json!({"revision": 0, "effects": [ask("budget")]}),
            "stale revision",
        ),
        (
            json!({"effects": [ask("outcome")]}),
            "invalid transition: `outcome` is accepted",
        ),
        (
            json!({"effects": [infer("database_engine", "high")]}),
            "depends on `data_handling`",
        ),
        (
            json!({"effects": [defer("scope", "launch")]}),
            "cannot be deferred",
        ),
        (
            json!({"effects": [infer("budget", "high")]}),
            "has owner authority",
        ),
        (
            json!({"effects": [infer("data_handling", "high")]}),
            "has policy authority",
        ),
        (
            json!({"effects": [defer("budget", "release")]}),
            "a deferral past its gate",
        ),
        (
            json!({"effects": [ask("budget"), {"type": "declare_ready"}]}),
            "not ready to launch",
        ),
        (
            json!({"effects": [ask("budget"), ask("data_handling")]}),
            "more than one question",
        ),
        (
            json!({"effects": [ask("budget")], "reply": "How much? And when?"}),
            "more than one question",
        ),
        (json!({"effects": [infer("stack", "high")]}), "no next step"),
        (json!({"effects": [ask("stack")]}), "is delegable"),
        (json!({"effects": [ask("colour")]}), "no item `colour`"),
        (json!({"effects": [reading]}), "nobody wrote anything"),
        (
            json!({"effects": [invented]}),
            "brief, owner, recommendation",
        ),
    ] {
        let reasons = consider(&plan, proposal).err().unwrap();
        assert!(reasons.contains(reason), "{reason}: {reasons}");
    }
}

#[test]
fn the_agenda_follows_the_priorities_unless_people_reorder_or_park() {
    let plan = framed("product");
    assert_eq!(plan.contents.current_gate(), Some("design"));
    assert_eq!(
        [
            "stack",
            "budget",
            "main_risk",
            "connections",
            "release_approval"
        ]
        .map(|key| plan.contents.priority(plan.contents.item(key).unwrap())),
        [
            Priority::Blocking,
            Priority::HighImpact,
            Priority::Risk,
            Priority::SetupOrResearch,
            Priority::Other
        ]
    );
    let agenda = plan.agenda();
    assert_eq!(
        (agenda.now.unwrap(), agenda.next.join(" ")),
        (
            "stack".to_owned(),
            "budget main_risk connections".to_owned()
        )
    );
    assert_eq!(
        changed(&plan, Change::First("connections".to_owned()))
            .agenda()
            .now
            .unwrap(),
        "connections"
    );
    let parked = changed(&plan, Change::ParkItem("stack".to_owned())).agenda();
    assert!(parked.now.unwrap() == "budget" && parked.later.contains(&"stack".to_owned()));
}

#[test]
fn simple_mode_escalates_a_consequential_doubt_with_no_star() {
    let plan = framed("prototype");
    let doubted = consider(&plan, json!({"effects": [infer("stack", "low")]})).unwrap();
    assert_eq!(state(&doubted.plan, "stack"), ItemState::Asked);
    assert!(doubted.questions[0].request.star().is_none());
    let sure = after(
        &plan,
        json!([infer("stack", "high"), defer("hosting", "release")]),
    );
    assert!(state(&sure, "stack") == ItemState::Inferred && sure.is_ready());
}

#[test]
fn a_changed_answer_reopens_only_what_depends_on_it() {
    let mut plan = after(
        &framed("product"),
        json!([
            infer("stack", "high"),
            infer("database_engine", "high"),
            infer("main_risk", "high"),
            ask("budget")
        ]),
    );
    answer(&mut plan, "stack", "B");
    assert_eq!(
        ["database_engine", "main_risk", "scope"].map(|key| state(&plan, key)),
        [
            ItemState::Unresolved,
            ItemState::Inferred,
            ItemState::Accepted
        ]
    );
}

#[test]
fn a_change_of_profile_is_previewed_and_deletes_nothing() {
    let plan = framed("product");
    let preview = plan.preview(settings().profile("prototype").unwrap());
    assert_eq!(
        (
            preview.added.len(),
            preview.removed.len(),
            preview.kept.len()
        ),
        (0, 8, 5)
    );
    let to = |plan: &Plan, name: &str| {
        changed(
            plan,
            Change::Profile {
                name: name.to_owned(),
                revision: plan.revision,
            },
        )
    };
    let smaller = to(&plan, "prototype");
    assert_eq!(state(&smaller, "users"), ItemState::Retained);
    assert_eq!(to(&smaller, "product").contents, plan.contents);
    let stale = Change::Profile {
        name: "prototype".to_owned(),
        revision: 0,
    };
    assert!(
        plan.changed(stale, "ana", &settings(), plan.created_at)
            .is_err()
    );
}

#[test]
fn a_conflict_holds_a_gate_only_if_the_gate_depends_on_it() {
    let conflict = |item: &str| {
        json!({
            "type": "conflict",
            "item": item,
            "claims": [{"source": "Brief", "says": "Go"}, {"source": "recommendation", "says": "A"}],
        })
    };
    let optional = json!({
        "type": "add_item",
        "key": "font",
        "title": "Font",
        "authority": "delegable",
        "impact": "low",
        "nature": "decision",
        "depends_on": [],
        "required": false,
    });
    let ready = after(
        &framed("prototype"),
        json!([
            optional,
            conflict("font"),
            infer("stack", "high"),
            infer("hosting", "high")
        ]),
    );
    assert!(ready.is_ready());
    let mut held = consider(
        &ready,
        json!({"effects": [conflict("stack"), ask("stack")]}),
    )
    .unwrap();
    assert!(
        held.questions[0]
            .request
            .context
            .as_ref()
            .unwrap()
            .contains("- brief: Go\n- recommendation: A")
    );
    assert!(!held.plan.is_ready());
    answer(&mut held.plan, "stack", "A");
    assert!(held.plan.is_ready());
}

#[test]
fn research_holds_nothing_up_and_skipping_it_records_the_risk() {
    let research = json!({
        "type": "suggest_research",
        "key": "rivals",
        "title": "Rivals",
        "why": "To compare",
        "risk_if_skipped": "It may exist",
    });
    let mut plan = after(
        &framed("prototype"),
        json!([infer("stack", "high"), infer("hosting", "high"), research]),
    );
    assert!(plan.is_ready());
    answer(&mut plan, "rivals", "skip");
    assert_eq!(
        plan.contents
            .open_notes(NoteKind::Risk)
            .next()
            .unwrap()
            .text,
        "Research skipped (Rivals): It may exist"
    );
}

#[test]
fn a_retained_answer_falls_with_what_it_rests_on() {
    let plan = after(
        &framed("product"),
        json!([
            infer("stack", "high"),
            infer("database_engine", "high"),
            ask("budget")
        ]),
    );
    let mut smaller = changed(
        &plan,
        Change::Profile {
            name: "prototype".to_owned(),
            revision: plan.revision,
        },
    );
    assert!(smaller.answers().contains_key("database_engine"));
    answer(&mut smaller, "stack", "B");
    assert!(!smaller.answers().contains_key("database_engine"));
}

#[test]
fn what_an_owner_put_first_is_asked_first() {
    let mut plan = plan("prototype")
        .changed(
            Change::First("non_goals".to_owned()),
            "ana",
            &settings(),
            Timestamp::UNIX_EPOCH,
        )
        .unwrap();
    answer(&mut plan, "outcome", "yes");
    answer(&mut plan, "scope", "yes");
    let other = json!({
        "type": "add_item",
        "key": "budget",
        "title": "Budget",
        "authority": "owner",
        "impact": "high",
        "nature": "decision",
        "depends_on": [],
        "required": true,
    });
    let refusal = consider(&plan, json!({"effects": [other, ask("budget")]}))
        .err()
        .unwrap();
    assert!(refusal.contains("put `non_goals` first"), "{refusal}");
    assert!(consider(&plan, json!({"effects": [ask("non_goals")]})).is_ok());
}

#[test]
fn a_time_to_launch_is_read_as_people_write_it() {
    let now: Timestamp = "2027-01-10T12:00:00Z".parse().unwrap();
    let at = |time: &str| Some(When::At(time.parse().unwrap()));
    let cases = [
        ("NOW", Some(When::Now)),
        ("park", Some(When::Park)),
        ("in 4h", at("2027-01-10T16:00:00Z")),
        ("in 2 days", at("2027-01-12T12:00:00Z")),
        ("2027-01-20 09:00", at("2027-01-20T08:00:00Z")),
        ("2027-01-20 9am Asia/Tokyo", at("2027-01-20T00:00:00Z")),
        ("2027-01-20T09:00:00Z", at("2027-01-20T09:00:00Z")),
        ("2027-01-01 09:00", None),
        ("2027-01-20 09:00 Mars", None),
        ("soon", None),
    ];
    for (written, expected) in cases {
        let read = When::read(written, chrono_tz::Europe::Berlin, now);
        assert_eq!(read.ok(), expected, "{written}");
    }
}

#[test]
fn a_change_is_refused_where_the_plans_state_forbids_it() {
    let key = |key: &str| key.to_owned();
    let launch = |revision: u32| Change::Launch {
        revision,
        when: "now".to_owned(),
    };
    let cases = [
        (Stage::Launched, Change::Resume {}, "is frozen"),
        (Stage::Parked, Change::Say(key("hello")), "Resume it first"),
        (Stage::Planning, Change::Retry {}, "no failed turn"),
        (
            Stage::Planning,
            Change::First(key("scope")),
            "must be reopened first",
        ),
        (
            Stage::Planning,
            Change::ParkItem(key("scope")),
            "must be reopened first",
        ),
        (
            Stage::Planning,
            Change::Reopen(key("stack")),
            "no answer to reopen",
        ),
        (
            Stage::Planning,
            Change::First(key("colour")),
            "no item `colour`",
        ),
        (Stage::Planning, launch(0), "has changed since you saw it"),
        (
            Stage::Planning,
            launch(1),
            "the gate `design` is not passed",
        ),
    ];
    for (stage, change, reason) in cases {
        let mut plan = framed("product");
        plan.state = stage;
        let refusal = plan
            .changed(change, "ana", &settings(), plan.created_at)
            .unwrap_err();
        assert!(refusal.to_string().contains(reason), "{reason}: {refusal}");
    }
}

#[test]
fn each_part_of_a_route_comes_from_the_first_layer_that_sets_it() {
    let routings = |system: Value| {
        let plan = json!({"model": "own"});
        let project = json!({"model": "hidden", "effort": "high"});
        Routings([plan, project, system].map(from_json))
    };
    let whole = routings(json!({"provider": "openai", "account": "main", "effort": "low"}));
    let expected =
        json!({"provider": "openai", "account": "main", "model": "own", "effort": "high"});
    assert_eq!(whole.route(), Ok(from_json(expected)));
    assert_eq!(
        whole.effective().map(|(_, part)| part.unwrap().1),
        [Layer::System, Layer::System, Layer::Plan, Layer::Project]
    );
    let problem = routings(json!({})).route().unwrap_err();
    assert!(
        problem.contains("nothing sets the provider, account."),
        "{problem}"
    );
}

#[test]
fn an_input_that_is_shown_under_a_name_keeps_its_authors_id() {
    let mut plan = changed(&plan("prototype"), Change::Say("hello".to_owned()));
    plan.sign_last_input("Ana Lima".to_owned());
    assert_eq!(plan.inputs[0].by, "Ana Lima");
    assert_eq!(plan.inputs[0].author_id.as_deref(), Some("ana"));
}
