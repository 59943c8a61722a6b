//! Performs steps on a real server, and looks at what they led to.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use futures_util::future::join_all;
use yourcall::Clock;

use super::{
    step::Step,
    team::{People, STRANGER, Team, Token},
};
use crate::support::{
    database::Db,
    json::items,
    world::{Api, Reply},
    *,
};

const HOME: u32 = 1;

pub struct Game {
    w: World,
    db: Db,
    tokens: BTreeMap<Token, Api>,
}

/// All that can be seen from outside between two steps.
pub struct Scene {
    pub now: DateTime<Utc>,
    /// The oldest first.
    pub decisions: Vec<Value>,
    /// The messages that have buttons.
    pub cards: Vec<Shown>,
}

impl Scene {
    pub fn decision(&self, id: &str) -> Option<&Value> {
        self.decisions.iter().find(|decision| decision["id"] == id)
    }

    pub fn card_of(&self, id: &str) -> Option<&Shown> {
        self.cards.iter().find(|card| card.is_card_of(id))
    }
}

impl Game {
    pub async fn start(route: Route) -> Self {
        let w = World::on(route).await;
        let mut tokens = BTreeMap::new();
        for token in Token::ALL {
            let body = json!({"role": token.role(), "name": token.name()});
            tokens.insert(token, w.new_token("default", body).await);
        }
        let db = w.db().await;
        let game = Self { w, db, tokens };
        game.w
            .change_team(Team::at_first().as_change(&game.people()))
            .await;
        game
    }

    pub fn people(&self) -> People {
        People((0..=STRANGER).map(|who| self.w.chat.person(who)).collect())
    }

    /// Lets the server finish first, so that every change can be put down to its step.
    pub async fn look(&mut self) -> Scene {
        // Discord limits the calls in a second, so its cards need the clock to run.
        self.w.in_time(self.w.idle_in(&mut self.db)).await;
        let page = self.w.admin().get("/v1/decisions?limit=500").await.is(200);
        let mut cards = self.w.stage.state().messages.clone();
        cards.retain(|card| !card.buttons.is_empty());
        Scene {
            now: self.w.clock.now(),
            decisions: items(&page["decisions"]).cloned().collect(),
            cards,
        }
    }

    /// Returns the API's reply, for a step that a token takes.
    pub async fn perform(&mut self, step: &Step) -> Option<Reply> {
        match step.token() {
            Some(token) => Some(call(&self.tokens[&token], step).await),
            None => {
                self.perform_without_token(step).await;
                None
            }
        }
    }

    async fn perform_without_token(&mut self, step: &Step) {
        let chat = self.w.chat.clone();
        match step {
            Step::Press { card, presses } => {
                let presses = presses.iter();
                join_all(presses.map(|press| chat.press(press.person, card, &press.button))).await;
            }
            Step::OverruleInChat { person, id, number } => {
                let args = [("id", id.as_str()), ("answer", *number)];
                chat.command(*person, HOME, "overrule", &args).await;
            }
            Step::ConfirmBatch {
                person,
                batch,
                answers,
            } => {
                self.confirm_batch(*person, batch, answers).await;
            }
            Step::ChangeTeam(team) => self.w.change_team(team.as_change(&self.people())).await,
            Step::Wait { seconds } => self.w.clock.advance(*seconds),
            Step::Restart => self.w.restart().await,
            _ => unreachable!("a token takes this step: {step}"),
        }
    }

    async fn confirm_batch(&self, person: u32, batch: &str, answers: &str) {
        self.w.stage.state().private.clear();
        let args = [("id", batch), ("answer", answers)];
        self.w.chat.command(person, HOME, "answer", &args).await;
        let replies = self.w.stage.state().private.clone();
        for (_, reply) in replies {
            if reply
                .labels()
                .iter()
                .any(|label| label.starts_with("Confirm"))
            {
                self.w.click(person, &reply, "Confirm").await;
            }
        }
    }

    pub async fn finish(mut self) {
        self.db.close().await;
        self.w.stop().await;
        self.w.stage.state().private.clear();
        self.w.finish().await;
    }
}

async fn call(api: &Api, step: &Step) -> Reply {
    match step {
        Step::Ask { request, .. } => api.post("/v1/decisions", request.clone()).await,
        Step::AskBatch { requests, .. } => {
            api.post("/v1/batches", json!({"decisions": requests}))
                .await
        }
        Step::AnswerBatch { batch, answers, .. } => {
            let path = format!("/v1/batches/{batch}/answer");
            api.post(&path, json!({"answers": answers})).await
        }
        Step::Call {
            id, action, body, ..
        } => {
            api.post(&format!("/v1/decisions/{id}/{action}"), body.clone())
                .await
        }
        Step::PickUp { id, .. } => api.get(&format!("/v1/decisions/{id}")).await,
        Step::SetRun { run, change, .. } => {
            api.put(&format!("/v1/runs/{run}"), change.clone()).await
        }
        Step::CancelRun { run, .. } => api.post(&format!("/v1/runs/{run}/cancel"), json!({})).await,
        _ => unreachable!("no token takes this step: {step}"),
    }
}
