//! The Pod templates of a workload, and what the fields around each say about its Pods.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use tiny_sort::stable;

use super::kinds::{Lifetime, SelectorForm};
use super::operators::{Count, Site};
use super::{CustomKind, Kind, Object};
use crate::kube::labels::{self, ControllerLabel, LabelValue};
use crate::kube::{Selector, pod};
use crate::value::{At, Path, Text, Value};

/// A Pod template in a workload. A Pod is its own template.
pub struct Template<'a> {
    pub kind: Kind,
    pub path: Path,
    pub value: &'a Value,
    /// The mapping that holds the template, with its selector and claims.
    pub holder: &'a Value,
    pub workload: &'a Object,
    /// Tells it from the other templates of an operator's kind, as `head` or `worker`. Otherwise empty.
    pub role: Text,
    site: Site,
}

pub const OPT_OUT: &str = "podgraft.dev/inject";

/// Whether a workload, template or Pod is marked `podgraft.dev/inject: "false"`, by a label or an annotation.
pub fn opts_out(object: &Value) -> bool {
    let says_no = |mark: &Value| mark.str() == "false" || matches!(mark, Value::Bool(false));
    let metadata = &object["metadata"];
    says_no(&metadata["annotations"][OPT_OUT]) || says_no(&metadata["labels"][OPT_OUT])
}

/// Copies podgraft's own labels and annotations, such as the opt-out, from one `metadata` to another.
pub fn copy_podgraft_marks(from: &Value, to: &mut Value) {
    for map in ["labels", "annotations"] {
        for (key, mark) in from[map].entries().iter().filter(|(key, _)| key.starts_with("podgraft.dev/")) {
            to.at(map).set(key, mark.clone());
        }
    }
}

impl Object {
    pub fn templates(&self, declared: &[CustomKind]) -> Vec<Template<'_>> {
        match Kind::built_in(&self.id) {
            Some(kind) => self.built_in_templates(kind),
            None => CustomKind::of(&self.id, declared).map_or_else(Vec::new, |custom| self.custom_templates(custom)),
        }
    }

    fn built_in_templates(&self, kind: Kind) -> Vec<Template<'_>> {
        let count = match kind.info().lifetime {
            Lifetime::Replicated | Lifetime::Inert => Count::Replicas,
            Lifetime::PerNode | Lifetime::OncePerNode => Count::One,
            Lifetime::OneOff | Lifetime::Scheduled => Count::Job,
        };
        let mut templates = Vec::new();
        for &(keys, controller) in kind.info().templates {
            let site = Site { role: "", controller, runs_to_completion: false, count };
            templates.extend(self.template_at(kind, Path::dotted(keys), site));
        }
        templates
    }

    fn custom_templates(&self, custom: &CustomKind) -> Vec<Template<'_>> {
        let mut templates: Vec<Template> = Vec::new();
        let mut seen = HashSet::new();
        for (pattern, site) in &custom.templates {
            for found in pattern.find(&self.value) {
                if !found.value.is_map() || !seen.insert(found.path.clone()) {
                    continue;
                }
                let role = match (site.role, found.captures.is_empty()) {
                    ("", true) if !templates.is_empty() => templates.len().to_string().into(),
                    ("", _) => found.captures.join("-").to_lowercase().into(),
                    (role, _) => role.into(),
                };
                if let Some(template) = self.template_at(Kind::Custom, found.path, *site) {
                    templates.push(Template { role, ..template });
                }
            }
        }
        templates
    }

    fn template_at(&self, kind: Kind, path: Path, site: Site) -> Option<Template<'_>> {
        let value = path.read(&self.value);
        let holder = ancestor(&path, 1).read(&self.value);
        value.is_map().then(|| Template { kind, path, value, holder, workload: self, role: Text::default(), site })
    }

    /// Whatever looks like a Pod template in an object of an unknown kind.
    pub fn apparent_templates(&self) -> Vec<(Path, &Value)> {
        let mut found = Vec::new();
        search(&self.value["spec"], At::Root.key("spec"), &mut found);
        found
    }
}

fn search<'a>(value: &'a Value, at: At, found: &mut Vec<(Path, &'a Value)>) {
    if pod::containers(value).iter().any(|container| container.has("image")) {
        found.push((at.into(), value));
        return;
    }
    for (key, child) in value.entries().iter().filter(|(key, _)| key != "status") {
        search(child, at.key(key), found);
    }
    for (index, item) in value.items().iter().enumerate() {
        search(item, at.index(index), found);
    }
}

fn ancestor(path: &Path, generations: usize) -> Path {
    path.prefix(path.0.len().saturating_sub(generations))
}

/// A number of Pods, which defaults to 1.
fn count(value: &Value) -> usize {
    value.int().map_or(1, |count| usize::try_from(count).unwrap_or(0))
}

impl<'a> Template<'a> {
    /// The kind that creates the Pods: for a workload that stamps out others, theirs.
    pub fn controller(&self) -> Kind {
        self.site.controller
    }

    pub fn is_opted_out(&self) -> bool {
        opts_out(self.value) || opts_out(&self.workload.value)
    }

