//! Which repository a folder belongs to, as git tells it.

use std::{
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

pub struct Repository {
    /// The same in every subfolder, worktree and clone.
    pub name: Option<String>,
    pub branch: Option<String>,
    /// The top of this worktree.
    pub top: PathBuf,
}

impl Repository {
    pub fn around(folder: &Path) -> Option<Self> {
        let arguments = [
            "rev-parse",
            "--path-format=absolute",
            "--show-toplevel",
            "--git-common-dir",
        ];
        let paths = git(folder, &arguments)?;
        let (top, common) = paths.split_once('\n')?;
        let origin = git(folder, &["config", "--get", "remote.origin.url"]);
        Some(Self {
            name: name_in(origin.as_deref().unwrap_or(common)),
            branch: git(folder, &["branch", "--show-current"]),
            top: top.into(),
        })
    }

    /// A folder that git does not know is a project of its own.
    pub fn plain(folder: &Path) -> Self {
        Self {
            name: folder
                .file_name()
                .map(|name| name.to_string_lossy().into_owned()),
            branch: None,
            top: folder.to_owned(),
        }
    }
}

/// `shop`, from an address such as `git@host:acme/shop.git` or a path such as `/src/shop/.git`.
fn name_in(address: &str) -> Option<String> {
    let mut parts = address.rsplit(['/', ':']);
    let last = parts.find(|part| !matches!(*part, "" | ".git" | ".bare"))?;
    Some(last.strip_suffix(".git").unwrap_or(last).to_owned())
}

/// What the command printed, if it succeeded and printed anything.
fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let output = Command::new("git")
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let printed = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    if !output.status.success() || printed.is_empty() {
        return None;
    }
    Some(printed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_to_write_a_repository_gives_its_name() {
        for address in [
            "git@host.example:acme/shop.git",
            "git@host.example:shop",
            "https://someone:secret@host.example/acme/shop/",
            "/src/shop/.git",
            "/src/shop/.bare",
            "/src/shop.git",
        ] {
            assert_eq!(name_in(address).as_deref(), Some("shop"), "{address}");
        }
    }
}
