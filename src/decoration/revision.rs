//! What a decoration applies at one point in its history, and the name that Kuperator gives it.

use super::spec::{InjectPolicy, TargetPolicy};
use super::{GROUP, KIND};
use crate::diagnostic::{self, Findings};
use crate::kube::merge_patch::MetadataPatch;
use crate::kube::schema::{self, KubeVersion};
use crate::kube::{Dialect, defaults, names, pod};
use crate::manifest::Object;
use crate::value::json::{self, Layout};
use crate::value::{Text, Value, object};

const CONTENT: &str = "PodDecorationContent";

/// The lists whose items have a policy, its field, and its default.
const POLICIES: [(&str, &str, &str); 3] = [
    ("metadata", "patchPolicy", "Retain"),
    ("containers", "injectPolicy", "BeforePrimaryContainer"),
    ("primaryContainers", "targetPolicy", "All"),
];

pub struct Revision {
    pub name: Text,
    pub decoration: Text,
    /// Empty for a stored revision that names none.
    pub namespace: Text,
    pub weight: i64,
    /// As its author wrote it, with each item's policy filled in.
    pub template: Value,
    pub(super) metadata: Vec<MetadataPatch>,
    /// Each entry of `primaryContainers`.
    pub(super) primary_containers: Vec<(TargetPolicy, Value)>,
    /// Each entry of `containers`, as a plain container.
    pub(super) containers: Vec<(InjectPolicy, Value)>,
}

impl Revision {
    pub fn new(decoration: &str, namespace: &str, spec: &Value, collisions: i64) -> Revision {
        let mut template = spec["template"].clone();
        for (list, field, default) in POLICIES {
            for item in template.each_mut(list).iter_mut().filter(|item| item[field].is_zero()) {
                item.set(field, default);
            }
        }
        let weight = spec["weight"].int().unwrap_or(0);
        let name = name(decoration, &names::revision_hash(&data(&template, weight), collisions));
        let primary = |entry: &Value| (TargetPolicy::of(entry), entry.clone());
        let sidecar = |entry: &Value| {
            let mut container = entry.clone();
            container.remove("injectPolicy");
            (InjectPolicy::of(entry), container)
        };
        Revision {
            name,
            decoration: decoration.into(),
            namespace: namespace.into(),
            weight,
            metadata: MetadataPatch::all_in(&template["metadata"]),
            primary_containers: template["primaryContainers"].items().iter().map(primary).collect(),
            containers: template["containers"].items().iter().map(sidecar).collect(),
            template,
        }
    }

    fn owner(object: &Object) -> Option<&Value> {
        object.value["metadata"]["ownerReferences"].items().iter().find(|owner| owner["kind"].str() == KIND)
    }

    /// Whether a ControllerRevision is a decoration's.
    pub fn is_stored_in(object: &Object) -> bool {
        object.id.is("apps", "ControllerRevision") && Revision::owner(object).is_some()
    }

    pub fn from_stored(object: &Object, dialect: Dialect, findings: &mut Findings) -> Option<Revision> {
        let mut spec = object.value["data"]["spec"].clone();
        let is_from_kuperator = spec.at("template").remove("$patch").is_some();
        let mut found = Findings::new();
        let mut spec = schema::decode(&spec, CONTENT, KubeVersion::V1_22, dialect, &mut found);
        let is_readable = !diagnostic::has_errors(&found);
        findings.extend(found.into_iter().map(|finding| finding.within(&object.subject, &"data.spec".into())));
        if is_from_kuperator {
            spec = defaults::strip(&schema::encode(&spec, CONTENT, KubeVersion::Current), "spec");
        }
        let revision = Revision::new(Revision::owner(object)?.name(), &object.id.namespace, &spec, 0);
        is_readable.then(|| Revision { name: object.id.name.clone(), ..revision })
    }

    /// The ControllerRevision that [`from_stored`](Self::from_stored) reads back.
    pub fn to_stored(&self) -> Value {
        let owner =
            object! { "apiVersion" => format!("{GROUP}/v1alpha1"), "kind" => KIND, "name" => self.decoration.as_str() };
        object! {
            "apiVersion" => "apps/v1",
            "kind" => "ControllerRevision",
            "metadata" => object! { "name" => self.name.as_str(), "ownerReferences" => vec![owner] },
            "revision" => 1,
            "data" => object! { "spec" => object! { "weight" => self.weight, "template" => self.template.clone() } },
        }
    }
}

/// The text that the name is a hash of (`getPodDecorationPatch`). Only ports have defaults, which the CRD gives them.
fn data(template: &Value, weight: i64) -> String {
    let mut template = template.clone();
    for list in pod::CONTAINER_LISTS {
        let ports = template.each_mut(list).iter_mut().flat_map(|container| container.each_mut("ports"));
        for port in ports {
            defaults::fill(port, "ports", &[]);
        }
    }
    let mut spec = schema::encode(&object! { "template" => template, "weight" => weight }, CONTENT, KubeVersion::V1_22);
    spec.at("template").set("$patch", "replace");
    json::to_string(&object! { "spec" => spec.sorted() }, Layout::Go)
}

fn name(decoration: &str, hash: &str) -> Text {
    let prefix: String = decoration.chars().take(62 - hash.len()).collect();
    let joined = format!("{prefix}-{hash}");
    joined[joined.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(0)..].replace('.', "-").into()
}
