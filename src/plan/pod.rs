//! A running Pod, cut down to what controllers look at. A dump may hold 150,000, so what replicas have in common is shared.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::types::{How, PodName, PodUpdate};
use crate::decoration::stamp;
use crate::kube::pod;
use crate::manifest::Id;
use crate::ordering::launch;
use crate::sidecarset::annotations;
use crate::value::{Text, Value};

#[derive(Clone)]
pub struct Pod {
    pub name: PodName,
    pub labels: Value,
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
    /// Whether it was made up from a manifest.
    pub is_assumed: bool,
}

/// In the order that controllers give Pods up.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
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
    Healed,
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
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Container {
    pub name: Text,
    pub image: Text,
    pub priority: Option<i64>,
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
    /// The image ID that each container had before its last update in place.
    pub earlier_image_ids: Vec<(Text, Text)>,
}

/// Hands out one copy of each value. It forgets when it grows, so values that never repeat cost nothing extra.
struct Pool<K, V>(HashMap<K, V>);

impl<K, V> Default for Pool<K, V> {
    fn default() -> Self {
        Pool(HashMap::new())
    }
}

impl<K: Hash + Eq, V: Clone> Pool<K, V> {
    fn share(&mut self, key: K, make: impl FnOnce(&K) -> V) -> V {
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
    /// Gives nothing for a Pod that has finished or is terminating, which no controller counts.
    pub fn read(&mut self, value: &Value, namespace: &str) -> Option<Pod> {
        let (metadata, status) = (&value["metadata"], &value["status"]);
        if pod::is_finished(value) || metadata.has("deletionTimestamp") {
            return None;
        }
        let time = |time: &Value| time.as_str().map_or(Time::Missing, |text| Time::At(text.into()));
        let ready = status["conditions"].items().iter().find(|condition| condition["type"].str() == "Ready");
        let is_native =
            |status: &&Value| value["spec"]["initContainers"].named(status.name()).is_some_and(pod::is_native_sidecar);
        let restarts = |status: &Value| status["restartCount"].int().unwrap_or(0);
        let controller = pod::controller(value).map(|owner| Id::of_owner(owner, namespace));
        Some(Pod {
            name: PodName {
                namespace: self.namespaces.share(namespace.into(), |name| name.as_str().into()),
                name: metadata["name"].str_or(metadata["generateName"].str()).into(),
                workload: None,
            },
            labels: self.labels.share(metadata["labels"].to_string(), |_| compact(&metadata["labels"])),
            controller: controller.map(|id| self.controllers.share(id, |id| Arc::new(id.clone()))),
            contents: self.contents.share(Contents::of(value), |contents| Arc::new(contents.clone())),
            node: value["spec"]["nodeName"].str().into(),
            phase: match status["phase"].str() {
                "Running" => Phase::Running,
                "Unknown" => Phase::Unknown,
                _ => Phase::Pending,
            },
            ready_since: ready
                .filter(|ready| ready["status"].str() == "True")
                .map(|ready| time(&ready["lastTransitionTime"])),
            created: time(&metadata["creationTimestamp"]),
            restarts: status["containerStatuses"].items().iter().map(restarts).max().unwrap_or(0),
            sidecar_restarts: status["initContainerStatuses"]
                .items()
                .iter()
                .filter(is_native)
                .map(restarts)
                .max()
                .unwrap_or(0),
            deletion_cost: metadata["annotations"]["controller.kubernetes.io/pod-deletion-cost"]
                .str()
                .parse()
                .unwrap_or(0),
            is_assumed: false,
        })
    }

    /// A Pod that only a manifest tells of, taken to be healthy.
    pub fn assume(&mut self, value: &Value, namespace: &str) -> Option<Pod> {
        let mut pod = Pod { is_assumed: true, ..self.read(value, namespace)? };
        pod.heal();
        pod.contents = self.contents.share(Contents::clone(&pod.contents), |_| pod.contents.clone());
        Some(pod)
    }
}

/// A copy without the spare capacity that parsing leaves.
fn compact(map: &Value) -> Value {
    Value::Map(Arc::new(map.entries().to_vec()))
}

impl Contents {
    pub fn of(value: &Value) -> Contents {
        let marks = pod::annotations(value);
        let json = |key: &str| Value::from_json(marks[key].as_str().unwrap_or("null")).unwrap_or_default();
        let pairs = |map: &Value, pick: fn(&Value) -> &Value| {
            map.entries().iter().map(|(k, v)| (k.clone(), pick(v).str().into())).collect()
        };
        let container = |c: &Value| Container {
            name: c.name().into(),
            image: c["image"].str().into(),
            priority: launch::barrier_priority(c),
        };
        let status = |status: &Value| Status {
            name: status.name().into(),
            is_ready: status["ready"].is_true(),
            image: status["image"].str().into(),
            image_id: status["imageID"].str().into(),
        };
        let [hashes, hashes_without_image, states] =
            [annotations::HASH, annotations::HASH_WITHOUT_IMAGE, annotations::UPDATE_STATE].map(json);
        let set = |name: &str| SetStamp {
            name: name.into(),
            hash: annotations::hash_in(&hashes[name]).into(),
            hash_without_image: annotations::hash_in(&hashes_without_image[name]).into(),
            revision: hashes[name]["controllerRevision"].str().into(),
            earlier_image_ids: pairs(&states[name]["lastContainerStatuses"], |status| &status["imageID"]),
        };
        Contents {
            containers: pod::containers(value).iter().map(container).collect(),
            init_containers: pod::init_containers(value).iter().map(container).collect(),
            statuses: value["status"]["containerStatuses"].items().iter().map(status).collect(),
            sets: marks[annotations::INJECTED_LIST].str().split(',').filter(|name| !name.is_empty()).map(set).collect(),
            working_twins: pairs(&json(annotations::WORKING_TWINS), |twin| twin),
            decorations: marks[stamp::REVISIONS].as_str().map(stamp::read).unwrap_or_default(),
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
    pub fn heal(&mut self) {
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
    pub fn is_available(&self) -> bool {
        self.phase == Phase::Running && self.ready_since.is_some()
    }

    /// What a node does to a Pod that a controller has written.
    pub fn heal(&mut self) {
        self.phase = Phase::Running;
        self.ready_since.get_or_insert(Time::Healed);
        if self.node.is_empty() {
            self.node = "?".into();
        }
        Arc::make_mut(&mut self.contents).heal();
    }

    /// The first keys of every controller's order: Pods that serve least go first.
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

    pub fn update(&self, how: &Arc<How>) -> PodUpdate {
        PodUpdate { pod: self.name.clone(), how: how.clone() }
    }
}

/// The value for `key` in a list of pairs, or `""`.
pub fn lookup<'a>(pairs: &'a [(Text, Text)], key: &str) -> &'a str {
    pairs.iter().find(|(name, _)| name == key).map_or("", |(_, value)| value)
}