    /// Whether its Pods are done once their containers exit. Some operators set the restart policy themselves.
    pub fn runs_to_completion(&self) -> bool {
        self.site.runs_to_completion || pod::runs_to_completion(self.value)
    }

    /// The labels that its controller gives every Pod.
    pub fn controller_labels(&self) -> Vec<ControllerLabel> {
        let mut added = self.controller().info().pod_labels.to_vec();
        if self.controller() == Kind::Job {
            if self.holder["manualSelector"].is_true() {
                added.clear();
            }
            if self.holder["completionMode"].str() == "Indexed" {
                added.push((labels::COMPLETION_INDEX, LabelValue::Assigned));
            }
        }
        added
    }

    /// The volumes that the controller adds to each Pod.
    pub fn claims(&self) -> Vec<&'a str> {
        // A GameServerSet keeps them inside its template.
        let is_inline = self.kind == Kind::Custom && self.value.has("volumeClaimTemplates");
        let holder = if is_inline { self.value } else { self.holder };
        holder["volumeClaimTemplates"].items().iter().map(|claim| claim["metadata"].name()).collect()
    }

    /// The workload's own selector.
    pub fn selector(&self) -> Option<Selector> {
        match self.kind.info().selector {
            SelectorForm::None => None,
            SelectorForm::Labels => {
                self.holder.has("selector").then(|| Selector::from_labels(&self.holder["selector"]))
            }
            SelectorForm::BesideTemplate => Selector::of(&self.holder["selector"]),
            SelectorForm::TopLevel => Selector::of(&self.workload.value["spec"]["selector"]),
        }
    }

    /// How many Pods run at once. For a kind that runs per node, on one node.
    pub fn replicas(&self) -> usize {
        let replicas = || count(&self.workload.value["spec"]["replicas"]);
        match self.site.count {
            _ if self.kind.info().lifetime == Lifetime::Inert => 0,
            Count::One => 1,
            Count::Replicas => replicas(),
            Count::ReplicasBeside => count(&self.holder["replicas"]).saturating_mul(count(&self.holder["numOfHosts"])),
            Count::RayWorkers => self.ray_replicas().saturating_mul(count(&self.holder["numOfHosts"])),
            Count::Job => self.parallelism(),
            Count::ReplicatedJob => {
                let replicated_job = ancestor(&self.path, 3).read(&self.workload.value);
                count(&replicated_job["replicas"]).saturating_mul(self.parallelism())
            }
            Count::Workers => {
                let leaders = usize::from(self.holder.has("leaderTemplate"));
                replicas().saturating_mul(count(&self.holder["size"]).saturating_sub(leaders))
            }
        }
    }

    /// Whether `spec.replicas` alone says how many Pods its workload has, so that an autoscaler can set that.
    pub fn is_scalable(&self) -> bool {
        self.site.count == Count::Replicas
            && self.kind.info().lifetime == Lifetime::Replicated
            && self.kind != Kind::UnitedDeployment
    }

    /// KubeRay holds a worker group's replicas between its bounds (`GetWorkerGroupDesiredReplicas`).
    fn ray_replicas(&self) -> usize {
        let bound = |field: &str| self.holder[field].int().map(|_| count(&self.holder[field]));
        if self.holder["suspend"].is_true() {
            return 0;
        }
        let least = bound("minReplicas").unwrap_or(0);
        let wanted = if self.holder.has("replicas") { count(&self.holder["replicas"]) } else { least };
        if wanted < least { least } else { wanted.min(bound("maxReplicas").unwrap_or(usize::MAX)) }
    }

    /// A Job never runs more Pods than it needs completions.
    fn parallelism(&self) -> usize {
        let parallelism = count(&self.holder["parallelism"]);
        if self.holder.has("completions") { parallelism.min(count(&self.holder["completions"])) } else { parallelism }
    }

    /// The ordinal of a StatefulSet's first Pod.
    pub fn first_ordinal(&self) -> usize {
        self.holder["ordinals"]["start"].decode::<u32>().map_or(0, |start| start as usize)
    }

    /// The ordinals of its first `count` Pods. An Advanced StatefulSet may reserve some.
    pub fn ordinals(&self, count: usize) -> impl Iterator<Item = usize> + use<> {
        let mut reserved: Vec<_> = self.holder["reserveOrdinals"].items().iter().filter_map(ordinal_range).collect();
        stable::sort_by_key(&mut reserved, |range| *range.start());
        let mut free = Vec::new();
        let mut next = self.first_ordinal();
        for range in reserved.iter().filter(|range| !range.is_empty()) {
            free.push(next..*range.start());
            next = next.max(range.end() + 1);
        }
        free.into_iter().flatten().chain(next..).take(count)
    }
}

/// One ordinal, or a range such as `3-5`.
fn ordinal_range(reserved: &Value) -> Option<RangeInclusive<usize>> {
    let (first, last): (u32, u32) = match reserved.str().split_once('-') {
        Some((first, last)) => (first.trim().parse().ok()?, last.trim().parse().ok()?),
        None => reserved.decode().map(|ordinal| (ordinal, ordinal)).ok()?,
    };
    Some(first as usize..=last as usize)
}
