//! Which files of a directory are manifests.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::{Reader, io_error, real_path, tidy};
use crate::diagnostic::{Code, Diagnostic, Findings, Severity};
use crate::manifest::{Kind, Object, Source};
use crate::value::Value;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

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

/// The files below a directory that git does not ignore, in an order that is the same everywhere.
pub fn list_directory(directory: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let mut walker = WalkBuilder::new(directory);
    walker.require_git(false).git_global(false).git_exclude(false).ignore(false).follow_links(true);
    let mut files = Vec::new();
    for entry in walker.build() {
        match entry {
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => files.push(tidy(entry.path())),
            // A dangling link or a loop hides no manifest. An unreadable directory may.
            Err(error) if error.io_error().is_some_and(|error| error.kind() == io::ErrorKind::PermissionDenied) => {
                return Err(io_error("walk", directory, &io::Error::other(error)));
            }
            _ => {}
        }
    }
    Ok(files)
}

impl Walk {
    pub fn new(exclude: &[(PathBuf, String)]) -> Result<Walk, Diagnostic> {
        let bad = |error: ignore::Error| Diagnostic::error(Code::Config, format!("bad exclude pattern: {error}"));
        let mut patterns = Vec::new();
        for group in exclude.chunk_by(|a, b| a.0 == b.0) {
            let mut builder = GitignoreBuilder::new(".");
            group
                .iter()
                .try_for_each(|(_, pattern)| builder.add_line(None, pattern.trim_start_matches("./")).map(drop))
                .map_err(bad)?;
            patterns.push((real_path(&group[0].0), builder.build().map_err(bad)?));
        }
        Ok(Walk { patterns, ..Walk::default() })
    }

    pub fn apart_from(mut self, paths: &[PathBuf]) -> Walk {
        self.apart.extend(paths.iter().map(|path| real_path(path)));
        self
    }

    pub fn not_printing(mut self, paths: &[PathBuf]) -> Walk {
        self.unprinted.extend(paths.iter().map(|path| real_path(path)));
        self
    }

    /// Reads the manifests among the files listed under `root`.
    pub(super) fn select(
        &self,
        root: &Path,
        mut files: Vec<PathBuf>,
        reader: &mut Reader,
        findings: &mut Findings,
    ) -> Vec<(PathBuf, Source)> {
        files.sort();
        let (real_root, patches) = (real_path(root), patches(&files, reader));
        let is_within = |places: &[PathBuf], file: &Path| {
            places.iter().any(|place| file.starts_with(place) && !real_root.starts_with(place))
        };
        let mut read = Vec::new();
        for path in files {
            let has_extension = path
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known)));
            let real = if has_extension { real_path(&path) } else { continue };
            if patches.contains(&real)
                || is_within(&self.apart, &real)
                || self.excludes(&real)
                || is_chart_template(&path, reader)
            {
                continue;
            }
            match reader.read_file(&path) {
                Ok(source) => read.push((path, source, is_within(&self.unprinted, &real))),
                Err(fault) => findings.extend(verdict_on(fault)),
            }
        }
        let verdicts: Vec<_> =
            read.par_iter().map(|(_, source, needs_workload)| is_manifest(source, *needs_workload)).collect();
        let keep = |((path, source, _), verdict): (_, Result<bool, Diagnostic>)| {
            verdict.map_err(|fault| findings.extend(verdict_on(fault))).unwrap_or(false).then_some((path, source))
        };
        read.into_iter().zip(verdicts).filter_map(keep).collect()
    }

    fn excludes(&self, file: &Path) -> bool {
        self.patterns.iter().any(|(base, patterns)| {
            let relative: PathBuf =
                file.strip_prefix(base).map_or_else(|_| file.components().skip(1).collect(), Path::to_owned);
            !relative.has_root() && patterns.matched_path_or_any_parents(relative, false).is_ignore()
        })
    }
}

fn is_chart_template(file: &Path, reader: &Reader) -> bool {
    file.ancestors()
        .skip(1)
        .any(|folder| folder.ends_with("templates") && reader.exists(&folder.with_file_name("Chart.yaml")))
}

/// The files that kustomizations list as patches. They look like manifests, and are only parts of one.
fn patches(files: &[PathBuf], reader: &mut Reader) -> HashSet<PathBuf> {
    let mut patches = HashSet::new();
    for file in files.iter().filter(|file| KUSTOMIZATIONS.iter().any(|name| file.ends_with(name))) {
        let Ok(source) = reader.read_file(file) else { continue };
        for document in source.chunks.iter().filter_map(|chunk| source.document(chunk).ok()) {
            let listed = ["patches", "patchesStrategicMerge", "patchesJson6902"]
                .into_iter()
                .flat_map(|key| document.value()[key].items());
            let paths = listed.filter_map(|patch: &Value| patch.as_str().or(patch["path"].as_str()));
            patches.extend(paths.map(|path| real_path(&file.with_file_name(path))));
        }
    }
    patches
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
    let (may_be_template, mut is_manifest) = (source.file.text.contains("{{"), false);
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
