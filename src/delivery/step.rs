//! What a message needs next.

use std::time::Duration;

use crate::domain::Timestamp;

/// How long a call may take to show in chat after its sender has gone.
const IN_FLIGHT: Duration = Duration::from_secs(5);

/// All that decides a message's next step.
#[derive(Clone, Copy, Debug)]
pub struct Situation {
    pub wanted: Wanted,
    /// Whether the message is known to be in chat.
    pub is_posted: bool,
    pub doubt: Option<Doubt>,
}

/// What the message should show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Card,
    /// Nothing of the team's, which has left the channel.
    Moved,
    /// Nothing: it is no longer worth posting.
    Nothing,
}

/// An earlier call that may have taken effect.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub began_at: Timestamp,
    /// Whether its sender recorded a failure. If not, the sender died or lost its lease, and the call
    /// may still be on its way.
    pub has_ended: bool,
    pub search: Search,
}

/// The search of the channel's history for a post that is in doubt. One that finds the post ends the attempt.
#[derive(Clone, Copy, Debug)]
pub enum Search {
    NotMade,
    FoundNothing {
        at: Timestamp,
    },
    /// The bot may not read the history.
    Impossible,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// Forget the message.
    Drop,
    /// Let an earlier call land first.
    Wait {
        until: Timestamp,
    },
    /// Look in the channel's history for an earlier post.
    Search {
        since: Timestamp,
    },
    Post,
    Edit,
    /// The channel may be another team's by now, so the card gets one last edit, which tells nothing new.
    SayMoved,
}

pub fn next_step(situation: Situation, now: Timestamp) -> Step {
    let Situation {
        wanted,
        is_posted,
        doubt,
    } = situation;
    if wanted == Wanted::Nothing {
        return Step::Drop;
    }
    match (is_posted, doubt) {
        // Another replica's edit must not land on top of this one.
        (true, Some(doubt)) if now < doubt.lands_by() => Step::Wait {
            until: doubt.lands_by(),
        },
        (true, _) if wanted == Wanted::Moved => Step::SayMoved,
        (true, _) => Step::Edit,
        (false, None) if wanted == Wanted::Card => Step::Post,
        (false, None) => Step::Drop,
        (false, Some(doubt)) => step_in_doubt(doubt, wanted, now),
    }
}

/// For a post that may have arrived.
fn step_in_doubt(doubt: Doubt, wanted: Wanted, now: Timestamp) -> Step {
    let search = Step::Search {
        since: doubt.began_at,
    };
    match doubt.search {
        Search::NotMade => search,
        // The search came too early to be sure.
        Search::FoundNothing { at } if !doubt.has_ended && at < doubt.lands_by() => {
            if now < doubt.lands_by() {
                Step::Wait {
                    until: doubt.lands_by(),
                }
            } else {
                search
            }
        }
        _ if wanted == Wanted::Moved => Step::Drop,
        // Where history cannot be read, a duplicate is better than no card.
        Search::FoundNothing { .. } | Search::Impossible => Step::Post,
    }
}

impl Doubt {
    fn lands_by(self) -> Timestamp {
        self.began_at + IN_FLIGHT
    }
}

#[cfg(test)]
mod tests {
    use super::{Wanted::*, *};

    /// The earlier call, if there is one, began at second 0.
    fn second(count: i64) -> Timestamp {
        Timestamp::from_timestamp(count, 0).unwrap()
    }

    fn doubt(has_ended: bool, search: Search) -> Option<Doubt> {
        Some(Doubt {
            began_at: second(0),
            has_ended,
            search,
        })
    }

    fn check(is_posted: bool, cases: &[(Wanted, Option<Doubt>, i64, Step)]) {
        for &(wanted, doubt, now, expected) in cases {
            let situation = Situation {
                wanted,
                is_posted,
                doubt,
            };
            assert_eq!(
                next_step(situation, second(now)),
                expected,
                "{situation:?} at {now}"
            );
        }
    }

    #[test]
    fn a_new_message_is_posted_only_if_someone_needs_it() {
        let cases = [
            (Card, None, 0, Step::Post),
            (Moved, None, 0, Step::Drop),
            (Nothing, None, 0, Step::Drop),
        ];
        check(false, &cases);
    }

    #[test]
    fn a_posted_message_is_edited_once_any_earlier_edit_has_landed() {
        let earlier_edit = doubt(false, Search::NotMade);
        let wait = Step::Wait { until: second(5) };
        let cases = [
            (Card, None, 0, Step::Edit),
            (Moved, None, 0, Step::SayMoved),
            (Nothing, None, 0, Step::Drop),
            (Card, earlier_edit, 4, wait),
            (Moved, earlier_edit, 4, wait),
            (Card, earlier_edit, 5, Step::Edit),
            (Moved, earlier_edit, 5, Step::SayMoved),
        ];
        check(true, &cases);
    }

    #[test]
    fn a_post_in_doubt_is_searched_for_before_another_is_made() {
        let search = Step::Search { since: second(0) };
        let wait = Step::Wait { until: second(5) };
        let nothing_at = |at| Search::FoundNothing { at: second(at) };
        let cases = [
            (Card, doubt(true, Search::NotMade), 1, search),
            (Moved, doubt(true, Search::NotMade), 1, search),
            (Nothing, doubt(true, Search::NotMade), 1, Step::Drop),
            // Its sender saw it fail, so one search is enough.
            (Card, doubt(true, nothing_at(1)), 1, Step::Post),
            (Moved, doubt(true, nothing_at(1)), 1, Step::Drop),
            // Its sender is gone, so it may yet arrive.
            (Card, doubt(false, nothing_at(1)), 1, wait),
            (Card, doubt(false, nothing_at(1)), 5, search),
            (Card, doubt(false, nothing_at(5)), 5, Step::Post),
            (Card, doubt(false, Search::Impossible), 1, Step::Post),
            (Moved, doubt(false, Search::Impossible), 1, Step::Drop),
        ];
        check(false, &cases);
    }
}
