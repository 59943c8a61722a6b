//! Finds the other decisions that an event may bear on, and puts it to each for itself.

use std::{collections::BTreeSet, sync::Arc};

use super::commit::Occasion;
use crate::{
    app::{App, Result},
    domain::{Author, Command, Decision, Event, Timestamp, Transition, apply},
    store::{Filter, Record, Tx},
};

impl App {
    /// Returns the leader as it then stands, since it may be the one that leaves a shared card.
    pub(super) async fn tell_followers(
        &self,
        tx: &mut Tx,
        leader: Arc<Record>,
        occasion: Occasion,
        author: &Author,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let decision = &leader.decision;
        let followers = match occasion.transition {
            Transition::Resolved
            | Transition::Expired
            | Transition::Cancelled
            | Transition::Superseded
            | Transition::Revised
            | Transition::Discussed
            | Transition::Replied
            | Transition::Revoked
            | Transition::Reopened
            | Transition::Tapped
            | Transition::Undone
            | Transition::StandingRevoked
            | Transition::Assigned => tx.other_sharers(decision).await?,
            Transition::Overruled => holders_of_old_answer(tx, decision).await?,
            Transition::Failed if occasion.ends_open => {
                return self.check_sharing(tx, leader, now).await;
            }
            Transition::StandingGiven => {
                self.use_standing(tx, decision, now).await?;
                Vec::new()
            }
            _ => Vec::new(),
        };
        let has_joiners = followers
            .iter()
            .any(|follower| follower.decision.is_joiner());
        // The last follower that had to leave the card. Those after it may go on sharing with it.
        let mut moved: Option<Arc<Record>> = None;
        for follower in followers {
            let team = tx.team(decision.team()).await?;
            let run = tx
                .run(team.id, follower.decision.request().run.as_deref())
                .await?;
            let command = Command::Follow {
                leader: decision,
                transition: occasion.transition,
                run: run.as_ref(),
                moved: moved.as_ref().map(|moved| &moved.decision),
            };
            // A follower that refuses is left as it is. That is no reason to refuse the leader.
            let Ok(events) = apply(&follower.decision, command, author, &team.settings, now) else {
                continue;
            };
            let last = events.last().map(Event::transition);
            let cards = match &moved {
                Some(moved) if last == Some(Transition::MovedToOtherCard) => &moved.cards,
                _ => &follower.cards,
            };
            let committed = self.commit(tx, cards, events, author, now).await?;
            if last == Some(Transition::MovedToOwnCard) && !follower.decision.is_joiner() {
                moved = committed;
            }
        }
        // Joiners wait for a person's answer to the card's question, which may never come now.
        if has_joiners && occasion.was_open && !leader.decision.is_open() {
            return self.check_sharing(tx, leader, now).await;
        }
        Ok(leader)
    }

    /// Puts a new standing approval to the uses of tools that are waiting in its project.
    async fn use_standing(&self, tx: &mut Tx, origin: &Decision, now: Timestamp) -> Result<()> {
        let filter = Filter {
            project: origin.request().project.clone(),
            ..Filter::open()
        };
        for id in tx.open_uses_of_tools(origin.team(), &filter).await? {
            if let Some(record) = tx.record(origin.team(), id).await? {
                let command = Command::UseStanding { origin };
                self.carry_out(tx, record, command, &Author::System, now)
                    .await?;
            }
        }
        Ok(())
    }

    /// Has those on the decision's card check that they still fit. Returns the decision as it then is.
    pub(super) async fn check_sharing(
        &self,
        tx: &mut Tx,
        changed: Arc<Record>,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        if !changed.decision.may_share_card() {
            return Ok(changed);
        }
        let sharers = tx.sharers(&changed.decision).await?;
        self.check_sharers(tx, changed, sharers, now).await
    }

    /// A card shows the first of its open decisions that is no joiner. Each other checks that it still fits.
    pub(in crate::app) async fn check_sharers(
        &self,
        tx: &mut Tx,
        mut changed: Arc<Record>,
        sharers: Vec<Record>,
        now: Timestamp,
    ) -> Result<Arc<Record>> {
        let mut open = sharers;
        open.retain(|sharer| sharer.decision.is_open());
        open.sort_by_key(|sharer| sharer.decision.is_joiner());
        let Some(shown) = open.first().map(|first| first.decision.clone()) else {
            return Ok(changed);
        };
        if !shown.is_joiner() {
            open.remove(0);
        }
        for sharer in open {
            let command = Command::CheckSharing { shown: &shown };
            let checked = self
                .carry_out(tx, sharer, command, &Author::System, now)
                .await?;
            if checked.decision.id() == changed.decision.id() {
                changed = checked;
            }
        }
        Ok(changed)
    }
}

/// The decisions that shared or recalled the answer which has just been overruled.
async fn holders_of_old_answer(tx: &mut Tx, overruled: &Decision) -> Result<Vec<Record>> {
    let mut holders = tx.other_sharers(overruled).await?;
    holders.retain(|sharer| sharer.decision.has_overruled_answer_of(overruled));
    let mut recalled = tx.recalled_from(overruled).await?;
    for sharer in &holders {
        recalled.extend(tx.recalled_from(&sharer.decision).await?);
    }
    holders.extend(recalled);
    Ok(holders)
}

/// The runs that used the answer which has just been overruled, each with the topic that it asked.
async fn uses_of_old_answer(
    tx: &mut Tx,
    overruled: &Decision,
) -> Result<BTreeSet<(String, String)>> {
    let holders = holders_of_old_answer(tx, overruled).await?;
    let mut uses = BTreeSet::new();
    for decision in holders
        .iter()
        .map(|holder| &holder.decision)
        .chain([overruled])
    {
        if let Some(run) = &decision.request().run {
            uses.insert((run.clone(), decision.request().topic()));
        }
    }
    Ok(uses)
}

pub(super) async fn runs_that_used_old_answer(
    tx: &mut Tx,
    overruled: &Decision,
) -> Result<Vec<String>> {
    let uses = uses_of_old_answer(tx, overruled).await?;
    Ok(uses.into_iter().map(|(run, _)| run).collect())
}

/// Keeps those runs from replaying the old answer, and returns their names.
pub(super) async fn mark_runs_overruled(tx: &mut Tx, overruled: &Decision) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for (name, topic) in uses_of_old_answer(tx, overruled).await? {
        if let Some(mut run) = tx.run(overruled.team(), Some(&name)).await? {
            run.overruled.insert(topic);
            tx.save_run(overruled.team(), &run).await?;
        }
        names.push(name);
    }
    Ok(names)
}
