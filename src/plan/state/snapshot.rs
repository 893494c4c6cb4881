//! One side of a plan: what a cluster holds, or what is to be applied to it.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::related;
use crate::cluster::nodes::Node;
use crate::cluster::pod::{Pod, Reader};
use crate::cluster::{namespaced, owners};
use crate::decoration::{self, stamp};
use crate::diagnostic::{Code, Diagnostic, Findings};
use crate::inject::{self, generated::Mark};
use crate::kube::pod;
use crate::manifest::{Id, Kind, Object, Source, all_chunks};
use crate::options::Options;
use crate::parallel;
use crate::policy::{Policies, Role};
use crate::record::Record;
use crate::value::{Text, Value};

#[derive(Default)]
pub struct Snapshot {
    pub policies: Policies,
    /// By the identity that a cluster gives them. A Pod is among them if it is a manifest of its own.
    pub workloads: BTreeMap<Id, Object>,
    pub pods: Vec<Pod>,
    /// Whether it lists Pods as a cluster has them, if only finished ones.
    pub lists_pods: bool,
    /// The `data.spec` of each ControllerRevision that holds a Pod template, by namespace and name.
    pub stored_specs: HashMap<(Text, Text), Value>,
    /// The name and `spec.template` of each UnitedDeployment's revisions.
    pub united_revisions: HashMap<Id, Vec<(Text, Value)>>,
    /// The decorations that a ResourceContext records, by namespace, CollaSet and instance.
    pub recorded_decorations: HashMap<[Text; 3], Vec<(Text, Text)>>,
    pub nodes: BTreeMap<Text, Node>,
    pub related: related::Objects,
    /// The generated objects that are no workloads.
    pub generated: BTreeMap<Id, Object>,
    /// Whether it is the input as it was at a git revision, and so holds nothing of a cluster's.
    is_source_tree: bool,
    /// The settings document among its objects, if there is one.
    pub settings: Option<Object>,
}

/// What is kept of one object.
type Kept = (Option<Box<Pod>>, Option<Box<Object>>);

impl Snapshot {
    /// What is to be applied, beside the `policies` that were given apart from it.
    pub fn desired(sources: &[Source], policies: Policies, options: &Options, findings: &mut Findings) -> Snapshot {
        let keep = |_: &mut Reader, object: Object| (None, Some(Box::new(object)));
        Snapshot { policies, ..Snapshot::default() }.load(sources, keep, options, findings)
    }

    /// The input as it was at a git revision. A manifest that was once exported from a cluster is a manifest all the same.
    pub fn source_tree(sources: &[Source], policies: Policies, options: &Options, findings: &mut Findings) -> Snapshot {
        let keep = |_: &mut Reader, mut object: Object| {
            if object.is_from_cluster() && !Policies::has_use_for(&object) {
                drop_server_fields(&mut object.value);
            }
            (None, Some(Box::new(object)))
        };
        Snapshot { policies, is_source_tree: true, ..Snapshot::default() }.load(sources, keep, options, findings)
    }

    /// The present. Its Pods are kept whole only if they are manifests, or `desired` has them too.
    pub fn present(
        sources: &[Source],
        policies: Policies,
        desired: &Snapshot,
        options: &Options,
        findings: &mut Findings,
    ) -> Snapshot {
        let lists_pods = AtomicBool::new(false);
        let keep = |reader: &mut Reader, object: Object| {
            // A dump may hold many of these, and unless the input changes one, only its name matters.
            let is_bulky = matches!(object.id.kind.as_str(), "ConfigMap" | "Secret" | "PersistentVolumeClaim")
                && object.id.group.is_empty();
            if is_bulky
                && object.is_from_cluster()
                && !Policies::has_use_for(&object)
                && Mark::of(&object).is_none()
                && !desired.related.contains_key(&object.id.resolved(&options.namespace))
            {
                let mut name_only = object;
                name_only.value.entries_mut().retain(|(key, _)| key == "metadata");
                name_only
                    .value
                    .at("metadata")
                    .entries_mut()
                    .retain(|(key, _)| matches!(key.as_str(), "name" | "namespace" | "uid"));
                return (None, Some(Box::new(name_only)));
            }
            if !object.id.is("", "Pod") || inject::is_pod_manifest(&object) {
                return (None, Some(Box::new(object)));
            }
            let id = object.id.resolved(&options.namespace);
            let has_status = object.value.get("status").is_some() || object.is_from_cluster();
            if has_status && !lists_pods.load(Relaxed) {
                lists_pods.store(true, Relaxed);
            }
            let read = if has_status { Reader::read } else { Reader::assume };
            let pod = read(reader, &object.value, &id.namespace).map(Box::new);
            (pod, (desired.workloads.contains_key(&id) || Record::is_on(&object.value)).then(|| Box::new(object)))
        };
        let loaded = Snapshot { policies, ..Snapshot::default() }.load(sources, keep, options, findings);
        Snapshot { lists_pods: lists_pods.into_inner(), ..loaded }
    }

