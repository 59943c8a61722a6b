//! A decision's attachments in its card's thread.

use crate::{
    app::{App, CardJob, Part, Result},
    card::{FileState, Files},
    domain::{Decision, Platform},
    store::CardState,
};

impl App {
    /// How far the attachments have got under this card.
    pub(super) async fn files_under(&self, decision: &Decision, card: &CardState) -> Result<Files> {
        // Threads do not nest, so the files of a card in a thread join that thread.
        let thread = card
            .message
            .as_ref()
            .map(|message| card.root.as_ref().unwrap_or(message));
        self.files_in(decision, thread).await
    }

    /// The same for the job's message, which is the card or a message in its thread.
    pub(super) async fn files_for(&self, decision: &Decision, job: &CardJob) -> Result<Files> {
        if job.part == Part::Card {
            self.files_under(decision, &job.card).await
        } else {
            self.files_in(decision, job.thread.as_ref()).await
        }
    }

    async fn files_in(&self, decision: &Decision, thread: Option<&String>) -> Result<Files> {
        let mut states = vec![FileState::OnItsWay; decision.request().attachments.len()];
        if let Some(thread) = thread
            && !states.is_empty()
        {
            for (index, file) in self.store.file_messages(decision, thread).await? {
                states[index as usize] = match (file.message, file.problem) {
                    (Some(_), _) => FileState::Posted(file.url),
                    (None, Some(problem)) => FileState::Failed(problem),
                    (None, None) => FileState::OnItsWay,
                };
            }
        }
        Ok(Files {
            states,
            card_url: None,
        })
    }

    /// For a private view, which sends its reader to a card on their platform for the files.
    pub(in crate::app) async fn files_on(
        &self,
        decision: &Decision,
        platform: Platform,
    ) -> Result<Files> {
        if decision.request().attachments.is_empty() {
            return Ok(Files::default());
        }
        let team = self.team_by_id(decision.team()).await?;
        let record = self.store.record(decision.team(), decision.id()).await?;
        let mut cards = record.iter().flat_map(|record| &record.cards);
        let Some(card) = cards.find(|card| {
            card.channel_ref.channel.platform == platform && team.settings.has(&card.channel_ref)
        }) else {
            return Ok(Files::default());
        };
        let mut files = self.files_under(decision, card).await?;
        // A picture that the platform cannot draw would have the whole view refused.
        for state in &mut files.states {
            if let FileState::Posted(source) = state {
                *source = None;
            }
        }
        files.card_url = card.url.clone();
        Ok(files)
    }
}
