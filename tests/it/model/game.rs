//! Performs steps on a real server, and looks at what they led to.

use std::collections::{BTreeMap, BTreeSet};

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
const UNDO_SECONDS: u64 = 5;

pub struct Game {
    w: World,
    db: Db,
    tokens: BTreeMap<Token, Api>,
    /// How many steps have been taps.
    taps: u32,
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
        let w = World::start(Setup {
            route: Some(route),
            undo: true,
            ..Setup::default()
        })
        .await;
        let mut tokens = BTreeMap::new();
        for token in Token::ALL {
            let body = json!({"role": token.role(), "name": token.name()});
            tokens.insert(token, w.new_token("default", body).await);
        }
        let db = w.db().await;
        let game = Self {
            w,
            db,
            tokens,
            taps: 0,
        };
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
            Step::Press { .. } | Step::ConfirmBatch { .. } => self.tap_and_wait(step).await,
            Step::OverruleInChat { person, id, number } => {
                let args = [("id", id.as_str()), ("answer", *number)];
                chat.command(*person, HOME, "overrule", &args).await;
            }
            Step::ChangeTeam(team) => self.w.change_team(team.as_change(&self.people())).await,
            Step::Wait { seconds } => self.w.clock.advance(*seconds),
            Step::Restart => self.w.restart().await,
            _ => unreachable!("a token takes this step: {step}"),
        }
    }

    /// Nothing may be settled until the wait for Undo has passed. Now and then the taps are first
    /// undone and made anew, or the server restarts in the wait.
    async fn tap_and_wait(&mut self, step: &Step) {
        self.taps += 1;
        let before = self.answered().await;
        let people = self.tap(step).await;
        // A vote that is revoked and cast again is another step than one that is cast once.
        let is_a_revocation = step
            .presses()
            .iter()
            .any(|press| press.action() == "revoke");
        if self.taps.is_multiple_of(3) && !is_a_revocation {
            self.undo(&people).await;
            self.w.clock.advance(UNDO_SECONDS);
            self.w.in_time(self.w.idle_in(&mut self.db)).await;
            assert!(
                self.answered().await.is_subset(&before),
                "an undone tap counted: {step}"
            );
            self.tap(step).await;
        }
        if self.taps.is_multiple_of(7) {
            self.w.restart().await;
        }
        let early = self.answered().await;
        assert!(early.is_subset(&before), "a tap counted at once: {step}");
        self.w.clock.advance(UNDO_SECONDS);
    }

    /// The decisions that a person has settled.
    async fn answered(&self) -> BTreeSet<String> {
        let page = self.w.admin().get("/v1/decisions?limit=500").await.is(200);
        let answered = items(&page["decisions"]).filter(|it| {
            it["resolution"]["by"]
                .as_str()
                .is_some_and(|by| self.people().0.iter().any(|id| id == by))
        });
        answered.map(|it| it["id"].to_string()).collect()
    }

    /// Returns the people who tapped.
    async fn tap(&self, step: &Step) -> Vec<u32> {
        let chat = &self.w.chat;
        self.w.stage.state().private.clear();
        if let Step::ConfirmBatch {
            person,
            batch,
            answers,
        } = step
        {
            let args = [("id", batch.as_str()), ("answer", answers)];
            chat.command(*person, HOME, "answer", &args).await;
            self.confirm(*person, "Confirm").await;
            return vec![*person];
        }
        let Step::Press { card, presses } = step else {
            unreachable!("this is no tap: {step}");
        };
        join_all(
            presses
                .iter()
                .map(|press| chat.press(press.person, card, &press.button)),
        )
        .await;
        for press in presses {
            if press.action() == "defaults" {
                self.confirm(press.person, "Yes, just decide").await;
            }
        }
        presses.iter().map(|press| press.person).collect()
    }

    /// Presses the button in the person's private reply, unless that is a refusal.
    async fn confirm(&self, person: u32, label: &str) {
        let reply = self.w.reply(person).await;
        if reply.labels().contains(&label) {
            self.w.click(person, &reply, label).await;
        }
    }

    async fn undo(&mut self, people: &[u32]) {
        // Discord limits the calls in a second.
        self.w.clock.advance(1);
        self.w.idle_in(&mut self.db).await;
        let cards = self.w.stage.state().messages.clone();
        for card in cards.iter().filter(|card| card.labels().contains(&"Undo")) {
            for &person in people {
                self.w.click(person, card, "Undo").await;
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
