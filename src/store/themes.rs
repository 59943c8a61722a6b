//! What the writer of a SQLite file last read of each theme, kept up to date as it writes, since every ask and every answer
//! consults one. A debug build compares what is kept with what is stored.

use std::{cmp::Reverse, sync::Arc};

use hashlink::LruCache;

use crate::domain::{Decision, LAST_FEW, Learning, TeamId, Timestamp};

const KEPT: usize = 32;

/// Each part is None until it has been read.
#[derive(Default)]
pub(super) struct Theme {
    pub live: Option<Vec<Learning>>,
    /// Those that ended at or after the time.
    pub ended: Option<(Timestamp, Vec<Learning>)>,
    /// The last few answers, the latest first. Not kept while one is of a shared card.
    pub answers: Option<Arc<Vec<Decision>>>,
}

pub(super) struct Themes(LruCache<(TeamId, String), Theme>);

impl Themes {
    pub fn new(is_only_writer: bool) -> Self {
        Self(LruCache::new(if is_only_writer { KEPT } else { 0 }))
    }

    pub fn get(&mut self, team: TeamId, name: &str) -> Option<&mut Theme> {
        self.0.get_mut(&(team, name.to_owned()))
    }

    pub fn fill(&mut self, team: TeamId, name: &str, fill: impl FnOnce(&mut Theme)) {
        let key = (team, name.to_owned());
        let mut theme = self.0.remove(&key).unwrap_or_default();
        fill(&mut theme);
        self.0.insert(key, theme);
    }

    pub fn forget_all(&mut self) {
        self.0.clear();
    }

    /// Erasing text may move a learning or an answer to another theme, so all are looked at.
    fn of_team(&mut self, team: TeamId) -> impl Iterator<Item = (&str, &mut Theme)> {
        self.0
            .iter_mut()
            .filter(move |(key, _)| key.0 == team)
            .map(|(key, theme)| (key.1.as_str(), theme))
    }

    pub fn note_learning(&mut self, team: TeamId, its_theme: Option<&str>, learning: &Learning) {
        for (name, theme) in self.of_team(team) {
            theme.ended.take_if(|(_, ended)| {
                !learning.is_live() || ended.iter().any(|it| it.id == learning.id)
            });
            let Some(live) = &mut theme.live else {
                continue;
            };
            live.retain(|it| it.id != learning.id);
            if learning.is_live() && its_theme == Some(name) {
                live.insert(
                    live.partition_point(|it| it.id < learning.id),
                    learning.clone(),
                );
            }
        }
    }

    /// `its_theme` is None unless it holds an answer that teaches.
    pub fn note_decision(&mut self, its_theme: Option<&str>, decision: &Decision) {
        let order = |it: &Decision| Reverse((it.settled_at, it.id));
        for (name, theme) in self.of_team(decision.team) {
            let Some(answers) = &mut theme.answers else {
                continue;
            };
            let (belongs, old) = (
                its_theme == Some(name),
                answers.iter().position(|it| it.id == decision.id),
            );
            match old {
                None if !belongs => {}
                None if decision.asked_as() == decision.id => {
                    let answers = Arc::make_mut(answers);
                    answers.insert(
                        answers.partition_point(|it| order(it) < order(decision)),
                        decision.clone(),
                    );
                    answers.truncate(LAST_FEW);
                }
                Some(at) if belongs && order(&answers[at]) == order(decision) => {
                    Arc::make_mut(answers)[at] = decision.clone();
                }
                _ => theme.answers = None,
            }
        }
    }
}
