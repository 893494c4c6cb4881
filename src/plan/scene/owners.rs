//! Which workload each running Pod belongs to.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Scene, label};
use crate::kube::{labels, pod};
use crate::manifest::Id;
use crate::plan::Snapshot;
use crate::value::Value;

impl Scene<'_> {
    /// The workload at the top of each Pod's chain of owners.
    pub(super) fn name_owners(&mut self) -> Vec<Option<Arc<Id>>> {
        let mut selectors: HashMap<&str, Vec<_>> = HashMap::new();
        for (id, workload) in &self.workloads {
            let selector = workload
                .old
                .as_ref()
                .and_then(|old| self.template(old)?.selector())
                .filter(|s| !s.requirements.is_empty());
            selectors.entry(&id.namespace).or_default().extend(selector.map(|selector| (id, selector)));
        }
        let mut known: HashMap<Id, (Arc<Id>, Arc<str>)> = HashMap::new();
        let mut owners = Vec::with_capacity(self.pods.len());
        for pod in &mut self.pods {
            let owner = match &pod.controller {
                Some(controller) => Some(top_owner(controller, &pod.labels, self.present)),
                None => Some(Id::new("v1", "Pod", &pod.name.namespace, &pod.name.name))
                    .filter(|id| self.workloads.contains_key(id))
                    .or_else(|| {
                        let mut candidates = selectors.get(&*pod.name.namespace)?.iter();
                        candidates.find(|(_, selector)| selector.matches(&pod.labels)).map(|(id, _)| Id::clone(id))
                    }),
            };
            let shared =
                owner.map(|id| known.entry(id).or_insert_with_key(|id| (Arc::new(id.clone()), label(id))).clone());
            let (id, name) = shared.unzip();
            pod.name.workload = name;
            owners.push(id);
        }
        owners
    }
}

fn top_owner(controller: &Id, pod_labels: &Value, present: &Snapshot) -> Id {
    let mut owner = controller.clone();
    // Bounded, as owner references can form a loop.
    for _ in 0..4 {
        let Some(above) = present.workloads.get(&owner).and_then(|object| pod::controller(&object.value)) else {
            break;
        };
        owner = Id::of_owner(above, &controller.namespace);
    }
    if owner.is("apps", "ReplicaSet") && !present.workloads.contains_key(&owner) {
        for (key, api_version, kind) in [
            (labels::TEMPLATE_HASH, "apps/v1", "Deployment"),
            (labels::ROLLOUT_HASH, "argoproj.io/v1alpha1", "Rollout"),
        ] {
            if let Some(name) = owner.name.strip_suffix(pod_labels[key].str()).and_then(|name| name.strip_suffix('-')) {
                return Id::new(api_version, kind, &owner.namespace, name);
            }
        }
    }
    owner
}
