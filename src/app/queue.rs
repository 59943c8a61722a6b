//! What a person reads in chat: their queue, the team's log, and single decisions.

use std::{cmp::Reverse, collections::BTreeMap};

use super::{App, Result, Surface, Visitor};
use crate::{
    card::{self, Audience, Card, Listed, Tally, View, learnings, lists},
    domain::{Decision, DecisionId, Learning, Team},
    wire::LearningQuery,
};

const RECENT: usize = 5;

impl App {
    pub(super) fn listed(&self, visitor: &Visitor, team: &Team, decision: Decision) -> Listed {
        let waiting = self.signals.parked.subscribers(&(team.id, decision.id));
        Listed {
            team: visitor.label(team),
            waiting,
            decision,
        }
    }

    pub async fn view(&self, visitor: &Visitor, view: &View) -> Result<Card> {
        match view {
            View::Pending { page } => {
                let mut card = lists::pending(&self.open_decisions(visitor, true).await?, *page);
                if visitor.origin.surface == Surface::Home {
                    card.blocks
                        .extend(lists::recent(&self.recently_answered(visitor).await?));
                }
                Ok(card)
            }
            View::Decision { target, page } => {
                self.details(&self.behind(visitor, target).await?, *page)
                    .await
            }
            View::Digest { tag, section, page } => {
                self.digest_page(visitor, tag, *section, *page).await
            }
            View::Learnings { page } => {
                let team = visitor.team(None)?;
                let mut all = self
                    .learnings(
                        team.id,
                        &LearningQuery {
                            all: true,
                            ..LearningQuery::default()
                        },
                    )
                    .await?;
                all.retain(Learning::is_live);
                Ok(learnings::list(&team.name, &all, *page))
            }
            View::Log { words, page } => {
                let needed = (*page as usize + 1) * lists::LOG_PAGE + 1;
                Ok(lists::log(
                    &self.search(visitor, words, needed).await?,
                    words,
                    *page,
                ))
            }
        }
    }

    pub async fn details(&self, listed: &Listed, page: u32) -> Result<Card> {
        let team = self.team_by_id(listed.decision.team).await?;
        let (asked, headcount) = (
            team.settings.asked(&listed.decision.request),
            team.settings.headcount(&listed.decision.trail.approvals),
        );
        Ok(card::details(
            listed,
            &Audience {
                asked,
                headcount,
                tally: Tally::default(),
            },
            page,
        ))
    }

    /// First what blocks the most pipelines, then what silence will not settle, then the oldest. What
    /// was handed to someone else comes last, but stays, since they may never answer.
    pub async fn open_decisions(
        &self,
        visitor: &Visitor,
        only_theirs: bool,
    ) -> Result<Vec<Listed>> {
        let mut queue = Vec::new();
        for team in visitor.teams_named(None)? {
            let open = self.store.open_decisions(team.id).await?.into_iter();
            let open = open.filter(|decision| {
                !only_theirs || team.settings.may_answer(decision, visitor.actor()).is_ok()
            });
            // A shared card is listed once, for all who wait on it.
            let mut cards: BTreeMap<DecisionId, Listed> = BTreeMap::new();
            for listed in open.map(|decision| self.listed(visitor, team, decision)) {
                let waiting = listed.waiting;
                cards
                    .entry(listed.decision.asked_as())
                    .and_modify(|first| first.waiting += waiting)
                    .or_insert(listed);
            }
            queue.extend(cards.into_values());
        }
        queue.sort_by_key(
            |Listed {
                 waiting, decision, ..
             }| {
                let settles_itself =
                    decision.timer.deadline_at.is_some() && decision.default_option().is_some();
                let is_with_another = decision
                    .assignee()
                    .is_some_and(|assignee| *assignee != visitor.actor().id);
                (
                    is_with_another,
                    Reverse(*waiting),
                    settles_itself,
                    decision.created_at,
                )
            },
        );
        Ok(queue)
    }

    /// Settled decisions that hold all the words, the latest first.
    pub async fn search(
        &self,
        visitor: &Visitor,
        words: &str,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let mut found = Vec::new();
        for team in visitor.teams_named(None)? {
            let _turn = self.limiter.costly_turn(team.id).await;
            found.extend(
                self.store
                    .search(team.id, words, limit)
                    .await?
                    .into_iter()
                    .map(|it| self.listed(visitor, team, it)),
            );
        }
        found.sort_by_key(|listed| Reverse(listed.decision.created_at));
        found.truncate(limit);
        Ok(found)
    }

    async fn recently_answered(&self, visitor: &Visitor) -> Result<Vec<Listed>> {
        let mut found = Vec::new();
        for team in visitor.teams_named(None)? {
            let answered = self
                .store
                .answered_by(team.id, &visitor.actor().id, RECENT)
                .await?;
            found.extend(
                answered
                    .into_iter()
                    .map(|decision| self.listed(visitor, team, decision)),
            );
        }
        found.sort_by_key(|listed| Reverse(listed.decision.settled_at));
        found.truncate(RECENT);
        Ok(found)
    }
}
