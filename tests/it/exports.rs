//! Exports, and reading them back.

use crate::support::*;

/// One of each kind of answer, in the run `first`.
async fn decide(w: &World) -> Vec<(Value, Value)> {
    let asked = [
        (
            database_with(json!({"key": "db", "phase": "Design 2", "agent": "architect"})),
            json!({"option": "sqlite", "note": "Small"}),
        ),
        (
            json!({"question": "Which: \"cache\"?", "options": ["no", "007"], "phase": "design"}),
            json!({"custom": "None,\nfor now: #1"}),
        ),
        (
            json!({"question": "Which CI?", "options": ["A", "B", "C"], "multiple": true, "key": "auth_token_ci"}),
            json!({"options": ["a", "c"]}),
        ),
        (
            json!({"question": "=Name?", "authority": "owner"}),
            json!({"custom": "@SUM(1);=2"}),
        ),
        (
            database_with(json!({"question": "And here?", "scope": "none"})),
            json!({"option": "sqlite"}),
        ),
        (
            database_with(json!({"question": "And here?", "scope": "none"})),
            json!({"option": "postgresql"}),
        ),
    ];
    for (request, answer) in &asked {
        let id = w.ask(with(request.clone(), json!({"run": "first"}))).await;
        w.admin()
            .post(&format!("/v1/decisions/{id}/answer"), answer.clone())
            .await
            .is(200);
    }
    asked.into()
}

#[tokio::test]
async fn an_exported_run_replays_the_same_choices_with_no_pause() {
    let w = World::without_chat().await;
    let asked = decide(&w).await;
    for format in ["rstack", "sniper"] {
        let script = format!(
            "yourcall export --run first --format {format} > file\nyourcall import file --run {format}"
        );
        w.shell(&script).end().await.exits(0);
        for (index, (request, _)) in asked.iter().enumerate() {
            let (first, again) = (
                w.decision(&format!("D-{}", index + 1)).await,
                w.asked(with(request.clone(), json!({"run": format}))).await,
            );
            let answer =
                |it: &Value| json!([it["resolution"]["options"], it["resolution"]["custom"]]);
            assert_eq!(
                (answer(&again), &again["resolution"]["source"]),
                (answer(&first), &json!("replay")),
                "{format}"
            );
        }
    }
    w.cli(&["export", "--run", "misspelled"]).await.exits(2);
    w.finish().await;
}

#[tokio::test]
async fn snipers_log_keeps_what_is_not_ours_and_follows_an_overrule() {
    let w = World::without_chat().await;
    let theirs = "# Our log\r\ndecisions:\r\n- id: D-design-007   # theirs\r\n  context: Queue — for mail\r\n  selected_option: 1\r\n  \
                  selected_label: Stale\r\n  options_snapshot: [Kafka, 3.10]\r\n  rationale: kept\r\n";
    w.write("log.yaml", &format!("\u{feff}{theirs}\r\nowner: ana\r\n"));
    decide(&w).await;
    let follower =
        w.shell("exec yourcall export --run first --format sniper --into log.yaml --follow");
    let log = async |part: &str| {
        eventually(part, async || {
            Some(w.read("log.yaml")).filter(|it| it.contains(part))
        })
        .await
    };
    let text = log("default/D-4").await;
    assert!(
        text.starts_with(theirs) && text.ends_with("\r\n\r\nowner: ana\r\n"),
        "{text}"
    );
    let records = serde_saphyr::from_str::<Value>(&text).unwrap()["decisions"].clone();
    assert_eq!(
        records[1],
        json!({
            "id": "D-design-008", "phase": "Design 2", "agent": "architect", "context": "Which database?", "selected_option": 1,
            "selected_label": "SQLite", "options_snapshot": ["PostgreSQL", "SQLite"], "custom_response": null,
            "timestamp": "2027-01-15T08:00:00Z", "note": "Small", "yourcall": "default/D-1",
        })
    );
    assert_eq!(
        json!([
            records[2]["id"],
            records[2]["selected_option"],
            records[2]["selected_label"]
        ]),
        json!(["D-design-009", null, null])
    );
    w.admin()
        .post(
            "/v1/decisions/D-1/overrule",
            json!({"option": "postgresql"}),
        )
        .await
        .is(200);
    let text = log("database?\"\r\n  selected_option: 0").await;
    assert!(
        text.starts_with(theirs)
            && text.matches("D-design-008").count() == 1
            && !text.contains("Small"),
        "{text}"
    );
    drop(follower);

    w.shell("yourcall import log.yaml --run next")
        .end()
        .await
        .exits(0);
    assert_eq!(
        verdict(
            &w.asked(json!({"question": "Queue", "options": ["Kafka", "3.10"], "run": "next"}))
                .await
        ),
        "3.10 replay"
    );

    for (old, kept) in [
        (
            "# Template\ndecisions: []\n",
            "# Template\ndecisions:\n  - id",
        ),
        (
            "v: 1.10\ndecisions: null # none\n",
            "v: 1.10\ndecisions: # none\n",
        ),
    ] {
        w.write("log.yaml", old);
        w.shell("yourcall export --run first --format sniper --into log.yaml")
            .end()
            .await
            .exits(0);
        has(&w.read("log.yaml"), kept);
        assert!(
            serde_saphyr::from_str::<Value>(&w.read("log.yaml")).unwrap()["decisions"][3]
                .is_object()
        );
    }
    w.finish().await;
}

