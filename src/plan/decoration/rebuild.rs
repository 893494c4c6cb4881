//! How a CollaSet carries out a change of decorations: it builds the Pod twice and compares.

use super::targets;
use crate::decoration;
use crate::manifest::Kind;
use crate::plan::in_place;
use crate::plan::pod::{Container, Pod};
use crate::plan::scene::Scene;
use crate::plan::template::{Comparison, Defaulting};
use crate::plan::types::How;
use crate::plan::workload::{self, collaset};
use crate::value::{Text, Value, object};

/// The spec of a Pod's CollaSet after the change, or null if that was not supplied.
pub fn collaset_spec<'a>(scene: &'a Scene, pod: &Pod) -> &'a Value {
    targets::collaset(scene, pod)
        .and_then(|workload| workload.new.as_ref())
        .map_or(&Value::Null, |new| &new.value["spec"])
}

/// `wanted` is each decoration that the Pod is to have, with its revision.
pub fn how(scene: &Scene, pod: &Pod, wanted: &[(Text, Text)]) -> How {
    let workload = targets::collaset(scene, pod);
    let live = workload.and_then(|workload| scene.template(workload.old.as_ref()?));
    let base = live.map_or_else(
        || outline(scene, pod),
        |live| workload::pod_template(scene, &live, pod).unwrap_or(live.value.clone()),
    );
    let (old, new) = (build(scene, pod, &base, &pod.contents.decorations), build(scene, pod, &base, wanted));
    // The samples also show what SidecarSets add.
    let [old_sample, new_sample] = workload.map_or([None; 2], |w| [w.old_sample.as_ref(), w.new_sample.as_ref()]);
    let recreate = scene.recreate(old_sample.or(old.as_ref()), new_sample.or(new.as_ref()), decoration::GROUP);
    let Some((old, new)) = old.zip(new) else { return How { method_assumed: true, ..recreate } };

    let gates = &scene.options().gates;
    let change = Comparison::of(&old, &new, Defaulting::of(Kind::CollaSet, gates));
    match in_place::update(&change, collaset::ability(collaset_spec(scene, pod)), &pod.contents, gates) {
        Ok(_) if collaset::ability(collaset_spec(scene, pod)) == in_place::Ability::Nothing => recreate,
        Ok(in_place) => in_place,
        Err(fields) => How { fields, ..recreate },
    }
}

/// A stand-in for the template of a CollaSet that was not supplied: the containers that no decoration added.
fn outline(scene: &Scene, pod: &Pod) -> Value {
    let bare = object! { "spec" => object! {} };
    let added = build(scene, pod, &bare, &pod.contents.decorations).unwrap_or(bare);
    let own =
        pod.contents.containers.iter().filter(|container| added["spec"]["containers"].named(&container.name).is_none());
    let container = |c: &Container| object! { "name" => c.name.as_str(), "image" => c.image.as_str() };
    object! { "spec" => object! { "containers" => own.map(container).collect::<Value>() } }
}

/// Nothing if a revision is not known, or does not apply.
fn build(scene: &Scene, pod: &Pod, base: &Value, decorations: &[(Text, Text)]) -> Option<Value> {
    let (old, new) = (scene.webhooks.old.policies, scene.webhooks.new.policies);
    let find = |(name, revision): &(Text, Text)| {
        let decoration = new.decoration(&pod.name.namespace, name).or(old.decoration(&pod.name.namespace, name))?;
        Some((decoration, decoration.revision(revision, &new.decoration_history)?))
    };
    let mut revisions = decorations.iter().map(find).collect::<Option<Vec<_>>>()?;
    revisions.sort_by_key(|(decoration, revision)| decoration.order_key(revision));
    let mut built = base.clone();
    for (_, revision) in revisions {
        decoration::apply(&mut built, base, revision, scene.options().dialect, &mut Vec::new()).ok()?;
    }
    Some(built)
}
