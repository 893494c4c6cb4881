//! Joins the two sides of a plan: each workload before and after, with its Pods.

mod assume;
mod owners;
mod samples;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use super::pod::Pod;
use super::snapshot::Snapshot;
use super::types::{How, Method, Model};
use crate::diagnostic::{self, Findings};
use crate::kube::pod;
use crate::manifest::{Id, KRUISE_GROUP, Object, Template};
use crate::ordering::Sequence;
use crate::render::{Engine, Options};
use crate::value::{Text, Value};

/// The admission of Pods in the cluster, before and after the change.
pub struct Webhooks<'a> {
    pub old: Engine<'a>,
    pub new: Engine<'a>,
}

pub struct Workload {
    pub id: Id,
    pub old: Option<Object>,
    /// The same as `old` if the input leaves it alone.
    pub new: Option<Object>,
    pub is_in_input: bool,
    /// Positions among the scene's Pods.
    pub pods: Vec<usize>,
    /// Whether it runs on each of an unknown number of nodes.
    pub is_uncounted: bool,
    /// One Pod as the cluster creates it, before and after.
    pub old_sample: Option<Value>,
    pub new_sample: Option<Value>,
}

pub struct Scene<'a> {
    pub model: Model,
    pub present: &'a Snapshot,
    pub webhooks: &'a Webhooks<'a>,
    /// By namespace, then name.
    pub pods: Vec<Pod>,
    pub workloads: BTreeMap<Id, Workload>,
    pub assumptions: Vec<String>,
    /// The number of Pods by namespace and workload, whether or not the workload itself was supplied.
    sizes: HashMap<(Text, Text), usize>,
}

impl Workload {
    pub fn new(id: Id, old: Option<Object>, new: Option<Object>, is_in_input: bool) -> Workload {
        Workload {
            id,
            old,
            new,
            is_in_input,
            pods: Vec::new(),
            is_uncounted: false,
            old_sample: None,
            new_sample: None,
        }
    }
}

fn label(id: &Id) -> Arc<str> {
    format!("{}/{}", id.kind, id.name).into()
}

impl<'a> Scene<'a> {
    pub fn new(
        model: Model,
        present: &'a Snapshot,
        pods: Vec<Pod>,
        workloads: BTreeMap<Id, Workload>,
        webhooks: &'a Webhooks<'a>,
        findings: &mut Findings,
    ) -> Scene<'a> {
        let mut scene =
            Scene { model, present, webhooks, pods, workloads, assumptions: Vec::new(), sizes: HashMap::new() };
        let mut owners = scene.name_owners();
        scene.take_samples(findings);
        if !diagnostic::has_errors(findings) {
            scene.assume_pods(&mut owners).unwrap_or_else(|refusal| findings.push(refusal));
        }
        let mut owned: Vec<(Pod, Option<Arc<Id>>)> = std::mem::take(&mut scene.pods).into_iter().zip(owners).collect();
        owned.par_sort_by(|(a, _), (b, _)| (&a.name.namespace, &a.name.name).cmp(&(&b.name.namespace, &b.name.name)));
        // Two dumps may overlap.
        owned.dedup_by(|(a, _), (b, _)| {
            !a.is_assumed && !b.is_assumed && a.name.name == b.name.name && a.name.namespace == b.name.namespace
        });
        for (position, (Pod { name, .. }, owner)) in owned.iter().enumerate() {
            if let Some(workload) = &name.workload {
                *scene.sizes.entry(((*name.namespace).into(), (**workload).into())).or_default() += 1;
            }
            owner
                .as_ref()
                .and_then(|id| scene.workloads.get_mut(id))
                .into_iter()
                .for_each(|workload| workload.pods.push(position));
        }
        scene.pods = owned.into_iter().map(|(pod, _)| pod).collect();
        scene
    }

    pub fn options(&self) -> &'a Options {
        self.webhooks.new.options
    }

    pub fn replicas(&self, namespace: &str, workload: &str) -> usize {
        self.sizes.get(&(namespace.into(), workload.into())).copied().unwrap_or(0)
    }

    /// A workload's first template. Only kinds whose pace is not modelled have several.
    pub fn template<'o>(&self, object: &'o Object) -> Option<Template<'o>> {
        object.templates(&self.options().kinds).into_iter().next()
    }

    /// Whether `matches` takes the Pods of a workload that is new, or runs on an unknown number of nodes.
    pub fn has_unlisted_pods(&self, matches: impl Fn(&str, &Value) -> bool) -> bool {
        let mut unlisted = self.workloads.values().filter(|workload| workload.is_uncounted || workload.old.is_none());
        unlisted.any(|workload| {
            workload.new_sample.as_ref().is_some_and(|pod| matches(&workload.id.namespace, pod::labels(pod)))
        })
    }

    /// A recreate, with the order in which the old Pod stops and the new one starts.
    pub fn recreate(&self, old: Option<&Value>, new: Option<&Value>, group: &str) -> How {
        let has_kruise =
            self.model == Model::Cluster || group == KRUISE_GROUP || !self.webhooks.new.policies.sets.is_empty();
        How {
            stop_order: old.map(|pod| Sequence::stop(pod, self.options().dialect)),
            start_order: new.map(|pod| Sequence::start(pod, has_kruise)),
            ..How::new(Method::Recreate)
        }
    }
}
