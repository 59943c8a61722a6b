//! Whether SQLite's transactions have been quick of late.

use std::time::Duration;

/// What a quick transaction may take for its sync, and for each of its writes.
const FOR_THE_SYNC: Duration = Duration::from_millis(1);
const FOR_A_WRITE: Duration = Duration::from_micros(200);
/// The latest transaction's share of the average. One hiccup changes little, but a long stall is
/// remembered for dozens of transactions.
const WEIGHT: f64 = 1.0 / 32.0;

pub struct Pace {
    /// The time that transactions took, as a multiple of what a quick one may take.
    average: f64,
}

impl Pace {
    /// A disk counts as slow until it has shown otherwise.
    pub fn new() -> Self {
        Self { average: 2.0 }
    }

    pub fn note(&mut self, took: Duration, writes: usize) {
        let allowed = FOR_THE_SYNC + FOR_A_WRITE * writes as u32;
        self.average += WEIGHT * (took.div_duration_f64(allowed) - self.average);
    }

    pub fn is_quick(&self) -> bool {
        self.average < 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const QUICK: Duration = Duration::from_micros(300);

    fn after(mut pace: Pace, times: usize, took: Duration, writes: usize) -> Pace {
        (0..times).for_each(|_| pace.note(took, writes));
        pace
    }

    #[test]
    fn a_disk_has_to_show_that_it_is_quick() {
        assert!(!after(Pace::new(), 10, QUICK, 1).is_quick());
        assert!(after(Pace::new(), 40, QUICK, 1).is_quick());
        assert!(!after(Pace::new(), 1_000, Duration::from_millis(3), 1).is_quick());
    }

    #[test]
    fn many_writes_may_take_longer_together() {
        assert!(after(Pace::new(), 100, Duration::from_millis(3), 64).is_quick());
    }

    #[test]
    fn a_hiccup_is_forgiven_and_a_stall_is_remembered() {
        let quick = || after(Pace::new(), 200, QUICK, 1);
        assert!(after(quick(), 1, Duration::from_millis(5), 1).is_quick());

        let stalled = after(quick(), 1, Duration::from_millis(300), 1);
        let wary = after(stalled, 50, QUICK, 1);
        assert!(!wary.is_quick());
        assert!(after(wary, 50, QUICK, 1).is_quick());
    }
}
