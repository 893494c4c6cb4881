//! Puts the chosen revisions of the matching sets into a Pod.

use std::collections::{HashMap, HashSet};

use tiny_sort::stable;

use super::block;
use super::{Injection, Sidecar, SidecarSet, is_injected, stamp};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::merge_patch::{self, PatchPolicy};
use crate::kube::{Gate, Gates, KruiseFeature, defaults, pod};
use crate::value::{Path, Text, Value};

/// A container ready for the Pod.
struct Built<'a> {
    set: &'a SidecarSet,
    sidecar: &'a Sidecar,
    container: Value,
}

/// `claims` are the volumes that the Pod's controller will add. An error is a Pod that Kruise refuses.
pub fn inject(
    pod: &mut Value,
    injections: &[Injection],
    claims: &[&str],
    gates: &Gates,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let dialect = injections.first().map(|injection| injection.set.dialect).unwrap_or_default();
    patch_annotations(pod, injections, findings)?;

    let names: Vec<&str> =
        injections.iter().flat_map(|injection| injection.revision.sidecars()).map(Sidecar::name).collect();
    let mut built = Vec::new();
    for &Injection { set, revision } in injections {
        for sidecar in revision.sidecars() {
            let containers = sidecar.build(pod, &names, dialect).map_err(|why| {
                let message =
                    format!("the resourcesPolicy of `{}` in SidecarSet {} fails: {why}", sidecar.name(), set.name);
                Diagnostic::error(Code::InjectionRefused, message).at("spec.containers")
            })?;
            built.extend(containers.into_iter().map(|container| Built { set, sidecar, container }));
        }
    }
    let (mut init, mut regular): (Vec<Built>, Vec<Built>) = built.into_iter().partition(|built| built.sidecar.is_init);
    // Init containers always go by name (`buildSidecars`).
    stable::sort_by(&mut init, |a, b| a.container.name().cmp(b.container.name()));
    if dialect.is_on(Gate::SortSidecars, gates) {
        stable::sort_by(&mut regular, |a, b| a.container.name().cmp(b.container.name()));
    }

    let spec = pod.at("spec");
    place(spec, "containers", regular, findings);
    if dialect.has(KruiseFeature::InitContainerPolicies) {
        place(spec, "initContainers", init, findings);
    } else {
        for built in init {
            spec.at("initContainers").push(built.container);
        }
    }
    for injection in injections {
        add_volumes(spec, injection, claims, findings);
    }
    add_pull_secrets(spec, injections);
    stamp::write(pod, injections)
}

fn patch_annotations(pod: &mut Value, injections: &[Injection], findings: &mut Findings) -> Result<(), Diagnostic> {
    let original = pod::annotations(pod).clone();
    for Injection { set, revision } in injections {
        for patch in &revision.patches {
            for (key, value) in patch.annotations.entries() {
                let present = pod::annotations(pod).get(key);
                let new = match (patch.patch_policy, present) {
                    (PatchPolicy::Retain, None) | (PatchPolicy::Overwrite, _) => value.clone(),
                    (PatchPolicy::Retain, Some(present)) if present != value && original.get(key).is_none() => {
                        let message =
                            format!("several SidecarSets set `{key}`; in a cluster, chance decides which wins");
                        findings
                            .push(Diagnostic::warning(Code::UnstableOrder, message).hint("set it in one of them only"));
                        continue;
                    }
                    (PatchPolicy::MergePatchJson, _) => merge_patch::apply(&pod::annotations(pod)[key], value.str())
                        .map_err(|why| {
                            let message =
                                format!("SidecarSet {} cannot merge into the annotation `{key}`: {why}", set.name);
                            Diagnostic::error(Code::InjectionRefused, message).at(pod::annotation_path(key))
                        })?
                        .into(),
                    (PatchPolicy::Retain | PatchPolicy::Unknown, _) => continue,
                };
                pod::annotate(pod, key, new);
            }
        }
    }
    Ok(())
}

/// A sidecar replaces the Pod's container of its name; the others go before or after the Pod's own
/// (`mergeSidecarContainers`).
fn place(spec: &mut Value, list: &str, built: Vec<Built>, findings: &mut Findings) {
    if built.is_empty() {
        return;
    }
    let own = spec.at(list).items_mut();
    let mut before = Vec::new();
    let mut after = Vec::new();
    for Built { set, sidecar, container } in built {
        match own.make_mut().iter_mut().find(|present| present.name() == container.name()) {
            Some(present) => {
                if !is_injected(present) {
                    let message =
                        format!("SidecarSet {} replaces the Pod's own container `{}`", set.name, container.name());
                    let hint = "if it is a pasted copy, or was injected and has lost its `podgraft.dev/record`, delete it from the manifest; otherwise rename one of the two";
                    let finding = Diagnostic::warning(Code::ReplacesContainer, message).hint(hint);
                    findings.push(finding.at(Path::dotted("spec").key(list).named(container.name())));
                }
                *present = container;
            }
            None if sidecar.goes_first => before.push(container),
            None => after.push(container),
        }
    }
    own.splice(0..0, before);
    own.extend(after);
}

/// Only volumes that the set mounts somewhere are added, and never over one of the Pod's.
fn add_volumes(spec: &mut Value, injection: &Injection, claims: &[&str], findings: &mut Findings) {
    let Injection { set, revision } = injection;
    if !revision.content["volumes"].has_children() {
        return;
    }
    // Of several with one name, the first counts.
    let by_name = |list: &Value| -> HashMap<Text, Value> {
        list.items().iter().rev().map(|item| (item.name().into(), item.clone())).collect()
    };
    let offered = by_name(&revision.content["volumes"]);
    let mut own = by_name(&spec["volumes"]);
    let used = revision.sidecars().flat_map(|sidecar| sidecar.volumes(set.dialect));
    let of_app = revision.content[block::FIELD]["app"]["volumeMounts"].items().iter().map(Value::name);
    for volume in used.chain(of_app).filter_map(|name| offered.get(name)) {
        let name = volume.name();
        match own.get(name) {
            Some(present) if defaults::are_alike(present, volume, "volumes", "spec") => {}
            None if !claims.contains(&name) => {
                spec.at("volumes").push(volume.clone());
                own.insert(name.into(), volume.clone());
            }
            _ => {
                let message = format!("the Pod's volume `{name}` shadows the different one in SidecarSet {}", set.name);
                let finding =
                    Diagnostic::warning(Code::ShadowedVolume, message).at(Path::dotted("spec.volumes").named(name));
                findings.push(finding.hint("the sidecar gets the Pod's; rename one of the two if that is not meant"));
            }
        }
    }
}

fn add_pull_secrets(spec: &mut Value, injections: &[Injection]) {
    let added = injections.iter().flat_map(|injection| injection.revision.content["imagePullSecrets"].items());
    let mut seen = HashSet::new();
    let mut secrets = Value::Null;
    for secret in spec["imagePullSecrets"].items().iter().chain(added) {
        if seen.insert(secret.name()) {
            secrets.push(secret.clone());
        }
    }
    if secrets.has_children() {
        spec.set("imagePullSecrets", secrets);
    }
}
