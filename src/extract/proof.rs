//! Holds what an environment would deploy after a change against what it deploys now.

use std::collections::{HashMap, HashSet, VecDeque};

use tiny_sort::stable;

use super::survey::{drop_token_mount, remove_named};
use super::{Deployed, Environment, Origin, annotations};
use crate::diagnostic::some_of;
use crate::kube::pod::CONTAINER_LISTS;
use crate::kube::pod::DEFAULT_CONTAINER;
use crate::kustomize::ORIGIN_ANNOTATION;
use crate::manifest::{CustomKind, Id, Kind, Object};
use crate::policy::Bookkeeping;
use crate::sidecarset::IS_INJECTED;
use crate::value::{Path, Value, differences};

/// How an object would differ.
pub struct Change {
    pub origin: Option<Origin>,
    /// Follows "would" in a sentence.
    pub what: String,
    pub path: Path,
    /// Whether its Pods would run as they do now, and only be restarted.
    pub is_harmless: bool,
}

/// `after` are the objects that take the place of the environment's. `new_label` is one that templates may gain.
pub fn changes(before: &Environment, after: &[Object], new_label: Option<&str>, kinds: &[CustomKind]) -> Vec<Change> {
    let mut by_id: HashMap<&Id, VecDeque<&Object>> = HashMap::new();
    for object in after {
        by_id.entry(&object.id).or_default().push_back(object);
    }
    let mut changes = Vec::new();
    let loss = |origin: &Option<Origin>, what, path| Change { origin: origin.clone(), what, path, is_harmless: false };
    for Deployed { object, origin } in &before.objects {
        let Some(twin) = by_id.get_mut(&object.id).and_then(VecDeque::pop_front) else {
            changes.push(loss(origin, format!("lack {}", object.id), Path::default()));
            continue;
        };
        let [now, then] = [object, twin].map(|it| essence(it, new_label, kinds));
        let lost = differences(&now, &then);
        if let Some(first) = lost.first() {
            let paths = Vec::from_iter(lost.iter().map(|difference| describe(&difference.path, &now, &then)));
            changes.push(loss(origin, format!("change {}: {}", object.id, some_of(&paths, 4)), first.path.clone()));
        } else if let Some(path) = restart_cause(object, twin, kinds) {
            let what = format!("restart {} for {path}", object.id);
            changes.push(Change { origin: origin.clone(), what, path, is_harmless: true });
        }
    }
    for object in after.iter().filter(|object| by_id.remove(&object.id).is_some_and(|left| !left.is_empty())) {
        changes.push(loss(&None, format!("gain {}", object.id), Path::default()));
    }
    changes
}

/// Any difference in a template restarts its Pods. A Pod's own labels and annotations can change as it runs.
fn restart_cause(now: &Object, then: &Object, kinds: &[CustomKind]) -> Option<Path> {
    now.templates(kinds).into_iter().find_map(|template| {
        let mut found = differences(template.value, template.path.read(&then.value));
        found.retain(|it| template.kind != Kind::Pod || it.path.prefix(1) != "metadata".into());
        found.into_iter().next().map(|difference| difference.path)
    })
}

/// The object without the notes of podgraft and Kruise, and with its volumes in one order.
fn essence(object: &Object, new_label: Option<&str>, kinds: &[CustomKind]) -> Value {
    let mut value = object.value.clone();
    annotations::remove_from(&mut value, "annotations", |key| {
        annotations::is_podgrafts(key) || key == ORIGIN_ANNOTATION
    });
    for template in object.templates(kinds) {
        let mut pod = template.path.read(&value).clone();
        let is_note =
            |key: &str| Bookkeeping::of_key(key).is_some() || key == DEFAULT_CONTAINER || Some(key) == new_label;
        annotations::remove_from(&mut pod, "annotations", is_note);
        annotations::remove_from(&mut pod, "labels", is_note);
        let spec = pod.at("spec");
        stable::sort_by(spec.each_mut("volumes"), |a, b| a.name().cmp(b.name()));
        for list in CONTAINER_LISTS {
            for container in spec.each_mut(list) {
                remove_named(container, "env", |name| name == IS_INJECTED);
                if template.kind == Kind::Pod {
                    drop_token_mount(container);
                }
            }
        }
        template.path.write(&mut value, pod);
    }
    value
}

fn describe(path: &Path, now: &Value, then: &Value) -> String {
    let [now, then] = [now, then].map(|object| path.read(object));
    let [old, new] = [now, then].map(|list| Vec::from_iter(list.items().iter().map(Value::name)));
    if old != new && HashSet::<&&str>::from_iter(&old) == HashSet::from_iter(&new) {
        format!("{path} would go from {} to {}", old.join(", "), new.join(", "))
    } else if now.is_null() {
        format!("{path} would be added")
    } else if then.is_null() {
        format!("{path} would be lost")
    } else {
        // The values may come from a Secret, so they are not shown.
        format!("{path} would differ")
    }
}
