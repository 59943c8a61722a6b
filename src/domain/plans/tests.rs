use serde_json::{Value, json};

use super::*;
use crate::domain::{ChoiceOption, Settings};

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
    let choice = ChoiceOption {
        id: label.to_owned(),
        ..ChoiceOption::labelled(label)
    };
    let resolution = Resolution {
        by: Some("ana".to_owned()),
        ..Resolution::of(Some((1, &choice)), Source::Person, None, plan.created_at)
    };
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
    json!({"type": "ask", "item": item, "question": "Which?", "options": [], "recommendation": null})
}

fn infer(item: &str, confidence: &str) -> Value {
    let advice = json!({"label": "A", "confidence": confidence, "basis": "b", "consequences": "c", "would_change": "w"});
    let alternatives = ["B", "C"].map(|label| json!({"label": label, "consequence": "c"}));
    json!({"type": "infer", "item": item, "question": "Which?", "recommendation": advice, "alternatives": alternatives})
}

fn defer(item: &str, gate: &str) -> Value {
    json!({"type": "defer", "item": item, "gate": gate, "risk": "It may cost more"})
}

fn consider(plan: &Plan, fields: Value) -> Result<effects::Accepted, String> {
    let mut proposal = json!({"revision": plan.revision, "reply": "Next.", "effects": []});
    proposal
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    plan.consider(
        &serde_json::from_value(proposal).unwrap(),
        false,
        &settings(),
    )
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
    let invented = json!({"type": "conflict", "item": "stack", "claims": [{"source": "wiki", "says": "Go"}, {"source": "owner", "says": "C"}]});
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
        [1, 2, 3, 5, 7]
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
    let conflict = |item: &str| json!({"type": "conflict", "item": item, "claims": [{"source": "Brief", "says": "Go"}, {"source": "recommendation", "says": "A"}]});
    let optional = json!({"type": "add_item", "key": "font", "title": "Font", "authority": "delegable", "impact": "low", "nature": "decision", "depends_on": [], "required": false});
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
    let research = json!({"type": "suggest_research", "key": "rivals", "title": "Rivals", "why": "To compare", "risk_if_skipped": "It may exist"});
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
    let other = json!({"type": "add_item", "key": "budget", "title": "Budget", "authority": "owner", "impact": "high", "nature": "decision", "depends_on": [], "required": true});
    let refusal = consider(&plan, json!({"effects": [other, ask("budget")]}))
        .err()
        .unwrap();
    assert!(refusal.contains("put `non_goals` first"), "{refusal}");
    assert!(consider(&plan, json!({"effects": [ask("non_goals")]})).is_ok());
}
