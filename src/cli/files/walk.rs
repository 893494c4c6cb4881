//! Which files of a directory are manifests.

use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::names::{has_manifest_ending, is_kustomization};
use super::{Files, io_error, real_path, tidy, work_tree_of};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::manifest::{Kind, Object, Source};
use crate::overlay::Tree;

/// What a walk leaves out, beside what is no manifest.
#[derive(Clone, Default)]
pub struct Walk {
    /// Each set of patterns with its directory.
    patterns: Vec<(PathBuf, Gitignore)>,
    /// Left out if they lie inside the directory walked: history, and output.
    apart: Vec<PathBuf>,
    /// The same, except for files with workloads: the policies.
    unprinted: Vec<PathBuf>,
}

pub(super) struct Found {
    pub manifests: Vec<(PathBuf, Source)>,
    pub kustomizations: Vec<PathBuf>,
}

/// The files below a directory that `.gitignore` does not name, in an order that is the same everywhere.
pub fn list_directory(directory: &Path, files: &Files) -> Result<Vec<PathBuf>, Diagnostic> {
    let place = files.locate(directory);
    let mut walker = WalkBuilder::new(&place);
    // Inside a repository, this keeps a `.gitignore` above its top from counting.
    walker.require_git(work_tree_of(&real_path(&place)).is_some());
    walker.git_global(false).git_exclude(false).ignore(false).follow_links(true);
    let mut listed = Vec::new();
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                listed.push(tidy(&directory.join(entry.path().strip_prefix(&place).unwrap_or(entry.path()))));
            }
            // A dangling link or a loop hides no manifest. An unreadable directory may.
            Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied) => {
                return Err(io_error("walk", directory, &io::Error::other(error)));
            }
            _ => {}
        }
    }
    listed.retain(|file| !files.is_untracked(file));
    listed.sort();
    Ok(listed)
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
        for path in listed.into_iter().filter(|path| has_manifest_ending(path) || is_kustomization(path)) {
            let real = files.real_path(&path);
            if is_within(&self.apart, &real) || self.excludes(&real) || is_chart_template(&path, files) {
                continue;
            }
            if is_kustomization(&path) {
                found.kustomizations.push(path.clone());
            }
            // Flux's own Kustomization objects are often kept under this name too.
            if has_manifest_ending(&path) && !fragments.contains(real.as_path()) {
                candidates.push((path, is_within(&self.unprinted, &real)));
            }
        }
        let read = candidates.into_par_iter().map(|(path, needs_workload)| {
            let source = files.read_file(&path)?;
            Ok(is_manifest(&source, needs_workload)?.then_some((path, source)))
        });
        for result in read.collect::<Vec<Result<_, Diagnostic>>>() {
            match result {
                Ok(manifest) => found.manifests.extend(manifest),
                Err(fault) => findings.extend(verdict_on(fault)),
            }
        }
        Ok(found)
    }

    fn excludes(&self, file: &Path) -> bool {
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

/// Whether a file holds an object for a cluster. An error if it is unreadable before that is clear.
fn is_manifest(source: &Source, needs_workload: bool) -> Result<bool, Diagnostic> {
    let counts = |object: &Object| match &*object.id.group {
        _ if needs_workload => Kind::of(&object.id, &[]).is_some(),
        _ if object.is_settings() || object.api_version == "builtin" => false,
        // These configure tools.
        "kustomize.config.k8s.io" | "skaffold" => false,
        _ => object.value.has("metadata") || object.value.has("spec"),
    };
    let may_be_template = source.file.text.contains("{{");
    let mut is_manifest = false;
    for chunk in &source.chunks {
        match source.parse(chunk) {
            Ok(parsed) => is_manifest |= parsed.objects.iter().any(counts),
            Err(fault) if fault.code == Code::NotAnObject => {}
            Err(fault) => return Err(fault),
        }
        if is_manifest && !may_be_template {
            break;
        }
    }
    Ok(is_manifest)
}

/// What to say about a file that could not be read: nothing unless it looks like a manifest.
fn verdict_on(fault: Diagnostic) -> Option<Diagnostic> {
    let Some(file) = fault.subject.as_ref().map(|subject| &subject.file) else { return Some(fault) };
    let has_key = |key: &str| {
        file.text.lines().any(|line| {
            line.starts_with(key) || line.trim_start_matches([' ', '\t', '{']).starts_with(&format!("\"{key}"))
        })
    };
    match fault.code {
        Code::Encoding
            if has_key("apiVersion") || file.text.len() < 2 || file.text.lines().all(|line| line.starts_with('#')) =>
        {
            Some(fault)
        }
        _ if !has_key("apiVersion") || !has_key("kind") => None,
        Code::HelmTemplate => {
            let hint = "render it first, or list it under `exclude` in podgraft.yaml";
            Some(
                Diagnostic {
                    severity: Severity::Warning,
                    message: format!("{}, so the file is passed over", fault.message),
                    ..fault
                }
                .hint(hint),
            )
        }
        _ => Some(fault),
    }
}
