//! Recording what was decided in another tool.

use super::read::view;
use crate::{
    app::{App, Result, random},
    domain::{
        self, Asker, Author, Caller, Grouping, NewDecision, Request, Role, Scope, fingerprint,
    },
    wire,
};

impl App {
    pub async fn import_decision(
        &self,
        caller: &Caller,
        run: String,
        imported: wire::ImportedDecision,
    ) -> Result<wire::Decision> {
        caller.require(Role::Answer)?;
        let id = imported.request.request_id.as_ref();
        let request = Request {
            request_id: id.map(|id| format!("import/{}", fingerprint(id))),
            run: Some(run),
            // The run's preferences give its answer again, and memory does not.
            scope: Some(Scope::None),
            ..imported.request
        };
        let request = request.checked()?;
        let team = caller.team;
        let asker = Asker::Token(caller.token.id);
        let write = self.write(team, move |app, tx, now| {
            Box::pin(async move {
                // A log is often imported again, into another run.
                if let Some(id) = &request.request_id
                    && let Some(record) = tx.record_for_request(team, id).await?
                {
                    return Ok(record.into());
                }
                let id = tx.next_decision_id(team).await?;
                let new = NewDecision {
                    team,
                    id,
                    tag: random::tag(),
                    asker,
                    request,
                    grouping: Grouping::Alone,
                };
                let settings = &tx.team(team).await?.settings;
                let at = imported.at.unwrap_or(now).min(now);
                let events = domain::import(new, &imported.answers, at, settings, now)?;
                let record = app.commit(tx, &[], events, &Author::System, now).await?;
                Ok(record.expect("an import has events"))
            })
        });
        let record = write.await?;
        Ok(view(&caller.team_name, &record))
    }
}
