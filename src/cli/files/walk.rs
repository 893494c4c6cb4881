//! Which files of a directory are manifests.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use tiny_sort::stable;

use super::names::{has_manifest_ending, is_kustomization, may_be_directory};
use super::recognise::{dangling_directory, is_manifest, verdict_on};
use super::{Files, io_error, ledger, real_path, tidy, work_tree_of};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kustomize::Tree;
use crate::manifest::Source;
use crate::parallel;

/// What a walk leaves out, beside what is no manifest.
#[derive(Clone, Default)]
pub struct Walk {
    /// Each set of patterns with its directory.
    patterns: Vec<(PathBuf, Gitignore)>,
    /// Left out if they lie inside the directory walked: history, and output that has no ledger yet.
    apart: Vec<PathBuf>,
    /// The same, except for files with workloads: the policies.
    unprinted: Vec<PathBuf>,
}

pub(super) struct Found {
    pub manifests: Vec<(PathBuf, Source)>,
    pub kustomizations: Vec<PathBuf>,
}

/// Leaves out what `.gitignore` names, and podgraft's own output unless the walk starts there.
pub fn walker(directory: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(directory);
    // Inside a repository, this keeps a `.gitignore` above its top from counting.
    walker.require_git(work_tree_of(&real_path(directory)).is_some());
    walker.git_global(false).git_exclude(false).ignore(false);
    walker.filter_entry(|entry| {
        let is_directory = entry.file_type().is_some_and(|kind| kind.is_dir());
        !is_directory || (entry.file_name() != ".git" && !entry.path().join(ledger::FILE_NAME).exists())
    });
    walker
}

/// The files below a directory, with the links that lead nowhere, in an order that is the same everywhere.
pub fn list_directory(directory: &Path, files: &Files) -> Result<Vec<PathBuf>, Diagnostic> {
    let place = files.locate(directory);
    let mut found = Vec::new();
    let mut with_broken_links = BTreeSet::new();
    for entry in walker(&place).follow_links(true).build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => found.push(entry.into_path()),
            Ok(_) => {}
            Err(error) => match failed_path(&error) {
                Some(link) if is_dangling(link) => with_broken_links.extend(link.parent().map(Path::to_owned)),
                _ if error.io_error().is_some() => return Err(io_error("walk", directory, &io::Error::other(error))),
                // A link back to a directory above it, or a bad line in a `.gitignore`, hides no file.
                _ => {}
            },
        }
    }
    // The walker fails on a link before it asks whether the link is hidden or ignored.
    for folder in with_broken_links {
        let entries = walker(&folder).max_depth(Some(1)).build().flatten();
        found.extend(entries.map(ignore::DirEntry::into_path).filter(|path| is_dangling(path)));
    }
    let as_named = |path: &PathBuf| tidy(&directory.join(path.strip_prefix(&place).unwrap_or(path)));
    let mut listed: Vec<PathBuf> = found.iter().map(as_named).filter(|file| !files.is_untracked(file)).collect();
    stable::sort(&mut listed);
    Ok(listed)
}

fn failed_path(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}

fn is_dangling(path: &Path) -> bool {
    path.is_symlink() && !path.exists()
}

impl Walk {
    pub fn new(exclude: &[(PathBuf, String)], files: &Files) -> Result<Walk, Diagnostic> {
        let bad = |error: ignore::Error| Diagnostic::error(Code::Config, format!("bad exclude pattern: {error}"));
        let mut patterns = Vec::new();
        for group in exclude.chunk_by(|a, b| a.0 == b.0) {
            let mut builder = GitignoreBuilder::new(".");
            for (_, pattern) in group {
                builder.add_line(None, pattern.trim_start_matches("./")).map_err(bad)?;
            }
            patterns.push((files.real_path(&group[0].0), builder.build().map_err(bad)?));
        }
        Ok(Walk { patterns, ..Walk::default() })
    }

    pub fn apart_from(mut self, paths: &[PathBuf], files: &Files) -> Walk {
        self.apart.extend(paths.iter().map(|path| files.real_path(path)));
        self
    }

    pub fn not_printing(mut self, paths: &[PathBuf], files: &Files) -> Walk {
        self.unprinted.extend(paths.iter().map(|path| files.real_path(path)));
        self
    }

    /// Reads the manifests below `root`.
    pub(super) fn read(&self, root: &Path, files: &Files, findings: &mut Findings) -> Result<Found, Diagnostic> {
        let listed = list_directory(root, files)?;
        let tree =
            Tree::load(listed.iter().filter(|path| is_kustomization(path)).map(|path| files.locate(path)), files);
        let fragments = tree.fragments();
        let real_root = files.real_path(root);
        let is_within = |places: &[PathBuf], file: &Path| {
            places.iter().any(|place| file.starts_with(place) && !real_root.starts_with(place))
        };

        let mut found = Found { manifests: Vec::new(), kustomizations: Vec::new() };
        let mut candidates = Vec::new();
        for path in listed {
            let is_read = has_manifest_ending(&path) || is_kustomization(&path);
            if !(is_read || may_be_directory(&path) && is_dangling(&files.locate(&path))) {
                continue;
            }
            let real = files.real_path(&path);
            if is_within(&self.apart, &real) || self.excludes(&real) || is_chart_template(&path, files) {
                continue;
            }
            if !is_read {
                findings.push(dangling_directory(&files.name(&path)));
            }
            if is_kustomization(&path) {
                found.kustomizations.push(path.clone());
            }
            // Flux's own Kustomization objects are often kept under this name too.
            if has_manifest_ending(&path) && !fragments.contains(real.as_path()) {
                candidates.push((path, is_within(&self.unprinted, &real)));
            }
        }
        let read = parallel::map(candidates, |(path, needs_workload)| {
            let source = files.read_file(&path);
            (path, source.and_then(|source| Ok(is_manifest(&source, needs_workload)?.then_some(source))))
        });
        for (path, result) in read {
            match result {
                Ok(source) => found.manifests.extend(source.map(|source| (path, source))),
                Err(fault) => findings.extend(verdict_on(&path, fault)),
            }
        }
        Ok(found)
    }

    /// `file` is a real path.
    pub fn excludes(&self, file: &Path) -> bool {
        self.patterns.iter().any(|(base, patterns)| {
            let relative: PathBuf =
                file.strip_prefix(base).map_or_else(|_| file.components().skip(1).collect(), Path::to_owned);
            !relative.has_root() && patterns.matched_path_or_any_parents(relative, false).is_ignore()
        })
    }
}

fn is_chart_template(file: &Path, files: &Files) -> bool {
    file.ancestors()
        .skip(1)
        .any(|folder| folder.ends_with("templates") && files.locate(&folder.with_file_name("Chart.yaml")).exists())
}
