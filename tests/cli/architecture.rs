//! The rules of docs/architecture.md.

use std::fs;
use std::path::Path;

use regex::Regex;

use crate::sandbox::{ROOT, files_below};

/// Imports point only down this list, and not sideways.
const LAYERS: &[&[&str]] = &[
    &["cli", "api", "fuzzing"],
    &["extract"],
    &["rewrite"],
    &["plan", "overlay"],
    &["render"],
    &["sidecarset", "decoration", "ordering"],
    &["manifest"],
    &["kube"],
    &["yaml"],
    &["diagnostic"],
    &["value"],
    &["limits", "format"],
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
