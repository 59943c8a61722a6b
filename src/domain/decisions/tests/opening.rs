use super::*;

#[test]
fn what_settles_a_new_request() {
    let fallback = json!(["PostgreSQL", {"label": "SQLite", "fallback": true}]);
    let no_star = json!({"recommendation": null});
    let with_fallback = json!({"recommendation": null, "options": fallback});
    let owner = json!({"authority": "owner"});
    let policy = json!({"authority": "policy"});
    // The request's fields, the mode, whether a preference and a memory exist, and the result.
    let cases = [
        (json!({}), Mode::Interactive, false, false, "open"),
        (json!({}), Mode::Interactive, true, false, "open"),
        (json!({}), Mode::Replay, true, true, "sqlite Replay"),
        (json!({}), Mode::Express, false, true, "sqlite Memory"),
        (json!({}), Mode::Express, false, false, "postgresql Express"),
        (json!({}), Mode::Replay, false, false, "postgresql Defaults"),
        (no_star.clone(), Mode::Express, false, false, "open"),
        (no_star, Mode::Replay, false, false, "invalid key"),
        (with_fallback, Mode::Replay, false, false, "sqlite Fallback"),
        (owner.clone(), Mode::Express, false, false, "open"),
        (owner.clone(), Mode::Replay, true, false, "sqlite Replay"),
        (owner, Mode::Replay, false, false, "invalid key"),
        (policy, Mode::Replay, true, true, "open"),
    ];
    for (fields, mode, has_preference, has_memory, expected) in cases {
        let mut run = Run::default();
        run.for_all.mode = mode;
        run.for_all.preferences_trusted = true;
        if has_preference {
            run.for_all
                .preferences
                .insert("db".to_owned(), json!("SQLite"));
        }
        let mut background = Background {
            run: Some(run),
            ..Background::default()
        };
        if has_memory {
            let earlier = opened(choice(json!({"key": "db"}))).after(answer("sqlite"), &person(1));
            background.memories.extend(Memory::of(&earlier, &person(1)));
        }
        let request = choice(merged(json!({"key": "db", "run": "a"}), fields.clone()));
        assert_eq!(
            told(try_open(2, AGENT, request, background)),
            expected,
            "{fields} in {mode}"
        );
    }
}

#[test]
fn nothing_settles_a_new_approval() {
    for mode in [Mode::Express, Mode::Replay] {
        let mut run = Run {
            just_decide: true,
            ..Run::default()
        };
        run.for_all.mode = mode;
        run.for_all.preferences_trusted = true;
        run.for_all
            .preferences
            .insert("deploy".to_owned(), json!("approve"));
        let background = Background {
            run: Some(run),
            ..Background::default()
        };
        assert_eq!(
            told(try_open(
                1,
                AGENT,
                approval(json!({"run": "a"})),
                background
            )),
            "open"
        );
    }
}

#[test]
fn which_request_a_request_id_repeats() {
    let stored = opened(choice(json!({"request_id": "r", "authority": "owner"})));
    let cases = [
        (json!({"authority": "owner"}), true),
        (json!({"authority": "delegable"}), true),
        (json!({"authority": "policy"}), false),
        (json!({"authority": "owner", "context": "Other"}), false),
    ];
    for (fields, expected) in cases {
        let request = choice(merged(json!({"request_id": "r"}), fields.clone()));
        assert_eq!(
            stored.require_same_request(&request).is_ok(),
            expected,
            "{fields}"
        );
    }
}
