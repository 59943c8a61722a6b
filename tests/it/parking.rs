//! Scripts that end at an open decision, and start again after the answer.

use crate::support::*;

/// It has no `set -e`, so only being ended keeps it from going on with no answer.
const SCRIPT: &str = r#"
echo "start $STAGE" >> log
version=$(yourcall step build -- sh -c 'echo build >> log; echo 1.4')
for part in api web; do
  go=$(yourcall ask "Ship $version?" -o Yes -o No --scope none)
  echo "$part $go" >> log
done
exit 7
"#;

#[tokio::test]
async fn a_script_ends_at_each_open_decision_and_resumes_across_a_restart() {
    let mut w = World::without_chat().await;
    w.write("job.sh", SCRIPT);
    let run = w.shell("STAGE=prod exec yourcall run --run r -- sh job.sh");
    run.says("parked until D-1").await;
    assert_eq!(w.read("log"), "start prod\nbuild\n");
    has(
        &w.shell("yourcall run --run r -- true").end().await.stderr,
        "in progress in another process",
    );
    w.restart().await;
    w.answer("D-1", "yes").await;
    run.says("parked until D-2").await;
    w.answer("D-2", "no").await;
    run.end().await.exits(7);
    assert_eq!(
        w.read("log"),
        "start prod\nbuild\nstart prod\napi Yes\nstart prod\napi Yes\nweb No\n"
    );
    assert_eq!(w.cli(&["worker", "--list"]).await.exits(0), "");
    lacks(&w.stored().await, "job.sh");
    w.finish().await;
}

#[tokio::test]
async fn workers_resume_a_run_whose_process_was_killed_once_and_in_its_own_environment() {
    let w = World::without_chat().await;
    w.write("job.sh", &SCRIPT.replace("exit 7", "echo done >> log"));
    let run = w.shell("STAGE=prod exec yourcall run --run r -- sh job.sh");
    run.says("parked until D-1").await;
    run.signal("KILL").await;
    run.end().await;
    assert_eq!(
        w.cli(&["worker", "--list"]).await.exits(0),
        "r  D-1  sh job.sh\n"
    );
    w.cli(&["worker", "--once"]).await.exits(0);
    assert_eq!(w.read("log"), "start prod\nbuild\n");

    let _workers = [w.spawn(&["worker"]), w.spawn(&["worker"])];
    w.answer("D-1", "yes").await;
    eventually("it to park again", async || {
        w.cli(&["worker", "--list"])
            .await
            .stdout
            .contains("D-2")
            .then_some(())
    })
    .await;
    w.answer("D-2", "yes").await;
    eventually("the run to finish", async || {
        w.admin().get("/v1/runs/r").await.body["finished_at"]
            .as_str()
            .map(drop)
    })
    .await;
    assert_eq!(
        w.read("log"),
        "start prod\nbuild\nstart prod\napi Yes\nstart prod\napi Yes\nweb Yes\ndone\n"
    );
    w.finish().await;
}

#[tokio::test]
async fn a_command_that_outlives_its_supervisor_is_not_started_twice() {
    let w = World::without_chat().await;
    w.write(
        "job.sh",
        "yourcall ask Go? -o Yes -o No\necho working >> log\necho working\nuntil [ -e stop ]; do sleep 0.1; done\n",
    );
    let run = w.shell("exec yourcall run -- sh job.sh");
    run.says("parked until D-1").await;
    w.answer("D-1", "yes").await;
    run.says("working").await;
    run.signal("KILL").await;
    w.cli(&["worker", "--once"]).await.exits(0);
    assert_eq!(w.read("log"), "working\n");
    w.write("stop", "");
    run.end().await;
    w.finish().await;
}

#[tokio::test]
async fn a_failed_step_runs_again_and_a_cancelled_decision_ends_the_run() {
    let w = World::without_chat().await;
    w.write("job.sh", "set -e\nyourcall step a -- sh -c 'echo a >> log'\nyourcall step b -- sh -c 'echo b >> log; test -e fixed'\nyourcall ask Go? -o Yes -o No\n");
    let start = async || {
        w.shell("yourcall run --run r --no-wait -- sh job.sh")
            .end()
            .await
    };
    start().await.exits(1);
    w.write("fixed", "");
    start().await.exits(75);
    w.cli(&["cancel", "D-1"]).await.exits(0);
    has(&w.cli(&["worker", "--once"]).await.stderr, "exit status: 4");
    assert_eq!(w.read("log"), "a\nb\nb\n");
    w.cli(&["run", "--", "/no/such/program"]).await.exits(2);
    assert_eq!(
        w.shell("yourcall step outside -- echo ran")
            .end()
            .await
            .exits(0),
        "ran\n"
    );
    w.finish().await;
}

#[tokio::test]
async fn a_trap_cannot_go_on_unanswered_and_a_finished_runs_name_asks_afresh() {
    let w = World::without_chat().await;
    w.write(
        "job.sh",
        "trap : TERM\ngo=$(yourcall ask Go? -o Yes -o No --scope none)\necho \"[$go]\" >> log\n",
    );
    for id in ["D-1", "D-2"] {
        w.shell("yourcall run --run nightly --no-wait -- sh job.sh")
            .end()
            .await
            .exits(75);
        w.answer(id, "yes").await;
        w.cli(&["worker", "--once"]).await.exits(0);
    }
    assert_eq!(w.read("log"), "[Yes]\n[Yes]\n");
    w.shell("yourcall run -- sh -c 'yourcall step a -- echo 1; yourcall step a -- echo 2'")
        .end()
        .await
        .exits(2);
    w.finish().await;
}

#[tokio::test]
async fn a_run_that_the_operator_imported_can_be_changed_and_is_finished() {
    let w = World::without_chat().await;
    w.write("answers.json", r#"{"database": "sqlite"}"#);
    w.shell("yourcall import answers.json --run r && yourcall runs set r --deadline 8h")
        .end()
        .await
        .exits(0);
    w.shell("yourcall runs set r --replay answers.json")
        .end()
        .await
        .exits(1);
    w.shell("yourcall run --run r --mode express -- true")
        .end()
        .await
        .exits(0);
    assert_eq!(
        w.cli(&["runs", "show", "r"]).await.exits(0),
        "r: express, deadline 8h, finished\n"
    );
    assert_eq!(
        w.cli(&["worker", "--list", "--json"]).await.exits(0),
        "[]\n"
    );
    w.finish().await;
}
