//! The queue of writes. Teams take turns, so one with thousands waiting delays another by a commit
//! at most.
//!
//! A writer *holds* a key, which is a team, while it runs that key's jobs. No other writer gets
//! them until it releases the key.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
    sync::{Mutex, MutexGuard},
};

use tokio::sync::Notify;

pub struct Queue<K, J> {
    state: Mutex<State<K, J>>,
    wake: Notify,
}

struct State<K, J> {
    /// A key is here while it has jobs or a writer holds it.
    jobs: HashMap<K, VecDeque<J>>,
    /// The keys with jobs that no writer holds.
    free: VecDeque<K>,
    is_closed: bool,
}

impl<K: Copy + Eq + Hash, J> Queue<K, J> {
    pub fn new() -> Self {
        Self {
            state: Mutex::new(State {
                jobs: HashMap::new(),
                free: VecDeque::new(),
                is_closed: false,
            }),
            wake: Notify::new(),
        }
    }

    fn state(&self) -> MutexGuard<'_, State<K, J>> {
        self.state.lock().expect("not poisoned")
    }

    /// A closed queue drops the job.
    pub fn push(&self, key: K, job: J) {
        let mut state = self.state();
        if state.is_closed {
            return;
        }
        if !state.jobs.contains_key(&key) {
            state.free.push_back(key);
            self.wake.notify_one();
        }
        state.jobs.entry(key).or_default().push_back(job);
    }

    /// How many jobs wait, under all keys.
    pub fn len(&self) -> usize {
        self.state().jobs.values().map(VecDeque::len).sum()
    }

    /// Waits for a free key, and holds it. Returns None once the queue is closed and has none.
    pub async fn hold(&self) -> Option<K> {
        loop {
            let woken = self.wake.notified();
            {
                let mut state = self.state();
                if let Some(key) = state.free.pop_front() {
                    if !state.free.is_empty() {
                        // Another writer can take the next key.
                        self.wake.notify_one();
                    }
                    return Some(key);
                }
                if state.is_closed {
                    return None;
                }
            }
            woken.await;
        }
    }

    /// The next job of the held keys, which take turns. Free keys join them first, up to `most`.
    pub fn pop(&self, held: &mut VecDeque<K>, most: usize) -> Option<(K, J)> {
        let mut state = self.state();
        while held.len() < most
            && let Some(key) = state.free.pop_front()
        {
            held.push_back(key);
        }
        for _ in 0..held.len() {
            let key = held[0];
            held.rotate_left(1);
            if let Some(job) = state.jobs.get_mut(&key).and_then(VecDeque::pop_front) {
                return Some((key, job));
            }
        }
        None
    }

    /// A key that still has jobs goes to the back of the line.
    pub fn release(&self, held: VecDeque<K>) {
        let mut state = self.state();
        for key in held {
            if state.jobs[&key].is_empty() {
                state.jobs.remove(&key);
            } else {
                state.free.push_back(key);
            }
        }
    }

    pub fn close(&self) {
        self.state().is_closed = true;
        self.wake.notify_waiters();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flooded() -> Queue<char, u32> {
        let queue = Queue::new();
        for job in 0..1_000 {
            queue.push('a', job);
        }
        queue.push('b', 7);
        queue
    }

    #[tokio::test]
    async fn a_quiet_team_is_served_second_behind_a_flood() {
        let queue = flooded();
        let mut held = VecDeque::from([queue.hold().await.unwrap()]);
        let order: Vec<_> = (0..4).filter_map(|_| queue.pop(&mut held, 128)).collect();
        assert_eq!(order, [('a', 0), ('b', 7), ('a', 1), ('a', 2)]);
    }

    #[tokio::test]
    async fn a_team_has_one_writer_and_goes_to_the_back_after_its_commit() {
        let queue = flooded();
        let mut held = VecDeque::from([queue.hold().await.unwrap()]);
        assert_eq!(
            [queue.pop(&mut held, 1), queue.pop(&mut held, 1)],
            [Some(('a', 0)), Some(('a', 1))]
        );
        queue.release(held);
        queue.close();
        assert_eq!(
            [queue.hold().await, queue.hold().await, queue.hold().await],
            [Some('b'), Some('a'), None]
        );
    }
}
