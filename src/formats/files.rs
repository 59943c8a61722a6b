//! Reading and replacing other tools' files.

use std::{
    fs::{self, Permissions},
    io::{ErrorKind, Write},
    os::unix::fs::PermissionsExt,
    path::Path,
};

use anyhow::Context;

/// The usual mode of a new file, which the umask then narrows.
const NEW_FILE_MODE: u32 = 0o666;

/// The file's text, or `None` if there is no such file.
pub fn read_if_there(path: &Path) -> anyhow::Result<Option<String>> {
    let name = || path.display().to_string();
    let bytes = match fs::read(path) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(error).with_context(name),
    };
    Ok(Some(super::decode(&bytes).with_context(name)?))
}

/// Replaces the file whole or not at all. It keeps its permissions, and a link stays a link.
pub fn replace(path: &Path, contents: &str) -> anyhow::Result<()> {
    write_and_rename(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

fn write_and_rename(path: &Path, contents: &str) -> anyhow::Result<()> {
    let path = &path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    builder.permissions(Permissions::from_mode(NEW_FILE_MODE));
    let mut file = builder.tempfile_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(contents.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}

/// The JSON object in a file that is about to be changed. A missing or blank file counts as an
/// empty one.
pub fn json_object(
    text: Option<&str>,
) -> anyhow::Result<serde_json::Map<String, serde_json::Value>> {
    let text = text.filter(|text| !text.trim().is_empty()).unwrap_or("{}");
    serde_json::from_str(text).context("it is not a JSON object, so it was left as it is")
}

pub fn pretty(json: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(json).expect("plain data") + "\n"
}
