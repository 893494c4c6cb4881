//! `--output-dir`: a rendered tree with the shape of the source tree.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::write::Change;
use super::{portable, real_path};
use crate::diagnostic::{Code, Diagnostic};
use crate::rewrite::Rewritten;

/// Lists what podgraft wrote, so that it never removes anything else.
const LEDGER: &str = ".podgraft-files";
const HEADER: &str = "# Written by podgraft, which removes only the files listed here.\n";

/// What makes `directory` mirror `files`, which were found at `roots`.
pub fn changes(directory: &Path, roots: &[PathBuf], files: &[(&Path, &Rewritten)]) -> Result<Vec<Change>, Diagnostic> {
    let top = common_directory(roots);
    let sources: HashSet<PathBuf> = files.iter().map(|(path, _)| real_path(path)).collect();
    let (mut changes, mut written) = (Vec::new(), BTreeSet::new());
    for (path, file) in files.iter().filter(|(_, file)| file.has_content()) {
        let relative: PathBuf = lexical(path).components().skip(top).collect();
        let target = directory.join(&relative);
        if sources.contains(&real_path(&target)) {
            let finding = Diagnostic::error(
                Code::Usage,
                format!("--output-dir would overwrite the source file {}", target.display()),
            );
            return Err(finding.hint("choose another directory, or use --in-place"));
        }
        changes.push(Change::write(&target, file.bytes()));
        written.insert(portable(&relative));
    }
    let (ledger, real_directory) = (directory.join(LEDGER), real_path(directory));
    for stale in fs::read_to_string(&ledger)
        .unwrap_or_default()
        .lines()
        .filter(|line| !line.starts_with("# ") && !written.contains(*line))
    {
        let path = directory.join(stale);
        if real_path(&path).starts_with(&real_directory) && !sources.contains(&real_path(&path)) {
            changes.push(Change { path, content: None });
        }
    }
    changes.push(Change::write(
        &ledger,
        written.into_iter().fold(HEADER.to_owned(), |text, name| text + &name + "\n").into(),
    ));
    changes.retain(Change::is_needed);
    Ok(changes)
}

/// Absolute, with links left as they are, so that a linked file is mirrored where its link is.
fn lexical(path: &Path) -> PathBuf {
    let mut absolute = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_default().components() {
        if component == Component::ParentDir { _ = absolute.pop() } else { absolute.push(component) }
    }
    absolute
}

/// The depth of the deepest directory that holds all the roots.
fn common_directory(roots: &[PathBuf]) -> usize {
    let folder = |root: &PathBuf| if root.is_dir() { lexical(root) } else { lexical(&root.with_file_name("")) };
    let folders: Vec<PathBuf> = roots.iter().map(folder).collect();
    let shared = |other: &PathBuf| other.components().zip(folders[0].components()).take_while(|(a, b)| a == b).count();
    folders.iter().map(shared).min().unwrap_or(0)
}
