//! The queue of writes. Teams take turns, so one with thousands waiting delays another by a commit at most.

use std::{
    collections::{HashMap, VecDeque},
    hash::Hash,
    sync::{Mutex, MutexGuard},
};

use tokio::sync::Notify;

pub(in crate::store) struct Queue<K, J> {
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
        let State {
            jobs,
            free,
            is_closed: false,
        } = &mut *self.state()
        else {
            return;
        };
        let first = || {
            free.push_back(key);
            self.wake.notify_one();
            VecDeque::new()
        };
        jobs.entry(key).or_insert_with(first).push_back(job);
    }

    /// Waits for a key that no writer holds, and holds it. None once the queue is closed and has none.
    pub async fn hold(&self) -> Option<K> {
        loop {
            let woken = self.wake.notified();
            match &mut *self.state() {
                State { free, .. } if !free.is_empty() => {
                    if free.len() > 1 {
                        self.wake.notify_one();
                    }
                    return free.pop_front();
                }
                State {
                    is_closed: true, ..
                } => return None,
                _ => {}
            }
            woken.await;
        }
    }

    /// The next job of the held keys, in turn. First, more keys are held, up to `most`.
    pub fn pop(&self, held: &mut VecDeque<K>, most: usize) -> Option<(K, J)> {
        let State { jobs, free, .. } = &mut *self.state();
        held.extend(free.drain(..free.len().min(most - held.len())));
        (0..held.len()).find_map(|_| {
            let key = held[0];
            held.rotate_left(1);
            Some((key, jobs.get_mut(&key)?.pop_front()?))
        })
    }

    pub fn release(&self, held: VecDeque<K>) {
        let State { jobs, free, .. } = &mut *self.state();
        for key in held {
            if jobs[&key].is_empty() {
                drop(jobs.remove(&key))
            } else {
                free.push_back(key)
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
        (0..1_000).for_each(|job| queue.push('a', job));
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
