//! The Pods that only manifests tell of.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Scene, Workload, label};
use crate::diagnostic::{Diagnostic, Findings, counted, some_of};
use crate::manifest::{Id, Kind};
use crate::plan::pod::{Pod, Reader};
use crate::render;

impl Scene<'_> {
    /// Makes up the Pods of each workload that has none in the present.
    pub(super) fn assume_pods(&mut self, owners: &mut Vec<Option<Arc<Id>>>) -> Result<(), Diagnostic> {
        let with_pods: HashSet<&Id> = owners.iter().flatten().map(AsRef::as_ref).collect();
        let (engine, has_dump) = (&self.webhooks.old, self.present.lists_pods);
        let (mut wanted, mut total, mut new_total) = (Vec::new(), 0, 0);
        for Workload { id, old, new, is_uncounted, is_in_input, .. } in self.workloads.values_mut() {
            if let Some(template) =
                new.iter().flat_map(|new| new.templates(&engine.options.kinds)).next().filter(|_| *is_in_input)
            {
                render::check_pod_count(&mut new_total, template.replicas(), template.workload)?;
            }
            let Some(template) = old.iter().flat_map(|old| old.templates(&engine.options.kinds)).next() else {
                continue;
            };
            let old = template.workload;
            // A dump of some Pods says that a workload has none, unless the workload's own status says otherwise.
            let status = &old.value["status"];
            let is_left_out = old.value["metadata"].has("resourceVersion")
                && ["readyReplicas", "numberReady"].iter().any(|count| !status[count].is_zero());
            let is_listed = with_pods.contains(id)
                || (has_dump && (old.is_from_cluster() || status.has_children()) && !is_left_out);
            if is_listed || (template.kind.is_one_off() && template.kind != Kind::Pod) {
                continue;
            }
            let nodes = status["desiredNumberScheduled"].int().and_then(|nodes| usize::try_from(nodes).ok());
            let count = if template.kind.is_per_node() { nodes } else { Some(template.replicas()) };
            *is_uncounted = count.is_none();
            render::check_pod_count(&mut total, count.unwrap_or(0), old)?;
            let ordinals: Vec<usize> = template.ordinals(count.unwrap_or(0)).collect();
            wanted.push((Arc::new(id.clone()), label(id), template, ordinals));
        }

        let replicas: Vec<_> = wanted
            .iter()
            .flat_map(|(id, label, template, ordinals)| ordinals.iter().map(move |n| (id, label, template, *n)))
            .collect();
        let assumed = replicas.into_par_iter().map_init(Reader::default, |reader, (id, label, template, ordinal)| {
            let mut pod = reader.assume(&engine.create(template, ordinal, &mut Findings::new()).pod, &id.namespace)?;
            pod.name.workload = Some(label.clone());
            pod.controller = (template.kind != Kind::Pod).then(|| id.clone());
            Some((pod, Some(id.clone())))
        });
        let (pods, ids): (Vec<Pod>, Vec<_>) = assumed.flatten().unzip();
        self.pods.extend(pods);
        owners.extend(ids);

        let assumed = self.pods.iter().filter(|pod| pod.is_assumed).count();
        if assumed > 0 {
            let pods = counted(assumed, "Pod");
            self.assumptions.push(format!(
                "No Pod status was given for {pods}: they are assumed from the manifests, healthy and up to date."
            ));
        }
        let uncounted: Vec<String> =
            self.workloads.values().filter(|w| w.is_uncounted).map(|w| w.id.to_string()).collect();
        if !uncounted.is_empty() {
            self.assumptions.push(format!(
                "The number of nodes is not known, so no Pods are listed for {}.",
                some_of(&uncounted, 5)
            ));
        }
        Ok(())
    }
}
