//! The label and annotation that say which decorations a Pod has.

use tiny_sort::stable;

use crate::kube::pod;
use crate::value::json::{self, Layout};
use crate::value::{Text, Value, object};

pub const REVISIONS: &str = "poddecoration.kusionstack.io/revisions";
pub const LABEL_PREFIX: &str = "poddecoration.kusionstack.io/pd-";

/// The decorations and revisions in the text of a revisions annotation.
pub fn read(text: &str) -> Vec<(Text, Text)> {
    let listed = Value::from_json(text).unwrap_or_default();
    listed.items().iter().map(|entry| (entry.name().into(), entry["revision"].str().into())).collect()
}

/// Stamps each decoration with its revision. `earlier` are those that another owner's run applied.
pub fn write(pod: &mut Value, applied: &[(Text, Text)], mut earlier: Vec<(Text, Text)>) {
    for (name, revision) in applied {
        pod::label(pod, &format!("{LABEL_PREFIX}{name}"), revision.as_str());
        earlier.retain(|(other, _)| other != name);
    }
    earlier.extend_from_slice(applied);
    stable::sort(&mut earlier);
    let entries =
        earlier.iter().map(|(name, revision)| object! { "name" => name.as_str(), "revision" => revision.as_str() });
    pod::annotate(pod, REVISIONS, json::to_string(&entries.collect(), Layout::Go));
}
