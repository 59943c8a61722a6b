//! How many cards the night costs, and how long finding precedents takes: `cargo bench --bench precedents`.

mod common;
#[path = "../night/replay.rs"]
mod night;

use std::time::Duration;

use common::{Bench, measure, timed};
use futures_util::{StreamExt, stream};
use night::{MOST_CARDS, Owner, questions, replay};
use serde_json::{Value, json};

const IN_PROJECT: usize = 10_000;
const IN_OTHERS: usize = 100_000;
const OTHER_PROJECTS: usize = 10;

impl Bench {
    async fn json(&self, path: &str, body: Option<Value>) -> Value {
        serde_json::from_str(&self.call(path, body).await).unwrap()
    }

    /// Asks the night's questions over and over, each about a made-up module, and answers them.
    async fn fill(&self, project: &str, count: usize) {
        let questions = questions();
        let one = async |number: usize| {
            let mut request = questions[number % questions.len()]["request"].clone();
            let question = request["question"].as_str().unwrap();
            request["question"] = format!("In {}: {question}", made_up_word(number)).into();
            request["project"] = project.into();
            let asked = self.json("decisions", Some(request)).await;
            let path = format!("decisions/{}/answer", asked["id"].as_str().unwrap());
            self.call(&path, Some(json!({"option": asked["options"][0]["id"]})))
                .await;
            *self.clock.0.lock().unwrap() += Duration::from_secs(1);
        };
        stream::iter(0..count).for_each_concurrent(16, one).await;
    }

    async fn time_a_search(&self, turn: usize) -> Duration {
        let mut request = questions()[turn % 100]["request"].clone();
        request["project"] = "shop".into();
        timed(async {
            let found = self.json("precedents", Some(request)).await;
            assert_eq!(found["precedents"].as_array().unwrap().len(), 5);
        })
        .await
    }
}

fn made_up_word(mut number: usize) -> String {
    let syllables = ["ka", "lo", "mi", "nu", "pe", "ra", "si", "to", "vu", "ze"];
    let mut word = String::new();
    for _ in 0..4 {
        word += syllables[number % syllables.len()];
        number /= syllables.len();
    }
    word
}

#[tokio::main]
async fn main() {
    for owner in [Owner::AnswersInTheMorning, Owner::AnswersAtOnce] {
        let mut bench = Bench::started().await;
        let call = async |path: &str, body| bench.json(path, body).await;
        let tally = replay(call, owner, str::to_owned).await;
        println!("{owner:?}: {tally:?}");
        assert!(tally.cards <= MOST_CARDS && tally.stranded == 0 && tally.wrong == 0);
        bench.stop().await;
    }

    let mut benches = [Bench::started().await, Bench::started().await];
    for other in 0..OTHER_PROJECTS {
        benches[1]
            .fill(&format!("other-{other}"), IN_OTHERS / OTHER_PROJECTS)
            .await;
    }
    for bench in &benches {
        bench.fill("shop", IN_PROJECT).await;
    }
    println!(
        "| Median, ms | {IN_PROJECT} in the project | And {IN_OTHERS} in others | Ratio |\n|---|---|---|---|"
    );
    let search = async |bench: &mut Bench, turn| bench.time_a_search(turn).await;
    measure("Precedents", &mut benches, 201, search).await;
    let first_search = async |bench: &mut Bench, turn| {
        bench.stop().await;
        bench.start().await;
        bench.time_a_search(turn).await
    };
    measure("The first after a start", &mut benches, 5, first_search).await;
    for bench in &mut benches {
        bench.stop().await;
    }
}
