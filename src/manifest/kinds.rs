//! The kinds that hold Pod templates, and where.

use super::{Id, Object};
use crate::kube::{Selector, pod};
use crate::value::{At, Path, Step, Value};

pub const KRUISE_GROUP: &str = "apps.kruise.io";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Pod,
    PodTemplate,
    ReplicationController,
    ReplicaSet,
    Deployment,
    StatefulSet,
    DaemonSet,
    Job,
    CronJob,
    CloneSet,
    AdvancedStatefulSet,
    AdvancedDaemonSet,
    BroadcastJob,
    AdvancedCronJob,
    UnitedDeployment,
    CollaSet,
    Rollout,
    DeploymentConfig,
    /// Named in the settings.
    Custom,
}

/// A further kind, and the dotted paths of its templates.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomKind {
    pub group: String,
    pub kind: String,
    pub templates: Vec<String>,
}

impl CustomKind {
    /// The rows of the built-in table that `name` stands for: `all`, or one kind. The error is a message.
    pub fn built_in(name: &str) -> Result<Vec<CustomKind>, String> {
        Err(format!("there is no built-in workload kind `{name}`"))
    }
}

impl Kind {
    pub fn of(id: &Id, custom: &[CustomKind]) -> Option<Kind> {
        Some(match (id.group.as_str(), id.kind.as_str()) {
            ("", "Pod") => Kind::Pod,
            ("", "PodTemplate") => Kind::PodTemplate,
            ("", "ReplicationController") => Kind::ReplicationController,
            ("apps", "ReplicaSet") => Kind::ReplicaSet,
            ("apps", "Deployment") => Kind::Deployment,
            ("apps", "StatefulSet") => Kind::StatefulSet,
            ("apps", "DaemonSet") => Kind::DaemonSet,
            ("batch", "Job") => Kind::Job,
            ("batch", "CronJob") => Kind::CronJob,
            (KRUISE_GROUP, "CloneSet") => Kind::CloneSet,
            (KRUISE_GROUP, "StatefulSet") => Kind::AdvancedStatefulSet,
            (KRUISE_GROUP, "DaemonSet") => Kind::AdvancedDaemonSet,
            (KRUISE_GROUP, "BroadcastJob") => Kind::BroadcastJob,
            (KRUISE_GROUP, "AdvancedCronJob") => Kind::AdvancedCronJob,
            (KRUISE_GROUP, "UnitedDeployment") => Kind::UnitedDeployment,
            ("apps.kusionstack.io", "CollaSet") => Kind::CollaSet,
            ("argoproj.io", "Rollout") => Kind::Rollout,
            ("" | "apps.openshift.io", "DeploymentConfig") => Kind::DeploymentConfig,
            _ if custom.iter().any(|custom| id.is(&custom.group, &custom.kind)) => Kind::Custom,
            _ => return None,
        })
    }

    fn template_paths(self) -> &'static [&'static str] {
        match self {
            Kind::Pod => &[""],
            Kind::PodTemplate => &["template"],
            Kind::CronJob => &["spec.jobTemplate.spec.template"],
            Kind::AdvancedCronJob => {
                &["spec.template.jobTemplate.spec.template", "spec.template.broadcastJobTemplate.spec.template"]
            }
            Kind::UnitedDeployment => &[
                "spec.template.statefulSetTemplate.spec.template",
                "spec.template.advancedStatefulSetTemplate.spec.template",
                "spec.template.cloneSetTemplate.spec.template",
                "spec.template.deploymentTemplate.spec.template",
            ],
            _ => &["spec.template"],
        }
    }

    /// Whether it is one of Kruise's that create Pods themselves.
    pub fn is_kruise_controller(self) -> bool {
        matches!(self, Kind::CloneSet | Kind::AdvancedStatefulSet | Kind::AdvancedDaemonSet | Kind::BroadcastJob)
    }

    /// Whether its Pods run once instead of being kept alive.
    pub fn is_one_off(self) -> bool {
        matches!(self, Kind::Pod | Kind::Job | Kind::CronJob | Kind::BroadcastJob | Kind::AdvancedCronJob)
    }

    /// Whether it runs one Pod per node, so that no manifest tells how many.
    pub fn is_per_node(self) -> bool {
        matches!(self, Kind::DaemonSet | Kind::AdvancedDaemonSet | Kind::BroadcastJob)
    }
}

/// A Pod template in a workload. A Pod is its own template.
pub struct Template<'a> {
    pub kind: Kind,
    pub path: Path,
    pub value: &'a Value,
    /// The mapping that holds the template, with its selector and claims.
    pub holder: &'a Value,
    pub workload: &'a Object,
}

