//! What follows a call that did not succeed: whether it is tried again, and when.

use std::time::Duration;

use crate::{
    app::{Failed, Part},
    chat::{Cause, Fault},
    domain::Timestamp,
    lanes::Next,
};

const FIRST_BACKOFF: Duration = Duration::from_secs(1);
/// The backoff stops growing at eight seconds.
const MOST_DOUBLINGS: u32 = 3;
/// For what is unlikely to mend soon: a refused token, refused content, or a long run of failures.
const SLOW_RETRY: Duration = Duration::from_secs(60);
/// After this many failures in a row, a lane retries slowly.
const QUICK_RETRIES: u32 = 100;
/// After this many failures in a row, a message with an uncertain outcome lets the others go first.
const TRIES_AT_THE_FRONT: u32 = 2;
/// Refused content waits for its own age divided by this.
const AGE_PER_WAIT: i32 = 4;

/// The message that a call was about.
#[derive(Clone, Copy, Debug)]
pub struct Message {
    pub part: Part,
    pub is_of_a_decision: bool,
    pub is_posted: bool,
    pub is_in_a_thread: bool,
    /// Whether it is one person's copy of what a channel shows too.
    pub is_direct: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    Retry,
    /// Do without the message.
    Drop,
    /// The message or its thread is lost. A decision's card is then posted afresh, in the channel.
    StartOver,
}

/// What to do about a post or an edit that failed.
pub fn remedy(fault: &Fault, message: Message) -> Remedy {
    let is_card = message.part == Part::Card;
    let is_new_card_in_a_thread =
        is_card && message.is_of_a_decision && message.is_in_a_thread && !message.is_posted;
    match fault {
        // The figures are in the digest, so its chart is not worth holding the channel up for.
        Fault::Refused { .. } if message.part == Part::Chart => Remedy::Drop,
        // The card says why its file is missing, and its reader still takes direct messages.
        Fault::Refused { .. } if message.part == Part::File => Remedy::Retry,
        Fault::Refused {
            cause: Cause::Content | Cause::Channel,
            ..
        } if message.is_direct => Remedy::Drop,
        // It may be the thread that refuses the card.
        Fault::Refused {
            cause: Cause::Content,
            ..
        } if is_new_card_in_a_thread => Remedy::StartOver,
        Fault::Gone if !is_card => Remedy::Drop,
        Fault::Gone if message.is_posted || message.is_in_a_thread => Remedy::StartOver,
        _ => Remedy::Retry,
    }
}

/// What has gone before a call that will be tried again.
#[derive(Clone, Copy, Debug)]
pub struct History {
    /// The lane's failures in a row, this one included. A throttle is not a failure.
    pub failures: u32,
    /// Whether an earlier post may have arrived.
    pub is_in_doubt: bool,
    /// When the decision or bulletin was made.
    pub created_at: Timestamp,
}

/// What to record of a fault, and how long the lane then rests.
pub fn retry(fault: &Fault, history: History, now: Timestamp) -> (Failed, Next) {
    let mut failed = Failed {
        in_doubt: history.is_in_doubt || matches!(fault, Fault::Uncertain(_)),
        ..Failed::default()
    };
    if let Some(wait) = fault.asked_wait() {
        return (failed, Next::pause_until(now + wait));
    }
    failed.problem = Some(fault.problem().to_owned());
    let wait = match fault.cause() {
        Some(Cause::Content) => {
            // Such messages pile up, and a platform bans those who are refused too often.
            // So each is tried ever more seldom.
            let share_of_age = (now - history.created_at) / AGE_PER_WAIT;
            let wait = share_of_age.to_std().unwrap_or_default().max(SLOW_RETRY);
            failed.retry_at = Some(now + wait);
            return (failed, Next::Again);
        }
        Some(Cause::Token | Cause::Setup) => SLOW_RETRY,
        Some(Cause::Channel) | None => backoff(history.failures),
    };
    failed.affects_channel = true;
    if gives_way(fault, history) {
        failed.retry_at = Some(now);
    }
    // A new card ends the rest early, so that its asker soon hears of the problem too.
    let rest = Next::Between {
        earliest: now + FIRST_BACKOFF,
        latest: now + wait,
    };
    (failed, rest)
}

/// Whether the message lets the others go first, since it may be the one that the platform chokes on.
pub fn gives_way(fault: &Fault, history: History) -> bool {
    matches!(fault, Fault::Uncertain(_)) && history.failures > TRIES_AT_THE_FRONT
}

