//! What an event means for the decision's messages in chat.

use super::commit::Occasion;
use crate::{
    app::{Part, Result, outbox::cards::tell_in_thread},
    domain::{Asker, AskerKey, Placement, Reader, Settings, Timestamp, Transition},
    store::{Record, Tx},
};

/// Has a message posted in the card's thread, since an edit notifies nobody.
pub(super) async fn post_notice(
    tx: &mut Tx,
    record: &Record,
    occasion: Occasion,
    now: Timestamp,
) -> Result<()> {
    let decision = &record.decision;
    let last_index = |length: usize| length.saturating_sub(1) as u32;
    let (platform, part, number) = match occasion.transition {
        Transition::Failed | Transition::Revised | Transition::Reopened if occasion.ends_open => {
            (None, Part::Round, 0)
        }
        Transition::Chased => (None, Part::Chase, last_index(decision.discussion().len())),
        Transition::HoldEnded => (
            None,
            Part::HoldEnded,
            last_index(decision.discussion().len()),
        ),
        Transition::SnoozeEnded { index } => (
            Some(decision.snoozes()[index].by.platform),
            Part::Snooze,
            index as u32,
        ),
        Transition::Reminded => (None, Part::Reminder, decision.timer().reminders_sent),
        Transition::Discussed | Transition::Replied if !occasion.is_follower => {
            (None, Part::Remark, last_index(decision.discussion().len()))
        }
        Transition::Assigned if !occasion.is_follower => {
            let platform = decision.assignee().map(|assignee| assignee.platform);
            (
                platform,
                Part::Assignment,
                last_index(decision.assignments().len()),
            )
        }
        Transition::Resolved | Transition::Expired | Transition::Cancelled if occasion.was_open => {
            match decision.asker().person() {
                Some(asker) if decision.cancelled_by() != Some(&asker.to_string()) => {
                    (Some(asker.platform), Part::Verdict, 0)
                }
                _ => return Ok(()),
            }
        }
        _ => return Ok(()),
    };
    tell_in_thread(tx, record, platform, part, number, now).await
}

/// Marks the cards that are out of date, and adds those that are missing.
pub(super) async fn update_cards(
    tx: &mut Tx,
    record: &mut Record,
    occasion: Occasion,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(record.decision.team()).await?;
    let is_shared = matches!(record.decision.placement(), Placement::Shared { .. });
    let is_out_of_date = match occasion.transition {
        Transition::Asked => is_shared,
        Transition::Reminded => record.decision.timer().is_escalated(),
        Transition::Rerouted => record
            .cards
            .iter()
            .any(|card| !team.settings.has(&card.channel_ref)),
        Transition::Shown
        | Transition::Listed
        | Transition::Picked
        | Transition::Chased
        | Transition::Snoozed
        | Transition::SnoozeEnded { .. }
        | Transition::WaiterJoined
        | Transition::WaiterLeft => false,
        _ => true,
    };
    if is_out_of_date {
        tx.redraw(record, now).await?;
    }
    // The card of an overruled decision also says when the agents that recalled its answer have heard.
    let decision = &record.decision;
    if occasion.transition == Transition::PickedUp
        && decision.is_overruled()
        && let Some(origin) = decision.resolution().and_then(|given| given.recalled_from)
        && let Some(origin) = tx.record(team.id, origin).await?
    {
        tx.redraw(&origin, now).await?;
    }

    let has_new_asker = is_shared || occasion.transition == Transition::WaiterJoined;
    if has_new_asker
        && matches!(
            occasion.transition,
            Transition::Asked | Transition::WaiterJoined
        )
    {
        let asker = match (occasion.transition, decision.waiters().last()) {
            (Transition::WaiterJoined, Some(waiter)) => {
                AskerKey::new(&Asker::Token(waiter.token), decision.request())
            }
            _ => decision.asker_key(),
        };
        for card in record.cards.iter().filter(|card| card.message.is_none()) {
            tx.share_line(card.id, &asker).await?;
        }
    }

    match occasion.transition {
        _ if !occasion.ends_open => return Ok(()),
        Transition::MovedToOwnCard => record.cards.clear(),
        Transition::Assigned => return add_direct_cards(tx, record, &team.settings, now).await,
        // What was settled automatically, and then failed, has had no card yet.
        Transition::Asked | Transition::Failed | Transition::Revised | Transition::Rerouted => {}
        _ => return Ok(()),
    }
    // New routes bring a card to the new channel. Otherwise one card on each platform is enough.
    let needs_exact_channel = occasion.transition == Transition::Rerouted && !is_shared;
    for destination in team.settings.destinations(record.decision.request()) {
        let is_served = record.cards.iter().any(|card| {
            let is_on_platform = card.channel_ref.channel.platform == destination.channel.platform;
            card.channel_ref == *destination
                || (is_on_platform && !needs_exact_channel && team.settings.has(&card.channel_ref))
        });
        if !is_served {
            let card = tx
                .insert_card(&record.decision, destination, None, now)
                .await?;
            record.cards.push(card);
        }
    }
    if occasion.transition == Transition::Rerouted {
        return Ok(());
    }
    add_direct_cards(tx, record, &team.settings, now).await
}

/// Adds a copy for each person who gets their cards by direct message, and may be among those asked.
async fn add_direct_cards(
    tx: &mut Tx,
    record: &mut Record,
    settings: &Settings,
    now: Timestamp,
) -> Result<()> {
    for Reader {
        person,
        channel_ref,
    } in &settings.direct
    {
        let has_one = record
            .cards
            .iter()
            .any(|card| card.channel_ref == *channel_ref);
        let audience = settings.audience(&record.decision);
        if !has_one && audience.iter().any(|owner| owner.may_include(person)) {
            let card = tx
                .insert_card(&record.decision, channel_ref, None, now)
                .await?;
            record.cards.push(card);
        }
    }
    Ok(())
}
