//! Where a field belongs that its type does not have.

use super::{field_names, fields};
use crate::diagnostic::did_you_mean;

/// The way out for the field `key` in a mapping of the type `kind`.
pub fn for_unknown_field(kind: &str, key: &str) -> String {
    let known = field_names(kind);
    let has = |other: &str| field_names(other).contains(&key);
    let is_in_set = matches!(kind, "SidecarSetSpec" | "SidecarContainer");
    // A field that exists nearby was more likely misplaced than misspelt.
    if kind == "SidecarContainer" && has("SidecarSetSpec") {
        return "it belongs to the SidecarSet's `spec`, beside `containers`".into();
    }
    if is_in_set && has("PodSpec") {
        let or_container = if has("Container") { ", or a container's inside that container" } else { "" };
        return format!("a field of the Pod goes under `spec.podgraft.pod.spec`{or_container}");
    }
    if let Some(hint) = did_you_mean(key, known.iter().copied()) {
        return hint;
    }
    match (kind, key) {
        ("SidecarSetSpec", "labels" | "annotations" | "metadata") => {
            return "the Pod's labels and annotations go under `spec.podgraft.pod.metadata`".into();
        }
        ("SidecarSetSpec", "template") => return "a SidecarSet has no template; list `containers` under `spec`".into(),
        ("LabelSelector", _) => return "labels go under `matchLabels`".into(),
        _ => {}
    }
    let mut children = fields(kind).unwrap_or_default().iter();
    match children.find(|child| has(child.kind.trim_start_matches("[]"))) {
        Some(child) => format!("it may belong inside `{}`; check its indentation", child.name),
        None => "remove it, or check its indentation".into(),
    }
}
