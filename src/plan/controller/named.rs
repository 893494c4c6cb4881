//! Pods that a workload's spec names one by one, to delete them or let go of them.

use std::collections::HashSet;

use super::update::{OwnedPod, WorkloadUpdate};
use crate::plan::outcome::Gap;
use crate::plan::pod::Pod;
use crate::plan::types::UnknownCode;
use crate::value::{Path, Text};

/// Takes the Pods called `names` out of `owned`. `field` is the list's place in the spec.
pub fn take<'a>(
    update: &mut WorkloadUpdate<'a>,
    owned: &mut Vec<OwnedPod<'a>>,
    field: &str,
    names: &[Text],
) -> Vec<&'a Pod> {
    let earlier: HashSet<&str> =
        Path::dotted(field).read(update.old.spec()).items().iter().map(|name| name.str()).collect();
    let are_assumed = owned.iter().any(|owned| owned.pod.is_assumed());
    // Assumed Pods are where the present spec wants them, so those that it names are gone already.
    let names: HashSet<&str> =
        names.iter().map(Text::as_str).filter(|name| !(are_assumed && earlier.contains(name))).collect();
    let taken: Vec<&Pod> =
        owned.extract_if(.., |owned| names.contains(&*owned.pod.name.name)).map(|owned| owned.pod).collect();
    if are_assumed && taken.len() < names.len() {
        let what = format!("`{field}` names Pods, and the present lists none");
        update.gaps.push(Gap::new(UnknownCode::MissingPods, what, "add pods to --from"));
    }
    taken
}
