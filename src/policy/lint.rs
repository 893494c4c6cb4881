//! What a policy's author is unlikely to expect, whichever workloads there are.

use tiny_sort::stable;

use crate::decoration;
use crate::diagnostic::{Code, Diagnostic, Findings, nearest, some_of};
use crate::manifest::{KRUISE_GROUP, Object};
use crate::sidecarset::{self, SidecarSet};

pub fn misspelt_policy(object: &Object) -> Option<Diagnostic> {
    // No other kind in these two groups is about sidecars.
    let is_guessed = matches!(&*object.id.group, KRUISE_GROUP | "podgraft.dev")
        && ["Sidecar", "SidecarPolicy", "Policy"].contains(&&*object.id.kind);
    let kind =
        nearest(&object.id.kind, [sidecarset::KIND, decoration::KIND]).or(is_guessed.then_some(sidecarset::KIND))?;
    let group = if kind == sidecarset::KIND { KRUISE_GROUP } else { decoration::GROUP };
    let is_meant = !object.id.is(group, kind)
        && (is_guessed || object.id.group == group || object.id.kind.eq_ignore_ascii_case(kind));
    is_meant.then(|| {
        let message = format!("{} {} is not used as a policy", object.api_version, object.id.kind);
        let hint = format!("did you mean `kind: {kind}` in the group {group}?");
        Diagnostic::warning(Code::UnknownKind, message).at("kind").hint(hint).about(&object.subject)
    })
}

pub fn notes(set: &SidecarSet, findings: &mut Findings) {
    let namespace = set.object["metadata"]["namespace"].str();
    if !namespace.is_empty() {
        let message = "a SidecarSet is cluster-wide, so `metadata.namespace` does not limit it";
        let hint =
            format!("to limit it, use `namespaceSelector: {{matchLabels: {{{}: NAME}}}}`", sidecarset::NAMESPACE_LABEL);
        findings.push(
            Diagnostic::note(Code::IgnoredNamespace, message).at("metadata.namespace").hint(hint).about(&set.subject),
        );
    }

    // Kruise's `sidecarsetMutatingPod` sorts them by name, and then puts them before or after the Pod's own.
    let written = &set.update_revision.init_containers;
    let mut running: Vec<_> = written.iter().collect();
    stable::sort_by_key(&mut running, |init| (!init.goes_first, init.name()));
    if !running.iter().map(|init| init.name()).eq(written.iter().map(|init| init.name())) {
        let names: Vec<&str> = running.iter().map(|init| init.name()).collect();
        let message = format!("init containers are sorted by name, so these run as {}", some_of(&names, 8));
        let hint = "to keep the written order, name them so that they sort that way, as `1-fetch` and `2-decrypt`";
        findings
            .push(Diagnostic::note(Code::InitOrder, message).at("spec.initContainers").hint(hint).about(&set.subject));
    }
}
