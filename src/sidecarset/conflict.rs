//! What two sets that may match one Pod must not have in common.

use super::SidecarSet;
use crate::diagnostic::{Code, Findings};
use crate::kube::{Selector, pod};
use crate::value::{Path, Value};

/// Reports, at `set`, where it clashes with `other`.
pub fn check_conflicts(set: &SidecarSet, other: &SidecarSet, findings: &mut Findings) {
    let mut clashes = clashes(&set.update_revision.stored, &other.update_revision.stored).peekable();
    if clashes.peek().is_none() || !may_overlap(set, other) {
        return;
    }
    findings.extend(clashes.map(|(path, what)| {
        let message = format!("SidecarSet {} may match the same Pods, and {what}", other.name);
        set.fault(Code::PolicyConflict, message)
            .at(path)
            .hint("rename it, or give the sets selectors that exclude each other")
    }));
}

fn may_overlap(a: &SidecarSet, b: &SidecarSet) -> bool {
    let are_disjoint = |a: &Option<Selector>, b: &Option<Selector>| {
        a.as_ref().zip(b.as_ref()).is_some_and(|(a, b)| a.is_disjoint_for_kruise(b))
    };
    let is_base_of = |base: &SidecarSet, canary: &SidecarSet| canary.base.as_ref() == Some(&base.name);
    !(is_base_of(a, b)
        || is_base_of(b, a)
        || are_disjoint(&a.selector, &b.selector)
        || are_disjoint(&a.namespace_selector, &b.namespace_selector))
}

fn clashes<'a>(ours: &'a Value, theirs: &'a Value) -> impl Iterator<Item = (Path, String)> + 'a {
    let each = move |list: &'static str| {
        ours[list]
            .items()
            .iter()
            .enumerate()
            .map(move |(index, item)| (move || Path::dotted("spec").key(list).index(index), list, item))
    };
    let containers = pod::CONTAINER_LISTS.into_iter().flat_map(each).filter_map(|(path, list, container)| {
        let name = theirs[list].named(container.name())?.name();
        Some((path().key("name"), format!("also has a container `{name}`")))
    });
    let volumes = each("volumes").filter_map(|(path, list, volume)| {
        let name = theirs[list].named(volume.name()).filter(|other| *other != volume)?.name();
        Some((path(), format!("has a different volume `{name}`")))
    });
    let annotations = each("patchPodMetadata").flat_map(move |(path, list, patch)| {
        let contests = move |other: &Value, key: &str| {
            let policies = [patch, other].map(|patch| patch["patchPolicy"].str());
            other["annotations"].has(key) && !policies.contains(&"Retain") && policies.contains(&"Overwrite")
        };
        let contested = patch["annotations"]
            .entries()
            .iter()
            .filter(move |(key, _)| theirs[list].items().iter().any(|o| contests(o, key)));
        contested
            .map(move |(key, _)| (path().key("annotations").key(key), format!("also writes the annotation `{key}`")))
    });
    containers.chain(volumes).chain(annotations)
}
