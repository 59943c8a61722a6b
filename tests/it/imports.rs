//! The modules use only what the map in `docs/architecture.md` allows.

use std::{fs, path::Path};

use regex::Regex;

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries
            .map(|entry| source(&entry.unwrap().path()))
            .collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

/// The first name of each path from the crate's root.
fn used(code: &str) -> Vec<String> {
    let (inner, path) = (
        Regex::new(r"(\w)::\{[^{}]*\}").unwrap(),
        Regex::new(r"crate::(\w+)|ROOT \{([^}]*)\}").unwrap(),
    );
    let mut code = code.replace("crate::{", "ROOT {");
    while inner.is_match(&code) {
        code = inner.replace_all(&code, "$1").into_owned();
    }
    let lists = path
        .captures_iter(&code)
        .map(|found| found.get(1).or(found.get(2)).unwrap().as_str());
    let names = lists
        .flat_map(|list| list.split(','))
        .filter_map(|path| path.trim().split("::").next());
    names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect()
}

#[test]
fn each_module_uses_only_what_the_map_allows() {
    assert_eq!(
        used("use crate::{a::{b::{c}, d}, e::F};\ncrate::g::h()"),
        ["a", "e", "g"]
    );
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let map = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    for path in fs::read_dir(root.join("src"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let name = path.file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&name) {
            continue;
        }
        let row = map
            .lines()
            .find(|row| {
                ["/", ".rs"]
                    .iter()
                    .any(|end| row.starts_with(&format!("| `{name}{end}`")))
            })
            .unwrap_or_else(|| panic!("{name} is not on the map"));
        let mut allowed: Vec<&str> = row
            .split('|')
            .nth(3)
            .unwrap()
            .split(',')
            .map(str::trim)
            .chain([name])
            .collect();
        allowed.extend(
            ["domain", "config", "clock"]
                .into_iter()
                .filter(|_| name != "domain"),
        );
        for other in used(&source(&path)) {
            assert!(allowed.contains(&other.as_str()), "{name} uses {other}");
        }
    }
}
