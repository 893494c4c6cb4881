//! Kubernetes' DaemonSet and Kruise's Advanced DaemonSet. Both take nodes in random order.

use super::fleet::{Fleet, Member, pods};
use crate::kube::{IntOrPercent, Rounding, Selector};
use crate::manifest::Kind;
use crate::plan::in_place::{self, Ability};
use crate::plan::pod::Contents;
use crate::plan::types::{Known, Method, Reason};
use crate::value::Value;

pub fn is_in_place(settings: &Value) -> bool {
    settings["rollingUpdateType"].str_or(settings["type"].str()) == "InPlaceIfPossible"
}

pub fn plan(fleet: &mut Fleet) {
    let (strategy, is_advanced) = (&fleet.spec()["updateStrategy"], fleet.new.kind == Kind::AdvancedDaemonSet);
    let settings = &strategy["rollingUpdate"];
    let ability = if is_advanced && is_in_place(settings) { Ability::Kruise } else { Ability::Nothing };
    let stop = if strategy["type"].str() == "OnDelete" {
        Some(Reason::NotUpdate)
    } else {
        settings["paused"].is_true().then_some(Reason::Paused)
    };
    let surge = Fleet::amount(settings, "maxSurge", IntOrPercent::Count(0));
    let budget =
        Fleet::amount(settings, "maxUnavailable", IntOrPercent::Count(usize::from(surge.of(100, Rounding::Up) == 0)));
    if fleet.workload.is_uncounted {
        return describe_without_nodes(fleet, ability, stop, format!("maxUnavailable {budget}, maxSurge {surge}"));
    }
    let members = fleet.members(|pod| if pod.contents.has_in_place_gate { ability } else { Ability::Nothing });
    let (mut old, new): (Vec<&Member>, Vec<&Member>) = members.iter().partition(|member| member.is_old());
    if let Some(reason) = stop {
        return fleet.rollout.hold(pods(old), reason);
    }
    let (mut held, mut is_scope_known) = (Vec::new(), true);
    if is_advanced {
        let partition = Fleet::amount(settings, "partition", IntOrPercent::Count(0));
        let count =
            fleet.rollout.limit("partition", partition, partition.of(members.len(), Rounding::Down).min(members.len()));
        // Pods that the selector holds back fill the partition too.
        let allowed = old.len().saturating_sub(count);
        is_scope_known = hold_unselected(fleet, settings, &mut old);
        old.sort_by(|a, b| b.pod.node.cmp(&a.pod.node));
        held = old.split_off(allowed.min(old.len()));
    }
    let budget = fleet.rollout.limit("maxUnavailable", budget, budget.of(members.len(), Rounding::Up));
    let surge = fleet.rollout.limit("maxSurge", surge, surge.of(members.len(), Rounding::Up));

    old.sort_by_key(|member| member.pod.is_available());
    let broken: Vec<_> = pods(new).filter(|pod| !pod.is_available()).collect();
    let allowance = budget.max(surge).saturating_sub(broken.len());
    // Old Pods that are not available go at once. Without surge, Kubernetes counts them against that first wave.
    let free = old.iter().filter(|member| !member.pod.is_available()).count();
    let mut size = if is_advanced || surge > 0 { free + allowance } else { free.max(allowance) };
    let (mut rest, mut replaced) = (old.as_slice(), Vec::new());
    while (size > 0 && !rest.is_empty()) || !replaced.is_empty() {
        let started;
        (started, rest) = rest.split_at(size.min(rest.len()));
        // With surge, an old Pod that serves goes in the wave after its replacement's.
        let (waiting, mut gone): (Vec<&Member>, Vec<&Member>) =
            started.iter().partition(|member| surge > 0 && member.pod.is_available());
        gone.extend(std::mem::replace(&mut replaced, waiting));
        let known = match gone.iter().all(|member| !member.pod.is_available()) || gone.len() == old.len() {
            _ if !is_scope_known => Known::Total,
            true => Known::Members,
            false => Known::Size,
        };
        let created = started.iter().filter(|member| member.is_recreated()).count();
        fleet.rollout.wave(created, known, gone.iter().filter_map(|member| member.update()).collect());
        size = allowance;
    }
    fleet.rollout.stall(pods(rest.iter().copied()), broken);
    fleet.rollout.hold(pods(held), Reason::Partition);
}

/// Holds the Pods on nodes that the update selector misses, and says whether the nodes' labels were there to tell.
fn hold_unselected(fleet: &mut Fleet, settings: &Value, old: &mut Vec<&Member>) -> bool {
    let Some(selector) = Selector::of(&settings["selector"]) else { return true };
    let nodes = &fleet.scene.present.nodes;
    let missed =
        old.extract_if(.., |member| nodes.get(&member.pod.node).is_some_and(|labels| !selector.matches(labels)));
    fleet.rollout.hold(missed.map(|member| member.pod), Reason::Selector);
    let is_known = old.iter().all(|member| nodes.contains_key(&member.pod.node));
    if !is_known {
        let note = "Only Pods on nodes that the update selector matches change. Add Nodes to --from to see which.";
        fleet.rollout.notes.push(note.into());
    }
    is_known
}

fn describe_without_nodes(fleet: &mut Fleet, ability: Ability, stop: Option<Reason>, pace: String) {
    if fleet.change.is_same() {
        return;
    }
    let note = match stop {
        Some(Reason::Paused) => "It is paused, so no running Pod changes.".into(),
        Some(_) => "Its strategy is OnDelete, so no running Pod changes.".into(),
        None => {
            let pod = Contents::of(fleet.workload.old_sample.as_ref().unwrap_or(&Value::Null));
            let update = in_place::update(&fleet.change, ability, &pod, &fleet.scene.options().gates);
            fleet.rollout.method = Some(update.map_or(Method::Recreate, |how| how.method));
            format!(
                "One Pod changes on each node, in random order ({pace}). The number of nodes is not known; give a Pod dump to see waves."
            )
        }
    };
    fleet.rollout.notes.push(note);
}
