//! What the kustomizations of a tree do to each object, worked out without running kustomize.
//!
//! It answers two questions: in which namespace and with which labels a workload is deployed, and whether a patch
//! would mean something else once the workload's file is rewritten.

mod build;
mod delta;
mod json_patch;
mod kustomization;
mod merge;
mod replacement;
mod resource;
mod step;
mod target;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

pub use kustomization::{FILE_NAMES, Kustomization};

use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::manifest::{Id, Object, Placement, Source};
use crate::value;
use build::Builder;

/// The files that kustomizations name.
pub trait Disk {
    /// One spelling for each place.
    fn real_path(&self, path: &Path) -> PathBuf;
    /// The kustomization file of a directory.
    fn kustomization_in(&self, directory: &Path) -> Option<PathBuf>;
    /// `None` for anything but a file of text.
    fn read(&self, path: &Path) -> Option<Source>;
}

/// Kustomizations, and all that they include. Every path in it is real.
#[derive(Default)]
pub struct Tree {
    /// By directory.
    kustomizations: BTreeMap<PathBuf, Kustomization>,
}

impl Tree {
    /// Leaves out what kustomize could not read either, and remote bases.
    pub fn load(files: impl IntoIterator<Item = PathBuf>, disk: &dyn Disk) -> Tree {
        let mut tree = Tree::default();
        let mut pending: Vec<PathBuf> = files.into_iter().collect();
        while let Some(file) = pending.pop() {
            let directory = disk.real_path(&file.with_file_name("."));
            if tree.kustomizations.contains_key(&directory) {
                continue;
            }
            let Some(kustomization) = Kustomization::read(&file, &directory, disk) else { continue };
            pending.extend(kustomization.named_paths().filter_map(|path| disk.kustomization_in(path)));
            tree.kustomizations.insert(directory, kustomization);
        }
        tree
    }

    pub fn kustomizations(&self) -> impl Iterator<Item = &Kustomization> {
        self.kustomizations.values()
    }

    /// The files that some kustomization lists as resources.
    pub fn resources(&self) -> HashSet<&Path> {
        self.kustomizations().flat_map(|kustomization| &kustomization.resources).map(PathBuf::as_path).collect()
    }

    /// The files that are only patches, or data for a generator. They may look like manifests.
    pub fn fragments(&self) -> HashSet<&Path> {
        let resources = self.resources();
        let fragments = self.kustomizations().flat_map(|kustomization| &kustomization.fragments).map(PathBuf::as_path);
        fragments.filter(|file| !resources.contains(file)).collect()
    }

    /// The directories that someone may deploy: those that no other includes, and overlays with a namespace of their
    /// own even if one does, as when staging is made from production.
    fn overlays(&self) -> Vec<&Path> {
        let included: HashSet<&PathBuf> = self.kustomizations().flat_map(Kustomization::named_paths).collect();
        let is_deployed = |(directory, kustomization): &(&PathBuf, &Kustomization)| {
            let has_base = kustomization.resources.iter().any(|path| self.kustomizations.contains_key(path));
            !kustomization.is_component
                && (!included.contains(directory) || (has_base && kustomization.sets_namespace()))
        };
        self.kustomizations.iter().filter(is_deployed).map(|(directory, _)| directory.as_path()).collect()
    }

    /// The kustomizations that include one of `files`, directly or not.
    fn including<'a>(&'a self, files: impl Iterator<Item = &'a PathBuf>) -> HashSet<&'a Path> {
        let mut includers: HashMap<&Path, Vec<&Path>> = HashMap::new();
        for (directory, kustomization) in &self.kustomizations {
            for path in kustomization.resources.iter().chain(&kustomization.components) {
                includers.entry(path).or_default().push(directory);
            }
        }
        let mut pending: Vec<&Path> = files.map(PathBuf::as_path).collect();
        let mut reached = HashSet::new();
        while let Some(path) = pending.pop() {
            if reached.insert(path) {
                pending.extend(includers.get(path).into_iter().flatten());
            }
        }
        reached
    }

    /// The overlays that include one of `files`.
    pub fn overlays_of<'a>(&'a self, files: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a Path> {
        let reached = self.including(files);
        self.overlays().into_iter().filter(|overlay| reached.contains(overlay)).collect()
    }

    /// An error for each kustomization that rewrites one of these images in `files`.
    pub fn image_rewrites(&self, files: &[PathBuf], images: &[String]) -> Findings {
        let reached = self.including(files.iter());
        let components = self
            .kustomizations
            .iter()
            .filter(|(directory, _)| reached.contains(directory.as_path()))
            .flat_map(|(_, includer)| &includer.components);
        let components: HashSet<&PathBuf> = components.collect();
        let mut findings = Findings::new();
        for (_, kustomization) in self
            .kustomizations
            .iter()
            .filter(|(directory, _)| reached.contains(directory.as_path()) || components.contains(directory))
        {
            for (position, name) in kustomization.images.iter().enumerate() {
                let is_named = |image: &String| {
                    image.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '@']))
                };
                if images.iter().any(is_named) {
                    let finding = Diagnostic::error(
                        Code::OverlayConflict,
                        format!("this kustomization rewrites the image {name}"),
                    );
                    findings
                        .push(finding.at(value::Path::dotted("images").index(position)).about(&kustomization.subject));
                }
            }
        }
        findings
    }

    /// What each overlay makes of the objects in `files`.
    pub fn placements(
        &self,
        files: &HashSet<PathBuf>,
        disk: &dyn Disk,
    ) -> Result<HashMap<PathBuf, HashMap<Id, Vec<Placement>>>, Diagnostic> {
        let unchanged = HashMap::new();
        let mut builder = Builder::new(self, &unchanged, disk);
        let mut placements: HashMap<PathBuf, HashMap<Id, Vec<Placement>>> = HashMap::new();
        for overlay in self.overlays_of(files.iter()) {
            for resource in builder.build(overlay)?.into_iter().filter(|resource| files.contains(&*resource.file)) {
                let placement =
                    Placement { overlay: self.kustomizations[overlay].subject.clone(), value: resource.value };
                placements
                    .entry(resource.file.to_path_buf())
                    .or_default()
                    .entry(resource.id)
                    .or_default()
                    .push(placement);
            }
        }
        Ok(placements)
    }

    /// An error for each patch that would mean something else if the files held these objects.
    pub fn conflicts(
        &self,
        rewritten: &HashMap<PathBuf, Vec<Object>>,
        disk: &dyn Disk,
    ) -> Result<Findings, Diagnostic> {
        let mut builder = Builder::new(self, rewritten, disk);
        for overlay in self.overlays_of(rewritten.keys()) {
            builder.build(overlay)?;
        }
        Ok(builder.conflicts)
    }
}
