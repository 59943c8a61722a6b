//! A plan's sources: a file, or what describes a repository.

use std::{
    fs,
    path::{Path, PathBuf},
};

use crate::{
    cli::{BadInput, input::read_input},
    domain::{
        limits::BODY_BYTES,
        plans::{Document, limits},
        text,
    },
    formats,
};

const MANIFESTS: [&str; 9] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "go.mod",
    "Gemfile",
    "pom.xml",
    "composer.json",
    "Dockerfile",
];
/// A repository leaves some of a plan's room for other sources.
const MOST_FILES: usize = limits::SOURCES - 2;
const LONGEST_FILE: usize = limits::SOURCE_TEXT / limits::SOURCES;

/// A file whole, or a folder's README, manifests and docs, each cut to fit.
pub fn read(path: &Path) -> anyhow::Result<Vec<Document>> {
    if !path.is_dir() {
        let name = path
            .file_name()
            .unwrap_or(path.as_os_str())
            .to_string_lossy()
            .into_owned();
        return Ok(vec![Document {
            name,
            text: read_input(path, BODY_BYTES, formats::decode)?,
        }]);
    }
    let mut files = files_in(path, |name| name.to_lowercase().starts_with("readme"));
    files.extend(files_in(path, |name| MANIFESTS.contains(&name)));
    files.extend(files_in(&path.join("docs"), |name| {
        name.to_lowercase().ends_with(".md")
    }));
    let mut sources = Vec::new();
    for file in files {
        let name = file.strip_prefix(path)?.display().to_string();
        match read_input(&file, BODY_BYTES, formats::decode) {
            Ok(whole) if sources.len() < MOST_FILES && !whole.trim().is_empty() => {
                note!("Reading {name}.");
                sources.push(Document {
                    name,
                    text: text::shorten(&whole, LONGEST_FILE),
                });
            }
            _ => note!("Leaving out {name}."),
        }
    }
    if sources.is_empty() {
        return Err(BadInput(anyhow::anyhow!(
            "{} has no README, manifest or docs/*.md",
            path.display()
        ))
        .into());
    }
    Ok(sources)
}

/// Links are left out, since they may lead out of the repository.
fn files_in(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let files = entries.filter(|entry| {
        entry.file_type().is_ok_and(|kind| kind.is_file())
            && is_wanted(&entry.file_name().to_string_lossy())
    });
    let mut paths: Vec<PathBuf> = files.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
