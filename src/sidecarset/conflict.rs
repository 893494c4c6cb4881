//! What two sets that may match one Pod must not have in common.

use super::{Revision, SidecarSet};
use crate::diagnostic::{Code, Findings};
use crate::kube::merge_patch::PatchPolicy;
use crate::kube::{Selector, pod};
use crate::value::Path;

/// Reports, at `set`, where it clashes with `other` (`validateSidecarConflict`).
pub fn check_conflicts(set: &SidecarSet, other: &SidecarSet, findings: &mut Findings) {
    let clashes = clashes(&set.update_revision, &other.update_revision);
    if clashes.is_empty() || !may_overlap(set, other) {
        return;
    }
    for (path, what) in clashes {
        let message = format!("SidecarSet {} may match the same Pods, and {what}", other.name);
        let hint = "rename it, or give the sets selectors that exclude each other";
        findings.push(set.error(Code::PolicyConflict, message).at(path).hint(hint));
    }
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

fn clashes(ours: &Revision, theirs: &Revision) -> Vec<(Path, String)> {
    let path = |list: &str, index: usize| Path::dotted("spec").key(list).index(index);
    let mut clashes = Vec::new();
    for list in pod::CONTAINER_LISTS {
        for (index, container) in ours.stored[list].items().iter().enumerate() {
            if theirs.stored[list].named(container.name()).is_some() {
                clashes.push((path(list, index).key("name"), format!("also has a container `{}`", container.name())));
            }
        }
    }
    for (index, volume) in ours.stored["volumes"].items().iter().enumerate() {
        if theirs.stored["volumes"].named(volume.name()).is_some_and(|other| other != volume) {
            clashes.push((path("volumes", index), format!("has a different volume `{}`", volume.name())));
        }
    }
    for (index, patch) in ours.patches.iter().enumerate() {
        for (key, _) in patch.annotations.entries() {
            let mut rivals = theirs.patches.iter().filter(|other| other.annotations.has(key));
            if rivals.any(|other| contest(patch.patch_policy, other.patch_policy)) {
                let at = path("patchPodMetadata", index).key("annotations").key(key);
                clashes.push((at, format!("also writes the annotation `{key}`")));
            }
        }
    }
    clashes
}

/// Whether the order of two patches of one annotation would matter to Kruise.
fn contest(a: PatchPolicy, b: PatchPolicy) -> bool {
    ![a, b].contains(&PatchPolicy::Retain) && [a, b].contains(&PatchPolicy::Overwrite)
}
