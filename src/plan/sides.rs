//! What the cluster holds before and after the change, in each model.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::scene::Workload;
use super::snapshot::Snapshot;
use super::types::Model;
use crate::diagnostic::{self, Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::manifest::{Id, Object};
use crate::ordering::Ordering;
use crate::render::record::Record;
use crate::render::{self, Engine, Options, Policies};
use crate::sidecarset;

pub struct Request<'a> {
    pub present: Snapshot,
    pub desired: Snapshot,
    pub options: &'a Options,
    /// The settings that the present was rendered with, if it has its own.
    pub old_options: Option<&'a Options>,
    pub model: Option<Model>,
    /// Whether what the input lacks is deleted, rather than left as it is.
    pub sees_deletions: bool,
}

pub struct Sides {
    pub workloads: BTreeMap<Id, Workload>,
    /// The policies in force in the cluster, and the options that model its admission.
    pub old_policies: Policies,
    pub new_policies: Policies,
    pub old_options: Options,
    pub new_options: Options,
}

impl Request<'_> {
    pub(super) fn resolve(&mut self, model: Model, findings: &mut Findings) -> Option<Sides> {
        let (old_policies, new_policies, old, new) = match model {
            Model::Cluster => {
                let applied = self.apply_policies(findings);
                (self.present.policies.clone(), applied, self.present.workloads.clone(), self.desired.workloads.clone())
            }
            Model::Rendered => {
                let (old, new) = self.render_both(findings);
                let present = &self.present;
                let live = if present.has_live_policies() {
                    present.policies.clone()
                } else {
                    present.policies.without_policies()
                };
                (live.clone(), live, old, new)
            }
        };
        let mut workloads = BTreeMap::new();
        for (id, object) in old.into_iter().filter(|(_, object)| render::creates_pods(object)) {
            let stays = (!self.sees_deletions).then(|| object.clone());
            workloads.insert(id.clone(), Workload::new(id, Some(object), stays, false));
        }
        for (id, object) in new.into_iter().filter(|(_, object)| pod::controller(&object.value).is_none()) {
            let old = workloads.remove(&id).and_then(|workload| workload.old);
            workloads.insert(id.clone(), Workload::new(id, old, Some(object), true));
        }
        // Baked manifests are lowered already, and the cluster lowers nothing.
        let in_cluster = |options: &Options| match model {
            Model::Cluster => options.clone(),
            Model::Rendered => Options { ordering: Ordering::Kruise, ..options.clone() },
        };
        let (old_options, new_options) =
            (in_cluster(self.old_options.unwrap_or(self.options)), in_cluster(self.options));
        (!diagnostic::has_errors(findings)).then_some(Sides {
            workloads,
            old_policies,
            new_policies,
            old_options,
            new_options,
        })
    }

    /// Admits the input's policies into the cluster, and gives all that it then has.
    fn apply_policies(&self, findings: &mut Findings) -> Policies {
        let (present, mut applied) = (&self.present.policies, self.desired.policies.clone());
        applied.inherit(present);
        let mut standing = if self.sees_deletions { Policies::default() } else { present.clone() };
        standing.sets.retain(|set| applied.set(&set.name).is_none());
        standing.decorations.retain(|d| applied.decoration(&d.namespace, &d.name).is_none());
        applied.admit_beside(&standing.sets, self.options, findings);
        for set in &applied.sets {
            present.set(&set.name).into_iter().for_each(|old| sidecarset::admit_update(old, set, findings));
        }
        // Applying a manifest leaves the status alone.
        for decoration in &mut applied.decorations {
            decoration.current = present
                .decoration(&decoration.namespace, &decoration.name)
                .map(|old| old.current.clone())
                .unwrap_or_default();
        }
        applied.sets.extend(standing.sets);
        applied.decorations.extend(standing.decorations);
        applied
    }

    fn render_both(&self, findings: &mut Findings) -> (BTreeMap<Id, Object>, BTreeMap<Id, Object>) {
        let (present, desired) = (&self.present, &self.desired);
        desired.policies.admit(self.options, findings);
        if diagnostic::has_errors(findings) {
            return Default::default();
        }
        if desired.workloads.is_empty() && !desired.policies.is_empty() {
            let finding = Diagnostic::warning(
                Code::ReachesNoPod,
                "the input holds no workload, so nothing is rendered and nothing changes",
            );
            findings.push(finding.hint("give the manifests as well as the policies, or pass --model cluster"));
        }
        let new = render_all(&desired.workloads, &desired.policies, self.options, |_| true, findings);

        let has_sources = !present.has_live_policies() && (!present.policies.is_empty() || self.old_options.is_some());
        let options = Options { verifies: false, ..self.old_options.unwrap_or(self.options).clone() };
        let is_source = |object: &Object| has_sources && !Record::is_on(&object.value) && !object.is_from_cluster();
        let mut found = Findings::new();
        let old = render_all(&present.workloads, &present.policies, &options, is_source, &mut found);
        findings.extend(found.into_iter().filter(Diagnostic::is_error));
        (old, new)
    }
}

/// The workloads as `inject` would print those that `is_source` picks.
fn render_all(
    workloads: &BTreeMap<Id, Object>,
    policies: &Policies,
    options: &Options,
    is_source: impl Fn(&Object) -> bool + Sync,
    findings: &mut Findings,
) -> BTreeMap<Id, Object> {
    let mut engine = Engine::new(policies, options);
    if engine.is_idle() {
        return workloads.clone();
    }
    engine.settle_quotas(|engine| {
        let baked = workloads
            .values()
            .filter(|object| is_source(object))
            .filter_map(|object| engine.bake(object, &mut Findings::new()));
        baked.flat_map(|baked| baked.reports).map(|(_, report)| report).collect()
    });
    let render = |(id, object): (&Id, &Object)| {
        let mut found = Findings::new();
        let baked = is_source(object).then(|| engine.bake(object, &mut found)).flatten();
        ((id.clone(), baked.map_or_else(|| object.clone(), |baked| object.with_value(baked.value()))), found)
    };
    let (rendered, found): (BTreeMap<Id, Object>, Vec<Findings>) = workloads.par_iter().map(render).unzip();
    findings.extend(found.into_iter().flatten().chain(engine.closing_findings()));
    rendered
}
