//! Moves for tests that follow several cards and changes of settings at once.

use reqwest::Method;
use serde_json::Value;
use tokio::sync::Mutex;
use yourcall::Clock;

use super::{Shown, World, database::Db, eventually};

impl Shown {
    /// Whether its buttons are those of the decision.
    pub fn is_card_of(&self, id: &str) -> bool {
        let prefix = format!("{id}:");
        self.buttons
            .iter()
            .any(|(_, button)| button.starts_with(&prefix))
    }
}

impl World {
    /// Replaces the given settings of the default team.
    pub async fn change_team(&self, change: Value) {
        self.admin()
            .send(Method::PATCH, "/v1/teams/default", change.to_string())
            .await
            .is(200);
    }

    /// Waits until every card is drawn, and every reminder and deadline that is due is applied.
    pub async fn idle(&self) {
        let mut db = self.db().await;
        self.idle_in(&mut db).await;
        db.close().await;
    }

    /// Like `idle`, for a test that waits so often that it keeps its connection.
    pub async fn idle_in(&self, db: &mut Db) {
        let db = Mutex::new(db);
        eventually("the server to finish its work", async || {
            let now = self.clock.now().timestamp_millis();
            let work = format!(
                "SELECT 'card' FROM cards WHERE due_at IS NOT NULL AND (number IS NOT NULL OR due_at <= {now})
                 UNION ALL SELECT 'timer' FROM decisions WHERE due_at <= {now}"
            );
            db.lock().await.texts(&work).await.is_empty().then_some(())
        })
        .await;
    }

    /// The message that carries the decision's buttons, once the server is idle. Unlike `card`,
    /// this is not misled by another card that mentions the decision.
    pub async fn live_card(&self, id: &str) -> Shown {
        self.idle().await;
        let messages = self.stage.state().messages.clone();
        let card = messages.into_iter().rfind(|card| card.is_card_of(id));
        card.unwrap_or_else(|| panic!("no message has the buttons of {id}"))
    }

    /// Presses a button that is answered in private, and returns that reply.
    pub async fn click_for_reply(&self, who: u32, card: &Shown, label: &str) -> Shown {
        self.click(who, card, label).await;
        self.reply(who).await
    }

    /// The stored decision's `verdict`.
    pub async fn verdict_of(&self, id: &str) -> String {
        super::verdict(&self.decision(id).await)
    }
}
