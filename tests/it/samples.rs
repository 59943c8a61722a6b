//! Upstream's own prompts and files, where they are at hand.

use crate::support::*;

#[tokio::test]
#[ignore = "needs PIPELINE_SAMPLES, a folder of SNIPER's and RStack's samples"]
async fn upstream_samples_are_read_as_expected() {
    let (w, folder) = (
        World::without_chat().await,
        std::env::var("PIPELINE_SAMPLES").unwrap(),
    );
    let sample = |name: &str| std::fs::read_to_string(format!("{folder}/{name}")).unwrap();
    // For each decision: how many options it has, and which has the ★.
    for (name, expected, first_star) in [
        (
            "sniper-prompt-boxed.txt",
            &[(3, 1)][..],
            "JWT with refresh tokens",
        ),
        ("rstack-prompt-ticketing.txt", &[(6, 5)], "File-Based"),
        ("rstack-prompt-missing-tool.txt", &[(4, 3)], "Skip"),
        (
            "rstack-batch-deployment.txt",
            &[(4, 1), (6, 1), (6, 5), (4, 1)],
            "Docker + Docker Compose",
        ),
        (
            "rstack-batch-settled-group.txt",
            &[(2, 1), (3, 1)],
            "Run npm init + install dependencies",
        ),
    ] {
        let ended = w
            .cli_with_input(&["ask", "--file", "-", "--dry-run"], &sample(name))
            .await;
        ["│", "─", "unavailable", "needs_credentials"]
            .iter()
            .for_each(|part| lacks(ended.exits(0), part));
        let decisions = serde_json::from_str::<Value>(&ended.stdout).unwrap()["decisions"].clone();
        let shape = |it: &Value| {
            let options = it["options"].as_array().unwrap();
            (
                options.len(),
                options
                    .iter()
                    .position(|option| option["id"] == it["recommendation"]["option"])
                    .unwrap()
                    + 1,
            )
        };
        assert_eq!(
            decisions
                .as_array()
                .unwrap()
                .iter()
                .map(shape)
                .collect::<Vec<_>>(),
            expected,
            "{name}"
        );
        assert_eq!(
            decisions[0]["options"][expected[0].1 - 1]["label"],
            first_star
        );
        if name.starts_with("sniper") {
            assert!(
                decisions[0]["recommendation"]["rationale"]
                    .as_str()
                    .unwrap()
                    .ends_with("session state.")
            );
        }
    }
    let form = w
        .cli_with_input(
            &["ask", "--file", "-", "--dry-run"],
            &sample("rstack-form-not-a-choice.txt"),
        )
        .await;
    form.exits(2);
    has(&form.stderr, "line 7: this is a form");

    for (file, expected) in [
        (
            sample("rstack-pipeline-preferences.yml"),
            "github_actions none sqlite docker_compose local file_based",
        ),
        (
            format!("{{{}}}", sample("rstack-contract-fragment.txt")),
            "github_actions aws postgresql docker_compose jira_cloud",
        ),
    ] {
        w.cli_with_input(&["import", "-", "--run", "r"], &file)
            .await
            .exits(0);
        let preferences = w.admin().get("/v1/runs/r").await.is(200)["preferences"].clone();
        assert_eq!(
            preferences
                .as_object()
                .unwrap()
                .values()
                .filter_map(Value::as_str)
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
        assert_eq!(preferences.get("ticketing_credentials"), None);
    }

    let queue = sample("rstack-decision-queue.json");
    for (text, posted) in [
        (queue.clone(), 0),
        (queue.replace("\"resolved\"", "\"pending\""), 1),
    ] {
        w.write("decisions.json", &text);
        w.shell("yourcall bridge rstack . --once")
            .end()
            .await
            .exits(0);
        assert_eq!(
            (
                w.read("decisions.json"),
                w.admin().get("/v1/decisions").await.is(200)["decisions"]
                    .as_array()
                    .unwrap()
                    .len()
            ),
            (text, posted)
        );
    }
    assert_eq!(
        w.decision("D-1").await["recommendation"]["option"],
        "stripe"
    );
    w.finish().await;
}