#[tokio::test]
async fn a_contract_is_merged_and_a_file_that_does_not_parse_is_left_alone() {
    let w = World::without_chat().await;
    decide(&w).await;
    w.write(
        "contract.json",
        r#"{"z": 1, "User_Preferences": {"DB": "mysql", "cloud": "aws"}, "a": [2]}"#,
    );
    has(
        &w.shell("yourcall export --run first --format rstack --into contract.json")
            .end()
            .await
            .stderr,
        "auth_token_ci",
    );
    let merged = serde_json::from_str::<Value>(&w.read("contract.json"))
        .unwrap()
        .to_string();
    assert!(
        merged.starts_with(r#"{"z":1,"User_Preferences":{"DB":"sqlite","cloud":"aws","#)
            && !merged.contains("token"),
        "{merged}"
    );
    for (format, broken) in [
        ("rstack", "{\n\"a\": ,}"),
        ("sniper", "decisions:\n  - [a\n"),
        ("sniper", "decisions: 3"),
        ("sniper", "{\"decisions\": []}"),
    ] {
        w.write("broken", broken);
        let ended = w
            .shell(&format!(
                "yourcall export --run first --format {format} --into broken"
            ))
            .end()
            .await;
        assert_eq!((ended.exits(2), w.read("broken").as_str()), ("", broken));
        has(&ended.stderr, "left as it is");
    }

    w.write("a.yml", "execution: {mode: replay}\nuser_preferences:\n  db: mysql\n  cloud: none\n  db_password: hunter\n  logins: [{user: a}]\n  jira_credentials: {token: abc12345678}\n");
    w.write("b.json", r#"{"produced_by": "planner", "stories": 4}"#);
    w.write("c.json", r#"{"user_preferences": {"db": "sqlite"}}"#);
    w.shell("yourcall import a.yml b.json c.json --run next")
        .end()
        .await
        .exits(0);
    assert_eq!(
        w.admin().get("/v1/runs/next").await.is(200)["preferences"],
        json!({"cloud": "none", "db": "sqlite"})
    );
    has(
        &w.cli_with_input(&["import", "-", "--run", "next"], "db: {custom: }")
            .await
            .stderr,
        "empty `custom`",
    );
    w.finish().await;
}

#[tokio::test]
async fn learnings_are_exported_in_snipers_shape() {
    let w = World::without_chat().await;
    w.admin()
        .post(
            "/v1/learnings",
            json!({"sentence": "Keep it: small", "scope": {"agents": ["architect"]}}),
        )
        .await
        .is(201);
    w.write(
        "learnings/L-20270115-0001.yaml",
        "applied_in: [SNPR-1]\nconfidence: 0.1\n",
    );
    w.shell("yourcall export --format sniper-learnings --into learnings")
        .end()
        .await
        .exits(0);
    let expected = json!({
        "id": "L-20270115-0001", "status": "active", "confidence": 0.9, "created_at": "2027-01-15T08:00:00Z", "updated_at": "2027-01-15T08:00:00Z",
        "source": {"type": "human", "detail": "yourcall L-1"}, "learning": "Keep it: small", "scope": {"agents": ["architect"]}, "applied_in": ["SNPR-1"],
    });
    assert_eq!(
        serde_saphyr::from_str::<Value>(&w.read("learnings/L-20270115-0001.yaml")).unwrap(),
        expected
    );
    w.finish().await;
}

#[tokio::test]
async fn the_audit_has_each_round_with_who_could_answer_then_and_no_formula() {
    let w = World::on(Route::SlackHttp).await;
    decide(&w).await;
    w.set_team("default", &[1], &[w.chat.person(5)]).await;
    w.admin()
        .post(
            "/v1/decisions/D-1/overrule",
            json!({"option": "postgresql"}),
        )
        .await
        .is(200);
    w.pipeline()
        .put("/v1/runs/many", json!({"mode": "express"}))
        .await
        .is(200);
    for n in 0..110 {
        w.ask(database_with(json!({"run": "many", "key": n.to_string()})))
            .await;
    }
    let rows: Vec<Value> = w
        .cli(&["export"])
        .await
        .exits(0)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let brief = |row: &Value| {
        json!([
            row["id"],
            row["state"],
            row["answer"],
            row["could_answer"],
            row["source"]
        ])
    };
    assert_eq!(
        (rows.len(), brief(&rows[0])),
        (
            117,
            json!([
                "D-1",
                "overruled",
                "SQLite",
                ["slack:U1", "slack:U2"],
                "person"
            ])
        )
    );
    assert_eq!(
        brief(&rows[1]),
        json!(["D-1", "resolved", "PostgreSQL", ["slack:U5"], "person"])
    );

    let csv = w
        .cli(&["export", "--run", "first", "--format", "csv"])
        .await;
    let rows: Vec<csv::StringRecord> = csv::Reader::from_reader(csv.exits(0).as_bytes())
        .records()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        [&rows[2][5], &rows[4][4], &rows[4][5]],
        ["None,\nfor now: #1", "'=Name?", "'@SUM(1);'=2"]
    );
    has(
        w.cli(&["export", "--format", "markdown"]).await.exits(0),
        "- **answer:** None,\\\n  for now: \\#1",
    );
    w.finish().await;
}
