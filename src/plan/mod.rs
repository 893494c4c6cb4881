//! Two states in, an `UpdatePlan` out.
//!
//! `snapshot` reads each side, and `sides` applies one to the other. `state` joins each workload with its Pods.
//! `strategy` decodes how it rolls out, and `controller`, `sidecarset` and `decoration` play each controller's part.

mod apply;
mod budget;
mod changes;
mod controller;
mod decoration;
mod in_place;
mod neighbours;
mod nodes;
mod outcome;
mod pod;
mod queue;
pub mod report;
mod requests;
mod rollout;
mod scatter;
mod sidecarset;
mod sides;
mod skew;
mod snapshot;
mod split;
mod state;
mod strategy;
mod summary;
mod surroundings;
mod template;
mod types;
mod warnings;

use rayon::prelude::*;

pub use sides::Request;
pub use snapshot::Snapshot;
pub use types::{Model, UpdatePlan, Warning};

use crate::diagnostic::{self, Findings, some_of};
use crate::render::{Engine, Options};
use budget::Budgets;
use outcome::Outcome;
use state::{ClusterState, Webhooks};
use surroundings::Surroundings;
use types::Summary;

/// `None` if the cluster would refuse the change.
pub fn make(mut request: Request, findings: &mut Findings) -> Option<UpdatePlan> {
    // Output that no Kruise will see, or that only podgraft can make, is applied as rendered even without a record.
    let is_rendered = request.present.has_record() || request.options.standalone || request.options.splits;
    let model = request.model.unwrap_or(if is_rendered { Model::Rendered } else { Model::Cluster });
    let sides = request.resolve(model, findings)?;
    let pods = std::mem::take(&mut request.present.pods);
    let Request { present, desired, .. } = &request;
    // What runs already was valid enough for the API server.
    let old_options = Options { verifies: false, ..sides.old_options };
    let webhooks = Webhooks {
        old: Engine::new(&sides.old_policies, &old_options),
        new: Engine::new(&sides.new_policies, &sides.new_options),
    };
    let mut surroundings = Surroundings::new(&present.surroundings, &desired.surroundings, request.sees_deletions);
    if request.sees_deletions {
        let namespaces = present.policies.namespaces.keys();
        surroundings.deleted_namespaces =
            namespaces.filter(|name| !desired.policies.namespaces.contains_key(*name)).cloned().collect();
    }
    let state = ClusterState::new(model, present, pods, sides.workloads, &webhooks, &surroundings, findings)?;
    let budgets = Budgets::new(&state, findings);

    let mut outcome = Outcome::default();
    if model == Model::Cluster {
        decoration::plan(&state, &budgets, &desired.policies, &mut outcome);
        sidecarset::plan(&state, &budgets, &desired.policies, &mut outcome);
    }
    let planned = state.workloads.par_iter().map(|(_, workload)| controller::plan(&state, &budgets, workload));
    let mut assumptions = state.assumptions();
    let mut replaced = Vec::new();
    for (workload, planned) in state.workloads.values().zip(planned.collect::<Vec<Outcome>>()) {
        let lacks_history =
            workload.old.as_ref().is_some_and(|old| old.is_from_cluster() && !apply::has_history(&old.value));
        if lacks_history && workload.manifest.is_some() && !planned.rollouts.is_empty() {
            replaced.push(workload.id.to_string());
        }
        outcome.append(planned);
    }
    if !replaced.is_empty() {
        assumptions.push(format!(
            "The dump does not say what was last applied to {}, so the manifest replaces what others set. Dump with --show-managed-fields.",
            some_of(&replaced, 3)
        ));
    }
    sidecarset::relabel::hold(&state, &mut outcome.rollouts);
    split::mark(&state, &mut outcome.rollouts);
    neighbours::check(&state, &mut outcome);
    warnings::note_overlaps(&mut outcome.rollouts);
    findings.extend(skew::check(&state, !desired.policies.sets.is_empty(), &outcome.rollouts));
    findings.extend(outcome.findings);
    (!diagnostic::has_errors(findings)).then(|| UpdatePlan {
        summary: Summary::of(&outcome.rollouts),
        assumptions,
        unknowns: outcome.unknowns,
        rollouts: outcome.rollouts,
        ..UpdatePlan::new(model)
    })
}
