//! Joins the two sides of a plan: each workload before and after, with its Pods.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::pod::{Pod, Reader};
use super::snapshot::{self, Snapshot};
use super::types::{How, Method, Model};
use crate::diagnostic::{self, Code, Diagnostic, Findings, counted, some_of};
use crate::kube::{labels, pod};
use crate::manifest::{Id, KRUISE_GROUP, Kind, Object, Template};
use crate::ordering::Sequence;
use crate::render::record::Record;
use crate::render::{self, Engine, Options};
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

    /// The workload at the top of each Pod's chain of owners.
    fn name_owners(&mut self) -> Vec<Option<Arc<Id>>> {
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

    /// Creates one Pod of each workload on both sides, which also finds the templates that admission would refuse.
    fn take_samples(&mut self, findings: &mut Findings) {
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

    /// Makes up the Pods of each workload that has none in the present.
    fn assume_pods(&mut self, owners: &mut Vec<Option<Arc<Id>>>) -> Result<(), Diagnostic> {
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

/// An error for each policy that is baked into a workload and would also be applied by the cluster.
fn double_injection(workload: &Workload, cluster: &Engine) -> Findings {
    let Some(object) = &workload.new else { return Findings::new() };
    let (record, templates) =
        (Record::read(&object.value).unwrap_or_default(), object.templates(&cluster.options.kinds));
    let is_live = |policy: &&String| {
        let is_reached = |template: &Template| policy.starts_with("SidecarSet/") || template.kind == Kind::CollaSet;
        templates
            .iter()
            .any(|t| is_reached(t) && cluster.would_match(policy, &workload.id.namespace, pod::labels(t.value)))
    };
    let error = |policy: &String| {
        let finding = Diagnostic::error(
            Code::DoubleInjection,
            format!("{policy} is baked in and also live in the cluster, which would inject it again"),
        );
        finding.hint("delete the live policy, or bake with --mark and make it select on `podgraft.dev/baked` with DoesNotExist").about(&object.subject)
    };
    record.layers.iter().flat_map(|layer| &layer.policies).filter(is_live).map(error).collect()
}
