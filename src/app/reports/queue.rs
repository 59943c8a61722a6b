//! What a person reads in chat: their queue, the team's log, and single decisions.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    app::{App, ChatContext, Result, Surface},
    card::{
        self, Audience, Card, Listed, Tally, View, agents, learnings, lists, pairings, standing,
    },
    domain::{Decision, DecisionId, Learning, Team},
    wire::LearningQuery,
};

const RECENT: usize = 5;

impl App {
    pub(in crate::app) fn listed(
        &self,
        context: &ChatContext,
        team: &Team,
        decision: Decision,
    ) -> Listed {
        let waiting = self.signals.parked.subscribers(&(team.id, decision.id()));
        Listed {
            team: context.label(team),
            waiting,
            looks_like: None,
            decision,
        }
    }

    pub async fn view(&self, context: &ChatContext, view: &View) -> Result<Card> {
        match view {
            View::Pending { page } => {
                let queue = self.open_decisions(context, true).await?;
                let mut card = lists::pending(&self.group_queue(queue).await?, *page);
                if context.origin.surface == Surface::Home {
                    card.blocks
                        .extend(lists::recent(&self.recently_answered(context).await?));
                }
                Ok(card)
            }
            View::Decision { target, page } => {
                let listed = self.decision_of_button(context, target).await?;
                self.details(context, &listed, *page).await
            }
            View::Digest { tag, section, page } => {
                self.digest_page(context, tag, *section, *page).await
            }
            View::Learnings { page } => {
                let team = context.team(None)?;
                let query = LearningQuery {
                    all: true,
                    ..LearningQuery::default()
                };
                let mut all = self.learnings(team.id, &query).await?;
                all.retain(Learning::is_live);
                Ok(learnings::list(&team.name, &all, *page))
            }
            View::Agents { page } => {
                let team = context.team(None)?;
                Ok(agents::list(
                    &team.name,
                    &self.agents(team.id).await?,
                    *page,
                ))
            }
            View::Allowed { page } => {
                let origins = self.standing_origins(context.team(None)?.id).await?;
                Ok(standing::list(&origins, self.clock.now(), *page))
            }
            View::Joiners { target, page } => {
                let shown = self.decision_of_button(context, target).await?.decision;
                self.joiners_view(&shown, *page).await
            }
            View::LookAlikes(ticks) => self.look_alikes_view(context, ticks).await,
            View::Pairings { page } => {
                let team = context.team(None)?;
                Ok(pairings::list(
                    &team.name,
                    &self.pairings(team.id).await?,
                    *page,
                ))
            }
            View::Log { words, page } => {
                // One more than the pages so far hold shows whether there is a next page.
                let needed = (*page as usize + 1) * lists::LOG_PAGE + 1;
                let found = self.search(context, words, needed).await?;
                Ok(lists::log(&found, words, *page))
            }
        }
    }

    pub async fn details(&self, context: &ChatContext, listed: &Listed, page: u32) -> Result<Card> {
        let decision = &listed.decision;
        let team = self.team_by_id(decision.team()).await?;
        let audience = Audience {
            askers: self.askers_of(decision).await?,
            similar: self
                .resemblances(decision, context.person().id.platform)
                .await?,
            asked: team.settings.asked(decision.request()),
            headcount: team.settings.headcount(decision.approvers()),
            tally: Tally::default(),
        };
        Ok(card::details(listed, &audience, page))
    }

    /// First what blocks the most pipelines, then what silence will not settle, then the oldest. What
    /// was handed to someone else comes last, but stays, since they may never answer.
    pub async fn open_decisions(
        &self,
        context: &ChatContext,
        only_theirs: bool,
    ) -> Result<Vec<Listed>> {
        let person = context.person();
        let mut queue = Vec::new();
        for team in context.teams_named(None)? {
            // A shared card is listed once, for all who wait on it.
            let mut cards: BTreeMap<DecisionId, Listed> = BTreeMap::new();
            let mut open = self.store.open_decisions(team.id).await?;
            open.sort_by_key(Decision::is_joiner);
            for decision in open {
                if only_theirs && team.settings.may_answer(&decision, person).is_err() {
                    continue;
                }
                let listed = self.listed(context, team, decision);
                cards
                    .entry(listed.decision.asked_as())
                    .and_modify(|first| first.waiting += listed.waiting)
                    .or_insert(listed);
            }
            queue.extend(cards.into_values());
        }
        queue.sort_by_key(|listed| {
            let decision = &listed.decision;
            let is_with_another = decision
                .assignee()
                .is_some_and(|assignee| *assignee != person.id);
            let settles_itself =
                decision.deadline_at().is_some() && decision.deadline_option().is_some();
            (
                is_with_another,
                Reverse(listed.waiting),
                settles_itself,
                decision.created_at(),
            )
        });
        Ok(queue)
    }

    /// Settled decisions that hold all the words, the latest first.
    pub async fn search(
        &self,
        context: &ChatContext,
        words: &str,
        limit: usize,
    ) -> Result<Vec<Listed>> {
        let mut found = Vec::new();
        for team in context.teams_named(None)? {
            let _turn = self.limiter.costly_turn(team.id).await;
            for decision in self.store.search(team.id, words, limit).await? {
                found.push(self.listed(context, team, decision));
            }
        }
        found.sort_by_key(|listed| Reverse(listed.decision.created_at()));
        found.truncate(limit);
        Ok(found)
    }

    async fn recently_answered(&self, context: &ChatContext) -> Result<Vec<Listed>> {
        let mut found = Vec::new();
        for team in context.teams_named(None)? {
            let person = &context.person().id;
            for decision in self.store.answered_by(team.id, person, RECENT).await? {
                found.push(self.listed(context, team, decision));
            }
        }
        found.sort_by_key(|listed| Reverse(listed.decision.settled_at()));
        found.truncate(RECENT);
        Ok(found)
    }
}
