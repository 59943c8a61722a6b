//! After an answer, offering the person the open decisions that look like it.

use std::collections::{BTreeSet, HashSet};

use super::index::Entry;
use crate::{
    app::{App, ChatContext, Error, Result, random},
    card::{
        Card, Listed, Target, Tick, Ticks,
        look_alikes::{self, LookAlike, MOST_OFFERED},
        notice,
    },
    domain::{
        Author, Decision, DecisionId, Intent, Pairing, Request, Source, Suggestion, grouped,
        read_form,
    },
};

/// How many resembling decisions are read, to find those that can be offered.
const MOST_READ: usize = 30;
/// Each is compared with the others, so only the start of a long queue is grouped.
const MOST_GROUPED: usize = 200;

impl App {
    /// The offer that follows the person's answer, if any open decision looks like it.
    pub async fn offer_look_alikes(
        &self,
        context: &ChatContext,
        answered: &Decision,
    ) -> Result<Option<Ticks>> {
        let answered = &answered.as_if_counted();
        let is_open = |entry: &Entry| entry.is_open && entry.leads_to == entry.id;
        let mut ids = self
            .resembling(answered.team(), answered.request(), is_open)
            .await?;
        ids.truncate(MOST_READ);
        let mut offered = self.look_alikes(context, answered, &ids).await?;
        offered.truncate(MOST_OFFERED);
        // With no option to suggest, the offer would only cost a tap.
        if offered.iter().all(|item| item.suggestion.is_none()) {
            return Ok(None);
        }
        let tick = |item: &LookAlike| match item.suggestion {
            Some(suggestion) if suggestion.is_plain && item.is_shown_whole() => {
                Tick::Option(suggestion.number)
            }
            _ => Tick::Open,
        };
        Ok(Some(Ticks {
            answered: Target::of(answered),
            stamp: look_alikes::stamp(answered, &offered),
            list: offered
                .iter()
                .map(|item| (item.decision.id(), tick(item)))
                .collect(),
        }))
    }

    pub(in crate::app) async fn look_alikes_view(
        &self,
        context: &ChatContext,
        ticks: &Ticks,
    ) -> Result<Card> {
        let (answered, offered) = self.ticked(context, ticks).await?;
        Ok(look_alikes::offer(&answered, &offered, ticks))
    }

    /// Gives the answers that the person has ticked, each as if on its own card.
    pub async fn confirm_look_alikes(&self, context: &ChatContext, ticks: &Ticks) -> Result<Card> {
        let (answered, offered) = self.ticked(context, ticks).await?;
        if look_alikes::stamp(&answered, &offered) != ticks.stamp {
            let offer = look_alikes::offer(&answered, &offered, ticks);
            return Ok(offer.under(Some(notice::list_changed())));
        }
        let author = Author::Person(context.person().clone());
        let mut results = Vec::new();
        let mut pairings = Vec::new();
        let mark = random::tag();
        for item in &offered {
            let pair = [&answered, &item.decision];
            match ticks.of(item.decision.id()) {
                Tick::Option(number) if item.is_shown_whole() => {
                    match self.answer_look_alike(context, item, number, &mark).await {
                        Ok(decision) => results.push(notice::recorded(&decision)),
                        Err(Error::Refused(refusal)) => {
                            results.push(notice::refusal(&refusal));
                            continue;
                        }
                        Err(error) => return Err(error),
                    }
                    // Any other option shows only that the person had an answer at hand.
                    if item
                        .suggestion
                        .is_some_and(|suggestion| suggestion.number == number)
                    {
                        pairings.push(Pairing::new(pair, true, &author, self.clock.now()));
                    }
                }
                Tick::Different => {
                    pairings.push(Pairing::new(pair, false, &author, self.clock.now()));
                    results.push(look_alikes::kept_apart(&answered, &item.decision));
                }
                Tick::Option(_) | Tick::Open => {}
            }
        }
        self.keep_pairings(answered.team(), pairings).await?;
        Ok(look_alikes::confirmed(results))
    }

