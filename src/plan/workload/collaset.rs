//! Kuperator's CollaSet. It has no budget: all the Pods that may change start together.

use super::fleet::{Fleet, Member, pods};
use crate::kube::IntOrPercent;
use crate::plan::in_place::Ability;
use crate::plan::types::{Known, Reason};
use crate::value::Value;

fn policy(spec: &Value) -> &str {
    spec["updateStrategy"]["podUpgradePolicy"].str_or("InPlaceIfPossible")
}

pub fn ability(spec: &Value) -> Ability {
    if policy(spec).starts_with("InPlace") { Ability::Kuperator } else { Ability::Nothing }
}

/// Whether a replacement serves before the old Pod goes.
pub fn starts_first(spec: &Value) -> bool {
    policy(spec) == "Replace"
}

fn partition(spec: &Value) -> usize {
    let partition = spec["updateStrategy"]["rollingUpdate"]["byPartition"]["partition"].int();
    partition.and_then(|count| usize::try_from(count).ok()).unwrap_or(0)
}

/// A partition of all the replicas stops decoration changes too.
pub fn is_frozen(spec: &Value) -> bool {
    partition(spec) > 0 && spec["replicas"].int().unwrap_or(1) <= partition(spec) as i64
}

pub fn plan(fleet: &mut Fleet) {
    let spec = fleet.spec();
    let mut members = fleet.members(|_| ability(spec));
    members.sort_by_key(|member| (member.pod.ready_since.is_some(), member.pod.seniority()));
    let deletion = fleet.deletion();
    let mut updates: Vec<_> =
        members.drain(..members.len().saturating_sub(fleet.replicas)).map(|m| m.pod.update(&deletion)).collect();
    let is_shrinking = !updates.is_empty();

    let mut old: Vec<&Member> = members.iter().filter(|member| member.is_old()).collect();
    let is_by_label = spec["updateStrategy"]["rollingUpdate"].has("byLabel");
    if is_by_label {
        let excluded = old.extract_if(.., |member| !member.pod.labels.has("collaset.kusionstack.io/update-included"));
        fleet.rollout.hold(excluded.map(|member| member.pod), Reason::Selector);
    } else {
        let count =
            fleet.rollout.limit("partition", IntOrPercent::Count(partition(spec)), partition(spec).min(fleet.replicas));
        fleet.rollout.hold(pods(old.split_off(old.len().saturating_sub(count))), Reason::Partition);
    }
    let is_guess = is_shrinking
        || (!is_by_label && !fleet.rollout.held.is_empty() && members.iter().any(|member| member.pod.is_assumed));
    let created = fleet.replicas - members.len() + old.iter().filter(|member| member.is_recreated()).count();
    updates.extend(old.iter().filter_map(|member| member.update()));
    fleet.rollout.wave(created, if is_guess { Known::Size } else { Known::Members }, updates);
    if starts_first(spec) {
        fleet.rollout.start_first();
    }
}
