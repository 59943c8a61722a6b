//! The files that an agent attaches to `ask`.

use std::path::Path;

use anyhow::Context;
use serde_json::{Value, json};

use super::arguments::{Attaching, GivenFile};
use crate::{agents::Surroundings, client::NewFile, domain::Refusal, wire::strictly};

/// Removes `attachments` from the arguments, and reads the files.
pub fn take(arguments: &mut Value, surroundings: &Surroundings) -> anyhow::Result<Vec<NewFile>> {
    let Some(given) = arguments
        .as_object_mut()
        .and_then(|fields| fields.shift_remove("attachments"))
    else {
        return Ok(Vec::new());
    };
    let attaching: Attaching = strictly(json!({"attachments": given}))?;
    NewFile::read_all(&attaching.attachments, |given| read(given, surroundings))
}

fn read(given: &GivenFile, surroundings: &Surroundings) -> anyhow::Result<NewFile> {
    let refusal = |problem: &str| Refusal::invalid("attachments", problem);
    match (&given.path, &given.text, &surroundings.folder) {
        (None, Some(text), _) => Ok(NewFile {
            name: given
                .name
                .clone()
                .unwrap_or_else(|| "attachment.txt".to_owned()),
            content: text.clone().into_bytes(),
        }),
        (Some(path), None, Some(folder)) => {
            let file = read_within(folder, Path::new(path))?;
            Ok(NewFile {
                name: given.name.clone().unwrap_or(file.name),
                ..file
            })
        }
        (Some(_), None, None) => {
            Err(refusal("this server cannot read your files; give `name` and `text`").into())
        }
        _ => Err(refusal("give each either `path`, or `name` and `text`").into()),
    }
}

/// The agent's own limits on reading do not bind this process, and `ask` runs with no one's leave. So
/// it reads only from where an agent puts its work, and nothing hidden, such as `.env`.
fn read_within(folder: &Path, given: &Path) -> anyhow::Result<NewFile> {
    let path = folder
        .join(given)
        .canonicalize()
        .with_context(|| given.display().to_string())?;
    let is_within = |root: &Path| {
        let inside = root
            .canonicalize()
            .ok()
            .and_then(|root| path.strip_prefix(root).ok());
        inside.is_some_and(|inside| {
            inside
                .iter()
                .all(|part| !part.to_string_lossy().starts_with('.'))
        })
    };
    if !path.is_file() || !(is_within(folder) || is_within(&std::env::temp_dir())) {
        let problem = format!(
            "{} is not a file of the working folder or the temporary one, or is hidden; copy it there first",
            given.display()
        );
        return Err(Refusal::invalid("attachments", problem).into());
    }
    NewFile::read(&path)
}
