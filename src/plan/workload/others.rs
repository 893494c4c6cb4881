//! Kinds that do not roll, or whose pace is not modelled.

use super::fleet::{Fleet, Member, pods};
use crate::kube::pod;
use crate::manifest::{Kind, Template};
use crate::plan::in_place::Ability;
use crate::plan::types::{Known, Method, Reason};
use crate::sidecarset;
use crate::value::{Value, object};

pub fn plan(fleet: &mut Fleet) {
    let is_changed = !fleet.change.is_same();
    let note = match fleet.new.kind {
        Kind::PodTemplate => "Nothing runs from a PodTemplate itself.",
        Kind::CronJob | Kind::AdvancedCronJob => {
            "The change takes effect at the next run; Jobs that exist stay as they are."
        }
        Kind::ReplicaSet | Kind::ReplicationController => {
            let mut members = fleet.members(|_| Ability::Nothing);
            scale(fleet, &mut members);
            fleet.rollout.hold(pods(members.iter().filter(|member| member.is_old())), Reason::NotUpdate);
            "Its controller never updates a running Pod; only new ones get the template."
        }
        Kind::Pod | Kind::Job | Kind::BroadcastJob if is_changed => {
            let ability = if fleet.new.kind == Kind::Pod { Ability::ApiServer } else { Ability::Nothing };
            let members = fleet.members(|_| ability);
            all_at_once(fleet, &members, Known::Members);
            fleet.rollout.must_replace = fleet.new.kind != Kind::Pod || members.iter().any(Member::is_recreated);
            if !fleet.rollout.must_replace {
                return;
            }
            fleet.rollout.method = Some(Method::Recreate);
            "The API server refuses this change, so the object must be deleted and created again."
        }
        Kind::Pod | Kind::Job | Kind::BroadcastJob => return,
        _ => {
            let ability = if is_united_in_place(&fleet.new) { Ability::Kruise } else { Ability::Nothing };
            let mut members = fleet.members(|_| ability);
            scale(fleet, &mut members);
            all_at_once(fleet, &members, Known::Total);
            "Its controller's pace is not modelled: one wave stands for the whole rollout."
        }
    };
    fleet.rollout.notes.extend(is_changed.then(|| note.into()));
}

fn all_at_once(fleet: &mut Fleet, members: &[Member], known: Known) {
    let created = members.iter().filter(|member| member.is_recreated()).count();
    fleet.rollout.wave(created, known, members.iter().filter_map(Member::update).collect());
}

/// Follows a change of `replicas` only, since these controllers may run more Pods than that on purpose.
fn scale(fleet: &mut Fleet, members: &mut Vec<Member>) {
    members.sort_by_key(|member| member.pod.deletion_order());
    let (deletion, before) = (fleet.deletion(), fleet.old.replicas());
    let excess = before.saturating_sub(fleet.replicas).min(members.len());
    let deleted = members.drain(..excess).map(|member| member.pod.update(&deletion)).collect();
    fleet.rollout.wave(fleet.replicas.saturating_sub(before), fleet.random_wave(excess), deleted);
}

/// A UnitedDeployment updates as the workloads that it stamps out do.
fn is_united_in_place(template: &Template) -> bool {
    let strategy = &template.holder["updateStrategy"];
    let policies = [&strategy["type"], &strategy["rollingUpdate"]["podUpdatePolicy"]];
    template.kind == Kind::UnitedDeployment && policies.iter().any(|policy| policy.str().starts_with("InPlace"))
}

/// The live and the new template, in a form in which only what the user changes differs.
pub fn comparable(old: &Template, new: &Template) -> (Value, Value) {
    if new.kind != Kind::Pod || !old.workload.is_from_cluster() {
        return (old.value.clone(), new.value.clone());
    }
    let applied =
        Value::from_json(pod::annotations(old.value)["kubectl.kubernetes.io/last-applied-configuration"].str());
    (applied.unwrap_or_else(|_| without_cluster_additions(old.value, new.value)), new.value.clone())
}

/// A running Pod less what admission and scheduling added, as far as `manifest` does not ask for it.
fn without_cluster_additions(live: &Value, manifest: &Value) -> Value {
    let only_keys_of = |live: &Value, wanted: &Value| {
        live.entries().iter().filter(|(key, _)| wanted.has(key)).cloned().collect::<Value>()
    };
    let is_token = |item: &Value| item.name().starts_with("kube-api-access-");
    let wanted = &manifest["spec"];
    let mut spec = only_keys_of(&live["spec"], wanted);
    spec.at("volumes").items_mut().retain(|volume| wanted["volumes"].named(volume.name()).is_some());
    spec.at("tolerations")
        .items_mut()
        .retain(|t| !t["key"].str().starts_with("node.kubernetes.io/") || wanted["tolerations"].items().contains(t));
    for list in pod::CONTAINER_LISTS {
        spec.at(list).items_mut().retain(|c| !sidecarset::is_injected(c) || wanted[list].named(c.name()).is_some());
        for container in spec.each_mut(list) {
            let asked = wanted[list].named(container.name()).unwrap_or(&Value::Null);
            container
                .at("volumeMounts")
                .items_mut()
                .retain(|mount| !is_token(mount) || asked["volumeMounts"].items().contains(mount));
            let requests = container.at("resources").at("requests");
            *requests = only_keys_of(requests, &asked["resources"]["requests"]);
        }
    }
    let marks = |map: &str| only_keys_of(&live["metadata"][map], &manifest["metadata"][map]);
    object! { "metadata" => object! { "labels" => marks("labels"), "annotations" => marks("annotations") }, "spec" => spec }
}
