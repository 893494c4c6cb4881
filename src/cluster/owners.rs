//! Which workload a running Pod belongs to: the one at the top of its chain of owner references.

use foldhash::HashMap;

use crate::kube::{Selector, pod};
use crate::manifest::united::SUBSET_LABEL;
use crate::manifest::{CustomKind, Id, Kind, Object};
use crate::value::{Text, Value};

/// No chain of owners is longer, unless it is a loop.
const LONGEST_CHAIN: usize = 8;

#[derive(Default)]
pub struct Owners {
    /// Each object that was supplied, with the one that controls it.
    controllers: HashMap<Id, Option<Id>>,
    /// By namespace: the workloads that nothing controls, with their selectors.
    selectors: HashMap<Text, Vec<(Id, Selector)>>,
}

/// The controller in an object's owner references.
pub fn controller_of(object: &Value, namespace: &str) -> Option<Id> {
    pod::controller(object).map(|owner| Id::of_owner(owner, namespace))
}

impl Owners {
    /// `id` is the identity that a cluster gives the object.
    pub fn add(&mut self, id: &Id, object: &Object, kinds: &[CustomKind]) {
        let controller = controller_of(&object.value, &id.namespace);
        if controller.is_none() {
            let selectors = object.templates(kinds).into_iter().filter_map(|template| template.selector());
            for selector in selectors.filter(|selector| !selector.requirements.is_empty()) {
                self.selectors.entry(id.namespace.clone()).or_default().push((id.clone(), selector));
            }
        }
        self.controllers.insert(id.clone(), controller);
    }

    /// For an object of which nothing else was kept.
    pub fn add_controlled(&mut self, id: Id, controller: Id) {
        self.controllers.insert(id, Some(controller));
    }

    /// The workload of a Pod with this controller. That workload need not have been supplied.
    pub fn workload_of(&self, controller: &Id, pod_labels: &Value) -> Id {
        let mut owner = self.top(controller);
        if !self.controllers.contains_key(&owner)
            && let Some(above) = owner_of_missing_replica_set(&owner, pod_labels)
        {
            owner = self.top(&above);
        }
        // A dump may lack the workload that stands between a UnitedDeployment and its Pods.
        if pod_labels.has(SUBSET_LABEL) && !self.controllers.contains_key(&owner) {
            let mut selecting = self.selecting(&controller.namespace, pod_labels);
            return selecting.find(|id| id.is_a(Kind::UnitedDeployment)).cloned().unwrap_or(owner);
        }
        owner
    }

    /// The workloads whose selectors match a Pod.
    pub fn selecting<'a>(&'a self, namespace: &str, pod_labels: &'a Value) -> impl Iterator<Item = &'a Id> + use<'a> {
        let candidates = self.selectors.get(namespace).into_iter().flatten();
        candidates.filter(|(_, selector)| selector.matches(pod_labels)).map(|(id, _)| id)
    }

    fn top(&self, start: &Id) -> Id {
        let mut owner = start;
        for _ in 0..LONGEST_CHAIN {
            let Some(Some(above)) = self.controllers.get(owner) else { break };
            owner = above;
        }
        owner.clone()
    }
}

/// A ReplicaSet is named after its owner and its template's hash, and the label with that hash tells the owner's kind.
fn owner_of_missing_replica_set(replica_set: &Id, pod_labels: &Value) -> Option<Id> {
    if !replica_set.is_a(Kind::ReplicaSet) {
        return None;
    }
    Kind::table().iter().find_map(|row| {
        let hash = pod_labels[row.replica_set_hash?].as_str()?;
        let name = replica_set.name.strip_suffix(hash)?.strip_suffix('-')?;
        let namespace = replica_set.namespace.clone();
        Some(Id { group: (*row.groups.first()?).into(), kind: row.name.into(), namespace, name: name.into() })
    })
}
