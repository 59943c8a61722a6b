//! Queues messages for a card's thread.

use std::collections::BTreeSet;

use crate::{
    app::{Page, Part, Result},
    domain::{Platform, Timestamp},
    store::{Record, Tx},
};

/// Has a message posted under the decision's card, on one platform or on each, since an edit notifies nobody.
pub(in crate::app) async fn tell_in_thread(
    tx: &mut Tx,
    record: &Record,
    only: Option<Platform>,
    part: Part,
    number: u32,
    now: Timestamp,
) -> Result<()> {
    let team = tx.team(record.decision.team()).await?;
    let mut told = BTreeSet::new();
    for card in &record.cards {
        if team.settings.direct_reader(&card.channel_ref).is_some() {
            continue;
        }
        let platform = card.channel_ref.channel.platform;
        // A card that is not posted yet has no thread.
        let Some(message) = &card.message else {
            continue;
        };
        if only.is_some_and(|only| only != platform) || !told.insert(platform) {
            continue;
        }
        // Threads do not nest, so under a card that is itself in a thread, the message joins that thread.
        let thread = card.root.as_ref().unwrap_or(message).clone();
        let page = Page {
            thread,
            part,
            number,
        };
        tx.insert_page(&record.decision, &card.channel_ref, &page, now)
            .await?;
    }
    Ok(())
}