impl Object {
    pub fn templates(&self, custom: &[CustomKind]) -> Vec<Template<'_>> {
        let Some(kind) = Kind::of(&self.id, custom) else { return Vec::new() };
        let declared = custom.iter().find(|custom| kind == Kind::Custom && self.id.is(&custom.group, &custom.kind));
        let paths =
            declared.map_or(kind.template_paths().to_vec(), |c| c.templates.iter().map(String::as_str).collect());
        let template = |keys: &str| {
            let path = Path::dotted(keys);
            let holder = Path::dotted(keys.rsplit_once('.').unwrap_or_default().0).read(&self.value);
            let value = path.read(&self.value);
            value.is_map().then_some(Template { kind, path, value, holder, workload: self })
        };
        paths.into_iter().filter_map(template).collect()
    }

    /// Whatever looks like a Pod template in an object of an unknown kind.
    pub fn apparent_templates(&self) -> Vec<(Path, &Value)> {
        fn search<'a>(value: &'a Value, at: At, found: &mut Vec<(Path, &'a Value)>) {
            if pod::containers(value).iter().any(|container| container.has("image")) {
                return found.push((at.into(), value));
            }
            value
                .entries()
                .iter()
                .filter(|(key, _)| key != "status")
                .for_each(|(key, child)| search(child, at.key(key), found));
            value.items().iter().enumerate().for_each(|(index, item)| search(item, at.index(index), found));
        }
        let mut found = Vec::new();
        search(&self.value["spec"], At::Root.key("spec"), &mut found);
        found
    }
}

impl<'a> Template<'a> {
    /// The kind that creates the Pods: for a workload that stamps out others, theirs.
    pub fn controller(&self) -> Kind {
        let has_key = |key: &str| self.path.0.contains(&Step::Key(key.into()));
        let inner = [
            ("jobTemplate", Kind::Job),
            ("broadcastJobTemplate", Kind::BroadcastJob),
            ("statefulSetTemplate", Kind::StatefulSet),
            ("advancedStatefulSetTemplate", Kind::AdvancedStatefulSet),
            ("cloneSetTemplate", Kind::CloneSet),
            ("deploymentTemplate", Kind::Deployment),
        ];
        inner.into_iter().find(|(key, _)| has_key(key)).map_or(self.kind, |(_, kind)| kind)
    }

    /// The volumes that the controller adds to each Pod.
    pub fn claims(&self) -> Vec<&'a str> {
        self.holder["volumeClaimTemplates"].items().iter().map(|claim| claim["metadata"].name()).collect()
    }

    /// The workload's own selector.
    pub fn selector(&self) -> Option<Selector> {
        match self.kind {
            Kind::Pod | Kind::PodTemplate => None,
            Kind::ReplicationController | Kind::DeploymentConfig => {
                self.holder.has("selector").then(|| Selector::from_labels(&self.holder["selector"]))
            }
            Kind::UnitedDeployment => Selector::of(&self.workload.value["spec"]["selector"]),
            _ => Selector::of(&self.holder["selector"]),
        }
    }

    /// How many Pods run at once. For a kind that runs per node, on one node.
    pub fn replicas(&self) -> usize {
        let count = match self.kind {
            Kind::PodTemplate => 0,
            Kind::Job | Kind::CronJob | Kind::AdvancedCronJob => {
                let parallelism = self.holder["parallelism"].int().unwrap_or(1);
                self.holder["completions"].int().map_or(parallelism, |completions| completions.min(parallelism))
            }
            _ => self.workload.value["spec"]["replicas"].int().unwrap_or(1),
        };
        usize::try_from(count).unwrap_or(0)
    }

    /// The ordinal of a StatefulSet's first Pod.
    pub fn first_ordinal(&self) -> usize {
        self.holder["ordinals"]["start"]
            .int()
            .and_then(|start| u32::try_from(start).ok())
            .map_or(0, |start| start as usize)
    }

    /// The ordinals of its first `count` Pods. An Advanced StatefulSet may reserve some.
    pub fn ordinals(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let range = |reserved: &Value| match reserved.str().split_once('-') {
            Some((from, to)) => {
                Some(from.trim().parse::<u32>().ok()? as usize..=to.trim().parse::<u32>().ok()? as usize)
            }
            None => reserved.int().and_then(|n| usize::try_from(n).ok()).map(|n| n..=n),
        };
        let reserved: Vec<_> = self.holder["reserveOrdinals"].items().iter().filter_map(range).collect();
        let free_from = move |mut ordinal: usize| {
            while let Some(range) = reserved.iter().find(|range| range.contains(&ordinal)) {
                ordinal = range.end() + 1;
            }
            ordinal
        };
        let first = free_from(self.first_ordinal());
        std::iter::successors(Some(first), move |ordinal| Some(free_from(ordinal + 1))).take(count)
    }
}
