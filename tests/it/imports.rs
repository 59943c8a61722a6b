//! The modules use only what the map in `docs/architecture.md` allows, and none imports another in a circle.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
    sync::LazyLock,
};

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
        if name != "domain" {
            allowed.extend(["domain", "config", "clock"]);
        }
        for other in used(&source(&path)) {
            assert!(allowed.contains(&other.as_str()), "{name} uses {other}");
        }
    }
}

/// The code of each source file, by its module's path, such as `crate::card::notice`.
type Sources = BTreeMap<String, String>;

/// For each child of a module, the siblings that it uses. `PARENT` stands for the module's own file.
type Uses = BTreeMap<String, BTreeSet<String>>;

const PARENT: &str = "(parent)";

fn read_sources(folder: &Path, module: &str, sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let child = format!("{module}::{name}");
        if path.is_dir() {
            read_sources(&path, &child, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let code = fs::read_to_string(&path).unwrap();
            match name {
                "main" | "tests" => None,
                "lib" | "mod" => sources.insert(module.to_owned(), code),
                _ => sources.insert(child, code),
            };
        }
    }
}

/// Every path in a module's code, outside its comments and unit tests, as if written from the crate's root.
/// A path that starts with neither `crate` nor `super` is taken to start in the module itself.
fn paths(module: &str, code: &str) -> Vec<String> {
    static IGNORED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"//.*|pub\(in [^)]*\)|(?s:mod tests \{.*)").unwrap());
    static GROUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"((?:\w+::)+)\{([^{}]*)\}").unwrap());
    static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\w+(::[\w*]+)+").unwrap());

    let mut code = IGNORED.replace_all(code, "").into_owned();
    // `a::{b, c}` becomes `a::b, a::c`, from the innermost braces outwards.
    while let Some(group) = GROUP.captures(&code) {
        let items = group[2]
            .split(',')
            .map(str::trim)
            .filter(|item| !item.is_empty());
        let items: Vec<String> = items.map(|item| format!("{}{item}", &group[1])).collect();
        code.replace_range(group.get(0).unwrap().range(), &items.join(", "));
    }
    let mut paths = Vec::new();
    for path in PATH.find_iter(&code) {
        let mut names: Vec<&str> = module.split("::").collect();
        for name in path.as_str().split("::") {
            match name {
                "crate" => names.truncate(1),
                "super" => names.truncate(names.len() - 1),
                "self" => {}
                _ => names.push(name),
            }
        }
        paths.push(names.join("::"));
    }
    paths
}

/// The child of `parent` that a path is in, or else `PARENT`. None if the path is outside `parent`.
fn child_on<'a>(path: &'a str, parent: &str, sources: &Sources) -> Option<&'a str> {
    if path == parent {
        return Some(PARENT);
    }
    let inside = path.strip_prefix(parent)?.strip_prefix("::")?;
    let name = inside.split("::").next()?;
    let is_module = sources.contains_key(&format!("{parent}::{name}"));
    Some(if is_module { name } else { PARENT })
}

fn uses_within(parent: &str, sources: &Sources) -> Uses {
    let mut uses = Uses::new();
    for (module, code) in sources {
        let Some(user) = child_on(module, parent, sources) else {
            continue;
        };
        for path in paths(module, code) {
            if let Some(used) = child_on(&path, parent, sources)
                && used != user
            {
                uses.entry(user.to_owned())
                    .or_default()
                    .insert(used.to_owned());
            }
        }
    }
    uses
}

/// What is left once every module that is neither in a circle nor between two is taken away.
fn circles(mut uses: Uses) -> Uses {
    loop {
        let before = uses.clone();
        for used in uses.values_mut() {
            used.retain(|module| before.contains_key(module));
        }
        uses.retain(|user, used| {
            !used.is_empty() && before.values().any(|used| used.contains(user))
        });
        if uses == before {
            return uses;
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut sources = Sources::new();
    let src = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    read_sources(&src, "crate", &mut sources);
    assert!(uses_within("crate::card", &sources)["decisions"].contains("layout"));

    for module in sources.keys() {
        let top_level = module.split("::").nth(1);
        if matches!(top_level, None | Some("card" | "chat" | "delivery")) {
            let found = circles(uses_within(module, &sources));
            assert!(found.is_empty(), "a circle within {module}: {found:?}");
        }
    }
}

#[test]
fn each_kind_of_circle_is_found() {
    // The code of `m`, `m::a`, `m::b` and `m::b::inner`, and the modules that are then in a circle.
    let cases: [([&str; 4], &[&str]); 7] = [
        (["pub use a::A;", "use super::b::B;", "", ""], &[]),
        (
            ["", "use super::b::B;", "use crate::m::{a::{self, A}};", ""],
            &["a", "b"],
        ),
        (
            ["", "use super::b;", "", "fn f() { super::super::a::g() }"],
            &["a", "b"],
        ),
        (
            ["struct M; fn f() { a::g() }", "use super::M;", "", ""],
            &[PARENT, "a"],
        ),
        (
            ["pub use a::A;", "use super::b::B;", "use super::A;", ""],
            &[PARENT, "a", "b"],
        ),
        (
            [
                "pub use a::A;",
                "// See super::M.\npub(in crate::m) struct A;",
                "",
                "",
            ],
            &[],
        ),
        (
            ["pub use a::A;", "mod tests { use super::*; }", "", ""],
            &[],
        ),
    ];
    let modules = [
        "crate::m",
        "crate::m::a",
        "crate::m::b",
        "crate::m::b::inner",
    ];
    for (code, expected) in cases {
        let sources = modules
            .map(str::to_owned)
            .into_iter()
            .zip(code.map(str::to_owned))
            .collect();
        let found = circles(uses_within("crate::m", &sources));
        assert_eq!(Vec::from_iter(found.keys()), expected, "{code:?}");
    }
}
