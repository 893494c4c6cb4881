//! The Pods that only manifests tell of.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::owners::{self, Owner};
use super::workload::{PodGroup, Side, Workload};
use crate::cluster::nodes::SchedulingConstraints;
use crate::cluster::pod::{Pod, Reader};
use crate::diagnostic::{Diagnostic, Findings};
use crate::inject::{self, Engine};
use crate::manifest::{Id, Kind, Template};
use crate::parallel;
use crate::plan::Snapshot;
use crate::value::Text;

/// The Pods to make up for one template.
struct Wanted<'a> {
    owner: Owner,
    label: Arc<str>,
    template: Template<'a>,
    ordinals: Vec<usize>,
    /// For each ordinal, if they are known.
    nodes: Vec<&'a Text>,
}

/// Makes up the Pods of each workload that has none in the present. `listed` are the owners of those that it has.
pub fn pods(
    workloads: &mut BTreeMap<Id, Workload>,
    listed: &[Option<Owner>],
    present: &Snapshot,
    engine: &Engine,
) -> Result<Vec<(Pod, Option<Owner>)>, Diagnostic> {
    let with_pods: HashSet<&Id> = listed.iter().flatten().map(|owner| &*owner.workload).collect();
    let mut wanted = Vec::new();
    let mut old_total = 0;
    let mut new_total = 0;
    for (id, workload) in workloads.iter_mut() {
        for new in workload.groups.iter().filter_map(|group| group.new.as_ref()).filter(|_| workload.is_touched) {
            inject::check_pod_count(&mut new_total, new.replicas, &new.object)?;
        }
        if with_pods.contains(id) || is_known_to_have_none(workload, present) {
            continue;
        }
        let shared_id = Arc::new(id.clone());
        for (position, group) in workload.groups.iter_mut().enumerate() {
            if !has_running_pods(group) {
                continue;
            }
            let Some(old) = &group.old else { continue };
            let Some(template) = old.pod_template(&engine.options.kinds) else { continue };
            let (count, nodes) =
                if old.kind.is_per_node() { on_nodes(old, present) } else { (Some(old.replicas), Vec::new()) };
            group.is_uncounted = count.is_none();
            inject::check_pod_count(&mut old_total, count.unwrap_or(0), &old.object)?;
            let ordinals = template.ordinals(count.unwrap_or(0)).collect();
            let owner = Owner { workload: shared_id.clone(), group: position };
            wanted.push(Wanted { owner, label: owners::label(id), template, ordinals, nodes });
        }
    }
    let each = wanted.iter().flat_map(|wanted| (0..wanted.ordinals.len()).map(move |n| (wanted, n)));
    let made = parallel::map_with(each, |reader, (wanted, number)| {
        Some((wanted.make(number, engine, reader)?, Some(wanted.owner.clone())))
    });
    Ok(made.into_iter().flatten().collect())
}

impl Wanted<'_> {
    fn make(&self, number: usize, engine: &Engine, reader: &mut Reader) -> Option<Pod> {
        let created = inject::create_pod(engine, &self.template, self.ordinals[number], &mut Findings::new());
        let mut pod = reader.assume(&created.pod, &self.owner.workload.namespace)?;
        pod.name.workload = Some(self.label.clone());
        pod.controller = (self.template.kind != Kind::Pod).then(|| self.owner.workload.clone());
        if let Some(node) = self.nodes.get(number) {
            pod.node = Text::clone(node);
        }
        Some(pod)
    }
}

/// A dump of some Pods says that a workload has none, unless the workload's own status says otherwise.
fn is_known_to_have_none(workload: &Workload, present: &Snapshot) -> bool {
    let Some(old) = &workload.old else { return true };
    let status = &old.value["status"];
    let is_left_out = old.value["metadata"].has("resourceVersion")
        && ["readyReplicas", "numberReady", "active"].iter().any(|count| !status[count].is_zero());
    present.lists_pods && (old.is_from_cluster() || status.has_children()) && !is_left_out
}

/// A Job's manifest does not say that it still runs, so its Pods are assumed only where their number changes.
fn has_running_pods(group: &PodGroup) -> bool {
    match (&group.old, &group.new) {
        (Some(old), Some(new)) if old.kind == Kind::Job => old.replicas != new.replicas,
        (Some(old), _) => old.kind == Kind::Pod || !old.kind.is_one_off(),
        (None, _) => false,
    }
}

/// How many nodes a DaemonSet runs on, if anything tells, and which, if the Nodes do.
fn on_nodes<'a>(daemons: &Side, present: &'a Snapshot) -> (Option<usize>, Vec<&'a Text>) {
    let constraints = SchedulingConstraints::of(&daemons.template);
    let fitting: Vec<&Text> =
        present.nodes.iter().filter(|(name, node)| constraints.starts_on(name, node)).map(|(name, _)| name).collect();
    match daemons.status()["desiredNumberScheduled"].decode::<u32>() {
        Ok(count) if count as usize != fitting.len() => (Some(count as usize), Vec::new()),
        Err(_) if present.nodes.is_empty() => (None, Vec::new()),
        Ok(_) | Err(_) => (Some(fitting.len()), fitting),
    }
}
