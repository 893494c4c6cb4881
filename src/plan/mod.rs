//! Two states in, an `UpdatePlan` out.

mod decoration;
mod in_place;
mod pod;
mod queue;
pub mod report;
mod rollout;
mod scatter;
mod scene;
mod sidecarset;
mod sides;
mod snapshot;
mod template;
mod types;
mod warnings;
mod workload;

use rayon::prelude::*;

pub use sides::Request;
pub use snapshot::Snapshot;
pub use types::{Method, Model, UpdatePlan, Warning};

use crate::diagnostic::{self, Findings};
use crate::render::{Engine, Options};
use scene::{Scene, Webhooks};
use types::{Rollout, Summary};

/// Gives nothing if the cluster would refuse the change.
pub fn make(mut request: Request, findings: &mut Findings) -> Option<UpdatePlan> {
    let model = request.model.unwrap_or(if request.present.has_record() { Model::Rendered } else { Model::Cluster });
    let sides = request.resolve(model, findings)?;
    let pods = std::mem::take(&mut request.present.pods);
    // What runs already was valid enough for the API server.
    let old_options = Options { verifies: false, ..sides.old_options };
    let webhooks = Webhooks {
        old: Engine::new(&sides.old_policies, &old_options),
        new: Engine::new(&sides.new_policies, &sides.new_options),
    };
    let scene = Scene::new(model, &request.present, pods, sides.workloads, &webhooks, findings);
    if diagnostic::has_errors(findings) {
        return None;
    }

    let mut rollouts = Vec::new();
    if model == Model::Cluster {
        rollouts.extend(decoration::plan(&scene, &request.desired.policies, findings));
        rollouts.extend(sidecarset::plan(&scene, &request.desired.policies, findings));
    }
    let planned = scene.workloads.par_iter().map(|(_, workload)| {
        let mut found = Findings::new();
        (workload::plan(&scene, workload, &mut found), found)
    });
    for (rollout, found) in planned.collect::<Vec<(Option<Rollout>, Findings)>>() {
        rollouts.extend(rollout);
        findings.extend(found);
    }
    warnings::note_overlaps(&mut rollouts);
    (!diagnostic::has_errors(findings)).then(|| UpdatePlan {
        api_version: "podgraft.dev/v1",
        kind: "UpdatePlan",
        model,
        summary: Summary::of(&rollouts),
        assumptions: scene.assumptions,
        warnings: Vec::new(),
        notes: Vec::new(),
        rollouts,
    })
}
