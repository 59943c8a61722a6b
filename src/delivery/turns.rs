//! Whose post comes next, while more wait than a channel can take at once.

use std::collections::HashMap;

use crate::{app::Line, domain::AskerKey};

/// When each account and each of its agents last had a turn.
#[derive(Default)]
pub struct Turns {
    taken: u64,
    accounts: HashMap<String, u64>,
    askers: HashMap<AskerKey, u64>,
}

impl Turns {
    /// Nobody goes twice in a row while another waits. Then approvals and urgent cards go first,
    /// and then whoever has had no turn for longest.
    pub fn next<'a>(&self, lines: &'a [Line]) -> Option<&'a Line> {
        let has_questions = lines.iter().any(|line| !line.priority.is_for_notices());
        lines.iter().min_by_key(|line| {
            let account = self.accounts.get(line.asker.account());
            let asker = self.askers.get(&line.asker);
            let went_last = [account, asker].map(|turn| turn == Some(&self.taken));
            // Notices wait for the questions, though not for ever.
            let must_wait =
                has_questions && line.priority.is_for_notices() && !self.is_for_notices();
            (
                must_wait,
                went_last,
                line.priority,
                account,
                asker,
                line.first_due_at,
            )
        })
    }

    fn is_for_notices(&self) -> bool {
        const EVERY: u64 = 10;
        self.taken % EVERY == EVERY - 1
    }

    pub fn note(&mut self, asker: &AskerKey) {
        self.taken += 1;
        self.accounts.insert(asker.account().to_owned(), self.taken);
        self.askers.insert(asker.clone(), self.taken);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{app::Priority, domain::Timestamp};

    fn order(lines: &[(&str, i64)], count: usize) -> String {
        let line = |&(asker, priority): &(&str, i64)| Line {
            asker: AskerKey(asker.to_owned()),
            priority: Priority(priority),
            first_due_at: Timestamp::UNIX_EPOCH,
        };
        let lines: Vec<Line> = lines.iter().map(line).collect();
        let mut turns = Turns::default();
        let mut order = Vec::new();
        for _ in 0..count {
            let asker = &turns.next(&lines).unwrap().asker;
            turns.note(asker);
            order.push(asker.0.as_str());
        }
        order.join(" ")
    }

    #[test]
    fn accounts_take_turns_and_so_do_their_agents() {
        assert_eq!(
            order(&[("1/a", 1), ("1/b", 1), ("2/", 1)], 5),
            "1/a 2/ 1/b 2/ 1/a"
        );
    }

    #[test]
    fn approvals_go_first_and_notices_last_but_neither_for_ever() {
        assert_eq!(order(&[("1/", 1), ("2/", 1), ("3/", 0)], 4), "3/ 1/ 3/ 2/");
        assert_eq!(order(&[("/", 2), ("1/", 1)], 10), "1/ ".repeat(9) + "/");
    }
}
