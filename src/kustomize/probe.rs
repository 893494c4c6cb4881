//! What injection adds to a build's workloads, cut down to the texts that kustomize might rewrite.
//!
//! Such a probe is handed back to kustomize, and the same fields are read from what it builds. Workloads with equal
//! probes share one patch, since kustomize tries each patch on every object.

use std::collections::{BTreeSet, HashMap, HashSet};

use crate::cluster::namespaced::generated_stem;
use crate::diagnostic::Findings;
use crate::inject::{self, Engine, OVERRIDE_ANNOTATION};
use crate::kube::pod;
use crate::manifest::{Id, Object};
use crate::options::{Options, Purpose};
use crate::ordering::Ordering;
use crate::parallel;
use crate::policy::{Bookkeeping, CountPartitions, FieldPart, Mention, Policies, Renames};
use crate::record::Record;
use crate::value::{Path, Step, Text, Value, object};

/// For each workload, the texts that injection adds and that pass the test.
pub fn additions(
    workloads: &[&Object],
    policies: &Policies,
    options: &Options,
    is_wanted: &(dyn Fn(&str) -> bool + Sync),
) -> Vec<BTreeSet<Mention>> {
    // A Pod may draw another revision than its template, or be selected by a label that only Pods have.
    let mut of_any_revision = BTreeSet::new();
    for content in policies.contents() {
        let mut spec = content.clone();
        let primary = spec.remove("primaryContainers").unwrap_or_default();
        let metadata = spec.remove("metadata").unwrap_or_default();
        let pod_fields = ["containers", "initContainers", "volumes", "imagePullSecrets"];
        spec.entries_mut().retain(|(key, _)| pod_fields.contains(&key.as_str()));
        of_any_revision.extend(Mention::all(&object! { "spec" => spec }, is_wanted));
        of_any_revision.extend(Mention::all(&object! { "spec" => object! { "containers" => primary } }, is_wanted));
        for patch in metadata.items() {
            let annotations = object! { "annotations" => patch["annotations"].clone() };
            of_any_revision.extend(Mention::all(&object! { "metadata" => annotations }, is_wanted));
        }
    }
    // Names are followed before ordering moves any container.
    let options = Options { verifies: false, ordering: Ordering::default(), ..options.with_purpose(Purpose::Inspect) };
    let engine = Engine::new(policies, &options, &CountPartitions::default());
    let of_workload = |workload: &&Object| {
        let mut mentions = of_any_revision.clone();
        if let Some(injected) = inject::workload(&engine, workload, &mut Findings::new()) {
            let result = injected.value();
            for (path, _) in &injected.reports {
                mentions.extend(added(path.read(&injected.uninjected.value), path.read(&result), is_wanted));
            }
        }
        mentions.retain(may_refer);
        mentions
    };
    parallel::map(workloads, of_workload)
}

fn added(before: &Value, after: &Value, is_wanted: &dyn Fn(&str) -> bool) -> BTreeSet<Mention> {
    &Mention::all(after, is_wanted) - &Mention::all(before, is_wanted)
}

/// The name of a container, volume, variable or port is its own, and refers to no object.
fn may_refer(mention: &Mention) -> bool {
    match mention.field.as_slice() {
        [.., FieldPart::Key(list), FieldPart::AnyItem, FieldPart::Key(key)] if key == "name" => {
            list == "imagePullSecrets"
        }
        [.., FieldPart::Key(key)] => Bookkeeping::of_key(key).is_none(),
        _ => true,
    }
}

pub fn is_image(mention: &Mention) -> bool {
    matches!(mention.field.as_slice(), [_, _, FieldPart::AnyItem, FieldPart::Key(key)] if key == "image")
}

/// A Pod that holds only these texts.
pub fn pod_of(mentions: &BTreeSet<Mention>) -> Value {
    let mut probe = object! { "spec" => object! {} };
    for Mention { field, text } in mentions {
        let mut place = &mut probe;
        for part in field {
            place = match part {
                FieldPart::Key(key) => place.at(key),
                FieldPart::AnyItem => {
                    let items = place.items_mut();
                    items.push(Value::Null);
                    let last = items.len() - 1;
                    &mut items.make_mut()[last]
                }
            };
        }
        *place = Value::Str(text.clone());
    }
    probe
}

