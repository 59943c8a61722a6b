//! A unified diff, from Git or from `diff -u`.

use std::{cmp::Reverse, collections::HashMap, sync::LazyLock};

use regex::Regex;

use super::summary::{MOST_DETAILS, counted, with_details};

const NO_FILE: &str = "/dev/null";

static HUNK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^@@ -[0-9]+(?:,([0-9]+))? \+[0-9]+(?:,([0-9]+))? @@")
        .expect("the pattern is constant")
});

#[derive(Default)]
struct File<'a> {
    path: &'a str,
    /// What else happens to it, such as `deleted`.
    note: &'static str,
    added: usize,
    removed: usize,
}

/// The totals, and the files: first some that are deleted, and then the most changed. None if the
/// text is no diff.
pub fn summary(whole: &str) -> Option<Vec<String>> {
    let mut files = merged(read(whole));
    if files.is_empty() {
        return None;
    }
    files.sort_by_key(|file| {
        (
            file.note != " (deleted)",
            Reverse(file.added + file.removed),
        )
    });
    if let Some(rest) = files.get_mut(MOST_DETAILS / 2..) {
        rest.sort_by_key(|file| Reverse(file.added + file.removed));
    }
    let totals = format!(
        "{} changed, +{} −{}",
        counted(files.len(), "file"),
        files.iter().map(|file| file.added).sum::<usize>(),
        files.iter().map(|file| file.removed).sum::<usize>()
    );
    let lines = files.iter().map(|file| {
        format!(
            "+{} −{} {}{}",
            file.added, file.removed, file.path, file.note
        )
    });
    Some(with_details(totals, lines.collect()))
}

/// A series of commits may change a file several times.
fn merged(changes: Vec<File<'_>>) -> Vec<File<'_>> {
    let mut files: Vec<File> = Vec::new();
    let mut positions = HashMap::new();
    for change in changes {
        let position = *positions.entry(change.path).or_insert(files.len());
        match files.get_mut(position) {
            Some(file) => {
                file.added += change.added;
                file.removed += change.removed;
            }
            None => files.push(change),
        }
    }
    files
}

fn read(whole: &str) -> Vec<File<'_>> {
    let mut files: Vec<File> = Vec::new();
    // Whether the last file has had Git's header, and not yet its `+++` line.
    let mut is_announced = false;
    let mut lines = whole.lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(paths) = line.strip_prefix("diff --git ") {
            let path = paths.rsplit_once(" b/").map_or(paths, |(_, new)| new);
            files.push(File {
                path,
                ..File::default()
            });
            is_announced = true;
        } else if let Some(old) = line.strip_prefix("--- ")
            && let Some(new) = lines.next_if(|next| next.starts_with("+++ "))
        {
            if !std::mem::take(&mut is_announced) {
                files.push(named(old, &new["+++ ".len()..]));
            }
        } else if let Some(file) = files.last_mut() {
            if let Some(hunk) = HUNK.captures(line) {
                let length = |group| {
                    hunk.get(group)
                        .map_or(Ok(1), |digits| digits.as_str().parse())
                };
                file.count(
                    &mut lines,
                    u64::saturating_add(length(1).unwrap_or(0), length(2).unwrap_or(0)),
                );
            } else if is_announced && file.note.is_empty() {
                file.note = note(line);
            }
        }
    }
    files
}

/// `diff -u` puts a tab and a date after each path.
fn named<'a>(old: &'a str, new: &'a str) -> File<'a> {
    let [old, new] = [old, new].map(|given| given.split('\t').next().unwrap_or_default());
    let (path, note) = match (old, new) {
        (_, NO_FILE) => (old, " (deleted)"),
        (NO_FILE, _) => (new, " (new)"),
        _ => (new, ""),
    };
    File {
        path,
        note,
        ..File::default()
    }
}

fn note(header: &str) -> &'static str {
    let notes = [
        ("deleted file", " (deleted)"),
        ("new file", " (new)"),
        ("rename to", " (renamed)"),
        ("new mode", " (new permissions)"),
        ("Binary files", " (binary)"),
    ];
    let found = notes.iter().find(|(start, _)| header.starts_with(start));
    found.map_or("", |(_, note)| note)
}

impl File<'_> {
    /// Counts one hunk. Its `length` is that of its two sides together, and tells its lines from a
    /// header that looks like them.
    fn count<'a>(&mut self, lines: &mut impl Iterator<Item = &'a str>, length: u64) {
        let mut seen = 0;
        while seen < length
            && let Some(line) = lines.next()
        {
            match line.chars().next() {
                Some('+') => {
                    self.added += 1;
                    seen += 1;
                }
                Some('-') => {
                    self.removed += 1;
                    seen += 1;
                }
                // "\ No newline at end of file"
                Some('\\') => {}
                _ => seen += 2,
            }
        }
    }
}
