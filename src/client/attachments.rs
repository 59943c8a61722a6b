//! Attached files.

use std::{fs::File, io::Read, path::Path, time::Duration};

use anyhow::Context;
use reqwest::{Method, header::CONTENT_TYPE};

use super::{Client, Result, RetryPolicy};
use crate::{
    domain::{Attachment, limits},
    wire,
};

const TRANSFER_TIMEOUT: Duration = Duration::from_mins(5);

/// A file that has yet to be uploaded.
#[derive(Clone)]
pub struct NewFile {
    pub name: String,
    pub content: Vec<u8>,
}

impl NewFile {
    /// Reads no more than shows that the file is over the limit.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let mut content = Vec::new();
        File::open(path)
            .and_then(|file| {
                file.take(limits::ATTACHED_BYTES as u64 + 1)
                    .read_to_end(&mut content)
            })
            .with_context(|| path.display().to_string())?;
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        Ok(Self { name, content })
    }

    /// Reads each source in turn, and refuses as soon as they are too many or too large for a request.
    pub fn read_all<T>(
        sources: &[T],
        read: impl Fn(&T) -> anyhow::Result<Self>,
    ) -> anyhow::Result<Vec<Self>> {
        let mut files = Vec::new();
        let mut bytes = 0;
        Attachment::check_totals(sources.len(), bytes)?;
        for source in sources {
            let file = read(source)?;
            bytes += file.content.len();
            Attachment::check_totals(sources.len(), bytes)?;
            files.push(file);
        }
        Ok(files)
    }
}

impl Client {
    /// A file is stored once, so each can be sent again until `retries` gives up.
    pub async fn upload_all(
        &self,
        files: &[NewFile],
        mut retries: RetryPolicy,
    ) -> Result<Vec<Attachment>> {
        let mut attachments = Vec::new();
        for file in files {
            attachments.push(retries.persist(|| self.upload(file)).await?);
        }
        Ok(attachments)
    }

    async fn upload(&self, file: &NewFile) -> Result<Attachment> {
        let request = self
            .request(Method::POST, &["attachments"])
            .query(&wire::UploadQuery {
                name: file.name.clone(),
            })
            .header(CONTENT_TYPE, "application/octet-stream")
            .body(file.content.clone())
            .timeout(TRANSFER_TIMEOUT);
        self.send(request).await
    }

    pub async fn attachment_content(&self, attachment: &Attachment) -> Result<Vec<u8>> {
        let request = self.request(Method::GET, &["attachments", &attachment.id]);
        Ok(self.fetch(request.timeout(TRANSFER_TIMEOUT)).await?.body)
    }
}
