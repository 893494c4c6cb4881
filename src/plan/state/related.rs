//! The objects beside workloads and policies that bear on a plan.

use std::collections::{BTreeMap, HashMap, HashSet};

use tiny_sort::stable;

use super::{apply, changed_fields};
use crate::cluster::autoscaler::Autoscaler;
use crate::cluster::workload_ref;
use crate::diagnostic::Findings;
use crate::kube::pod;
use crate::manifest::{Id, KRUISE_GROUP, Object, operators};
use crate::value::{Entry, Text, Value};
use crate::{decoration, sidecarset};

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// A HorizontalPodAutoscaler, or KEDA's ScaledObject.
    Autoscaler,
    UnavailableBudget,
    TransitionRule,
    /// Takes over the pace of another workload.
    Takeover,
    /// Patches a workload's Pods as they are created.
    WorkloadSpread,
    /// A ConfigMap or Secret.
    Configuration,
    Claim,
    Quota,
    LimitRange,
    /// Makes, restarts or deletes Pods, though podgraft does not know it as a workload.
    PodMaker,
}

impl Role {
    /// For an object that is no workload.
    pub fn of(object: &Object) -> Option<Role> {
        Some(match (object.id.group.as_str(), object.id.kind.as_str()) {
            _ if Autoscaler::is(&object.id) => Role::Autoscaler,
            ("policy.kruise.io", "PodUnavailableBudget") => Role::UnavailableBudget,
            (decoration::GROUP, "PodTransitionRule") => Role::TransitionRule,
            ("rollouts.kruise.io", "Rollout" | "BatchRelease") | ("flagger.app", "Canary") => Role::Takeover,
            (KRUISE_GROUP, "WorkloadSpread") => Role::WorkloadSpread,
            ("", "ConfigMap" | "Secret") => Role::Configuration,
            ("", "PersistentVolumeClaim") => Role::Claim,
            ("", "ResourceQuota") => Role::Quota,
            ("", "LimitRange") => Role::LimitRange,
            (KRUISE_GROUP, "ContainerRecreateRequest" | "EphemeralJob")
            | (decoration::GROUP, "OperationJob")
            | ("autoscaling.k8s.io", "VerticalPodAutoscaler") => Role::PodMaker,
            (KRUISE_GROUP, sidecarset::KIND) | (decoration::GROUP, decoration::KIND) => return None,
            _ if makes_pods(object) => Role::PodMaker,
            _ => return None,
        })
    }
}

fn makes_pods(object: &Object) -> bool {
    pod::controller(&object.value).is_none()
        && (operators::way_to_reach(&object.id).is_some()
            || !object.apparent_templates().is_empty()
            || speaks_of_pods(&object.value["spec"]))
}

/// An operator's kind that holds no template still has a field for the number of its Pods, or for their image.
fn speaks_of_pods(value: &Value) -> bool {
    let is_about_pods = |(key, child): &Entry| match key.as_str() {
        "replicas" | "replicaCount" | "instances" | "clusterSize" | "size" if child.int().is_some() => true,
        "image" | "imageName" if child.as_str().is_some() || child["tag"].as_str().is_some() => true,
        // The schema in a CustomResourceDefinition only describes such fields.
        "openAPIV3Schema" | "subresources" => false,
        _ => speaks_of_pods(child),
    };
    value.entries().iter().any(is_about_pods) || value.items().iter().any(speaks_of_pods)
}

/// One such object before and after the change.
pub struct RelatedObject {
    pub id: Id,
    pub role: Role,
    pub old: Option<Object>,
    pub new: Option<Object>,
}

impl RelatedObject {
    /// Whether the input adds or deletes it, or changes its spec.
    pub fn is_changed(&self) -> bool {
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => !changed_fields::in_spec(old, new).is_empty(),
            _ => true,
        }
    }

    /// The workload that it refers to, if it refers to one.
    pub fn target(&self) -> Option<Id> {
        workload_ref::target(&self.new.as_ref().or(self.old.as_ref())?.value["spec"], &self.id.namespace)
    }
}

pub struct RelatedObjects {
    /// Whether what the input lacks is deleted, so that the present is complete too.
    pub sees_deletions: bool,
    pub deleted_namespaces: HashSet<Text>,
    all: Vec<RelatedObject>,
    /// Positions in `all`, by the workload that they refer to.
    by_target: HashMap<Id, Vec<usize>>,
}

pub type Objects = BTreeMap<Id, (Role, Object)>;

impl RelatedObjects {
    pub fn new(present: &Objects, desired: &Objects, sees_deletions: bool) -> RelatedObjects {
        let mut all = Vec::new();
        for (id, (role, old)) in present.iter().filter(|(id, _)| !desired.contains_key(id)) {
            let new = (!sees_deletions).then(|| old.clone());
            all.push(RelatedObject { id: id.clone(), role: *role, old: Some(old.clone()), new });
        }
        for (id, (role, manifest)) in desired {
            let old = present.get(id).map(|(_, old)| old.clone());
            let new =
                old.as_ref().map_or_else(|| manifest.clone(), |old| apply::merge(old, manifest, &mut Findings::new()));
            all.push(RelatedObject { id: id.clone(), role: *role, old, new: Some(new) });
        }
        stable::sort_by(&mut all, |a, b| a.id.cmp(&b.id));
        let mut by_target: HashMap<Id, Vec<usize>> = HashMap::new();
        for (position, related) in all.iter().enumerate() {
            if let Some(target) = related.target() {
                by_target.entry(target).or_default().push(position);
            }
        }
        RelatedObjects { sees_deletions, deleted_namespaces: HashSet::new(), all, by_target }
    }

    /// The objects of one role that are in force once the input is applied.
    pub fn in_force(&self, role: Role) -> impl Iterator<Item = (&RelatedObject, &Object)> {
        self.with_role(role).filter_map(|related| Some((related, related.new.as_ref()?)))
    }

    /// The namespaces in which a budget or quota of the present changes, so that a stalled rollout may go on.
    pub fn namespaces_with_new_limits(&self) -> HashSet<&Text> {
        let is_limit = |role| matches!(role, Role::UnavailableBudget | Role::TransitionRule | Role::Quota);
        let changed = self.all.iter().filter(|it| is_limit(it.role) && it.old.is_some() && it.is_changed());
        changed.map(|related| &related.id.namespace).collect()
    }

    pub fn with_role(&self, role: Role) -> impl Iterator<Item = &RelatedObject> {
        self.all.iter().filter(move |related| related.role == role)
    }

    pub fn referring_to(&self, workload: &Id, role: Role) -> impl Iterator<Item = &RelatedObject> {
        let positions = self.by_target.get(workload).into_iter().flatten();
        positions.map(|&position| &self.all[position]).filter(move |related| related.role == role)
    }
}
