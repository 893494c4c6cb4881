//! Kubernetes' StatefulSet and Kruise's Advanced StatefulSet.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::fleet::{Fleet, Member, pods};
use crate::kube::{Gate, IntOrPercent, Rounding};
use crate::manifest::Kind;
use crate::plan::in_place::Ability;
use crate::plan::pod::Pod;
use crate::plan::types::{Known, Reason};
use crate::sidecarset::strategy::Priority;
use crate::value::Value;

fn ordinal(pod: &Pod) -> Option<usize> {
    pod.name.name.rsplit_once('-')?.1.parse().ok()
}

pub fn plan(fleet: &mut Fleet) {
    let (strategy, is_advanced) = (&fleet.spec()["updateStrategy"], fleet.new.kind == Kind::AdvancedStatefulSet);
    let (settings, is_ordered) = (&strategy["rollingUpdate"], fleet.spec()["podManagementPolicy"].str() != "Parallel");
    let ability = if is_advanced && settings["podUpdatePolicy"].str().starts_with("InPlace") {
        Ability::Kruise
    } else {
        Ability::Nothing
    };
    let mut members = fleet.members(|_| ability);
    members.sort_by_key(|member| Reverse(ordinal(member.pod)));

    let wanted: HashSet<usize> = fleet.new.ordinals(fleet.replicas).collect();
    let (members, condemned): (Vec<Member>, Vec<Member>) =
        members.into_iter().partition(|m| ordinal(m.pod).is_some_and(|n| wanted.contains(&n)));
    let unready: Vec<&Pod> = pods(&members).filter(|pod| !pod.is_available()).collect();
    let is_halted = is_ordered && !unready.is_empty();
    if !is_halted {
        scale(fleet, wanted.len().saturating_sub(members.len()), &condemned, is_ordered);
    }

    let mut old: Vec<&Member> = members.iter().filter(|member| member.is_old()).collect();
    if strategy["type"].str() == "OnDelete" || settings["paused"].is_true() {
        return fleet
            .rollout
            .hold(pods(old), if settings["paused"].is_true() { Reason::Paused } else { Reason::NotUpdate });
    }
    let held = apply_partition(fleet, settings, &mut old);
    let budget = (is_advanced || fleet.scene.options().gates.is_on(Gate::MaxUnavailableStatefulSet)).then(|| {
        let amount = Fleet::amount(settings, "maxUnavailable", IntOrPercent::Count(1));
        fleet.rollout.limit("maxUnavailable", amount, amount.of(fleet.replicas, Rounding::Down).max(1))
    });

    // A plain StatefulSet waits only for the updated Pods above the next one.
    let broken_above =
        members.iter().find(|member| !member.is_old() && !member.pod.is_available()).map(|member| ordinal(member.pod));
    let (mut rest, mut unavailable) = (old.as_slice(), unready.len());
    loop {
        let mut down = unavailable;
        let size = match budget {
            _ if is_halted => 0,
            None => usize::from(rest.first().is_some_and(|next| broken_above < Some(ordinal(next.pod)))),
            Some(budget) if !is_advanced => budget.saturating_sub(unavailable).min(rest.len()),
            Some(budget) => {
                let fits = |member: &&&Member| {
                    down += usize::from(member.pod.is_available());
                    !member.pod.is_available() || down <= budget
                };
                rest.iter().take_while(fits).count()
            }
        };
        if size == 0 {
            break;
        }
        let wave;
        (wave, rest) = rest.split_at(size);
        unavailable -= wave.iter().filter(|member| !member.pod.is_available()).count();
        let created = wave.iter().filter(|member| member.is_recreated()).count();
        fleet.rollout.wave(created, Known::Members, wave.iter().filter_map(|member| member.update()).collect());
    }
    let updated: HashSet<_> = pods(old[..old.len() - rest.len()].iter().copied()).map(ordinal).collect();
    let waiting = rest.iter().copied().chain(condemned.iter().filter(|_| is_halted));
    fleet.rollout.stall(pods(waiting), unready.into_iter().filter(|pod| !updated.contains(&ordinal(pod))));
    fleet.rollout.hold(pods(held), Reason::Partition);
}

/// Missing Pods come and surplus ones go before any is updated: one by one, or under Parallel all at once.
fn scale(fleet: &mut Fleet, missing: usize, condemned: &[Member], is_ordered: bool) {
    let deletion = fleet.deletion();
    let deleted = pods(condemned).map(|pod| pod.update(&deletion));
    if is_ordered {
        (0..missing).for_each(|_| fleet.rollout.wave(1, Known::Members, Vec::new()));
        deleted.for_each(|update| fleet.rollout.wave(0, Known::Members, vec![update]));
    } else {
        fleet.rollout.wave(missing, Known::Members, deleted.collect());
    }
}

/// Puts the old Pods, which come highest ordinal first, in their order of update, and splits off those held back.
fn apply_partition<'m, 'a>(fleet: &mut Fleet, settings: &Value, old: &mut Vec<&'m Member<'a>>) -> Vec<&'m Member<'a>> {
    let amount = Fleet::amount(settings, "partition", IntOrPercent::Count(0));
    let partition = amount.of(fleet.replicas, Rounding::Down);
    fleet.rollout.limit("partition", amount, partition.min(fleet.replicas));
    if settings.has("unorderedUpdate") {
        let priority: Priority = settings["unorderedUpdate"]["priorityStrategy"].decode().unwrap_or_default();
        old.sort_by_cached_key(|member| priority.rank(&member.pod.labels));
        return old.split_off(old.len().saturating_sub(partition));
    }
    let first_updated = fleet.new.first_ordinal() + partition;
    old.split_off(old.partition_point(|member| ordinal(member.pod) >= Some(first_updated)))
}
