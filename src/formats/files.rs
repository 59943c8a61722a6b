//! Reading and replacing other tools' files.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::Path,
};

use anyhow::Context;

/// None if there is no such file.
pub fn read_if_there(path: &Path) -> anyhow::Result<Option<String>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map_err(anyhow::Error::from)
            .and_then(|bytes| super::decode(&bytes))
            .map(Some)
            .with_context(|| path.display().to_string()),
    }
}

/// Replaces the file whole or not at all. It keeps its permissions, and a link stays a link.
pub fn replace(path: &Path, contents: &str) -> anyhow::Result<()> {
    let write = || {
        let path = &path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let mut file = builder.tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(contents.as_bytes())?;
        file.as_file().sync_all()?;
        anyhow::Ok(file.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// The JSON object in a file that is about to be changed. A missing or blank file counts as an empty one.
pub fn json_object(
    text: Option<&str>,
) -> anyhow::Result<serde_json::Map<String, serde_json::Value>> {
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    serde_json::from_str(text).context("it is not a JSON object, so it was left as it is")
}

pub fn pretty(json: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(json).expect("plain data") + "\n"
}
