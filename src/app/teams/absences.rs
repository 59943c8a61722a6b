//! Ending an absence when its person is back.

use crate::{
    app::{App, Result, outbox::cards::schedule_morning},
    domain::{TeamId, Timestamp},
};

impl App {
    /// Ends those that are over, and returns when the next one will be.
    pub async fn end_absences(&self, id: TeamId) -> Result<Option<Timestamp>> {
        let mut team = self.team_by_id(id).await?;
        let now = self.clock.now();
        if team
            .settings
            .absences
            .iter()
            .any(|absence| absence.until <= now)
        {
            let ended = self.write(id, move |app, tx, now| {
                Box::pin(async move {
                    let team = tx.team(id).await?;
                    let mut settings = team.settings.clone();
                    settings.absences.retain(|absence| now < absence.until);
                    let team = app.store_settings(tx, &team, settings, now).await?;
                    // Some cards may have waited for just this person.
                    schedule_morning(tx, &team, team.settings.next_morning(now), now).await?;
                    Ok(team)
                })
            });
            team = ended.await?;
        }
        Ok(team
            .settings
            .absences
            .iter()
            .map(|absence| absence.until)
            .min())
    }
}
