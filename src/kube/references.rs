//! The ConfigMaps, Secrets and claims that a Pod's spec names.

use std::fmt;

use crate::value::{At, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ReferenceKind {
    ConfigMap,
    Secret,
    PersistentVolumeClaim,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Reference<'a> {
    pub kind: ReferenceKind,
    pub name: &'a str,
    /// Whether the Pod starts without it.
    pub is_optional: bool,
    /// The mapping that holds the name.
    selector: &'a Value,
}

impl<'a> Reference<'a> {
    /// The keys that it asks for by name.
    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        self.selector["items"].items().iter().chain([self.selector]).filter_map(|item| item["key"].as_str())
    }
}

impl ReferenceKind {
    /// `None` unless the object is a ConfigMap or a Secret.
    pub fn of_config(object: &Value) -> Option<ReferenceKind> {
        match (object["apiVersion"].str(), object["kind"].str()) {
            ("v1", "ConfigMap") => Some(ReferenceKind::ConfigMap),
            ("v1", "Secret") => Some(ReferenceKind::Secret),
            _ => None,
        }
    }
}

impl fmt::Display for ReferenceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

/// Calls `visit` with each reference and the place of its name. A policy's spec has the same lists as a Pod's.
pub fn walk<'a>(spec: &'a Value, at: At, visit: &mut dyn FnMut(Reference<'a>, At)) {
    use ReferenceKind::{ConfigMap, PersistentVolumeClaim, Secret};

    let mut look = |holder: &'a Value, at: At, field: &str, key: &str, kind: ReferenceKind| {
        if let Some(name) = holder[field][key].as_str().filter(|name| !name.is_empty()) {
            let selector = &holder[field];
            visit(
                Reference { kind, name, is_optional: selector["optional"].is_true(), selector },
                at.key(field).key(key),
            );
        }
    };
    for list in ["initContainers", "containers", "primaryContainers"] {
        each(spec, at, list, |container, at| {
            each(container, at, "env", |variable, at| {
                if let Some(source) = variable.get("valueFrom") {
                    look(source, at.key("valueFrom"), "configMapKeyRef", "name", ConfigMap);
                    look(source, at.key("valueFrom"), "secretKeyRef", "name", Secret);
                }
            });
            each(container, at, "envFrom", |source, at| {
                look(source, at, "configMapRef", "name", ConfigMap);
                look(source, at, "secretRef", "name", Secret);
            });
        });
    }
    each(spec, at, "volumes", |volume, at| {
        look(volume, at, "configMap", "name", ConfigMap);
        look(volume, at, "secret", "secretName", Secret);
        look(volume, at, "persistentVolumeClaim", "claimName", PersistentVolumeClaim);
        each(&volume["projected"], at.key("projected"), "sources", |source, at| {
            look(source, at, "configMap", "name", ConfigMap);
            look(source, at, "secret", "name", Secret);
        });
    });
    // The kubelet still tries to pull without a secret that is missing.
    each(spec, at, "imagePullSecrets", |secret, at| {
        visit(Reference { kind: Secret, name: secret.name(), is_optional: true, selector: secret }, at.key("name"));
    });
}

pub fn all(spec: &Value) -> Vec<Reference<'_>> {
    let mut found = Vec::new();
    walk(spec, At::Root, &mut |reference, _| found.push(reference));
    found
}

fn each<'a>(parent: &'a Value, at: At, list: &str, mut visit: impl FnMut(&'a Value, At)) {
    for (index, item) in parent[list].items().iter().enumerate() {
        visit(item, at.key(list).index(index));
    }
}
