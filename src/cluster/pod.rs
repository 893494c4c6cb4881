//! A running Pod, cut down to what controllers look at. A dump may hold 150,000, so what replicas have in common is shared.

use std::cmp::Reverse;
use std::fmt;
use std::hash::Hash;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::requests::Requests;
use crate::decoration::stamp;
use crate::kube::pod;
use crate::manifest::{Id, Kind};
use crate::ordering::launch;
use crate::sidecarset::annotations;
use crate::value::{Text, Value};

#[derive(Clone)]
pub struct Pod {
    pub name: PodName,
    pub labels: Value,
    /// Whether Kruise holds it in a lifecycle state, where it counts as unavailable.
    pub is_hooked: bool,
    pub controller: Option<Arc<Id>>,
    pub contents: Arc<Contents>,
    pub node: Text,
    pub phase: Phase,
    /// Since when the Ready condition has been true, if it is.
    pub ready_since: Option<Time>,
    pub created: Time,
    pub restarts: i64,
    pub sidecar_restarts: i64,
    pub deletion_cost: i32,
}

/// A Pod.
#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PodName {
    pub namespace: Arc<str>,
    /// `WORKLOAD-N` for a Pod that is assumed from `replicas`.
    pub name: Arc<str>,
    /// As `Kind/name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workload: Option<Arc<str>>,
    /// Whether it was made up from a manifest, so that no such Pod need exist.
    #[serde(rename = "assumed", skip_serializing_if = "std::ops::Not::not", default)]
    pub is_assumed: bool,
}

impl PodName {
    /// What tells it from every other Pod. Assumed Pods of two workloads may share a name.
    pub fn key(&self) -> (&str, &str, Option<&str>) {
        (&self.namespace, &self.name, self.workload.as_deref())
    }
}

impl fmt::Display for PodName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.namespace, self.name)
    }
}

/// In the order that controllers give Pods up.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub enum Phase {
    #[default]
    Pending,
    Unknown,
    Running,
}

