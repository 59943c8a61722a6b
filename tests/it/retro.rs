//! Retros, and finishing a run.

use crate::support::*;

async fn decide(w: &World, key: &str, agent: &str, answer: Value, result: Option<&str>) -> String {
    let id = w
        .ask(database_with(json!({"key": key, "run": "build", "project": "shop", "agent": agent, "phase": "design"})))
        .await;
    w.admin()
        .post(&format!("/v1/decisions/{id}/answer"), answer)
        .await
        .is(200);
    if let Some(result) = result {
        w.pipeline()
            .post(
                &format!("/v1/decisions/{id}/outcome"),
                json!({"round": 1, "result": result}),
            )
            .await
            .is(200);
    }
    id
}

scenario! {
    async fn a_retro_counts_answers_and_outcomes_and_a_finished_run_posts_its_own(w) {
        let (star, other) = (json!({"option": "postgresql"}), json!({"option": "sqlite"}));
        decide(w, "a", "architect", star.clone(), Some("ok")).await;
        w.clock.advance(2 * 86_400);
        decide(w, "b", "architect", other.clone(), Some("ok")).await;
        decide(w, "c", "architect", other.clone(), Some("failed")).await;
        decide(w, "d", "tester", json!({"custom": "DuckDB"}), None).await;
        let changed = decide(w, "e", "tester", star, None).await;
        w.admin().post(&format!("/v1/decisions/{changed}/overrule"), other).await.is(200);
        w.ask(database_with(json!({"key": "a", "run": "build", "category": "architecture"}))).await;

        let retro = w.pipeline().get("/v1/retro?run=build").await.is(200);
        let counts = |a, o, c, automatic| json!({"accepted": a, "overridden": o, "custom": c, "no_recommendation": 0, "automatic": automatic});
        assert_eq!((&retro["decisions"], &retro["open"], &retro["answers"]), (&json!(6), &json!(1), &counts(1, 3, 1, 1)));
        assert_eq!(retro["by_agent"], json!({"architect": counts(1, 2, 0, 0), "tester": counts(0, 1, 1, 0), "(none)": counts(0, 0, 0, 1)}));
        assert_eq!((&retro["by_phase"]["design"], &retro["by_category"]["architecture"]), (&counts(1, 3, 1, 0), &counts(0, 0, 0, 1)));
        assert_eq!(retro["outcomes"]["overridden"], json!({"ok": 1, "failed": 1, "unknown": 1}));
        assert_eq!(w.pipeline().get("/v1/retro?project=shop&period=day").await.is(200)["answers"], counts(0, 3, 1, 0));
        has(w.cli(&["retro", "--project", "shop"]).await.exits(0), "Custom: 1 unknown, as no outcome was reported");
        w.cli(&["retro", "--run", "nothing"]).await.exits(2);
        for (subject, said) in [("build", "run build"), ("shop", "project shop"), ("day", "0 accepted · 3 overridden"), ("what", "No run or project")] {
            has(&w.slash(3, 1, "retro", &[("subject", subject)]).await.text, said);
        }

        has(&w.slash(3, 1, "finish", &[("run", "build")]).await.text, "Only an owner");
        w.new_token("default", json!({"role": "ask"})).await.post("/v1/runs/build/finish", json!({})).await.refused(403, "forbidden");
        has(&w.slash(1, 1, "finish", &[("run", "build")]).await.text, "finished");
        has(w.cli(&["runs", "finish", "build"]).await.exits(0), "finished");
        w.posted(database()).await;
        has(&w.nth_saying(1, "The run build has finished", 1).await.text, "1 worked · 1 failed · 1 unknown (50% of those reported worked)");
    }
}