/// The operations of a JSON patch that put `probe` into the template at `path` of `workload`. The containers that are
/// there stay, since one of kustomize's `vars` may read them.
pub fn operations(probe: &Value, path: &Path, workload: &Value) -> Vec<Value> {
    let add = |path: &Path, suffix: &str, value: &Value| {
        object! { "op" => "add", "path" => pointer(path) + suffix, "value" => value.clone() }
    };
    let mut operations = Vec::new();
    for (key, child) in probe.entries() {
        let path = path.clone().key(key);
        match (child, path.read(workload)) {
            (Value::Map(_), Value::Map(_)) => operations.extend(self::operations(child, &path, workload)),
            (Value::List(items), Value::List(_)) if key == "containers" => {
                operations.extend(items.iter().map(|item| add(&path, "/-", item)));
            }
            _ => operations.push(add(&path, "", child)),
        }
    }
    operations
}

fn pointer(path: &Path) -> String {
    let part = |step: &Step| match step {
        Step::Key(key) | Step::Named(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => format!("/{index}"),
    };
    path.0.iter().map(part).collect()
}

/// Each of the probe's texts that is another in the template that was built from it.
pub fn changes(probe: &Value, built: &Value) -> HashMap<Mention, Text> {
    let mut built = built.clone();
    let own = pod::containers(&built).len().saturating_sub(pod::containers(probe).len());
    built.at("spec").at("containers").items_mut().drain(..own);
    let changed = |(path, mention): (Path, Mention)| {
        let text = path.read(&built).as_str().filter(|text| *text != mention.text)?;
        Some((mention, text.into()))
    };
    Mention::find(probe, &|_| true).into_iter().filter_map(changed).collect()
}

/// For what was rendered from a build that is not at hand: the renames that its injected workloads show.
pub fn renames_shown(
    workloads: &[Object],
    objects: impl Iterator<Item = Object>,
    policies: &Policies,
    options: &Options,
) -> HashMap<Id, Renames> {
    let rendered: Vec<&Object> = workloads.iter().filter(|workload| Record::is_on(&workload.value)).collect();
    if rendered.is_empty() {
        return HashMap::new();
    }
    let names: HashSet<Text> = objects.map(|object| object.id.name).collect();
    let options = Options { verifies: false, ordering: Ordering::default(), ..options.with_purpose(Purpose::Inspect) };
    let engine = Engine::new(policies, &options, &CountPartitions::default());
    let is_renamed = |old: &Mention, new: &Mention| {
        let is_final_name = names.contains(&*new.text) || generated_stem(&new.text).is_some();
        // Native ordering moves a container to the other list.
        let is_same_field = old.field.get(2..) == new.field.get(2..) && may_refer(old);
        is_same_field && new.text.contains(&*old.text) && is_final_name && !names.contains(&*old.text)
    };
    let of_workload = |workload: &Object| {
        let injected = inject::workload(&engine, workload, &mut Findings::new())?;
        injected.uninjected.undone.as_ref()?;
        let result = injected.value();
        let mut renames = Renames::default();
        for (path, _) in &injected.reports {
            let (wanted, written) = (path.read(&result), path.read(&workload.value));
            let unexpected = added(wanted, written, &|_| true);
            for old in added(written, wanted, &|text| !text.is_empty()) {
                let candidates = unexpected.iter().filter(|new| is_renamed(&old, new));
                if let Some(new) = candidates.min_by_key(|new| new.text.len()) {
                    renames.names.insert(old, new.text.clone());
                }
            }
            // An image that an override sets has to be there as it is set.
            let overrides =
                [&workload.value, written].map(|holder| pod::annotations(holder)[OVERRIDE_ANNOTATION].str());
            for container in pod::all_containers(wanted).filter(|_| options.follows_overlay_images) {
                let image = container["image"].str();
                let twin = pod::all_containers(written).find(|other| other.name() == container.name());
                if let Some(twin) = twin.filter(|_| !overrides.iter().any(|text| text.contains(image))) {
                    renames.images.insert(image.into(), Some(twin["image"].str().into()));
                }
            }
        }
        renames.images.retain(|old, new| new.as_ref() != Some(old));
        (!renames.names.is_empty() || !renames.images.is_empty()).then(|| (workload.id.clone(), renames))
    };
    parallel::map(rendered, of_workload).into_iter().flatten().collect()
}