/// A missing time counts as the latest.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Time {
    /// RFC 3339 in UTC, as the API server writes it, which sorts as text.
    At(Text),
    /// When the simulated node made the Pod ready.
    Simulated,
    Missing,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Contents {
    pub containers: Vec<Container>,
    pub init_containers: Vec<Container>,
    pub statuses: Vec<Status>,
    /// The SidecarSets that it lists as injected.
    pub sets: Vec<SetStamp>,
    /// For each hot-upgrade sidecar, the twin that works.
    pub working_twins: Vec<(Text, Text)>,
    /// Each decoration and its revision.
    pub decorations: Vec<(Text, Text)>,
    pub has_in_place_gate: bool,
    /// The PodUnavailableBudget that it names, or empty.
    pub budget: Text,
    /// Whether it opts out of every PodUnavailableBudget.
    pub is_unprotected: bool,
    /// The rules of PodTransitionRules that it opts out of, by name.
    pub skipped_rules: Vec<Text>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Container {
    pub name: Text,
    pub image: Text,
    pub priority: Option<i64>,
    /// Nothing for an init container that runs to its end.
    pub requests: Requests,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Status {
    pub name: Text,
    pub is_ready: bool,
    pub image: Text,
    pub image_id: Text,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct SetStamp {
    pub name: Text,
    pub hash: Text,
    pub hash_without_image: Text,
    pub revision: Text,
    /// The names of the set's containers when it was injected.
    pub sidecars: Vec<Text>,
    /// The image ID that each container had before its last update in place.
    pub earlier_image_ids: Vec<(Text, Text)>,
}

/// The part of a Pod's status that controllers read. It borrows its text, as it is decoded for every Pod of a dump.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PodStatus<'a> {
    #[serde(borrow)]
    conditions: Vec<Condition<'a>>,
    container_statuses: Vec<ContainerStatus<'a>>,
    init_container_statuses: Vec<ContainerStatus<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition<'a> {
    r#type: &'a str,
    status: &'a str,
    last_transition_time: Option<&'a str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContainerStatus<'a> {
    name: &'a str,
    ready: bool,
    image: &'a str,
    #[serde(rename = "imageID")]
    image_id: &'a str,
    restart_count: i64,
}

impl<'a> PodStatus<'a> {
    /// A list that does not decode counts as empty, and the others are still read.
    fn of(status: &'a Value) -> PodStatus<'a> {
        status.decode().unwrap_or_else(|_| PodStatus {
            conditions: status["conditions"].decode().unwrap_or_default(),
            container_statuses: status["containerStatuses"].decode().unwrap_or_default(),
            init_container_statuses: status["initContainerStatuses"].decode().unwrap_or_default(),
        })
    }
}

/// Hands out one copy of each value. It forgets when it grows, so values that never repeat cost nothing extra.
pub struct Pool<K, V>(HashMap<K, V>);

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Pool(HashMap::default())
    }
}

impl<K: Hash + Eq, V: Clone> Pool<K, V> {
    pub fn share(&mut self, key: K, make: impl FnOnce(&K) -> V) -> V {
        if self.0.len() > 4096 {
            self.0.clear();
        }
        self.0.entry(key).or_insert_with_key(make).clone()
    }
}

/// Reads Pods on one thread.
#[derive(Default)]
pub struct Reader {
    namespaces: Pool<Text, Arc<str>>,
    labels: Pool<String, Value>,
    controllers: Pool<Id, Arc<Id>>,
    contents: Pool<Contents, Arc<Contents>>,
}

impl Reader {
    /// `None` for a Pod that is not active.
    pub fn read(&mut self, value: &Value, namespace: &str) -> Option<Pod> {
        let metadata = &value["metadata"];
        if !is_active(value) {
            return None;
        }
        let status = PodStatus::of(&value["status"]);
        let time = |time: Option<&str>| time.map_or(Time::Missing, |text| Time::At(text.into()));
        let ready = status.conditions.iter().find(|condition| condition.r#type == "Ready");
        let is_native = |status: &&ContainerStatus| {
            value["spec"]["initContainers"].named(status.name).is_some_and(pod::is_native_sidecar)
        };
        let restarts = |status: &ContainerStatus| status.restart_count;
        let controller = pod::controller(value).map(|owner| Id::of_owner(owner, namespace));
        Some(Pod {
            name: PodName {
                namespace: self.namespaces.share(namespace.into(), |name| name.as_str().into()),
                name: metadata["name"].str_or(metadata["generateName"].str()).into(),
                workload: None,
                is_assumed: false,
            },
            is_hooked: metadata["labels"]["lifecycle.apps.kruise.io/state"].str_or("Normal") != "Normal",
            labels: self.labels.share(metadata["labels"].to_string(), |_| compact(&metadata["labels"])),
            controller: controller.map(|id| self.controllers.share(id, |id| Arc::new(id.clone()))),
            contents: self.contents.share(Contents::with_status(value, &status), |contents| Arc::new(contents.clone())),
            node: value["spec"]["nodeName"].str().into(),
            phase: value["status"]["phase"].decode::<Option<Phase>>().ok().flatten().unwrap_or_default(),
            ready_since: ready.filter(|ready| ready.status == "True").map(|ready| time(ready.last_transition_time)),
            created: time(metadata["creationTimestamp"].as_str()),
            restarts: status.container_statuses.iter().map(restarts).max().unwrap_or(0),
            sidecar_restarts: status.init_container_statuses.iter().filter(is_native).map(restarts).max().unwrap_or(0),
            deletion_cost: metadata["annotations"]["controller.kubernetes.io/pod-deletion-cost"]
                .str()
                .parse()
                .unwrap_or(0),
        })
    }

    /// A Pod that only a manifest tells of, taken to be healthy.
    pub fn assume(&mut self, value: &Value, namespace: &str) -> Option<Pod> {
        let mut pod = self.read(value, namespace)?;
        pod.name.is_assumed = true;
        pod.mark_ready();
        pod.contents = self.contents.share(Contents::clone(&pod.contents), |_| pod.contents.clone());
        Some(pod)
    }
}

/// No controller counts a Pod that has finished or is terminating.
pub fn is_active(pod: &Value) -> bool {
    !pod::is_finished(pod) && !pod["metadata"].has("deletionTimestamp")
}

/// A copy without the spare capacity that parsing leaves.
fn compact(map: &Value) -> Value {
    Value::Map(map.entries().into())
}

impl Contents {
    pub fn of(value: &Value) -> Contents {
        Contents::with_status(value, &PodStatus::of(&value["status"]))
    }

    /// Without the containers' statuses, in which replicas differ more often.
    pub fn of_spec(value: &Value) -> Contents {
        Contents::with_status(value, &PodStatus::default())
    }

    fn with_status(value: &Value, status: &PodStatus) -> Contents {
        let marks = pod::annotations(value);
        let json = |key: &str| Value::from_json(marks[key].as_str().unwrap_or("null")).unwrap_or_default();
        let pairs = |map: &Value, pick: fn(&Value) -> &Value| {
            map.entries().iter().map(|(k, v)| (k.clone(), pick(v).str().into())).collect()
        };
        let container = |c: &Value, keeps_running: bool| Container {
            name: c.name().into(),
            image: c["image"].str().into(),
            priority: launch::barrier_priority(c),
            requests: if keeps_running { Requests::of_container(c) } else { Requests::default() },
        };
        let running = |status: &ContainerStatus| Status {
            name: status.name.into(),
            is_ready: status.ready,
            image: status.image.into(),
            image_id: status.image_id.into(),
        };
        let [hashes, hashes_without_image, states] =
            [annotations::HASH, annotations::HASH_WITHOUT_IMAGE, annotations::UPDATE_STATE].map(json);
        let set = |name: &str| SetStamp {
            name: name.into(),
            hash: annotations::hash_in(&hashes[name]).into(),
            hash_without_image: annotations::hash_in(&hashes_without_image[name]).into(),
            revision: hashes[name]["controllerRevision"].str().into(),
            sidecars: hashes[name]["sidecarList"].items().iter().map(|sidecar| sidecar.str().into()).collect(),
            earlier_image_ids: pairs(&states[name]["lastContainerStatuses"], |status| &status["imageID"]),
        };
        Contents {
            containers: pod::containers(value).iter().map(|c| container(c, true)).collect(),
            init_containers: pod::init_containers(value)
                .iter()
                .map(|c| container(c, pod::is_native_sidecar(c)))
                .collect(),
            statuses: status.container_statuses.iter().map(running).collect(),
            sets: marks[annotations::INJECTED_LIST].str().split(',').filter(|name| !name.is_empty()).map(set).collect(),
            working_twins: pairs(&json(annotations::WORKING_TWINS), |twin| twin),
            decorations: marks[stamp::REVISIONS].as_str().map(stamp::read).unwrap_or_default(),
            budget: marks["pub.kruise.io/related-pub"].str_or(marks["kruise.io/related-pub"].str()).into(),
            is_unprotected: marks["pub.kruise.io/no-protect"].str() == "true",
            skipped_rules: marks
                .get("podtransitionrule.kusionstack.io/skip-rule-conditions")
                .and_then(|skips| Value::from_json(skips.str()).ok()?["skipRules"].decode().ok())
                .unwrap_or_default(),
            has_in_place_gate: pod::has_readiness_gate(value, pod::IN_PLACE_GATE),
        }
    }

    pub fn container(&self, name: &str) -> Option<&Container> {
        self.containers.iter().find(|container| container.name == name)
    }

    pub fn status(&self, name: &str) -> Option<&Status> {
        self.statuses.iter().find(|status| status.name == name)
    }

    pub fn set(&self, name: &str) -> Option<&SetStamp> {
        self.sets.iter().find(|set| set.name == name)
    }

    /// Every container runs the image in its spec, and is ready.
    pub fn mark_ready(&mut self) {
        let running = |c: &Container| Status {
            name: c.name.clone(),
            is_ready: true,
            image: c.image.clone(),
            image_id: c.image.clone(),
        };
        self.statuses = self.containers.iter().map(running).collect();
    }
}

impl Pod {
    pub fn is_assumed(&self) -> bool {
        self.name.is_assumed
    }

    pub fn is_controlled_by(&self, kind: Kind) -> bool {
        self.controller.as_ref().is_some_and(|owner| owner.is_a(kind))
    }

    pub fn is_ready(&self) -> bool {
        self.phase == Phase::Running && self.ready_since.is_some()
    }

    /// As its workload's controller sees it (`IsPodAvailable`).
    pub fn is_available(&self) -> bool {
        self.is_ready() && !self.is_hooked
    }

    /// Whether someone asks Kruise to replace it (`IsSpecifiedDelete`).
    pub fn is_marked_for_deletion(&self) -> bool {
        self.labels.get("apps.kruise.io/specified-delete").is_some()
    }

    /// Whether an update in place has yet to reach one of its containers.
    pub fn is_between_images(&self) -> bool {
        let mut earlier = self.contents.sets.iter().flat_map(|set| &set.earlier_image_ids);
        earlier.any(|(name, image_id)| {
            let wanted = self.contents.container(name).map(|container| &container.image);
            self.contents
                .status(name)
                .is_some_and(|status| status.image_id == *image_id && Some(&status.image) != wanted)
        })
    }

    /// Its labels once it has been updated in place from one template to another.
    pub fn labels_after(&self, old: &Value, new: &Value) -> Value {
        let own = self.labels.entries().iter().filter(|(key, _)| pod::labels(old).get(key).is_none());
        own.chain(pod::labels(new).entries()).cloned().collect()
    }

    /// What a node does to a Pod that a controller has written.
    pub fn mark_ready(&mut self) {
        self.phase = Phase::Running;
        self.ready_since.get_or_insert(Time::Simulated);
        if self.node.is_empty() {
            self.node = "?".into();
        }
        Arc::make_mut(&mut self.contents).mark_ready();
    }

    /// The first keys of every controller's order: Pods that serve least go first (`ActivePods`).
    pub fn health(&self) -> (bool, Phase, bool) {
        (!self.node.is_empty(), self.phase, self.ready_since.is_some())
    }

    /// The keys after those: Pods that have served for the shortest time go first.
    pub fn seniority(&self) -> Reverse<(&Option<Time>, i64, i64, &Time)> {
        Reverse((&self.ready_since, self.restarts, self.sidecar_restarts, &self.created))
    }

    /// The order in which a workload gives up Pods that it has too many of.
    pub fn deletion_order(&self) -> impl Ord + use<'_> {
        (self.health(), self.deletion_cost, self.seniority())
    }
}

/// The value for `key` in a list of pairs, or `""`.
pub fn lookup<'a>(pairs: &'a [(Text, Text)], key: &str) -> &'a str {
    pairs.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
}
