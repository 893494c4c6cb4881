//! The rules of docs/architecture.md.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

use crate::sandbox::{ROOT, files_below};

/// Imports point only down this list, and not sideways.
const LAYERS: &[&[&str]] = &[
    &["cli", "api", "fuzzing"],
    &["extract"],
    &["rewrite"],
    &["plan", "status", "kustomize"],
    &["inject"],
    &["check", "record"],
    &["policy"],
    &["cluster", "options"],
    &["sidecarset", "decoration", "ordering"],
    &["manifest", "expression"],
    &["kube"],
    &["yaml"],
    &["diagnostic"],
    &["value"],
    &["limits", "format", "parallel", "sequence_diff"],
];

/// Each source file's top-level module, its path, and its text before any tests.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(ROOT).join("src");
    let files = files_below(&root).into_iter().filter(|file| file.extension().is_some_and(|ending| ending == "rs"));
    let read = files.map(|file| {
        let path = file.strip_prefix(&root).unwrap().display().to_string();
        let text = fs::read_to_string(&file).unwrap().split("#[cfg(test)]\nmod tests").next().unwrap().to_owned();
        (path.split(['/', '.']).next().unwrap().to_owned(), path, text)
    });
    read.filter(|(module, ..)| module != "lib" && module != "main").collect()
}

#[test]
fn imports_point_down() {
    let layer = |module: &str| {
        LAYERS.iter().position(|layer| layer.contains(&module)).unwrap_or_else(|| panic!("`{module}` is in no layer"))
    };
    let (import, mut count) = (Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap(), 0);
    for (module, path, text) in sources() {
        for found in import.captures_iter(&text) {
            for used in found[1].trim_matches(['{', '}']).split(',').map(str::trim) {
                assert!(used == module || layer(used) > layer(&module), "{path} imports {used}");
                count += 1;
            }
        }
    }
    assert!(count > 200, "{count}");
}

/// A directory's `mod.rs` holds what its files share, and so is left out.
#[test]
fn no_files_import_each_other() {
    let sources = sources();
    let import = Regex::new(r"super::(\w+|\{[^}]*\})").unwrap();
    let export = Regex::new(r"use (\w+)::([^;]+);").unwrap();
    let word = Regex::new(r"\w+").unwrap();

    // For each name that a directory has, the file that it comes from.
    let mut homes: HashMap<PathBuf, PathBuf> = HashMap::new();
    for (_, path, text) in sources.iter().filter(|(_, path, _)| path.ends_with("mod.rs")) {
        for found in export.captures_iter(text) {
            for name in word.find_iter(&found[2]) {
                homes.insert(Path::new(path).with_file_name(name.as_str()), Path::new(path).with_file_name(&found[1]));
            }
        }
    }
    let mut imports: HashMap<PathBuf, Vec<PathBuf>> = HashMap::new();
    for (_, path, text) in sources.iter().filter(|(_, path, _)| !path.ends_with("mod.rs")) {
        let used = imports.entry(Path::new(path).with_extension("")).or_default();
        for found in import.captures_iter(text) {
            for name in word.find_iter(&found[1]).map(|name| Path::new(path).with_file_name(name.as_str())) {
                used.push(homes.get(&name).cloned().unwrap_or(name));
            }
        }
    }
    assert!(imports.values().flatten().filter(|file| imports.contains_key(*file)).count() > 200);

    // Files that import nothing that is left are taken away, until only cycles and their importers would remain.
    while let Some(leaf) = imports.keys().find(|file| imports[*file].iter().all(|used| !imports.contains_key(used))) {
        imports.remove(&leaf.clone());
    }
    assert!(imports.is_empty(), "there is a cycle among {:?}", imports.keys());
}

#[test]
fn only_the_command_line_touches_the_outside() {
    let outside = Regex::new(r"std::(fs|env|process|time)|std(in|out|err)\(\)|println!").unwrap();
    for (_, path, text) in sources().iter().filter(|(module, ..)| module != "cli" && module != "fuzzing") {
        assert!(!outside.is_match(text), "{path}");
    }
}

#[test]
fn every_test_file_is_part_of_this_binary() {
    let main = include_str!("main.rs");
    for entry in fs::read_dir(format!("{ROOT}/tests/cli")).unwrap() {
        let name = entry.unwrap().path().file_stem().unwrap().display().to_string();
        assert!(["main", "snapshots"].contains(&name.as_str()) || main.contains(&format!("mod {name};")), "{name}");
    }
}
