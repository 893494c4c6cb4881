//! Puts one Pod of each template through the cluster's admission, before and after the change.

use std::collections::BTreeMap;

use super::workload::{Side, Workload};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::inject::{self, Engine};
use crate::kube::pod;
use crate::manifest::{Id, Kind, Object};
use crate::parallel;
use crate::plan::Model;
use crate::policy::{Candidate, PolicyName};
use crate::record::Record;

/// The admission of Pods in the cluster, before and after the change.
pub struct Webhooks<'a> {
    pub old: Engine<'a>,
    pub new: Engine<'a>,
}

/// This also finds the templates whose Pods admission would refuse.
pub fn take(workloads: &mut BTreeMap<Id, Workload>, webhooks: &Webhooks, model: Model, findings: &mut Findings) {
    let found = parallel::map(workloads.values_mut(), |workload| take_one(workload, webhooks, model));
    findings.extend(found.into_iter().flatten());
}

fn take_one(workload: &mut Workload, webhooks: &Webhooks, model: Model) -> Findings {
    let mut before = Findings::new();
    let mut after = Findings::new();
    for group in &mut workload.groups {
        if let Some(old) = &mut group.old {
            sample(old, &webhooks.old, &mut before);
        }
        if let Some(new) = &mut group.new {
            sample(new, &webhooks.new, &mut after);
        }
    }
    // A dump need not hold the revision that a running policy pins; the input's policies were checked before.
    let is_dumped = workload.old.as_ref().is_some_and(Object::is_from_cluster);
    before.retain(|finding| finding.is_error() && !is_dumped);
    after.retain(|finding| {
        !(is_dumped && finding.code == Code::UnknownRevision) && (finding.is_error() || model == Model::Cluster)
    });
    [before, after, double_injection(workload, &webhooks.new)].concat()
}

fn sample(side: &mut Side, engine: &Engine, findings: &mut Findings) {
    if side.kind == Kind::Pod && !inject::is_pod_manifest(&side.object) {
        side.sample = side.object.value.clone();
    } else if let Some(template) = side.pod_template(&engine.options.kinds) {
        side.sample = inject::create_pod(engine, &template, template.first_ordinal(), findings).pod;
    }
}

/// An error for each policy that is baked into a workload and would also be applied by the cluster.
fn double_injection(workload: &Workload, cluster: &Engine) -> Findings {
    let Some(object) = &workload.new else { return Findings::new() };
    let record = Record::read(&object.value).unwrap_or_default();
    let templates = object.templates(&cluster.options.kinds);
    let namespace = &workload.id.namespace;
    let mut live = Vec::new();
    for template in templates.iter().filter(|_| !record.layers.is_empty()) {
        live.extend(cluster.selection.policies_for(&Candidate {
            is_live: true,
            is_in_collaset: template.kind == Kind::CollaSet,
            ..Candidate::labelled(namespace, pod::labels(template.value))
        }));
    }
    let is_live = |policy: &&PolicyName| live.contains(&policy.seen_from(namespace));
    let error = |policy: &PolicyName| {
        let message = format!("{policy} is baked in and also live in the cluster, which would inject it again");
        let hint =
            "delete the live policy, or bake with --mark and make it select on `podgraft.dev/baked` with DoesNotExist";
        Diagnostic::error(Code::DoubleInjection, message).hint(hint).about(&object.subject)
    };
    record.layers.iter().flat_map(|layer| &layer.policies).filter(is_live).map(error).collect()
}