    async fn answer_look_alike(
        &self,
        context: &ChatContext,
        item: &LookAlike,
        number: usize,
        mark: &str,
    ) -> Result<Decision> {
        let target = Target {
            last_listed: item.askers.last_listed(),
            ..Target::of(&item.decision)
        };
        let read = move |decision: &Decision| {
            read_form(decision.request(), Some(number), None).map(Intent::Answer)
        };
        let answered = self.tap(context, &target, mark.to_owned(), read).await?;
        Ok(answered.record.decision.clone())
    }

    /// The answered decision, and those of the ticked ones that can still be offered.
    async fn ticked(
        &self,
        context: &ChatContext,
        ticks: &Ticks,
    ) -> Result<(Decision, Vec<LookAlike>)> {
        let answered = self
            .decision_of_button(context, &ticks.answered)
            .await?
            .decision
            .as_if_counted();
        let ids: Vec<DecisionId> = ticks.list.iter().map(|(id, _)| *id).collect();
        let offered = self.look_alikes(context, &answered, &ids).await?;
        Ok((answered, offered))
    }

    /// Those of the decisions that the person may answer after this one, in the order given.
    async fn look_alikes(
        &self,
        context: &ChatContext,
        answered: &Decision,
        ids: &[DecisionId],
    ) -> Result<Vec<LookAlike>> {
        let mut offered: Vec<LookAlike> = Vec::new();
        let is_a_persons = answered
            .resolution()
            .is_some_and(|given| given.source == Source::Person);
        if ids.is_empty() || !is_a_persons || !answered.request().has_a_subject() {
            return Ok(offered);
        }
        let team = self.team_by_id(answered.team()).await?;
        let pairings = self
            .store
            .pairings_of(team.id, answered.request().pairing_key())
            .await?;
        let mut records = self
            .store
            .records_numbered(team.id, &BTreeSet::from_iter(ids.iter().copied()))
            .await?;
        // Of those that share a card, the first is the one that the card shows.
        let mut cards = BTreeSet::new();
        records.retain(|record| {
            record.decision.needs_an_answer() && cards.insert(record.decision.asked_as())
        });
        records.sort_by_key(|record| ids.iter().position(|id| *id == record.decision.id()));
        for record in records {
            let decision = record.decision;
            let request = decision.request();
            let is_same = Pairing::verdict(&pairings, answered.request(), request);
            if is_same != Some(false)
                && decision.asked_as() != answered.asked_as()
                && decision.leads_to() == Some(decision.id())
                && request.may_follow_a_look_alike()
                && team
                    .settings
                    .may_answer(&decision, context.person())
                    .is_ok()
            {
                offered.push(LookAlike {
                    suggestion: Suggestion::from_answer(answered, request, is_same == Some(true)),
                    askers: self.askers_of(&decision).await?,
                    decision,
                });
            }
        }
        Ok(offered)
    }

    /// Moves each look-alike up to the first of its kind.
    pub(in crate::app) async fn group_queue(&self, mut queue: Vec<Listed>) -> Result<Vec<Listed>> {
        let rest = queue.split_off(queue.len().min(MOST_GROUPED));
        let mut pairings = Vec::new();
        for team in HashSet::<_>::from_iter(queue.iter().map(|listed| listed.decision.team())) {
            pairings.extend(self.latest_pairings(team).await?);
        }
        let requests: Vec<&Request> = queue
            .iter()
            .map(|listed| listed.decision.request())
            .collect();
        let are_apart = |one: usize, other: usize| {
            queue[one].decision.team() != queue[other].decision.team()
                || Pairing::verdict(&pairings, requests[one], requests[other]) == Some(false)
        };
        let mut ordered = Vec::new();
        for group in grouped(&requests, are_apart) {
            ordered.push(queue[group[0]].clone());
            for &index in &group[1..] {
                ordered.push(Listed {
                    looks_like: Some(queue[group[0]].decision.id()),
                    ..queue[index].clone()
                });
            }
        }
        ordered.extend(rest);
        Ok(ordered)
    }
}
