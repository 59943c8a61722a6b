//! Storing attached files, reading them, and deleting those that no decision uses.

use std::time::Duration;

use crate::{
    app::{App, Result},
    domain::{Attachment, Caller, Refusal, Request, SealKey, TeamId, Upload},
    store::Tx,
};

/// Small enough that another team's write waits only a few milliseconds.
const PART_BYTES: usize = 192 * 1024;
/// How long an uploaded file waits for a request to name it.
const UNUSED_FOR: Duration = Duration::from_hours(24);
const MOST_UNUSED_BYTES: usize = 500 * 1024 * 1024;

impl App {
    /// Returns the attachment, and whether this call stored it.
    pub async fn upload(
        &self,
        caller: &Caller,
        name: String,
        file: Vec<u8>,
        key: SealKey,
    ) -> Result<(Attachment, bool)> {
        let team = caller.team;
        let Upload {
            attachment,
            content,
        } = {
            let _turn = self.limiter.costly_turn(team).await;
            let reading = tokio::task::spawn_blocking(move || Upload::read(&name, file, &key));
            reading.await.expect("reading a file does not panic")?
        };
        if !self.begin_upload(team, attachment.clone()).await? {
            return Ok((attachment, false));
        }
        for (part, bytes) in (0..).zip(content.chunks(PART_BYTES)) {
            let id = attachment.id.clone();
            let bytes = bytes.to_vec();
            self.write(team, move |_, tx, _| {
                Box::pin(async move { Ok(tx.save_attachment_part(team, &id, part, &bytes).await?) })
            })
            .await?;
        }
        self.write(team, move |_, tx, _| {
            Box::pin(async move {
                tx.finish_attachment(team, &attachment).await?;
                Ok((attachment, true))
            })
        })
        .await
    }

    /// Returns whether the file has yet to be stored.
    async fn begin_upload(&self, team: TeamId, attachment: Attachment) -> Result<bool> {
        self.write(team, move |_, tx, now| {
            Box::pin(async move {
                let is_new = tx.attachment(team, &attachment.id).await?.is_none();
                if is_new && tx.unused_attachment_bytes(team).await? > MOST_UNUSED_BYTES {
                    let why = format!(
                        "the team is at its limit of {} MiB of uploads that no request names; they are deleted after a day",
                        MOST_UNUSED_BYTES >> 20
                    );
                    return Err(Refusal::Conflict(why).into());
                }
                tx.begin_attachment(team, &attachment, now).await?;
                Ok(is_new)
            })
        })
        .await
    }

    pub async fn attachment_content(&self, team: TeamId, id: &str) -> Result<Vec<u8>> {
        let content = self.store.attachment_content(team, id).await?;
        Ok(content
            .ok_or_else(|| Refusal::NotFound("this team has no such attachment".to_owned()))?)
    }

    pub async fn prune_attachments(&self) -> Result<()> {
        let before = Some(self.clock.now() - UNUSED_FOR);
        for team in self.all_teams().await?.iter() {
            let team = team.id;
            let mut found_any = true;
            while found_any {
                found_any = self
                    .write(team, move |_, tx, _| {
                        Box::pin(
                            async move { Ok(tx.delete_unused_attachment(team, before).await?) },
                        )
                    })
                    .await?;
            }
        }
        Ok(())
    }
}

/// Replaces what the request says of its files with what the team has stored.
pub(super) async fn describe_attachments(
    tx: &mut Tx,
    team: TeamId,
    request: &mut Request,
) -> Result<()> {
    for (index, given) in request.attachments.iter_mut().enumerate() {
        let Some(stored) = tx.attachment(team, &given.id).await? else {
            let problem = "this team has no such file; send it to POST /v1/attachments first";
            return Err(Refusal::invalid(format!("attachments[{index}].id"), problem).into());
        };
        *given = Attachment {
            name: given.name.clone(),
            ..stored
        };
    }
    let bytes = request
        .attachments
        .iter()
        .map(|attachment| attachment.bytes)
        .sum();
    Ok(Attachment::check_totals(request.attachments.len(), bytes)?)
}
