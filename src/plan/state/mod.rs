//! Joins the two sides of a plan: each workload before and after, with its Pods.

pub mod apply;
mod assume;
pub mod before_after;
pub mod changed_fields;
mod groups;
mod left_behind;
mod objects;
mod owners;
pub mod related;
mod rendered;
pub mod replicas;
pub mod revisions;
mod samples;
pub mod snapshot;
mod united;
pub mod workload;

use std::collections::BTreeMap;

use foldhash::HashMap;

pub use samples::Webhooks;

use super::output::summary::assumption_about_pods;
use super::output::types::{Method, UpdateDetails};
use super::{Model, Snapshot};
use crate::cluster::pod::Pod;
use crate::cluster::requests::Requests;
use crate::diagnostic::{self, Findings, some_of};
use crate::kube::{Gate, pod};
use crate::manifest::{Id, KRUISE_GROUP};
use crate::options::Options;
use crate::ordering::Sequence;
use crate::value::{Text, Value};
use owners::Owner;
use related::RelatedObjects;
use workload::{PodGroup, Workload};

pub struct ClusterState<'a> {
    pub model: Model,
    pub present: &'a Snapshot,
    pub webhooks: &'a Webhooks<'a>,
    pub related: &'a RelatedObjects,
    /// By namespace, then name.
    pub pods: Vec<Pod>,
    pub workloads: BTreeMap<Id, Workload>,
    /// The number of Pods by namespace and workload, whether or not the workload itself was supplied.
    sizes: HashMap<(Text, Text), usize>,
}

impl<'a> ClusterState<'a> {
    /// `None` if the cluster would refuse a workload's Pods.
    pub fn new(
        model: Model,
        present: &'a Snapshot,
        mut pods: Vec<Pod>,
        mut workloads: BTreeMap<Id, Workload>,
        webhooks: &'a Webhooks<'a>,
        related: &'a RelatedObjects,
        findings: &mut Findings,
    ) -> Option<ClusterState<'a>> {
        let options = webhooks.new.options;
        groups::split_all(&mut workloads, present, related, options, findings);
        samples::take(&mut workloads, webhooks, model, findings);
        if diagnostic::has_errors(findings) {
            return None;
        }
        let owners = owners::find(&mut pods, &workloads, present, &options.kinds);
        let assumed = match assume::pods(&mut workloads, &owners, present, &webhooks.old) {
            Ok(assumed) => assumed,
            Err(refusal) => {
                findings.push(refusal);
                return None;
            }
        };
        let mut state =
            ClusterState { model, present, webhooks, related, pods: Vec::new(), workloads, sizes: HashMap::default() };
        state.place(pods.into_iter().zip(owners).chain(assumed).collect());
        Some(state)
    }

    fn place(&mut self, mut owned: Vec<(Pod, Option<Owner>)>) {
        owned.sort_by(|(a, _), (b, _)| (&a.name.namespace, &a.name.name).cmp(&(&b.name.namespace, &b.name.name)));
        // Two dumps may overlap.
        owned.dedup_by(|(a, _), (b, _)| {
            !a.is_assumed() && !b.is_assumed() && a.name.name == b.name.name && a.name.namespace == b.name.namespace
        });
        for (position, (Pod { name, .. }, owner)) in owned.iter().enumerate() {
            if let Some(workload) = &name.workload {
                *self.sizes.entry(((*name.namespace).into(), (**workload).into())).or_default() += 1;
            }
            if let Some(owner) = owner
                && let Some(workload) = self.workloads.get_mut(&owner.workload)
                && let Some(group) = workload.groups.get_mut(owner.group)
            {
                group.pods.push(position);
            }
        }
        self.pods = owned.into_iter().map(|(pod, _)| pod).collect();
    }

    pub fn options(&self) -> &'a Options {
        self.webhooks.new.options
    }

    pub fn is_on(&self, gate: Gate) -> bool {
        self.options().dialect.is_on(gate, &self.options().gates)
    }

    pub fn pods_of(&self, group: &PodGroup) -> impl Iterator<Item = &Pod> {
        group.pods.iter().map(|&position| &self.pods[position])
    }

    /// `pods` is in order, so those of one namespace stand together.
    pub fn pods_in(&self, namespace: &str) -> &[Pod] {
        let start = self.pods.partition_point(|pod| *pod.name.namespace < *namespace);
        let end = self.pods.partition_point(|pod| *pod.name.namespace <= *namespace);
        &self.pods[start..end]
    }

    /// How many Pods run for the workload that is named as `Kind/name`.
    pub fn size_of(&self, namespace: &str, workload: &str) -> usize {
        self.sizes.get(&(namespace.into(), workload.into())).copied().unwrap_or(0)
    }

    /// Whether `matches` takes Pods that are not among `pods` as they will be: those of a template that is new, changes
    /// its labels, or runs on an unknown number of nodes.
    pub fn has_unlisted_pods(&self, matches: impl Fn(&str, &Value) -> bool) -> bool {
        self.workloads.values().any(|workload| {
            workload.groups.iter().any(|group| {
                let Some(new) = &group.new else { return false };
                let is_listed = !group.is_uncounted
                    && group.old.as_ref().is_some_and(|old| pod::labels(&old.template) == pod::labels(&new.template));
                !is_listed && matches(&workload.id.namespace, pod::labels(&new.sample))
            })
        })
    }

    /// A recreate, with the order in which the old Pod stops and the new one starts. `group` is the workload's API group.
    pub fn recreate(&self, old: Option<&Value>, new: Option<&Value>, group: &str) -> UpdateDetails {
        let has_kruise =
            self.model == Model::Cluster || group == KRUISE_GROUP || !self.webhooks.new.policies.sets.is_empty();
        let [before, after] = [old, new].map(|pod| pod.map(Requests::of_pod).unwrap_or_default());
        UpdateDetails {
            stop_order: old.map(|pod| Sequence::stop(pod, self.options().dialect)),
            start_order: new.map(|pod| Sequence::start(pod, has_kruise)),
            requests: after - before,
            ..UpdateDetails::new(Method::Recreate)
        }
    }

    pub fn assumed_pods(&self) -> usize {
        self.pods.iter().filter(|pod| pod.is_assumed()).count()
    }

    /// What was taken for granted about Pods.
    pub fn assumptions(&self) -> Vec<String> {
        let mut assumptions = Vec::from_iter(assumption_about_pods(self.assumed_pods()));
        let uncounted =
            self.workloads.values().filter(|workload| workload.groups.iter().any(|group| group.is_uncounted));
        let uncounted: Vec<String> = uncounted.map(|workload| workload.id.to_string()).collect();
        if !uncounted.is_empty() {
            assumptions.push(format!(
                "The number of nodes is not known, so no Pods are listed for {}.",
                some_of(&uncounted, 5)
            ));
        }
        assumptions
    }
}