    fn load(
        mut self,
        sources: &[Source],
        keep: impl Fn(&mut Reader, Object) -> Kept + Sync,
        options: &Options,
        findings: &mut Findings,
    ) -> Snapshot {
        let sift = |reader: &mut Reader, objects: Result<Vec<Object>, Diagnostic>| {
            let relevant = objects.map_err(Box::new)?.into_iter().filter(|object| is_relevant(object, options));
            Ok(relevant.map(|object| keep(reader, object)).collect())
        };
        let read: Vec<Result<Vec<Kept>, Box<Diagnostic>>> =
            parallel::map_with(all_chunks(sources), |reader, (source, chunk)| sift(reader, source.objects(chunk)));
        self.pods.reserve(read.iter().flatten().flatten().filter(|(pod, _)| pod.is_some()).count());
        for result in read {
            match result {
                Ok(kept) => {
                    for (pod, object) in kept {
                        self.pods.extend(pod.map(|pod| *pod));
                        if let Some(object) = object {
                            self.add(*object, options, findings);
                        }
                    }
                }
                Err(unreadable) => findings.push(*unreadable),
            }
        }
        self
    }

    fn add(&mut self, object: Object, options: &Options, findings: &mut Findings) {
        self.policies.add(&object, Role::Input, options, findings);
        let id = object.id.resolved(&options.namespace);
        if Mark::of(&object).is_some() && Kind::of(&id, &options.kinds).is_none() {
            self.generated.insert(id.clone(), object.clone());
        }
        if object.is_settings() {
            self.settings = Some(object);
        } else if id.is("apps", "ControllerRevision") {
            let spec = &object.value["data"]["spec"];
            if spec["template"].has("spec") {
                self.stored_specs.insert((id.namespace, id.name), spec.clone());
            } else if let Some(owner) =
                owners::controller_of(&object.value, &id.namespace).filter(|owner| owner.is_a(Kind::UnitedDeployment))
            {
                self.united_revisions.entry(owner).or_default().push((id.name, spec["template"].clone()));
            }
        } else if id.is("", "Node") {
            self.nodes.insert(id.name, Node::of(&object));
        } else if is_resource_context(&id) {
            for context in object.value["spec"]["contexts"].items() {
                let Some(revisions) = context["data"]["PodDecorationRevisions"].as_str() else { continue };
                let key =
                    [id.namespace.clone(), context["data"]["Owner"].str().into(), context["id"].to_string().into()];
                self.recorded_decorations.insert(key, stamp::read(revisions));
            }
        } else if Kind::of(&id, &options.kinds).is_some() && !object.is_local_config() {
            findings.extend(self.workloads.get(&id).and_then(|first| duplicate(first, &object)));
            self.workloads.insert(id, object);
        } else if let Some(role) = related::Role::of(&object).filter(|_| !object.is_local_config()) {
            findings.extend(self.related.get(&id).and_then(|(_, first)| duplicate(first, &object)));
            self.related.insert(id, (role, object));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.policies.is_empty() && self.workloads.is_empty() && self.related.is_empty()
    }

    /// A Deployment's controller copies the record to each ReplicaSet, where it outlives the injection.
    pub fn has_record(&self) -> bool {
        self.workloads.values().any(|object| inject::creates_pods(object) && Record::is_on(&object.value))
    }

    /// Whether any of it was read from a cluster.
    pub fn is_dump(&self) -> bool {
        self.has_live_policies() || self.workloads.values().any(Object::is_from_cluster)
    }

    /// Whether its policies are in force in a cluster, rather than being sources for `inject`.
    pub fn has_live_policies(&self) -> bool {
        !self.is_source_tree && (self.lists_pods || self.policies.has_live())
    }
}

fn drop_server_fields(object: &mut Value) {
    object.remove("status");
    let metadata = object.at("metadata");
    for field in ["uid", "resourceVersion", "creationTimestamp", "generation", "managedFields"] {
        metadata.remove(field);
    }
    if let Some(annotations) = metadata.get_mut("annotations") {
        annotations.remove(pod::LAST_APPLIED);
    }
}

/// One object may be reached by two paths, and two dumps may overlap. Two versions of it leave the plan to chance.
fn duplicate(first: &Object, second: &Object) -> Option<Diagnostic> {
    let uid = &first.value["metadata"]["uid"];
    let is_same = first.value == second.value || (!uid.is_null() && *uid == second.value["metadata"]["uid"]);
    if is_same || !second.value["metadata"].has("name") {
        return None;
    }
    let message = format!("{} is given twice, differently; the first is in {}", second.id, first.subject.file.name);
    let hint = "plan each cluster or overlay on its own, as with -k DIR";
    Some(Diagnostic::error(Code::DuplicateObject, message).at("metadata.name").hint(hint).about(&second.subject))
}

fn is_resource_context(id: &Id) -> bool {
    id.is(decoration::GROUP, "ResourceContext")
}

fn is_relevant(object: &Object, options: &Options) -> bool {
    Kind::of(&object.id, &options.kinds).is_some()
        || Policies::has_use_for(object)
        || namespaced::NamespacedObjects::has_use_for(object)
        || is_resource_context(&object.id)
        || object.id.is("", "Node")
        || object.is_settings()
        || related::Role::of(object).is_some()
        || Mark::of(object).is_some()
}
