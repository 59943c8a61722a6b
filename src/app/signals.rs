//! Wake-ups after a commit. They only make things sooner: whoever wakes reads the stored state.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex},
};

use tokio::sync::{mpsc, watch};

use super::{
    HomeKey, memory::similar::Precedents, reports::homes::Homes, teams::directory::Directory,
};
use crate::{
    domain::{DecisionId, Platform, TeamId, plans::PlanId},
    store::{Change, Lane, Record, WebhookId},
};

pub type DecisionKey = (TeamId, DecisionId);

pub struct Signals {
    pub changed: Topics<DecisionKey, Arc<Record>>,
    /// Held by each pipeline that is waiting in a long poll.
    pub parked: Topics<DecisionKey, ()>,
    /// The decision's card on the platform now shows that it is settled.
    pub drawn: Topics<(DecisionKey, Platform), ()>,
    pub events: Topics<TeamId, ()>,
    pub plans: Topics<TeamId, ()>,
    pub directory: Directory,
    pub homes: Homes,
    pub precedents: Precedents,
    cards: mpsc::UnboundedSender<Lane>,
    webhooks: mpsc::UnboundedSender<WebhookId>,
    deadlines: mpsc::UnboundedSender<()>,
    digests: mpsc::UnboundedSender<TeamId>,
    planner: mpsc::UnboundedSender<(TeamId, PlanId)>,
}

/// The workers' ends of the signals.
pub struct Wakers {
    pub cards: mpsc::UnboundedReceiver<Lane>,
    pub webhooks: mpsc::UnboundedReceiver<WebhookId>,
    pub deadlines: mpsc::UnboundedReceiver<()>,
    pub digests: mpsc::UnboundedReceiver<TeamId>,
    pub plans: mpsc::UnboundedReceiver<(TeamId, PlanId)>,
    pub homes: mpsc::UnboundedReceiver<HomeKey>,
}

impl Signals {
    pub fn new() -> (Arc<Self>, Wakers) {
        let (cards, webhooks, deadlines) = (
            mpsc::unbounded_channel(),
            mpsc::unbounded_channel(),
            mpsc::unbounded_channel(),
        );
        let (homes, digests, plans) = (
            mpsc::unbounded_channel(),
            mpsc::unbounded_channel(),
            mpsc::unbounded_channel(),
        );
        let signals = Self {
            homes: Homes::new(homes.0),
            changed: Topics::new(),
            precedents: Precedents::default(),
            parked: Topics::new(),
            drawn: Topics::new(),
            events: Topics::new(),
            directory: Directory::default(),
            cards: cards.0,
            webhooks: webhooks.0,
            deadlines: deadlines.0,
            digests: digests.0,
            planner: plans.0,
            plans: Topics::new(),
        };
        (
            Arc::new(signals),
            Wakers {
                cards: cards.1,
                webhooks: webhooks.1,
                deadlines: deadlines.1,
                digests: digests.1,
                plans: plans.1,
                homes: homes.1,
            },
        )
    }

    /// A worker that has stopped hears nothing, and finds its work at the next start.
    pub fn announce(&self, change: Change) {
        match change {
            Change::Decision(record) => {
                self.precedents.note(&record.decision);
                self.changed
                    .publish(&(record.decision.team, record.decision.id), record);
            }
            Change::Events(team) => {
                self.events.publish(&team, ());
                self.homes.refresh(Some(team));
            }
            Change::Event {
                team,
                kind,
                decision,
            } => {
                tracing::info!(
                    team = team.name,
                    team_id = team.id.0,
                    decision = decision.map(tracing::field::display),
                    "{kind}"
                )
            }
            Change::CardsDue(lane) => drop(self.cards.send(lane)),
            Change::WebhookDue(id) => drop(self.webhooks.send(id)),
            Change::Deadlines => drop(self.deadlines.send(())),
            Change::DigestSchedule(team) => drop(self.digests.send(team)),
            Change::Plan(team, id) => {
                self.plans.publish(&team, ());
                self.planner.send((team, id)).ok();
            }
            Change::Elsewhere(team) => {
                self.plans.publish(&team, ());
                self.announce(Change::Events(team));
            }
            Change::Removed(team) => self.precedents.forget(team),
            Change::Directory => {
                self.directory.forget();
                self.homes.refresh(None);
            }
        }
    }
}

type Senders<K, V> = Arc<Mutex<HashMap<K, watch::Sender<Option<V>>>>>;

/// Holds an entry only for the keys that someone is listening to.
pub struct Topics<K, V>(Senders<K, V>);

pub struct Subscription<K: Hash + Eq, V> {
    senders: Senders<K, V>,
    key: K,
    receiver: Option<watch::Receiver<Option<V>>>,
}

impl<K: Hash + Eq + Clone, V: Clone> Topics<K, V> {
    fn new() -> Self {
        Self(Arc::default())
    }

    pub fn subscribe(&self, key: K) -> Subscription<K, V> {
        let receiver = self
            .0
            .lock()
            .expect("not poisoned")
            .entry(key.clone())
            .or_default()
            .subscribe();
        Subscription {
            senders: self.0.clone(),
            key,
            receiver: Some(receiver),
        }
    }

    pub fn publish(&self, key: &K, value: V) {
        if let Some(sender) = self.0.lock().expect("not poisoned").get(key) {
            sender.send_replace(Some(value));
        }
    }

    pub fn subscribers(&self, key: &K) -> usize {
        self.0
            .lock()
            .expect("not poisoned")
            .get(key)
            .map_or(0, watch::Sender::receiver_count)
    }
}

impl<K: Hash + Eq, V: Clone> Subscription<K, V> {
    /// The latest value published since the last call, or since subscribing.
    pub async fn next(&mut self) -> V {
        let receiver = self.receiver.as_mut().expect("taken only on drop");
        receiver
            .changed()
            .await
            .expect("the sender outlives its subscriptions");
        receiver
            .borrow_and_update()
            .clone()
            .expect("only values are published")
    }
}

impl<K: Hash + Eq, V> Drop for Subscription<K, V> {
    fn drop(&mut self) {
        let mut senders = self.senders.lock().expect("not poisoned");
        // Under the lock, so that two subscribers who leave together cannot each count the other.
        self.receiver = None;
        if senders.get(&self.key).is_some_and(watch::Sender::is_closed) {
            senders.remove(&self.key);
        }
    }
}
