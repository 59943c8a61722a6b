//! Publishing the latest value under a key, to whoever has subscribed to that key.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Mutex},
};

use tokio::sync::watch;

type Senders<K, V> = Arc<Mutex<HashMap<K, watch::Sender<Option<V>>>>>;

/// Holds an entry only for the keys that someone is listening to.
pub struct Topics<K, V>(Senders<K, V>);

pub struct Subscription<K: Hash + Eq, V> {
    senders: Senders<K, V>,
    key: K,
    receiver: Option<watch::Receiver<Option<V>>>,
}

impl<K: Hash + Eq + Clone, V: Clone> Topics<K, V> {
    pub fn new() -> Self {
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
