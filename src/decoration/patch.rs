//! Applies one revision of a decoration to a Pod.

use std::collections::HashMap;

use super::Revision;
use super::spec::{InjectPolicy, TargetPolicy};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::merge_patch::{self, MetadataPatch, PatchPolicy};
use crate::kube::{Dialect, defaults, pod};
use crate::value::{Path, Text, Value};

const TERMS: &str = "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms";

/// In the order of `PatchPodDecoration`. `original` is the Pod before any decoration.
/// An error is a Pod that Kuperator does not create.
pub fn apply(
    pod: &mut Value,
    original: &Value,
    revision: &Revision,
    dialect: Dialect,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let template = &revision.template;
    let mut patcher = Patcher { name: &revision.decoration, original, findings };
    for entry in &revision.metadata {
        patcher.metadata(pod, entry)?;
    }
    patcher.init_containers(pod.at("spec"), template["initContainers"].items());
    for (policy, entry) in &revision.primary_containers {
        patcher.primary_containers(pod.at("spec").each_mut("containers"), *policy, entry);
    }
    add_containers(pod.at("spec"), &revision.containers);
    patcher.volumes(pod.at("spec"), template["volumes"].items());
    patcher.affinity(pod, &template["affinity"]);
    patcher.tolerations(pod.at("spec"), template["tolerations"].items());
    if dialect.honours_proposals() && !template["runtimeClassName"].is_zero() {
        pod.at("spec").set("runtimeClassName", template["runtimeClassName"].clone());
    }
    Ok(())
}

/// A container whose name is taken is added all the same (`ContainersPatch`).
fn add_containers(spec: &mut Value, added: &[(InjectPolicy, Value)]) {
    let placed = |wanted: InjectPolicy| {
        added.iter().filter(move |(policy, _)| *policy == wanted).map(|(_, container)| container)
    };
    let own = spec["containers"].items();
    let all: Value = placed(InjectPolicy::BeforePrimaryContainer)
        .chain(own)
        .chain(placed(InjectPolicy::AfterPrimaryContainer))
        .cloned()
        .collect();
    spec.set("containers", all);
}

struct Patcher<'a> {
    name: &'a str,
    original: &'a Value,
    findings: &'a mut Findings,
}

