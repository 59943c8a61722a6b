//! What a person reads in chat: their queue, the team's log, and single decisions.

use std::{cmp::Reverse, collections::BTreeMap};

use crate::{
    app::{App, ChatContext, Result, Surface},
    card::{
        self, Audience, Called, Card, Listed, QueueFilter, Spot, View, agents, learnings, lists,
        pairings, pending, standing,
    },
    domain::{Decision, DecisionId, Learning, Principal, Team, TeamId},
    store::{Filter, OpenSample, Record},
    wire::LearningQuery,
};

const RECENT: usize = 5;
/// More are read than are shown, since one answer on a shared card settles several.
const RECENT_READ: usize = 50;
/// With fewer than this for a person, their queue is looked for among all that is open.
const ENOUGH: usize = 20;
/// What is shown in chat is made from no more of a team's open decisions than this.
pub(in crate::app) const MOST_READ: u32 = 500;

/// Whether the person has done their part for now. It stays in their queue, since the others may never do theirs.
fn is_set_aside(decision: &Decision, person: &Principal) -> bool {
    decision
        .assignee()
        .is_some_and(|assignee| assignee != person)
        || decision.snoozed_until(person).is_some()
        || decision.holds_its_deadline()
}

/// Equal for the decisions that people saw as one question. A joiner is shown in its own words.
fn question_of(decision: &Decision) -> (TeamId, DecisionId) {
    if decision.is_joiner() {
        (decision.team(), decision.id())
    } else {
        (decision.team(), decision.asked_as())
    }
}

fn is_among(decision: &Decision, list: &[Listed]) -> bool {
    list.iter()
        .any(|listed| question_of(&listed.decision) == question_of(decision))
}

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
            View::Pending(spot) => {
                let queue = self.queue(context, spot.filter).await?;
                let mut card = pending::list(&queue, &context.person().id, *spot);
                card.blocks
                    .extend(pending::beyond(self.unread(context).await?));
                if context.origin.surface == Surface::Home {
                    let mut recent = self.recently_answered(context).await?;
                    // One that was answered since the queue was read must not stand in both lists.
                    recent.retain(|answered| !is_among(&answered.decision, &queue));
                    card.blocks.extend(lists::recent(&recent));
                }
                Ok(card)
            }
            View::Next(filter) => self.next_in_queue(context, *filter).await,
            View::Filters => Ok(pending::filters(&self.queue(context, None).await?)),
            View::Stars(ticks) => self.stars_view(context, ticks).await,
            View::Decision { target, spot } => {
                let listed = self.decision_of_button(context, target).await?;
                self.details(context, &listed, *spot).await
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

    /// How many open decisions the queue has no room for.
    async fn unread(&self, context: &ChatContext) -> Result<usize> {
        let mut unread = 0;
        for team in context.teams_named(None)? {
            unread += self
                .store
                .open_count(team.id)
                .await?
                .saturating_sub(MOST_READ);
        }
        Ok(unread as usize)
    }

    /// What waits for the person, with look-alikes together.
    pub(in crate::app) async fn queue(
        &self,
        context: &ChatContext,
        filter: Option<QueueFilter>,
    ) -> Result<Vec<Listed>> {
        let queue = self.open_decisions(context, true, filter).await?;
        self.group_queue(queue).await
    }

    /// The first that the person has not set aside, opened. With none left, the list.
    async fn next_in_queue(
        &self,
        context: &ChatContext,
        filter: Option<QueueFilter>,
    ) -> Result<Card> {
        let person = &context.person().id;
        let spot = Spot::first(filter);
        let queue = self.queue(context, filter).await?;
        let left: Vec<&Listed> = queue
            .iter()
            .filter(|listed| !is_set_aside(&listed.decision, person))
            .collect();
        match left.first() {
            Some(next) => Ok(self
                .details(context, next, spot)
                .await?
                .under(Some(pending::progress(left.len())))),
            None => Ok(pending::list(&queue, person, spot)),
        }
    }

    pub async fn details(
        &self,
        context: &ChatContext,
        listed: &Listed,
        spot: Spot,
    ) -> Result<Card> {
        Box::pin(self.unfold(&listed.decision)).await?;
        let audience = self.private_audience(context, &listed.decision).await?;
        Ok(card::details(listed, &audience, spot))
    }

    /// What a private view of the decision shows besides the decision itself.
    pub(in crate::app) async fn private_audience(
        &self,
        context: &ChatContext,
        decision: &Decision,
    ) -> Result<Audience> {
        let team = self.team_by_id(decision.team()).await?;
        Ok(Audience {
            askers: self.askers_of(decision).await?,
            similar: self
                .resemblances(decision, context.person().id.platform)
                .await?,
            asked: Called::all(
                team.settings
                    .still_needed(decision, team.settings.asked(decision.request())),
            ),
            headcount: team.settings.headcount(decision.approvers()),
            files: self
                .files_on(decision, context.person().id.platform)
                .await?,
            ..Audience::default()
        })
    }

    /// First what blocks the most pipelines, then what silence will not settle, then the oldest. What
    /// the person has set aside comes last.
    pub async fn open_decisions(
        &self,
        context: &ChatContext,
        only_theirs: bool,
        filter: Option<QueueFilter>,
    ) -> Result<Vec<Listed>> {
        let person = context.person();
        let mut queue = Vec::new();
        for team in context.teams_named(None)? {
            // A shared card is listed once, for all who wait on it.
            let mut cards: BTreeMap<DecisionId, Listed> = BTreeMap::new();
            let is_wanted = |decision: &Decision| {
                let is_theirs = decision.needs_an_answer()
                    && decision.could_use_approval_of(&person.id, &team.settings)
                    && team.settings.may_answer(decision, person).is_ok();
                (is_theirs || !only_theirs)
                    && filter.is_none_or(|filter| filter.name_in(decision.request()).is_some())
            };
            let mut open = self.some_open(team.id, is_wanted).await?;
            open.sort_by_key(Decision::is_joiner);
            for decision in open {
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
            let settles_itself =
                decision.deadline_at().is_some() && decision.deadline_option().is_some();
            (
                is_set_aside(decision, &person.id),
                Reverse(listed.waiting),
                settles_itself,
                decision.created_at(),
            )
        });
        Ok(queue)
    }

    /// Those that are wanted of a fair sample. If they are few, the others are searched too.
    async fn some_open(
        &self,
        team: TeamId,
        is_wanted: impl Fn(&Decision) -> bool,
    ) -> Result<Vec<Decision>> {
        let OpenSample {
            mut decisions,
            unread,
        } = self.store.open_decisions(team, MOST_READ).await?;
        decisions.retain(&is_wanted);
        let mut page = Filter {
            limit: MOST_READ,
            ..Filter::open()
        };
        while unread > 0 && decisions.len() < ENOUGH {
            let records = self.store.records(team, &page).await?;
            let Some(last) = records.last() else { break };
            page.after = Some(last.decision.id());
            for Record { decision, .. } in records {
                if is_wanted(&decision) && decisions.iter().all(|known| known.id() != decision.id())
                {
                    decisions.push(decision);
                }
            }
        }
        Ok(decisions)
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
            self.try_to_catch_up(team.id).await;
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
            for decision in self.store.answered_by(team.id, person, RECENT_READ).await? {
                if !is_among(&decision, &found) {
                    found.push(self.listed(context, team, decision));
                }
            }
        }
        found.sort_by_key(|listed| Reverse(listed.decision.settled_at()));
        found.truncate(RECENT);
        Ok(found)
    }
}
