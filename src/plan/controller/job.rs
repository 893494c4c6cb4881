//! Job and BroadcastJob, whose templates cannot change.

use std::sync::Arc;

use super::replicaset;
use super::update::WorkloadUpdate;
use crate::manifest::Kind;
use crate::plan::changes;
use crate::plan::strategy::fields::{self, Class};
use crate::plan::strategy::job::JobStrategy;
use crate::plan::strategy::placeholder;
use crate::plan::types::{Change, Method, UpdateDetails, WaveCertainty};
use crate::value::Difference;

/// What a Job that has never run may still change, so that a queue can place it (`validatePodTemplateUpdate`).
const SCHEDULING: [&str; 6] = [
    "metadata.labels",
    "metadata.annotations",
    "spec.nodeSelector",
    "spec.tolerations",
    "spec.schedulingGates",
    "spec.affinity.nodeAffinity",
];

pub fn plan(job: &JobStrategy, update: &mut WorkloadUpdate) {
    let old = JobStrategy::of(&update.old.object.value);
    let is_unstarted = old.suspend && !update.old.status().has("startTime");
    let mut refused =
        update.change.fields_where(|difference| !(is_unstarted && is_about_scheduling(update, difference)));
    let is_count_open =
        [update.old, update.new].iter().any(|side| placeholder::is_placeholder(&side.spec()["completions"]));
    let mut in_spec = Vec::from_iter((!is_count_open && !job.may_follow(&old)).then(|| "spec.completions".to_owned()));
    // Only a selector that the API server generated may be left out.
    if old.manual_selector && !update.new.spec().has("selector") {
        in_spec.push("spec.selector".into());
    }
    for field in fields::compare(Kind::Job, update.old.spec(), update.new.spec()) {
        if field.class == Class::Immutable && field.is_changed {
            in_spec.push(field.path.to_string());
        }
    }
    for field in in_spec {
        update.rollout.record(changes::unvalued(field.trim_start_matches("spec.")));
        refused.push(field);
    }
    if refused.is_empty() {
        replicaset::scale(update);
    } else {
        replace(update, refused);
    }
}

fn is_about_scheduling(update: &WorkloadUpdate, difference: &Difference) -> bool {
    let field = difference.path.to_string();
    if field == "spec.affinity" {
        // One side has no affinity at all, so the other must have none but that for nodes.
        let sides = [&update.change.old, &update.change.new].map(|side| difference.path.read(side));
        return sides.iter().flat_map(|affinity| affinity.entries()).all(|(key, _)| key == "nodeAffinity");
    }
    SCHEDULING.iter().any(|allowed| field.starts_with(allowed))
}

pub fn plan_broadcast(update: &mut WorkloadUpdate) {
    if !update.change.is_same() {
        replace(update, update.change.fields_where(|_| true));
    }
}

/// `fields` are those whose update is refused.
pub fn replace(update: &mut WorkloadUpdate, fields: Vec<String>) {
    let details = Arc::new(UpdateDetails { fields, ..update.recreate() });
    let replaced: Vec<_> = update.state.pods_of(update.group).map(|pod| pod.update(&details)).collect();
    update.wave(replaced.len(), WaveCertainty::Members, replaced);
    update.rollout.change = Change::Changed;
    update.rollout.must_replace = true;
    update.rollout.method = Some(Method::Recreate);
    update.rollout.note("The API server refuses this change, so the object must be deleted and created again.");
}
