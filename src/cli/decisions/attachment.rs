//! `attachment`: writes one of a decision's files to standard output.

use std::io::Write;

use anyhow::anyhow;

use crate::{
    cli::{BadInput, Exit, Session, output::join},
    domain::DecisionId,
};

pub async fn run(session: &Session, id: DecisionId, name: &str) -> anyhow::Result<Exit> {
    let client = session.pipeline().await?;
    let attachments = client.peek(id).await?.request.attachments;
    let Some(attachment) = attachments.iter().find(|file| file.name == name) else {
        let names = join(attachments.iter().map(|file| &file.name), ", ");
        return Err(BadInput(anyhow!("{id} has no attachment `{name}`; it has [{names}]")).into());
    };
    std::io::stdout().write_all(&client.attachment_content(attachment).await?)?;
    Ok(Exit::Done)
}
