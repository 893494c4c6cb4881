//! Two states in, an `UpdatePlan` out.
//!
//! `state` reads each side, applies one to the other, and joins each workload with its Pods. `workloads` and `policies`
//! play each controller's part, within what `pacing` allows. `output` holds the result, and words it.

mod output;
mod pacing;
mod policies;
mod split;
mod state;
mod warnings;
mod workloads;

pub use output::report;
pub use output::types::{Model, UpdatePlan, Warning};
pub use state::before_after::Request;
pub use state::snapshot::Snapshot;

use crate::cluster::pod::Pod;
use crate::diagnostic::{self, Findings, some_of};
use crate::inject::Engine;
use crate::options::Options;
use crate::parallel;
use crate::policy::CountPartitions;
use output::outcome::Outcome;
use output::types::Summary;
use pacing::budget::Budgets;
use pacing::quota::Quotas;
use state::related::RelatedObjects;
use state::{ClusterState, Webhooks};

/// `None` if the cluster would refuse the change.
pub fn make(mut request: Request, findings: &mut Findings) -> Option<UpdatePlan> {
    // Output that no Kruise will see, or that only podgraft can make, is applied as rendered even without a record.
    let has_block =
        [&request.present, &request.desired].iter().any(|side| side.policies.offline_only().next().is_some());
    let is_rendered =
        has_block || request.present.has_record() || request.options.standalone || request.options.split.is_on();
    let model = request.model.unwrap_or(if is_rendered { Model::Rendered } else { Model::Cluster });
    let pods = std::mem::take(&mut request.present.pods);
    if request.model.is_some() || is_rendered || !warnings::assumed_model::may_matter(&request) {
        return in_model(model, &request, pods, findings);
    }
    let plan = in_model(model, &request, pods.clone(), findings)?;
    if warnings::assumed_model::is_surely_the_same(&request, &plan) {
        return Some(plan);
    }
    let rendered = in_model(Model::Rendered, &request, pods, &mut Findings::new());
    findings.extend(rendered.and_then(|rendered| warnings::assumed_model::check(&plan, &rendered)));
    Some(plan)
}

fn in_model(model: Model, request: &Request, pods: Vec<Pod>, findings: &mut Findings) -> Option<UpdatePlan> {
    let sides = request.resolve(model, findings)?;
    let Request { present, desired, .. } = request;
    // What runs already was valid enough for the API server.
    let old_options = Options { verifies: false, ..sides.old_options };
    // A cluster's webhook sees one Pod at a time, so no partition that counts Pods holds any back.
    let partitions = CountPartitions::default();
    let webhooks = Webhooks {
        old: Engine::new(&sides.old_policies, &old_options, &partitions),
        new: Engine::new(&sides.new_policies, &sides.new_options, &partitions),
    };
    let mut related = RelatedObjects::new(&present.related, &desired.related, request.sees_deletions);
    if request.sees_deletions {
        let namespaces = present.policies.namespaces.keys();
        related.deleted_namespaces =
            namespaces.filter(|name| !desired.policies.namespaces.contains_key(*name)).cloned().collect();
    }
    let state = ClusterState::new(model, present, pods, sides.workloads, &webhooks, &related, findings)?;
    let budgets = Budgets::new(&state, findings);
    let quotas = Quotas::new(&state, desired);

    let mut outcome = Outcome::default();
    if model == Model::Cluster {
        policies::decoration::plan(&state, &budgets, &desired.policies, &mut outcome);
        policies::sidecarset::plan(&state, &budgets, &desired.policies, &mut outcome);
    }
    let planned =
        parallel::map(state.workloads.values(), |workload| workloads::plan(&state, &budgets, &quotas, workload));
    let mut assumptions = state.assumptions();
    let mut replaced = Vec::new();
    for (workload, planned) in state.workloads.values().zip(planned) {
        let lacks_history =
            workload.old.as_ref().is_some_and(|old| old.is_from_cluster() && !state::apply::has_history(&old.value));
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
    policies::sidecarset::relabel::hold(&state, &mut outcome.rollouts);
    split::join(&state, &mut outcome);
    warnings::related::check(&state, &mut outcome);
    warnings::rollout::note_overlaps(&mut outcome.rollouts);
    findings.extend(warnings::version_skew::check(&state, !desired.policies.sets.is_empty(), &outcome.rollouts));
    findings.extend(outcome.findings);
    let plan = (!diagnostic::has_errors(findings)).then(|| UpdatePlan {
        summary: Summary::of(&outcome.rollouts),
        assumptions,
        assumed_pods: state.assumed_pods(),
        unknowns: outcome.unknowns,
        rollouts: outcome.rollouts,
        objects: sides.objects,
        ..UpdatePlan::new(model)
    });
    parallel::drop_aside(state.pods);
    plan
}
