//! Puts one Pod of each workload through the cluster's admission, before and after the change.

use rayon::prelude::*;

use super::{Scene, Workload};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::kube::pod;
use crate::manifest::{Kind, Object, Template};
use crate::plan::{Model, snapshot};
use crate::render::record::Record;
use crate::render::{Engine, PolicyKind, PolicyName};

impl Scene<'_> {
    /// Creates one Pod of each workload on both sides, which also finds the templates that admission would refuse.
    pub(super) fn take_samples(&mut self, findings: &mut Findings) {
        let (webhooks, model) = (self.webhooks, self.model);
        let sample = |engine: &Engine, object: &Option<Object>, found: &mut Findings| {
            let object = object.as_ref()?;
            let template = object.templates(&engine.options.kinds).into_iter().next()?;
            if template.kind == Kind::Pod && !snapshot::is_manifest(object) {
                return Some(object.value.clone());
            }
            Some(engine.create(&template, template.first_ordinal(), found).pod)
        };
        let found = self.workloads.par_iter_mut().map(|(_, workload)| {
            let (mut before, mut after) = (Findings::new(), Findings::new());
            workload.old_sample = sample(&webhooks.old, &workload.old, &mut before);
            workload.new_sample = sample(&webhooks.new, &workload.new, &mut after);
            // A dump need not hold the revision that a running policy pins; the input's policies were checked before.
            let is_dumped = workload.old.as_ref().is_some_and(Object::is_from_cluster);
            before.retain(|finding| finding.is_error() && !is_dumped);
            after.retain(|finding| {
                !(is_dumped && finding.code == Code::UnknownRevision) && (finding.is_error() || model == Model::Cluster)
            });
            after.extend(double_injection(workload, &webhooks.new));
            [before, after].concat()
        });
        findings.extend(found.collect::<Vec<Findings>>().into_iter().flatten());
    }
}

/// An error for each policy that is baked into a workload and would also be applied by the cluster.
fn double_injection(workload: &Workload, cluster: &Engine) -> Findings {
    let Some(object) = &workload.new else { return Findings::new() };
    let (record, templates) =
        (Record::read(&object.value).unwrap_or_default(), object.templates(&cluster.options.kinds));
    let is_live = |policy: &&PolicyName| {
        let is_reached = |template: &Template| policy.kind == PolicyKind::SidecarSet || template.kind == Kind::CollaSet;
        templates.iter().any(|t| {
            is_reached(t)
                && cluster.would_match(
                    &policy.seen_from(&workload.id.namespace),
                    &workload.id.namespace,
                    pod::labels(t.value),
                )
        })
    };
    let error = |policy: &PolicyName| {
        let finding = Diagnostic::error(
            Code::DoubleInjection,
            format!("{policy} is baked in and also live in the cluster, which would inject it again"),
        );
        finding.hint("delete the live policy, or bake with --mark and make it select on `podgraft.dev/baked` with DoesNotExist").about(&object.subject)
    };
    record.layers.iter().flat_map(|layer| &layer.policies).filter(is_live).map(error).collect()
}
