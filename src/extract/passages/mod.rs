//! Follows each workload through the patches and replacements of each environment.
//!
//! This works out what a patch does to the sidecar, in order to say the same in an annotation. A build could not tell
//! that from a generated name or a var. It need not be complete, as kustomize judges the result.

mod passage;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::Path;

use tiny_sort::stable;

use super::Survey;
use super::survey::Workload;
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kustomize::Kustomization;
use crate::kustomize::entries::{FieldPath, PatchEntry};
use crate::value;
pub use passage::{FieldEffect, Passage, PatchId};

/// A kustomization or component.
pub struct Layer<'a> {
    pub kustomization: &'a Kustomization,
    pub entries: Vec<PatchEntry>,
    pub field_paths: Vec<FieldPath>,
    /// Each entry's documents, by the one name that they are for, or by none.
    documents: HashMap<Option<String>, Vec<(usize, usize)>>,
}

pub struct Passages<'a> {
    pub layers: Vec<Layer<'a>>,
    /// For each workload, one for each of its deployments.
    passages: Vec<Vec<Passage>>,
    /// The layers that a workload with a copy goes through.
    met: BTreeSet<usize>,
    vars: BTreeSet<String>,
}

impl<'a> Layer<'a> {
    fn of(kustomization: &'a Kustomization, survey: &Survey) -> Layer<'a> {
        let entries = kustomization.patch_entries(survey.request.disk);
        let mut documents: HashMap<_, Vec<_>> = HashMap::new();
        for (entry, patch) in entries.iter().enumerate() {
            for (document, (target, _)) in patch.documents.iter().enumerate() {
                documents.entry(target.exact_name().map(String::from)).or_default().push((entry, document));
            }
        }
        Layer { kustomization, entries, field_paths: kustomization.replacement_paths(survey.request.disk), documents }
    }

    /// The entry and document of each patch for a workload that has gone by these names.
    fn patches_for(&self, workload: &Workload, names: &BTreeSet<String>) -> Vec<(usize, usize)> {
        let keys = names.iter().cloned().map(Some).chain([None]);
        let mut found: Vec<(usize, usize)> =
            keys.filter_map(|key| self.documents.get(&key)).flatten().copied().collect();
        found.retain(|&(entry, document)| self.entries[entry].documents[document].0.selects(&workload.object, names));
        stable::sort(&mut found);
        found
    }
}

impl<'a> Passages<'a> {
    pub fn follow(survey: &Survey<'a>, findings: &mut Findings) -> Passages<'a> {
        let request = survey.request;
        let layers: Vec<Layer> = request.tree.kustomizations().map(|it| Layer::of(it, survey)).collect();
        let numbers: BTreeMap<&Path, usize> =
            layers.iter().map(|layer| layer.kustomization.directory.as_path()).zip(0..).collect();
        let pass = |workload: &Workload, root: Option<&Path>| {
            let place = root.zip(request.paths[workload.source].as_deref());
            let route = place.map_or_else(Vec::new, |(root, file)| request.tree.layers(root, file));
            Passage::through(workload, &layers, route.iter().map(|layer| numbers[layer.directory.as_path()]))
        };

        let (mut passages, mut met) = (Vec::new(), BTreeSet::new());
        for workload in &survey.workloads {
            let roots = workload.deployments.iter().map(|(it, _)| it.overlay.as_ref().map(|(_, root)| root.as_path()));
            let of_workload: Vec<Passage> = roots.map(|root| pass(workload, root)).collect();
            for passage in of_workload.iter().filter(|_| !workload.copies.is_empty()) {
                met.extend(passage.steps.iter().map(|step| step.layer));
                findings.extend(passage.obstacle.clone());
            }
            passages.push(of_workload);
        }

        let built = Vec::from_iter(request.environments.iter().filter_map(|it| Some(it.overlay.as_ref()?.1.as_path())));
        let unchecked: HashSet<&Path> = request.unchecked.iter().map(|path| path.as_path()).collect();
        let overlays = request.tree.overlays().into_iter().map(|overlay| overlay.directory.as_path());
        let mut reported = HashSet::new();
        for root in BTreeSet::from_iter(overlays.chain(unchecked.iter().copied())) {
            for (_, workload) in survey.with_copies().filter(|_| !built.contains(&root)) {
                let passage = pass(workload, Some(root));
                for finding in left_behind(workload, &passage, &layers, &met, unchecked.contains(root)) {
                    let place = (finding.subject.as_ref().map(|it| it.file.name.clone()), finding.path.clone());
                    findings.extend(reported.insert((place, finding.code)).then_some(finding));
                }
            }
        }
        let vars = request.tree.below(built).iter().flat_map(|part| part.var_names()).collect();
        Passages { layers, passages, met, vars }
    }

    pub fn of(&self, workload: usize) -> &[Passage] {
        &self.passages[workload]
    }

    pub fn vars(&self) -> Vec<String> {
        self.vars.iter().cloned().collect()
    }

    /// The sidecar's fields that replacements read or write.
    pub fn replaced_fields(&self) -> Vec<value::Path> {
        let mut fields = Vec::new();
        for (_, effect) in self.passages.iter().flatten().flat_map(|passage| &passage.field_paths) {
            if let FieldEffect::Sidecar { fields: found, .. } = effect {
                fields.extend(found.iter().filter(|field| !fields.contains(*field)).cloned().collect::<Vec<_>>());
            }
        }
        fields
    }

    /// Whether an `images` on the way of a copy is for one of these.
    pub fn names_any(&self, images: &BTreeSet<&str>) -> bool {
        self.met.iter().any(|layer| images.iter().any(|image| self.layers[*layer].kustomization.names_image(image)))
    }
}

/// What an overlay that is not built does to a copy. No edit of it could be proved, so it gets none. That is an error
/// for an environment, and a warning for an overlay that the settings do not deploy.
fn left_behind(
    workload: &Workload,
    passage: &Passage,
    layers: &[Layer],
    edited: &BTreeSet<usize>,
    is_environment: bool,
) -> Findings {
    let container = &workload.copies[0].container;
    let finding = |what: &str| {
        let message = format!("{what} counts on the pasted `{}`, and its overlay is not built", container.name());
        if is_environment {
            Diagnostic::error(Code::OverlayConflict, message)
                .hint("podgraft edits an overlay only if kustomize builds it")
        } else {
            let hint = "list the overlay under `kustomize` in the settings to have it edited too";
            Diagnostic::warning(Code::OverlayUnchecked, message).hint(hint)
        }
    };
    let mut findings = Findings::from_iter(passage.obstacle.clone().filter(|_| is_environment));
    for (id, wanted) in passage.patches.iter().filter(|(id, _)| !edited.contains(&id.layer)) {
        let entry = &layers[id.layer].entries[id.entry];
        if *wanted != entry.documents[id.document].1 {
            let what = entry.body.as_path().unwrap_or("this patch");
            findings.push(finding(what).at(entry.written.path.clone()).about(&entry.written.subject));
        }
    }
    for ((layer, position), effect) in &passage.field_paths {
        let written = &layers[*layer].field_paths[*position].written;
        if !edited.contains(layer) && *effect != FieldEffect::None {
            findings.push(finding("this replacement").at(written.path.clone()).about(&written.subject));
        }
    }
    let text = container.to_string();
    for kustomization in passage.steps.iter().map(|step| layers[step.layer].kustomization).filter(|_| is_environment) {
        if kustomization.names_image(container["image"].str()) {
            findings.push(finding("`images`").at("images").about(&kustomization.subject));
        }
        if kustomization.var_names().iter().any(|name| text.contains(&format!("$({name})"))) {
            findings.push(finding("`vars`").at("vars").about(&kustomization.subject));
        }
    }
    findings
}
