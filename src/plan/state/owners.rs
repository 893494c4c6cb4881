//! Which workload each running Pod belongs to, and which of its templates.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::workload::Workload;
use crate::cluster::owners::Owners;
use crate::cluster::pod::Pod;
use crate::kube::pod;
use crate::manifest::united::SUBSET_LABEL;
use crate::manifest::{CustomKind, Id, Kind};
use crate::plan::Snapshot;
use crate::value::Value;

/// A Pod's workload, which need not have been supplied, and the position of its group there.
#[derive(Clone)]
pub struct Owner {
    pub workload: Arc<Id>,
    pub group: usize,
}

pub fn label(id: &Id) -> Arc<str> {
    format!("{}/{}", id.kind, id.name).into()
}

/// The workload at the top of each Pod's chain of owners. It also goes into the Pod's name.
pub fn find(
    pods: &mut [Pod],
    workloads: &BTreeMap<Id, Workload>,
    present: &Snapshot,
    kinds: &[CustomKind],
) -> Vec<Option<Owner>> {
    let mut known = Owners::default();
    for (id, object) in &present.workloads {
        known.add(id, object, kinds);
    }
    // Rendering makes workloads that the present did not list.
    for (id, workload) in workloads.iter().filter(|(id, _)| !present.workloads.contains_key(id)) {
        if let Some(old) = &workload.old {
            known.add(id, old, kinds);
        }
    }

    let mut shared: HashMap<Id, (Arc<Id>, Arc<str>)> = HashMap::default();
    let mut owners = Vec::with_capacity(pods.len());
    for pod in pods {
        let owner = match &pod.controller {
            Some(controller) => Some(known.workload_of(controller, &pod.labels)),
            None => {
                let own = Id::new("v1", "Pod", &pod.name.namespace, &pod.name.name);
                let selecting = || known.selecting(&pod.name.namespace, &pod.labels).next().cloned();
                if workloads.contains_key(&own) { Some(own) } else { selecting() }
            }
        };
        let Some(owner) = owner else {
            owners.push(None);
            continue;
        };
        let group = workloads.get(&owner).map_or(0, |workload| group_of(workload, &pod.labels));
        let (workload, name) = shared.entry(owner).or_insert_with_key(|id| (Arc::new(id.clone()), label(id))).clone();
        pod.name.workload = Some(name);
        owners.push(Some(Owner { workload, group }));
    }
    owners
}

fn group_of(workload: &Workload, pod_labels: &Value) -> usize {
    if workload.groups.len() < 2 {
        return 0;
    }
    if workload.kind == Kind::UnitedDeployment {
        // A Pod of no known subset is in no group.
        return workload
            .groups
            .iter()
            .position(|group| group.name == pod_labels[SUBSET_LABEL].str())
            .unwrap_or(usize::MAX);
    }
    // An operator's Pod has its template's labels, and usually one that names the role.
    let likeness = |position: &usize| {
        let group = &workload.groups[*position];
        let own = pod::labels(&group.old.as_ref()?.template).entries();
        let names_role = pod_labels.entries().iter().any(|(_, value)| value.str().eq_ignore_ascii_case(&group.name));
        own.iter().all(|(key, value)| pod_labels[key] == *value).then_some((own.len(), names_role))
    };
    (0..workload.groups.len()).rev().max_by_key(likeness).unwrap_or(0)
}
