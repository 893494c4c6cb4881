//! A kustomization's patches and replacements as they are written, for a command that edits them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tiny_sort::stable;

use super::target::Target;
use super::written::Written;
use super::{Disk, Kustomization, Tree};
use crate::value::Value;

/// One item of `patches`, `patchesStrategicMerge` or `patchesJson6902`.
pub struct PatchEntry {
    pub written: Written,
    /// The text in the kustomization that holds the patch, or names its file.
    pub body: Written,
    pub file: Option<PathBuf>,
    /// Each is a strategic merge patch, or a list of operations.
    pub documents: Vec<(Target, Value)>,
}

/// One path that a replacement reads or writes.
pub struct FieldPath {
    pub written: Written,
    pub file: PathBuf,
    pub target: Target,
    /// The item of `targets` that lists it. A source has none.
    pub listed_in: Option<Written>,
}

impl Kustomization {
    /// In the order in which kustomize applies them.
    pub fn patch_entries(&self, disk: &dyn Disk) -> Vec<PatchEntry> {
        let read = |written: Written| {
            let body = match &written.value {
                Value::Map(_) if written.text("path").is_empty() => written.field("patch"),
                Value::Map(_) => written.field("path"),
                _ => written.clone(),
            };
            let target = written.field("target");
            let target = target.value.is_map().then(|| Target::of_selector(&target));
            let with_target =
                |Written { value, .. }: Written| (target.clone().unwrap_or_else(|| Target::of_header(&value)), value);
            PatchEntry {
                file: body.as_path().map(|name| disk.real_path(&self.directory.join(name))),
                documents: body.documents(&self.directory, disk).into_iter().map(with_target).collect(),
                written,
                body,
            }
        };
        self.written.listed(&["patchesStrategicMerge", "patches", "patchesJson6902"]).into_iter().map(read).collect()
    }

    pub fn replacement_paths(&self, disk: &dyn Disk) -> Vec<FieldPath> {
        let mut found = Vec::new();
        for entry in self.written.listed(&["replacements"]) {
            let path = entry.field("path");
            let (file, documents) = match path.as_path() {
                Some(name) => (disk.real_path(&self.directory.join(name)), path.documents(&self.directory, disk)),
                None => (self.file.clone(), vec![entry]),
            };
            // A file holds one replacement, or a list of them.
            for replacement in
                documents.into_iter().flat_map(|it| if it.value.is_list() { it.items() } else { vec![it] })
            {
                let source = replacement.field("source");
                let (written, target) = (source.field("fieldPath"), Target::of_selector(&source));
                found.push(FieldPath { written, file: file.clone(), target, listed_in: None });
                for holder in replacement.listed(&["targets"]) {
                    let target = Target::of_selector(&holder.field("select"));
                    for written in holder.listed(&["fieldPaths"]) {
                        let listed_in = Some(holder.clone());
                        found.push(FieldPath { written, file: file.clone(), target: target.clone(), listed_in });
                    }
                }
            }
        }
        found
    }

    /// The names under `vars`, which kustomize fills in where a text has `$(NAME)`.
    pub fn var_names(&self) -> Vec<String> {
        self.written.listed(&["vars"]).iter().map(|var| var.text("name")).collect()
    }

    pub fn document(&self) -> &Written {
        &self.written
    }

    /// What it makes of an object's name.
    pub fn renamed(&self, name: &str) -> String {
        [&self.written.text("namePrefix"), name, &self.written.text("nameSuffix")].concat()
    }

    /// The list that a further patch goes into, under the spelling that its key has.
    pub fn patch_list(&self) -> crate::value::Path {
        Some(self.written.field("patches").path).filter(|path| *path != self.written.path).unwrap_or("patches".into())
    }
}

impl Tree {
    /// The kustomizations and components that act on a file's objects in the build of `root`, in their order.
    pub fn layers(&self, root: &Path, file: &Path) -> Vec<&Kustomization> {
        let mut reaching = Vec::from_iter(self.reaching([file]));
        stable::sort(&mut reaching);
        let mut search =
            Search { tree: self, file, reaching, seen: HashSet::new(), layers: Vec::new(), has_file: false };
        search.visit(root);
        search.layers
    }
}

struct Search<'a, 'f> {
    tree: &'a Tree,
    file: &'f Path,
    /// The directories that include the file.
    reaching: Vec<&'a Path>,
    seen: HashSet<&'a Path>,
    layers: Vec<&'a Kustomization>,
    has_file: bool,
}

impl Search<'_, '_> {
    fn visit(&mut self, directory: &Path) {
        let tree = self.tree;
        let Some(kustomization) = tree.get(directory).filter(|it| self.seen.insert(&it.directory)) else { return };
        let is_listed = |path: &Path| tree.includers_of(path).any(|includer| includer.directory == directory);
        self.has_file |= is_listed(self.file);
        let is_base = |path: &&Path| is_listed(path) && !kustomization.components.iter().any(|it| it == path);
        if let Some(base) = self.reaching.iter().copied().find(is_base).filter(|_| !self.has_file) {
            self.visit(base);
        }
        for component in &kustomization.components {
            self.visit(component);
        }
        if self.has_file {
            self.layers.push(kustomization);
        }
    }
}
