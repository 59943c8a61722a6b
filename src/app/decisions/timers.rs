//! Decisions' clocks: starting them when a card is shown, and acting when they fall due.

use std::sync::Arc;

use crate::{
    app::{App, Result},
    domain::{Author, Command, Decision, DecisionId, TeamId, Timestamp},
    store::{Filter, Tx},
};

/// Of a run that has gone silent. Any more are left to their own deadlines, so that one write stays short.
const MOST_FOLLOWING: u32 = 200;

impl App {
    /// Starts the clock of each decision that the card stands for. `drawn` is what was drawn on it.
    pub(in crate::app) async fn start_clocks(
        &self,
        tx: &mut Tx,
        drawn: &Decision,
        shown_at: Timestamp,
    ) -> Result<()> {
        let stands_for_several = drawn.may_share_card() || drawn.batch().is_some();
        let records = if stands_for_several {
            tx.sharers(drawn).await?
        } else if drawn.shown_at().is_none() {
            Vec::from_iter(tx.record(drawn.team(), drawn.id()).await?)
        } else {
            Vec::new()
        };
        for record in records {
            // The decision may have gone on to a round that this card does not show yet.
            let round = if record.decision.id() == drawn.id() {
                drawn.round()
            } else {
                record.decision.round()
            };
            self.carry_out(
                tx,
                record,
                Command::Show { round },
                &Author::System,
                shown_at,
            )
            .await?;
        }
        Ok(())
    }

    /// Notes that the decision's card has shown the agents of its sharers, up to the `last`.
    pub(in crate::app) async fn list_sharers(
        &self,
        tx: &mut Tx,
        drawn: &Decision,
        last: DecisionId,
        shown_at: Timestamp,
    ) -> Result<()> {
        for sharer in tx.sharers(drawn).await? {
            if sharer.decision.id() <= last {
                self.carry_out(tx, sharer, Command::List, &Author::System, shown_at)
                    .await?;
            }
        }
        Ok(())
    }

    /// The reminders and deadlines that come first.
    pub async fn next_deadlines(&self, limit: u32) -> Result<Vec<(TeamId, DecisionId, Timestamp)>> {
        Ok(self.store.next_deadlines(limit).await?)
    }

    /// Has the decision's tap count, sends its reminder or applies its deadline, if that is still due.
    pub async fn lapse(&self, team: TeamId, id: DecisionId) -> Result<()> {
        // It may meet a damaged row half-way, and would do so again each minute.
        self.write_or_undo(team, move |app, tx, now| {
            Box::pin(async move {
                let Some(record) = tx.record(team, id).await? else {
                    return Ok(());
                };
                if let Some(tap) = record.decision.tap() {
                    if tap.counts_at <= now {
                        app.count_tap(tx, record, now).await?;
                    }
                    return Ok(());
                }
                // Version 0.1.0 shared cards too freely, and silence settles only what was shown.
                let checked = app.check_sharing(tx, Arc::new(record), now).await?;
                let record = Arc::unwrap_or_clone(checked);
                let was_open = record.decision.is_open();
                let record = app
                    .carry_out(tx, record, Command::Lapse, &Author::System, now)
                    .await?;
                let lapsed = &record.decision;
                if was_open && !lapsed.is_open() && lapsed.lapses_with_its_run() {
                    app.spread_silence(tx, lapsed, now).await?;
                }
                Ok(())
            })
        })
        .await
    }

    async fn spread_silence(&self, tx: &mut Tx, lapsed: &Decision, now: Timestamp) -> Result<()> {
        let team = lapsed.team();
        let Some(mut run) = tx.run(team, lapsed.request().run.as_deref()).await? else {
            return Ok(());
        };
        run.note_silence(lapsed);
        tx.save_run(team, &run).await?;
        let filter = Filter {
            run: Some(run.name),
            limit: MOST_FOLLOWING,
            ..Filter::open()
        };
        for id in tx.ids(team, &filter).await? {
            if let Some(record) = tx.record_unless_damaged(team, id).await?
                && record.decision.is_open()
            {
                self.carry_out(
                    tx,
                    record,
                    Command::FollowSilence { lapsed },
                    &Author::System,
                    now,
                )
                .await?;
            }
        }
        Ok(())
    }
}
