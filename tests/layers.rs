//! Holds the source to docs/architecture.md: the direction of imports, and a pure core.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a panic fails a test")]

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, path::Path};

/// A module may import only those before it.
const LAYERS: &str = "values signatures pci platforms bios file_facts snapshot subnet bench input sources host facts rules \
    fix audit diff history drain perf topo fabric pairs fleet kubernetes inventory case sign_off render library \
    system cli main";
const MAY_TOUCH_THE_SYSTEM: [&str; 3] = ["system", "cli", "main"];
/// Most of these compile for WebAssembly and fail only when they run, so no build would tell.
const SYSTEM_PATHS: &str = "std::env std::fs std::os std::process std::thread std::io::stdin \
    std::io::stdout std::io::stderr std::net::Tcp std::net::Udp std::time::Instant \
    std::time::SystemTime";
const SYSTEM_CALLS: &str = "::now() io::stdin( io::stdout( io::stderr( print! println! dbg! \
    .exists() .try_exists() .is_dir() .metadata() .canonicalize() .read_dir() .read_link()";

/// The code of each module, as in `host::path`, without comments and tests.
fn modules() -> BTreeMap<String, String> {
    let (root, mut modules) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), BTreeMap::new());
    let mut pending = vec![root.clone()];
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if let Some(name) = path.strip_prefix(&root).unwrap().to_str()
            && let Some(name) = name.strip_suffix(".rs")
            && !["lib", "sources/properties"].contains(&name)
        {
            let text = fs::read_to_string(&path).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            let name = name.trim_end_matches("/mod").replace('/', "::");
            modules.insert(name, code.collect::<Vec<_>>().join("\n"));
        }
    }
    assert!(modules.len() > 200);
    modules
}

/// Takes a path such as `a::{b, c::{d, e}}` off the start of `code`, and gives each leaf in full.
fn take_paths(code: &mut &str, prefix: &str) -> Vec<String> {
    let is_in_path = |c: char| c.is_alphanumeric() || "_:*".contains(c);
    let (own, rest) = code.split_at(code.find(|c| !is_in_path(c)).unwrap_or(code.len()));
    let path = format!("{prefix}{own}");
    *code = rest;
    if !(path.ends_with("::") && rest.starts_with('{')) {
        return vec![path.trim_end_matches("::self").trim_end_matches(':').to_owned()];
    }
    let mut paths = Vec::new();
    while !code.starts_with('}') {
        *code = code[1..].trim_start();
        if !code.starts_with('}') {
            paths.extend(take_paths(code, &path));
            *code = &code[code.find([',', '}']).unwrap()..];
        }
    }
    *code = &code[1..];
    paths
}

/// Every path in the code that begins with `start`.
fn paths_from(start: &str, code: &str) -> Vec<String> {
    let is_whole = |&(at, _): &(usize, &str)| {
        !code[..at].ends_with(|c: char| c.is_alphanumeric() || "_:".contains(c))
    };
    let starts = code.match_indices(start).filter(is_whole);
    starts.flat_map(|(at, _)| take_paths(&mut &code[at..], "")).collect()
}

fn absolute(module: &str, path: &str) -> String {
    let mut whole: Vec<&str> = module.split("::").collect();
    for word in path.split("::") {
        match word {
            "crate" => whole.clear(),
            "super" => drop(whole.pop()),
            _ => whole.push(word),
        }
    }
    whole.join("::")
}

/// For each module, those that define what it imports. A `pub use` is followed to its origin.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let (modules, mut origins) = (modules(), BTreeMap::new());
    for (module, code) in &modules {
        for mut exported in code.split("pub use ").skip(1) {
            for path in take_paths(&mut exported, "") {
                let name = path.rsplit("::").next().unwrap();
                origins.insert(format!("{module}::{name}"), absolute(module, &path));
            }
        }
    }
    let home = |mut path: String| {
        while !modules.contains_key(&path) {
            path = match origins.get(&path) {
                Some(origin) => origin.clone(),
                None => path.rsplit_once("::")?.0.to_owned(),
            };
        }
        Some(path)
    };
    let of_module = |(module, code): (&String, &String)| {
        let paths = [paths_from("crate::", code), paths_from("super::", code)].concat();
        let homes = paths.iter().filter_map(|path| home(absolute(module, path)));
        (module.clone(), homes.filter(|home| home != module).collect())
    };
    modules.iter().map(of_module).collect()
}

fn layer(module: &str) -> &str {
    module.split("::").next().unwrap()
}

#[test]
fn imports_run_downward() {
    let height = |module: &str| {
        let height = LAYERS.split(' ').position(|name| name == layer(module));
        height.unwrap_or_else(|| panic!("give {module} its place in LAYERS and in the manual"))
    };
    let (imports, mut upward) = (imports(), Vec::new());
    assert!(imports["host::path"].contains("host::function"));
    for (module, imported) in &imports {
        let higher = imported.iter().filter(|other| height(other) > height(module));
        upward.extend(higher.map(|other| format!("{module} imports {other}")));
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

/// A folder's `mod.rs` may declare a file that imports from it: that is how `Host` and the registry
/// of sources grow. A declaration is no import.
#[test]
fn no_files_import_each_other_in_a_circle() {
    let (imports, mut circles) = (imports(), Vec::new());
    for start in imports.keys() {
        let (mut routes, mut seen) = (vec![vec![start.as_str()]], BTreeSet::new());
        while let Some(route) = routes.pop() {
            for next in &imports[*route.last().unwrap()] {
                if next == start {
                    circles.push(format!("{} -> {start}", route.join(" -> ")));
                } else if next > start && seen.insert(next) {
                    routes.push([&route[..], &[next]].concat());
                }
            }
        }
    }
    assert!(circles.is_empty(), "move what these share into a file of its own: {circles:#?}");
}

#[test]
fn only_system_and_cli_touch_the_operating_system() {
    let uses = |code: &str| {
        let is_system = |path: &String| SYSTEM_PATHS.split(' ').any(|own| path.starts_with(own));
        let calls = SYSTEM_CALLS.split(' ').filter(|call| code.contains(call)).map(String::from);
        Vec::from_iter(paths_from("std::", code).into_iter().filter(is_system).chain(calls))
    };
    let modules = modules();
    assert!(uses(&modules["system::files"]).contains(&"std::fs::File".to_owned()));
    let core = modules.iter().filter(|(name, _)| !MAY_TOUCH_THE_SYSTEM.contains(&layer(name)));
    let found: Vec<_> =
        core.map(|(name, code)| (name, uses(code))).filter(|(_, uses)| !uses.is_empty()).collect();
    assert!(found.is_empty(), "{found:#?}");
}
