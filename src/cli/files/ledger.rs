//! `.podgraft-files`: the list of what podgraft wrote into an output directory, a path on each line.
//!
//! A path that would not survive as a line, such as one with a line break, is percent-encoded after `# %`. Lists from
//! before that rule have no such line, as any line that starts with `# ` is otherwise a comment.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use percent_encoding::{AsciiSet, CONTROLS, percent_decode, percent_encode};

use super::path_from_bytes;

pub const FILE_NAME: &str = ".podgraft-files";
const HEADER: &str = "# Written by podgraft, which removes only the files listed here.\n";
const ENCODED: &str = "# %";
const UNSAFE: &AsciiSet = &CONTROLS.add(b'%');

/// Takes either line end, since git may have converted them. A path that leads out of the directory is left out.
pub fn read(bytes: &[u8]) -> BTreeSet<PathBuf> {
    let mut paths = BTreeSet::new();
    for line in String::from_utf8_lossy(bytes).lines() {
        let path = match line.strip_prefix(ENCODED) {
            Some(encoded) => path_from_bytes(&Vec::from_iter(percent_decode(encoded.as_bytes()))),
            None if line.is_empty() || line.starts_with("# ") => continue,
            None => line.into(),
        };
        if path.components().all(|component| matches!(component, Component::Normal(_))) {
            paths.insert(path);
        }
    }
    paths
}

pub fn write(paths: &BTreeSet<PathBuf>) -> String {
    let lines: BTreeSet<String> = paths.iter().map(|path| line(path) + "\n").collect();
    HEADER.to_owned() + &String::from_iter(lines)
}

fn line(path: &Path) -> String {
    let parts: Vec<&[u8]> = path.iter().map(|part| part.as_encoded_bytes()).collect();
    let bytes = parts.join(&b'/');
    match str::from_utf8(&bytes) {
        Ok(text) if !text.starts_with("# ") && !text.contains(char::is_control) => text.into(),
        _ => format!("{ENCODED}{}", percent_encode(&bytes, UNSAFE)),
    }
}