fn backoff(failures: u32) -> Duration {
    if failures > QUICK_RETRIES {
        return SLOW_RETRY;
    }
    let doublings = failures.saturating_sub(1).min(MOST_DOUBLINGS);
    FIRST_BACKOFF * 2_u32.pow(doublings)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOW: i64 = 10_000;

    fn after(seconds: i64) -> Timestamp {
        Timestamp::from_timestamp(NOW + seconds, 0).unwrap()
    }

    fn refused(cause: Cause) -> Fault {
        Fault::Refused {
            cause,
            problem: "refused".to_owned(),
        }
    }

    fn uncertain() -> Fault {
        Fault::Uncertain("no reply".to_owned())
    }

    fn unavailable(after: Option<Duration>) -> Fault {
        Fault::RetryLater {
            after,
            problem: "busy".to_owned(),
        }
    }

    fn retry_after(fault: &Fault, failures: u32, age: i64) -> (Failed, Next) {
        let history = History {
            failures,
            is_in_doubt: false,
            created_at: after(-age),
        };
        retry(fault, history, after(0))
    }

    #[test]
    fn each_fault_has_a_remedy_that_suits_the_message() {
        let new = Message {
            part: Part::Card,
            is_of_a_decision: true,
            is_posted: false,
            is_in_a_thread: false,
            is_direct: false,
        };
        let posted = Message {
            is_posted: true,
            ..new
        };
        let in_thread = Message {
            is_in_a_thread: true,
            ..new
        };
        let reminder = Message {
            part: Part::Reminder,
            ..in_thread
        };
        let chart = Message {
            part: Part::Chart,
            is_of_a_decision: false,
            ..new
        };
        let cases = [
            (Fault::Gone, new, Remedy::Retry),
            (Fault::Gone, posted, Remedy::StartOver),
            (Fault::Gone, in_thread, Remedy::StartOver),
            (Fault::Gone, reminder, Remedy::Drop),
            (refused(Cause::Content), new, Remedy::Retry),
            (refused(Cause::Content), posted, Remedy::Retry),
            (refused(Cause::Content), in_thread, Remedy::StartOver),
            (refused(Cause::Content), reminder, Remedy::Retry),
            (refused(Cause::Channel), in_thread, Remedy::Retry),
            (refused(Cause::Setup), chart, Remedy::Drop),
            (uncertain(), chart, Remedy::Retry),
            (unavailable(None), posted, Remedy::Retry),
        ];
        for (fault, message, expected) in cases {
            assert_eq!(
                remedy(&fault, message),
                expected,
                "{fault:?} for {message:?}"
            );
        }
    }

    #[test]
    fn a_lane_rests_longer_the_less_likely_the_fault_is_to_mend() {
        let cases = [
            (unavailable(None), 1, 1),
            (unavailable(None), 2, 2),
            (uncertain(), 3, 4),
            (refused(Cause::Channel), 4, 8),
            (refused(Cause::Channel), 100, 8),
            (refused(Cause::Channel), 101, 60),
            (refused(Cause::Token), 1, 60),
            (refused(Cause::Setup), 1, 60),
        ];
        for (fault, failures, seconds) in cases {
            let (failed, rest) = retry_after(&fault, failures, 0);
            let expected = Next::Between {
                earliest: after(1),
                latest: after(seconds),
            };
            assert_eq!(rest, expected, "{fault:?}, {failures} in a row");
            assert!(failed.affects_channel);
            assert_eq!(failed.in_doubt, fault == uncertain());
        }
    }

    #[test]
    fn a_throttle_pauses_the_lane_and_is_no_problem() {
        let throttled = unavailable(Some(Duration::from_secs(7)));
        let expected = (Failed::default(), Next::pause_until(after(7)));
        assert_eq!(retry_after(&throttled, 0, 0), expected);
    }

    #[test]
    fn a_message_that_keeps_failing_lets_the_others_go_first() {
        let cases = [
            (refused(Cause::Content), 1, 0, Some(60)),
            (refused(Cause::Content), 1, 4_000, Some(1_000)),
            (uncertain(), 2, 0, None),
            (uncertain(), 3, 0, Some(0)),
            (refused(Cause::Channel), 3, 0, None),
        ];
        for (fault, failures, age, expected) in cases {
            let (failed, _) = retry_after(&fault, failures, age);
            assert_eq!(
                failed.retry_at,
                expected.map(after),
                "{fault:?}, {failures} in a row"
            );
        }
    }
}