impl Patcher<'_> {
    fn warn(&mut self, code: Code, path: impl Into<Path>, what: String) {
        self.findings.push(Diagnostic::warning(code, format!("PodDecoration {} {what}", self.name)).at(path));
    }

    fn metadata(&mut self, pod: &mut Value, patch: &MetadataPatch) -> Result<(), Diagnostic> {
        for (map, entries) in [("labels", &patch.labels), ("annotations", &patch.annotations)] {
            for (key, value) in entries.entries() {
                let path = || Path::dotted("metadata").key(map).key(key);
                let new = match (patch.patch_policy, pod["metadata"][map].get(key)) {
                    (PatchPolicy::Retain, None) | (PatchPolicy::Overwrite, _) => value.clone(),
                    (PatchPolicy::Retain, Some(present))
                        if present != value && self.original["metadata"][map].get(key).is_none() =>
                    {
                        self.warn(
                            Code::FirstWriterWins,
                            path(),
                            format!("cannot set `{key}`, as an earlier patch did"),
                        );
                        continue;
                    }
                    (PatchPolicy::MergePatchJson, _) if map == "annotations" => {
                        let present = &pod["metadata"][map][key];
                        if [present, value].iter().all(|text| text.str().trim_start().starts_with('[')) {
                            self.warn(
                                Code::ArrayReplaced,
                                path(),
                                format!("replaces the array in `{key}` instead of adding to it"),
                            );
                        }
                        let merged = merge_patch::apply(present, value.str()).map_err(|why| {
                            let message =
                                format!("PodDecoration {} cannot merge into the annotation `{key}`: {why}", self.name);
                            Diagnostic::error(Code::InjectionRefused, message).at(path())
                        });
                        merged?.into()
                    }
                    (PatchPolicy::Retain | PatchPolicy::MergePatchJson | PatchPolicy::Unknown, _) => continue,
                };
                pod::metadata_mut(pod).at(map).set(key, new);
            }
        }
        Ok(())
    }

    fn init_containers(&mut self, spec: &mut Value, added: &[Value]) {
        for container in added {
            let name = container.name();
            if spec["initContainers"].named(name).is_some_and(|present| present != container) {
                let what = format!("does not add its init container `{name}`, as one of that name is there already");
                self.warn(Code::FirstWriterWins, Path::dotted("spec.initContainers").named(name), what);
            }
            pod::add_unless_named(spec, "initContainers", container.clone());
        }
    }

    fn primary_containers(&mut self, containers: &mut [Value], policy: TargetPolicy, entry: &Value) {
        // Sidecars of earlier decorations count as well (`PrimaryContainerPatch`).
        let count = containers.len();
        let targets = match policy {
            TargetPolicy::All => 0..count,
            TargetPolicy::First => 0..count.min(1),
            TargetPolicy::Last => count.saturating_sub(1)..count,
            TargetPolicy::ByName => {
                containers.iter().position(|c| c.name() == entry.name()).map_or(0..0, |found| found..found + 1)
            }
            TargetPolicy::Unknown => 0..0,
        };
        for container in &mut containers[targets] {
            let name = container.name().to_owned();
            if policy != TargetPolicy::ByName && self.original["spec"]["containers"].named(&name).is_none() {
                let what =
                    format!("patches `{name}`, an earlier decoration's sidecar, through `targetPolicy: {policy:?}`");
                self.warn(Code::PatchesSidecar, "spec.containers", what);
            }
            if let Some(image) = entry.get("image") {
                container.set("image", image.clone());
            }
            merge_by_name(container, "env", entry["env"].items());
            let replaced = merge_by_name(container, "volumeMounts", entry["volumeMounts"].items());
            for (old, _) in replaced.iter().filter(|(old, new)| old["mountPath"] != new["mountPath"]) {
                let what =
                    format!("removes the mount at `{}`, as it keys mounts by volume name", old["mountPath"].str());
                self.warn(Code::LostEntry, pod::container_path(&name).key("volumeMounts"), what);
            }
        }
    }

    fn volumes(&mut self, spec: &mut Value, added: &[Value]) {
        let replaced = merge_by_name(spec, "volumes", added);
        for (old, _) in replaced.iter().filter(|(old, new)| !defaults::are_alike(old, new, "volumes", "spec")) {
            let what = format!("replaces the different volume `{}`", old.name());
            self.warn(Code::ShadowedVolume, Path::dotted("spec.volumes").named(old.name()), what);
        }
    }

    fn affinity(&mut self, pod: &mut Value, affinity: &Value) {
        match affinity.get("overrideAffinity") {
            Some(empty) if empty.is_zero() && !pod["spec"].has("affinity") => {}
            Some(replacement) => pod.at("spec").set("affinity", replacement.clone()),
            None => {}
        }
        let added = affinity["nodeSelectorTerms"].items();
        let path = Path::dotted(TERMS);
        if added.is_empty() {
            return;
        }
        let present = path.read(pod).items();
        if !present.is_empty() && !affinity.has("overrideAffinity") {
            self.warn(
                Code::WiderAffinity,
                TERMS,
                "adds node selector terms, which allow more nodes, as any one term suffices".into(),
            );
        }
        let terms = [present, added].concat();
        path.write(pod, terms.into());
    }

    /// Tolerations are keyed by `key` alone, and a decoration's last for a key is the one it uses
    /// (`MergeWithOverwriteTolerations`).
    fn tolerations(&mut self, spec: &mut Value, added: &[Value]) {
        for (index, toleration) in added.iter().enumerate() {
            let key = toleration["key"].str();
            let has_key = |other: &Value| other["key"].str() == key;
            let lost = if added[index + 1..].iter().any(has_key) {
                Some(toleration.clone())
            } else if let Some(present) = spec.each_mut("tolerations").iter_mut().find(|present| has_key(present)) {
                Some(std::mem::replace(present, toleration.clone()))
                    .filter(|old| old["effect"].str() != toleration["effect"].str())
            } else {
                spec.at("tolerations").push(toleration.clone());
                None
            };
            if lost.is_some() {
                self.warn(
                    Code::LostEntry,
                    "spec.tolerations",
                    format!("loses a toleration of `{key}`, as it keeps one per key"),
                );
            }
        }
    }
}

/// Replaces the last entry of each name that the list had, and appends the rest. Gives the replaced pairs.
fn merge_by_name<'a>(parent: &mut Value, list: &str, entries: &'a [Value]) -> Vec<(Value, &'a Value)> {
    if entries.is_empty() {
        return Vec::new();
    }
    let items = parent.at(list).items_mut();
    let known: HashMap<Text, usize> = items.iter().map(|item| item.name().into()).zip(0..).collect();
    let mut replaced = Vec::new();
    for entry in entries {
        match known.get(entry.name()) {
            Some(&position) => {
                replaced.push((std::mem::replace(&mut items.make_mut()[position], entry.clone()), entry))
            }
            None => items.push(entry.clone()),
        }
    }
    replaced
}
